//! Finding the kind of columns that are empty in the top of a table, as a column of fault names mostly is.

use std::io::Read;

use apolom_diag::Result;

use super::cell;
use super::header::Header;
use super::input::Origin;
use super::records::{is_remark, records};

/// The search stops after this many bytes, so that a column that stays empty does not make a long log be read twice.
const BYTES_SEARCHED: u64 = 64 << 20;

/// Sets `is_text` of each blank column from its first filled cell. Read errors are ignored here, and reported when the
/// rows are streamed.
pub fn find_kinds(header: &mut Header, origin: &Origin) -> Result<()> {
    let mut undecided = header.columns_where(|column| column.is_blank && column.is_signal());
    if undecided.is_empty() {
        return Ok(());
    }
    let mut input = origin.open(None)?;
    _ = std::io::copy(&mut input.by_ref().take(header.data_offset as u64), &mut std::io::sink());
    let mut reader = records(input.take(BYTES_SEARCHED), header.separator);
    let mut record = csv::ByteRecord::new();
    while !undecided.is_empty() && reader.read_byte_record(&mut record).unwrap_or(false) {
        for index in undecided.extract_if(.., |&mut index| has_sample(&record, index)) {
            let text = String::from_utf8_lossy(record[index].trim_ascii());
            header.columns[index].is_text = !cell::looks_numeric(&text);
        }
    }
    Ok(())
}

fn has_sample(record: &csv::ByteRecord, index: usize) -> bool {
    let Some(text) = record.get(index).map(<[u8]>::trim_ascii) else { return false };
    !text.is_empty() && text != cell::NOT_AVAILABLE.as_bytes() && !is_remark(&String::from_utf8_lossy(&record[0]))
}
