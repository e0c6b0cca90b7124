//! Guessing whether a table writes fractions with a point or a comma.

use apolom_diag::{Diagnostic, Result};

use super::cell::{self, Cell, may_group_thousands};
use super::header::Header;
use super::top_rows::Row;
use crate::DecimalMark;

pub fn guess_decimal_mark(header: &Header, samples: &[Row]) -> Result<DecimalMark> {
    let mut with_comma = Vec::new();
    let mut with_point = Vec::new();
    for (text, column) in samples.iter().flat_map(|row| row.cells.iter().zip(&header.columns)) {
        if column.is_text {
            continue;
        }
        match cell::parse(text) {
            Cell::CommaNumber(_) => with_comma.push(text),
            Cell::Number(_) if text.contains('.') => with_point.push(text),
            _ => {}
        }
    }

    // Semicolons mostly come with decimal commas, and so with points between thousands.
    let has_semicolons = header.separator == b';';
    if let Some(example) = with_comma.first() {
        let is_surely_decimal = with_comma.iter().any(|text| !may_group_thousands(text, ','));
        if is_surely_decimal || (has_semicolons && header.columns.len() > 1 && with_point.is_empty()) {
            return Ok(DecimalMark::Comma);
        }
        return ambiguous_mark("comma", example).into();
    }
    if !has_semicolons {
        return Ok(DecimalMark::Point);
    }
    let Some(example) = with_point.first() else { return Ok(DecimalMark::Comma) };
    if with_point.iter().all(|text| may_group_thousands(text, '.')) {
        return ambiguous_mark("point", example).into();
    }
    Ok(DecimalMark::Point)
}

fn ambiguous_mark(mark: &str, example: &str) -> Diagnostic {
    Diagnostic::error(format!("the {mark} in `{example}` could be a decimal mark or group thousands"))
        .help(format!("save the log with no thousands separators, or say that it has none with --decimal-mark {mark}"))
}
