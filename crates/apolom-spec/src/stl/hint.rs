//! Showing our spelling for STL that was typed into a spec.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Severity, Source};

use super::cursor::Cursor;
use super::draft::Draft;
use super::writing::rule_of;
use super::{Dialect, Judged, formula, tokens};

const MOST_LINES: usize = 50;

/// Adds a hint to the first error of each line that reads as STL.
pub fn add_hints(problems: &mut [Diagnostic], sources: &[Source]) {
    let mut lines_seen = HashSet::new();
    for problem in problems.iter_mut().filter(|problem| problem.severity == Severity::Error).take(MOST_LINES) {
        let Some((file, Some((line, _)))) = problem.location() else { continue };
        let source = sources.iter().find(|source| source.name() == file);
        let Some(text) = source.and_then(|source| source.text().lines().nth(line - 1)) else { continue };
        if lines_seen.insert((file.to_owned(), line))
            && let Some(ours) = spelling_of(text)
        {
            problem.help = vec![
                format!("this reads as STL, which a spec writes `{ours}`"),
                "`apolom import` converts whole files".into(),
            ];
        }
    }
}

/// `line` may begin with a heading such as `requirement limit:` or `phi :=`.
fn spelling_of(line: &str) -> Option<String> {
    let heading_length = line.find(|c: char| !c.is_alphanumeric() && !" \t_{".contains(c)).unwrap_or(0);
    let after_heading = [":=", ":", "= "].into_iter().find_map(|mark| line[heading_length..].strip_prefix(mark));
    let text = after_heading.unwrap_or(line).split("//").next()?.trim_end_matches([' ', ';', '}', '\r']);
    [Dialect::Rtamt, Dialect::Breach, Dialect::MoonLight].into_iter().find_map(|dialect| translated(text, dialect))
}

/// `None` unless the text has something that only STL writes so.
fn translated(text: &str, dialect: Dialect) -> Option<String> {
    let source = Source::new("", text);
    let tokens = tokens::of(text, dialect);
    let mut cursor = Cursor::new(&source, &tokens);
    let mut draft = Draft::new(&source, dialect, Judged::AtStart);
    draft.takes_any_signal = true;
    let reading = formula::read(&mut cursor, &draft, &[]).ok()?;
    let formula::Formula { term, traits } = &reading.formula;
    let has_samples = dialect == Dialect::Breach && !traits.signals.is_empty();
    let is_stl = traits.looks_ahead || traits.features.contains(&formula::Feature::Window) || has_samples;
    let judged = if traits.looks_ahead { Judged::AtStart } else { Judged::Throughout };
    (is_stl && cursor.is_at_end() && !reading.is_surprising).then(|| rule_of(term, judged))
}
