//! What a plot shows: signals and conditions over one time axis. `html` draws it.

use std::collections::BTreeMap;

use apolom_trace::{Envelope, Tube};

#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub lanes: Vec<Lane>,
    pub strips: Vec<Strip>,
    pub shades: Vec<Shade>,
    /// The axis counts rows.
    pub is_untimed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub label: String,
    pub series: Vec<Envelope>,
    pub limits: Vec<f64>,
    /// For text: what each value stands for.
    pub names: BTreeMap<String, f64>,
    /// The tolerance around the first series.
    pub tube: Option<Tube>,
}

/// A condition.
#[derive(Clone, Debug)]
pub struct Strip {
    pub label: String,
    /// As 0, 0.5 for unknown, and 1.
    pub truth: Envelope,
    /// Where it is false, the requirement is broken.
    pub is_main_rule: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Shade {
    pub from: f64,
    pub to: f64,
    pub is_spurious: bool,
}
