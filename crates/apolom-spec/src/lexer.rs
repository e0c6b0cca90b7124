//! Text into tokens.

use apolom_diag::{Diagnostic, Source, Span};

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Name(String),
    /// In backticks, so never a keyword.
    Quoted(String),
    Text(String),
    Number(f64),
    Seconds(f64),
    Symbol(&'static str),
    /// Already reported.
    Invalid,
    End,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
    /// The `///` lines before it.
    pub description: String,
}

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
/// How many of each unit make a second, or the reverse where that is negative.
const UNITS: [(&str, f64); 8] =
    [("s", 1.0), ("sec", 1.0), ("ms", 1e3), ("us", 1e6), ("µs", 1e6), ("ns", 1e9), ("min", -60.0), ("h", -3600.0)];

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn word(text: &str) -> &str {
    &text[..text.find(|c| !is_name_part(c)).unwrap_or(text.len())]
}

fn number(text: &str) -> (usize, Result<Kind, Diagnostic>) {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end + 1..].starts_with(['*', '/', '^']) {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let start = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = if digits(start) > start { digits(start) } else { end };
    }
    let value: f64 = text[..end].parse().unwrap_or(f64::NAN);
    let blanks = text[end..].len() - text[end..].trim_start_matches([' ', '\u{a0}']).len();
    let unit = word(&text[end + blanks..]);
    match UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)) {
        Some(&(_, scale)) => {
            (end + blanks + unit.len(), Ok(Kind::Seconds(if scale > 0.0 { value / scale } else { value * -scale })))
        }
        None if blanks > 0 || unit.is_empty() => (end, Ok(Kind::Number(value))),
        None => {
            let problem = Diagnostic::error(format!("`{unit}` is no unit of time"));
            (
                end + unit.len(),
                Err(problem.help("use s, ms, us, ns, min or h; other quantities have no unit, and a product needs `*`")),
            )
        }
    }
}

fn token(text: &str, first: char) -> (usize, Result<Kind, Diagnostic>) {
    if first.is_ascii_digit() || first == '.' && text[1..].starts_with(|c: char| c.is_ascii_digit()) {
        return number(text);
    }
    if first == '`' || first == '"' {
        let line = text[1..].lines().next().unwrap_or_default();
        return match line.split_once(first) {
            Some((inside, _)) => (
                inside.len() + 2,
                Ok(if first == '`' { Kind::Quoted(inside.into()) } else { Kind::Text(inside.into()) }),
            ),
            None => (
                1 + line.len(),
                Err(Diagnostic::error(format!("this {first} is never closed")).help("close it on the same line")),
            ),
        };
    }
    if is_name_part(first) {
        let name = word(text);
        let operator = ["AND", "OR", "NOT"].into_iter().find(|operator| operator.eq_ignore_ascii_case(name));
        return (name.len(), Ok(operator.map_or_else(|| Kind::Name(name.into()), Kind::Symbol)));
    }
    match (SYMBOLS.iter().find(|(spelling, _)| text.starts_with(spelling)), first) {
        (Some((spelling, symbol)), _) => (spelling.len(), Ok(Kind::Symbol(symbol))),
        (None, '∃') => (first.len_utf8(), Ok(Kind::Name("Exists".into()))),
        (None, '%' | '#') => {
            let problem = Diagnostic::error(format!("unexpected `{first}`"))
                .help("comments start with `//`, and a remainder is mod(a, b)");
            (text.lines().next().map_or(1, str::len), Err(problem))
        }
        (None, _) => {
            let problem = Diagnostic::error(format!("unexpected `{first}`"));
            (
                first.len_utf8(),
                Err(problem
                    .help("put a name that holds such characters in `backticks`, and use plain quotes and hyphens")),
            )
        }
    }
}

/// Always ends with [`Kind::End`].
pub fn tokens(source: &Source, problems: &mut Vec<Diagnostic>) -> Vec<Token> {
    tokens_in(source, 0..source.text().len(), problems)
}

pub fn tokens_in(source: &Source, span: Span, problems: &mut Vec<Diagnostic>) -> Vec<Token> {
    let (text, mut tokens) = (&source.text()[..span.end], Vec::new());
    let (mut at, mut starts_line, mut description) = (span.start, true, Vec::new());
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first.is_whitespace() || first == '\u{feff}' {
            starts_line |= first == '\n' || first == '\r';
            at += first.len_utf8();
        } else if rest.starts_with("//") {
            let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
            description
                .extend(line.strip_prefix("///").filter(|text| starts_line && !text.starts_with('/')).map(str::trim));
            at += line.len();
        } else {
            let (length, kind) = token(rest, first);
            let kind = kind.unwrap_or_else(|problem| {
                problems.push(problem.at(source, at..at + length));
                Kind::Invalid
            });
            tokens.push(Token {
                kind,
                span: at..at + length,
                starts_line,
                description: std::mem::take(&mut description).join(" "),
            });
            (at, starts_line) = (at + length, false);
        }
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: Kind::End, span: end..end, starts_line: true, description: String::new() });
    tokens
}

/// A name as a spec must write it.
pub fn as_name(name: &str) -> String {
    let is_keyword =
        ["and", "or", "not", "if", "then", "else"].iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    let is_plain = !is_keyword && word(name) == name && name.starts_with(|c: char| !c.is_ascii_digit());
    if is_plain { name.into() } else { format!("`{}`", name.replace(['`', '\n', '\r'], " ")) }
}
