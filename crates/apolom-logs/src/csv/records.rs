//! Cutting text into rows of cells.

use std::borrow::Cow;

pub fn records<R: std::io::Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

pub fn is_remark(first_cell: &str) -> bool {
    first_cell.starts_with("# ") || first_cell == "#" || first_cell.starts_with(';')
}

/// Removes the blanks around a cell, and quotes that follow a blank, which the CSV reader leaves in place.
fn trim_cell(cell: &str) -> &str {
    let text = cell.trim();
    if !cell.starts_with('"')
        && let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
    {
        return quoted.trim();
    }
    text
}

/// The trimmed cells of a record. If the separator is a blank, a run of blanks counts as one.
pub fn cells(record: &csv::ByteRecord, separator: u8) -> impl Iterator<Item = Cow<'_, str>> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty()).map(|cell| {
        match String::from_utf8_lossy(cell) {
            Cow::Borrowed(text) => Cow::Borrowed(trim_cell(text)),
            Cow::Owned(text) => Cow::Owned(trim_cell(&text).into()),
        }
    })
}

pub fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
