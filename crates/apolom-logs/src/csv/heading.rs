//! Finding the row of names among the titles and units in the top of a file.

use super::cell;
use super::column_names::{is_time_name, split_unit};
use super::records::is_remark;
use super::top_rows::{Row, usual_width};
use crate::Hints;

/// What may stand before the first name of a heading, to hide it from tools that read only numbers.
pub const COMMENT_MARKS: [char; 3] = ['#', '%', ';'];
/// What tools write in place of a number. A spreadsheet's errors, such as `#N/A`, are recognised by their `#`.
const NO_NUMBER: [&str; 6] = ["n/a", "na", "null", "none", "err", "error"];
/// The first number is looked for in this many rows below the heading.
const ROWS_SEARCHED_FOR_NUMBERS: usize = 8;

/// Indices into the top rows.
pub struct Layout {
    /// The row of names, if there is one.
    pub heading: Option<usize>,
    pub first_sample: usize,
}

/// `None` if the rows hold neither a heading nor numbers.
pub fn find_layout(rows: &[Row], hints: &Hints) -> Option<Layout> {
    if numbers_its_columns(rows.first()?) {
        return Some(Layout { heading: Some(0), first_sample: 1 });
    }
    let width = usual_width(rows);
    let first_numbers = first_row_of_numbers(rows);
    let above_numbers = 0..first_numbers.unwrap_or(rows.len());
    let candidates: Vec<_> = above_numbers.filter(|&index| could_be_heading(&rows[index], width)).collect();
    let naming_time = row_that_names_time(rows, &candidates, width, hints);
    let heading = if hints.header_line.is_some() {
        0
    } else if let Some(heading) = naming_time.or_else(|| fullest_row_of_names(rows, &candidates)) {
        heading
    } else {
        return Some(Layout { heading: None, first_sample: first_numbers? });
    };

    // Units and other remarks come before the first number. A table of text alone has none.
    let below = &rows[heading + 1..];
    let expects_numbers = naming_time.is_some() || first_numbers.is_some();
    let descriptions = match below.iter().take(ROWS_SEARCHED_FOR_NUMBERS).position(|row| row.count_values() > 0) {
        Some(first_with_number) if expects_numbers => {
            let (texts, samples) = below.split_at(first_with_number);
            texts.iter().take_while(|row| is_description(row, samples)).count()
        }
        _ => below.iter().take_while(|row| row.is_metadata()).count(),
    };
    Some(Layout { heading: Some(heading), first_sample: heading + 1 + descriptions })
}

/// Whether the row is the heading that pandas writes for columns without names: `,0,1` or `time,0,1`.
fn numbers_its_columns(row: &Row) -> bool {
    let is_counted = |(cell, number): (&String, usize)| *cell == number.to_string();
    row.cells.len() > 1
        && (row.cells[0].is_empty() || is_time_name(&row.cells[0]))
        && row.cells[1..].iter().zip(0..).all(is_counted)
}

/// The first row that is no remark, and has values in more than half as many cells as the fullest row fills.
fn first_row_of_numbers(rows: &[Row]) -> Option<usize> {
    let most_filled = rows.iter().map(Row::count_filled).max()?;
    rows.iter().position(|row| row.count_values() * 2 > most_filled && !row.cells[0].starts_with(['#', ';']))
}

fn could_be_heading(row: &Row, width: usize) -> bool {
    let is_wide = row.cells.len() >= width || (row.cells.len() + 1 == width && row.count_filled() > 1);
    let is_mostly_text = row.count_values() * 2 <= row.count_filled().saturating_sub(1);
    is_wide && is_mostly_text && !row.is_metadata()
}

fn row_that_names_time(rows: &[Row], candidates: &[usize], width: usize, hints: &Hints) -> Option<usize> {
    let names_time = |cell: &String| {
        let (name, _unit) = split_unit(cell.trim_start_matches(['#', '%', ';', ' ']));
        hints.time_name() == Some(cell) || is_time_name(name)
    };
    // `seconds` may head a column, or be its unit.
    let surely_names_time = |cell: &String| names_time(cell) && cell::seconds_per(cell).is_none();
    let is_match = |row: &Row| row.cells.iter().any(names_time) && (row.count_filled() > 1 || width == 1);
    let signs_against = |row: &Row| (!row.cells.iter().any(surely_names_time), is_remark(&row.cells[0]));
    candidates.iter().copied().filter(|&index| is_match(&rows[index])).min_by_key(|&index| signs_against(&rows[index]))
}

/// The first candidate with the most filled cells, or the row above it if that candidate holds units. A remark is
/// chosen only if all candidates are remarks.
fn fullest_row_of_names(rows: &[Row], candidates: &[usize]) -> Option<usize> {
    let merit = |row: &Row| (!is_remark(&row.cells[0]), row.count_filled());
    let fullest = candidates.iter().copied().rev().max_by_key(|&index| merit(&rows[index]))?;
    if fullest > 0 && gives_units_of(&rows[fullest], &rows[fullest - 1]) { Some(fullest - 1) } else { Some(fullest) }
}

/// Whether `units` holds the units of `names`, as when an oscilloscope writes `Second,Volt,Volt` under `,CH1,CH2`.
fn gives_units_of(units: &Row, names: &Row) -> bool {
    let is_named = |column: usize| names.cells.get(column).is_some_and(|name| !name.is_empty());
    let first = &units.cells[0];
    let starts_with_time = first.len() > 1 && cell::seconds_per(first).is_some_and(|seconds| seconds <= 1.0);
    starts_with_time && (1..units.cells.len()).all(|column| units.cells[column].is_empty() || is_named(column))
}

/// Whether a row of text between the heading and these samples cannot be a sample itself.
fn is_description(row: &Row, samples: &[Row]) -> bool {
    let filled = || row.cells.iter().enumerate().filter(|(_, text)| !text.is_empty());
    let is_above_numbers = |column: usize| {
        samples.iter().filter_map(|sample| sample.cells.get(column)).any(|text| cell::parse(text).is_value())
    };
    let is_unit = |text: &str| text == "-" || text.starts_with(['[', '(']);
    let is_word = |text: &str| !text.starts_with('#') && !NO_NUMBER.contains(&text.to_lowercase().as_str());
    row.is_metadata()
        || is_remark(&row.cells[0])
        || filled().all(|(_, text)| is_unit(text))
        || filled().any(|(column, text)| is_word(text) && is_above_numbers(column))
}

/// Whether each sample starts with a row name that has no heading, as R's `write.table` writes it.
pub fn has_row_names(heading: &Row, samples: &[Row], separator: u8) -> bool {
    let is_one_longer =
        |row: &Row| row.cells.len() == heading.cells.len() + 1 && row.cells.last().is_some_and(|last| !last.is_empty());
    let is_quoted = heading.starts_with_quote && samples.iter().all(|row| row.starts_with_quote);
    // Between commas, one cell too many may come from a decimal comma.
    let is_counted =
        separator != b',' && samples.iter().zip(1..).all(|(row, number)| row.cells[0] == number.to_string());
    !samples.is_empty()
        && !heading.cells[0].starts_with(COMMENT_MARKS)
        && samples.iter().all(is_one_longer)
        && (is_quoted || is_counted)
}
