//! How far a run may depart from its baseline.

use std::collections::BTreeMap;

use apolom_trace::{Signal, Tube};
use schemars::JsonSchema;
use serde::Deserialize;

/// What a signal is between its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Interpolation {
    Hold,
    Linear,
}

/// The tolerance of one signal. What it leaves out comes from the tolerance for all signals.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    pub time: Option<f64>,
    pub interpolation: Option<Interpolation>,
}

/// A value agrees if it is within the larger of `absolute` and `relative`, at some time within `time`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tolerances {
    pub absolute: Option<f64>,
    /// The tolerance as a share of the baseline's value.
    pub relative: Option<f64>,
    /// How many seconds earlier or later a value may come.
    pub time: Option<f64>,
    /// What a signal is between its samples. By default, a match with either `hold` or `linear` counts.
    pub interpolation: Option<Interpolation>,
    #[serde(default)]
    pub signals: BTreeMap<String, Tolerance>,
}

impl Tolerance {
    /// This tolerance, with the fields that it leaves unset taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            absolute: self.absolute.or(other.absolute),
            relative: self.relative.or(other.relative),
            time: self.time.or(other.time),
            interpolation: self.interpolation.or(other.interpolation),
        }
    }

    pub fn is_valid(self) -> bool {
        let amounts = [self.absolute, self.relative, self.time];
        amounts.into_iter().flatten().all(|amount| amount.is_finite() && amount >= 0.0)
    }
}

impl Tolerances {
    fn general(&self) -> Tolerance {
        Tolerance {
            absolute: self.absolute,
            relative: self.relative,
            time: self.time,
            interpolation: self.interpolation,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Tolerance> {
        [self.general()].into_iter().chain(self.signals.values().copied())
    }

    pub(crate) fn tube(&self, signal: &Signal) -> Tube {
        let tolerance = self.signals.get(&signal.name).copied().unwrap_or_default().or(self.general());
        let seconds = tolerance.time.unwrap_or(0.0);
        if signal.is_text {
            return Tube { absolute: 0.0, relative: 0.0, seconds, is_linear: Some(false), is_text: true };
        }
        Tube {
            absolute: tolerance.absolute.unwrap_or(0.0),
            relative: tolerance.relative.unwrap_or(0.0),
            seconds,
            is_linear: tolerance.interpolation.map(|interpolation| interpolation == Interpolation::Linear),
            is_text: false,
        }
    }
}
