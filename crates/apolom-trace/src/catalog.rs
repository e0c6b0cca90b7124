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
    /// Where it is in its file, as MATLAB would write it.
    pub variable: String,
    pub table: usize,
    /// One for each element, column by column as in MATLAB.
    pub columns: Vec<usize>,
    pub imaginary: Option<Vec<usize>>,
    /// Empty for a scalar.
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
    let inside = rest.strip_prefix('_').or_else(|| rest.strip_prefix(['(', '['])?.strip_suffix([')', ']']))?;
    inside.split([',', '_']).map(|index| index.trim().parse().ok()).collect()
}

fn index_in(whole: &str, signal: &Signal) -> Option<Vec<usize>> {
    index_by_name(whole, &signal.name).filter(|_| signal.columns.len() == 1)
}

impl Signal {
    /// `v` for a column such as `v(2)` or `v_2`, and `m` for `m[1,2]`.
    pub fn name_of_whole(&self) -> Option<&str> {
        let whole = self.name.trim_end_matches(|c: char| c.is_ascii_digit() || "_()[], ".contains(c));
        // The name of the whole may itself end in digits.
        let mut ends = self.name[whole.len()..].match_indices(['_', '(', '[']).map(|(at, _)| whole.len() + at);
        ends.find(|&end| index_in(&self.name[..end], self).is_some()).map(|end| &self.name[..end])
    }
}

impl Catalog {
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    pub fn file_of(&self, signal: &Signal) -> &str {
        &self.tables[signal.table].info().file
    }

    /// Gives back the signal that has the name already, if there is one.
    pub fn add(&mut self, signal: Signal) -> Result<(), &Signal> {
        if let Some(&earlier) = self.by_name.get(&signal.name) {
            return Err(&self.signals[earlier]);
        }
        self.by_name.insert(signal.name.clone(), self.signals.len());
        self.signals.push(signal);
        Ok(())
    }

    pub fn refuse(&mut self, name: String, problem: Diagnostic) {
        self.refused.insert(name, problem);
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.refused.contains_key(name)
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
        let aliased = || {
            self.signals
                .iter()
                .filter(|signal| signal.variable == name || signal.aliases.iter().any(|alias| alias == name))
        };
        if let Some(signal) = aliased().next().filter(|_| aliased().count() == 1) {
            return Ok(signal.clone());
        }
        if aliased().next().is_some() {
            let choices: Vec<_> = aliased().take(6).map(|signal| format!("`{}`", signal.name)).collect();
            return Err(Diagnostic::error(format!("several signals go by `{name}`"))
                .help(format!("choose one: {}", choices.join(", "))));
        }
        if let Some(zeroth) =
            self.signals.iter().find(|own| index_in(name, own).is_some_and(|index| index.contains(&0)))
        {
            return Err(Diagnostic::error(format!(
                "the columns of `{name}` count from 0, and a spec's elements from 1"
            ))
            .help(format!("name each column in backticks, as `{}`, or number the columns from 1", zeroth.name)));
        }
        self.complex_part(name).or_else(|| self.gathered(name)).ok_or_else(|| self.missing(name))
    }

    /// `z.re` and `z.im`.
    fn complex_part(&self, name: &str) -> Option<Signal> {
        let (whole, part) = name.rsplit_once('.').filter(|(_, part)| matches!(*part, "re" | "im"))?;
        let mut signal = self.find(whole).ok()?;
        let imaginary = signal.imaginary.take()?;
        Some(Signal { name: name.into(), columns: if part == "re" { signal.columns } else { imaginary }, ..signal })
    }

    /// A vector or matrix that a table spreads over columns such as `v_1`, `v(1)` or `m[1,2]`.
    fn gathered(&self, name: &str) -> Option<Signal> {
        let mut elements: Vec<_> =
            self.signals.iter().filter_map(|signal| Some((index_in(name, signal)?, signal))).collect();
        elements.sort_by(|a, b| a.0.iter().rev().cmp(b.0.iter().rev()));
        elements.dedup_by(|a, b| a.0 == b.0);
        let (shape, last) = elements.last()?.clone();
        let fits = |(index, signal): &(Vec<usize>, &Signal)| {
            signal.table == last.table
                && signal.is_text == last.is_text
                && index.len() == shape.len()
                && index.iter().zip(&shape).all(|(at, length)| at <= length)
        };
        let is_whole = shape.iter().try_fold(1usize, |size, &length| size.checked_mul(length)) == Some(elements.len());
        let columns = elements.iter().map(|(_, signal)| signal.columns[0]).collect();
        (is_whole && elements.len() > 1 && elements.iter().all(fits)).then(|| Signal {
            name: name.into(),
            columns,
            shape,
            ..last.clone()
        })
    }

    fn missing(&self, name: &str) -> Diagnostic {
        let names = || self.signals.iter().map(|signal| signal.name.as_str());
        let leaves: Vec<_> =
            names().filter(|leaf| leaf.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'))).take(4).collect();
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
