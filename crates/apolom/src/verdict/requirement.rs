//! The verdict on one requirement.

use apolom_diag::plural;
use apolom_oracle::{Kind, LeftByNan, Outcome};
use apolom_report::check::{Moment, RequirementResult, Verdict, ViolationKind};

use super::evidence::Evidence;
use super::policy::Policy;

impl Policy {
    /// Sets the requirement's verdict. The waivers must have been applied to its violations first.
    pub(super) fn conclude_requirement(&self, result: &mut RequirementResult, evidence: &Evidence) {
        for violation in &mut result.violations {
            violation.excused = violation.waived || !self.fails_on(violation.kind);
        }
        let unwaived = unwaived_kinds(result, evidence);
        result.fails_run = unwaived.iter().any(|&kind| self.fails_on(kind));
        if result.fails_run {
            result.verdict = Verdict::Fail;
            return;
        }
        result.undecided_because =
            self.undecided_safeguard(&unwaived, evidence.outcome).or_else(|| self.why_inconclusive(evidence, result));
        let without_violations = match result.undecided_because {
            Some(_) => Verdict::Inconclusive,
            None if evidence.outcome.confirmed == 0 => Verdict::Vacuous,
            None => Verdict::Pass,
        };
        if evidence.kinds.is_empty() {
            result.verdict = without_violations;
        } else {
            result.verdict = Verdict::Fail;
            result.remainder = Some(without_violations);
        }
    }

    /// Why a violation that `--fail-on` lets pass may still be critical, and so fail: a safeguard is undecided there.
    fn undecided_safeguard(&self, unwaived: &[ViolationKind], outcome: &Outcome) -> Option<String> {
        let mut instants = 0;
        if unwaived.contains(&ViolationKind::NonCritical) && self.fails_on(ViolationKind::Critical) {
            instants += outcome.tally(Kind::NonCritical).may_be_critical;
        }
        if unwaived.contains(&ViolationKind::Constraint) && self.fails_on(ViolationKind::ConstraintCritical) {
            instants += outcome.tally(Kind::Constraint).may_be_critical;
        }
        (instants > 0).then(|| {
            format!("a safeguard is undecided at {}, so the violation may be critical", plural(instants, "instant"))
        })
    }

    /// Why the requirement cannot pass even without a violation, if there is a reason.
    fn why_inconclusive(&self, evidence: &Evidence, result: &RequirementResult) -> Option<String> {
        let outcome = evidence.outcome;
        if let Some(signal) = evidence.unsampled.first() {
            return Some(format!("`{signal}` has no samples; check that its part of the model ran"));
        }
        match outcome.left_by_nan() {
            LeftByNan::Some(count, (instant, time)) => {
                let first = Moment { instant, time }.describe(result.untimed);
                let count = plural(count, "instant");
                return Some(format!("a NaN, as from 0/0 or sqrt(-1), leaves {count} unknown, the first at {first}"));
            }
            LeftByNan::Untraced => {
                let cause = "a NaN, as from 0/0 or sqrt(-1), may be why some instants are unknown";
                return Some(format!("{cause}; the whole log, in a file, can tell"));
            }
            LeftByNan::None => {}
        }
        if evidence.open_end.is_some() {
            return evidence.open_end.clone();
        }
        let has_unknown = outcome.undecided > 0 || outcome.undecided_constraints > 0;
        if outcome.instants == 0 || (outcome.confirmed == 0 && has_unknown) {
            let what = if evidence.kinds.is_empty() { "nothing was decided" } else { "nothing was confirmed" };
            return Some(format!("{what}: its windows reach beyond the log, or its values are unknown"));
        }
        if self.requires_decided && outcome.open_triggers > 0 {
            return Some("--require-decided lets no trigger stay open".into());
        }
        None
    }
}

/// The kinds of violation that are not all waived. If some violations were only counted and not kept, every kind that
/// occurred counts as unwaived.
fn unwaived_kinds(result: &RequirementResult, evidence: &Evidence) -> Vec<ViolationKind> {
    let mut kinds = evidence.kinds.clone();
    let has_all_violations = result.violations.len() as u64 == result.violation_count;
    if has_all_violations {
        kinds.retain(|&kind| result.violations.iter().any(|violation| violation.kind == kind && !violation.waived));
    }
    kinds
}
