//! Columns that are empty in the top of a table, as one for faults mostly is.

use std::io::Read;

use super::header::Header;
use super::records::{is_remark, records};
use super::{Input, cell};

/// A column that stays empty must not double the time for a long log.
const BYTES_SEARCHED: u64 = 64 << 20;

/// Tells text from numbers by each one's first cell. Faults in the table are left for the real reading to report.
pub fn settle_kinds(header: &mut Header, mut input: Input) {
    let is_open = |&index: &usize| {
        let column = &header.columns[index];
        column.is_blank && !column.is_time() && !column.name.is_empty()
    };
    let mut open: Vec<_> = (0..header.columns.len()).filter(is_open).collect();
    _ = std::io::copy(&mut input.by_ref().take(header.data_offset as u64), &mut std::io::sink());
    let (mut rows, mut row) = (records(input.take(BYTES_SEARCHED), header.separator), csv::ByteRecord::new());
    while !open.is_empty() && rows.read_byte_record(&mut row).unwrap_or(false) {
        open.retain(|&index| {
            let first = row
                .get(index)
                .map(<[u8]>::trim_ascii)
                .filter(|text| !text.is_empty() && *text != cell::NOT_AVAILABLE.as_bytes());
            let first = first.filter(|_| !is_remark(&String::from_utf8_lossy(&row[0])));
            header.columns[index].is_text =
                first.is_some_and(|text| !cell::looks_numeric(&String::from_utf8_lossy(text)));
            first.is_none()
        });
    }
}
