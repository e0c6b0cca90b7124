//! Guessing what separates the cells of a table.

use super::cell;
use super::top_rows::{Row, top_rows, usual_width};

/// If two separators fit equally well, the earlier one is taken.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

/// How well a separator cuts a text. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    makes_columns: bool,
    has_heading: bool,
    rows_of_usual_width: usize,
}

/// The separator that gives the most rows the same width, or a comma if none makes columns. A decimal comma gives rows
/// one width too, so a separator that also splits the heading is preferred.
pub fn choose_separator(text: &[u8]) -> u8 {
    if let Some(&[separator, ..]) = text.strip_prefix(b"sep=") {
        return separator;
    }
    let text = without_semicolon_remarks(text);
    if is_one_column_with_decimal_commas(&text) {
        return b';';
    }
    let candidates: Vec<_> = SEPARATORS.into_iter().filter(|separator| text.contains(separator)).collect();
    if candidates == b"," {
        return b',';
    }
    let fits = candidates.into_iter().rev().map(|separator| (fit(&text, separator), separator));
    match fits.max_by(|(left, _), (right, _)| left.cmp(right)) {
        Some((fit, best)) if fit.makes_columns => best,
        _ => b',',
    }
}

/// Drops the lines that start with `;` if no other line has one. They are then remarks, and would mislead the guess.
fn without_semicolon_remarks(text: &[u8]) -> Vec<u8> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let other_lines: Vec<_> = lines.filter(|line| !line.starts_with(b";")).collect();
    let has_other_semicolons = other_lines.iter().any(|line| line.contains(&b';'));
    let has_other_rows = other_lines.iter().any(|line| !line.trim_ascii().is_empty());
    if has_other_rows && !has_other_semicolons { other_lines.concat() } else { text.to_vec() }
}

fn is_one_column_with_decimal_commas(text: &[u8]) -> bool {
    let first_line = text.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    if first_line.contains(&b',') {
        return false;
    }
    let rows = top_rows(text, b';');
    let [heading, numbers @ ..] = &rows[..] else { return false };
    heading.cells.len() == 1
        && heading.count_values() == 0
        && !heading.cells[0].contains([',', ' ', '\t', '|'])
        && numbers.iter().all(|row| row.cells.len() == 1 && row.count_values() == 1)
        && numbers.iter().any(|row| row.cells[0].contains(','))
}

fn fit(text: &[u8], separator: u8) -> Fit {
    let rows = top_rows(text, separator);
    let width = usual_width(&rows);
    Fit {
        makes_columns: width > 1 && (separator != b' ' || may_be_cut_by_blanks(&rows, width)),
        has_heading: rows.iter().any(|row| row.cells.len() >= width && row.count_values() == 0),
        rows_of_usual_width: rows.iter().filter(|row| row.cells.len() == width).count(),
    }
}

/// Whether blanks may be the separator. They also stand between words, so the samples must hold only numbers, unless
/// the file puts its text in quotes.
fn may_be_cut_by_blanks(rows: &[Row], width: usize) -> bool {
    let samples: Vec<_> = rows.iter().filter(|row| row.cells.len() == width && row.count_values() > 0).collect();
    let quotes_text = rows.first().is_some_and(|heading| heading.starts_with_quote && heading.cells.len() > 1);
    let is_number_or_gap = |text: &String| text == cell::NOT_AVAILABLE || cell::parse(text).is_value();
    !samples.is_empty() && (quotes_text || samples.iter().all(|row| row.cells.iter().all(is_number_or_gap)))
}
