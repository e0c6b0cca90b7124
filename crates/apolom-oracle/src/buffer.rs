//! The values of one node over a moving range of instants.

/// An instant, or -1 for anything before the run and its length for anything after.
pub type Instant = i64;

/// Old values are dropped once they outnumber the live ones by this much, so each is moved less than once.
const SLACK: usize = 4;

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

    /// Moves on without values. It must hold none.
    pub fn skip(&mut self, count: usize) {
        self.start += count as Instant;
    }

    /// In short pieces, because glibc copies longer ones with an instruction that AMD processors run ten times
    /// slower when source and target lie alike in their pages.
    #[inline]
    pub fn append(&mut self, values: &[f64]) {
        self.values.reserve(values.len());
        values.chunks(256).for_each(|piece| self.values.extend_from_slice(piece));
    }

    pub fn keep_from(&mut self, at: Instant) {
        let dead = (at.clamp(self.start, self.end()) - self.start) as usize;
        if dead > SLACK * (self.values.len() - dead) {
            self.values.drain(..dead);
            self.start += dead as Instant;
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Bits {
    /// The number of the first word.
    first: Instant,
    words: Vec<u64>,
    end: Instant,
}

#[inline]
pub fn low_bits(count: Instant) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

impl Bits {
    #[inline]
    pub fn end(&self) -> Instant {
        self.end
    }

    /// The 64 bits from `at` on. Those beyond the end are zero.
    #[inline]
    pub fn word(&self, at: Instant) -> u64 {
        let (index, offset) = ((at / 64 - self.first) as usize, at % 64);
        let word = |index: usize| self.words.get(index).copied().unwrap_or(0);
        debug_assert!(at / 64 >= self.first);
        if offset == 0 { word(index) } else { word(index) >> offset | word(index + 1) << (64 - offset) }
    }

    #[inline]
    pub fn get(&self, at: Instant) -> bool {
        self.words[(at / 64 - self.first) as usize] >> (at % 64) & 1 == 1
    }

    /// Appends the low `count` bits of a word.
    #[inline]
    pub fn push(&mut self, word: u64, count: Instant) {
        let (word, offset) = (word & low_bits(count), self.end % 64);
        match self.words.last_mut().filter(|_| offset != 0) {
            Some(last) => {
                *last |= word << offset;
                self.words.extend((offset + count > 64).then(|| word >> (64 - offset)));
            }
            None => self.words.extend((count > 0).then_some(word)),
        }
        self.end += count;
    }

    #[inline]
    pub fn fill_to(&mut self, end: Instant, value: bool) {
        if self.end < end {
            let word = if value { u64::MAX } else { 0 };
            self.push(word, (end - self.end).min(-self.end & 63));
            if self.end < end {
                self.words.resize(((end + 63) / 64 - self.first) as usize, word);
                self.close(end);
            }
        }
    }

    /// Makes `end` the end, and clears the bits beyond it.
    #[inline]
    fn close(&mut self, end: Instant) {
        self.words.last_mut().into_iter().for_each(|last| *last &= low_bits((end - 1) % 64 + 1));
        self.end = end;
    }

    /// The whole words that hold these instants.
    #[inline]
    pub fn covering(&self, from: Instant, to: Instant) -> &[u64] {
        &self.words[(from / 64 - self.first) as usize..((to + 63) / 64 - self.first) as usize]
    }

    /// Goes on to `to` with a function of two other sets. The last word is worked out again as a whole.
    #[inline]
    pub fn combine(&mut self, a: &Self, b: &Self, to: Instant, function: impl Fn(u64, u64) -> u64) {
        self.words.truncate((self.end / 64 - self.first) as usize);
        self.words.extend(a.covering(self.end, to).iter().zip(b.covering(self.end, to)).map(|(&a, &b)| function(a, b)));
        self.close(to);
    }

    /// Appends whole words.
    #[inline]
    pub fn extend(&mut self, words: &[u64]) {
        if self.end % 64 == 0 {
            self.words.extend_from_slice(words);
            self.end += 64 * words.len() as Instant;
        } else {
            words.iter().for_each(|&word| self.push(word, 64));
        }
    }

    pub fn set(&mut self, from: Instant, to: Instant) {
        self.fill_to(to, false);
        let mut at = from;
        while at < to {
            let count = (to - at).min(64 - at % 64);
            self.words[(at / 64 - self.first) as usize] |= low_bits(count) << (at % 64);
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
        let (mut at, mut passed) = (from / 64 * 64, low_bits(from % 64));
        for word in self.words.get((from / 64 - self.first) as usize..).unwrap_or_default() {
            let bits = (word ^ flip) & !passed;
            if bits != 0 || at + 64 >= to {
                return to.min(at + Instant::from(bits.trailing_zeros()));
            }
            (at, passed) = (at + 64, 0);
        }
        if value { to } else { at.max(from) }
    }

    pub fn keep_from(&mut self, at: Instant) {
        let dead = (at.clamp(0, self.end) / 64 - self.first).max(0) as usize;
        if dead > SLACK * (self.words.len() - dead) {
            self.words.drain(..dead);
            self.first += dead as Instant;
        }
    }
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

/// Each start and length of up to 64 instants in a range.
#[inline]
pub fn words(from: Instant, to: Instant) -> impl Iterator<Item = (Instant, Instant)> {
    (from..to).step_by(64).map(move |at| (at, (to - at).min(64)))
}

/// A condition as two sets of instants. Unknown is possible but not sure, so an operator that only ever gets truer
/// with its operands can work on each set alone.
#[derive(Debug, Clone, Default)]
pub struct Truths {
    pub sure: Bits,
    pub possible: Bits,
}

impl Truths {
    #[inline]
    pub fn end(&self) -> Instant {
        self.sure.end().min(self.possible.end())
    }

    pub fn plane(&self, is_possible: bool) -> &Bits {
        if is_possible { &self.possible } else { &self.sure }
    }

    #[inline]
    pub fn word(&self, at: Instant) -> (u64, u64) {
        (self.sure.word(at), self.possible.word(at))
    }

    /// 0 for false, 1 for unknown and 2 for true.
    #[inline]
    pub fn level(&self, at: Instant) -> usize {
        usize::from(self.sure.get(at)) + usize::from(self.possible.get(at))
    }

    #[inline]
    pub fn push(&mut self, (sure, possible): (u64, u64), count: Instant) {
        self.sure.push(sure, count);
        self.possible.push(possible, count);
    }

    pub fn fill_to(&mut self, end: Instant, level: usize) {
        self.sure.fill_to(end, level == 2);
        self.possible.fill_to(end, level > 0);
    }
}

/// A node uses one of the two.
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

    /// Changes whenever anything is added.
    pub fn progress(&self) -> Instant {
        self.numbers.end() + self.truths.sure.end() + self.truths.possible.end()
    }

    pub fn keep_from(&mut self, at: Instant) {
        self.numbers.keep_from(at);
        self.truths.sure.keep_from(at);
        self.truths.possible.keep_from(at);
    }
}
