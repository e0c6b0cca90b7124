//! Giving a log's signals the names and units that a spec uses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Catalog, Progress, Reading, Signal, Stream, Table, TableInfo, is_missing};
use schemars::JsonSchema;
use serde::Deserialize;

/// By the name that the spec uses.
pub type Renamings = BTreeMap<String, Renaming>;

/// The numbers of scaled columns begin here, far above those of any table's own.
const FIRST_SCALED: usize = usize::MAX / 2;

/// A signal of a log: its name, or a table with `from`, `scale` and `offset`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected the name of a signal in quotes, or a table with `from`, and numbers for `scale` and `offset`"
)]
pub enum Renaming {
    From(String),
    Scaled(ScaledSignal),
}

/// The value is `from * scale + offset`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScaledSignal {
    /// The signal in the log. By default, that of the same name.
    from: Option<String>,
    /// By default, 1.
    scale: Option<f64>,
    /// By default, 0.
    offset: Option<f64>,
}

#[derive(Clone, Copy)]
struct ScaledColumn {
    source: usize,
    scale: f64,
    offset: f64,
}

/// A name whose source is missing or cannot be scaled is refused where it is used, so logs that lack some signals can
/// share one list. It never falls back on the log's own signal of that name.
pub fn rename(catalog: &mut Catalog, renamings: &Renamings) {
    let near_misses = near_misses(catalog, renamings);
    let mut scaled_by_table = BTreeMap::new();
    let renamed: Vec<_> = renamings
        .iter()
        .map(|(name, renaming)| (name, renamed(catalog, name, renaming, &mut scaled_by_table)))
        .collect();
    if !renamed.is_empty() {
        catalog.remove(|name| renamings.contains_key(name) || near_misses.contains_key(name));
    }
    for (name, problem) in near_misses {
        catalog.refuse(name, problem);
    }
    for (name, signal) in renamed {
        match signal {
            Ok(signal) => _ = catalog.add(signal),
            Err(problem) => catalog.refuse(name.clone(), problem.help(format!("that is what `signals.{name}` names"))),
        }
    }
    for (table, scaled) in scaled_by_table {
        catalog.tables[table] = Arc::new(ScaledTable { inner: catalog.tables[table].clone(), scaled });
    }
}

impl Renaming {
    /// The signal that it changes the values of, if it names one.
    pub fn scaled_source(&self) -> Option<&str> {
        match self {
            Self::From(_) => None,
            Self::Scaled(scaled) => {
                scaled.from.as_deref().filter(|_| scaled.scale.is_some() || scaled.offset.is_some())
            }
        }
    }

    fn is_in_place(&self) -> bool {
        matches!(self, Self::Scaled(ScaledSignal { from: None, .. }))
    }
}

/// The log's names that an entry was likely meant for and does not cover. They would be judged unscaled, so each has an
/// error.
fn near_misses(catalog: &Catalog, renamings: &Renamings) -> BTreeMap<String, Diagnostic> {
    let mut misses = BTreeMap::new();
    for (entry, renaming) in renamings {
        for name in names_meant_by(catalog, entry, renaming) {
            if !renamings.contains_key(name) {
                let problem = Diagnostic::error(format!("`signals` has an entry for `{entry}`, and none for `{name}`"));
                let cure =
                    format!("spell the entry as the spec does; to read it as it is, add \"{name}\" = \"{name}\"");
                misses.insert(name.clone(), problem.help(cure));
            }
        }
    }
    misses
}

/// If the log has the entry's signal, its other names where the entry scales it in place. If not, the names that differ
/// from the entry only in letter case, and its elements.
fn names_meant_by<'a>(catalog: &'a Catalog, entry: &str, renaming: &Renaming) -> Vec<&'a String> {
    let names_of = |signal: &'a Signal| [&signal.name].into_iter().chain(&signal.aliases);
    let signals = catalog.signals().iter();
    let is_scaled_in_place = renaming.is_in_place() || renaming.scaled_source() == Some(entry);
    let is_element = |name: &str| name.strip_prefix(entry).is_some_and(|rest| rest.starts_with('.'));
    let is_like_entry = |name: &&String| name.eq_ignore_ascii_case(entry) || is_element(name);
    match catalog.find(entry) {
        Ok(found) if is_scaled_in_place => {
            signals.filter(|signal| signal.name == found.name).flat_map(names_of).collect()
        }
        Ok(_) => Vec::new(),
        Err(_) => signals.flat_map(names_of).filter(is_like_entry).collect(),
    }
}

fn renamed(
    catalog: &Catalog,
    name: &str,
    renaming: &Renaming,
    scaled_by_table: &mut BTreeMap<usize, Vec<ScaledColumn>>,
) -> std::result::Result<Signal, Diagnostic> {
    let (from, scale, offset) = match renaming {
        Renaming::From(from) => (from.as_str(), 1.0, 0.0),
        Renaming::Scaled(ScaledSignal { from, scale, offset }) => {
            (from.as_deref().unwrap_or(name), scale.unwrap_or(1.0), offset.unwrap_or(0.0))
        }
    };
    let mut signal = Signal { name: name.into(), aliases: Vec::new(), variable: name.into(), ..catalog.find(from)? };
    if scale == 1.0 && offset == 0.0 {
        return Ok(signal);
    }
    if signal.is_text || signal.imaginary.is_some() {
        return Err(Diagnostic::error(format!("`{from}` holds no real numbers, so it cannot be scaled")));
    }
    if !scale.is_normal() || !offset.is_finite() {
        return Err(Diagnostic::error(format!("`{from}` needs a finite scale other than 0, and a finite offset")));
    }
    let scaled = scaled_by_table.entry(signal.table).or_default();
    for column in &mut signal.columns {
        scaled.push(ScaledColumn { source: *column, scale, offset });
        *column = FIRST_SCALED + scaled.len() - 1;
    }
    Ok(Signal { unit: None, ..signal })
}

/// A table with more columns. Those share its rows, so they are judged at the same instants as their sources.
struct ScaledTable {
    inner: Arc<dyn Table>,
    scaled: Vec<ScaledColumn>,
}

impl Table for ScaledTable {
    fn info(&self) -> &TableInfo {
        self.inner.info()
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let describe = |&column: &usize| match column.checked_sub(FIRST_SCALED) {
            Some(index) => self.scaled[index],
            None => ScaledColumn { source: column, scale: 1.0, offset: 0.0 },
        };
        let mut wanted: Vec<_> = reading.columns.iter().map(describe).collect();
        let mut sources: Vec<_> = wanted.iter().map(|column| column.source).collect();
        sources.sort_unstable();
        sources.dedup();
        for column in &mut wanted {
            column.source = sources.partition_point(|&source| source < column.source);
        }
        let inner = self.inner.stream(&Reading { columns: sources, ..reading.clone() })?;
        Ok(Box::new(ScaledStream { inner, wanted, sources: Block::default() }))
    }

    fn first_date(&self) -> Option<f64> {
        self.inner.first_date()
    }

    fn warnings(&self) -> Vec<String> {
        self.inner.warnings()
    }
}

struct ScaledStream {
    inner: Box<dyn Stream>,
    /// Each `source` is a place among the columns of `sources`.
    wanted: Vec<ScaledColumn>,
    sources: Block,
}

impl ScaledStream {
    fn scale_into(&mut self, block: &mut Block, progress: Progress) -> Progress {
        if progress != Progress::Rows {
            return progress;
        }
        block.resize(self.wanted.len(), self.sources.len());
        block.time.copy_from_slice(&self.sources.time);
        block.has_gaps = self.sources.has_gaps;
        for (&ScaledColumn { source, scale, offset }, values) in self.wanted.iter().zip(&mut block.columns) {
            for (value, &stored) in values.iter_mut().zip(&self.sources.columns[source]) {
                *value = if is_missing(stored) || (scale == 1.0 && offset == 0.0) {
                    stored
                } else {
                    stored * scale + offset
                };
            }
        }
        progress
    }
}

impl Stream for ScaledStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        let progress = self.inner.read(&mut self.sources)?;
        Ok(self.scale_into(block, progress))
    }

    fn can_seek(&self) -> bool {
        self.inner.can_seek()
    }

    fn read_rows(&mut self, rows: Range<u64>, block: &mut Block) -> Result<Progress> {
        let progress = self.inner.read_rows(rows, &mut self.sources)?;
        Ok(self.scale_into(block, progress))
    }
}
