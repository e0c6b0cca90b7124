//! The first rows of a file, from which its layout is guessed.

use std::borrow::Cow;

use super::cell::{self, NOT_AVAILABLE};
use super::records::{cells, records};

const ROWS_SAMPLED: usize = 400;
/// Starts of the cells in the rows that the Simulation Data Inspector puts under the names.
const METADATA: [&str; 7] = ["Type:", "Unit:", "Interp:", "BlockPath:", "PortIndex:", "Enum:", "Fixdt:"];

pub struct Row {
    /// Where the row starts in the text, in bytes.
    pub offset: usize,
    pub starts_with_quote: bool,
    pub cells: Vec<String>,
}

impl Row {
    pub fn count_filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// How many cells hold a number, a duration or a date.
    pub fn count_values(&self) -> usize {
        self.cells.iter().filter(|text| cell::parse(text).is_value()).count()
    }

    pub fn is_metadata(&self) -> bool {
        self.count_values() == 0 && self.cells.iter().any(|cell| METADATA.iter().any(|start| cell.starts_with(start)))
    }
}

/// The first rows of the text. Empty rows are left out, so each row has a first cell.
pub fn top_rows(text: &[u8], separator: u8) -> Vec<Row> {
    let row_of = |record: csv::ByteRecord| {
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        Row {
            offset,
            starts_with_quote: text[offset..].trim_ascii_start().starts_with(b"\""),
            cells: cells(&record, separator).map(Cow::into_owned).collect(),
        }
    };
    let rows = records(text, separator).into_byte_records().map_while(Result::ok).map(row_of);
    rows.filter(|row| row.count_filled() > 0).take(ROWS_SAMPLED).collect()
}

/// The commonest number of cells in a row. A tie goes to the greater number.
pub fn usual_width(rows: &[Row]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}

/// The cells of a column that hold a sample.
pub fn filled_cells(column: usize, rows: &[Row]) -> impl Iterator<Item = &str> {
    let cells = rows.iter().filter_map(move |row| row.cells.get(column)).map(String::as_str);
    cells.filter(|&text| !text.is_empty() && text != NOT_AVAILABLE)
}
