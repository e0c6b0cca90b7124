//! Just enough reading of Scilab code to set the variables of a diagram's context.

use crate::{Job, Simulator::Scilab};

/// Functions that can give a value to any variable.
const LOADERS: [&str; 4] = ["exec", "execstr", "load", "loadmatfile"];

struct Token<'a> {
    text: &'a str,
    /// A name that a statement such as `K = 4` gives a value to.
    is_assigned: bool,
    /// It is part of a statement that may set variables in some other way.
    may_assign: bool,
    ends_statement: bool,
}

/// Joined, they are the code again. What functions assign is their own.
fn tokens(code: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || "_%#$!?".contains(c);
    let (mut found, mut at, mut depth, mut starts_statement, mut in_function) = (Vec::new(), 0, 0, true, false);
    let mut is_continued = false;
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let until = |ends: &dyn Fn(char) -> bool| rest.char_indices().skip(1).find(|&(_, c)| ends(c)).map(|(at, _)| at);
        let transposes = first == '\'' && code[..at].ends_with(|c| is_word(c) || ")]}.'".contains(c));
        let length = match first {
            '/' if rest.starts_with("//") => until(&|c| c == '\n'),
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            '"' | '\'' if !transposes => until(&|c| "\"'\n".contains(c)).map(|end| end + 1),
            '.' => until(&|c| c != '.'),
            _ if is_word(first) => until(&|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (text, after) = rest.split_at(length.unwrap_or(rest.len()));
        let precedes_equals =
            after.trim_start_matches([' ', '\t']).strip_prefix('=').is_some_and(|value| !value.starts_with('='));
        let (is_outermost, breaks) = (depth == 0 && !in_function, matches!(text, ";" | "," | "\n") && !is_continued);
        found.push(Token {
            text,
            is_assigned: starts_statement && !in_function && is_word(first) && precedes_equals,
            may_assign: !in_function && (LOADERS.contains(&text) || starts_statement && text == "["),
            ends_statement: is_outermost && breaks,
        });
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        in_function = text == "function" || in_function && text != "endfunction";
        if first == '\n' || !first.is_whitespace() && !is_comment(text) {
            starts_statement = depth == 0 && (breaks || matches!(text, "then" | "else" | "do" | "try" | "catch"));
            is_continued = text.starts_with("..");
        }
        at += text.len();
    }
    found
}

fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// Whether Scilab code gives a value to this variable.
pub fn assigns(code: &str, name: &str) -> bool {
    tokens(code).iter().any(|token| token.is_assigned && token.text == name)
}

/// The parts of Scilab code that can read a variable. Strings are among them, since they may be evaluated.
pub fn read_parts(code: &str) -> impl Iterator<Item = &str> {
    tokens(code).into_iter().filter(|token| !token.is_assigned && !is_comment(token.text)).map(|token| token.text)
}

/// Each assignment in the context gives way, so that whatever is computed from a variable follows its new value. After
/// a statement that may assign in another way, all the variables are set again.
pub(crate) fn context_of(job: &Job) -> String {
    let setting = |(name, value): &(String, crate::Value)| format!("{name} = {};", value.literal(Scilab));
    let all: String = job.variables.iter().map(setting).collect();
    let (mut edited, mut may_have_assigned) = (String::new(), false);
    for token in tokens(&job.context) {
        match job.variables.iter().find(|(name, _)| token.is_assigned && name == token.text) {
            Some(variable) => edited += &format!("{} apolom_replaced", setting(variable)),
            None => edited += token.text,
        }
        may_have_assigned |= token.may_assign;
        if token.ends_statement && std::mem::take(&mut may_have_assigned) {
            edited += &all;
        }
    }
    format!("{}\n{all}\n{edited}\n{all}", job.support_code)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_statements_assign() {
        let code = "a=1, b = f(x, no=2); // no=3\ns='x; no=4'; c=b'; d=1; no==5\nif a then e=1; end\n\
                    function r=g(), no=1; endfunction\nno(2)=1; é=[1;\n2]; f = g + .. // more\nno=6";
        let names: Vec<_> = super::tokens(code).into_iter().filter(|own| own.is_assigned).map(|own| own.text).collect();
        assert_eq!(names, ["a", "b", "s", "c", "d", "e", "é", "f"]);
    }
}
