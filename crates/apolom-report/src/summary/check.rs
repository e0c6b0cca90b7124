//! The summary of `check`.

use apolom_diag::plural;

use super::{Concern, Fact, Omission, Standing, Summarised, Summary, Tone, count_standings};
use crate::check::{CheckReport, Cover, RequirementResult, Verdict, Violation};
use crate::markdown;

/// The id of a requirement's card.
pub(crate) fn card_anchor(case_index: usize, requirement_index: usize) -> String {
    format!("r{case_index}-{requirement_index}")
}

impl Violation {
    pub(crate) fn excuse(&self) -> Option<&'static str> {
        if self.waived { Some("waived") } else { self.excused.then_some("excused by --fail-on") }
    }
}

impl Cover {
    pub(crate) fn standing(&self) -> Standing {
        if self.hit { Standing::new("hit", Tone::Good) } else { Standing::new("missed", Tone::Doubtful) }
    }
}

impl RequirementResult {
    pub fn standing(&self) -> Standing {
        match self.counts_as() {
            Verdict::Inconclusive => Verdict::Inconclusive.into(),
            _ if self.is_excused() => Standing::EXCUSED,
            _ => self.verdict.into(),
        }
    }

    /// Why it does not simply pass, if it does not.
    pub(crate) fn concern(&self) -> Option<String> {
        let mut reasons = Vec::new();
        if self.verdict == Verdict::Fail {
            reasons.push(self.violations_in_brief());
        }
        reasons.extend(self.undecided_because.clone());
        if self.counts_as() == Verdict::Vacuous {
            reasons.push("this run does not test it".into());
        }
        if self.verdict == Verdict::Pass && self.open_triggers > 0 {
            reasons.push(format!("the logs leave {} open", plural(self.open_triggers, "trigger")));
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    fn violations_in_brief(&self) -> String {
        let excused = self.violations.iter().filter(|violation| violation.is_excused()).count();
        let mut text = plural(self.violation_count, "violation");
        if self.is_excused() {
            let are_all_waived =
                !self.violations.is_empty() && self.violations.iter().all(|violation| violation.waived);
            text += if are_all_waived { ", waived" } else { ", excused by --fail-on or a waiver" };
            text.extend(self.violations.first().map(|first| format!(", from {}", self.describe(&first.range))));
            return text;
        }
        if excused > 0 {
            text += &format!(", of which {excused} excused");
        }
        match self.violations.iter().find(|violation| !violation.is_excused()) {
            Some(first) if excused > 0 => {
                format!("{text}; the first that is not is at {}", self.describe(&first.range))
            }
            Some(first) => format!("{text}, from {}", self.describe(&first.range)),
            None => format!("{text}; those past --max-violations cannot be waived"),
        }
    }
}

impl CheckReport {
    pub(crate) fn has_excuses(&self) -> bool {
        self.requirements.iter().any(RequirementResult::is_excused)
    }

    /// Those about requirements, and waivers that fail the run.
    pub(crate) fn concerns(&self, case_index: usize) -> Vec<Concern> {
        let mut concerns = Vec::new();
        for (index, result) in self.requirements.iter().enumerate() {
            let standing = if result.verdict == Verdict::Pass { Standing::WARNING } else { result.standing() };
            concerns.extend(
                result
                    .concern()
                    .map(|reason| Concern::new(standing, &result.id, reason, card_anchor(case_index, index))),
            );
        }
        for waiver in self.waivers.iter().filter(|waiver| waiver.fails_run()) {
            concerns.push(Concern::new(
                Verdict::Fail.into(),
                "waiver",
                waiver.to_string(),
                format!("waivers-{case_index}"),
            ));
        }
        concerns
    }

    pub(crate) fn facts(&self) -> Vec<Fact> {
        let mut facts: Vec<_> = self.specs.iter().map(|spec| Fact::of_file("Spec", spec)).collect();
        facts.extend(self.logs.iter().map(|log| Fact::of_log("Log", log)));
        facts.extend(self.constants_in_brief().map(|constants| Fact::new("Constants", constants)));
        facts
    }

    pub(super) fn constants_in_brief(&self) -> Option<String> {
        let constants: Vec<_> = self.constants.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        (!constants.is_empty()).then(|| constants.join(", "))
    }
}

impl Summarised for CheckReport {
    fn summary(&self) -> Summary {
        let mut left_out = self.left_out.omissions(None, "");
        if self.prefix {
            left_out.push(Omission::remark("The rest of the run: the logs were judged as its beginning"));
        }
        let mut concerns = self.concerns(0);
        for cover in self.covers.iter().filter(|cover| !cover.hit) {
            concerns.push(Concern::new(cover.standing(), &cover.id, "this cover is never hit", "requirements"));
        }
        concerns
            .extend(self.warnings.iter().map(|warning| Concern::new(Standing::WARNING, "inputs", warning, "details")));
        let headline = match self.requirements.len() {
            0 => "No requirement was judged.".into(),
            count => {
                let standings = count_standings(self.requirements.iter().map(RequirementResult::standing));
                format!("{}: {standings}.", plural(count, "requirement"))
            }
        };
        let vacuous = self.requirements.iter().filter(|result| result.verdict == Verdict::Vacuous);
        let missed = self.covers.iter().filter(|cover| !cover.hit).map(|cover| &cover.id);
        let untested: Vec<_> = vacuous.map(|result| &result.id).chain(missed).cloned().collect();
        left_out.extend(Omission::of("rule", " never put to the test", &untested));
        left_out.extend(super::gaps_in(&self.traceability));
        let is_partial = !left_out.is_empty();
        let summary = Summary {
            title: "Requirements",
            standing: Standing::of_whole(self.verdict, self.has_excuses(), is_partial),
            headline,
            judged: self.origin.facts().into_iter().chain(self.facts()).collect(),
            left_out,
            concerns,
        };
        summary.with_matrix(&self.lists, &self.traceability)
    }

    fn markdown_tables(&self) -> String {
        let mut results: Vec<_> = self.requirements.iter().collect();
        results.sort_by_key(|result| result.standing().tone);
        let of_results =
            results.iter().map(|result| [result.id.clone(), result.standing().word.into(), result.counts()]);
        let of_covers = self
            .covers
            .iter()
            .map(|cover| [cover.id.clone(), cover.standing().word.into(), cover.first_hit().unwrap_or_default()]);
        let of_measures =
            self.measures.iter().map(|measure| [measure.id.clone(), "measure".into(), measure.shown_value()]);
        let rows = of_results.chain(of_covers).chain(of_measures).collect();
        markdown::table(["Requirement", "Verdict", "Details"], rows)
            + &markdown::table(["Waiver"], self.waivers.iter().map(|waiver| [waiver.to_string()]).collect())
            + &markdown::matrix(&self.traceability)
    }
}
