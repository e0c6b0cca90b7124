//! Signals that a caller holds in memory, as a log.

use std::ops::Range;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result, plural};
use apolom_trace::{Block, Progress, Reading, Signal, Stream, Table, TableInfo, Timing, is_missing};

use crate::csv::{rank_as_time, seconds_per, split_unit};
use crate::stamps::{in_seconds, plausible_timing};
use crate::{Hints, Log, TimeUnit};

/// So many of the first stamps show what they may count.
const STAMPS_PROBED: usize = 400;

/// Whatever holds the values of one signal, so that they need not be copied as a whole.
pub trait Samples: Send + Sync {
    fn count(&self) -> usize;

    /// Gives the values from `first_row` on. Returns whether one is [`MISSING`](apolom_trace::MISSING).
    fn fill(&self, first_row: usize, values: &mut [f64]) -> bool;
}

impl<T: AsRef<[f64]> + Send + Sync> Samples for T {
    fn count(&self) -> usize {
        self.as_ref().len()
    }

    fn fill(&self, first_row: usize, values: &mut [f64]) -> bool {
        values.copy_from_slice(&self.as_ref()[first_row..][..values.len()]);
        false
    }
}

pub type Numbers = Arc<dyn Samples>;

#[derive(Clone)]
pub enum Column {
    Numbers(Numbers),
    /// Each sample is the index of its text.
    Text {
        indices: Numbers,
        texts: Arc<[String]>,
    },
}

#[derive(Clone)]
pub enum MemoryTime {
    /// The stamps, in seconds.
    Seconds(Numbers),
    /// The column that the hints name, or that is named like time. With neither, the rows are numbered.
    AmongColumns,
}

/// Columns over one time vector. Their names are read as the headings of a CSV file: `v_1` and `v_2` make the vector
/// `v`, and `speed [m/s]` is `speed`.
#[derive(Clone)]
pub struct MemoryLog {
    /// What messages call the log.
    pub name: String,
    pub time: MemoryTime,
    pub columns: Vec<(String, Column)>,
}

impl std::fmt::Debug for MemoryLog {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("MemoryLog").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Column {
    pub fn of_texts(samples: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut texts = Vec::new();
        let mut index_of = std::collections::HashMap::new();
        let mut indices = Vec::new();
        for sample in samples {
            let text = sample.as_ref();
            if !index_of.contains_key(text) {
                index_of.insert(text.to_owned(), texts.len() as f64);
                texts.push(text.to_owned());
            }
            indices.push(index_of[text]);
        }
        Self::Text { indices: Arc::new(indices), texts: texts.into() }
    }

    fn numbers(&self) -> &Numbers {
        let (Self::Numbers(numbers) | Self::Text { indices: numbers, .. }) = self;
        numbers
    }
}

/// The stamps of a log.
#[derive(Clone)]
struct Stamps {
    name: String,
    numbers: Numbers,
    seconds_per_unit: f64,
    timing: Timing,
    /// The column that has them, which is then no signal.
    column: Option<usize>,
    guess: Option<String>,
}

impl MemoryLog {
    pub fn open(&self, hints: &Hints) -> Result<Log> {
        self.open_unnamed(hints).map_err(|error| error.in_file(&self.name))
    }

    fn open_unnamed(&self, hints: &Hints) -> Result<Log> {
        let mut log = Log { file: self.name.clone(), is_in_memory: true, ..Log::default() };
        let stamps = self.stamps(hints)?;
        let first_length = self.columns.first().map_or(0, |(_, column)| column.numbers().count());
        let rows = stamps.as_ref().map_or(first_length, |stamps| stamps.numbers.count());
        for (index, (heading, column)) in self.columns.iter().enumerate() {
            if column.numbers().count() != rows {
                let count = plural(column.numbers().count(), "sample");
                return Diagnostic::error(format!("`{heading}` has {count}, and the log {rows}"))
                    .help("put a signal that has other time stamps in a log of its own")
                    .into();
            }
            if stamps.as_ref().is_some_and(|stamps| stamps.column == Some(index)) {
                continue;
            }
            let (name, unit) = split_unit(heading);
            log.signals.push(Signal {
                aliases: vec![name.into()],
                variable: heading.clone(),
                columns: vec![index],
                is_text: matches!(column, Column::Text { .. }),
                unit: unit.map(String::from),
                ..Signal::default()
            });
        }
        let unit = stamps.as_ref().map(|stamps| stamps.seconds_per_unit);
        log.ignores_time_unit = hints.time_unit.is_some_and(|given| unit != Some(given.seconds()));
        let info = TableInfo {
            file: self.name.clone(),
            name: stamps.as_ref().map_or("the rows".into(), |stamps| stamps.name.clone()),
            rows: Some(rows as u64),
            timing: stamps.as_ref().map_or(Timing::Rows, |stamps| stamps.timing),
            can_grow: false,
            is_read_once: false,
        };
        let columns = self.columns.iter().map(|(_, column)| column.clone()).collect();
        log.tables.push(Arc::new(MemoryTable { info, stamps, columns, rows }));
        Ok(log)
    }

    fn stamps(&self, hints: &Hints) -> Result<Option<Stamps>> {
        let in_seconds = |name: &str, numbers: &Numbers| Stamps {
            name: name.into(),
            numbers: numbers.clone(),
            seconds_per_unit: 1.0,
            timing: Timing::Seconds,
            column: None,
            guess: None,
        };
        if let MemoryTime::Seconds(numbers) = &self.time {
            return Ok(Some(in_seconds("time", numbers)));
        }
        let candidates = self.time_candidates(hints)?;
        let Some(&index) = candidates.first() else { return Ok(None) };
        let (heading, Column::Numbers(numbers)) = &self.columns[index] else {
            let problem = Diagnostic::error(format!("the time `{}` holds text", self.columns[index].0));
            return problem.help("convert it to numbers, dates or durations").into();
        };
        let mut stamps = Stamps { column: Some(index), ..in_seconds(heading, numbers) };
        stamps.guess = candidates.get(1).map(|&rival| {
            format!("`{heading}` is taken for the time, and not `{}`; choose with --time", self.columns[rival].0)
        });
        if let (_, Some(unit)) = split_unit(heading) {
            let unknown = Diagnostic::error(format!("the time column has the unknown unit `{unit}`"));
            stamps.seconds_per_unit = seconds_per(unit).ok_or(unknown.help("use s, ms, us, ns, min, h or d"))?;
        } else if let Some(unit) = hints.time_unit.map(TimeUnit::seconds) {
            stamps.seconds_per_unit = unit;
        } else {
            let mut first = vec![0.0; numbers.count().min(STAMPS_PROBED)];
            numbers.fill(0, &mut first);
            stamps.timing = plausible_timing(heading, &first)?;
        }
        Ok(Some(stamps))
    }

    /// The columns that may be the time, likeliest first.
    fn time_candidates(&self, hints: &Hints) -> Result<Vec<usize>> {
        let headings = || self.columns.iter().map(|(heading, _)| heading.as_str());
        if let Some(wanted) = hints.time_name() {
            let as_written = headings().position(|heading| heading == wanted);
            let found = as_written.or_else(|| headings().position(|heading| split_unit(heading).0 == wanted));
            let missing = || {
                Diagnostic::error(format!("--time names `{wanted}`, which is no column")).suggest(wanted, headings())
            };
            return Ok(vec![found.ok_or_else(missing)?]);
        }
        // A capital T is more often a temperature.
        let rank_of = |heading| Some(split_unit(heading).0).filter(|&name| name != "T").and_then(rank_as_time);
        let mut ranked: Vec<_> =
            headings().zip(0..).filter_map(|(heading, index)| Some((rank_of(heading)?, index))).collect();
        ranked.sort_unstable();
        Ok(ranked.into_iter().map(|(_, index)| index).filter(|_| !hints.numbers_rows()).collect())
    }
}

struct MemoryTable {
    info: TableInfo,
    stamps: Option<Stamps>,
    columns: Vec<Column>,
    rows: usize,
}

impl Table for MemoryTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let mut columns = Vec::new();
        for &index in &reading.columns {
            let codes = match &self.columns[index] {
                Column::Numbers(_) => Vec::new(),
                Column::Text { texts, .. } => vec![f64::NAN; texts.len()],
            };
            columns.push((self.columns[index].clone(), codes));
        }
        Ok(Box::new(MemoryStream {
            stamps: self.stamps.clone(),
            columns,
            reading: reading.clone(),
            unread: 0..self.rows,
        }))
    }

    fn warnings(&self) -> Vec<String> {
        self.stamps.iter().filter_map(|stamps| stamps.guess.clone()).collect()
    }
}

struct MemoryStream {
    stamps: Option<Stamps>,
    /// With the code of each text that has come, and NaN for the others.
    columns: Vec<(Column, Vec<f64>)>,
    reading: Reading,
    unread: Range<usize>,
}

impl Stream for MemoryStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        let most = Block::rows_for(self.columns.len());
        let start = self.unread.start as u64;
        self.read_rows(start..start + most as u64, block)
    }

    fn can_seek(&self) -> bool {
        true
    }

    fn read_rows(&mut self, rows: Range<u64>, block: &mut Block) -> Result<Progress> {
        let rows = rows.start as usize..self.unread.end.min(rows.end as usize);
        block.resize(self.columns.len(), rows.len());
        if rows.is_empty() {
            return Ok(Progress::Ended);
        }
        match &self.stamps {
            Some(stamps) => stamps.fill(rows.start, &mut block.time),
            None => block.time = rows.clone().map(|row| row as f64).collect(),
        }
        for ((column, codes), values) in self.columns.iter_mut().zip(&mut block.columns) {
            block.has_gaps |= column.numbers().fill(rows.start, values);
            let Column::Text { texts, .. } = column else { continue };
            for value in values.iter_mut().filter(|value| !is_missing(**value)) {
                let index = *value as usize;
                let code = codes.get_mut(index).ok_or_else(|| Diagnostic::error("a sample has no text"))?;
                if code.is_nan() {
                    *code = self.reading.labels.code_within_limit(&texts[index])?;
                }
                *value = *code;
            }
        }
        self.unread.start = rows.end;
        Ok(Progress::Rows)
    }
}

impl Stamps {
    fn fill(&self, first_row: usize, time: &mut [f64]) {
        self.numbers.fill(first_row, time);
        if self.seconds_per_unit != 1.0 {
            for stamp in time {
                *stamp = in_seconds(*stamp, self.seconds_per_unit);
            }
        }
    }
}
