//! The words that the terminal, JUnit and the pages share.

use apolom_diag::plural;

use super::{Cover, Measure, Moment, Nearby, Range, RequirementResult, Verdict};
use crate::text::{at_time, exact, number, plain, significant, stamp, unrounded};

impl Range {
    pub(crate) fn describe(&self, is_untimed: bool) -> String {
        let is_single = self.first == self.last;
        let mut text = if is_single {
            format!("instant {}", self.first)
        } else {
            format!("instants {} to {}", self.first, self.last)
        };
        if !is_untimed {
            let start = stamp(self.start_time);
            let end = stamp(self.end_time);
            text += &if is_single { format!(" ({start} s)") } else { format!(" ({start} s to {end} s)") };
        }
        text
    }
}

impl Moment {
    pub fn describe(self, is_untimed: bool) -> String {
        Range { first: self.instant, last: self.instant, start_time: self.time, end_time: self.time }
            .describe(is_untimed)
    }
}

impl Nearby {
    /// Where a rule is broken, no digit may be lost, since it could be the one that is over the limit.
    fn value_texts(&self, is_broken: bool) -> impl Iterator<Item = String> {
        self.values.iter().map(move |value| match value.as_f64() {
            Some(number) if is_broken => exact(number),
            Some(number) => significant(number, 9),
            None => value.as_str().unwrap_or("-").to_owned(),
        })
    }
}

impl Measure {
    pub(crate) fn shown_value(&self) -> String {
        let unit = if self.is_time { " s" } else { "" };
        match (self.value.as_f64(), self.value.as_str()) {
            (Some(value), _) => format!("{}{unit}", unrounded(value)),
            (None, Some(text)) => text.into(),
            (None, None) => "unknown".into(),
        }
    }
}

impl Cover {
    pub(crate) fn first_hit(&self) -> Option<String> {
        Some(format!("first {}", at_time(self.first_time?, self.untimed)))
    }
}

impl RequirementResult {
    /// The text of the main rule. Empty for a report that has been edited to have no rule.
    pub(crate) fn main_rule(&self) -> &str {
        self.rules.first().map_or("", |rule| &rule.text)
    }

    pub(crate) fn describe(&self, range: &Range) -> String {
        range.describe(self.untimed)
    }

    pub(crate) fn counts(&self) -> String {
        let mut facts = vec![plural(self.instants, "instant")];
        if self.triggered + self.undecided != self.instants {
            facts.push(format!("{} triggered", self.triggered));
        }
        if self.undecided > 0 {
            facts.push(format!("{} undecided", self.undecided));
        }
        if self.open_triggers > 0 {
            facts.push(format!("{} left open", self.open_triggers));
        }
        if self.violated > 0 {
            facts.push(format!("{} violated", self.violated));
        }
        if let Some(margin) = self.margin
            && let Some(time) = self.margin_time
        {
            facts.push(format!("margin {} {}", number(margin), at_time(time, self.untimed)));
        }
        if self.is_excused() {
            facts.push("which does not fail the run".into());
        }
        facts.join(", ")
    }

    /// What the counts and the violations do not say.
    pub(crate) fn explanations(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(finding) = &self.finding {
            lines.push(finding.clone());
        }
        lines.extend(self.never_taken.iter().map(|transition| format!("never taken: {transition}")));
        if self.verdict == Verdict::Vacuous && self.finding.is_none() {
            lines.push("the left of `->` is never true, so this run does not test it".into());
        }
        if self.remainder == Some(Verdict::Vacuous) {
            lines.push("it holds nowhere, apart from being excused".into());
        }
        if let Some(reason) = &self.undecided_because
            && self.undecided_because != self.finding
        {
            lines.push(if self.remainder.is_some() { format!("still inconclusive: {reason}") } else { reason.clone() });
        }
        if let Some(first) = self.first_open_trigger {
            let count = plural(self.open_triggers, "trigger");
            lines.push(format!("the logs leave {count} open, the first at {}", first.describe(self.untimed)));
        }
        lines.extend(self.notes.iter().cloned());
        lines.iter().map(|line| plain(line)).collect()
    }

    pub(crate) fn describe_cause(&self, cause: &Nearby) -> String {
        let values: Vec<_> = self
            .signals
            .iter()
            .zip(cause.value_texts(true))
            .map(|(signal, value)| format!("{signal} = {value}"))
            .collect();
        let moment = Moment { instant: cause.instant, time: cause.time }.describe(self.untimed);
        let mut text = format!("broken at {moment}");
        if !values.is_empty() {
            text += &format!(", where {}", values.join(", "));
        }
        plain(&text)
    }

    /// The heading of a table of these instants.
    pub(crate) fn nearby_heading(&self, rows: &[Nearby]) -> Vec<String> {
        let signals_shown = rows.first().map_or(0, |row| row.values.len());
        let mut heading = vec!["instant".to_owned()];
        if !self.untimed {
            heading.push("time".into());
        }
        heading.extend(self.signals.iter().take(signals_shown).cloned());
        heading
    }

    /// One row under [`Self::nearby_heading`].
    pub(crate) fn nearby_cells(&self, row: &Nearby, is_broken: bool) -> Vec<String> {
        let mut cells = vec![row.instant.to_string()];
        if !self.untimed {
            cells.push(stamp(row.time));
        }
        cells.extend(row.value_texts(is_broken));
        cells
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// It fails at 3 of 100 instants, in a way that does not fail the run.
    fn excused() -> RequirementResult {
        let result = json!({
            "id": "limit", "verdict": "fail", "fails_run": false, "description": "", "file": "spec.trio", "line": 1,
            "rules": [], "signals": ["speed", "gear"], "instants": 100, "triggered": 40, "undecided": 0, "violated": 3,
            "violation_count": 1, "violations": [], "spurious_count": 0, "spurious": [],
            "margin": -0.5, "margin_time": 2.0, "warnings": [],
        });
        serde_json::from_value(result).unwrap()
    }

    #[test]
    fn a_range_has_times_only_if_its_log_has() {
        let range = Range { first: 2, last: 5, start_time: 0.2, end_time: 0.5 };
        let timed = excused();
        let untimed = RequirementResult { untimed: true, ..excused() };
        assert_eq!(timed.describe(&range), "instants 2 to 5 (0.2 s to 0.5 s)");
        assert_eq!(untimed.describe(&range), "instants 2 to 5");
    }

    #[test]
    fn counts_leave_out_what_is_zero() {
        let expected = "100 instants, 40 triggered, 3 violated, margin -0.5 at 2 s, which does not fail the run";
        assert_eq!(excused().counts(), expected);
    }

    #[test]
    fn a_cause_names_its_values() {
        let cause = Nearby { instant: 7, time: 0.7, values: vec![json!(31.5), json!(null)] };
        assert_eq!(excused().describe_cause(&cause), "broken at instant 7 (0.7 s), where speed = 31.5, gear = -");
    }
}
