//! A place among the tokens of a file.

use apolom_diag::{Diagnostic, Source, Span};

use super::tokens::{Token, TokenKind};

pub type Read<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: &'a Source,
    tokens: &'a [Token<'a>],
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source, tokens: &'a [Token<'a>]) -> Self {
        Self { source, tokens, position: 0 }
    }

    pub fn peek(&self, ahead: usize) -> &'a Token<'a> {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn take(&mut self) -> &'a Token<'a> {
        let token = self.peek(0);
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    pub fn is_at_end(&self) -> bool {
        self.peek(0).kind == TokenKind::End
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Read<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn word(&mut self) -> Read<&'a Token<'a>> {
        if self.peek(0).kind == TokenKind::Word { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let next = self.peek(0);
        let message = match next.kind {
            TokenKind::End => format!("expected {what}, but the text ends"),
            _ => format!("expected {what}, found `{}`", next.text.lines().next().unwrap_or_default()),
        };
        self.error_at(next, message).help("correct it, or check that --from names the tool that the file is for")
    }

    pub fn error_at(&self, token: &Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, token.span.clone())
    }

    /// From the next token of `start` to the last one taken here.
    pub fn span_since(&self, start: &Self) -> Span {
        let first = start.peek(0).span.start;
        first..self.tokens[self.position.saturating_sub(1)].span.end.max(first)
    }

    /// After an error in the statement at `start`, moves on to where another begins.
    pub fn recover(&mut self, start: &Self, is_at_statement: impl Fn(&Self) -> bool) {
        self.position = self.position.max(start.position + 1);
        while !self.is_at_end() && !is_at_statement(self) {
            self.take();
        }
    }
}
