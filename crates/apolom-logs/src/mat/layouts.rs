//! Finding signals among a file's variables: matrices, plain variables beside a time vector, and Structure With Time.

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Signal, TableInfo};

use super::array::{Along, Array, Numbers, Place, Reader, count_of};
use super::objects::{Objects, Record};
use super::table::{MatTable, Part, Time};
use super::value::{Fields, Value, field};
use super::{Budget, Contents, Version, modelica};
use crate::{Log, Options};

/// What people and Simulink call a time vector, likeliest first.
const TIME_NAMES: [&str; 5] = ["rt_tout", "tout_rt", "tout", "time", "t"];
/// A sample has at most this many elements.
const MAX_WIDTH: u64 = 1 << 20;
/// How many leading values are looked at to see whether a row or column could be time.
const STAMPS_PROBED: usize = 64;

/// Where a value is, and what it may be called.
#[derive(Clone, Default)]
pub(super) struct Spot {
    /// As MATLAB would write it.
    pub variable: String,
    /// Best first.
    pub names: Vec<String>,
    pub depth: usize,
}

impl Spot {
    pub fn field(&self, name: &str) -> Self {
        let join = |parent: &String| format!("{parent}.{name}");
        let bare = name.strip_prefix("rt_").or(name.strip_suffix("_rt"));
        let own = [name].into_iter().chain(bare).map(String::from);
        let variable = if self.variable.is_empty() { name.into() } else { join(&self.variable) };
        let mut names: Vec<_> = self.names.iter().take(4).map(join).collect();
        names.extend(own);
        Self { variable, names, depth: self.depth + 1 }
    }

    /// One of several, where `suffix` is `{2}` or `(2)`.
    pub fn item(&self, suffix: &str) -> Self {
        let names = self.names.iter().map(|name| format!("{name}{suffix}")).collect();
        Self { variable: format!("{}{suffix}", self.variable), names, depth: self.depth + 1 }
    }

    /// With a label that the file gives it, which then is its best name.
    pub fn labelled(mut self, parent: &Self, label: Option<String>) -> Self {
        if let Some(label) =
            label.map(|label| label.trim_matches(['<', '>']).replace('\n', " ")).filter(|label| !label.is_empty())
        {
            let qualified = parent.names.first().map(|parent| format!("{parent}.{label}"));
            self.names.splice(0..0, [label].into_iter().chain(qualified));
        }
        self
    }
}

pub(super) struct Finder<'a> {
    pub contents: &'a Contents,
    pub objects: &'a Objects<'a>,
    pub tables: Vec<MatTable>,
    pub log: Log,
    pub budget: Budget,
    options: &'a Options,
    version: Version,
    untimed: Vec<(Spot, &'a Array)>,
}

pub(super) fn find_signals(file: &str, contents: &Contents, version: Version, options: &Options) -> Result<Log> {
    let objects = Objects::new(&contents.subsystem);
    let log = Log { file: file.into(), unfinished: contents.unfinished.clone(), ..Log::default() };
    let mut finder = Finder {
        contents,
        objects: &objects,
        tables: Vec::new(),
        log,
        budget: Budget::default(),
        options,
        version,
        untimed: Vec::new(),
    };
    if !modelica::read(&mut finder)? {
        finder.fields(&Spot::default(), &contents.variables)?;
    }
    finder.list_untimed();
    Ok(Log { tables: finder.tables.into_iter().map(|table| Arc::new(table) as _).collect(), ..finder.log })
}

impl<'a> Finder<'a> {
    pub fn skip(&mut self, spot: &Spot, what: impl std::fmt::Display) {
        self.log.notes.push(format!("skipped `{}`: {what}", spot.variable));
    }

    pub fn table(&mut self, name: &str, rows: u64, time: Time) -> usize {
        let info = TableInfo {
            file: self.log.file.clone(),
            name: name.into(),
            rows: Some(rows),
            is_timed: true,
            can_grow: false,
        };
        self.tables.push(MatTable::new(info, time));
        self.tables.len() - 1
    }

    /// A table over the stamps in a vector.
    pub fn table_over(&mut self, name: &str, time: &Array) -> usize {
        let table = self.table(name, time.count(), Time::Stored);
        self.tables[table].add(Part { numbers: time.real.clone(), along: Along::Last, width: 1, is_negated: false });
        table
    }

    /// Adds an array as a signal of a table, if its size allows. `likeliest` settles a square one.
    pub fn signal(&mut self, spot: &Spot, table: usize, array: &Array, likeliest: Along) -> bool {
        let (rows, dims) = (self.tables[table].rows(), &array.dims[..]);
        let first = (dims[0] == rows).then(|| (Along::First, &dims[1..]));
        let last = (dims[dims.len() - 1] == rows).then(|| (Along::Last, &dims[..dims.len() - 1]));
        let fitting = if likeliest == Along::First { first.or(last) } else { last.or(first) };
        let Some((along, shape)) = fitting.or((rows == 1).then_some((Along::Last, dims))) else { return false };
        let width = count_of(shape);
        if width > MAX_WIDTH || width == 0 && rows > 0 {
            self.skip(spot, format!("a sample has {width} elements, and the limit is {MAX_WIDTH}"));
            return true;
        }
        let mut add = |numbers: &Numbers| {
            self.tables[table]
                .add(Part { numbers: numbers.clone(), along, width: width as usize, is_negated: false })
                .collect()
        };
        let (columns, imaginary) = (add(&array.real), array.imaginary.as_ref().map(&mut add));
        let shape = shape.iter().filter(|&&length| length != 1).map(|&length| length as usize).collect();
        self.log.signals.push(Signal { imaginary, shape, ..signal_at(spot, table, columns) });
        true
    }

    pub fn value(&mut self, spot: &Spot, value: &'a Value) -> Result<()> {
        self.budget.spend(spot.depth)?;
        let records = self.objects.records(value);
        match value {
            Value::Numeric(array) if Objects::ids(value).is_none() => self.untimed.push((spot.clone(), array)),
            Value::Numeric(_) if records.is_empty() => self.skip(spot, "an object whose data is missing"),
            Value::Cells(cells) => cells
                .iter()
                .zip(1..)
                .try_for_each(|(cell, number)| self.value(&spot.item(&format!("{{{number}}}")), cell))?,
            Value::Other(what) => self.skip(spot, what),
            _ if records.len() == 1 => self.record(spot, records[0])?,
            _ => records
                .into_iter()
                .zip(1..)
                .try_for_each(|(record, number)| self.record(&spot.item(&format!("({number})")), record))?,
        }
        Ok(())
    }

    /// The variables of a file, or the fields of a struct, any of which may be time for the others.
    pub fn fields(&mut self, spot: &Spot, fields: &'a Fields) -> Result<()> {
        let vector = |wanted: &str| {
            let named = fields.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted));
            let named = named.filter(|(_, value)| Objects::ids(value).is_none());
            named
                .filter_map(|(name, value)| Some((name, value.array()?)))
                .filter(|(_, array)| array.is_vector() && array.imaginary.is_none())
                .min_by_key(|(name, _)| *name != wanted)
        };
        let chosen = self.options.time.as_deref().and_then(vector);
        let mut clocks: Vec<_> =
            chosen.map_or_else(|| TIME_NAMES.into_iter().filter_map(vector).collect(), |clock| vec![clock]);
        // A lone number called `t` or `T` is a setting.
        clocks.retain(|(name, array)| {
            array.count() > 1 || array.count() == 1 && name.len() > 1 && field(fields, "signals").is_some()
        });
        if self.options.is_dumped && spot.depth == 0 || self.contents.growing.is_some() {
            clocks.clear();
        }
        // A capital T is as often a temperature.
        if let Some(at) = clocks.iter().position(|(name, _)| chosen.is_none() && *name == "T") {
            if clocks[..at].iter().any(|(_, other)| other.count() == clocks[at].1.count()) {
                clocks.remove(at);
            } else {
                self.log.doubts.push("`T` is taken for the time; say so, or name another variable, with --time".into());
            }
        }
        let tables: Vec<_> =
            clocks.iter().map(|(name, time)| self.table_over(&spot.field(name).variable, time)).collect();
        for (name, value) in fields.iter().filter(|(name, _)| clocks.iter().all(|(clock, _)| *clock != name)) {
            let inner = spot.field(name);
            match (value, self.objects.records(value).as_slice()) {
                (Value::Struct(elements), _)
                    if name == "signals" && elements.iter().all(|own| field(own, "values").is_some()) =>
                {
                    self.structure(spot, fields, elements, &tables)
                }
                (_, &[Record::Fields(own)]) if field(own, "time").is_some_and(is_empty) && !tables.is_empty() => {
                    match field(own, "signals") {
                        Some(Value::Struct(elements)) => self.structure(&inner, own, elements, &tables),
                        _ => self.value(&inner, value)?,
                    }
                }
                (Value::Numeric(array), _) if Objects::ids(value).is_none() => {
                    let is_placed = tables.iter().any(|&table| self.signal(&inner, table, array, Along::First))
                        || spot.depth == 0 && self.matrix_with_time(&inner, array)?;
                    self.untimed.extend((!is_placed).then_some((inner, array)));
                }
                _ => self.value(&inner, value)?,
            }
        }
        Ok(())
    }

    /// The `signals` of a Structure With Time.
    fn structure(&mut self, spot: &Spot, own: &Fields, elements: &'a [Fields], tables: &[usize]) {
        for (element, number) in elements.iter().zip(1..) {
            let text = |fields, name| field(fields, name).and_then(Value::text).filter(|text| !text.is_empty());
            let block = text(element, "blockName").or_else(|| text(own, "blockName").filter(|_| elements.len() == 1));
            let mut inner = spot.field("signals").item(&format!("({number})"));
            inner.variable += ".values";
            inner = inner.labelled(spot, block.and_then(|path| Some(path.rsplit('/').next()?.to_owned())));
            if elements.len() == 1 {
                inner.names.splice(0..0, spot.names.iter().cloned());
            }
            let inner = inner.labelled(spot, text(element, "label"));
            if let Some(array) = field(element, "values").and_then(Value::array) {
                let likeliest = if array.dims.len() > 2 { Along::Last } else { Along::First };
                if !tables.iter().any(|&table| self.signal(&inner, table, array, likeliest)) {
                    self.untimed.push((inner, array));
                }
            }
        }
    }

    /// A matrix with time in its first row, as To File writes it, or in its first column, as people do.
    fn matrix_with_time(&mut self, spot: &Spot, array: &Array) -> Result<bool> {
        let (&[rows, columns], None) = (&array.dims[..], &array.imaginary) else { return Ok(false) };
        let growing = self.contents.growing.clone().filter(|growing| growing.variable == spot.variable);
        let is_alone = self.contents.variables.len() == 1;
        let is_certain = self.options.is_dumped || growing.is_some() || is_alone && is_from_to_file(array)?;
        // A lone column is one sample only where To File would have left it so.
        let is_sample =
            self.version != (Version::Level5 { big_endian: false }) && is_alone && rows <= STAMPS_PROBED as u64;
        if rows < 2 || columns < 2 && !is_certain && !is_sample {
            return Ok(false);
        }
        let is_tall = !is_certain && columns >= 2 && rows >= columns;
        let along =
            match (is_certain || could_be_time(array, Along::Last)?, is_tall && could_be_time(array, Along::First)?) {
                (true, true) if rows >= 16 * columns => Along::First,
                (true, true) if rows > 2 * columns && !is_alone => return Ok(false),
                (true, true) if rows > 2 * columns => {
                    return Diagnostic::error(format!(
                        "time could be the first row or the first column of `{}`",
                        spot.variable
                    ))
                    .help("save time as a vector of its own, named `t`")
                    .into();
                }
                (true, _) if is_alone || self.version == Version::V4 || columns > rows => Along::Last,
                (_, true) if is_alone || rows >= 16 * columns => Along::First,
                // Reading it will say where time runs backwards.
                _ if is_alone && columns > rows => Along::Last,
                _ => return Ok(false),
            };
        let (samples, width) = if along == Along::Last { (columns, rows) } else { (rows, columns) };
        if width > MAX_WIDTH {
            return Ok(false);
        }
        let table = self.table(&spot.variable, samples, Time::Stored);
        self.tables[table].info.can_grow = self.version == Version::V4;
        self.tables[table].growing = growing;
        let columns: Vec<_> = self.tables[table]
            .add(Part { numbers: array.real.clone(), along, width: width as usize, is_negated: false })
            .skip(1)
            .collect();
        self.log.signals.push(Signal {
            shape: Vec::from_iter((width > 2).then_some(columns.len())),
            ..signal_at(spot, table, columns)
        });
        Ok(true)
    }

    /// Arrays with no time are signals only in a file that has nothing better.
    fn list_untimed(&mut self) {
        let has_timed = !self.log.signals.is_empty();
        let mut by_length = std::collections::HashMap::new();
        for (spot, array) in std::mem::take(&mut self.untimed).into_iter().filter(|(_, array)| array.count() > 0) {
            let rows =
                if array.is_vector() && !spot.variable.ends_with(".values") { array.count() } else { array.dims[0] };
            if has_timed && array.count() > 1 {
                self.skip(&spot, "no time vector has its length");
            } else if !has_timed {
                let table = *by_length
                    .entry(rows)
                    .or_insert_with(|| self.table(&spot.variable, rows, Time::Uniform { start: 0.0, step: 1.0 }));
                self.tables[table].info.is_timed = false;
                self.signal(&spot, table, array, Along::First);
            }
        }
    }
}

pub(super) fn signal_at(spot: &Spot, table: usize, columns: Vec<usize>) -> Signal {
    Signal { aliases: spot.names.clone(), variable: spot.variable.clone(), table, columns, ..Signal::default() }
}

pub(super) fn is_empty(value: &Value) -> bool {
    matches!(value, Value::Empty) || value.array().is_some_and(|array| array.count() == 0)
}

/// In v7.3, To File writes plain chunks of as many whole samples as fit in 64 kB. `save` can too, but never one that is
/// longer than its array.
fn is_from_to_file(array: &Array) -> Result<bool> {
    const VALUES_PER_CHUNK: u64 = 8192;
    const RISING_BY_CHANCE: u64 = 8;
    let (Place::Chunked(chunks), &[width @ 1..=u64::MAX, samples]) = (&array.real.place, &array.dims[..]) else {
        return Ok(false);
    };
    let per_chunk = (VALUES_PER_CHUNK / width).max(1);
    Ok(chunks.filters.is_empty()
        && chunks.chunk_dims == [width, per_chunk]
        && (samples < per_chunk || samples > RISING_BY_CHANCE && could_be_time(array, Along::Last)?))
}

/// Whether the first values along a matrix's first row or column never decrease.
fn could_be_time(array: &Array, along: Along) -> Result<bool> {
    let (rows, width) =
        if along == Along::Last { (array.dims[1], array.dims[0]) } else { (array.dims[0], array.dims[1]) };
    let mut stamps = vec![0.0; STAMPS_PROBED.min(rows as usize)];
    if width <= MAX_WIDTH && !stamps.is_empty() {
        Reader::new(&array.real, width, rows, along, 1).read(0, &mut [(0, &mut stamps)])?;
    }
    Ok(stamps.is_sorted() && (stamps.first() < stamps.last() || along == Along::Last && stamps.len() <= 2))
}
