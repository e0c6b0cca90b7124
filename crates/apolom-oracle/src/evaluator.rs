//! Runs the operators of some nodes over instants as they arrive, keeping only what may still be read.

use std::collections::BTreeMap;
use std::sync::Arc;

use apolom_spec::{Graph, Id, Node};
use apolom_trace::Rows;

use crate::buffer::{Buffer, Instant};
use crate::operators::{Context, Operator, TURN};
use crate::timeline::{Ending, Timeline};

const CACHED_VALUES: usize = 1 << 14;
const LEAST_PORTION: usize = 1024;

#[derive(Clone)]
struct Step {
    id: Id,
    operator: Operator,
    /// The slots of its operands.
    reads: Vec<usize>,
}

#[derive(Clone)]
pub struct Evaluator<'a> {
    graph: &'a Graph,
    timeline: Timeline,
    steps: Vec<Step>,
    buffers: Vec<Buffer>,
    slots: Arc<[Option<u32>]>,
    /// For each column of the rows, the slot that it fills.
    inputs: Vec<usize>,
    roots: Vec<usize>,
    needed_from: Vec<Instant>,
    /// How many instants are fed at a turn, so that all the buffers stay in the cache together.
    portion: usize,
}

/// Reads results after each turn, and returns the earliest instant that it will read again.
pub type Reader<'r> = &'r mut dyn FnMut(Context) -> Instant;

impl<'a> Evaluator<'a> {
    /// `inputs` are the nodes that the columns of the rows stand for.
    pub fn new(graph: &'a Graph, roots: &[Id], inputs: &[Id], is_revisited: bool) -> Self {
        let (mut operators, mut stack) = (BTreeMap::new(), [roots, inputs].concat());
        while let Some(id) = stack.pop() {
            operators.entry(id).or_insert_with(|| {
                let (operator, reads) = Operator::new(graph, id);
                stack.extend(&reads);
                (operator, reads)
            });
        }
        let mut slots = vec![None; operators.keys().last().map_or(0, |last| last.index() + 1)];
        operators.keys().zip(0..).for_each(|(id, slot)| slots[id.index()] = Some(slot));
        let slots_of = |ids: &[Id]| ids.iter().filter_map(|id| Some(slots[id.index()]? as usize)).collect::<Vec<_>>();
        let steps: Vec<_> = operators
            .into_iter()
            .map(|(id, (operator, reads))| Step { id, operator, reads: slots_of(&reads) })
            .collect();
        let timeline = Timeline::for_nodes(graph, &graph.needed_by(roots.iter().copied()), is_revisited);
        let columns = steps.iter().filter(|step| !graph.is_condition(step.id)).count() + 1;
        Self {
            graph,
            timeline,
            portion: (CACHED_VALUES / columns).next_power_of_two().clamp(LEAST_PORTION, TURN as usize),
            buffers: vec![Buffer::default(); steps.len()],
            needed_from: vec![0; steps.len()],
            inputs: slots_of(inputs),
            roots: slots_of(&[roots, if is_revisited { &[] } else { inputs }].concat()),
            slots: slots.into(),
            steps,
        }
    }

    pub fn count(&self) -> Instant {
        self.timeline.count()
    }

    /// The nodes that a NaN has left unknown somewhere.
    pub fn tainted(&self) -> impl Iterator<Item = Id> {
        self.steps.iter().filter(|step| step.operator.has_met_nan()).map(|step| step.id)
    }

    /// Takes the first `length` of the rows.
    pub fn feed(&mut self, rows: &Rows, length: usize, reader: Reader) {
        for start in (0..length).step_by(self.portion) {
            let range = start..length.min(start + self.portion);
            self.timeline.push(&rows.time[range.clone()], rows.has_single_stamps);
            for (&slot, column) in self.inputs.iter().zip(&rows.columns) {
                self.buffers[slot].numbers.append(&column[range.clone()]);
            }
            // An operator that did less than it may at a turn has done all that it can.
            while self.turn(reader) >= TURN && self.has_backlog() {}
        }
    }

    fn has_backlog(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.end() + TURN <= self.timeline.count())
    }

    pub fn finish(&mut self, ending: Ending, reader: Reader) {
        self.timeline.ending = Some(ending);
        let mut idle_turns = 0;
        // Pairing can work through a turn's triggers without adding to its buffer.
        while self.buffers.iter().any(|buffer| buffer.end() < self.timeline.count())
            && idle_turns <= self.timeline.count() / TURN + 1
        {
            idle_turns = if self.turn(reader) == 0 { idle_turns + 1 } else { 0 };
        }
        self.turn(reader);
    }

    /// Lets every operator advance once, and returns the most that one added.
    fn turn(&mut self, reader: Reader) -> Instant {
        self.needed_from.fill(Instant::MAX);
        let (mut most, mut oldest) = (0, self.timeline.count() - 1);
        for (slot, step) in self.steps.iter_mut().enumerate() {
            let (earlier, later) = self.buffers.split_at_mut(slot);
            let context = Context { graph: self.graph, timeline: &self.timeline, buffers: earlier, slots: &self.slots };
            let (before, progress) = (later[0].end(), later[0].progress());
            let needed = step.operator.advance(context, &mut later[0]);
            step.reads.iter().for_each(|&read| self.needed_from[read] = self.needed_from[read].min(needed));
            most = most
                .max(later[0].end() - before)
                .max((later[0].progress() - progress) / 2)
                .max(Instant::from(later[0].progress() > progress));
            oldest = oldest.min(needed);
        }
        let needed =
            reader(Context { graph: self.graph, timeline: &self.timeline, buffers: &self.buffers, slots: &self.slots });
        self.roots.iter().for_each(|&root| self.needed_from[root] = self.needed_from[root].min(needed));
        self.buffers.iter_mut().zip(&self.needed_from).for_each(|(buffer, &needed)| buffer.keep_from(needed));
        self.timeline.keep_from(oldest.min(needed));
        most
    }
}

/// As [`crate::by_definition`], but streamed in blocks of the sizes given, over and over.
pub fn evaluate_in_blocks(
    graph: &Graph,
    id: Id,
    time: &[f64],
    columns: &[Vec<f64>],
    ending: Ending,
    sizes: &[usize],
) -> Vec<f64> {
    let inputs = graph
        .needed_by([id])
        .into_iter()
        .filter_map(|id| if let Node::Input(index) = graph.node(id) { Some((id, index)) } else { None });
    let (nodes, indices): (Vec<_>, Vec<_>) = inputs.unzip();
    let (mut evaluator, mut values) = (Evaluator::new(graph, &[id], &nodes, false), Vec::new());
    let mut collect = |context: Context| {
        let buffer = context.buffer(id);
        let value =
            |now| if graph.is_condition(id) { buffer.truths.level(now) as f64 / 2.0 } else { buffer.numbers.get(now) };
        values.extend((values.len() as Instant..buffer.end()).map(value));
        buffer.end()
    };
    let (mut start, mut sizes) = (0, sizes.iter().cycle());
    while let Some(size) = sizes.next().filter(|_| start < time.len()) {
        let rows = Rows {
            time: &time[start..],
            columns: indices.iter().map(|&index| &columns[index][start..]).collect(),
            has_single_stamps: false,
        };
        evaluator.feed(&rows, rows.time.len().min(*size), &mut collect);
        start += size;
    }
    evaluator.finish(ending, &mut collect);
    values
}
