//! What the terminal reports share.

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Columns stop growing here, so that one long name does not push all others aside.
const WIDEST_COLUMN: usize = 60;

pub trait Report: Serialize {
    /// The report for people, with ANSI colours that the output stream drops where they do not belong.
    fn to_text(&self) -> String;
}

pub trait Junit: Report {
    fn to_junit(&self) -> String;
}

pub fn to_json(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("reports have only text keys") + "\n"
}

/// Text from a model or a log, on one line and unable to steer the terminal.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Rows with their columns aligned. The first is the heading.
pub fn table(indent: usize, rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..columns).map(|column| width(column).unwrap_or(0).min(WIDEST_COLUMN)).collect();
    let mut out = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}", plain(cell))).collect();
        let line = cells.join("  ");
        out += &format!("{:indent$}{}\n", "", paint(if index == 0 { FAINT } else { Style::new() }, line.trim_end()));
    }
    out
}

/// `row![a, b]` is a table row of anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// A number to about six digits, without trailing zeros.
pub fn number(value: f64) -> String {
    significant(value, 6)
}

pub fn significant(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let is_extreme = value != 0.0 && !(1e-4..1e12).contains(&value.abs());
    if is_extreme { format!("{rounded:e}") } else { format!("{}", rounded + 0.0) }
}
