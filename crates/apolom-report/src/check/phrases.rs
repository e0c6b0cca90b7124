//! The words that the terminal, JUnit and the pages share.

use apolom_diag::plural;

use super::{Cover, Moment, Nearby, Range, RequirementResult, Verdict};
use crate::text::{at_time, number, plain, significant, stamp};

impl Range {
    pub(crate) fn describe(&self, is_untimed: bool) -> String {
        let [start, end] = [self.start_time, self.end_time].map(stamp);
        match (self.first == self.last, is_untimed) {
            (true, true) => format!("instant {}", self.first),
            (true, false) => format!("instant {} ({start} s)", self.first),
            (false, true) => format!("instants {} to {}", self.first, self.last),
            (false, false) => format!("instants {} to {} ({start} s to {end} s)", self.first, self.last),
        }
    }
}

impl Moment {
    pub fn describe(self, is_untimed: bool) -> String {
        Range { first: self.instant, last: self.instant, start_time: self.time, end_time: self.time }
            .describe(is_untimed)
    }
}

impl Nearby {
    fn texts(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| match value.as_f64() {
            Some(number) => significant(number, 9),
            None => value.as_str().unwrap_or("-").to_owned(),
        })
    }
}

impl Cover {
    pub(crate) fn first_hit(&self) -> Option<String> {
        Some(format!("first {}", at_time(self.first_time?, self.untimed)))
    }
}

impl RequirementResult {
    pub(crate) fn describe(&self, range: &Range) -> String {
        range.describe(self.untimed)
    }

    pub(crate) fn counts(&self) -> String {
        let mut facts = vec![plural(self.instants, "instant")];
        if self.triggered + self.undecided != self.instants {
            facts.push(format!("{} triggered", self.triggered));
        }
        for (count, what) in
            [(self.undecided, "undecided"), (self.open_triggers, "left open"), (self.violated, "violated")]
        {
            if count > 0 {
                facts.push(format!("{count} {what}"));
            }
        }
        if let Some((margin, time)) = self.margin.zip(self.margin_time) {
            facts.push(format!("margin {} {}", number(margin), at_time(time, self.untimed)));
        }
        if self.verdict == Verdict::Fail && !self.fails_run {
            facts.push("which does not fail the run".into());
        }
        facts.join(", ")
    }

    /// What the counts and the violations do not say.
    pub(crate) fn explanations(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.finding.clone());
        lines.extend(self.never_taken.iter().map(|transition| format!("never taken: {transition}")));
        if self.verdict == Verdict::Vacuous && self.finding.is_none() {
            lines.push("the left of `->` is never true, so this run does not test it".into());
        }
        if self.remainder == Some(Verdict::Vacuous) {
            lines.push("it holds nowhere, apart from being excused".into());
        }
        if let Some(reason) = self.undecided_because.as_ref().filter(|&reason| Some(reason) != self.finding.as_ref()) {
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
        let values: Vec<_> =
            self.signals.iter().zip(cause.texts()).map(|(signal, value)| format!("{signal} = {value}")).collect();
        let moment = Moment { instant: cause.instant, time: cause.time }.describe(self.untimed);
        plain(&format!("broken at {moment}{}{}", if values.is_empty() { "" } else { ", where " }, values.join(", ")))
    }

    /// The heading of a table of these rows, and then each row's cells.
    pub(crate) fn cells_of(&self, rows: &[Nearby]) -> (Vec<String>, Vec<Vec<String>>) {
        let shown = rows.first().map_or(0, |row| row.values.len());
        let line = |instant: String, time: String, values: Vec<String>| {
            [instant].into_iter().chain((!self.untimed).then_some(time)).chain(values).collect()
        };
        let heading = line("instant".into(), "time".into(), self.signals.iter().take(shown).cloned().collect());
        let cells = rows.iter().map(|row| line(row.instant.to_string(), stamp(row.time), row.texts().collect()));
        (heading, cells.collect())
    }
}
