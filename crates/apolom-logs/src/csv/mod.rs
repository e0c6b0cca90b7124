//! CSV and TSV, as spreadsheets, the Simulation Data Inspector and `writetimetable` write them.

mod cell;
mod clocks;
mod dates;
mod growing;
mod header;
mod known;
mod late;
mod layout;
mod names;
mod piece;
mod quotes;
mod records;
mod rows;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Growth, Reading, Signal, Stream, Table, TableInfo, Timing};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Hints, Log, Options};
use header::Header;

type Input = Box<dyn Read + Send>;

/// The heading must end, and the kind of each column show, within this much text.
const HEAD_BYTES: usize = 1 << 20;

enum Origin {
    File(PathBuf),
    /// Can be read once.
    Pipe(Mutex<Option<Input>>),
}

fn as_utf8(input: impl Read + Send + 'static) -> Input {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

fn unreadable(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read the log: {error}"))
}

impl Origin {
    fn open(&self, growth: Option<Growth>) -> Result<Input> {
        match self {
            Self::File(path) => {
                let file = File::open(path).map_err(unreadable)?;
                Ok(if let Some(growth) = growth { as_utf8(growing::Tail(file, growth)) } else { as_utf8(file) })
            }
            Self::Pipe(input) => {
                let pipe = input.lock().ok().and_then(|mut input| input.take()).ok_or_else(|| {
                    Diagnostic::error("a pipe can be read only once, and this needs it twice")
                        .help("save it to a file first")
                })?;
                Ok(if growth.is_some() { Box::new(growing::Polled::new(pipe)) } else { pipe })
            }
        }
    }
}

pub fn read_file(path: &Path, options: &Options) -> Result<Log> {
    let (origin, mut head) = (Origin::File(path.into()), Vec::new());
    origin.open(None)?.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(unreadable)?;
    let mut header = Header::parse(&head, head.len() < HEAD_BYTES && !options.may_grow, &options.hints)?;
    if options.may_grow && !header.has_rows {
        return Diagnostic::error("the log has no whole row yet").into();
    }
    late::settle_kinds(&mut header, origin.open(None)?);
    Ok(log(&path.display().to_string(), origin, header, &options.hints))
}

/// Reads no further than the first row of samples, since the rest may be slow to come.
pub fn read_pipe(name: &str, input: Input, options: &Options) -> Result<Log> {
    let (mut input, mut head, mut buffer) = (as_utf8(input), Vec::new(), vec![0; HEAD_BYTES / 16]);
    let header = loop {
        let count = input.read(&mut buffer).map_err(unreadable)?;
        head.extend_from_slice(&buffer[..count]);
        match Header::parse(&head, count == 0, &options.hints) {
            Ok(header) if header.has_rows => break header,
            parsed if count == 0 || head.len() >= HEAD_BYTES => break parsed?,
            _ => {}
        }
    };
    Ok(log(
        name,
        Origin::Pipe(Mutex::new(Some(Box::new(std::io::Cursor::new(head).chain(input))))),
        header,
        &options.hints,
    ))
}

fn log(file: &str, origin: Origin, header: Header, hints: &Hints) -> Log {
    let is_read_once = matches!(origin, Origin::Pipe(_));
    let origin = Arc::new(origin);
    let header = Arc::new(header);
    let mut clocks: Vec<_> =
        (0..header.columns.len()).filter(|&index| header.columns[index].is_time()).map(Some).collect();
    let has_unit =
        |seconds: f64| clocks.iter().flatten().any(|&clock| header.columns[clock].seconds_per_unit == seconds);
    let ignores_time_unit = hints.time_unit.is_some_and(|unit| !has_unit(unit.seconds()));
    let notes = header.notes.iter().cloned().map(crate::Note::from).collect();
    let mut log = Log { file: file.into(), notes, ignores_time_unit, ..Log::default() };
    if clocks.is_empty() {
        clocks.push(None);
    }
    for &time in &clocks {
        let clock = time.map(|time| &header.columns[time]);
        let info = TableInfo {
            file: file.into(),
            name: clock.map_or("the rows".into(), |clock| clock.name.clone()),
            rows: None,
            timing: clock.and_then(|clock| clock.timing).unwrap_or(Timing::Rows),
            can_grow: true,
            is_read_once,
        };
        log.tables.push(Arc::new(CsvTable { info, origin: origin.clone(), header: header.clone(), time }));
    }
    for (index, column) in
        header.columns.iter().enumerate().filter(|(_, column)| !column.is_time() && !column.name.is_empty())
    {
        log.signals.push(Signal {
            aliases: vec![
                column.name.clone(),
                column.heading.clone(),
                format!("{} (column {})", column.name, index + 1),
            ],
            variable: format!("column{}", index + 1),
            // A time column serves those to its right, up to the next.
            table: clocks.iter().rposition(|&time| time < Some(index)).unwrap_or(0),
            columns: column.elements.clone().unwrap_or(index..index + 1).collect(),
            shape: column.elements.iter().map(ExactSizeIterator::len).collect(),
            is_text: column.is_text,
            unit: column.unit.clone(),
            ..Signal::default()
        });
    }
    log
}

struct CsvTable {
    info: TableInfo,
    origin: Arc<Origin>,
    header: Arc<Header>,
    time: Option<usize>,
}

impl Table for CsvTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let input = self.origin.open(reading.growth.clone()).map_err(|error| error.in_file(&self.info.file))?;
        let parser = piece::Parser::new(self.header.clone(), self.time, reading);
        Ok(Box::new(rows::Rows::new(&self.info.file, input, parser)))
    }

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
