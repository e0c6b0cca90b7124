//! Following a simulation's logs, to stop it at its first failure.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

use apolom_diag::Result;
use apolom_report::check::CheckReport;
use apolom_report::simulation::{RunRecord, RunStatus};

use super::judge::{Follower, Judge};
use super::runner::Runner;
use super::trial::Trial;
use crate::context::Context;
use crate::run_logs::Sources;
use crate::store::record::Trust;

/// Sets its flag even in a panic, when the follower would otherwise wait for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// Returns the run's record and, if the run was stopped, the verdicts up to then.
pub fn run(runner: &Runner, trial: &Trial, judge: &Judge) -> Result<(RunRecord, Option<CheckReport>)> {
    let has_failed = AtomicBool::new(false);
    let has_ended = AtomicBool::new(false);
    let failing_report = OnceLock::new();
    let follow = || {
        let follower = Follower {
            idle_limit: None,
            has_seen_enough: &|| has_failed.load(SeqCst) || has_ended.load(SeqCst),
            violated: &|requirement, _| {
                if requirement.fails_run {
                    has_failed.store(true, SeqCst);
                }
            },
        };
        let followed = follower.follow(judge, &Sources::folder(&trial.logs, Trust::Current), &Context::default());
        // Whatever goes wrong here goes wrong again, and is reported, when the finished logs are judged.
        if let Ok(Some(checked)) = followed
            && has_failed.load(SeqCst)
        {
            _ = failing_report.set(checked.report);
        }
    };
    let record = std::thread::scope(|scope| {
        // The folder holds the last run's logs until the simulator is at work, so following begins only then.
        let following = Once::new();
        let _end_following = SetOnDrop(&has_ended);
        runner.run_until(trial, &|| {
            following.call_once(|| _ = scope.spawn(follow));
            failing_report.get().is_some()
        })
    })?;
    let early_report = if record.status == RunStatus::Stopped { failing_report.into_inner() } else { None };
    Ok((record, early_report))
}
