//! Quotes that hide rows: everything up to the next quote, or to the end, would be read as one cell.

use apolom_diag::Diagnostic;

use super::cell;
use super::header::Header;
use super::records::records;

/// `raw` is the text of the record, and `is_last` says that no text follows it.
pub fn check(header: &Header, record: &csv::ByteRecord, raw: &[u8], is_last: bool) -> Result<(), Diagnostic> {
    if memchr::memchr(b'"', raw).is_none() {
        return Ok(());
    }
    if is_last && records(&[raw, b"\n0"].concat(), header.separator).byte_records().count() == 1 {
        return Err(Diagnostic::error("a quote is never closed")
            .help("the log may be cut short; close the quote, or remove it"));
    }
    if record.iter().any(|cell| holds_rows(header, cell)) {
        return Err(Diagnostic::error("a quote runs on over what looks like other rows")
            .help("remove stray quotes, such as ditto marks, or write them as \"\"\"\""));
    }
    Ok(())
}

fn holds_rows(header: &Header, quoted: &[u8]) -> bool {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let is_value = |part: &[u8]| cell::parse(&String::from_utf8_lossy(part)).is_value();
    quoted.iter().any(is_line_end)
        && memchr::memchr_iter(header.separator, quoted).count() + 1 >= header.columns.len()
        && (header.columns.iter().all(|column| column.is_text)
            || quoted.split(|byte| *byte == header.separator || is_line_end(byte)).any(is_value))
}
