//! What a plot shows: signals and conditions over one axis. `html` draws it.

use std::collections::BTreeMap;

use apolom_trace::{Envelope, Labels, Tube};

#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub lanes: Vec<Lane>,
    pub strips: Vec<Strip>,
    pub shades: Vec<Shade>,
    pub markers: Vec<Marker>,
    pub axis: Axis,
    /// What there was no room for, as in "3 other signals".
    pub omissions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Axis {
    #[default]
    Seconds,
    /// For a log with no time.
    Rows,
    Named(String),
}

impl Axis {
    pub fn of_log(is_untimed: bool) -> Self {
        if is_untimed { Self::Rows } else { Self::Seconds }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub label: String,
    pub series: Vec<Envelope>,
    /// Empty for a lane with one series.
    pub series_names: Vec<&'static str>,
    /// Straight lines join the samples. Otherwise each is held.
    pub is_linear: bool,
    pub dots: Vec<Dot>,
    pub limits: Vec<f64>,
    /// The code of each text of a text signal. Empty for other signals.
    pub names: BTreeMap<String, f64>,
    /// The tolerance around the first series.
    pub tube: Option<Tube>,
}

/// One case of a sweep.
#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub x: f64,
    pub y: f64,
    pub fails: bool,
}

/// A condition.
#[derive(Clone, Debug)]
pub struct Strip {
    pub label: String,
    /// The condition over time: 0 for false, 0.5 for unknown and 1 for true.
    pub truth: Envelope,
    /// The requirement is broken where it is false.
    pub must_hold: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Shade {
    pub from: f64,
    pub to: f64,
    pub kind: ShadeKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShadeKind {
    Violation,
    Excused,
    Unasked,
    Difference,
    Fault,
}

/// A moment that matters.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub time: f64,
    pub kind: MarkerKind,
}

#[derive(Clone, Copy, Debug)]
pub enum MarkerKind {
    Trigger,
    Deadline,
    Answer,
    Cause,
}

/// The labels that the series of a text signal show, each with its code.
pub fn names_in(series: &[Envelope], labels: &Labels) -> BTreeMap<String, f64> {
    let buckets = series.iter().flat_map(|envelope| &envelope.buckets);
    let codes = buckets.flat_map(|bucket| [bucket.first, bucket.low, bucket.high, bucket.last]);
    codes.filter_map(|code| Some((labels.text(code)?, code))).collect()
}
