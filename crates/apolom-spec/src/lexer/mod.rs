//! Text into tokens.

#[cfg(test)]
mod tests;

use apolom_diag::{Diagnostic, Source, Span};

#[derive(Debug, Clone, PartialEq)]
pub enum TokenKind {
    Name(String),
    /// A name in backticks, which is never a keyword.
    Quoted(String),
    Text(String),
    Number(f64),
    Seconds(f64),
    Symbol(&'static str),
    /// Text that is not a token. Its error is already reported.
    Invalid,
    End,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub starts_line: bool,
    /// The `///` lines before the token, joined by blanks.
    pub description: String,
    /// The ids on those of the lines that begin with `traces:`, which are no part of the description.
    pub traces: Vec<String>,
}

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Each spelling, and the symbol that it stands for. Longer ones come first.
const SYMBOLS: [(&str, &str); 48] = [
    ("==>", "->"),
    ("->", "->"),
    ("=>", "->"),
    ("==", "=="),
    ("!=", "!="),
    ("~=", "!="),
    ("<>", "!="),
    ("<=", "<="),
    (">=", ">="),
    ("&&", "AND"),
    ("||", "OR"),
    (".*", ".*"),
    ("./", "/"),
    (".^", "^"),
    ("**", "^"),
    ("&", "AND"),
    ("|", "OR"),
    ("!", "NOT"),
    ("~", "NOT"),
    ("⟹", "->"),
    ("⇒", "->"),
    ("→", "->"),
    ("∧", "AND"),
    ("∨", "OR"),
    ("¬", "NOT"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("−", "-"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    ("{", "{"),
    ("}", "}"),
    (",", ","),
    (";", ";"),
    (":", ":"),
    (".", "."),
    ("'", "'"),
];

#[derive(Clone, Copy)]
enum TimeUnit {
    /// How many of the unit make a second. Dividing by this rounds less than multiplying by its inverse.
    PerSecond(f64),
    Seconds(f64),
}

const TIME_UNITS: [(&str, TimeUnit); 8] = [
    ("s", TimeUnit::Seconds(1.0)),
    ("sec", TimeUnit::Seconds(1.0)),
    ("ms", TimeUnit::PerSecond(1e3)),
    ("us", TimeUnit::PerSecond(1e6)),
    ("µs", TimeUnit::PerSecond(1e6)),
    ("ns", TimeUnit::PerSecond(1e9)),
    ("min", TimeUnit::Seconds(60.0)),
    ("h", TimeUnit::Seconds(3600.0)),
];

impl TimeUnit {
    fn to_seconds(self, amount: f64) -> f64 {
        match self {
            Self::PerSecond(count) => amount / count,
            Self::Seconds(seconds) => amount * seconds,
        }
    }
}

/// What stands at the start of some text: a token or a mistake, and its length in bytes.
struct Scanned {
    length: usize,
    kind: Result<TokenKind, Diagnostic>,
}

impl Scanned {
    fn token(length: usize, kind: TokenKind) -> Self {
        Self { length, kind: Ok(kind) }
    }

    fn mistake(length: usize, problem: Diagnostic) -> Self {
        Self { length, kind: Err(problem) }
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn leading_word(text: &str) -> &str {
    let end = text.find(|character| !is_name_part(character)).unwrap_or(text.len());
    &text[..end]
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_digit())
}

/// The digits, the fraction and the exponent that the text starts with.
fn leading_numeral(text: &str) -> &str {
    let end_of_digits = |start: usize| start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = end_of_digits(0);
    // In `2.*x`, the point belongs to the operator.
    if text[end..].starts_with('.') && !text[end + 1..].starts_with(['*', '/', '^']) {
        end = end_of_digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let has_sign = text[end + 1..].starts_with(['+', '-']);
        let exponent = if has_sign { end + 2 } else { end + 1 };
        if starts_with_digit(&text[exponent..]) {
            end = end_of_digits(exponent);
        }
    }
    &text[..end]
}

fn scan_number(text: &str) -> Scanned {
    let numeral = leading_numeral(text);
    let value: f64 = numeral.parse().unwrap_or(f64::NAN);
    let after_blanks = text[numeral.len()..].trim_start_matches([' ', '\u{a0}']);
    let word = leading_word(after_blanks);
    let word_start = text.len() - after_blanks.len();
    let word_end = word_start + word.len();
    if let Some((_, unit)) = TIME_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
        return Scanned::token(word_end, TokenKind::Seconds(unit.to_seconds(value)));
    }
    if word.is_empty() || word_start > numeral.len() {
        return Scanned::token(numeral.len(), TokenKind::Number(value));
    }
    let problem = Diagnostic::error(format!("`{word}` is no unit of time"))
        .help("use s, ms, us, ns, min or h; other quantities have no unit, and a product needs `*`");
    Scanned::mistake(word_end, problem)
}

fn scan_quoted(text: &str, quote: char, kind: fn(String) -> TokenKind) -> Scanned {
    let rest_of_line = text[1..].lines().next().unwrap_or_default();
    let Some((inside, _)) = rest_of_line.split_once(quote) else {
        let problem = Diagnostic::error(format!("this {quote} is never closed")).help("close it on the same line");
        return Scanned::mistake(1 + rest_of_line.len(), problem);
    };
    Scanned::token(inside.len() + 2, kind(inside.into()))
}

fn scan_word(text: &str) -> Scanned {
    let word = leading_word(text);
    let kind = match ["AND", "OR", "NOT"].into_iter().find(|operator| operator.eq_ignore_ascii_case(word)) {
        Some(operator) => TokenKind::Symbol(operator),
        None => TokenKind::Name(word.into()),
    };
    Scanned::token(word.len(), kind)
}

fn scan_symbol(text: &str, first: char) -> Scanned {
    if let Some((spelling, symbol)) = SYMBOLS.iter().find(|(spelling, _)| text.starts_with(spelling)) {
        return Scanned::token(spelling.len(), TokenKind::Symbol(symbol));
    }
    let problem = Diagnostic::error(format!("unexpected `{first}`"));
    if first == '%' || first == '#' {
        // The character most likely starts a comment. The whole line is skipped, or each word would be another error.
        let rest_of_line = text.lines().next().map_or(1, str::len);
        return Scanned::mistake(rest_of_line, problem.help("comments start with `//`, and a remainder is mod(a, b)"));
    }
    let help = "put a name that holds such characters in `backticks`, and use plain quotes and hyphens";
    Scanned::mistake(first.len_utf8(), problem.help(help))
}

/// `first` is the first character of `text`.
fn scan(text: &str, first: char) -> Scanned {
    match first {
        '0'..='9' => scan_number(text),
        '.' if starts_with_digit(&text[1..]) => scan_number(text),
        '`' => scan_quoted(text, first, TokenKind::Quoted),
        '"' => scan_quoted(text, first, TokenKind::Text),
        '∃' => Scanned::token(first.len_utf8(), TokenKind::Name("Exists".into())),
        _ if is_name_part(first) => scan_word(text),
        _ => scan_symbol(text, first),
    }
}

/// The tokens of a whole source. The last is always [`TokenKind::End`].
pub fn tokens(source: &Source, problems: &mut Vec<Diagnostic>) -> Vec<Token> {
    tokens_in(source, 0..source.text().len(), problems)
}

pub fn tokens_in(source: &Source, span: Span, problems: &mut Vec<Diagnostic>) -> Vec<Token> {
    let text = &source.text()[..span.end];
    let mut tokens = Vec::new();
    let mut offset = span.start;
    let mut starts_line = true;
    let mut description_lines = Vec::new();
    let mut traces = Vec::new();
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if first.is_whitespace() || first == BYTE_ORDER_MARK {
            starts_line |= first == '\n' || first == '\r';
            offset += first.len_utf8();
        } else if rest.starts_with("//") {
            let comment = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
            if starts_line && let Some(line) = description_in(comment) {
                match traced_ids(line) {
                    Some(ids) => traces.extend(ids),
                    None => description_lines.push(line),
                }
            }
            offset += comment.len();
        } else {
            let scanned = scan(rest, first);
            let span = offset..offset + scanned.length;
            let kind = match scanned.kind {
                Ok(kind) => kind,
                Err(problem) => {
                    problems.push(problem.at(source, span.clone()));
                    TokenKind::Invalid
                }
            };
            offset = span.end;
            let description = description_lines.join(" ");
            tokens.push(Token { kind, span, starts_line, description, traces: std::mem::take(&mut traces) });
            description_lines.clear();
            starts_line = false;
        }
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: TokenKind::End, span: end..end, starts_line: true, description: String::new(), traces });
    tokens
}

fn traced_ids(line: &str) -> Option<impl Iterator<Item = String>> {
    let (key, ids) = line.split_once(':')?;
    let ids = ids.split([',', ';']).map(str::trim).filter(|id| !id.is_empty()).map(String::from);
    ["traces", "trace"].iter().any(|spelling| key.trim_end().eq_ignore_ascii_case(spelling)).then_some(ids)
}

/// The text of a comment with exactly three slashes.
fn description_in(comment: &str) -> Option<&str> {
    let text = comment.strip_prefix("///")?;
    if text.starts_with('/') { None } else { Some(text.trim()) }
}

/// A name as a spec must write it: in backticks, unless it is one plain word and no keyword.
pub fn as_name(name: &str) -> String {
    const KEYWORDS: [&str; 6] = ["and", "or", "not", "if", "then", "else"];
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    let is_one_word = !name.is_empty() && leading_word(name) == name;
    if is_one_word && !is_keyword && !starts_with_digit(name) {
        name.into()
    } else {
        format!("`{}`", name.replace(['`', '\n', '\r'], " "))
    }
}
