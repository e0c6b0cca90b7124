//! The names that Scilab code uses and gives values to. MATLAB's expressions read the same way.

use super::tokens::{is_word, significant_tokens};

/// Keywords, and functions whose result depends on their arguments alone. The driver seeds those that draw numbers.
const HARMLESS: &str = include_str!("harmless.txt");

#[derive(Debug, PartialEq)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub is_call: bool,
    /// Where that is a single name, or text with its quotes.
    pub first_argument: Option<&'a str>,
}

pub fn is_harmless(name: &str) -> bool {
    // Constants such as %pi.
    name.starts_with('%') || HARMLESS.split_whitespace().any(|harmless| harmless == name)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| is_word(c) && !c.is_ascii_digit() && c != '$')
}

fn texts(code: &str) -> Vec<&str> {
    significant_tokens(code).into_iter().map(|token| token.text).collect()
}

/// Every name but those of fields.
pub fn mentions(code: &str) -> Vec<Mention<'_>> {
    let texts = texts(code);
    let mut found = Vec::new();
    for (at, &name) in texts.iter().enumerate() {
        if is_name(name) && (at == 0 || texts[at - 1] != ".") {
            let first_argument =
                if let ["(", argument, "," | ")", ..] = texts[at + 1..] { Some(argument) } else { None };
            found.push(Mention { name, is_call: texts.get(at + 1) == Some(&"("), first_argument });
        }
    }
    found
}

/// The variables that the code assigns, and the functions that it defines with their arguments.
pub fn names_given(code: &str) -> Vec<&str> {
    let texts = texts(code);
    let mut given = Vec::new();
    let mut statement_start = 0;
    let mut depth = 0;
    for (at, &text) in texts.iter().enumerate() {
        let is_assignment = text == "=" && at > 0 && texts.get(at + 1) != Some(&"=");
        match text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            "\n" | ";" | "," if depth <= 0 => statement_start = at + 1,
            _ if texts[statement_start] == "function" => given.extend(Some(text).filter(|text| is_name(text))),
            _ if is_assignment && texts[statement_start] == "[" => {
                given.extend(texts[statement_start..at].iter().filter(|text| is_name(text)))
            }
            _ if is_assignment && depth <= 0 && is_name(texts[at - 1]) && (at < 2 || texts[at - 2] != ".") => {
                given.push(texts[at - 1])
            }
            // `a(2) = 1` and `a.b = 1` make `a` too.
            _ if is_assignment && depth <= 0 && is_name(texts[statement_start]) => given.push(texts[statement_start]),
            _ => {}
        }
    }
    given
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_told_with_what_they_name() {
        let found = mentions("x = csvRead('a.csv') + s.load(2) // exec('b')\nexec(pwd() + '/c', -1)");
        let calls: Vec<_> =
            found.iter().map(|mention| (mention.name, mention.is_call, mention.first_argument)).collect();
        let expected = [
            ("x", false, None),
            ("csvRead", true, Some("'a.csv'")),
            ("s", false, None),
            ("exec", true, None),
            ("pwd", true, None),
        ];
        assert_eq!(calls, expected);
    }

    #[test]
    fn every_way_to_give_a_name_counts() {
        let code =
            "a = 1, b(2) = host(a == 1); c.d = 3\n[e, f] = size(a)\nfor g = 1:2, end\nfunction h = i(j)\nendfunction";
        assert_eq!(names_given(code), ["a", "b", "c", "e", "f", "g", "function", "h", "i", "j"]);
    }
}
