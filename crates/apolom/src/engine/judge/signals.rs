//! What a spec may know of its signals: from logs, or from a mapping.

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

impl Signals for LoggedSignals<'_> {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        if self.logs.never_ran(name) {
            return Ok(None);
        }
        let explain = |problem: Diagnostic| match self.logs.absent.iter().find(|signal| signal.name == name) {
            Some(signal) => Diagnostic::error(format!("`{name}` is mapped, but its log {} is missing", signal.log))
                .help(signal.notes.first().map_or("name the folder that the simulation ran in", String::as_str)),
            None => {
                let mut notes = self.logs.logs.iter().flat_map(|log| &log.notes);
                let skipped =
                    notes.find(|note| note.skipped.as_ref().is_some_and(|variable| variable.starts_with(name)));
                skipped.into_iter().map(|note| &note.text).fold(problem, Diagnostic::help)
            }
        };
        let signal = self.logs.catalog.find(name).map_err(explain)?;
        if signal.imaginary.is_some() {
            return Err(
                Diagnostic::error(format!("`{name}` is complex")).help(format!("use `{name}.re` and `{name}.im`"))
            );
        }
        // With no sample, a log may not show what a sample would be.
        Ok((!signal.columns.is_empty()).then_some(SignalInfo { shape: signal.shape, is_text: signal.is_text }))
    }

    fn has(&self, name: &str) -> bool {
        self.logs.catalog.has(name)
    }

    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        if let Some(code) = same_as {
            self.labels.add_spelling(text, code);
        }
        self.labels.mention(text).unwrap_or(f64::NAN)
    }
}

/// Without a mapping, or with one that names signals after paths, any name may be a signal.
pub struct MappedSignals<'a>(pub Option<&'a Mapping>);

impl Signals for MappedSignals<'_> {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        let is_leaf_of = |own: &str| is_within(name, own);
        match self.0.filter(|mapping| !mapping.has_selections() && !mapping.names().any(is_leaf_of)) {
            Some(mapping) => Err(Diagnostic::error(format!("{} maps no signal `{name}`", mapping.source.name()))
                .suggest(name, mapping.names())),
            None => Ok(None),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.is_some_and(|mapping| mapping.names().any(|own| own == name))
    }

    /// Any number will do, as long as different texts stay different events.
    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        same_as.unwrap_or_else(|| (BuildHasherDefault::<DefaultHasher>::new().hash_one(text) >> 11) as f64)
    }
}
