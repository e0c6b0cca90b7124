//! Operators whose window or frozen values differ from instant to instant. Each instant is worked out by the
//! definitions, over the buffers of the parts that do not differ, and only where its guard needs it.

use apolom_spec::{Bound, Graph, Id, Node, Reach, UNKNOWN};

use super::{Context, Operator, TURN};
use crate::buffer::{Buffer, Instant};
use crate::definitions::{Definitions, Pending};

/// What such an operator reads.
#[derive(Debug, Clone)]
pub struct Needs {
    /// The nodes whose buffers it reads, sorted.
    pub leaves: Vec<Id>,
    /// How many instants it can look back, if there is a limit.
    pub memory: Option<Instant>,
}

impl Needs {
    pub fn of(graph: &Graph, id: Id) -> Self {
        let mut leaves = Vec::new();
        let mut memory: Option<Instant> = Some(0);
        let mut waiting = vec![id];
        if let Node::Guarded(guard, body) = graph.node(id) {
            leaves.push(guard);
            waiting = vec![body];
        }
        let mut seen = std::collections::HashSet::new();
        while let Some(inner) = waiting.pop() {
            let node = graph.node(inner);
            let back = match node {
                Node::Shift(_, from, _) => from,
                Node::Reach(Reach { window, .. })
                | Node::Best(Reach { window, .. })
                | Node::Aggregate(_, _, window, _)
                | Node::Integral(_, window) => window.from,
                Node::Latch(..) => Bound::RunStart,
                _ => Bound::NOW,
            };
            memory = match back {
                Bound::Steps(steps) => memory.and_then(|memory| memory.checked_sub(steps.min(0))),
                _ => memory.filter(|_| !back.may_be_past()),
            };
            for (operand, _) in node.operands() {
                if !seen.insert(operand) || graph.constant(operand).is_some() {
                    continue;
                }
                if graph.free_scopes(operand).is_empty() && !graph.is_direct(operand) {
                    leaves.push(operand);
                } else {
                    waiting.push(operand);
                }
            }
        }
        leaves.sort_unstable();
        Self { leaves, memory }
    }
}

#[derive(Debug, Clone)]
pub struct Direct {
    id: Id,
    guard: Option<Id>,
    needs: Needs,
    /// An instant that had to wait is tried again only when twice as much is known, which keeps the cost linear.
    retry_at: Instant,
    pub has_met_nan: bool,
}

impl Direct {
    pub fn operator(graph: &Graph, id: Id) -> (Operator, Vec<Id>) {
        let (guard, body) =
            if let Node::Guarded(guard, body) = graph.node(id) { (Some(guard), body) } else { (None, id) };
        let needs = Needs::of(graph, id);
        let leaves = needs.leaves.clone();
        (Operator::Direct(Self { id: body, guard, needs, retry_at: 0, has_met_nan: false }), leaves)
    }

    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        let leaves = &self.needs.leaves;
        let known =
            |id: Id, now: Instant| leaves.binary_search(&id).ok().map(|_| context.value(id, now).ok_or(Pending));
        let mut definitions = Definitions::new(context.graph, context.timeline, known);
        let (ready, is_condition) = (context.ready(leaves.iter().copied()), context.graph.is_condition(self.id));
        let limit = context.ready(self.guard).min(out.end() + TURN);
        let fill = |out: &mut Buffer, end: Instant, value: Option<f64>| match is_condition {
            true => out.truths.fill_to(end, value.map_or(1, |value| (value * 2.0) as usize)),
            false => out
                .numbers
                .values
                .extend(std::iter::repeat_n(value.unwrap_or(UNKNOWN), (end - out.numbers.end()) as usize)),
        };
        while out.end() < limit && (ready >= self.retry_at || context.is_complete(ready)) {
            let now = self.guard.map_or(out.end(), |guard| context.truths(guard).possible.find(true, out.end(), limit));
            fill(out, now, None);
            match (now < limit).then(|| definitions.work_out(self.id, now)) {
                Some(Ok(value)) => fill(out, now + 1, Some(value)),
                Some(Err(Pending)) => self.retry_at = ready + 1 + (ready - now).max(0),
                None => {}
            }
        }
        self.has_met_nan |= definitions.has_met_nan;
        self.needs.memory.map_or(0, |memory| out.end() - memory)
    }
}
