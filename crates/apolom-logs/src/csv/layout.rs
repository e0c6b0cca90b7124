//! Finding a table in the top of a file: its separator, and its heading among titles and units.

use std::borrow::Cow;

use super::cell;
use super::names::{is_time_name, split_unit};
use super::records::{cells, is_remark, records};
use crate::Hints;

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// Starts of the cells in the rows that the Simulation Data Inspector puts under the names.
const METADATA: [&str; 7] = ["Type:", "Unit:", "Interp:", "BlockPath:", "PortIndex:", "Enum:", "Fixdt:"];
/// What tools write in place of a number. A spreadsheet's errors, such as `#N/A`, are told by their first sign.
const NO_NUMBER: [&str; 6] = ["n/a", "na", "null", "none", "err", "error"];
const ROWS_SAMPLED: usize = 400;

pub struct Row {
    pub offset: usize,
    pub starts_with_quote: bool,
    pub cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn values(&self) -> usize {
        self.cells.iter().filter(|text| cell::parse(text).is_value()).count()
    }

    pub fn is_metadata(&self) -> bool {
        self.values() == 0 && self.cells.iter().any(|cell| METADATA.iter().any(|start| cell.starts_with(start)))
    }

    /// As pandas heads columns that have no names: `,0,1` or `time,0,1`.
    fn numbers_columns(&self) -> bool {
        let is_counted = |(cell, number): (&String, usize)| *cell == number.to_string();
        self.cells.len() > 1
            && (self.cells[0].is_empty() || is_time_name(&self.cells[0]))
            && self.cells[1..].iter().zip(0..).all(is_counted)
    }

    /// As an oscilloscope writes `Second,Volt,Volt` under `,CH1,CH2`.
    fn gives_units_of(&self, names: &Self) -> bool {
        let is_named = |column: usize| names.cells.get(column).is_some_and(|name| !name.is_empty());
        let starts_with_time =
            self.cells[0].len() > 1 && cell::seconds_per(&self.cells[0]).is_some_and(|unit| unit <= 1.0);
        starts_with_time && (1..self.cells.len()).all(|column| self.cells[column].is_empty() || is_named(column))
    }

    /// Whether a row of text between the heading and these rows cannot be a sample.
    fn describes(&self, data: &[Row]) -> bool {
        let mut filled = self.cells.iter().enumerate().filter(|(_, text)| !text.is_empty());
        let is_above_numbers =
            |index: usize| data.iter().filter_map(|row| row.cells.get(index)).any(|text| cell::parse(text).is_value());
        let is_word = |text: &str| !text.starts_with('#') && !NO_NUMBER.contains(&text.to_lowercase().as_str());
        self.is_metadata()
            || is_remark(&self.cells[0])
            || filled.clone().all(|(_, text)| text == "-" || text.starts_with(['[', '(']))
            || filled.any(|(index, text)| is_word(text) && is_above_numbers(index))
    }
}

pub fn rows(text: &[u8], separator: u8) -> Vec<Row> {
    let row = |record: csv::ByteRecord| {
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        Row {
            offset,
            starts_with_quote: text[offset..].trim_ascii_start().starts_with(b"\""),
            cells: cells(&record, separator).map(Cow::into_owned).collect(),
        }
    };
    records(text, separator)
        .byte_records()
        .map_while(|record| record.ok())
        .map(row)
        .filter(|row| row.filled() > 0)
        .take(ROWS_SAMPLED)
        .collect()
}

/// The commonest number of cells, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(|same| (same.len(), same[0])).max().map_or((0, 0), |(count, width)| (width, count))
}

/// The separator that cuts the most rows alike. A decimal comma cuts them too, but seldom the heading.
pub fn choose_separator(text: &[u8]) -> u8 {
    if let Some(&[separator, ..]) = text.strip_prefix(b"sep=") {
        return separator;
    }
    // A line that starts with a semicolon may be a remark, and then says nothing of the separator.
    let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let is_remark = |line: &[u8]| line.starts_with(b";");
    let has_others = lines.iter().any(|line| !is_remark(line) && line[1..].contains(&b';'));
    let has_rows = lines.iter().any(|line| !is_remark(line) && !line.trim_ascii().is_empty());
    let text =
        &*lines.into_iter().filter(|line| has_others || !has_rows || !is_remark(line)).collect::<Vec<_>>().concat();
    if let [name, numbers @ ..] = &rows(text, b';')[..]
        && name.cells.len() == 1
        && name.values() == 0
        && !name.cells[0].contains([',', ' ', '\t', '|'])
        && numbers.iter().all(|row| row.cells.len() == 1 && row.values() == 1)
        && numbers.iter().any(|row| row.cells[0].contains(','))
    {
        // One column with decimal commas.
        return b';';
    }
    let score = |&separator: &u8| {
        let rows = rows(text, separator);
        let (width, alike) = usual_width(&rows);
        let is_number = |row: &&Row| row.cells.len() == width && row.values() > 0;
        let has_heading = rows.iter().any(|row| row.cells.len() >= width && row.values() == 0);
        // Blanks also stand between the words of one text, so they separate only numbers, unless text is in quotes.
        let quotes_text = rows.first().is_some_and(|heading| heading.starts_with_quote && heading.cells.len() > 1);
        let is_number_or_gap = |text: &String| text == cell::NOT_AVAILABLE || cell::parse(text).is_value();
        let mut numbers = rows.iter().filter(is_number).peekable();
        let may_be_blanks =
            numbers.peek().is_some() && (quotes_text || numbers.all(|row| row.cells.iter().all(is_number_or_gap)));
        (width > 1 && (separator != b' ' || may_be_blanks), has_heading, alike)
    };
    SEPARATORS.into_iter().rev().max_by_key(score).filter(|separator| score(separator).0).unwrap_or(b',')
}

/// The row of names, if there is one, and the first row of samples.
pub fn find_heading(rows: &[Row], hints: &Hints) -> Option<(Option<usize>, usize)> {
    let width = usual_width(rows).0;
    if rows.first()?.numbers_columns() {
        return Some((Some(0), 1));
    }
    let names_time = |cell: &String| {
        hints.time_name() == Some(cell) || is_time_name(split_unit(cell.trim_start_matches(['#', '%', ';', ' '])).0)
    };
    let is_wide = |row: &Row| row.cells.len() >= width || row.cells.len() + 1 == width && row.filled() > 1;
    let could_head =
        |row: &Row| is_wide(row) && row.values() * 2 <= row.filled().saturating_sub(1) && !row.is_metadata();
    let fullest = rows.iter().map(Row::filled).max()?;
    let first_numbers = rows
        .iter()
        .position(|row| row.values() * 2 > fullest && !row.cells[0].starts_with(['#', ';']))
        .unwrap_or(rows.len());
    let above = || rows[..first_numbers].iter().enumerate().filter(|(_, row)| could_head(row));
    let timed = above().filter(|(_, row)| row.cells.iter().any(names_time) && (row.filled() > 1 || width == 1));
    // `seconds` may head a column, or be its unit.
    let is_no_unit = |text: &String| names_time(text) && cell::seconds_per(text).is_none();
    let by_time = timed.min_by_key(|(_, row)| (!row.cells.iter().any(is_no_unit), is_remark(&row.cells[0])));
    let fullest_row = || above().rev().max_by_key(|(_, row)| (!is_remark(&row.cells[0]), row.filled()));
    let heading = match by_time.or_else(fullest_row) {
        _ if hints.header_line.is_some() => 0,
        Some((units, row)) if by_time.is_none() && units > 0 && row.gives_units_of(&rows[units - 1]) => units - 1,
        Some((heading, _)) => heading,
        None => return (first_numbers < rows.len()).then_some((None, first_numbers)),
    };
    // Units and other remarks come before the first number. A table of text alone has none.
    let below = &rows[heading + 1..];
    let numbers = below.iter().take(8).position(|row| row.values() > 0);
    let skipped = match numbers.filter(|_| by_time.is_some() || first_numbers < rows.len()) {
        Some(numbers) => below[..numbers].iter().take_while(|row| row.describes(&below[numbers..])).count(),
        None => below.iter().take_while(|row| row.is_metadata()).count(),
    };
    Some((Some(heading), heading + 1 + skipped))
}

/// R's `write.table` starts each row with its name, and has no heading for those.
pub fn has_row_names(heading: &Row, data: &[Row], separator: u8) -> bool {
    let is_one_longer =
        |row: &Row| row.cells.len() == heading.cells.len() + 1 && row.cells.last().is_some_and(|last| !last.is_empty());
    let is_quoted = heading.starts_with_quote && data.iter().all(|row| row.starts_with_quote);
    // Between commas, one cell too many may come from a decimal comma.
    let is_counted = separator != b',' && data.iter().zip(1..).all(|(row, number)| row.cells[0] == number.to_string());
    !data.is_empty()
        && !heading.cells[0].starts_with(['#', '%', ';'])
        && data.iter().all(is_one_longer)
        && (is_quoted || is_counted)
}
