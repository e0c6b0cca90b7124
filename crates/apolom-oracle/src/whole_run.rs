//! One node over a whole run in memory, by either evaluator, so that tests can compare the two.

use apolom_spec::{Graph, Id, Node};
use apolom_trace::Rows;

use crate::context::Context;
use crate::definitions::Definitions;
use crate::evaluator::Evaluator;
use crate::instant::Instant;
use crate::timeline::{Ending, Reporting, Timeline};

/// A node's value at every instant of a whole run, with conditions as 0, 0.5 and 1. `columns` has a column for each
/// input.
pub fn by_definition(graph: &Graph, id: Id, time: &[f64], columns: &[Vec<f64>], ending: Ending) -> Vec<f64> {
    let mut timeline = Timeline::for_nodes(graph, &graph.needed_by([id]), Reporting::Streamed);
    let has_single_stamps = false;
    timeline.push(time, has_single_stamps);
    timeline.ending = Some(ending);
    let input_value = |id, now: Instant| {
        let Node::Input(index) = graph.node(id) else { return None };
        Some(Ok(columns[index][now as usize]))
    };
    let mut definitions = Definitions::new(graph, &timeline, input_value);
    (0..timeline.count()).map_while(|now| definitions.at(id, now).ok()).collect()
}

/// As [`by_definition`], but streamed in blocks whose lengths cycle through `sizes`.
pub fn evaluate_in_blocks(
    graph: &Graph,
    id: Id,
    time: &[f64],
    columns: &[Vec<f64>],
    ending: Ending,
    sizes: &[usize],
) -> Vec<f64> {
    let mut input_nodes = Vec::new();
    let mut input_columns = Vec::new();
    for needed in graph.needed_by([id]) {
        if let Node::Input(index) = graph.node(needed) {
            input_nodes.push(needed);
            input_columns.push(index);
        }
    }
    let mut evaluator = Evaluator::new(graph, &[id], &input_nodes, Reporting::Streamed);
    let mut values = Vec::new();
    let mut collect = |context: Context| {
        while let Some(value) = context.value(id, values.len() as Instant) {
            values.push(value);
        }
        context.buffer(id).end()
    };
    let mut start = 0;
    for &size in sizes.iter().cycle() {
        if start >= time.len() {
            break;
        }
        let rows = Rows {
            time: &time[start..],
            columns: input_columns.iter().map(|&index| &columns[index][start..]).collect(),
            has_single_stamps: false,
        };
        evaluator.feed(&rows, rows.time.len().min(size), &mut collect);
        start += size;
    }
    evaluator.finish(ending, &mut collect);
    values
}
