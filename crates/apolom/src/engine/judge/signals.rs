//! What a spec may know of its signals: from logs, or from a mapping.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use apolom_diag::Diagnostic;
use apolom_instrument::Mapping;
use apolom_spec::{SignalInfo, Signals};
use apolom_trace::Labels;

use crate::dotted::is_within;
use crate::run_logs::RunLogs;

pub struct LoggedSignals<'a> {
    pub logs: &'a RunLogs,
    pub labels: Labels,
}

impl LoggedSignals<'_> {
    /// Adds to the catalog's `problem` what else is known of why the signal is not there.
    fn explain_missing(&self, name: &str, mut problem: Diagnostic) -> Diagnostic {
        if let Some(signal) = self.logs.absent.iter().find(|signal| signal.name == name) {
            let cure = signal.notes.first().map_or("name the folder that the simulation ran in", String::as_str);
            return Diagnostic::error(format!("`{name}` is mapped, but its log {} is missing", signal.log)).help(cure);
        }
        let mut notes = self.logs.logs.iter().flat_map(|log| &log.notes);
        let is_meant = |variable: &String| variable.starts_with(name) || is_within(name, variable);
        let on_skipping = notes.find(|note| note.skipped.as_ref().is_some_and(is_meant));
        if let Some(note) = on_skipping {
            problem = problem.help(&note.text);
        }
        if let Some(advice) = self.logs.logs.iter().find_map(|log| log.advice.as_ref()) {
            problem = problem.help(advice);
        }
        self.logs.enumerals.with_hint(name, problem)
    }
}

impl Signals for LoggedSignals<'_> {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        if self.logs.never_ran(name) {
            return Ok(None);
        }
        let signal = self.logs.catalog.find(name).map_err(|problem| self.explain_missing(name, problem))?;
        if signal.imaginary.is_some() {
            return Err(
                Diagnostic::error(format!("`{name}` is complex")).help(format!("use `{name}.re` and `{name}.im`"))
            );
        }
        // A signal that was never sampled may have no columns. Its shape is then unknown, which `None` says.
        Ok((!signal.columns.is_empty()).then_some(SignalInfo { shape: signal.shape, is_text: signal.is_text }))
    }

    fn has(&self, name: &str) -> bool {
        self.logs.catalog.has(name)
    }

    fn enumeral(&self, name: &str) -> Option<f64> {
        let is_absent = || self.logs.absent.iter().any(|signal| is_within(name, &signal.name));
        let is_signal = || self.logs.catalog.may_mean_signal(name) || is_absent();
        self.logs.enumerals.get(name).filter(|_| !is_signal())
    }

    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        if let Some(code) = same_as {
            self.labels.add_spelling(text, code);
        }
        self.labels.mention(text).unwrap_or(f64::NAN)
    }
}

/// The signals that a mapping names. Without a mapping, or with one that names signals after paths, any name may be a
/// signal.
pub struct MappedSignals<'a> {
    mapping: Option<&'a Mapping>,
    names: HashSet<&'a str>,
}

impl<'a> MappedSignals<'a> {
    pub fn new(mapping: Option<&'a Mapping>) -> Self {
        Self { mapping, names: mapping.into_iter().flat_map(Mapping::names).collect() }
    }
}

impl Signals for MappedSignals<'_> {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        let Some(mapping) = self.mapping else { return Ok(None) };
        let mut outer_names = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]);
        if mapping.has_selections() || outer_names.any(|outer| self.names.contains(outer)) {
            return Ok(None);
        }
        let message = format!("{} maps no signal `{name}`", mapping.source.name());
        Err(Diagnostic::error(message).suggest(name, mapping.names()))
    }

    fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Any number will do, as long as different texts stay different events.
    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        same_as.unwrap_or_else(|| hash_as_double(text))
    }
}

/// Keeps as many bits of the hash as a double holds exactly.
fn hash_as_double(text: &str) -> f64 {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
    (hash >> (u64::BITS - f64::MANTISSA_DIGITS)) as f64
}
