//! Finding the kind of columns that are empty in the top of a table, as a column of fault names mostly is.

use std::io::Read;

use super::cell;
use super::header::Header;
use super::input::Input;
use super::records::{is_remark, records};

/// A column that stays empty must not double the time for a long log.
const BYTES_SEARCHED: u64 = 64 << 20;

/// Tells text from numbers by each such column's first cell. Errors are left for the real reading to report.
pub fn find_kinds(header: &mut Header, mut input: Input) {
    let mut undecided = header.columns_where(|column| column.is_blank && column.is_signal());
    _ = std::io::copy(&mut input.by_ref().take(header.data_offset as u64), &mut std::io::sink());
    let mut reader = records(input.take(BYTES_SEARCHED), header.separator);
    let mut record = csv::ByteRecord::new();
    while !undecided.is_empty() && reader.read_byte_record(&mut record).unwrap_or(false) {
        for index in undecided.extract_if(.., |&mut index| has_sample(&record, index)) {
            let text = String::from_utf8_lossy(record[index].trim_ascii());
            header.columns[index].is_text = !cell::looks_numeric(&text);
        }
    }
}

fn has_sample(record: &csv::ByteRecord, index: usize) -> bool {
    let Some(text) = record.get(index).map(<[u8]>::trim_ascii) else { return false };
    !text.is_empty() && text != cell::NOT_AVAILABLE.as_bytes() && !is_remark(&String::from_utf8_lossy(&record[0]))
}
