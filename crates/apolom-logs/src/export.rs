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
struct RowCursor {
    stream: Box<dyn Stream>,
    block: Block,
    next_row: usize,
}

impl RowCursor {
    fn of(catalog: &Catalog, table: usize, columns: Vec<usize>, labels: &Labels) -> Result<Self> {
        let stream = open(&*catalog.tables[table], &Reading { columns, labels: labels.clone(), growth: None })?;
        Ok(Self { stream, block: Block::default(), next_row: 0 })
    }

    /// The time of the next row, or `None` at the end.
    fn peek(&mut self) -> Result<Option<f64>> {
        if self.next_row == self.block.len() {
            self.next_row = 0;
            if self.stream.read(&mut self.block)? != Progress::Rows {
                self.block.time.clear();
            }
        }
        Ok(self.block.time.get(self.next_row).copied())
    }

    /// The values of the next row. `peek` must have found that row first.
    fn take(&mut self) -> impl Iterator<Item = f64> + Clone {
        self.next_row += 1;
        self.block.columns.iter().map(|column| column[self.next_row - 1])
    }
}

/// Puts `'` before text that starts like a formula, since a spreadsheet would run it.
fn escape_formula(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

/// `(2,1)` for the second element of a matrix, and nothing for a scalar.
fn index_suffix(signal: &Signal, element: usize) -> String {
    if signal.columns.len() == 1 {
        return String::new();
    }
    let mut indices = Vec::new();
    let mut stride = 1;
    for length in &signal.shape {
        indices.push((element / stride % length + 1).to_string());
        stride *= length;
    }
    format!("({})", indices.join(","))
}

fn headings(signal: &Signal) -> Vec<String> {
    let parts: &[&str] = if signal.imaginary.is_some() { &[".re", ".im"] } else { &[""] };
    let mut headings = Vec::new();
    for part in parts {
        for element in 0..signal.columns.len() {
            headings.push(escape_formula(&format!("{}{part}{}", signal.name, index_suffix(signal, element))));
        }
    }
    headings
}

/// Neighbouring signals of one table, which are read together.
struct CsvSource {
    rows: RowCursor,
    /// Whether each column holds labels.
    is_text: Vec<bool>,
}

impl CsvSource {
    fn open(catalog: &Catalog, signals: &[Signal], labels: &Labels) -> Result<Self> {
        let mut columns = Vec::new();
        let mut is_text = Vec::new();
        for signal in signals {
            columns.extend(all_columns(signal));
            is_text.resize(columns.len(), signal.is_text);
        }
        Ok(Self { rows: RowCursor::of(catalog, signals[0].table, columns, labels)?, is_text })
    }

    fn take_cells(&mut self, labels: &Labels, record: &mut Vec<String>) {
        for (value, &is_text) in self.rows.take().zip(&self.is_text) {
            if is_missing(value) {
                record.push(String::new());
            } else if is_text && let Some(text) = labels.text(value) {
                record.push(escape_formula(&text));
            } else {
                record.push(format!("{value:?}"));
            }
        }
    }
}

/// Writes one table, with one time column for all signals. A signal's cell is empty where it has no sample.
pub fn export_csv(catalog: &Catalog, signals: &[Signal], out: impl Write) -> Result<()> {
    let labels = Labels::default();
    let mut writer = csv::Writer::from_writer(out);
    let mut sources = Vec::new();
    for signals_of_table in signals.chunk_by(|a, b| a.table == b.table) {
        sources.push(CsvSource::open(catalog, signals_of_table, &labels)?);
    }
    let is_timed = signals.iter().all(|signal| catalog.tables[signal.table].info().is_timed());
    let mut heading = vec![String::from(if is_timed { "time" } else { "row" })];
    heading.extend(signals.iter().flat_map(headings));
    writer.write_record(heading).map_err(unwritable)?;
    loop {
        let next_stamps = sources.iter_mut().map(|source| source.rows.peek()).collect::<Result<Vec<_>>>()?;
        let Some(time) = next_stamps.iter().flatten().copied().reduce(f64::min) else { break };
        let mut record = vec![format!("{time:?}")];
        for (source, stamp) in sources.iter_mut().zip(next_stamps) {
            if stamp == Some(time) {
                source.take_cells(&labels, &mut record);
            } else {
                record.resize(record.len() + source.is_text.len(), String::new());
            }
        }
        writer.write_record(record).map_err(unwritable)?;
    }
    Ok(writer.flush().map_err(unwritable)?)
}

/// MAT v4 with one matrix for each signal, as To File writes it. `variables` are their names in the file.
pub fn export_mat(catalog: &Catalog, signals: &[Signal], variables: &[String], out: impl Write + Seek) -> Result<()> {
    let mut out = BufWriter::new(out);
    for (signal, variable) in signals.iter().zip(variables) {
        check_fits_matrix(catalog, signal)?;
        write_matrix(catalog, signal, variable, &mut out)?;
    }
    Ok(out.flush().map_err(unwritable)?)
}

fn check_fits_matrix(catalog: &Catalog, signal: &Signal) -> Result<()> {
    let name = &signal.name;
    if signal.is_text {
        return Diagnostic::error(format!("`{name}` is text, which a matrix cannot hold"))
            .help("export it to CSV")
            .into();
    }
    if !catalog.tables[signal.table].info().is_timed() {
        return Diagnostic::error(format!("`{name}` has no time, and its row numbers would read as seconds"))
            .help("export it to CSV, or name the time with --time")
            .into();
    }
    Ok(())
}

/// Writes a signal as a matrix with a column for each sample, and time in the first row. The count of samples goes into
/// the header last, once it is known.
fn write_matrix(catalog: &Catalog, signal: &Signal, variable: &str, out: &mut (impl Write + Seek)) -> Result<()> {
    const COLUMN_COUNT_OFFSET: u64 = 8;
    let start = out.stream_position().map_err(unwritable)?;
    let columns: Vec<_> = all_columns(signal).collect();
    out.write_all(&matrix_header(variable, 1 + columns.len() as u32)).map_err(unwritable)?;
    let mut rows = RowCursor::of(catalog, signal.table, columns, &Labels::default())?;
    let mut samples = 0i32;
    while let Some(time) = rows.peek()? {
        let values = rows.take();
        if values.clone().all(is_missing) {
            continue;
        }
        samples = samples.checked_add(1).ok_or_else(|| unwritable("MAT v4 holds at most 2^31 samples"))?;
        out.write_all(&time.to_le_bytes()).map_err(unwritable)?;
        for value in values {
            out.write_all(&value.to_le_bytes()).map_err(unwritable)?;
        }
    }
    out.seek(SeekFrom::Start(start + COLUMN_COUNT_OFFSET)).map_err(unwritable)?;
    out.write_all(&samples.to_le_bytes()).map_err(unwritable)?;
    out.seek(SeekFrom::End(0)).map_err(unwritable)?;
    Ok(())
}

/// The header of a real matrix of little-endian doubles that has no columns yet.
fn matrix_header(variable: &str, rows: u32) -> Vec<u8> {
    let type_code = 0;
    let columns = 0;
    let is_complex = 0;
    let name_length = variable.len() as u32 + 1;
    let words = [type_code, rows, columns, is_complex, name_length].map(u32::to_le_bytes);
    [words.as_flattened(), variable.as_bytes(), &[0]].concat()
}
