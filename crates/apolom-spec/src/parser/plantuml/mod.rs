//! The subset of PlantUML's state and sequence diagrams that `docs/designs.md` states. Any other line is an error,
//! since passing over it could change what the design means.

mod arrows;
mod free_text;
mod lines;
mod sequence;
mod states;
#[cfg(test)]
mod tests;

use apolom_diag::{Diagnostic, Source};

pub use sequence::read_sequence;
pub use states::read_states;

use super::{Parsed, Parser, Reported};
use crate::lexer::tokens_in;
use crate::syntax::{Expr, Name, Place};

/// A line break in a label, which Apolom reads as a blank.
const LINE_BREAK: &str = "\\n";

/// Reads the parts of one diagram. Text that is passed to its methods must be a slice of `source`, because `place`
/// finds the text's position from its address.
struct DiagramReader<'a> {
    source: &'a Source,
    problems: &'a mut Vec<Diagnostic>,
}

impl<'a> DiagramReader<'a> {
    fn statements(&mut self) -> Vec<&'a str> {
        let (statements, unclosed) = lines::statements(self.source.text());
        if let Some(opening_line) = unclosed {
            _ = self.refuse::<()>(opening_line, "this is never closed, so the rest of the diagram would not be read");
        }
        statements
    }

    fn place(&self, text: &str) -> Place {
        let start = text.as_ptr().addr() - self.source.text().as_ptr().addr();
        Place { source: self.source.clone(), span: start..start + text.len() }
    }

    fn name(&self, text: &str) -> Name {
        Name { text: text.into(), place: self.place(text) }
    }

    fn refuse<T>(&mut self, text: &str, cause: &str) -> Parsed<T> {
        let problem = Diagnostic::error(cause).help("docs/designs.md states the subset of PlantUML that Apolom reads");
        self.problems.push(self.place(text).mark(problem));
        Err(Reported)
    }

    /// Parses part of a label by a rule of the requirement language, which must take all of it.
    fn parse<T>(&mut self, text: &str, rule: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
        let mut tokens = Vec::new();
        for part in text.split(LINE_BREAK) {
            // Drops the previous part's `End` token, so that only the last part keeps one.
            tokens.pop();
            tokens.extend(tokens_in(self.source, self.place(part).span, self.problems));
        }
        let mut parser = Parser::new(self.source, tokens, self.problems);
        let parsed = rule(&mut parser)?;
        if parser.is_at_end() { Ok(parsed) } else { parser.report(parser.expected("an operator")) }
    }

    fn expression(&mut self, text: &str) -> Parsed<Expr> {
        self.parse(text, |parser| parser.expression())
    }
}
