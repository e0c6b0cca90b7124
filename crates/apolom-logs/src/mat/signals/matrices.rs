//! Matrices that hold their own time: in the first row, as To File writes it, or in a column, as people do.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Signal;

use super::Version;
use super::array::{Along, Array, Place, Reader};
use super::layouts::{Finder, MAX_WIDTH, Spot, signal_at};
use super::table::{Part, Time};

/// How many leading values are looked at to see whether a row or column could be time.
pub const STAMPS_PROBED: u64 = 64;
/// Before time is guessed from less than To File's layout, it must rise through this many values of the matrix.
const VALUES_CONFIRMED: u64 = 1 << 20;
/// So few values may rise by chance.
const RISING_BY_CHANCE: u64 = 8;

/// The count of samples, and of the values in each.
fn sides(array: &Array, along: Along) -> (u64, u64) {
    if along == Along::Last { (array.dims[1], array.dims[0]) } else { (array.dims[0], array.dims[1]) }
}

/// `(:,2)` or `(1,:)`, as the way that time runs and its place in a sample, from 0.
fn parse_line(indices: &str) -> Option<(Along, usize)> {
    let (row, column) = indices.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (along, number) = match (row.trim(), column.trim()) {
        (":", column) => (Along::First, column),
        (row, ":") => (Along::Last, row),
        _ => return None,
    };
    Some((along, number.parse::<usize>().ok()?.checked_sub(1)?))
}

impl Finder<'_> {
    /// Says whether the user named a row or column of this matrix for the time.
    pub fn matrix_with_named_time(&mut self, spot: &Spot, array: &Array) -> bool {
        let indices = self.options.hints.time_name().and_then(|name| name.strip_prefix(&spot.variable));
        let Some((along, time)) = indices.and_then(parse_line) else { return false };
        let width = sides(array, along).1;
        if array.dims.len() != 2
            || array.imaginary.is_some()
            || time as u64 >= width
            || !(2..=MAX_WIDTH).contains(&width)
        {
            return false;
        }
        let table = self.add_matrix(spot, array, along, time);
        self.tables[table].lacks_unit = true;
        self.named_clocks.push(table);
        true
    }

    /// Says whether the matrix has time in its first row or column.
    pub fn matrix_with_time(&mut self, spot: &Spot, array: &Array) -> Result<bool> {
        let (&[rows, _], None) = (&array.dims[..], &array.imaginary) else { return Ok(false) };
        let growing = self.contents.growing.clone().filter(|growing| growing.variable == spot.variable);
        let is_alone = self.contents.variables.len() == 1;
        let is_ours = self.options.is_dumped || growing.is_some();
        if rows < 2 || self.options.hints.time.is_some() && !is_ours {
            return Ok(false);
        }
        let is_certain = is_ours || is_alone && is_from_to_file(array)?;
        let along = if is_certain { Some(Along::Last) } else { self.guess_time(spot, array)? };
        let Some(along) = along.filter(|&along| sides(array, along).1 <= MAX_WIDTH) else { return Ok(false) };
        let table = self.add_matrix(spot, array, along, 0);
        self.tables[table].growing = growing;
        self.tables[table].lacks_unit = !is_certain;
        if !is_certain {
            let (line, indices) = if along == Along::Last { ("row", "1,:") } else { ("column", ":,1") };
            let name = &spot.variable;
            let guess = format!(
                "{line} 1 of `{name}` is taken for the time; say so with --time '{name}({indices})', or undo it with --time none"
            );
            // Hardly anything but To File writes version 4.
            if self.version == Version::V4 && along == Along::Last {
                self.log.notes.push(guess.into());
            } else {
                self.tables[table].time_guess = Some(guess);
            }
        }
        Ok(true)
    }

    fn guess_time(&self, spot: &Spot, array: &Array) -> Result<Option<Along>> {
        let [rows, columns] = [array.dims[0], array.dims[1]];
        let is_alone = self.contents.variables.len() == 1;
        // A lone column is one sample only where To File would have left it so.
        let is_sample = self.version != (Version::Level5 { big_endian: false }) && is_alone && rows <= STAMPS_PROBED;
        if columns < 2 {
            return Ok(is_sample.then_some(Along::Last));
        }
        let is_tall = rows > 2 * columns;
        let is_very_tall = rows >= 16 * columns;
        let row_rises = rises(array, Along::Last, if is_alone { STAMPS_PROBED } else { VALUES_CONFIRMED / rows })?;
        let column_rises = rows >= columns && rises(array, Along::First, VALUES_CONFIRMED / columns)?;
        let is_row_by_chance =
            columns <= RISING_BY_CHANCE && if self.version == Version::V4 { is_very_tall } else { is_tall };
        Ok(match (row_rises, column_rises) {
            (_, true) if is_very_tall => Some(Along::First),
            (true, true) if is_tall && !is_alone => None,
            (true, true) if is_tall => {
                let name = &spot.variable;
                return Diagnostic::error(format!("time could be the first row or the first column of `{name}`"))
                    .help(format!("say which with --time '{name}(1,:)' or --time '{name}(:,1)', or pass --time none"))
                    .into();
            }
            (true, false) if is_row_by_chance => None,
            (true, _) if is_alone || self.version == Version::V4 || columns > rows => Some(Along::Last),
            (_, true) if is_alone => Some(Along::First),
            // Reading it will say where time runs backwards.
            _ if is_alone && columns > rows => Some(Along::Last),
            _ => None,
        })
    }

    /// `time` is the place of the time among the values of a sample. Returns the new table.
    fn add_matrix(&mut self, spot: &Spot, array: &Array, along: Along, time: usize) -> usize {
        let (samples, width) = sides(array, along);
        let table = self.table(&spot.variable, samples, Time::Stored(time));
        self.tables[table].info.can_grow = self.version == Version::V4;
        let part = Part { numbers: array.real.clone(), along, width: width as usize, is_negated: false };
        let columns: Vec<_> = self.tables[table].add(part).filter(|&column| column != time).collect();
        let shape = if columns.len() > 1 { vec![columns.len()] } else { Vec::new() };
        self.log.signals.push(Signal { shape, ..signal_at(spot, table, columns) });
        table
    }
}

/// In v7.3, To File writes plain chunks of as many whole samples as fit in 64 kB. `save` can too, but never one that is
/// longer than its array.
fn is_from_to_file(array: &Array) -> Result<bool> {
    const VALUES_PER_CHUNK: u64 = 8192;
    let (Place::Chunked(chunks), &[width @ 1..=u64::MAX, samples]) = (&array.real.place, &array.dims[..]) else {
        return Ok(false);
    };
    let per_chunk = (VALUES_PER_CHUNK / width).max(1);
    Ok(chunks.filters.is_empty()
        && chunks.chunk_dims == [width, per_chunk]
        && (samples < per_chunk || samples > RISING_BY_CHANCE && rises(array, Along::Last, STAMPS_PROBED)?))
}

/// Whether up to `count` values along a matrix's first row or column never decrease.
fn rises(array: &Array, along: Along, count: u64) -> Result<bool> {
    let (samples, width) = sides(array, along);
    let is_rising = |count: u64| -> Result<bool> {
        let mut stamps = vec![0.0; count.min(samples) as usize];
        if width <= MAX_WIDTH && !stamps.is_empty() {
            Reader::new(&array.real, width, samples, along, 1).read(0, &mut [(0, &mut stamps)])?;
        }
        Ok(stamps.is_sorted() && (stamps.first() < stamps.last() || along == Along::Last && stamps.len() <= 2))
    };
    Ok(is_rising(STAMPS_PROBED)? && (count <= STAMPS_PROBED || is_rising(count)?))
}
