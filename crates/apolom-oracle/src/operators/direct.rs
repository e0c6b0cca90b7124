//! Operators whose window or frozen values differ from instant to instant. Each instant is worked out by the
//! definitions, over the buffers of the parts that do not differ, and only where its guard needs it.

use apolom_spec::{Bound, Graph, Id, Node, Reach, UNKNOWN};

use super::{Context, Operator, TURN};
use crate::buffer::{Buffer, Instant};
use crate::definitions::{Definitions, Pending};

#[derive(Debug, Clone)]
pub struct Direct {
    id: Id,
    guard: Option<Id>,
    /// Sorted.
    leaves: Vec<Id>,
    /// How many instants it can look back, if there is a limit.
    memory: Option<Instant>,
    /// An instant that had to wait is tried again only when twice as much is known, which keeps the cost linear.
    retry_at: Instant,
}

impl Direct {
    pub fn operator(graph: &Graph, id: Id) -> (Operator, Vec<Id>) {
        let (guard, body) =
            if let Node::Guarded(guard, body) = graph.node(id) { (Some(guard), body) } else { (None, id) };
        let (mut leaves, mut memory, mut stack) = (Vec::from_iter(guard), Some(0), vec![body]);
        let mut seen = std::collections::HashSet::new();
        while let Some(inner) = stack.pop() {
            let node = graph.node(inner);
            let back = match node {
                Node::Shift(_, from, _) => from,
                Node::Reach(Reach { window, .. })
                | Node::Best(Reach { window, .. })
                | Node::Aggregate(_, _, window, _) => window.from,
                Node::Latch(..) => Bound::RunStart,
                _ => Bound::NOW,
            };
            memory = match back {
                Bound::Steps(steps) => memory.and_then(|memory: Instant| memory.checked_sub(steps.min(0))),
                _ => memory.filter(|_| !back.may_be_past()),
            };
            for (operand, _) in node
                .operands()
                .into_iter()
                .filter(|(operand, _)| seen.insert(*operand) && graph.constant(*operand).is_none())
            {
                if graph.free_scopes(operand).is_empty() && !graph.is_direct(operand) {
                    leaves.push(operand)
                } else {
                    stack.push(operand)
                }
            }
        }
        leaves.sort_unstable();
        (Operator::Direct(Self { id: body, guard, leaves: leaves.clone(), memory, retry_at: 0 }), leaves)
    }

    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        let known = |id: Id, now: Instant| {
            let buffer = self.leaves.binary_search(&id).ok().map(|_| context.buffer(id))?;
            let value = || {
                if context.graph.is_condition(id) {
                    buffer.truths.level(now) as f64 / 2.0
                } else {
                    buffer.numbers.get(now)
                }
            };
            Some(if now < buffer.end() { Ok(value()) } else { Err(Pending) })
        };
        let mut definitions =
            Definitions { graph: context.graph, timeline: context.timeline, known, scopes: Vec::new() };
        let (ready, is_condition) = (context.ready(self.leaves.iter().copied()), context.graph.is_condition(self.id));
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
        self.memory.map_or(0, |memory| out.end() - memory)
    }
}
