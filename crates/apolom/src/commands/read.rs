//! The signals of a run, loaded into memory.

use std::collections::HashMap;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunStatus;
use apolom_trace::{Block, Labels, Progress, Reading, Signal, Table, is_missing};

use crate::context::Cancellation;
use crate::engine::Checked;
use crate::run_logs::Sources;

pub struct Request {
    pub sources: Sources,
    /// An empty list means all.
    pub signals: Vec<String>,
    pub accepts_unfinished: bool,
}

pub struct LoadedSignal {
    pub signal: Signal,
    /// In seconds, or `None` if the rows are only numbered. Signals with the same rows share it.
    pub time: Option<Arc<Vec<f64>>>,
    /// The samples of each element, and then those of each imaginary part. Text comes as indices into `texts`.
    pub elements: Vec<Vec<f64>>,
    pub texts: Vec<String>,
    /// The run went on after these samples.
    pub is_unfinished: bool,
}

pub fn run(request: &Request, cancellation: &Cancellation) -> Result<Checked<Vec<LoadedSignal>>> {
    let logs = request.sources.open(cancellation)?;
    let catalog = &logs.catalog;
    if catalog.signals().is_empty() {
        return logs.why_empty().into();
    }
    if let Some(problem) = logs.unfinished().filter(|_| !request.accepts_unfinished) {
        return problem.help("pass --prefix to read it as far as it goes").into();
    }
    let chosen = request.signals.iter().map(|name| Ok(Signal { name: name.clone(), ..catalog.find(name)? }));
    let chosen = chosen.collect::<Result<Vec<_>>>()?;
    let mut signals = if chosen.is_empty() { catalog.signals().to_vec() } else { chosen };
    signals.sort_by_key(|signal| signal.table);
    let mut loaded = Vec::new();
    for same_table in signals.chunk_by(|left, right| left.table == right.table) {
        loaded.extend(load(&*catalog.tables[same_table[0].table], same_table)?);
    }
    let is_unfinished =
        logs.unfinished().is_some() || logs.records.iter().any(|record| record.status != RunStatus::Finished);
    for signal in &mut loaded {
        signal.is_unfinished = is_unfinished;
    }
    let warnings = logs.warnings(signals.iter().map(|signal| signal.table)).into_iter().chain(logs.unit_guesses());
    Ok(Checked { report: loaded, warnings: warnings.map(Diagnostic::warning).collect() })
}

fn columns_of(signal: &Signal) -> impl Iterator<Item = usize> {
    signal.columns.iter().chain(signal.imaginary.iter().flatten()).copied()
}

fn load(table: &dyn Table, signals: &[Signal]) -> Result<Vec<LoadedSignal>> {
    let mut columns: Vec<_> = signals.iter().flat_map(columns_of).collect();
    columns.sort_unstable();
    columns.dedup();
    let reading = Reading { columns, ..Reading::default() };
    let mut stream = apolom_trace::open(table, &reading)?;
    let mut block = Block::default();
    let mut time = Vec::new();
    let mut elements: Vec<_> = signals.iter().map(|signal| vec![Vec::new(); columns_of(signal).count()]).collect();
    while stream.read(&mut block)? == Progress::Rows {
        time.extend(&block.time);
        for (column, values) in signals.iter().flat_map(columns_of).zip(elements.iter_mut().flatten()) {
            values.extend(&block.columns[reading.columns.partition_point(|&other| other < column)]);
        }
    }
    let time = table.info().is_timed().then(|| Arc::new(time));
    let mut loaded = Vec::new();
    for (signal, elements) in signals.iter().cloned().zip(elements) {
        let mut one = LoadedSignal { signal, time: time.clone(), elements, texts: Vec::new(), is_unfinished: false };
        one.drop_gaps();
        if one.signal.is_text {
            one.index_texts(&reading.labels);
        }
        loaded.push(one);
    }
    Ok(loaded)
}

impl LoadedSignal {
    /// Leaves out the rows in which no element has a sample. Without time, that would shift the others.
    fn drop_gaps(&mut self) {
        let Some(time) = &self.time else { return };
        let has_sample = |row: usize| self.elements.iter().any(|values| !is_missing(values[row]));
        if (0..time.len()).all(has_sample) {
            return;
        }
        let rows: Vec<_> = (0..time.len()).filter(|&row| has_sample(row)).collect();
        let picked = |values: &Vec<f64>| Vec::from_iter(rows.iter().map(|&row| values[row]));
        self.time = Some(Arc::new(picked(time)));
        self.elements = self.elements.iter().map(picked).collect();
    }

    fn index_texts(&mut self, labels: &Labels) {
        let mut indices = HashMap::new();
        for value in self.elements.iter_mut().flatten() {
            *value = *indices.entry(value.to_bits()).or_insert_with(|| {
                self.texts.push(labels.text(*value).unwrap_or_default());
                (self.texts.len() - 1) as f64
            });
        }
    }
}
