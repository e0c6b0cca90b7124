//! A value as it was when a condition last held.

use apolom_spec::{Id, UNKNOWN};

use crate::buffer::Numbers;
use crate::context::{Context, MOST_PER_TURN};
use crate::instant::Instant;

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
        let when = context.truths(self.when);
        let value = context.numbers(self.value);
        let limit = context.ready([self.when, self.value]).min(out.end() + MOST_PER_TURN);
        // `extend` and a table, because `push` and `match` would branch at each instant.
        out.values.extend((out.end()..limit).map(|now| {
            let by_level = [self.held, UNKNOWN, value.get(now)];
            self.held = by_level[when.level(now)];
            self.held
        }));
        out.end()
    }
}
