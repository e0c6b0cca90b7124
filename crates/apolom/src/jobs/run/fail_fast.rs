//! Following each simulation's logs, to stop it at its first failure.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

use apolom_diag::Result;
use apolom_report::check::CheckReport;
use apolom_report::simulation::RunRecord;

use super::CasePlan;
use crate::jobs::check::Follower;
use crate::jobs::simulate::Campaign;

#[derive(Default)]
struct Guard {
    has_failed: AtomicBool,
    has_ended: AtomicBool,
    report: OnceLock<CheckReport>,
}

/// `plans` are those of the campaign's simulations. Each that failed early comes with the verdicts up to then.
pub fn run(campaign: Campaign, plans: &[&CasePlan]) -> Result<Vec<(RunRecord, Option<CheckReport>)>> {
    let guards: Vec<_> = plans.iter().map(|_| (Once::new(), Guard::default())).collect();
    let follow = |job: usize| {
        let (plan, guard) = (plans[job], &guards[job].1);
        let follower = Follower {
            idle_limit: None,
            has_seen_enough: &|| guard.has_failed.load(SeqCst) || guard.has_ended.load(SeqCst),
            violated: &|requirement, _| _ = guard.has_failed.fetch_or(requirement.fails_run, SeqCst),
            progress: &(),
        };
        // Whatever goes wrong here goes wrong again, and is reported, when the finished logs are judged.
        let followed =
            plan.spec.as_ref().and_then(|spec| follower.follow(spec, &plan.sources(), &plan.judging).ok()?);
        if let Some(checked) = followed.filter(|_| guard.has_failed.load(SeqCst)) {
            _ = guard.report.set(checked.report);
        }
    };
    let records = std::thread::scope(|scope| {
        let is_wanted = |job: usize| {
            guards[job].0.call_once(|| _ = scope.spawn(move || follow(job)));
            guards[job].1.report.get().is_none()
        };
        let ended = |job: usize, _: &RunRecord| {
            guards[job].1.has_ended.store(true, SeqCst);
            Ok(())
        };
        let records = Campaign { is_wanted: &is_wanted, ended: &ended, ..campaign }.run();
        guards.iter().for_each(|(_, guard)| guard.has_ended.store(true, SeqCst));
        records
    })?;
    Ok(records.into_iter().zip(guards).map(|(record, (_, guard))| (record, guard.report.into_inner())).collect())
}
