//! TOML files, with their errors as diagnostics.

use serde::de::DeserializeOwned;

use crate::{Diagnostic, Result, Source};

impl Source {
    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text()).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            explain(error.message().trim(), self.text().get(span.clone()).unwrap_or_default()).at(self, span).into()
        })
    }
}

fn explain(message: &str, marked: &str) -> Diagnostic {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = [("unknown field", "key"), ("unknown variant", "value")];
    if let Some((_, what)) = unknown.iter().find(|(start, _)| message.starts_with(start))
        && let Some(typed) = quoted.next()
    {
        let known: Vec<_> = quoted.collect();
        let diagnostic = Diagnostic::error(format!("unknown {what} `{typed}`")).suggest(typed, known.iter().copied());
        return diagnostic.help(format!("the {what}s allowed here are `{}`", known.join("`, `")));
    }
    let diagnostic = Diagnostic::error(message);
    if message.contains("escape") || message.contains("unicode value") {
        diagnostic.help("write paths with `/`, or put text that holds a backslash in 'single quotes'")
    } else if marked.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        diagnostic.help("use straight quotes (\"), not those of a word processor")
    } else if message.contains("nonzero u32") {
        diagnostic.help("ports count from 1")
    } else if message.starts_with("invalid") && !message.contains(':') && marked.starts_with(char::is_alphabetic) {
        diagnostic.help("put text in \"quotes\"")
    } else if message.contains("floating point") && message.contains("expected text") {
        diagnostic.help("a setting for the whole file goes above the first [heading]")
    } else if message.contains("unquoted key") {
        diagnostic.help("put a key that holds blanks or accents in \"quotes\"")
    } else if message.contains("invalid type: map, expected a sequence") {
        diagnostic.help("write the heading in double brackets, as in [[name]]")
    } else {
        diagnostic
    }
}
