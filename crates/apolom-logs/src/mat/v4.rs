//! MAT v4: matrices one after another, each behind its header.

use apolom_diag::Result;

use super::array::Array;
use super::budget::Budget;
use super::bytes::Bytes;
use super::contents::Contents;
use super::damage::damaged;
use super::growing::GrowingMatrix;
use super::numbers::Numbers;
use super::v4_header::{HEADER_BYTES, MatrixKind, V4Header};
use super::value::MatValue;

pub fn read(file: &Bytes, may_grow: bool) -> Result<Contents> {
    let mut contents = Contents::default();
    let mut budget = Budget::default();
    let mut header_offset = 0;
    while header_offset < file.len() {
        budget.spend(0)?;
        let Some((mut header, name)) = V4Header::read_with_name(file, header_offset) else {
            return damaged(format!("no matrix starts at byte {header_offset}")).into();
        };
        let data_offset = header_offset + HEADER_BYTES as u64 + header.name_length;
        let column_bytes = header.rows * header.element.size() as u64;
        let bytes_left = file.len() - data_offset;
        let is_uncounted = header.columns == 0 && V4Header::read_with_name(file, data_offset).is_none();
        // A writer may declare all its samples from the start, so a growing file can be shorter than its header says.
        let is_short = may_grow
            && header_offset == 0
            && header.rows < header.columns
            && column_bytes.saturating_mul(header.columns) > bytes_left;
        let is_unfinished = (is_uncounted || is_short) && header.rows > 1 && header.kind == MatrixKind::Numeric;
        if is_unfinished {
            header.columns = bytes_left / column_bytes;
            let recovered = apolom_diag::plural(header.columns, "sample");
            contents.unfinished =
                Some(format!("its writer never counted the samples of `{name}`; {recovered} can be recovered"));
            contents.growing = Some(GrowingMatrix {
                variable: name.clone(),
                file: file.clone(),
                header_offset,
                data_offset,
                column_bytes,
            });
        }
        let part_bytes = column_bytes.saturating_mul(header.columns);
        contents.variables.push((name, read_matrix(file, &header, data_offset, part_bytes)?));
        if is_unfinished {
            break;
        }
        let parts = if header.is_complex { 2 } else { 1 };
        header_offset = data_offset + parts * part_bytes;
    }
    Ok(contents)
}

/// The real part comes first, and then any imaginary one. Each has `part_bytes`.
fn read_matrix(file: &Bytes, header: &V4Header, data_offset: u64, part_bytes: u64) -> Result<MatValue> {
    let part_at = |offset: u64| file.slice(offset, part_bytes).map(|bytes| Numbers::flat(header.element, bytes));
    let real = part_at(data_offset)?;
    let imaginary = if header.is_complex { Some(part_at(data_offset + part_bytes)?) } else { None };
    let array = Array::new(vec![header.rows, header.columns], real, imaginary)?;
    Ok(match header.kind {
        MatrixKind::Numeric => MatValue::Numeric(array),
        MatrixKind::Text => MatValue::text_of(header.rows, &array.to_vec()?),
        MatrixKind::Sparse => MatValue::Other("a sparse matrix".into()),
    })
}

pub fn time_reached(file: std::fs::File) -> Option<f64> {
    let may_grow = true;
    let matrix = read(&Bytes::of_file(file).ok()?, may_grow).ok()?.growing?;
    let samples = matrix.poll().ok()?;
    let last_sample = samples.count.checked_sub(1)?;
    let mut stamp = [0; 8];
    samples.bytes.read_at(last_sample * matrix.column_bytes, &mut stamp).ok()?;
    Some(f64::from_le_bytes(stamp))
}
