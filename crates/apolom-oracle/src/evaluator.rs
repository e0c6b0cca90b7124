//! Runs the operators of some nodes over instants as they arrive, keeping only what may still be read.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use apolom_spec::{Graph, Id};
use apolom_trace::Rows;

use crate::buffer::Buffer;
use crate::context::{Context, MOST_PER_TURN};
use crate::instant::Instant;
use crate::operators::Operator;
use crate::slots::Slots;
use crate::timeline::{Ending, Reporting, Timeline};

/// How many numbers are taken to fit in the processor's cache.
const CACHED_VALUES: usize = 1 << 14;
const LEAST_PORTION: usize = 1024;

#[derive(Clone)]
struct Step {
    id: Id,
    operator: Operator,
    /// The slots of the buffers that the operator reads.
    reads: Vec<usize>,
    /// Nothing reads its results any more.
    is_retired: bool,
}

#[derive(Clone)]
pub struct Evaluator<'a> {
    graph: &'a Graph,
    timeline: Timeline,
    steps: Vec<Step>,
    /// One for each step. A slot is a place in this list.
    buffers: Vec<Buffer>,
    slots: Arc<Slots>,
    /// For each column of the rows, the slot that it fills.
    inputs: Vec<usize>,
    /// The slots that the consumer of the results reads.
    consumed: Vec<usize>,
    /// By slot: the earliest instant that will be read again.
    needed_from: Vec<Instant>,
    /// How many instants are fed at a turn, so that all the buffers stay in the cache together.
    portion: usize,
}

/// Reads results after each turn, and returns the earliest instant that it will read again.
pub type ResultConsumer<'r> = &'r mut dyn FnMut(Context) -> Instant;

/// The operator of each of these nodes and of all that they read, with the nodes that it reads.
fn operators_for(graph: &Graph, mut waiting: Vec<Id>) -> BTreeMap<Id, (Operator, Vec<Id>)> {
    let mut operators = BTreeMap::new();
    while let Some(id) = waiting.pop() {
        if let Entry::Vacant(entry) = operators.entry(id) {
            let (operator, reads) = Operator::new(graph, id);
            waiting.extend(&reads);
            entry.insert((operator, reads));
        }
    }
    operators
}

impl<'a> Evaluator<'a> {
    /// `inputs` are the nodes that the columns of the rows stand for.
    pub fn new(graph: &'a Graph, roots: &[Id], inputs: &[Id], reporting: Reporting) -> Self {
        let operators = operators_for(graph, [roots, inputs].concat());
        let slots = Slots::new(operators.keys().copied());
        let slots_of = |ids: &[Id]| ids.iter().filter_map(|&id| slots.get(id)).collect::<Vec<_>>();
        let steps: Vec<_> = operators
            .into_iter()
            .map(|(id, (operator, reads))| Step { id, operator, reads: slots_of(&reads), is_retired: false })
            .collect();
        let mut consumed = slots_of(roots);
        if reporting == Reporting::Streamed {
            consumed.extend(slots_of(inputs));
        }
        // The time is a column too.
        let columns = steps.iter().filter(|step| !graph.is_condition(step.id)).count() + 1;
        Self {
            graph,
            timeline: Timeline::for_nodes(graph, &graph.needed_by(roots.iter().copied()), reporting),
            portion: (CACHED_VALUES / columns).next_power_of_two().clamp(LEAST_PORTION, MOST_PER_TURN as usize),
            buffers: vec![Buffer::default(); steps.len()],
            needed_from: vec![0; steps.len()],
            inputs: slots_of(inputs),
            consumed,
            slots: slots.into(),
            steps,
        }
    }

    /// Stops every operator that these roots do not need.
    pub fn retire_all_but(&mut self, roots: impl Iterator<Item = Id>) {
        let mut is_needed = vec![false; self.steps.len()];
        for slot in roots.filter_map(|id| self.slots.get(id)).chain(self.inputs.iter().copied()) {
            is_needed[slot] = true;
        }
        for (slot, step) in self.steps.iter_mut().enumerate().rev() {
            step.is_retired = !is_needed[slot];
            if is_needed[slot] {
                for &read in &step.reads {
                    is_needed[read] = true;
                }
            }
        }
    }

    /// The instant that the slowest operator has got to.
    fn slowest_end(&self) -> Instant {
        let at_work = self.steps.iter().zip(&self.buffers).filter(|(step, _)| !step.is_retired);
        at_work.map(|(_, buffer)| buffer.end()).fold(self.timeline.count(), Instant::min)
    }

    pub fn count(&self) -> Instant {
        self.timeline.count()
    }

    /// The nodes that a NaN has left unknown somewhere.
    pub fn nodes_that_met_nan(&self) -> impl Iterator<Item = Id> {
        self.steps.iter().filter(|step| step.operator.has_met_nan()).map(|step| step.id)
    }

    /// Takes the first `length` of the rows.
    pub fn feed(&mut self, rows: &Rows, length: usize, consumer: ResultConsumer) {
        for start in (0..length).step_by(self.portion) {
            let range = start..length.min(start + self.portion);
            self.timeline.push(&rows.time[range.clone()], rows.has_single_stamps);
            for (&slot, column) in self.inputs.iter().zip(&rows.columns) {
                self.buffers[slot].numbers.append(&column[range.clone()]);
            }
            loop {
                let most_added = self.advance_operators(consumer);
                // An operator that did less than it may at a turn has done all that it can.
                if most_added < MOST_PER_TURN || !self.has_backlog() {
                    break;
                }
            }
        }
    }

    fn has_backlog(&self) -> bool {
        self.slowest_end() + MOST_PER_TURN <= self.timeline.count()
    }

    pub fn finish(&mut self, ending: Ending, consumer: ResultConsumer) {
        self.timeline.ending = Some(ending);
        let count = self.timeline.count();
        // Pairing can work through a turn's triggers without adding to its buffer.
        let most_idle_turns = count / MOST_PER_TURN + 1;
        let mut idle_turns = 0;
        while self.slowest_end() < count && idle_turns <= most_idle_turns {
            let most_added = self.advance_operators(consumer);
            idle_turns = if most_added == 0 { idle_turns + 1 } else { 0 };
        }
        self.advance_operators(consumer);
    }

    /// Lets every operator advance once, and returns the most instants that any one added.
    fn advance_operators(&mut self, consumer: ResultConsumer) -> Instant {
        self.needed_from.fill(Instant::MAX);
        let mut most_added = 0;
        let mut stamps_needed_from = self.timeline.count() - 1;
        for (slot, step) in self.steps.iter_mut().enumerate().filter(|(_, step)| !step.is_retired) {
            let (earlier, later) = self.buffers.split_at_mut(slot);
            let out = &mut later[0];
            let context = Context { graph: self.graph, timeline: &self.timeline, buffers: earlier, slots: &self.slots };
            let end_before = out.end();
            let progress_before = out.progress();
            let needed = step.operator.advance(context, out);
            note_needed(&mut self.needed_from, &step.reads, needed);
            stamps_needed_from = stamps_needed_from.min(needed);
            // One plane of a condition can grow while its end stands still.
            let progress = out.progress() - progress_before;
            let added = (out.end() - end_before).max(progress / 2).max(Instant::from(progress > 0));
            most_added = most_added.max(added);
        }
        let context =
            Context { graph: self.graph, timeline: &self.timeline, buffers: &self.buffers, slots: &self.slots };
        let needed = consumer(context);
        note_needed(&mut self.needed_from, &self.consumed, needed);
        for (buffer, &needed_from) in self.buffers.iter_mut().zip(&self.needed_from) {
            buffer.keep_from(needed_from);
        }
        self.timeline.keep_from(stamps_needed_from.min(needed));
        most_added
    }
}

/// Notes that these slots will be read again from `at` on.
#[inline]
fn note_needed(needed_from: &mut [Instant], slots: &[usize], at: Instant) {
    for &slot in slots {
        needed_from[slot] = needed_from[slot].min(at);
    }
}
