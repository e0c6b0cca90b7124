//! What the reports share for writing text: styles, tables and numbers.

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

/// At most this many characters, on one line.
pub fn clipped(text: &str, most: usize) -> String {
    let text = plain(text).replace(['\u{fffe}', '\u{ffff}'], " ");
    if text.chars().count() <= most {
        return text;
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// The first names of a list, and how many more there are.
pub fn first_few(names: &[impl AsRef<str>]) -> String {
    apolom_diag::first_names(names, 12)
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn indented_line(indent: usize, text: &str) -> String {
    format!("{:indent$}{text}\n", "")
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
        let style = if index == 0 { FAINT } else { Style::new() };
        out += &indented_line(indent, &paint(style, line.trim_end()));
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
    // Adding zero turns -0 into 0.
    if is_extreme { format!("{rounded:e}") } else { format!("{}", rounded + 0.0) }
}

/// Every digit that tells the number from its neighbours, so that one just past a limit never reads as the limit.
pub fn exact(value: f64) -> String {
    let is_extreme = value != 0.0 && !(1e-4..1e12).contains(&value.abs());
    if is_extreme { format!("{value:e}") } else { format!("{}", value + 0.0) }
}

/// Like [`number`], but with more digits where those would make it seem to be a round number that it is not.
pub fn unrounded(value: f64) -> String {
    let seems_round = |digits: usize| significant(value, digits) == significant(value, 4);
    (6..16).find(|&digits| !seems_round(digits)).map_or_else(|| number(value), |digits| significant(value, digits))
}

/// A time in seconds, without the noise of summed steps. One that counts from 1970 still shows its microseconds.
pub fn stamp(time: f64) -> String {
    significant(time, if time.abs() < 1e6 { 12 } else { 16 })
}

/// `at 2 s`, or `at instant 2` for a log with no time, where `time` is a row number.
pub fn at_time(time: f64, is_untimed: bool) -> String {
    if is_untimed { format!("at instant {time}") } else { format!("at {} s", stamp(time)) }
}

/// `text` with U+FFFD in place of each character that XML cannot hold, even escaped.
pub fn as_xml_text(text: &str) -> String {
    text.replace(is_forbidden_in_xml, "\u{fffd}")
}

fn is_forbidden_in_xml(character: char) -> bool {
    matches!(character, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_six_digits_and_times_more() {
        assert_eq!(number(1.0 / 3.0), "0.333333");
        assert_eq!(number(1_234_567.0), "1234570");
        assert_eq!(number(0.000_012_5), "1.25e-5");
        assert_eq!(number(-0.0), "0");
        assert_eq!([5.0000000012, 0.1 + 0.2, 1.0 / 3.0].map(unrounded), ["5.000000001", "0.3", "0.333333"]);
        assert_eq!(stamp(0.1 + 0.2), "0.3");
        assert_eq!(stamp(1_700_000_000.000_001), "1700000000.000001");
    }

    #[test]
    fn clipped_text_counts_its_ellipsis() {
        assert_eq!(clipped("a\nbc", 4), "a bc");
        assert_eq!(clipped("abcde", 4), "abc…");
    }
}
