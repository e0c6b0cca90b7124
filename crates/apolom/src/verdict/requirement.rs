//! The verdict on one requirement.

use apolom_diag::plural;
use apolom_oracle::{Kind, LeftByNan, Outcome};
use apolom_report::check::{Moment, RequirementResult, Verdict, ViolationKind};

use super::Policy;

/// What the logs show of a requirement.
pub struct Evidence<'a> {
    pub outcome: &'a Outcome,
    /// The kinds of which it has violations, also among those that were only counted.
    pub kinds: Vec<ViolationKind>,
    /// The names of its signals that have no sample.
    pub unsampled: Vec<&'a str>,
    /// For a machine or a scenario: why the run does not show how it ends.
    pub open_end: Option<String>,
    /// A machine or a scenario did not judge all of the run.
    pub is_partial: bool,
}

impl Policy {
    /// Its violations must have been held against the waivers.
    pub(super) fn conclude_requirement(&self, result: &mut RequirementResult, evidence: &Evidence) {
        let has_all_violations = result.violations.len() as u64 == result.violation_count;
        let is_waived = |kind: ViolationKind| {
            has_all_violations && result.violations.iter().all(|violation| violation.kind != kind || violation.waived)
        };
        let standing: Vec<_> = evidence.kinds.iter().copied().filter(|&kind| !is_waived(kind)).collect();
        result.fails_run = standing.iter().any(|&kind| self.fails_on(kind));
        if result.fails_run {
            result.verdict = Verdict::Fail;
            return;
        }
        result.undecided_because =
            self.open_safeguard(&standing, evidence.outcome).or_else(|| self.doubt(evidence, result.untimed));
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

    /// A violation that is let pass for being harmless must be known to be.
    fn open_safeguard(&self, standing: &[ViolationKind], outcome: &Outcome) -> Option<String> {
        let kinds = [
            (Kind::NonCritical, ViolationKind::NonCritical, ViolationKind::Critical),
            (Kind::Constraint, ViolationKind::Constraint, ViolationKind::ConstraintCritical),
        ];
        let mattering = kinds.into_iter().filter(|&(_, mild, grave)| standing.contains(&mild) && self.fails_on(grave));
        let instants: u64 = mattering.map(|(kind, ..)| outcome.tally(kind).may_be_critical).sum();
        (instants > 0).then(|| {
            format!("a safeguard is undecided at {}, so the violation may be critical", plural(instants, "instant"))
        })
    }

    /// Why it cannot pass, even without a violation.
    fn doubt(&self, evidence: &Evidence, is_untimed: bool) -> Option<String> {
        let outcome = evidence.outcome;
        if let Some(signal) = evidence.unsampled.first() {
            return Some(format!("`{signal}` has no samples; check that its part of the model ran"));
        }
        match outcome.left_by_nan() {
            LeftByNan::Some(count, (instant, time)) => {
                let first = Moment { instant, time }.describe(is_untimed);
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
        if outcome.instants == 0 || outcome.confirmed == 0 && has_unknown {
            let what = if evidence.kinds.is_empty() { "nothing was decided" } else { "nothing was confirmed" };
            return Some(format!("{what}: its windows reach beyond the log, or its values are unknown"));
        }
        (self.requires_decided && outcome.open_triggers > 0)
            .then(|| "--require-decided lets no trigger stay open".into())
    }
}
