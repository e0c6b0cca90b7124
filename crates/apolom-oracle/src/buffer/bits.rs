//! A bit for each instant of a moving range, in words of 64.

use super::compaction::is_worth_dropping;
use crate::instant::Instant;

#[derive(Debug, Clone, Default)]
pub struct Bits {
    /// How many words have been dropped from the front.
    dropped_words: Instant,
    words: Vec<u64>,
    end: Instant,
}

impl Bits {
    #[inline]
    pub fn end(&self) -> Instant {
        self.end
    }

    /// Where in `words` an instant is.
    #[inline(always)]
    fn index_of(&self, at: Instant) -> usize {
        (at / 64 - self.dropped_words) as usize
    }

    /// The 64 bits from `at` on. Those beyond the end are zero.
    #[inline]
    pub fn word(&self, at: Instant) -> u64 {
        debug_assert!(at / 64 >= self.dropped_words);
        let index = self.index_of(at);
        let offset = at % 64;
        let word = |index: usize| self.words.get(index).copied().unwrap_or(0);
        if offset == 0 { word(index) } else { (word(index) >> offset) | (word(index + 1) << (64 - offset)) }
    }

    #[inline]
    pub fn get(&self, at: Instant) -> bool {
        (self.words[self.index_of(at)] >> (at % 64)) & 1 == 1
    }

    /// Appends the low `count` bits of a word.
    #[inline]
    pub fn push(&mut self, word: u64, count: Instant) {
        let word = word & low_bits(count);
        let offset = self.end % 64;
        if offset != 0
            && let Some(last) = self.words.last_mut()
        {
            *last |= word << offset;
            if offset + count > 64 {
                self.words.push(word >> (64 - offset));
            }
        } else if count > 0 {
            self.words.push(word);
        }
        self.end += count;
    }

    #[inline]
    pub fn fill_to(&mut self, end: Instant, value: bool) {
        if self.end >= end {
            return;
        }
        let word = if value { u64::MAX } else { 0 };
        let room_in_last_word = -self.end & 63;
        self.push(word, (end - self.end).min(room_in_last_word));
        if self.end < end {
            self.words.resize(self.index_of(end + 63), word);
            self.end_at(end);
        }
    }

    /// Makes `end` the end, and clears the bits beyond it.
    #[inline]
    fn end_at(&mut self, end: Instant) {
        if let Some(last) = self.words.last_mut() {
            *last &= low_bits((end - 1) % 64 + 1);
        }
        self.end = end;
    }

    /// The whole words that hold these instants.
    #[inline]
    pub fn covering(&self, from: Instant, to: Instant) -> &[u64] {
        &self.words[self.index_of(from)..self.index_of(to + 63)]
    }

    /// Extends this set up to `to` with a function of two other sets. A partly filled last word is worked out again
    /// whole.
    #[inline]
    pub fn combine(&mut self, left: &Self, right: &Self, to: Instant, function: impl Fn(u64, u64) -> u64) {
        self.words.truncate(self.index_of(self.end));
        let pairs = left.covering(self.end, to).iter().zip(right.covering(self.end, to));
        self.words.extend(pairs.map(|(&left, &right)| function(left, right)));
        self.end_at(to);
    }

    /// Appends whole words.
    #[inline]
    pub fn extend(&mut self, words: &[u64]) {
        if self.end % 64 == 0 {
            self.words.extend_from_slice(words);
            self.end += 64 * words.len() as Instant;
        } else {
            for &word in words {
                self.push(word, 64);
            }
        }
    }

    /// Sets the bits of `from..to`, growing the set if need be.
    pub fn set(&mut self, from: Instant, to: Instant) {
        self.fill_to(to, false);
        let mut at = from;
        while at < to {
            let count = (to - at).min(64 - at % 64);
            let index = self.index_of(at);
            self.words[index] |= low_bits(count) << (at % 64);
            at += count;
        }
    }

    /// The first instant from `from` that has this value, or else `to`.
    #[inline]
    pub fn find(&self, value: bool, from: Instant, to: Instant) -> Instant {
        if from >= to {
            return to;
        }
        let flip = if value { 0 } else { u64::MAX };
        let mut word_start = from / 64 * 64;
        let mut skipped = low_bits(from % 64);
        for word in self.words.get(self.index_of(from)..).unwrap_or_default() {
            let matching = (word ^ flip) & !skipped;
            if matching != 0 || word_start + 64 >= to {
                return to.min(word_start + Instant::from(matching.trailing_zeros()));
            }
            word_start += 64;
            skipped = 0;
        }
        // Beyond the stored words, every bit is clear.
        if value { to } else { word_start.max(from) }
    }

    pub fn keep_from(&mut self, at: Instant) {
        let dead = (at.clamp(0, self.end) / 64 - self.dropped_words).max(0) as usize;
        if is_worth_dropping(dead, self.words.len()) {
            self.words.drain(..dead);
            self.dropped_words += dead as Instant;
        }
    }
}

#[inline]
pub fn low_bits(count: Instant) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The first instant in a range whose bit is set, or else its end. `word` gives the 64 bits from an instant on.
#[inline]
pub fn first_set(mut from: Instant, to: Instant, word: impl Fn(Instant) -> u64) -> Instant {
    while from < to {
        let bits = word(from);
        if bits != 0 {
            return to.min(from + Instant::from(bits.trailing_zeros()));
        }
        from += 64;
    }
    to
}

/// Cuts a range into spans of up to 64 instants, and gives the start and length of each.
#[inline]
pub fn word_spans(from: Instant, to: Instant) -> impl Iterator<Item = (Instant, Instant)> {
    (from..to).step_by(64).map(move |at| (at, (to - at).min(64)))
}
