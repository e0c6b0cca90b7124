//! `check --follow`: judging logs while they are written.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::FileFormat;
use apolom_oracle::{Outcome, Watcher};
use apolom_report::check::{CheckReport, RequirementResult, Violation};
use apolom_report::simulation::RunStatus;
use apolom_trace::Growth;

use super::Judge;
use super::judging::Checked;
use super::session::Session;
use crate::context::Context;
use crate::run_logs::{STANDARD_INPUT, Sources};
use crate::store::record::Trust;

const POLL: Duration = Duration::from_millis(10);
/// Working out what is certain takes at most about one part in this many of the time.
const NEWS_SHARE: u32 = 10;
const PATIENCE: Duration = Duration::from_secs(2);
const WAITING: &str = "still waiting:";

pub struct Follower<'a> {
    /// The logs have ended once none has grown for this long.
    pub idle_limit: Option<Duration>,
    /// Says when to stop, and to report on the logs as the beginning of a run.
    pub has_seen_enough: &'a (dyn Fn() -> bool + Sync),
    /// Is told of each violation once, as soon as it is certain.
    pub violated: &'a (dyn Fn(&RequirementResult, &Violation) + Sync),
}

struct Watch<'a> {
    follower: &'a Follower<'a>,
    sources: &'a Sources,
    growth: Growth,
    /// The total size of the logs, and since when.
    size: (u64, Instant),
    /// For each requirement, the last instant of each violation that was told, by its first.
    told: HashMap<String, std::collections::BTreeMap<u64, u64>>,
}

impl Watch<'_> {
    /// Waits a little, and looks for signs that the writer is done.
    fn idle(&mut self) {
        std::thread::sleep(POLL);
        let found = self.sources.with_trust(Trust::Any).find().unwrap_or_default();
        let size = found.paths().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
        if size != self.size.0 {
            self.size = (size, Instant::now());
        }
        let is_over = |status| !matches!(status, RunStatus::Started | RunStatus::Scripted);
        let is_recorded = !found.records.is_empty() && found.records.iter().all(|record| is_over(record.status));
        if is_recorded || self.follower.idle_limit.is_some_and(|limit| self.size.1.elapsed() > limit) {
            self.growth.stop();
        }
    }

    /// An interval can grow at both ends as more is decided, so one that overlaps a known one is no news.
    fn tell(&mut self, report: &CheckReport) {
        for requirement in &report.requirements {
            let told = self.told.entry(requirement.id.clone()).or_default();
            for violation in &requirement.violations {
                let (first, last) = (violation.range.first, violation.range.last);
                if told.range(..=last).next_back().is_none_or(|(_, &end)| end < first) {
                    (self.follower.violated)(requirement, violation);
                }
                told.entry(first).and_modify(|end| *end = last.max(*end)).or_insert(last);
            }
        }
    }
}

struct Live<'a, 'w> {
    watch: &'a mut Watch<'w>,
    session: &'a Session<'a>,
    has_unseen_rows: bool,
    /// When news was last asked for, and when it may be again.
    asked: Instant,
    due: Instant,
    was_stopped: bool,
}

impl Watcher for Live<'_, '_> {
    fn wants_news(&mut self, is_idle: bool) -> bool {
        self.has_unseen_rows |= !is_idle;
        let is_due = self.has_unseen_rows && Instant::now() >= self.due;
        if is_idle && !is_due {
            self.watch.idle();
        }
        self.asked = Instant::now();
        is_due || (self.watch.follower.has_seen_enough)()
    }

    fn news(&mut self, outcomes: &[Outcome]) -> bool {
        self.watch.tell(&self.session.verdicts(outcomes));
        (self.has_unseen_rows, self.due) = (false, Instant::now() + self.asked.elapsed() * NEWS_SHARE);
        self.was_stopped = (self.watch.follower.has_seen_enough)();
        !self.was_stopped
    }
}

fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

impl Follower<'_> {
    /// Gives nothing if it had seen enough before the logs began.
    pub fn follow(&self, judge: &Judge, sources: &Sources, context: &Context) -> Result<Option<Checked<CheckReport>>> {
        judge.check_text()?;
        let mut watch = Watch {
            follower: self,
            sources,
            growth: Growth::default(),
            size: (0, Instant::now()),
            told: HashMap::new(),
        };
        let Some(session) = self.wait_for_logs(judge, &mut watch, context)? else { return Ok(None) };
        let (growth, now) = (watch.growth.clone(), Instant::now());
        let mut live = Live {
            watch: &mut watch,
            session: &session,
            has_unseen_rows: false,
            asked: now,
            due: now,
            was_stopped: false,
        };
        let mut checked = session.judge(Some(growth), &mut live)?;
        if live.was_stopped {
            checked.report.prefix = true;
        } else if !sources.paths.iter().any(|path| is_pipe(path)) {
            // Only now can the files be held against their record, which also knows when the run ended.
            while session.logs.records.iter().any(|record| record.status == RunStatus::Started)
                && !watch.growth.has_stopped()
                && !(self.has_seen_enough)()
            {
                context.cancellation.check()?;
                watch.idle();
            }
            checked = judge.check(sources, &context.silenced())?;
            let was_violated = |id: &String| watch.told.get(id).is_some_and(|told| !told.is_empty());
            if let Some(own) = checked.report.requirements.iter().find(|own| own.violated == 0 && was_violated(&own.id))
            {
                return Diagnostic::error(format!(
                    "the logs were rewritten while they were followed, and the violation of `{}` is gone",
                    own.id
                ))
                .help("let each run write logs of its own, or start following after the old ones are removed")
                .into();
            }
        }
        watch.tell(&checked.report);
        Ok(Some(checked))
    }

    fn wait_for_logs<'a>(&self, judge: &'a Judge, watch: &mut Watch, context: &Context) -> Result<Option<Session<'a>>> {
        let cancellation = &context.cancellation;
        let trust = if watch.sources.trust == Trust::Current { Trust::Begun } else { Trust::Any };
        let sources = watch.sources.with_trust(trust);
        let started = Instant::now();
        let mut has_explained = false;
        while !(self.has_seen_enough)() {
            cancellation.check()?;
            for path in sources.find().unwrap_or_default().paths().filter(|path| !is_pipe(path)) {
                apolom_logs::check_followable(path)?;
            }
            let may_grow = !watch.growth.has_stopped();
            let opened = if may_grow { sources.open_growing(cancellation) } else { sources.open(cancellation) };
            // A file that the user named has all its columns once it can be read, so a missing signal will not come.
            let has_all_signals = opened.is_ok() && !sources.paths.iter().any(|path| may_gain_signals(path));
            let error = match opened.and_then(|logs| judge.session(logs)) {
                Ok(session) => return Ok(Some(session)),
                Err(error) if has_all_signals => return Err(error),
                Err(error) => error,
            };
            if !may_grow {
                // With the user's own trust, the record may tell why the logs are not there.
                return Err(watch.sources.open(cancellation).err().unwrap_or(error));
            }
            if sources.paths.iter().any(|path| is_pipe(path)) {
                return Err(error);
            }
            if !has_explained && started.elapsed() > PATIENCE {
                context.progress.done(WAITING, error.diagnostics().first().map(|first| first.message.as_str()));
                has_explained = true;
            }
            watch.idle();
        }
        Ok(None)
    }
}

/// A folder or a manifest may yet gain logs, and some formats gain variables as they are written.
fn may_gain_signals(path: &Path) -> bool {
    let is_manifest = path.extension().is_some_and(|extension| extension == "json");
    path.is_dir() || is_manifest || FileFormat::by_name(path).is_some_and(|format| format.may_gain_signals)
}
