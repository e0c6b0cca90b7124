//! Finding signals among a file's variables: plain variables beside a time vector, and Structure With Time.

use std::sync::Arc;

use apolom_diag::Result;
use apolom_trace::{Signal, TableInfo, Timing};

use super::array::{Along, Array, Numbers, count_of};
use super::objects::{Objects, Record};
use super::table::{MatTable, Part, Time};
use super::value::{Fields, Value, field};
use super::{Budget, Contents, Version, modelica};
use crate::{Log, Options};

/// A sample has at most this many elements.
pub(super) const MAX_WIDTH: u64 = 1 << 20;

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
    pub options: &'a Options,
    pub version: Version,
    /// The tables over the time that the user named.
    pub named_clocks: Vec<usize>,
    /// Where the vectors are that could have been named.
    pub vectors: Vec<String>,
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
        named_clocks: Vec::new(),
        vectors: Vec::new(),
        untimed: Vec::new(),
    };
    if !modelica::read(&mut finder)? {
        finder.fields(&Spot::default(), &contents.variables)?;
    }
    if let Some(name) = options.hints.time_name().filter(|_| finder.named_clocks.is_empty()) {
        let mut unnamed = options.clone();
        unnamed.hints.time = None;
        let lacks_named_time = Some(finder.no_such_time(name));
        return Ok(Log { lacks_named_time, ..find_signals(file, contents, version, &unnamed)? });
    }
    finder.list_untimed();
    finder.settle_units()?;
    Ok(Log { tables: finder.tables.into_iter().map(|table| Arc::new(table) as _).collect(), ..finder.log })
}

impl<'a> Finder<'a> {
    pub fn skip(&mut self, spot: &Spot, what: impl std::fmt::Display) {
        let text = format!("skipped `{}`: {what}", spot.variable);
        self.log.notes.push(crate::Note { text, skipped: Some(spot.variable.clone()) });
    }

    pub fn table(&mut self, name: &str, rows: u64, time: Time) -> usize {
        let info = TableInfo {
            file: self.log.file.clone(),
            name: name.into(),
            rows: Some(rows),
            timing: Timing::Seconds,
            can_grow: false,
            is_read_once: false,
        };
        self.tables.push(MatTable::new(info, time));
        self.tables.len() - 1
    }

    /// A table over the stamps in a vector.
    pub fn table_over(&mut self, name: &str, time: &Array) -> usize {
        let table = self.table(name, time.count(), Time::Stored(0));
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
        let (clocks, tables): (Vec<_>, Vec<_>) = self.clocks_among(spot, fields).into_iter().unzip();
        for (name, value) in fields.iter().filter(|(name, _)| !clocks.contains(&name)) {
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
                    // dSPACE ControlDesk keeps each signal's `Name` beside its `Data`.
                    let label = field(fields, "Name")
                        .and_then(Value::text)
                        .filter(|_| name == "Data" && self.options.hints.time.is_some());
                    let inner = inner.labelled(&Spot::default(), label);
                    let is_placed = self.matrix_with_named_time(&inner, array)
                        || tables.iter().any(|&table| self.signal(&inner, table, array, Along::First))
                        || spot.depth == 0 && self.matrix_with_time(&inner, array)?;
                    if !is_placed {
                        self.untimed.push((inner, array));
                    }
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

    /// Arrays with no time beside them take the one that the user named, wherever in the file that is. Otherwise they
    /// are signals only in a file that has nothing better.
    fn list_untimed(&mut self) {
        let named_clocks = self.named_clocks.clone();
        for (spot, array) in std::mem::take(&mut self.untimed) {
            if array.count() < 2 || !named_clocks.iter().any(|&table| self.signal(&spot, table, array, Along::First)) {
                self.untimed.push((spot, array));
            }
        }
        let is_named = !named_clocks.is_empty();
        let has_timed = is_named || !self.log.signals.is_empty() && !self.options.hints.numbers_rows();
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
                self.tables[table].info.timing = Timing::Rows;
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
