//! True, false or unknown for each instant of a moving range.

use super::bits::Bits;
use crate::instant::Instant;
use crate::level::{self, Level};

/// A condition as two sets of instants. Unknown is possible but not sure, so an operator that only ever gets truer
/// with its operands can work on each set alone.
#[derive(Debug, Clone, Default)]
pub struct Truths {
    pub sure: Bits,
    pub possible: Bits,
}

/// One of the two sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Plane {
    Sure,
    Possible,
}

/// A condition at 64 neighbouring instants.
#[derive(Debug, Clone, Copy)]
pub struct TruthWord {
    pub sure: u64,
    pub possible: u64,
}

impl TruthWord {
    #[inline(always)]
    pub fn level(self, bit: Instant) -> Level {
        ((self.sure >> bit) & 1) as Level + ((self.possible >> bit) & 1) as Level
    }
}

impl Truths {
    #[inline]
    pub fn end(&self) -> Instant {
        self.sure.end().min(self.possible.end())
    }

    #[inline]
    pub fn plane(&self, plane: Plane) -> &Bits {
        match plane {
            Plane::Sure => &self.sure,
            Plane::Possible => &self.possible,
        }
    }

    #[inline]
    pub fn word(&self, at: Instant) -> TruthWord {
        TruthWord { sure: self.sure.word(at), possible: self.possible.word(at) }
    }

    #[inline]
    pub fn level(&self, at: Instant) -> Level {
        Level::from(self.sure.get(at)) + Level::from(self.possible.get(at))
    }

    /// 0, 0.5 for unknown, or 1.
    #[inline]
    pub fn number(&self, at: Instant) -> f64 {
        level::to_number(self.level(at))
    }

    #[inline]
    pub fn push(&mut self, word: TruthWord, count: Instant) {
        self.sure.push(word.sure, count);
        self.possible.push(word.possible, count);
    }

    pub fn fill_to(&mut self, end: Instant, level: Level) {
        self.sure.fill_to(end, level == level::TRUE);
        self.possible.fill_to(end, level != level::FALSE);
    }
}
