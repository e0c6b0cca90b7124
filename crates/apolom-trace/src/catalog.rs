//! The signals of one run, and finding one by the name that a user gives.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use apolom_diag::Diagnostic;

use crate::Table;

#[derive(Debug, Clone, Default)]
pub struct Signal {
    pub name: String,
    /// Other names that find it, unless another signal has them too.
    pub aliases: Vec<String>,
    /// Where the signal is in its file, as MATLAB would write it.
    pub variable: String,
    pub table: usize,
    /// The table's column for each element, in MATLAB's column-major order.
    pub columns: Vec<usize>,
    pub imaginary: Option<Vec<usize>>,
    /// The dimensions of one sample. Empty for a scalar.
    pub shape: Vec<usize>,
    pub is_text: bool,
    pub unit: Option<String>,
}

#[derive(Default, Clone)]
pub struct Catalog {
    pub tables: Vec<Arc<dyn Table>>,
    signals: Vec<Signal>,
    by_name: HashMap<String, usize>,
    /// Names that several files have, with the error for using one.
    refused: BTreeMap<String, Diagnostic>,
}

/// Which element of `whole` a column is, by its name.
fn index_by_name(whole: &str, column: &str) -> Option<Vec<usize>> {
    let rest = column.strip_prefix(whole)?;
    let indices = match rest.strip_prefix('_') {
        Some(indices) => indices,
        None => rest.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?,
    };
    indices.split([',', '_']).map(|index| index.trim().parse().ok()).collect()
}

/// Which element of `whole` a signal is. Only a scalar can be one.
fn index_in(whole: &str, signal: &Signal) -> Option<Vec<usize>> {
    if signal.columns.len() == 1 { index_by_name(whole, &signal.name) } else { None }
}

impl Signal {
    /// `v` for a column such as `v(2)` or `v_2`, and `m` for `m[1,2]`.
    pub fn name_of_whole(&self) -> Option<&str> {
        let stem = self.name.trim_end_matches(|c: char| c.is_ascii_digit() || "_()[], ".contains(c));
        // The name of the whole may itself end in digits.
        let index_starts = self.name[stem.len()..].match_indices(['_', '(', '[']);
        let mut candidates = index_starts.map(|(offset, _)| &self.name[..stem.len() + offset]);
        candidates.find(|whole| index_in(whole, self).is_some())
    }
}

/// A scalar signal that its name marks as an element of an array.
struct Element<'a> {
    /// Counted from 1, with one number for each dimension.
    index: Vec<usize>,
    signal: &'a Signal,
}

impl Catalog {
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    pub fn file_of(&self, signal: &Signal) -> &str {
        &self.tables[signal.table].info().file
    }

    /// Adds a signal. If its name is taken, the error is the signal that has it.
    pub fn add(&mut self, signal: Signal) -> Result<(), &Signal> {
        if let Some(&earlier) = self.by_name.get(&signal.name) {
            return Err(&self.signals[earlier]);
        }
        self.by_name.insert(signal.name.clone(), self.signals.len());
        self.signals.push(signal);
        Ok(())
    }

    /// Makes `find` give `problem` for this name.
    pub fn refuse(&mut self, name: String, problem: Diagnostic) {
        self.refused.insert(name, problem);
    }

    /// Takes out the signals that have one of these names.
    pub fn remove(&mut self, is_removed: impl Fn(&str) -> bool) {
        self.signals.retain(|signal| !is_removed(&signal.name));
        self.refused.retain(|name, _| !is_removed(name));
        self.by_name = self.signals.iter().enumerate().map(|(index, signal)| (signal.name.clone(), index)).collect();
    }

    /// Whether a signal has exactly this name, or the name is refused. Unlike `find`, it ignores aliases and parts.
    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.refused.contains_key(name)
    }

    /// Whether the name is that of a signal, also if it is ambiguous or refused.
    pub fn may_mean_signal(&self, name: &str) -> bool {
        self.has(name) || self.by_alias(name).is_err() || self.find(name).is_ok()
    }

    fn named(&self, name: &str) -> Option<&Signal> {
        self.by_name.get(name).map(|&index| &self.signals[index])
    }

    pub fn find(&self, name: &str) -> Result<Signal, Diagnostic> {
        if let Some(signal) = self.named(name) {
            return Ok(signal.clone());
        }
        let is_part = |refused: &str| refused == name || index_by_name(name, refused).is_some();
        if let Some((_, problem)) = self.refused.iter().find(|(refused, _)| is_part(refused)) {
            return Err(problem.clone());
        }
        if let Some(signal) = self.by_alias(name)? {
            return Ok(signal.clone());
        }
        self.check_elements_count_from_one(name)?;
        self.complex_part(name).or_else(|| self.array_of_columns(name)).ok_or_else(|| self.no_such_signal(name))
    }

    /// The signal with this alias or variable, if there is one. It is an error if there are several.
    fn by_alias(&self, name: &str) -> Result<Option<&Signal>, Diagnostic> {
        const MOST_CHOICES: usize = 6;
        let has_alias = |signal: &&Signal| signal.variable == name || signal.aliases.iter().any(|alias| alias == name);
        let found: Vec<_> = self.signals.iter().filter(has_alias).take(MOST_CHOICES).collect();
        if found.len() <= 1 {
            return Ok(found.first().copied());
        }
        let choices: Vec<_> = found.iter().map(|signal| format!("`{}`", signal.name)).collect();
        Err(Diagnostic::error(format!("several signals go by `{name}`"))
            .help(format!("choose one: {}", choices.join(", "))))
    }

    fn elements_of(&self, name: &str) -> impl Iterator<Item = Element<'_>> {
        self.signals.iter().filter_map(move |signal| Some(Element { index: index_in(name, signal)?, signal }))
    }

    fn check_elements_count_from_one(&self, name: &str) -> Result<(), Diagnostic> {
        let Some(zeroth) = self.elements_of(name).find(|element| element.index.contains(&0)) else { return Ok(()) };
        let example = &zeroth.signal.name;
        Err(Diagnostic::error(format!("the columns of `{name}` count from 0, and a spec's elements from 1"))
            .help(format!("name each column in backticks, as `{example}`, or number the columns from 1")))
    }

    /// The real or imaginary part of a complex signal `z`, for the name `z.re` or `z.im`.
    fn complex_part(&self, name: &str) -> Option<Signal> {
        let (whole, part) = name.rsplit_once('.').filter(|(_, part)| matches!(*part, "re" | "im"))?;
        let mut signal = self.find(whole).ok()?;
        let imaginary = signal.imaginary.take()?;
        let columns = if part == "re" { signal.columns } else { imaginary };
        Some(Signal { name: name.into(), columns, ..signal })
    }

    /// A vector or matrix that a table spreads over columns such as `v_1`, `v(1)` or `m[1,2]`.
    fn array_of_columns(&self, name: &str) -> Option<Signal> {
        let mut elements: Vec<_> = self.elements_of(name).collect();
        // Sorts in MATLAB's column-major order. The index of the last element is then the shape.
        elements.sort_by(|a, b| a.index.iter().rev().cmp(b.index.iter().rev()));
        elements.dedup_by(|a, b| a.index == b.index);
        let last = elements.last()?;
        let shape = &last.index;
        let fits = |element: &Element| {
            element.signal.table == last.signal.table
                && element.signal.is_text == last.signal.is_text
                && element.index.len() == shape.len()
                && element.index.iter().zip(shape).all(|(position, length)| position <= length)
        };
        let size = shape.iter().try_fold(1usize, |size, &length| size.checked_mul(length))?;
        if size != elements.len() || elements.len() < 2 || !elements.iter().all(fits) {
            return None;
        }
        let columns = elements.iter().map(|element| element.signal.columns[0]).collect();
        Some(Signal { name: name.into(), columns, shape: shape.clone(), ..last.signal.clone() })
    }

    fn no_such_signal(&self, name: &str) -> Diagnostic {
        let names = || self.signals.iter().map(|signal| signal.name.as_str());
        let is_leaf = |other: &&str| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
        let leaves: Vec<_> = names().filter(is_leaf).take(4).collect();
        if !leaves.is_empty() {
            return Diagnostic::error(format!("`{name}` is a bus"))
                .help(format!("name a leaf, such as `{}`", leaves.join("`, `")));
        }
        let aliases = self.signals.iter().flat_map(|signal| signal.aliases.iter().map(String::as_str));
        Diagnostic::error(format!("the logs hold no signal `{name}`"))
            .suggest(name, names().chain(aliases))
            .help("`apolom logs LOG` lists the signals")
    }
}
