//! The values of one node over a moving range of instants.

mod bits;
mod compaction;
mod numbers;
mod truths;

pub use bits::{Bits, first_set, low_bits, word_spans};
pub use numbers::Numbers;
pub use truths::{Plane, TruthWord, Truths};

use crate::instant::Instant;

/// A node's values. A number fills only `numbers`, and a condition only `truths`.
#[derive(Debug, Clone, Default)]
pub struct Buffer {
    pub numbers: Numbers,
    pub truths: Truths,
}

impl Buffer {
    #[inline]
    pub fn end(&self) -> Instant {
        self.numbers.end().max(self.truths.end())
    }

    /// A counter that grows whenever anything is added, even to only one plane of a condition.
    pub fn progress(&self) -> Instant {
        self.numbers.end() + self.truths.sure.end() + self.truths.possible.end()
    }

    pub fn keep_from(&mut self, at: Instant) {
        self.numbers.keep_from(at);
        self.truths.sure.keep_from(at);
        self.truths.possible.keep_from(at);
    }
}
