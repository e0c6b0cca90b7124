//! Quotes that hide rows: everything up to the next quote, or to the end, would be read as one cell.

use apolom_diag::Diagnostic;

use super::cell::{self, Cell};
use super::header::Header;
use super::records::records;

/// Refuses a record whose quote is never closed or spans other rows. `raw` is the text of the record, and `is_last`
/// says that no text follows it.
pub fn check(header: &Header, raw: &[u8], is_last: bool) -> Result<(), Diagnostic> {
    if memchr::memchr(b'"', raw).is_none() {
        return Ok(());
    }
    if is_last && ends_inside_quote(raw, header.separator) {
        return Err(Diagnostic::error("a quote is never closed")
            .help("the log may be cut short; close the quote, or remove it"));
    }
    let lines = raw.trim_ascii().split(|byte| matches!(byte, b'\n' | b'\r'));
    let has_several_lines = lines.clone().count() > 1;
    if has_several_lines && lines.filter(|line| is_like_a_row(header, line)).take(2).count() == 2 {
        return Err(Diagnostic::error("a quote runs on over what looks like other rows")
            .help("remove stray quotes, such as ditto marks, or write them as \"\"\"\""));
    }
    Ok(())
}

/// Tests for an open quote by appending a line: inside a quote, that line does not become a second record.
fn ends_inside_quote(raw: &[u8], separator: u8) -> bool {
    let with_another_line = [raw, b"\n0"].concat();
    records(with_another_line.as_slice(), separator).byte_records().count() == 1
}

/// Whether a line could be a sample, if its quotes were plain characters.
/// One number is enough, as others may be faulty.
fn is_like_a_row(header: &Header, line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).replace('"', "");
    let cells = line.split(char::from(header.separator)).filter(|cell| header.separator != b' ' || !cell.is_empty());
    if cells.clone().count() < header.columns.len() {
        return false;
    }
    let numeric_cells = header.columns.iter().zip(cells).filter(|(column, _)| !column.is_text);
    let mut numbers = numeric_cells.map(|(_, text)| cell::parse(text));
    numbers.clone().any(Cell::is_value) || numbers.all(|cell| cell == Cell::Empty)
}
