//! The summary of `run`.

use std::collections::{BTreeMap, BTreeSet};

use apolom_diag::plural;

use super::{Concern, Fact, Standing, Summarised, Summary, Tone, count_standings};
use crate::check::{CheckReport, Verdict};
use crate::compare::Agreement;
use crate::markdown;
use crate::run::{CaseResult, RunReport};
use crate::simulation::RunStatus;
use crate::text::{clipped, first_few};

const LONGEST_ERROR: usize = 200;

pub(crate) fn case_anchor(index: usize) -> String {
    format!("case-{index}")
}

impl CaseResult {
    fn has_excuses(&self) -> bool {
        self.check.as_ref().is_some_and(CheckReport::has_excuses)
    }

    pub(crate) fn standing(&self) -> Standing {
        if self.verdict == Verdict::Pass && self.has_excuses() { Standing::EXCUSED } else { self.verdict.into() }
    }

    /// All that keeps the case from being a plain pass. A requirement that it leaves untested is the run's concern.
    pub(crate) fn reasons(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if let Some(record) = self.failed_simulation() {
            let is_own = self.unfinished_simulation().is_some();
            let subject = if is_own { "the simulation" } else { "the simulation without faults" };
            let error = record.error.as_ref().map(|error| format!(": {}", clipped(error, LONGEST_ERROR)));
            reasons.push(format!("{subject} {}{}", record.status.phrase(), error.unwrap_or_default()));
        }
        if self.simulation.as_ref().is_some_and(|record| record.status == RunStatus::Stopped) {
            reasons.push(format!("the simulation {}", RunStatus::Stopped.phrase()));
        }
        let mut concerns = self.check.as_ref().map_or(Vec::new(), |check| check.concerns(0));
        concerns.retain(|concern| concern.standing.word != Verdict::Vacuous.name());
        concerns.sort_by_key(|concern| concern.standing.tone);
        reasons.extend(concerns.iter().map(|concern| format!("{}: {}", concern.subject, concern.reason)));
        if let Some(comparison) = &self.comparison {
            let differing =
                comparison.earliest_first().into_iter().filter(|(_, signal)| signal.status != Agreement::Same);
            let names: Vec<_> = differing.map(|(_, signal)| &signal.name).collect();
            reasons.extend((!names.is_empty()).then(|| format!("off its baseline in {}", first_few(&names))));
        }
        reasons.extend(self.idle_stimulus_lines());
        reasons.extend(
            self.faults.iter().flat_map(|study| &study.idle).map(|fault| format!("the fault changed nothing: {fault}")),
        );
        reasons.extend(self.doubt().map(String::from));
        reasons
    }

    pub(crate) fn reasons_in_brief(&self) -> String {
        const SHOWN: usize = 4;
        let reasons = self.reasons();
        let shown = reasons[..reasons.len().min(SHOWN)].join(". ");
        if reasons.len() > SHOWN { format!("{shown}. And {} more", reasons.len() - SHOWN) } else { shown }
    }
}

impl RunReport {
    /// The cases with their indices, failures first.
    pub(crate) fn cases_by_urgency(&self) -> Vec<(usize, &CaseResult)> {
        let mut cases: Vec<_> = self.cases.iter().enumerate().collect();
        cases.sort_by_key(|(_, case)| case.standing().tone);
        cases
    }

    fn concerns(&self) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let mut warnings: Vec<(String, usize, usize)> = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            let reasons = case.reasons_in_brief();
            let standing = if case.standing().tone == Tone::Good { Standing::WARNING } else { case.standing() };
            if !reasons.is_empty() || case.verdict != Verdict::Pass {
                concerns.push(Concern::new(standing, &case.name, reasons, case_anchor(index)));
            }
            for warning in case.all_warnings() {
                match warnings.iter_mut().rev().take(100).find(|(earlier, ..)| *earlier == warning) {
                    Some((_, _, more)) => *more += 1,
                    None => warnings.push((warning, index, 0)),
                }
            }
        }
        for waiver in &self.unused_waivers {
            concerns.push(Concern::new(Verdict::Fail.into(), "waiver", waiver.to_string(), "waivers"));
        }
        let untested = |ids: &[String], reason| {
            Vec::from_iter(ids.iter().map(|id| Concern::new(Standing::UNTESTED, id, reason, "requirements")))
        };
        concerns.extend(untested(&self.always_vacuous, "it is vacuous in every case"));
        concerns.extend(untested(&self.never_hit, "no case hits this cover"));
        concerns.extend(self.warnings.iter().map(|warning| Concern::new(Standing::WARNING, "run", warning, "cases")));
        for (warning, first, more) in warnings {
            let name = &self.cases[first].name;
            let subject = if more > 0 { format!("{name}, and {more} more") } else { name.clone() };
            concerns.push(Concern::new(Standing::WARNING, &subject, warning, case_anchor(first)));
        }
        concerns
    }
}

impl Summarised for RunReport {
    fn summary(&self) -> Summary {
        let mut left_out = self.left_out.omissions(self.shard.as_ref(), "case");
        // A report of the first release does not say which.
        if !self.all_cases && self.left_out.cases.is_empty() {
            left_out.push(super::Omission::remark("Some of the project's cases"));
        }
        let all = self.cases.len() + self.left_out.cases.len() + self.left_out.other_shards.len();
        let count = if all > self.cases.len() {
            format!("{} of {}", self.cases.len(), plural(all, "case"))
        } else {
            plural(all, "case")
        };
        let standings = count_standings(self.cases.iter().map(CaseResult::standing));
        let mut judged = self.origin.facts();
        judged.extend(self.strict.then(|| Fact::new("Strict", "what is not tested does not pass")));
        let checks = || self.cases.iter().filter_map(|case| case.check.as_ref());
        let recorded = self.cases.iter().filter(|case| case.simulation.is_none()).flat_map(|case| &case.check);
        let logs: BTreeMap<_, _> = recorded.flat_map(|check| &check.logs).map(|log| (&log.path, log)).collect();
        judged.extend(logs.into_values().map(|log| Fact::of_log("Log", log)));
        let constants: BTreeSet<_> = checks().filter_map(CheckReport::constants_in_brief).collect();
        judged.extend(constants.into_iter().map(|constants| Fact::new("Constants", constants)));
        let untested = [&self.always_vacuous[..], &self.never_hit].concat();
        left_out.extend(super::Omission::of("rule", " never put to the test", &untested));
        left_out.extend(super::gaps_in(&self.traceability));
        let is_partial = !left_out.is_empty();
        let summary = Summary {
            title: "Test cases",
            standing: Standing::of_whole(self.verdict, self.cases.iter().any(CaseResult::has_excuses), is_partial),
            headline: if standings.is_empty() { format!("{count}.") } else { format!("{count}: {standings}.") },
            judged,
            left_out,
            concerns: self.concerns(),
        };
        summary.with_matrix(&self.lists, &self.traceability)
    }

    fn markdown_tables(&self) -> String {
        let row = |(_, case): (usize, &CaseResult)| [case.name.clone(), case.standing().word.into()];
        let mut waivers = Vec::new();
        for case in &self.cases {
            let uses = case.check.iter().flat_map(|check| &check.waivers);
            waivers.extend(uses.map(|waiver| [case.name.clone(), waiver.to_string()]));
        }
        markdown::table(["Case", "Verdict"], self.cases_by_urgency().into_iter().map(row).collect())
            + &markdown::table(["Case", "Waiver"], waivers)
            + &markdown::matrix(&self.traceability)
    }
}
