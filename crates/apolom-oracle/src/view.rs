//! Recording some of a requirement's nodes over part of the run, for a plot.

use std::ops::RangeInclusive;

use apolom_spec::Id;
use apolom_trace::Envelope;

use crate::buffer::Instant;
use crate::operators::Context;
use crate::timeline::gallop;

#[derive(Clone, Debug)]
pub struct View {
    /// Its place in the program's requirements.
    pub requirement: usize,
    /// Only what lies in both is recorded.
    pub instants: RangeInclusive<u64>,
    pub times: RangeInclusive<f64>,
    /// They must read only the requirement's inputs. A condition is recorded as 0, 0.5 for unknown, or 1.
    pub nodes: Vec<Id>,
}

impl View {
    pub(crate) fn record(&self, context: Context, from: Instant, to: Instant, envelopes: &mut Vec<Envelope>) {
        let (time, bound) = (&context.timeline.time, |instant: u64| instant.clamp(from as u64, to as u64) as Instant);
        let range = bound(*self.instants.start())..bound(self.instants.end().saturating_add(1));
        let range = gallop(range.clone(), from, |at| time.get(at) >= *self.times.start())..gallop(range, to, |at| {
            time.get(at) > *self.times.end()
        });
        envelopes.resize_with(self.nodes.len(), Envelope::default);
        for (&id, envelope) in self.nodes.iter().zip(envelopes) {
            let (buffer, is_condition) = (context.buffer(id), context.graph.is_condition(id));
            let value = |at| if is_condition { buffer.truths.level(at) as f64 / 2.0 } else { buffer.numbers.get(at) };
            range.clone().for_each(|at| envelope.add(time.get(at), value(at)));
        }
    }
}
