//! `check --follow`: judging logs while they are written.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::FileFormat;
use apolom_oracle::{Outcome, Watcher};
use apolom_report::check::{CheckReport, Range, RequirementResult, Violation};
use apolom_report::simulation::RunStatus;
use apolom_trace::Growth;

use super::Judge;
use super::judging::Checked;
use super::session::Session;
use crate::context::Context;
use crate::run_logs::{STANDARD_INPUT, Sources};
use crate::store::record::Trust;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// After working out what is certain so far, pause for this many times as long as that took.
const PAUSE_FACTOR: u32 = 10;
/// After this long without logs, the user is told what is missing.
const EXPLAIN_AFTER: Duration = Duration::from_secs(2);
const WAITING: &str = "still waiting:";

pub struct Follower<'a> {
    /// The logs have ended once none has grown for this long.
    pub idle_limit: Option<Duration>,
    /// Says when to stop, and to report on the logs as the beginning of a run.
    pub has_seen_enough: &'a (dyn Fn() -> bool + Sync),
    /// Is told of each violation once, as soon as it is certain.
    pub violated: &'a (dyn Fn(&RequirementResult, &Violation) + Sync),
}

impl Follower<'_> {
    /// Judges the logs as they grow. `None` if `has_seen_enough` stopped it before the logs could be opened.
    pub fn follow(&self, judge: &Judge, sources: &Sources, context: &Context) -> Result<Option<Checked<CheckReport>>> {
        judge.check_text()?;
        let mut logs = GrowingLogs::new(sources, self.idle_limit);
        let Some(session) = self.wait_for_logs(judge, &mut logs, context)? else { return Ok(None) };

        let growth = logs.growth.clone();
        let mut announced = Announced::default();
        let mut watcher = LiveWatcher::new(self, &session, &mut logs, &mut announced);
        let mut checked = session.judge(Some(growth), &mut watcher)?;
        if watcher.was_stopped {
            checked.report.prefix = true;
        } else if !has_pipe(sources) {
            // Only finished files can be held against their record, which also knows when the run ended.
            self.wait_for_end_of_run(&session, &mut logs, context)?;
            checked = judge.check(sources, &context.silenced())?;
            announced.refuse_if_gone_from(&checked.report)?;
        }
        self.announce_new_violations(&checked.report, &mut announced);
        Ok(Some(checked))
    }

    /// Waits until the logs can be opened and hold the spec's signals. `None` if `has_seen_enough` ends the wait.
    fn wait_for_logs<'a>(
        &self,
        judge: &'a Judge,
        logs: &mut GrowingLogs,
        context: &Context,
    ) -> Result<Option<Session<'a>>> {
        let cancellation = &context.cancellation;
        let trust = if logs.sources.trust == Trust::Current { Trust::Begun } else { Trust::Any };
        let sources = logs.sources.with_trust(trust);
        let started = Instant::now();
        let mut has_explained = false;
        while !(self.has_seen_enough)() {
            cancellation.check()?;
            for path in sources.find().unwrap_or_default().paths().filter(|path| !is_pipe(path)) {
                apolom_logs::check_followable(path)?;
            }
            let may_grow = !logs.growth.has_stopped();
            let opened = if may_grow { sources.open_growing(cancellation) } else { sources.open(cancellation) };
            // A file that the user named has all its columns once it can be read, so a missing signal will not come.
            let has_all_signals = opened.is_ok() && !sources.paths.iter().any(|path| may_gain_signals(path));
            let error = match opened.and_then(|run_logs| judge.session(run_logs)) {
                Ok(session) => return Ok(Some(session)),
                Err(error) if has_all_signals => return Err(error),
                Err(error) => error,
            };
            if !may_grow {
                // Opens the logs again with the user's own `Trust`, since the run's record may then say why they are
                // missing.
                return Err(logs.sources.open(cancellation).err().unwrap_or(error));
            }
            if has_pipe(&sources) {
                return Err(error);
            }
            if !has_explained && started.elapsed() > EXPLAIN_AFTER {
                context.progress.done(WAITING, error.diagnostics().first().map(|first| first.message.as_str()));
                has_explained = true;
            }
            logs.poll();
        }
        Ok(None)
    }

    fn wait_for_end_of_run(&self, session: &Session, logs: &mut GrowingLogs, context: &Context) -> Result<()> {
        let was_running = session.logs.records.iter().any(|record| record.status == RunStatus::Started);
        while was_running && !logs.growth.has_stopped() && !(self.has_seen_enough)() {
            context.cancellation.check()?;
            logs.poll();
        }
        Ok(())
    }

    fn announce_new_violations(&self, report: &CheckReport, announced: &mut Announced) {
        for requirement in &report.requirements {
            let intervals = announced.by_requirement.entry(requirement.id.clone()).or_default();
            for violation in &requirement.violations {
                // An interval can grow at both ends as more is decided, so one that overlaps a known one is not new.
                if !intervals.overlaps(&violation.range) {
                    (self.violated)(requirement, violation);
                }
                intervals.add(&violation.range);
            }
        }
    }
}

/// Logs that are being written, and the signs that their writer is done.
struct GrowingLogs<'a> {
    sources: &'a Sources,
    idle_limit: Option<Duration>,
    growth: Growth,
    total_bytes: u64,
    last_change: Instant,
}

impl<'a> GrowingLogs<'a> {
    fn new(sources: &'a Sources, idle_limit: Option<Duration>) -> Self {
        Self { sources, idle_limit, growth: Growth::default(), total_bytes: 0, last_change: Instant::now() }
    }

    /// Waits a little, and stops `growth` if the writer is done.
    fn poll(&mut self) {
        std::thread::sleep(POLL_INTERVAL);
        let found = self.sources.with_trust(Trust::Any).find().unwrap_or_default();
        let total_bytes = found.paths().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
        if total_bytes != self.total_bytes {
            self.total_bytes = total_bytes;
            self.last_change = Instant::now();
        }
        let is_over = |status| !matches!(status, RunStatus::Started | RunStatus::Scripted);
        let has_run_ended = !found.records.is_empty() && found.records.iter().all(|record| is_over(record.status));
        let is_idle_too_long = self.idle_limit.is_some_and(|limit| self.last_change.elapsed() > limit);
        if has_run_ended || is_idle_too_long {
            self.growth.stop();
        }
    }
}

/// The violations that the user has been told of.
#[derive(Default)]
struct Announced {
    by_requirement: HashMap<String, Intervals>,
}

impl Announced {
    fn has_violation_of(&self, id: &str) -> bool {
        self.by_requirement.get(id).is_some_and(|intervals| !intervals.last_by_first.is_empty())
    }

    fn refuse_if_gone_from(&self, report: &CheckReport) -> Result<()> {
        let is_gone = |result: &&RequirementResult| result.violated == 0 && self.has_violation_of(&result.id);
        let Some(RequirementResult { id, .. }) = report.requirements.iter().find(is_gone) else { return Ok(()) };
        let message = format!("the logs were rewritten while they were followed, and the violation of `{id}` is gone");
        Diagnostic::error(message)
            .help("let each run write logs of its own, or start following after the old ones are removed")
            .into()
    }
}

/// Intervals of instants.
#[derive(Default)]
struct Intervals {
    last_by_first: BTreeMap<u64, u64>,
}

impl Intervals {
    fn overlaps(&self, range: &Range) -> bool {
        let latest_begun = self.last_by_first.range(..=range.last).next_back();
        latest_begun.is_some_and(|(_, &last)| last >= range.first)
    }

    fn add(&mut self, range: &Range) {
        let last = self.last_by_first.entry(range.first).or_insert(range.last);
        *last = range.last.max(*last);
    }
}

/// Asks the evaluator now and then for what is certain so far.
struct LiveWatcher<'a, 's> {
    follower: &'a Follower<'a>,
    session: &'a Session<'a>,
    logs: &'a mut GrowingLogs<'s>,
    announced: &'a mut Announced,
    has_unseen_rows: bool,
    /// When the outcomes so far were last asked for.
    asked: Instant,
    /// When those outcomes may be asked for again.
    due: Instant,
    was_stopped: bool,
}

impl<'a, 's> LiveWatcher<'a, 's> {
    fn new(
        follower: &'a Follower<'a>,
        session: &'a Session<'a>,
        logs: &'a mut GrowingLogs<'s>,
        announced: &'a mut Announced,
    ) -> Self {
        let now = Instant::now();
        Self { follower, session, logs, announced, has_unseen_rows: false, asked: now, due: now, was_stopped: false }
    }
}

impl Watcher for LiveWatcher<'_, '_> {
    fn wants_interim_outcomes(&mut self, is_idle: bool) -> bool {
        self.has_unseen_rows |= !is_idle;
        let is_due = self.has_unseen_rows && Instant::now() >= self.due;
        if is_idle && !is_due {
            self.logs.poll();
        }
        self.asked = Instant::now();
        is_due || (self.follower.has_seen_enough)()
    }

    fn take_interim_outcomes(&mut self, outcomes: &[Outcome]) -> bool {
        self.follower.announce_new_violations(&self.session.verdicts(outcomes), self.announced);
        self.has_unseen_rows = false;
        self.due = Instant::now() + self.asked.elapsed() * PAUSE_FACTOR;
        self.was_stopped = (self.follower.has_seen_enough)();
        !self.was_stopped
    }
}

fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn has_pipe(sources: &Sources) -> bool {
    sources.paths.iter().any(|path| is_pipe(path))
}

/// A folder or a manifest may yet gain logs, and some formats gain variables as they are written.
fn may_gain_signals(path: &Path) -> bool {
    let is_manifest = path.extension().is_some_and(|extension| extension == "json");
    path.is_dir() || is_manifest || FileFormat::by_name(path).is_some_and(|format| format.may_gain_signals)
}
