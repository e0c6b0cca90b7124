//! Cutting a file of STL into words, numbers and signs.

use apolom_diag::Span;

use super::Dialect;

/// The signs of more than one character. Any other character is a sign by itself.
const LONG_SIGNS: [&str; 15] =
    ["<->", "!==", ":=", "=>", "->", "<=", ">=", "=<", "==", "~=", "!=", ".*", "./", ".^", "#["];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Number(f64),
    Sign,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    /// The comments since the token before.
    pub comments: Vec<&'a str>,
}

/// The last token is `End`.
pub fn of(text: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut comments = Vec::new();
    let mut starts_line = true;
    let mut rest = text;
    loop {
        let trimmed = rest.trim_start();
        starts_line |= rest[..rest.len() - trimmed.len()].contains(['\n', '\r']);
        rest = trimmed;
        if let Some((comment, after)) = split_comment(rest, dialect) {
            comments.push(comment);
            rest = after;
            continue;
        }
        let (kind, length) = next_token(rest, dialect);
        let start = text.len() - rest.len();
        let comments = std::mem::take(&mut comments);
        tokens.push(Token { kind, text: &rest[..length], span: start..start + length, starts_line, comments });
        if kind == TokenKind::End {
            return tokens;
        }
        starts_line = false;
        rest = &rest[length..];
    }
}

/// The comment at the start of the text, if there is one, and what follows it.
fn split_comment(text: &str, dialect: Dialect) -> Option<(&str, &str)> {
    let line_mark = if dialect == Dialect::Breach { "#" } else { "//" };
    if let Some(line) = text.strip_prefix(line_mark) {
        return Some(line.split_at(line.find(['\n', '\r']).unwrap_or(line.len())));
    }
    let block = text.strip_prefix("/*").filter(|_| dialect != Dialect::Breach)?;
    // One that is never closed becomes a sign with all that follows, which is then refused.
    block.split_once("*/")
}

fn next_token(text: &str, dialect: Dialect) -> (TokenKind, usize) {
    let Some(first) = text.chars().next() else { return (TokenKind::End, 0) };
    let length_of = |text: &str, is_part: &dyn Fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
    if first.is_ascii_alphabetic() || first == '_' {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || (c == '.' && dialect == Dialect::Rtamt);
        return (TokenKind::Word, length_of(text, &is_part));
    }
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        let is_digit = |c: char| c.is_ascii_digit() || (c == '_' && dialect == Dialect::Rtamt);
        let mut length = length_of(text, &|c| is_digit(c) || c == '.');
        if let Some(exponent) = text[length..].strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            let count = length_of(digits, &is_digit);
            if count > 0 {
                length = text.len() - digits.len() + count;
            }
        }
        let number = text[..length].replace('_', "").parse();
        return (number.map_or(TokenKind::Sign, TokenKind::Number), length);
    }
    if text.starts_with("/*") && dialect != Dialect::Breach {
        return (TokenKind::Sign, text.len());
    }
    let long_sign = LONG_SIGNS.into_iter().find(|sign| text.starts_with(sign));
    (TokenKind::Sign, long_sign.map_or(first.len_utf8(), str::len))
}
