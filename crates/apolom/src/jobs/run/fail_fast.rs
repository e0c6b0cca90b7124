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

/// A run that failed early comes with the verdicts up to then.
pub type Ended = (RunRecord, Option<CheckReport>);

/// `plans` has, for each of the campaign's simulations, what to follow it with.
pub fn run(campaign: Campaign, plans: &[Option<&CasePlan>]) -> Result<Vec<Ended>> {
    let guards: Vec<_> = plans.iter().map(|_| (Once::new(), Guard::default())).collect();
    let follow = |plan: &CasePlan, guard: &Guard| {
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
            let (started, guard) = &guards[job];
            plans[job].into_iter().for_each(|plan| started.call_once(|| _ = scope.spawn(move || follow(plan, guard))));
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
