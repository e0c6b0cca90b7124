//! Signals and spans of time as SVG paths.

use apolom_trace::{Bucket, Envelope};

use super::scale::Scale;

/// Whatever lasts one sample is drawn at least this wide.
const THINNEST: f64 = 4.0;

/// The path of a signal. Each value holds until the next, as the oracle takes it, and NaN leaves a gap.
pub fn step_path(envelope: &Envelope, x: Scale, y: Scale) -> String {
    let mut path = String::new();
    // Where the pen is, unless it is lifted.
    let mut pen_level = None;
    for bucket in &envelope.buckets {
        let start = x.at(bucket.start);
        if pen_level.is_some() {
            path += &format!("H{start}");
        }
        if bucket.first.is_nan() {
            pen_level = None;
            continue;
        }
        if pen_level.is_none() {
            path += &format!("M{start} {}h0", y.at(bucket.first));
        }
        let is_falling = bucket.first > bucket.last;
        let values =
            if is_falling { [bucket.high, bucket.low, bucket.last] } else { [bucket.low, bucket.high, bucket.last] };
        for value in values {
            let level = y.at(value);
            if pen_level != Some(level) {
                path += &format!("V{level}");
            }
            pen_level = Some(level);
        }
    }
    if pen_level.is_some()
        && let Some(last) = envelope.buckets.last()
    {
        path += &format!("H{}", x.at(last.end));
    }
    path
}

/// The path of boxes over these spans of time, joined where they touch. They must be in order.
pub fn box_path(spans: impl Iterator<Item = (f64, f64)>, x: Scale, top: f64, height: f64) -> String {
    let mut boxes: Vec<(f64, f64)> = Vec::new();
    for (from, to) in spans.filter(|&(from, to)| to >= x.low && from <= x.high) {
        let left = x.at(from);
        let right = x.at(to).max(left + THINNEST);
        match boxes.last_mut() {
            Some((_, last_right)) if left <= *last_right => *last_right = last_right.max(right),
            _ => boxes.push((left, right)),
        }
    }
    boxes.iter().map(|(left, right)| format!("M{left} {top}H{right:.1}v{height}H{left}z")).collect()
}

/// Each bucket, and the time until which it holds.
pub fn held_buckets(envelope: &Envelope) -> impl Iterator<Item = (&Bucket, f64)> {
    envelope.buckets.iter().enumerate().map(|(index, bucket)| {
        let until = envelope.buckets.get(index + 1).map_or(bucket.end, |next| next.start);
        (bucket, until)
    })
}

/// The spans of time of the buckets that pass a test.
pub fn spans_where(envelope: &Envelope, test: impl Fn(&Bucket) -> bool) -> impl Iterator<Item = (f64, f64)> {
    held_buckets(envelope).filter(move |(bucket, _)| test(bucket)).map(|(bucket, until)| (bucket.start, until))
}

/// The times and values that the tolerances allow around one bucket of a baseline.
pub struct ToleranceBox {
    pub from: f64,
    pub to: f64,
    pub low: f64,
    pub high: f64,
}

impl ToleranceBox {
    pub fn path(&self, x: Scale, y: Scale) -> String {
        let left = x.at(self.from);
        format!("M{left} {}H{}V{}H{left}z", y.at(self.low), x.at(self.to), y.at(self.high))
    }
}

/// The path of straight lines from sample to sample.
pub fn line_path(envelope: &Envelope, x: Scale, y: Scale) -> String {
    let corners: Vec<_> =
        envelope.buckets.iter().map(|bucket| format!("{} {}", x.at(bucket.start), y.at(bucket.first))).collect();
    format!("M{}", corners.join("L"))
}
