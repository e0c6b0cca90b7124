//! Quotes that hide rows: everything up to the next quote, or to the end, would be read as one cell.

use apolom_diag::Diagnostic;

use super::cell;
use super::header::{Column, Header};
use super::records::records;

/// `raw` is the text of the record, and `is_last` says that no text follows it.
pub fn check(header: &Header, raw: &[u8], is_last: bool) -> Result<(), Diagnostic> {
    if memchr::memchr(b'"', raw).is_none() {
        return Ok(());
    }
    if is_last && records(&[raw, b"\n0"].concat(), header.separator).byte_records().count() == 1 {
        return Err(Diagnostic::error("a quote is never closed")
            .help("the log may be cut short; close the quote, or remove it"));
    }
    if raw.trim_ascii().split(|byte| matches!(byte, b'\n' | b'\r')).skip(1).any(|line| is_like_a_row(header, line)) {
        return Err(Diagnostic::error("a quote runs on over what looks like other rows")
            .help("remove stray quotes, such as ditto marks, or write them as \"\"\"\""));
    }
    Ok(())
}

/// Whether it would be a sample, if its quotes were plain characters.
fn is_like_a_row(header: &Header, line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).replace('"', "");
    let cells = line.split(char::from(header.separator)).filter(|cell| header.separator != b' ' || !cell.is_empty());
    let fits = |(column, text): (&Column, &str)| column.is_text || cell::parse(text) != cell::Cell::Text;
    cells.clone().count() >= header.columns.len() && header.columns.iter().zip(cells).all(fits)
}
