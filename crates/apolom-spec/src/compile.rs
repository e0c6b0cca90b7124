//! From a parsed spec to a program: checking, then lowering.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Error, Result, Severity, Source};

use crate::check::check;
use crate::load::{Spec, with_deep_stack};
use crate::lower::lower;
use crate::parser::{parse, parse_expression};
use crate::{Options, Program, Signals, built_in, stl};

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

        sort_without_repeats(&mut problems);
        stl::add_hints(&mut problems, &spec.sources);
        let warnings = problems.iter().filter(|problem| problem.severity != Severity::Error).cloned().collect();
        Error::check(problems)?;
        Ok(Program { warnings, ..program })
    })
}

/// A definition that is used in several places can give the same problem for each.
fn sort_without_repeats(problems: &mut Vec<Diagnostic>) {
    let location = |problem: &Diagnostic| problem.location().map(|(file, position)| (file.to_owned(), position));
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert((problem.message.clone(), location(problem))));
    problems.sort_by_cached_key(location);
}
