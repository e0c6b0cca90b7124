//! From a parsed spec to a program: checking, then lowering.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Error, Result, Severity, Source};

use crate::check::check;
use crate::load::{Spec, with_deep_stack};
use crate::lower::lower;
use crate::parser::{parse, parse_expression};
use crate::{Program, built_in};

pub struct SignalInfo {
    /// Empty for a scalar.
    pub shape: Vec<usize>,
    pub is_text: bool,
}

/// What checking may ask about the data.
pub trait Signals: Sync {
    /// `None` where any kind and size will do, since there are no samples to tell.
    fn signal(&self, name: &str) -> std::result::Result<Option<SignalInfo>, Diagnostic>;
    /// Whether there is known to be a signal of exactly this name.
    fn has(&self, name: &str) -> bool;
    /// The code that stands for a piece of text in the logs. With `same_as`, it is another spelling of that code's text.
    fn label(&self, text: &str, same_as: Option<f64>) -> f64;
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Constants, and the text of their new values.
    pub settings: Vec<(String, String)>,
    /// The requirements and modules to keep, as a user names them. None means all.
    pub only: Vec<String>,
    /// Whole ids of requirements to leave out.
    pub left_out: HashSet<String>,
    pub with_margins: bool,
    /// The spec is only checked, so a constant may still lack its value.
    pub allows_unset: bool,
}

impl Options {
    pub fn selects(&self, id: &str) -> bool {
        let is_named = self.only.is_empty() || self.only.iter().any(|wanted| is_chosen(id, wanted));
        is_named && !self.left_out.contains(id)
    }
}

/// Whether `wanted` names this requirement, by its last names, or one of its modules.
pub fn is_chosen(id: &str, wanted: &str) -> bool {
    format!(".{id}.").contains(&format!(".{wanted}."))
}

/// Reports every error in one pass, in the order of the text.
pub fn compile(spec: &Spec, signals: &dyn Signals, options: &Options) -> Result<Program> {
    with_deep_stack(|| {
        let mut problems = spec.problems.clone();
        let built_in = parse(&Source::new("built-in behaviors", built_in::BEHAVIORS), &mut problems);
        let mut settings = Vec::new();
        for (name, text) in &options.settings {
            settings.push(parse_expression(&Source::new(format!("--set {name}"), text), &mut problems));
        }
        let checked = check(spec, &built_in, &settings, signals, options, &mut problems);
        let program = lower(checked, options.with_margins, &mut problems);

        let place = |problem: &Diagnostic| problem.location().map(|(file, at)| (file.to_owned(), at));
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.message.clone(), place(problem))));
        problems.sort_by_cached_key(place);
        let warnings = problems.iter().filter(|problem| problem.severity != Severity::Error).cloned().collect();
        Error::check(problems)?;
        Ok(Program { warnings, ..program })
    })
}
