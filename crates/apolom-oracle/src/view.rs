//! Recording some of a requirement's nodes over part of the run, for a plot.

use std::ops::{Range, RangeInclusive};

use apolom_spec::Id;
use apolom_trace::Envelope;

use crate::context::Context;
use crate::instant::{Instant, gallop};
use crate::timeline::Timeline;

#[derive(Clone, Debug)]
pub struct View {
    /// An index into the program's requirements.
    pub requirement: usize,
    /// An instant is recorded only if it is in this range, and its time is in `times`.
    pub instants: RangeInclusive<u64>,
    pub times: RangeInclusive<f64>,
    /// The nodes to record, which must read only the requirement's inputs. A condition is recorded as 0, 0.5 for
    /// unknown, or 1.
    pub nodes: Vec<Id>,
    /// Record only the first instant at which the first node, a condition, is true.
    pub seeks_truth: bool,
}

impl View {
    pub(crate) fn record(&self, context: Context, from: Instant, to: Instant, envelopes: &mut Vec<Envelope>) {
        let mut visible = self.visible_part(context.timeline, from, to);
        envelopes.resize_with(self.nodes.len(), Envelope::default);
        if self.seeks_truth {
            let is_true = |&at: &Instant| context.truths(self.nodes[0]).sure.get(at);
            let found = if envelopes[0].buckets.is_empty() { visible.find(is_true) } else { None };
            visible = found.map_or(0..0, |at| at..at + 1);
        }
        for (&id, envelope) in self.nodes.iter().zip(envelopes) {
            let buffer = context.buffer(id);
            let is_condition = context.graph.is_condition(id);
            for at in visible.clone() {
                let value = if is_condition { buffer.truths.number(at) } else { buffer.numbers.get(at) };
                envelope.add(context.timeline.time.get(at), value);
            }
        }
    }

    /// The instants of `from..to` that lie in both `instants` and `times`.
    fn visible_part(&self, timeline: &Timeline, from: Instant, to: Instant) -> Range<Instant> {
        let clamp = |instant: u64| instant.clamp(from as u64, to as u64) as Instant;
        let instants = clamp(*self.instants.start())..clamp(self.instants.end().saturating_add(1));
        let start = gallop(instants.clone(), from, |at| timeline.time.get(at) >= *self.times.start());
        let end = gallop(instants, to, |at| timeline.time.get(at) > *self.times.end());
        start..end
    }
}
