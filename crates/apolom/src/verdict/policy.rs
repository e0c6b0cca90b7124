//! What a user has asked of verdicts.

use apolom_report::check::{Verdict, ViolationKind};

use super::waivers::Waiver;

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// The kinds of violation that fail the run. An empty list means all.
    pub fail_on: Vec<ViolationKind>,
    /// A vacuous requirement or a missed cover makes the run inconclusive.
    pub is_strict: bool,
    /// A requirement is inconclusive if the logs leave one of its triggers open.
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
