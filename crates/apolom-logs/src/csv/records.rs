//! Cutting text into rows of cells.

use std::borrow::Cow;

pub fn records<R: std::io::Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

pub fn is_remark(first_cell: &str) -> bool {
    first_cell.starts_with("# ") || first_cell == "#" || first_cell.starts_with(';')
}

/// Without the blanks around it. Quotes that follow a blank were not taken for quotes yet.
fn bare(cell: &str) -> &str {
    let text = cell.trim();
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    quoted.filter(|_| !cell.starts_with('"')).map_or(text, str::trim)
}

/// Blanks only align columns, so a run of them is one separator.
pub fn cells(record: &csv::ByteRecord, separator: u8) -> impl Iterator<Item = Cow<'_, str>> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty()).map(|cell| {
        match String::from_utf8_lossy(cell) {
            Cow::Borrowed(text) => Cow::Borrowed(bare(text)),
            Cow::Owned(text) => Cow::Owned(bare(&text).into()),
        }
    })
}
