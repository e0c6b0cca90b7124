//! Values as Scilab code.

use std::path::Path;

use crate::value::{VariableValue, bytes_unless_plain, number_literal};

pub fn value(value: &VariableValue) -> String {
    value.spelt(number_literal, truth, text)
}

pub fn truth(truth: bool) -> String {
    if truth { "%t" } else { "%f" }.into()
}

pub fn text(text: &str) -> String {
    match bytes_unless_plain(text) {
        Some(bytes) => format!("ascii([{bytes}])"),
        None => format!("\"{}\"", text.replace('"', "\"\"").replace('\'', "''")),
    }
}

pub fn path(path: &Path) -> String {
    text(&path.to_string_lossy())
}

/// A column with a string for each line.
pub fn lines(code: &str) -> String {
    let lines: Vec<_> = code.lines().map(text).collect();
    format!("[{}]", lines.join(";\n  "))
}
