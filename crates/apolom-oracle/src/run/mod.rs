//! Judging every requirement of a program over the tables of one run.

mod crew;
mod group;
mod reader;
mod relay;
mod revisit;
mod stretches;

use std::collections::BTreeMap;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_spec::{Program, Requirement};
use apolom_trace::{Growth, Labels, Reading, Table};

use crate::{Ending, LeftByNan, Outcome};
use group::Group;
use reader::{Reader, common_rows, read_abreast};
use revisit::revisit;
use stretches::Stretches;

/// More would only wait for memory.
const MOST_CORES: usize = 8;

/// Inside the pool, other runs have the other cores, and readers that use the pool must not wait for us.
pub fn free_cores() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if rayon::current_thread_index().is_some() { 1 } else { cores.min(MOST_CORES) }
}

/// By table, the columns that are read. One that may hold only the text of an enumeration has its signal's name.
type Columns = BTreeMap<usize, BTreeMap<usize, Option<String>>>;

/// Where an input of the program is.
#[derive(Debug, Clone, Copy)]
pub struct Binding {
    pub table: usize,
    pub column: usize,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub ending: Ending,
    pub most_instants: Option<u64>,
    /// How many intervals of each kind are kept for a requirement.
    pub most_violations: usize,
    pub cores: usize,
    pub views: Vec<crate::View>,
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

fn in_order(mut outcomes: Vec<(usize, Outcome)>) -> Vec<Outcome> {
    outcomes.sort_by_key(|&(member, _)| member);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

impl<'a> Run<'a> {
    /// The outcomes, in the order of the program's requirements.
    pub fn judge(&self, watcher: &mut dyn Watcher) -> Result<Vec<Outcome>> {
        let mut outcomes = self.pass(watcher)?;
        let is_read_once = |&input: &usize| self.tables[self.bindings[input].table].info().is_read_once;
        let can_be_traced = |requirement: &Requirement| {
            self.settings.growth.is_none() && !requirement.is_cover && !requirement.inputs.iter().any(is_read_once)
        };
        let suspects: Vec<_> = (0..outcomes.len())
            .filter(|&index| outcomes[index].left_by_nan() == LeftByNan::Untraced)
            .filter(|&index| can_be_traced(&self.program.requirements[index]))
            .collect();
        if suspects.is_empty() || !self.settings.views.is_empty() {
            return Ok(outcomes);
        }
        let program = &self.program.tracing_nan(&suspects);
        let tracing = Run { program, labels: self.labels.clone(), settings: self.settings.clone(), ..*self };
        for (suspect, traced) in suspects.into_iter().zip(tracing.pass(&mut ())?) {
            let found = traced.first_confirmed.map(|first| LeftByNan::Some(traced.confirmed, first));
            outcomes[suspect].nan_trace = Some(found.unwrap_or(LeftByNan::None));
        }
        Ok(outcomes)
    }

    fn pass(&self, watcher: &mut dyn Watcher) -> Result<Vec<Outcome>> {
        let mut by_inputs = BTreeMap::<_, Vec<_>>::new();
        for (member, requirement) in self.program.requirements.iter().enumerate() {
            by_inputs.entry((&requirement.inputs, requirement.events.is_some())).or_default().push(member);
        }
        let mut plans: Vec<_> = by_inputs.into_values().map(|members| (members, false)).collect();
        let (columns, Settings { ending, most_violations, cores, .. }) = (self.columns(), &self.settings);
        let (open, mut may_revisit) =
            (&|| self.open(&columns), self.settings.most_instants.is_none() && self.settings.views.is_empty());
        loop {
            let readers = open()?;
            let rows = common_rows(&readers).filter(|&rows| may_revisit && rows > 0);
            let mut groups = self.groups(&columns, &plans, rows.is_some());
            let stretches = Stretches {
                graph: &self.program.graph,
                groups: &groups,
                open,
                ending: *ending,
                most_violations: *most_violations,
                count: *cores,
            };
            let in_stretches = rows.and_then(|rows| stretches.judge(rows, watcher));
            let is_whole = match self.settings.growth {
                _ if in_stretches.is_some() => true,
                Some(_) => self.follow(readers, &mut groups, watcher)?,
                None => crew::judge(readers, open, &mut groups, *cores, watcher).map(|()| true)?,
            };
            if groups.iter().any(Group::must_restart) {
                plans.iter_mut().zip(&groups).for_each(|(plan, group)| plan.1 |= group.must_merge);
                may_revisit = false;
                continue;
            }
            let shown: Vec<_> = groups.iter().map(|group| group.shown.clone()).collect();
            let mut outcomes = in_stretches
                .map_or_else(|| self.outcomes(groups, if is_whole { *ending } else { Ending::Paused }), in_order);
            for outcome in &mut outcomes {
                outcome.drop_spare_causes();
            }
            if let Some(rows) = rows {
                let mut readers = open()?;
                for ((members, _), (clock, shown)) in plans.iter().zip(shown) {
                    members
                        .iter()
                        .try_for_each(|&member| revisit(&mut outcomes[member], &mut readers, clock, &shown, rows))?;
                }
            }
            return Ok(outcomes);
        }
    }

    fn outcomes(&self, groups: Vec<Group>, ending: Ending) -> Vec<Outcome> {
        in_order(groups.into_iter().flat_map(|group| group.finish(ending)).collect())
    }

    fn open(&self, columns: &Columns) -> Result<Vec<Reader>> {
        let open = |(&table, wanted): (&usize, &BTreeMap<usize, Option<String>>)| {
            let (labels, growth) = (self.labels.clone(), self.settings.growth.clone());
            let enumerated =
                wanted.values().enumerate().filter_map(|(column, name)| Some((column, name.clone()?))).collect();
            Reader::new(
                &*self.tables[table],
                &Reading { columns: wanted.keys().copied().collect(), labels, growth },
                enumerated,
                self.program.graph.tables[0].clone(),
            )
        };
        columns.iter().map(open).collect()
    }

    fn columns(&self) -> Columns {
        let (requirements, mut columns) = (&self.program.requirements, Columns::new());
        for &input in requirements.iter().flat_map(|requirement| &requirement.inputs) {
            let Binding { table, column } = self.bindings[input];
            let signal = &self.program.inputs[input].0.signal;
            let name = columns.entry(table).or_default().entry(column).or_default();
            if self.program.enumerated.contains(signal) {
                *name = Some(signal.clone());
            }
        }
        if requirements.iter().any(|requirement| requirement.inputs.is_empty()) {
            (0..self.tables.len()).for_each(|table| _ = columns.entry(table).or_default());
        }
        columns
    }

    fn groups(&self, columns: &Columns, plans: &[(Vec<usize>, bool)], is_revisited: bool) -> Vec<Group<'a>> {
        let group = |(members, is_merging): &(Vec<usize>, bool)| {
            let inputs = &self.program.requirements[members[0]].inputs;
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
                is_revisited,
            )
        };
        plans.iter().map(group).collect()
    }

    /// Judges each batch as it comes. Says whether it got to the end.
    fn follow(&self, mut readers: Vec<Reader>, groups: &mut [Group], watcher: &mut dyn Watcher) -> Result<bool> {
        let mut ahead = None;
        loop {
            let batches = ahead.take().unwrap_or_else(|| read_abreast(&mut readers, true))?;
            let has_ended = batches.iter().all(|batch| batch.has_ended);
            let is_idle = batches.iter().all(|batch| batch.blocks.is_empty());
            // While rows keep coming, the next are read beside the judging. Such reading never waits for the writer.
            rayon::in_place_scope(|scope| {
                if !is_idle && !has_ended {
                    scope.spawn(|_| ahead = Some(read_abreast(&mut readers, true)));
                }
                groups.iter_mut().for_each(|group| group.take(&batches));
            });
            if has_ended || groups.iter().any(|group| group.must_merge) || !groups.iter().any(Group::wants_more) {
                return Ok(true);
            }
            if watcher.wants_news(is_idle) && !watcher.news(&self.outcomes(groups.to_vec(), Ending::Paused)) {
                return Ok(false);
            }
        }
    }
}
