//! Keeping the least robustness so far.

use multiversion::multiversion;

use crate::instant::Instant;
use crate::outcome::Outcome;
use crate::timeline::Timeline;

/// Does not stop at the first lower margin, so that the loop vectorises.
#[multiversion(targets("x86_64+avx2"))]
fn has_lower(margins: &[f64], least: f64) -> bool {
    margins.iter().fold(false, |found, &margin| found | (margin < least))
}

/// Whether any of `margins` could become the least so far. This quick test rules out most of them.
#[inline]
pub fn may_lower_margin(outcome: &Outcome, margins: &[f64]) -> bool {
    outcome.margin.is_none_or(|(least, _)| has_lower(margins, least))
}

/// `margins` are of up to 64 instants from `at` on. Only those with a bit in `decided` count.
#[inline]
pub fn lower_margin(outcome: &mut Outcome, timeline: &Timeline, at: Instant, decided: u64, margins: &[f64]) {
    if !may_lower_margin(outcome, margins) {
        return;
    }
    for (bit, &margin) in (0..).zip(margins) {
        let is_eligible = (decided >> bit) & 1 == 1 && !margin.is_nan();
        if is_eligible && outcome.margin.is_none_or(|(least, _)| margin < least) {
            outcome.margin = Some((margin, timeline.reported_time(at + bit)));
        }
    }
}
