//! Matrices that hold their own time: in the first row, as To File writes it, or in a column, as people do.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Signal;

use super::finder::{MAX_WIDTH, SignalFinder};
use super::location::Location;
use crate::mat::array::Array;
use crate::mat::element::TimeAxis;
use crate::mat::numbers::{ArrayReader, Storage};
use crate::mat::table::TimeSource;
use crate::mat::version::Version;

/// How many leading values are looked at to see whether a row or column could be time.
pub const STAMPS_PROBED: u64 = 64;
/// Before time is guessed from less than To File's layout, it must rise through this many values of the matrix.
const VALUES_CONFIRMED: u64 = 1 << 20;
/// This many values, or fewer, may rise by chance and not because they are time.
const RISING_BY_CHANCE: u64 = 8;

/// Reads `(:,2)` or `(1,:)`. Returns the axis along which time runs, and time's place in a sample, counted from 0.
fn parse_row_or_column(indices: &str) -> Option<(TimeAxis, usize)> {
    let (row, column) = indices.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (time_axis, number) = match (row.trim(), column.trim()) {
        (":", column) => (TimeAxis::First, column),
        (row, ":") => (TimeAxis::Last, row),
        _ => return None,
    };
    Some((time_axis, number.parse::<usize>().ok()?.checked_sub(1)?))
}

impl SignalFinder<'_> {
    /// Adds the matrix if the user named one of its rows or columns for the time. Returns whether it did.
    pub fn try_add_matrix_with_named_time(&mut self, location: &Location, array: &Array) -> bool {
        let indices = self.options.hints.time_name().and_then(|name| name.strip_prefix(&location.variable));
        let Some((time_axis, time)) = indices.and_then(parse_row_or_column) else { return false };
        let (_, width) = array.samples_and_width(time_axis);
        if array.dims.len() != 2
            || array.imaginary.is_some()
            || time as u64 >= width
            || !(2..=MAX_WIDTH).contains(&width)
        {
            return false;
        }
        let table = self.add_matrix(location, array, time_axis, time);
        self.tables[table].lacks_unit = true;
        self.tables_over_named_time.push(table);
        true
    }

    /// Adds the matrix if it seems to have time in its first row or column. Returns whether it did.
    pub fn try_add_matrix_with_time(&mut self, location: &Location, array: &Array) -> Result<bool> {
        if array.dims.len() != 2 || array.imaginary.is_some() || array.dims[0] < 2 {
            return Ok(false);
        }
        let growing = self.contents.growing.clone().filter(|growing| growing.variable == location.variable);
        let is_from_dumper = self.options.is_dumped || growing.is_some();
        if self.options.hints.time.is_some() && !is_from_dumper {
            return Ok(false);
        }
        let is_alone = self.contents.variables.len() == 1;
        let is_certain = is_from_dumper || (is_alone && is_from_to_file(array)?);
        let time_axis = if is_certain { Some(TimeAxis::Last) } else { self.guess_time_axis(location, array)? };
        let Some(time_axis) = time_axis else { return Ok(false) };
        let (_, width) = array.samples_and_width(time_axis);
        if width > MAX_WIDTH {
            return Ok(false);
        }
        let table = self.add_matrix(location, array, time_axis, 0);
        self.tables[table].growing = growing;
        self.tables[table].lacks_unit = !is_certain;
        if !is_certain {
            self.note_guess(&location.variable, table, time_axis);
        }
        Ok(true)
    }

    fn note_guess(&mut self, name: &str, table: usize, time_axis: TimeAxis) {
        let (line, indices) = match time_axis {
            TimeAxis::First => ("column", ":,1"),
            TimeAxis::Last => ("row", "1,:"),
        };
        let guess = format!(
            "{line} 1 of `{name}` is taken for the time; say so with --time '{name}({indices})', or undo it with --time none"
        );
        // Hardly anything but To File writes version 4, so time in the first row gets a note there, and not a warning.
        if self.version == Version::V4 && time_axis == TimeAxis::Last {
            self.log.notes.push(guess.into());
        } else {
            self.tables[table].time_guess = Some(guess);
        }
    }

    /// `Last` if time is in the first row, `First` if it is in the first column, and `None` if neither looks like time.
    fn guess_time_axis(&self, location: &Location, array: &Array) -> Result<Option<TimeAxis>> {
        let rows = array.dims[0];
        let columns = array.dims[1];
        let is_alone = self.contents.variables.len() == 1;
        // A lone column is one sample only where To File would have left it so.
        let is_sample = self.version != (Version::Level5 { big_endian: false }) && is_alone && rows <= STAMPS_PROBED;
        if columns < 2 {
            return Ok(is_sample.then_some(TimeAxis::Last));
        }
        let is_tall = rows > 2 * columns;
        let is_very_tall = rows >= 16 * columns;
        let row_rises = rises(array, TimeAxis::Last, if is_alone { STAMPS_PROBED } else { VALUES_CONFIRMED / rows })?;
        let column_rises = rows >= columns && rises(array, TimeAxis::First, VALUES_CONFIRMED / columns)?;
        let is_tall_for_version = if self.version == Version::V4 { is_very_tall } else { is_tall };
        let is_row_by_chance = columns <= RISING_BY_CHANCE && is_tall_for_version;
        Ok(match (row_rises, column_rises) {
            (_, true) if is_very_tall => Some(TimeAxis::First),
            (true, true) if is_tall && !is_alone => None,
            (true, true) if is_tall => {
                let name = &location.variable;
                return Diagnostic::error(format!("time could be the first row or the first column of `{name}`"))
                    .help(format!("say which with --time '{name}(1,:)' or --time '{name}(:,1)', or pass --time none"))
                    .into();
            }
            (true, false) if is_row_by_chance => None,
            (true, _) if is_alone || self.version == Version::V4 || columns > rows => Some(TimeAxis::Last),
            (_, true) if is_alone => Some(TimeAxis::First),
            // The first row does not rise, but is taken for time so that reading it reports where time runs backwards.
            _ if is_alone && columns > rows => Some(TimeAxis::Last),
            _ => None,
        })
    }

    /// `time` is the place of the time among the values of a sample. Returns the new table.
    fn add_matrix(&mut self, location: &Location, array: &Array, time_axis: TimeAxis, time: usize) -> usize {
        let (samples, width) = array.samples_and_width(time_axis);
        let table = self.add_table(&location.variable, samples, TimeSource::Stored(time));
        self.tables[table].info.can_grow = self.version == Version::V4;
        let mut columns = self.add_columns(table, &array.real, time_axis, width);
        columns.retain(|&column| column != time);
        let shape = if columns.len() > 1 { vec![columns.len()] } else { Vec::new() };
        self.log.signals.push(Signal { shape, ..location.signal(table, columns) });
        table
    }
}

/// Whether a v7.3 array looks written by To File, which uses unfiltered chunks of as many whole samples as fit in 64
/// kB. `save` can choose such chunks too, but never a chunk that is longer than its array.
fn is_from_to_file(array: &Array) -> Result<bool> {
    const VALUES_PER_CHUNK: u64 = 8192;
    let Storage::Chunked(chunks) = &array.real.storage else { return Ok(false) };
    let [width @ 1..=u64::MAX, samples] = array.dims[..] else { return Ok(false) };
    let samples_per_chunk = (VALUES_PER_CHUNK / width).max(1);
    if !chunks.filters.is_empty() || chunks.chunk_dims != [width, samples_per_chunk] {
        return Ok(false);
    }
    Ok(samples < samples_per_chunk || (samples > RISING_BY_CHANCE && rises(array, TimeAxis::Last, STAMPS_PROBED)?))
}

/// Whether up to `count` values along a matrix's first row or column never decrease.
fn rises(array: &Array, time_axis: TimeAxis, count: u64) -> Result<bool> {
    let (samples, width) = array.samples_and_width(time_axis);
    let is_rising = |count: u64| -> Result<bool> {
        let mut stamps = vec![0.0; count.min(samples) as usize];
        if width <= MAX_WIDTH && !stamps.is_empty() {
            ArrayReader::new(&array.real, width, samples, time_axis, 1).read(0, &mut [(0, &mut stamps)])?;
        }
        let may_stand_still = time_axis == TimeAxis::Last && stamps.len() <= 2;
        Ok(stamps.is_sorted() && (stamps.first() < stamps.last() || may_stand_still))
    };
    Ok(is_rising(STAMPS_PROBED)? && (count <= STAMPS_PROBED || is_rising(count)?))
}
