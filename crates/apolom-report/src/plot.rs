//! What a plot shows: signals and conditions over one time axis. `html` draws it.

use std::collections::BTreeMap;

use apolom_trace::{Envelope, Tube};

#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub lanes: Vec<Lane>,
    pub strips: Vec<Strip>,
    pub shades: Vec<Shade>,
    /// Whether the axis counts rows, because the log has no time.
    pub is_untimed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub label: String,
    pub series: Vec<Envelope>,
    pub limits: Vec<f64>,
    /// The number that each text of a text signal is drawn at. Empty for other signals.
    pub names: BTreeMap<String, f64>,
    /// The tolerance around the first series.
    pub tube: Option<Tube>,
}

/// A condition.
#[derive(Clone, Debug)]
pub struct Strip {
    pub label: String,
    /// The condition over time: 0 for false, 0.5 for unknown and 1 for true.
    pub truth: Envelope,
    /// Whether this is the main rule, so that the requirement is broken where it is false.
    pub is_main_rule: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Shade {
    pub from: f64,
    pub to: f64,
    pub is_spurious: bool,
}
