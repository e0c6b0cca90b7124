//! The nth instant from now at which a condition holds.

use std::collections::VecDeque;

use apolom_spec::{Binary, Nth};

use crate::buffer::{Bits, Numbers, Plane};
use crate::context::{Context, MOST_PER_TURN};
use crate::fallbacks::none_found;
use crate::instant::Instant;

#[derive(Debug, Clone)]
pub struct NthInstant {
    nth: Nth,
    /// The instants ahead at which the operand holds, as many as are needed.
    found: VecDeque<Instant>,
    /// The operand has been searched before this instant.
    scanned: Instant,
}

impl NthInstant {
    pub fn new(nth: Nth) -> Self {
        Self { nth, found: VecDeque::new(), scanned: 0 }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let operand = context.truths(self.nth.operand);
        // The count is always constant here, since a computed one goes to `Direct`.
        let count = context.graph.constant(self.nth.count).unwrap_or(1.0) as usize;
        let holds = operand.plane(if self.nth.counts_unknown { Plane::Possible } else { Plane::Sure });
        let known = operand.end();
        let limit = known.min(out.end() + MOST_PER_TURN);
        while out.end() < limit {
            let now = out.end();
            if count == 1 && self.found.is_empty() && self.scanned == now && holds.get(now) {
                // For as long as the operand holds, each instant is its own answer.
                self.scanned = holds.find(false, now, limit);
                out.values.extend((now..self.scanned).map(|at| at as f64));
                continue;
            }
            self.scan_ahead(holds, count, known);
            let (answer, valid_until) = match self.found.get(count - 1) {
                Some(&nth) => (nth as f64, self.found[0] + 1),
                None if context.is_complete(known) => (none_found(self.nth.edge, context.timeline), limit),
                None if now + self.nth.cap <= known => (f64::INFINITY, known - self.nth.cap + 1),
                None => break,
            };
            let capped = |at: Instant| Binary::Min.apply(answer, (at + self.nth.cap) as f64);
            out.values.extend((now..valid_until.min(limit)).map(capped));
            self.found.pop_front_if(|first| *first < out.end());
        }
        self.scanned
    }

    /// Goes on until `count` instants are found, or nothing more is known.
    #[inline(always)]
    fn scan_ahead(&mut self, holds: &Bits, count: usize, known: Instant) {
        while self.found.len() < count && self.scanned < known {
            let next = holds.find(true, self.scanned, known);
            if next < known {
                self.found.push_back(next);
            }
            self.scanned = known.min(next + 1);
        }
    }
}
