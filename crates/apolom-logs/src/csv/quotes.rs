//! Quotes that hide rows: everything up to the next quote, or to the end, would be read as one cell.

use apolom_diag::Diagnostic;

use super::cell::{self, Cell};
use super::header::Header;
use super::records::records;

/// `raw` is the text of the record, and `is_last` says that no text follows it.
pub fn check(header: &Header, raw: &[u8], is_last: bool) -> Result<(), Diagnostic> {
    if memchr::memchr(b'"', raw).is_none() {
        return Ok(());
    }
    if is_last && records(&*[raw, b"\n0"].concat(), header.separator).byte_records().count() == 1 {
        return Err(Diagnostic::error("a quote is never closed")
            .help("the log may be cut short; close the quote, or remove it"));
    }
    let lines = raw.trim_ascii().split(|byte| matches!(byte, b'\n' | b'\r'));
    if lines.clone().nth(1).is_some() && lines.filter(|line| is_like_a_row(header, line)).nth(1).is_some() {
        return Err(Diagnostic::error("a quote runs on over what looks like other rows")
            .help("remove stray quotes, such as ditto marks, or write them as \"\"\"\""));
    }
    Ok(())
}

/// Whether it could be a sample, if its quotes were plain characters. One number is enough, as others may be faulty.
fn is_like_a_row(header: &Header, line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).replace('"', "");
    let cells = line.split(char::from(header.separator)).filter(|cell| header.separator != b' ' || !cell.is_empty());
    let numbers =
        || header.columns.iter().zip(cells.clone()).filter(|own| !own.0.is_text).map(|own| cell::parse(own.1));
    cells.clone().count() >= header.columns.len()
        && (numbers().any(Cell::is_value) || numbers().all(|cell| cell == Cell::Empty))
}
