//! Vectors that a table spreads over columns, each of which is a signal of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use apolom_diag::Result;
use apolom_trace::{Catalog, Signal};

use super::pair::LogPair;
use crate::project::{Tolerance, Tolerances};

/// The same tolerances, keyed by the names that the signals have in the catalog. The tolerance of a vector holds for
/// each of its columns, except for what is given for that column itself.
pub fn tolerances_by_catalog_name(given: &Tolerances, catalog: &Catalog) -> Result<Tolerances> {
    let mut named = Vec::new();
    for (name, &tolerance) in &given.signals {
        named.push((catalog.find(name)?, tolerance));
    }
    // The narrowest first, since what is set first is kept.
    named.sort_by_key(|(signal, _)| signal.columns.len());
    let mut signals = BTreeMap::<String, Tolerance>::new();
    for (whole, tolerance) in named {
        let covered = catalog.signals().iter().filter(|signal| is_covered_by(signal, &whole));
        for signal in covered.chain([&whole]) {
            let merged = signals.entry(signal.name.clone()).or_default();
            *merged = merged.or(tolerance);
        }
    }
    Ok(Tolerances { signals, ..given.clone() })
}

/// Whether `signal` is a column of `whole`, or the same signal under another name.
fn is_covered_by(signal: &Signal, whole: &Signal) -> bool {
    signal.table == whole.table && (signal.name_of_whole() == Some(&whole.name) || signal.columns == whole.columns)
}

/// The vectors that these signals are columns of, and that have more elements in the run, each with the message that
/// says so.
pub fn grown_vectors<'a>(signals: &'a [Signal], logs: &LogPair) -> HashMap<&'a str, String> {
    let baseline_widths = vector_widths(&logs.baseline.catalog);
    let run_widths = vector_widths(&logs.run.catalog);
    let names: BTreeSet<_> = signals.iter().filter_map(Signal::name_of_whole).collect();
    let mut grown = HashMap::new();
    for name in names {
        let baseline_width = baseline_widths.get(name).copied().unwrap_or(0);
        let run_width = run_widths.get(name).copied().unwrap_or(0);
        if run_width > baseline_width
            && let Ok(vector) = logs.run.catalog.find(name)
            && vector.columns.len() == run_width
        {
            grown.insert(name, format!("`{name}` has {run_width} elements, against {baseline_width}"));
        }
    }
    grown
}

fn vector_widths(catalog: &Catalog) -> HashMap<&str, usize> {
    let mut widths = HashMap::new();
    for vector in catalog.signals().iter().filter_map(Signal::name_of_whole) {
        *widths.entry(vector).or_default() += 1;
    }
    widths
}
