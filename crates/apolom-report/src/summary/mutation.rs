//! The summary of `mutate`.

use super::{Concern, Fact, Standing, Summarised, Summary, Tone};
use crate::check::Verdict;
use crate::mutate::{MutationReport, RowOutcome};
use crate::text::first_few;

impl RowOutcome {
    pub(crate) fn standing(self) -> Standing {
        let tone = match self {
            Self::Survived => Tone::Bad,
            Self::Unobserved => Tone::Doubtful,
            Self::Invalid => Tone::Neutral,
            Self::Killed => Tone::Good,
        };
        Standing::new(self.name(), tone)
    }
}

impl Summarised for MutationReport {
    fn summary(&self) -> Summary {
        let left_out = self.left_out.omissions(self.shard.as_ref(), "mutant");
        let standing = match self.verdict {
            Verdict::Pass if self.shard.is_some() => Standing::new("one shard", Tone::Neutral),
            Verdict::Pass if self.min_score.is_none() => Standing::new("no minimum set", Tone::Neutral),
            verdict => Standing::of_whole(verdict, false, !left_out.is_empty()),
        };
        let chosen = self.mutants.len() + self.unobserved.len();
        let all = chosen + self.left_out.mutants.len() + self.left_out.other_shards.len();
        let share =
            if all > chosen { format!(" That is of only {chosen} of the {all} mutants.") } else { String::new() };
        let mut concerns = Vec::new();
        for row in self.rows().into_iter().filter(|row| row.outcome != RowOutcome::Killed) {
            let subject = format!("{}: {}", row.mutant.block, row.mutant.description);
            concerns.push(Concern::new(
                row.outcome.standing(),
                &subject,
                row.advice.unwrap_or(row.remark),
                &row.mutant.id,
            ));
        }
        concerns.extend(
            self.killed_nothing
                .iter()
                .map(|id| Concern::new(Standing::WARNING, id, "it killed no mutant", "requirements")),
        );
        let mut judged = self.origin.facts();
        judged.extend((!self.cases.is_empty()).then(|| Fact::new("Cases", first_few(&self.cases))));
        Summary {
            title: "Mutation",
            standing,
            headline: format!("{}.{share}", self.tally()),
            judged,
            left_out,
            concerns,
        }
    }
}
