//! Operators that fetch one value from another instant.

use std::collections::VecDeque;

use apolom_spec::{Binary, Bound, Id, Nth, Side, UNKNOWN};

use super::{Context, TURN};
use crate::buffer::{Buffer, Instant, Numbers, words};
use crate::definitions::none_found;

#[derive(Debug, Clone)]
pub struct Shift {
    operand: Id,
    by: Bound,
    side: Side,
    /// Where the last value came from.
    source: Instant,
}

impl Shift {
    pub fn new(operand: Id, by: Bound, side: Side) -> Self {
        Self { operand, by, side, source: -1 }
    }

    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        let (timeline, operand, is_condition) =
            (context.timeline, context.buffer(self.operand), context.graph.is_condition(self.operand));
        let (limit, known) = (timeline.count().min(out.end() + TURN), operand.end());
        while out.end() < limit {
            let now = out.end();
            let Some(source) = timeline.locate(now, self.by, self.side, self.source + 1) else { break };
            let is_inside = (0..timeline.count()).contains(&source);
            let length = match self.by {
                _ if is_inside && source >= known => break,
                Bound::Steps(_) if is_inside => (limit - now).min(known - source),
                _ => 1,
            };
            match (is_condition, is_inside) {
                (true, true) => words(source, source + length)
                    .for_each(|(at, count)| out.truths.push(operand.truths.word(at), count)),
                (true, false) => out.truths.fill_to(now + 1, 1),
                (false, true) => out.numbers.append(operand.numbers.slice(source, source + length)),
                (false, false) => out.numbers.values.push(UNKNOWN),
            }
            self.source = source + length - 1;
        }
        // With repeated stamps, the first of them may be looked for again.
        let first = (self.by.may_be_past() && out.end() > 0)
            .then(|| timeline.locate(out.end() - 1, self.by, Side::First, self.source));
        first.flatten().unwrap_or(out.end()).min(out.end()) - 1
    }
}

#[derive(Debug, Clone)]
pub struct NthInstant {
    nth: Nth,
    /// The instants ahead at which the operand holds, as many as are needed.
    found: VecDeque<Instant>,
    scanned: Instant,
}

impl NthInstant {
    pub fn new(nth: Nth) -> Self {
        Self { nth, found: VecDeque::new(), scanned: 0 }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let (operand, count) =
            (context.truths(self.nth.operand), context.graph.constant(self.nth.count).unwrap_or(1.0) as usize);
        let (bits, known) = (operand.plane(self.nth.counts_unknown), operand.end());
        let limit = known.min(out.end() + TURN);
        while out.end() < limit {
            let now = out.end();
            if count == 1 && self.found.is_empty() && self.scanned == now && bits.get(now) {
                self.scanned = bits.find(false, now, limit);
                out.values.extend((now..self.scanned).map(|now| now as f64));
                continue;
            }
            while self.found.len() < count && self.scanned < known {
                let next = bits.find(true, self.scanned, known);
                self.found.extend((next < known).then_some(next));
                self.scanned = known.min(next + 1);
            }
            let (answer, holds_until) = match self.found.get(count - 1) {
                Some(&nth) => (nth as f64, self.found[0] + 1),
                None if context.is_complete(known) => (none_found(self.nth.edge, context.timeline), limit),
                None if now + self.nth.cap <= known => (f64::INFINITY, known - self.nth.cap + 1),
                None => break,
            };
            out.values.extend(
                (now..holds_until.min(limit)).map(|now| Binary::Min.apply(answer, (now + self.nth.cap) as f64)),
            );
            self.found.pop_front_if(|first| *first < out.end());
        }
        self.scanned
    }
}

#[derive(Debug, Clone)]
pub struct Latch {
    when: Id,
    value: Id,
    held: f64,
}

impl Latch {
    pub fn new(when: Id, value: Id) -> Self {
        Self { when, value, held: UNKNOWN }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let (when, value) = (context.truths(self.when), context.numbers(self.value));
        let range = out.end()..context.ready([self.when, self.value]).min(out.end() + TURN);
        out.values.extend(range.map(|now| {
            self.held = [self.held, UNKNOWN, value.get(now)][when.level(now)];
            self.held
        }));
        out.end()
    }
}
