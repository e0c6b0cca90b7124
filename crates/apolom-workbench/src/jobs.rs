//! The run or search that is under way, and the last of each that has ended. They outlive a reload of the page.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use apolom::commands::preview::Zoom;
use apolom::context::{Cancellation, Context, Progress};
use apolom_diag::{Diagnostic, Result};
use maud::{Markup, html};

use crate::snapshot::Snapshot;
use crate::workspace::locked;

const TASKS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobKind {
    Run,
    Search,
}

/// What a job has left.
#[derive(Default)]
pub struct Outcome {
    pub report: Markup,
    /// What the report depends on, besides the logs.
    pub sources: Snapshot,
    pub logs: Snapshot,
    pub zoom: Option<Zoom>,
    /// The cases that a search has found, as text for the project file.
    pub finds: String,
}

/// The state of one kind of job.
pub enum Stage {
    NotBegun,
    UnderWay,
    /// With a number that no other outcome has.
    Ended(u64, Arc<Outcome>),
}

#[derive(Default)]
pub struct Jobs {
    current: Mutex<Option<Arc<Job>>>,
    ended: Mutex<BTreeMap<JobKind, (u64, Arc<Outcome>)>>,
    ended_count: AtomicU64,
}

struct Job {
    kind: JobKind,
    /// How many simulations it has, or 0 if that is not known.
    simulations: usize,
    cancellation: Cancellation,
    tasks: Mutex<Tasks>,
}

#[derive(Default)]
struct Tasks {
    /// With the share that is done.
    under_way: BTreeMap<String, Option<f64>>,
    done: HashSet<String>,
    last_word: String,
}

impl Progress for Job {
    fn working(&self, task: &str, share: Option<f64>) {
        let mut tasks = locked(&self.tasks);
        tasks.done.remove(task);
        tasks.under_way.insert(task.into(), share);
    }

    fn done(&self, task: &str, outcome: Option<&str>) {
        let mut tasks = locked(&self.tasks);
        tasks.under_way.remove(task);
        tasks.done.insert(task.into());
        tasks.last_word = outcome.map(|outcome| format!("{task} {outcome}")).unwrap_or_default();
    }
}

impl Job {
    fn to_markup(&self) -> Markup {
        let tasks = locked(&self.tasks);
        let done = tasks.done.len().min(self.simulations);
        let shares: f64 = tasks.under_way.values().flatten().sum();
        let whole = self.simulations.max(1) as f64;
        let finished = if self.simulations == 0 { shares } else { done as f64 + shares };
        html! {
            progress max=(whole) value=[(finished > 0.0).then(|| finished.min(whole))] {}
            @if self.cancellation.is_cancelled() { "Stopping… " }
            @match self.kind {
                JobKind::Search => "Searching. ",
                JobKind::Run if self.simulations == 0 => "Judging the logs. ",
                JobKind::Run => { (done) " of " (self.simulations) " simulated. " },
            }
            span.soft {
                @for (task, share) in tasks.under_way.iter().take(TASKS_SHOWN) {
                    (task) @if let Some(share) = share { (format!(" {:.0} %", share * 100.0)) } ". "
                }
                @if tasks.under_way.is_empty() { (tasks.last_word) }
            }
        }
    }
}

/// Frees the place of the current job, also if that panics.
struct Turn<'a>(&'a Jobs);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *locked(&self.0.current) = None;
    }
}

impl Jobs {
    /// Does the work, unless another job is under way. A failure or a stop leaves an outcome that says so.
    pub fn perform(
        &self,
        kind: JobKind,
        simulations: usize,
        work: impl FnOnce(&Context) -> Result<Outcome>,
    ) -> Result<Arc<Outcome>> {
        let job = Arc::new(Job { kind, simulations, cancellation: Cancellation::default(), tasks: Mutex::default() });
        let _turn = self.take_turn(job.clone())?;
        let result = work(&Context { cancellation: job.cancellation.clone(), progress: job.clone() }).map(Arc::new);
        let noted = |report| Arc::new(Outcome { report, ..Outcome::default() });
        let outcome = match &result {
            Ok(outcome) => outcome.clone(),
            Err(_) if job.cancellation.is_cancelled() => noted(html! { p.note { "Stopped, so there is no verdict." } }),
            Err(error) => noted(html! { pre.problem { (error) } }),
        };
        self.keep(kind, outcome.clone());
        if job.cancellation.is_cancelled() { Ok(outcome) } else { result }
    }

    fn take_turn(&self, job: Arc<Job>) -> Result<Turn<'_>> {
        let mut current = locked(&self.current);
        if current.is_some() {
            return Diagnostic::error("a run is under way already").help("wait for it, or stop it").into();
        }
        locked(&self.ended).remove(&job.kind);
        *current = Some(job);
        Ok(Turn(self))
    }

    pub fn keep(&self, kind: JobKind, outcome: Arc<Outcome>) {
        let number = self.ended_count.fetch_add(1, Ordering::SeqCst);
        locked(&self.ended).insert(kind, (number, outcome));
    }

    pub fn stop(&self) {
        if let Some(job) = &*locked(&self.current) {
            job.cancellation.cancel();
        }
    }

    /// `None` if no job is under way.
    pub fn progress(&self) -> Option<Markup> {
        locked(&self.current).as_ref().map(|job| job.to_markup())
    }

    pub fn stage(&self, kind: JobKind) -> Stage {
        let current = locked(&self.current);
        match locked(&self.ended).get(&kind) {
            Some((number, outcome)) => Stage::Ended(*number, outcome.clone()),
            None if current.as_ref().is_some_and(|job| job.kind == kind) => Stage::UnderWay,
            None => Stage::NotBegun,
        }
    }
}
