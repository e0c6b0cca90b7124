//! Judging every requirement of a program over the tables of one run.

mod group;
mod reader;

use std::collections::BTreeMap;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_spec::Program;
use apolom_trace::{Growth, Labels, Reading, Table};
use rayon::prelude::*;

use crate::{Ending, Outcome};
use group::Group;
use reader::{Batch, Reader};

/// Each with the number of its table.
type Readers = Vec<(usize, Reader)>;

/// Where an input of the program is.
#[derive(Debug, Clone, Copy)]
pub struct Binding {
    pub table: usize,
    pub column: usize,
    /// It is text that must all belong to an enumeration.
    pub is_enumerated: bool,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub ending: Ending,
    pub most_instants: Option<u64>,
    /// How many intervals of each kind are kept for a requirement.
    pub most_violations: usize,
    /// Set to follow logs that are still being written.
    pub growth: Option<Growth>,
}

/// Is told how a run is going.
pub trait Watcher: Send {
    /// Rows so far, and in all where that is known.
    fn progress(&mut self, _done: u64, _total: Option<u64>) {}

    /// While following: whether to work out now what is certain. `is_idle` says that no new rows came.
    fn wants_news(&mut self, _is_idle: bool) -> bool {
        false
    }

    /// Each requirement's outcome if the run stopped here, and whether to go on.
    fn news(&mut self, _outcomes: &[Outcome]) -> bool {
        true
    }
}

impl Watcher for () {}

pub struct Run<'a> {
    pub program: &'a Program,
    pub tables: &'a [Arc<dyn Table>],
    /// One for each input of the program.
    pub bindings: &'a [Binding],
    pub labels: Labels,
    pub settings: Settings,
}

impl<'a> Run<'a> {
    /// The outcomes, in the order of the program's requirements.
    pub fn judge(&self, watcher: &mut dyn Watcher) -> Result<Vec<Outcome>> {
        let mut by_inputs = BTreeMap::<_, Vec<_>>::new();
        for (member, requirement) in self.program.requirements.iter().enumerate() {
            by_inputs.entry(&requirement.inputs).or_default().push(member);
        }
        let mut plans: Vec<_> = by_inputs.into_values().map(|members| (members, false)).collect();
        loop {
            let (mut readers, mut groups) = self.open(&plans)?;
            let is_whole = self.stream(&mut readers, &mut groups, watcher)?;
            if groups.iter().any(|group| group.must_merge) {
                plans.iter_mut().zip(&groups).for_each(|(plan, group)| plan.1 |= group.must_merge);
                continue;
            }
            if let Some((input, binding)) =
                groups.iter().find_map(|group| group.unsampled(self.bindings)).filter(|_| is_whole)
            {
                return Diagnostic::error(format!("`{}` has no samples", self.program.inputs[input].0.label))
                    .in_file(&self.tables[binding.table].info().file)
                    .help("an empty log proves nothing; check that the part of the model with this signal ran")
                    .into();
            }
            return Ok(self.outcomes(groups, if is_whole { self.settings.ending } else { Ending::Paused }));
        }
    }

    fn outcomes(&self, groups: Vec<Group>, ending: Ending) -> Vec<Outcome> {
        let mut outcomes: Vec<_> = groups.into_par_iter().flat_map(|group| group.finish(ending)).collect();
        outcomes.sort_by_key(|&(member, _)| member);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn open(&self, plans: &[(Vec<usize>, bool)]) -> Result<(Readers, Vec<Group<'a>>)> {
        let inputs_of = |members: &[usize]| &self.program.requirements[members[0]].inputs;
        let mut columns = BTreeMap::<usize, BTreeMap<usize, Option<String>>>::new();
        for &input in plans.iter().flat_map(|(members, _)| inputs_of(members)) {
            let Binding { table, column, is_enumerated } = self.bindings[input];
            columns
                .entry(table)
                .or_default()
                .insert(column, is_enumerated.then(|| self.program.inputs[input].0.signal.clone()));
        }
        if plans.iter().any(|(members, _)| inputs_of(members).is_empty()) {
            (0..self.tables.len()).for_each(|table| _ = columns.entry(table).or_default());
        }
        let open = |(&table, wanted): (&usize, &BTreeMap<usize, Option<String>>)| {
            let reading = Reading {
                columns: wanted.keys().copied().collect(),
                labels: self.labels.clone(),
                growth: self.settings.growth.clone(),
            };
            let enumerated =
                wanted.values().enumerate().filter_map(|(column, name)| Some((column, name.clone()?))).collect();
            Ok((table, Reader::new(&*self.tables[table], &reading, enumerated)?))
        };
        let group = |(members, is_merging): &(Vec<usize>, bool)| {
            let inputs = inputs_of(members);
            let source = |(reader, (&table, wanted)): (usize, (&usize, &BTreeMap<usize, _>))| {
                let (all, own): (Vec<_>, _) =
                    (wanted.keys().collect(), inputs.iter().filter(|&&input| self.bindings[input].table == table));
                let served: Vec<_> = own
                    .map(|&input| (input, all.partition_point(|&&column| column < self.bindings[input].column)))
                    .collect();
                (!served.is_empty() || inputs.is_empty()).then_some((reader, served))
            };
            Group::new(
                self.program,
                members.clone(),
                columns.iter().enumerate().filter_map(source).collect(),
                &self.settings,
                *is_merging,
            )
        };
        Ok((columns.iter().map(open).collect::<Result<_>>()?, plans.iter().map(group).collect()))
    }

    /// Reads the next batches while the last are being judged. Says whether it got to the end.
    fn stream(&self, readers: &mut [(usize, Reader)], groups: &mut [Group], watcher: &mut dyn Watcher) -> Result<bool> {
        let total = readers.iter().map(|(table, _)| self.tables[*table].info().rows).sum();
        let is_live = self.settings.growth.is_some();
        let mut batches: Vec<_> = readers.iter().map(|_| Batch::default()).collect();
        let mut stream = || {
            loop {
                let is_last = readers.iter().all(|(_, reader)| reader.has_ended);
                let mut judge = |batches: &[Batch]| groups.par_iter_mut().for_each(|group| group.take(batches));
                if is_live {
                    batches = read_abreast(readers, is_live)?;
                    judge(&batches);
                } else {
                    batches = rayon::join(|| read_abreast(readers, is_live), || judge(&batches)).0?;
                }
                watcher.progress(readers.iter().map(|(_, reader)| reader.rows).sum(), total);
                if is_last || groups.iter().any(|group| group.must_merge) || !groups.iter().any(Group::wants_more) {
                    return Ok(true);
                }
                let is_idle =
                    batches.iter().all(|batch| batch.blocks.is_empty()) && !batches.iter().all(|batch| batch.has_ended);
                if is_live
                    && watcher.wants_news(is_idle)
                    && !watcher.news(&self.outcomes(groups.to_vec(), Ending::Paused))
                {
                    return Ok(false);
                }
            }
        };
        // Inside the pool no batch has to wake a thread, but a watcher that waits must not hold one.
        if is_live { stream() } else { rayon::scope(|_| stream()) }
    }
}

/// A table that is a whole batch ahead of the slowest waits, so that none piles up in memory.
fn read_abreast(readers: &mut [(usize, Reader)], is_live: bool) -> Result<Vec<Batch>> {
    let slowest = readers
        .iter()
        .filter(|(_, reader)| !reader.has_ended)
        .map(|(_, reader)| reader.span.1)
        .fold(f64::INFINITY, f64::min);
    let read = |(_, reader): &mut (usize, Reader)| match reader.span.0 <= slowest || is_live {
        true => reader.batch(),
        false => Ok(Batch { blocks: Vec::new(), has_ended: reader.has_ended }),
    };
    readers.par_iter_mut().map(read).collect::<Vec<_>>().into_iter().collect()
}
