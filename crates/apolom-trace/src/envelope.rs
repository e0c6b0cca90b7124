//! A signal of any length in a few hundred points, with no spike lost.

/// Neighbouring samples. The values leave out NaN, and are NaN if there is nothing else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    pub start: f64,
    pub end: f64,
    pub first: f64,
    pub low: f64,
    pub high: f64,
    pub last: f64,
}

impl Bucket {
    fn join(self, next: Self) -> Self {
        let unless_nan = |value: f64, fallback: f64| if value.is_nan() { fallback } else { value };
        Self {
            start: self.start,
            end: next.end,
            first: unless_nan(self.first, next.first),
            low: self.low.min(next.low),
            high: self.high.max(next.high),
            last: unless_nan(next.last, self.last),
        }
    }
}

/// A signal as at most `MOST_BUCKETS` buckets. When they are full, neighbours are joined, and each bucket takes twice
/// as many samples from then on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Envelope {
    pub buckets: Vec<Bucket>,
    doublings: u32,
    /// How many more samples the last bucket takes.
    room: u64,
}

impl Envelope {
    pub const MOST_BUCKETS: usize = 400;

    #[inline]
    pub fn add(&mut self, time: f64, value: f64) {
        let sample = Bucket { start: time, end: time, first: value, low: value, high: value, last: value };
        if self.room > 0
            && let Some(last) = self.buckets.last_mut()
        {
            *last = last.join(sample);
            self.room -= 1;
            return;
        }
        if self.buckets.len() == Self::MOST_BUCKETS {
            let (pairs, _) = self.buckets.as_chunks();
            self.buckets = pairs.iter().map(|&[earlier, later]| earlier.join(later)).collect();
            self.doublings += 1;
        }
        self.buckets.push(sample);
        self.room = (1 << self.doublings) - 1;
    }
}
