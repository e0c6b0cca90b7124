//! Columns that are empty in the top of a table, as one for faults mostly is.

use std::sync::Arc;

use apolom_trace::{Block, Progress, Reading, Stream};

use super::header::Header;
use super::piece::Parser;
use super::rows::Rows;
use super::{Input, cell};

/// A column that stays empty must not double the time for a long log.
const ROWS_SEARCHED: usize = 1_000_000;

/// Tells text from numbers by each one's first cell. Faults in the table are left for the real reading to report.
pub fn settle_kinds(header: &mut Header, input: Input) {
    let is_open = |&index: &usize| header.columns[index].is_blank && !header.columns[index].name.is_empty();
    let reading = Reading { columns: (0..header.columns.len()).filter(is_open).collect(), ..Reading::default() };
    let mut as_text = header.clone();
    reading.columns.iter().for_each(|&index| as_text.columns[index].is_text = true);
    let mut rows = Rows::new("", input, Parser::new(Arc::new(as_text), None, &reading));
    let (mut open, mut block, mut searched): (Vec<_>, _, _) =
        (reading.columns.iter().copied().enumerate().collect(), Block::default(), 0);
    while !open.is_empty() && searched < ROWS_SEARCHED && matches!(rows.read(&mut block), Ok(Progress::Rows)) {
        open.retain(|&(slot, index)| {
            let first =
                block.columns[slot].iter().find(|code| !code.is_nan()).and_then(|&code| reading.labels.text(code));
            let column = &mut header.columns[index];
            column.is_text = !column.is_time && first.as_deref().is_some_and(|text| !cell::looks_numeric(text));
            first.is_none()
        });
        searched += block.len();
    }
}
