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
        let either = |value: f64, other: f64| if value.is_nan() { other } else { value };
        let (low, high) = (self.low.min(next.low), self.high.max(next.high));
        Self {
            start: self.start,
            end: next.end,
            first: either(self.first, next.first),
            low,
            high,
            last: either(next.last, self.last),
        }
    }
}

/// When it is full, neighbours are joined, and each bucket takes twice as many samples from then on.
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
        if let Some(last) = self.buckets.last_mut().filter(|_| self.room > 0) {
            (*last, self.room) = (last.join(sample), self.room - 1);
            return;
        }
        if self.buckets.len() == Self::MOST_BUCKETS {
            self.buckets = self.buckets.as_chunks().0.iter().map(|&[one, next]| one.join(next)).collect();
            self.doublings += 1;
        }
        self.buckets.push(sample);
        self.room = (1 << self.doublings) - 1;
    }
}
