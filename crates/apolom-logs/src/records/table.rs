//! Records, streamed as a table.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Labels, MISSING, Progress, Reading, Stream, Table, TableInfo};
use encoding_rs::Encoding;
use foldhash::HashMap;

use super::conversion::{Conversion, Converted};
use super::field::Field;

/// About this many bytes of records are decoded at a time, so that they stay in the processor's cache.
const BATCH_BYTES: usize = 256 << 10;
const LABELS_CACHED: usize = 4096;

pub trait RecordSource: Send + Sync {
    fn open(&self) -> Result<Box<dyn Records>>;
}

pub trait Records: Send {
    /// The next records side by side, at most `count` of them. There are none only at the end.
    fn next(&mut self, count: usize) -> Result<&[u8]>;
}

#[derive(Clone)]
pub struct Column {
    pub field: Field,
    pub meaning: Meaning,
    pub validity: Validity,
}

#[derive(Clone)]
pub enum Meaning {
    Number(Arc<Conversion>),
    /// A value that converts to a number has the empty label, and one without meaning has its digits.
    Label(Arc<Conversion>),
    /// The field's bytes are text, which ends at a zero.
    Text(&'static Encoding),
}

#[derive(Clone, Copy)]
pub enum Validity {
    Always,
    Never,
    /// This bit of the record is set where a sample is no measurement.
    UnlessBit(usize),
}

pub struct RecordTable {
    /// Its `rows` must be known.
    pub info: TableInfo,
    pub source: Box<dyn RecordSource>,
    pub record_bytes: usize,
    pub time: Column,
    pub columns: Vec<Column>,
    pub warnings: Vec<String>,
    /// Set once a stream has met an invalid sample.
    pub has_invalid: Arc<AtomicBool>,
}

impl Table for RecordTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let decoder = |column: &Column| Decoder {
            column: column.clone(),
            record_bytes: self.record_bytes,
            labels: reading.labels.clone(),
            codes: HashMap::default(),
        };
        Ok(Box::new(RecordStream {
            records: self.source.open().map_err(|error| error.in_file(&self.info.file))?,
            time: decoder(&self.time),
            columns: reading.columns.iter().map(|&index| decoder(&self.columns[index])).collect(),
            info: self.info.clone(),
            next_row: 0,
            has_invalid: self.has_invalid.clone(),
        }))
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        if self.has_invalid.load(Relaxed) {
            let name = &self.info.name;
            warnings
                .push(format!("samples at stamps of `{name}` are marked invalid; the last valid value holds there"));
        }
        warnings
    }
}

struct RecordStream {
    records: Box<dyn Records>,
    time: Decoder,
    columns: Vec<Decoder>,
    info: TableInfo,
    next_row: u64,
    has_invalid: Arc<AtomicBool>,
}

impl Stream for RecordStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        self.fill(block).map_err(|error| error.in_file(&self.info.file))
    }
}

impl RecordStream {
    fn fill(&mut self, block: &mut Block) -> Result<Progress> {
        let rows_left = self.info.rows.unwrap_or(0) - self.next_row;
        let rows = rows_left.min(Block::rows_for(self.columns.len()) as u64) as usize;
        if rows == 0 {
            return Ok(Progress::Ended);
        }
        block.resize(self.columns.len(), rows);
        let record_bytes = self.time.record_bytes;
        let mut filled = 0;
        while filled < rows {
            let records = self.records.next((rows - filled).min(BATCH_BYTES.div_ceil(record_bytes)))?;
            let batch = filled..filled + records.len() / record_bytes;
            if batch.is_empty() {
                let TableInfo { name, rows, .. } = &self.info;
                let cause = format!("`{name}` ends after {} of its {} samples", self.next_row, rows.unwrap_or(0));
                return Diagnostic::error(format!("the log is unfinished: {cause}")).help("copy the file again").into();
            }
            self.time.decode(records, self.next_row, &mut block.time[batch.clone()])?;
            for (decoder, values) in self.columns.iter_mut().zip(&mut block.columns) {
                block.has_gaps |= decoder.decode(records, self.next_row, &mut values[batch.clone()])?;
            }
            self.next_row += batch.len() as u64;
            filled = batch.end;
        }
        self.has_invalid.fetch_or(block.has_gaps, Relaxed);
        Ok(Progress::Rows)
    }
}

struct Decoder {
    column: Column,
    record_bytes: usize,
    labels: Labels,
    /// The code of the label for each raw value that has come, by its bits.
    codes: HashMap<u64, f64>,
}

impl Decoder {
    /// Returns whether a sample is invalid.
    fn decode(&mut self, records: &[u8], first_row: u64, values: &mut [f64]) -> Result<bool> {
        let Column { field, meaning, validity } = &self.column;
        let code_of = |text: &str| self.labels.code_within_limit(text);
        match meaning {
            Meaning::Number(conversion) => {
                field.read(records, self.record_bytes, first_row, values);
                conversion.apply(values);
            }
            Meaning::Label(conversion) => {
                field.read(records, self.record_bytes, first_row, values);
                for value in values.iter_mut() {
                    if let Some(&code) = self.codes.get(&value.to_bits()) {
                        *value = code;
                        continue;
                    }
                    let code = match conversion.of(*value) {
                        Converted::Text(text) => code_of(text)?,
                        Converted::Number(_) => code_of("")?,
                        Converted::Undefined => code_of(&value.to_string())?,
                    };
                    if self.codes.len() < LABELS_CACHED {
                        self.codes.insert(value.to_bits(), code);
                    }
                    *value = code;
                }
            }
            Meaning::Text(encoding) => {
                for (value, record) in values.iter_mut().zip(records.chunks_exact(self.record_bytes)) {
                    let (text, _) = encoding.decode_without_bom_handling(&record[field.offset..][..field.bytes()]);
                    *value = code_of(text.split('\0').next().unwrap_or_default())?;
                }
            }
        }
        let mut has_invalid = false;
        match *validity {
            Validity::Always => {}
            Validity::Never => {
                values.fill(MISSING);
                has_invalid = true;
            }
            Validity::UnlessBit(bit) => {
                for (value, record) in values.iter_mut().zip(records.chunks_exact(self.record_bytes)) {
                    if record[bit / 8] >> (bit % 8) & 1 == 1 {
                        *value = MISSING;
                        has_invalid = true;
                    }
                }
            }
        }
        Ok(has_invalid)
    }
}
