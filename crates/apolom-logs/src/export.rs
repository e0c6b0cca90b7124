//! Writing chosen signals as CSV or MAT, in forms whose numbers read back exactly.

use std::io::{BufWriter, Seek, SeekFrom, Write};

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Catalog, Labels, Progress, Reading, Signal, Stream, is_missing, open};

fn unwritable(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write the export: {error}")).help("free some space, or write somewhere else")
}

fn all_columns(signal: &Signal) -> impl Iterator<Item = usize> {
    signal.columns.iter().chain(signal.imaginary.iter().flatten()).copied()
}

/// A stream, row by row.
struct Rows {
    stream: Box<dyn Stream>,
    block: Block,
    at: usize,
}

impl Rows {
    fn of(catalog: &Catalog, table: usize, columns: Vec<usize>, labels: &Labels) -> Result<Self> {
        let stream = open(&*catalog.tables[table], &Reading { columns, labels: labels.clone(), growth: None })?;
        Ok(Self { stream, block: Block::default(), at: 0 })
    }

    /// The time of the next row.
    fn peek(&mut self) -> Result<Option<f64>> {
        if self.at == self.block.len() {
            self.at = 0;
            if self.stream.read(&mut self.block)? != Progress::Rows {
                self.block.time.clear();
            }
        }
        Ok(self.block.time.get(self.at).copied())
    }

    fn take(&mut self) -> impl Iterator<Item = f64> + Clone {
        self.at += 1;
        self.block.columns.iter().map(|column| column[self.at - 1])
    }
}

/// Spreadsheets run a cell that starts like a formula.
fn as_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

fn headings(signal: &Signal) -> Vec<String> {
    let index = |element: usize| {
        let strides = signal.shape.iter().scan(1, |stride, length| Some(std::mem::replace(stride, *stride * length)));
        let indices: Vec<_> =
            strides.zip(&signal.shape).map(|(stride, length)| (element / stride % length + 1).to_string()).collect();
        if signal.columns.len() == 1 { String::new() } else { format!("({})", indices.join(",")) }
    };
    let parts: &[&str] = if signal.imaginary.is_some() { &[".re", ".im"] } else { &[""] };
    let elements = |part| {
        (0..signal.columns.len()).map(move |element| as_text(&format!("{}{part}{}", signal.name, index(element))))
    };
    parts.iter().flat_map(elements).collect()
}

/// One time column for all. A signal's cell is empty where it has no sample.
pub fn export_csv(catalog: &Catalog, signals: &[Signal], out: impl Write) -> Result<()> {
    let (labels, mut writer) = (Labels::default(), csv::Writer::from_writer(out));
    let groups: Vec<_> = signals.chunk_by(|a, b| a.table == b.table).collect();
    let open =
        |group: &&[Signal]| Rows::of(catalog, group[0].table, group.iter().flat_map(all_columns).collect(), &labels);
    let mut sources = groups.iter().map(open).collect::<Result<Vec<_>>>()?;
    let is_text: Vec<Vec<_>> =
        groups.iter().map(|group| group.iter().flat_map(|s| all_columns(s).map(|_| s.is_text)).collect()).collect();
    let is_timed = signals.iter().all(|signal| catalog.tables[signal.table].info().is_timed());
    let first = if is_timed { "time" } else { "row" };
    writer.write_record([first.to_owned()].into_iter().chain(signals.iter().flat_map(headings))).map_err(unwritable)?;
    loop {
        let heads = sources.iter_mut().map(Rows::peek).collect::<Result<Vec<_>>>()?;
        let Some(time) = heads.iter().flatten().copied().reduce(f64::min) else { break };
        let mut record = vec![format!("{time:?}")];
        for ((source, head), is_text) in sources.iter_mut().zip(heads).zip(&is_text) {
            let cell = |(value, &is_text): (f64, &bool)| match labels.text(value).filter(|_| is_text) {
                _ if is_missing(value) => String::new(),
                Some(text) => as_text(&text),
                None => format!("{value:?}"),
            };
            if head == Some(time) {
                record.extend(source.take().zip(is_text).map(cell));
            } else {
                record.extend(is_text.iter().map(|_| String::new()));
            }
        }
        writer.write_record(record).map_err(unwritable)?;
    }
    Ok(writer.flush().map_err(unwritable)?)
}

/// MAT v4 with one matrix for each signal, as To File writes it. `variables` are their names in the file.
pub fn export_mat(catalog: &Catalog, signals: &[Signal], variables: &[String], out: impl Write + Seek) -> Result<()> {
    const COLUMN_COUNT_OFFSET: u64 = 8;
    let mut out = BufWriter::new(out);
    for (signal, variable) in signals.iter().zip(variables) {
        if signal.is_text {
            return Diagnostic::error(format!("`{}` is text, which a matrix cannot hold", signal.name))
                .help("export it to CSV")
                .into();
        } else if !catalog.tables[signal.table].info().is_timed() {
            return Diagnostic::error(format!(
                "`{}` has no time, and its row numbers would read as seconds",
                signal.name
            ))
            .help("export it to CSV, or name the time with --time")
            .into();
        }
        let start = out.stream_position().map_err(unwritable)?;
        let header = [0, 1 + all_columns(signal).count() as u32, 0, 0, variable.len() as u32 + 1].map(u32::to_le_bytes);
        out.write_all(&[header.as_flattened(), variable.as_bytes(), &[0]].concat()).map_err(unwritable)?;
        let (mut rows, mut count) =
            (Rows::of(catalog, signal.table, all_columns(signal).collect(), &Labels::default())?, 0i32);
        while let Some(time) = rows.peek()? {
            let values = rows.take();
            if !values.clone().all(is_missing) {
                count = count.checked_add(1).ok_or_else(|| unwritable("MAT v4 holds at most 2^31 samples"))?;
                [time]
                    .into_iter()
                    .chain(values)
                    .try_for_each(|value| out.write_all(&value.to_le_bytes()))
                    .map_err(unwritable)?;
            }
        }
        out.seek(SeekFrom::Start(start + COLUMN_COUNT_OFFSET))
            .and_then(|_| out.write_all(&count.to_le_bytes()))
            .map_err(unwritable)?;
        out.seek(SeekFrom::End(0)).map_err(unwritable)?;
    }
    Ok(out.flush().map_err(unwritable)?)
}
