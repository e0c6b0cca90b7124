//! The summary of `search`.

use super::{Concern, Fact, Omission, Standing, Summarised, Summary, Tone};
use crate::check::Verdict;
use crate::search::{Goal, NO_PROOF, SearchReport, TargetKind, TargetResult};

impl TargetResult {
    pub(crate) fn standing(&self) -> Standing {
        let tone = match self.kind {
            _ if self.is_violation() => Tone::Bad,
            _ if self.found => Tone::Good,
            TargetKind::Violation if self.doubt.is_none() => Tone::Neutral,
            _ => Tone::Doubtful,
        };
        Standing::new(self.outcome(), tone)
    }
}

impl Summarised for SearchReport {
    fn summary(&self) -> Summary {
        let mut concerns = Vec::new();
        for (index, target) in
            self.targets.iter().enumerate().filter(|(_, target)| target.standing().tone < Tone::Neutral)
        {
            let reason = target.doubt.clone().unwrap_or_else(|| target.effort());
            concerns.push(Concern::new(target.standing(), &target.id, reason, format!("target-{index}")));
        }
        let on_the_way =
            |id: &str| Concern::new(Verdict::Fail.into(), id, "the model broke it on the way", "incidents");
        concerns.extend(self.violations.iter().map(|violation| on_the_way(&violation.what)));
        if self.failed_simulations > 0 {
            let reason = format!("{} failed, so those inputs are untested", self.failed_simulations);
            concerns.push(Concern::new(Standing::WARNING, "simulations", reason, "incidents"));
        }
        let is_doubtful = self.failed_simulations > 0 || self.targets.iter().any(|target| target.doubt.is_some());
        let standing = match self.goal {
            _ if self.has_violation() => Standing::new("violated", Tone::Bad),
            _ if is_doubtful => Verdict::Inconclusive.into(),
            Goal::Violate => Standing::new("no violation found", Tone::Neutral),
            Goal::Cover | Goal::Kill => Standing::new("done", Tone::Neutral),
        };
        let mut judged = self.origin.facts();
        judged.extend(
            self.searches.iter().map(|(name, ranges)| Fact::new("Ranges", format!("{name}: {}", ranges.join("; ")))),
        );
        judged.push(Fact::new(
            "Effort",
            format!("up to {} simulations for each target, with the seed {}", self.budget, self.seed),
        ));
        let mut left_out = self.left_out.omissions(self.shard.as_ref(), "target");
        if !self.only.is_empty() {
            left_out.push(Omission { what: "Every target but".into(), names: self.only.clone() });
        }
        let caveat = if self.targets.iter().all(|target| target.found) { "" } else { NO_PROOF };
        Summary {
            title: "Search",
            standing,
            headline: format!("{}. {caveat}", self.tally()),
            judged,
            left_out,
            concerns,
        }
    }
}
