//! Operators whose window or frozen values differ from instant to instant. Each instant is worked out by the
//! definitions, over the buffers of the parts that do not differ, and only where its guard needs it.

use apolom_spec::{Graph, Id, Node, UNKNOWN};

use crate::buffer::Buffer;
use crate::context::{Context, MOST_PER_TURN};
use crate::definitions::{Definitions, Pending};
use crate::instant::Instant;
use crate::level;
use crate::needs::Needs;

#[derive(Debug, Clone)]
pub struct Direct {
    body: Id,
    guard: Option<Id>,
    is_condition: bool,
    needs: Needs,
    /// An instant that had to wait is tried again only when twice as much is known, which keeps the cost linear.
    retry_at: Instant,
    pub has_met_nan: bool,
}

impl Direct {
    pub fn new(graph: &Graph, id: Id) -> Self {
        let (guard, body) =
            if let Node::Guarded(guard, body) = graph.node(id) { (Some(guard), body) } else { (None, id) };
        let is_condition = graph.is_condition(body);
        Self { body, guard, is_condition, needs: Needs::of(graph, id), retry_at: 0, has_met_nan: false }
    }

    pub fn reads(&self) -> &[Id] {
        &self.needs.leaves
    }

    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        let leaves = &self.needs.leaves;
        let leaf_value = |id: Id, now: Instant| {
            let is_leaf = leaves.binary_search(&id).is_ok();
            is_leaf.then(|| context.value(id, now).ok_or(Pending))
        };
        let mut definitions = Definitions::new(context.graph, context.timeline, leaf_value);
        let ready = context.ready(leaves.iter().copied());
        let limit = context.ready(self.guard).min(out.end() + MOST_PER_TURN);
        while out.end() < limit && (ready >= self.retry_at || context.is_complete(ready)) {
            let now = match self.guard {
                Some(guard) => context.truths(guard).possible.find(true, out.end(), limit),
                None => out.end(),
            };
            self.fill_with_unknown(out, now);
            if now < limit {
                match definitions.work_out(self.body, now) {
                    Ok(value) => self.fill(out, now + 1, value),
                    Err(Pending) => self.retry_at = ready + 1 + (ready - now).max(0),
                }
            }
        }
        self.has_met_nan |= definitions.has_met_nan;
        self.needs.memory.map_or(0, |memory| out.end() - memory)
    }

    #[inline]
    fn fill(&self, out: &mut Buffer, end: Instant, value: f64) {
        if self.is_condition {
            out.truths.fill_to(end, level::from_number(value));
        } else {
            out.numbers.fill_to(end, value);
        }
    }

    #[inline]
    fn fill_with_unknown(&self, out: &mut Buffer, end: Instant) {
        if self.is_condition {
            out.truths.fill_to(end, level::UNKNOWN);
        } else {
            out.numbers.fill_to(end, UNKNOWN);
        }
    }
}
