//! What a user has asked of verdicts.

use apolom_report::check::{Verdict, ViolationKind};

use super::waivers::Waiver;

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// The kinds of violation that fail the run. None means all.
    pub fail_on: Vec<ViolationKind>,
    /// What a run does not test is inconclusive.
    pub is_strict: bool,
    /// A trigger that the logs leave open is inconclusive.
    pub requires_decided: bool,
    pub waivers: Vec<Waiver>,
}

impl Policy {
    pub(super) fn fails_on(&self, kind: ViolationKind) -> bool {
        self.fail_on.is_empty() || kind == ViolationKind::NotANumber || self.fail_on.contains(&kind)
    }
}

/// The worst of the parts, except that a whole is never vacuous.
pub(super) fn overall_verdict(parts: &[Verdict], is_strict: bool) -> Verdict {
    match parts.iter().copied().max() {
        Some(Verdict::Vacuous) if is_strict => Verdict::Inconclusive,
        Some(Verdict::Vacuous) | None => Verdict::Pass,
        Some(verdict) => verdict,
    }
}
