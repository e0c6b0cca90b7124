//! A file's columns as signals, and a table for each of its time columns.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use apolom_diag::Result;
use apolom_trace::{Reading, Signal, Stream, Table, TableInfo, Timing};

use super::header::{Column, Header};
use super::input::Origin;
use super::row_parser::RowParser;
use super::stream::CsvStream;
use crate::{Hints, Log, Note};

pub fn log_of(file: &str, origin: Origin, header: Header, hints: &Hints) -> Log {
    let origin = Arc::new(origin);
    let header = Arc::new(header);
    let time_columns = header.columns_where(Column::is_time);
    let is_time_in = |seconds: f64| time_columns.iter().any(|&index| header.columns[index].seconds_per_unit == seconds);
    let mut log = Log {
        file: file.into(),
        notes: header.notes.iter().cloned().map(Note::from).collect(),
        ignores_time_unit: hints.time_unit.is_some_and(|unit| !is_time_in(unit.seconds())),
        ..Log::default()
    };
    if time_columns.is_empty() {
        log.tables.push(Arc::new(CsvTable::new(file, &origin, &header, None)));
    }
    for &time_column in &time_columns {
        log.tables.push(Arc::new(CsvTable::new(file, &origin, &header, Some(time_column))));
    }
    for index in header.columns_where(Column::is_signal) {
        // A signal belongs to the nearest time column on its left. If there is none, it goes in table 0: that of the
        // first time column, or of the numbered rows.
        let table = time_columns.iter().rposition(|&time_column| time_column < index).unwrap_or(0);
        log.signals.push(signal_of(&header.columns[index], index, table));
    }
    log
}

fn signal_of(column: &Column, index: usize, table: usize) -> Signal {
    let number = index + 1;
    let (columns, shape) = match &column.elements {
        Some(elements) => (elements.clone().collect(), vec![elements.len()]),
        None => (vec![index], Vec::new()),
    };
    Signal {
        aliases: vec![column.name.clone(), column.heading.clone(), format!("{} (column {number})", column.name)],
        variable: format!("column{number}"),
        table,
        columns,
        shape,
        is_text: column.is_text,
        unit: column.unit.clone(),
        ..Signal::default()
    }
}

struct CsvTable {
    info: TableInfo,
    origin: Arc<Origin>,
    header: Arc<Header>,
    /// `None` if the file has no time column. Its rows are then numbered.
    time_column: Option<usize>,
}

impl CsvTable {
    fn new(file: &str, origin: &Arc<Origin>, header: &Arc<Header>, time_column: Option<usize>) -> Self {
        let time = time_column.map(|index| &header.columns[index]);
        let info = TableInfo {
            file: file.into(),
            name: time.map_or("the rows".into(), |column| column.name.clone()),
            rows: None,
            timing: time.and_then(|column| column.timing).unwrap_or(Timing::Rows),
            can_grow: true,
            is_read_once: matches!(**origin, Origin::Pipe(_)),
        };
        Self { info, origin: origin.clone(), header: header.clone(), time_column }
    }
}

impl Table for CsvTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let input = self.origin.open(reading.growth.clone()).map_err(|error| error.in_file(&self.info.file))?;
        let parser = RowParser::new(self.header.clone(), self.time_column, reading);
        Ok(Box::new(CsvStream::new(&self.info.file, input, parser)))
    }

    fn first_date(&self) -> Option<f64> {
        Some(self.header.first_date?.seconds_since(Default::default()))
    }

    /// The warnings on `NA` and on a cut last line are known only once the table has been streamed, since the row
    /// parser sets their flags.
    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.header.time_guess.clone());
        if self.header.has_not_available.load(Relaxed) {
            warnings.push(
                "`NA` is read as no sample, like an empty cell; R also writes it for NaN, unless given na = \"NaN\""
                    .into(),
            );
        }
        if self.header.may_be_cut.load(Relaxed) {
            warnings.push(
                "the last line has no line end, so its last cell may be cut short; if it is whole, add one".into(),
            );
        }
        warnings
    }
}
