//! CSV and TSV, as spreadsheets, the Simulation Data Inspector and `writetimetable` write them.
//!
//! Opening a log reads its top (`read_header`). Each stream of a `table` then parses the rows (`row_parser`).

mod blank_columns;
mod cell;
mod column_names;
mod dates;
mod decimal_mark;
mod growing;
mod header;
mod heading;
mod input;
mod label_cache;
mod plain_row;
mod quotes;
mod read_header;
mod records;
mod row_parser;
mod separator;
mod stream;
mod table;
mod time_columns;
mod top_rows;

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Mutex;

use apolom_diag::{Diagnostic, Result};

use crate::{Log, Options, unreadable};
pub use cell::seconds_per;
pub use column_names::{rank_as_time, split_unit};
use input::{Input, Origin, as_utf8};
use read_header::{HEAD_BYTES, read_header};

pub fn read_file(path: &Path, options: &Options) -> Result<Log> {
    let origin = Origin::File(path.into());
    let mut head = Vec::new();
    origin.open(None)?.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(unreadable)?;
    let is_whole = head.len() < HEAD_BYTES && !options.may_grow;
    let mut header = read_header(&head, is_whole, &options.hints)?;
    if options.may_grow && !header.has_rows {
        return Diagnostic::error("the log has no whole row yet").into();
    }
    blank_columns::find_kinds(&mut header, &origin)?;
    Ok(table::log_of(&path.display().to_string(), origin, header, &options.hints))
}

/// Reads no further than the first row of samples, since the rest may be slow to come.
pub fn read_pipe(name: &str, input: Input, options: &Options) -> Result<Log> {
    let mut input = as_utf8(input);
    let mut head = Vec::new();
    let mut buffer = vec![0; HEAD_BYTES / 16];
    let header = loop {
        let count = input.read(&mut buffer).map_err(unreadable)?;
        head.extend_from_slice(&buffer[..count]);
        let is_whole = count == 0;
        let header = read_header(&head, is_whole, &options.hints);
        let has_rows = header.as_ref().is_ok_and(|header| header.has_rows);
        if has_rows || is_whole || head.len() >= HEAD_BYTES {
            break header?;
        }
    };
    let from_the_start: Input = Box::new(Cursor::new(head).chain(input));
    let origin = Origin::Pipe(Mutex::new(Some(from_the_start)));
    Ok(table::log_of(name, origin, header, &options.hints))
}
