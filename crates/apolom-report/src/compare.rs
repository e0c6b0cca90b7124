//! How a run differs from a baseline.

use apolom_diag::plural;
use quick_junit::{TestCase, TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{LogFile, Verdict};
use crate::plot::Plot;
use crate::scope::Origin;
use crate::text::{BAD, FAINT, at_time, exact, number, paint, plain};
use crate::{Junit, Report, SchemaVersion, junit};

/// The output of `apolom compare`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub schema: SchemaVersion,
    /// `pass` or `fail`.
    pub verdict: Verdict,
    pub baseline: Vec<String>,
    pub run: Vec<String>,
    /// The result for each signal of the baseline.
    pub signals: Vec<ComparedSignal>,
    /// Signals that only the run has. They do not count as a difference.
    pub extra: Vec<String>,
    /// What casts doubt on the logs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The signals of the baseline that were not chosen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// The baseline and the run, if a page is wanted.
    #[serde(skip)]
    pub sides: [ComparedSide; 2],
}

#[derive(Clone, Debug, Default)]
pub struct ComparedSide {
    pub logs: Vec<LogFile>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// Within the tolerances.
    #[default]
    Same,
    Differs,
    /// The run has a NaN where the baseline has none.
    NewNan,
    Missing,
    /// The run starts later or ends earlier.
    Shorter,
    /// The signal has other dimensions in the run than in the baseline.
    Reshaped,
}

impl Agreement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Differs => "differs",
            Self::NewNan => "new_nan",
            Self::Missing => "missing",
            Self::Shorter => "shorter",
            Self::Reshaped => "reshaped",
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::NewNan => "not a number",
            Self::Reshaped => "other size",
            Self::Same | Self::Differs | Self::Missing | Self::Shorter => self.name(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ComparedSignal {
    pub name: String,
    pub status: Agreement,
    /// Why the two could not be compared throughout.
    pub reason: Option<String>,
    /// The absolute tolerance, in the signal's unit.
    pub absolute: f64,
    /// The relative tolerance, as a share of the baseline's value.
    pub relative: f64,
    /// The time tolerance: the seconds by which a value may come early or late.
    pub time: f64,
    /// How many values were compared.
    pub compared: u64,
    /// How many of the compared values are outside the tolerances.
    pub outside: u64,
    /// The first and the last time of each stretch in which it is outside, for up to 1,000 of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intervals: Vec<[f64; 2]>,
    /// How many such stretches there are.
    #[serde(default)]
    pub interval_count: u64,
    /// The first value outside the tolerances, if there is one.
    pub first: Option<Divergence>,
    /// The value furthest outside the tolerances, if there is one.
    pub worst: Option<Divergence>,
    #[serde(skip)]
    pub plots: Vec<Plot>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Divergence {
    pub time: f64,
    /// The logs have no time, so `time` is the number of a row.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untimed: bool,
    /// Which element of the signal differs, counting from 1, column by column.
    pub element: usize,
    /// The baseline's value: a number, or text for a label or for a value that JSON has no number for.
    pub baseline: serde_json::Value,
    /// The run's value, in the same form as `baseline`.
    pub run: serde_json::Value,
    /// How far the run is beyond the tolerance. Null where that is not finite.
    pub excess: Option<f64>,
}

fn shown_value(value: &serde_json::Value) -> String {
    match value.as_f64() {
        Some(number) => exact(number),
        None => plain(value.as_str().unwrap_or("-")),
    }
}

impl std::fmt::Display for Divergence {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let baseline = shown_value(&self.baseline);
        let run = shown_value(&self.run);
        let element = if self.element > 1 { format!(", element {}", self.element) } else { String::new() };
        let excess = self.excess.map(|excess| format!(", {} beyond the tolerance", number(excess))).unwrap_or_default();
        write!(out, "{}{element}: {run} against {baseline}{excess}", at_time(self.time, self.untimed))
    }
}

impl ComparedSignal {
    /// Those that differ come first, from the earliest, which is the likeliest cause of the others.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let onset = |signal: &Self| match signal.status {
            Agreement::Same => f64::INFINITY,
            _ => signal.first.as_ref().map_or(f64::MAX, |first| first.time),
        };
        onset(self).total_cmp(&onset(other))
    }

    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(reason) = &self.reason {
            lines.push(reason.clone());
        }
        if self.outside > 0 {
            lines.push(format!("{} of {} differ", self.outside, plural(self.compared, "value")));
        }
        if let Some(first) = &self.first {
            lines.push(format!("first {first}"));
        }
        if let Some(worst) = &self.worst {
            lines.push(format!("worst {worst}"));
        }
        lines
    }

    fn test_case(&self, class: &str) -> TestCase {
        let mut status = if self.status == Agreement::Same { TestCaseStatus::success() } else { junit::failure() };
        status.set_type(self.status.name()).set_message(self.details().join("; "));
        let mut case = TestCase::new(&self.name, status);
        case.set_classname(class);
        case
    }
}

impl Comparison {
    /// The signals with their indices, in [order](ComparedSignal::order).
    pub(crate) fn earliest_first(&self) -> Vec<(usize, &ComparedSignal)> {
        let mut signals: Vec<_> = self.signals.iter().enumerate().collect();
        signals.sort_by(|(_, left), (_, right)| left.order(right));
        signals
    }

    pub(crate) fn test_cases(&self, class: &str) -> Vec<TestCase> {
        self.signals.iter().map(|signal| signal.test_case(class)).collect()
    }
}

impl Report for Comparison {
    fn to_text(&self) -> String {
        let different: Vec<_> = self.signals.iter().filter(|signal| signal.status != Agreement::Same).collect();
        let same = self.signals.len() - different.len();
        let all = plural(self.signals.len(), "signal");
        let mut out = format!("{}: {same} of {all} within tolerance\n", self.verdict.painted());
        for signal in different {
            out += &format!("{}{}\n", paint(BAD, format!("{:10}", signal.status.name())), plain(&signal.name));
            out.extend(signal.details().iter().map(|line| format!("    {line}\n")));
        }
        if !self.extra.is_empty() {
            let extra = plain(&self.extra.join(", "));
            out += &paint(FAINT, format!("only in the run: {extra}"));
            out += "\n";
        }
        out
    }
}

impl Junit for Comparison {
    fn to_junit(&self) -> String {
        let mut suite = TestSuite::new("compare");
        junit::warn(&mut suite, &self.warnings);
        suite.add_test_cases(self.test_cases("compare"));
        junit::to_xml([suite])
    }
}
