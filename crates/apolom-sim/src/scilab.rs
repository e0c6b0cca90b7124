//! The script that Scilab runs.

use std::ops::Range;

use crate::value::quoted;
use crate::{Job, Simulator::Scilab};

const DRIVER: &str = include_str!("driver.sci");

pub fn script(jobs: &[&Job]) -> String {
    let column = |code: &str| code.lines().map(|line| quoted(line, Scilab)).collect::<Vec<_>>().join(";\n  ");
    let call = |job: &&Job| {
        let paths = [&job.model, &job.home, &job.logs].map(|path| quoted(&path.to_string_lossy(), Scilab)).join(", ");
        let stop_time = job.stop_time.map_or("[]".into(), |time| format!("{time:?}"));
        let context = if job.variables.is_empty() { String::new() } else { column(&context_of(job)) };
        let records = if job.records_outputs { "%t" } else { "%f" };
        format!("apolom_simulate({paths}, {stop_time}, {records}, [{}], [{context}]);\n", column(&job.support_code))
    };
    format!("{DRIVER}\n{}", jobs.iter().map(call).collect::<String>())
}

/// Each assignment in the context gives way, so that whatever is computed from a variable follows its new value.
/// The first and last lines cover a variable that the context lacks, or loads from a file.
fn context_of(job: &Job) -> String {
    let setting = |(name, value): &(String, crate::Value)| format!("{name} = {};", value.literal(Scilab));
    let (code, mut edited, mut copied) = (&job.context, String::new(), 0);
    for span in assignments(code) {
        if let Some(variable) = job.variables.iter().find(|(name, _)| *name == code[span.clone()]) {
            edited += &format!("{}{} apolom_replaced", &code[copied..span.start], setting(variable));
            copied = span.end;
        }
    }
    let all: String = job.variables.iter().map(setting).collect();
    format!("{}\n{all}\n{edited}{}\n{all}", job.support_code, &code[copied..])
}

/// The names that statements such as `K = 4` give a value to.
pub fn assignments(code: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || "_%#$!?".contains(c);
    let (mut found, mut at, mut depth, mut starts_statement, mut in_function) = (Vec::new(), 0, 0, true, false);
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let until = |ends: &dyn Fn(char) -> bool| rest.char_indices().skip(1).find(|&(_, c)| ends(c)).map(|(at, _)| at);
        let transposes = first == '\'' && code[..at].ends_with(|c| is_word(c) || ")]}.'".contains(c));
        let length = match first {
            '/' if rest.starts_with("//") => until(&|c| c == '\n'),
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            '"' | '\'' if !transposes => until(&|c| "\"'\n".contains(c)).map(|end| end + 1),
            _ if is_word(first) => until(&|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        let is_assigned =
            after.trim_start_matches([' ', '\t']).strip_prefix('=').is_some_and(|value| !value.starts_with('='));
        if starts_statement && !in_function && is_word(first) && is_assigned {
            found.push(at..at + token.len());
        }
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        in_function = token == "function" || in_function && token != "endfunction";
        if first == '\n' || !first.is_whitespace() && !token.starts_with("/*") {
            starts_statement =
                depth == 0 && matches!(token, ";" | "," | "\n" | "then" | "else" | "do" | "try" | "catch");
        }
        at += token.len();
    }
    found.into_iter()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_statements_assign() {
        let code = "a=1, b = f(x, no=2); // no=3\ns='x; no=4'; c=b'; d=1; no==5\nif a then e=1; end\n\
                    function r=g(), no=1; endfunction\nno(2)=1; é=[1;\n2]";
        let names: Vec<_> = super::assignments(code).map(|span| &code[span]).collect();
        assert_eq!(names, ["a", "b", "s", "c", "d", "e", "é"]);
    }
}
