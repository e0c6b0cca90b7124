//! A number for each instant of a moving range.

use super::compaction::is_worth_dropping;
use crate::instant::Instant;

#[derive(Debug, Clone, Default)]
pub struct Numbers {
    start: Instant,
    pub values: Vec<f64>,
}

impl Numbers {
    pub fn start(&self) -> Instant {
        self.start
    }

    #[inline]
    pub fn end(&self) -> Instant {
        self.start + self.values.len() as Instant
    }

    #[inline]
    pub fn get(&self, at: Instant) -> f64 {
        self.values[(at - self.start) as usize]
    }

    #[inline]
    pub fn slice(&self, from: Instant, to: Instant) -> &[f64] {
        &self.values[(from - self.start) as usize..(to - self.start) as usize]
    }

    /// Advances by `count` instants without storing values. The buffer must be empty.
    pub fn skip(&mut self, count: usize) {
        self.start += count as Instant;
    }

    /// Appends in short pieces, because glibc copies longer ones with an instruction that AMD processors run ten times
    /// slower when source and target have the same offset in their pages.
    #[inline]
    pub fn append(&mut self, values: &[f64]) {
        self.values.reserve(values.len());
        for piece in values.chunks(256) {
            self.values.extend_from_slice(piece);
        }
    }

    #[inline]
    pub fn fill_to(&mut self, end: Instant, value: f64) {
        let count = (end - self.end()) as usize;
        self.values.extend(std::iter::repeat_n(value, count));
    }

    pub fn keep_from(&mut self, at: Instant) {
        let dead = (at.clamp(self.start, self.end()) - self.start) as usize;
        if is_worth_dropping(dead, self.values.len()) {
            self.values.drain(..dead);
            self.start += dead as Instant;
        }
    }
}
