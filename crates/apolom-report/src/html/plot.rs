//! Signals and truths over one time axis, as SVG.

use std::collections::BTreeMap;

use apolom_trace::{Bucket, Envelope, Tube};
use maud::{Markup, html};

use super::clipped;
use crate::text::{significant, stamp};

const WIDTH: f64 = 920.0;
const LEFT: f64 = 78.0;
const RIGHT: f64 = 850.0;
const CAPTION: f64 = 19.0;
const LANE: f64 = 68.0;
const STRIP: f64 = 12.0;
const AXIS: f64 = 24.0;
/// Whatever lasts one sample is drawn at least this wide.
const THINNEST: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub lanes: Vec<Lane>,
    /// Conditions, as 0, 0.5 for unknown, and 1.
    pub strips: Vec<(String, Envelope)>,
    pub shades: Vec<Shade>,
    /// The axis counts rows.
    pub is_untimed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub label: String,
    pub series: Vec<Envelope>,
    pub limits: Vec<f64>,
    /// For text: what each value stands for.
    pub names: BTreeMap<String, f64>,
    /// The tolerance around the first series.
    pub tube: Option<Tube>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shade {
    pub from: f64,
    pub to: f64,
    pub is_spurious: bool,
}

/// From values to pixels.
#[derive(Clone, Copy)]
struct Scale {
    low: f64,
    high: f64,
    pixels: (f64, f64),
}

impl Scale {
    fn over(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Self {
        let (low, high) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high, pad) = if low > high {
            (0.0, 1.0, 0.0)
        } else {
            (low, high, if low == high { low.abs().max(1.0) / 2.0 } else { 0.0 })
        };
        Self { low: low - pad, high: high + pad, pixels }
    }

    fn at(self, value: f64) -> f64 {
        let share = ((value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0);
        ((self.pixels.0 + (self.pixels.1 - self.pixels.0) * share) * 10.0).round() / 10.0
    }

    /// Round values, at most about eight.
    fn ticks(self) -> impl Iterator<Item = f64> {
        let decade = 10f64.powf(((self.high - self.low) / 8.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|times| times * decade)
            .into_iter()
            .find(|step| (self.high - self.low) / step <= 9.0)
            .unwrap_or(10.0 * decade);
        (0..10)
            .map(move |index| ((self.low / step).ceil() + f64::from(index)) * step)
            .take_while(move |&tick| tick <= self.high)
    }
}

/// Each value holds until the next, as the oracle takes it.
fn steps(envelope: &Envelope, x: Scale, y: Scale) -> String {
    let (mut path, mut height) = (String::new(), None);
    for bucket in &envelope.buckets {
        if bucket.first.is_nan() {
            path.extend(height.take().map(|_| format!("H{}", x.at(bucket.start))));
            continue;
        }
        let (near, far) =
            if bucket.first > bucket.last { (bucket.high, bucket.low) } else { (bucket.low, bucket.high) };
        path += &if height.is_some() {
            format!("H{}", x.at(bucket.start))
        } else {
            format!("M{} {}h0", x.at(bucket.start), y.at(bucket.first))
        };
        for level in [near, far, bucket.last].map(|value| y.at(value)) {
            path.extend((height.replace(level) != Some(level)).then(|| format!("V{level}")));
        }
    }
    path.extend(height.and(envelope.buckets.last()).map(|last| format!("H{}", x.at(last.end))));
    path
}

/// Boxes over these times, joined where they touch. They must be in order.
fn boxes(spans: impl Iterator<Item = (f64, f64)>, x: Scale, top: f64, height: f64) -> String {
    let mut joined: Vec<(f64, f64)> = Vec::new();
    for (from, to) in spans.filter(|&(from, to)| to >= x.low && from <= x.high) {
        let (from, to) = (x.at(from), x.at(to).max(x.at(from) + THINNEST));
        match joined.last_mut().filter(|last| from <= last.1) {
            Some(last) => last.1 = last.1.max(to),
            None => joined.push((from, to)),
        }
    }
    joined.iter().map(|(from, to)| format!("M{from} {top}H{to:.1}v{height}H{from}z")).collect()
}

/// Each bucket, and the time until which it holds.
fn held(envelope: &Envelope) -> impl Iterator<Item = (&Bucket, f64)> {
    envelope
        .buckets
        .iter()
        .enumerate()
        .map(|(index, bucket)| (bucket, envelope.buckets.get(index + 1).map_or(bucket.end, |next| next.start)))
}

impl Lane {
    fn band(&self) -> Vec<[f64; 4]> {
        let Some((tube, baseline)) = self.tube.zip(self.series.first()) else { return Vec::new() };
        let allowed = |value: f64| tube.absolute.max(tube.relative * value.abs());
        let known = held(baseline).filter(|(bucket, _)| bucket.low.is_finite() && bucket.high.is_finite());
        known
            .map(|(own, until)| {
                [
                    own.start - tube.seconds,
                    until + tube.seconds,
                    own.low - allowed(own.low),
                    own.high + allowed(own.high),
                ]
            })
            .collect()
    }

    fn draw(&self, x: Scale, top: f64) -> Markup {
        let (band, values) =
            (self.band(), self.series.iter().flat_map(|own| &own.buckets).flat_map(|bucket| [bucket.low, bucket.high]));
        let y = Scale::over(
            values.chain(self.limits.clone()).chain(band.iter().flat_map(|own| [own[2], own[3]])),
            (top + LANE - 6.0, top + 6.0),
        );
        let band: String = band
            .iter()
            .map(|&[from, to, low, high]| {
                format!("M{} {}H{}V{}H{}z", x.at(from), y.at(low), x.at(to), y.at(high), x.at(from))
            })
            .collect();
        let digits = (4..12).find(|&digits| significant(y.low, digits) != significant(y.high, digits)).unwrap_or(4);
        let ends = [y.low, y.high].map(|value| (significant(value, digits), value));
        let ticks =
            if self.names.is_empty() { ends.to_vec() } else { self.names.clone().into_iter().take(6).collect() };
        let limits: BTreeMap<_, _> = self.limits.iter().map(|&limit| (significant(limit, 6), y.at(limit))).collect();
        html! {
            text.label x=(LEFT) y=(top - 5.0) { (clipped(&self.label, 120)) }
            @for (text, value) in ticks { text x=(LEFT - 6.0) y=(y.at(value) + 4.0) text-anchor="end" { (clipped(&text, 12)) } }
            @if !band.is_empty() { path.band d=(band) {} }
            @for (text, level) in limits {
                path.limit d={ "M" (LEFT) " " (level) "H" (RIGHT) } {}
                text.bound x=(RIGHT + 6.0) y=(level + 4.0) { (text) }
            }
            @for (index, series) in self.series.iter().enumerate() { path class={ "series" (index % 2) } d=(steps(series, x, y)) {} }
        }
    }
}

impl Plot {
    pub fn to_svg(&self) -> Markup {
        let envelopes = self.lanes.iter().flat_map(|lane| &lane.series).chain(self.strips.iter().map(|strip| &strip.1));
        let x = Scale::over(
            envelopes.flat_map(|own| &own.buckets).flat_map(|bucket| [bucket.start, bucket.end]),
            (LEFT, RIGHT),
        );
        let lane_top = |index: usize| CAPTION + index as f64 * (LANE + CAPTION);
        let strip_top = |index: usize| lane_top(self.lanes.len()) + index as f64 * (STRIP + CAPTION);
        let bottom = strip_top(self.strips.len()) - CAPTION;
        let shaded = |is_spurious: bool, top: f64| {
            boxes(
                self.shades.iter().filter(|shade| shade.is_spurious == is_spurious).map(|shade| (shade.from, shade.to)),
                x,
                top,
                LANE,
            )
        };
        html! {
            svg.plot role="img" viewBox={ "0 0 " (WIDTH) " " (bottom + AXIS) } width=(WIDTH) data-axis={ (LEFT) " " (RIGHT) " " (x.low) " " (x.high) } {
                @for (index, lane) in self.lanes.iter().enumerate() {
                    @let top = lane_top(index);
                    rect.frame x=(LEFT) y=(top) width=(RIGHT - LEFT) height=(LANE) {}
                    path.grid d=(x.ticks().map(|tick| format!("M{} {top}v{LANE}", x.at(tick))).collect::<String>()) {}
                    path.spurious d=(shaded(true, top)) {}
                    path.violated d=(shaded(false, top)) {}
                    (lane.draw(x, top))
                }
                @for (index, (label, truth)) in self.strips.iter().enumerate() {
                    @let top = strip_top(index);
                    @let when = |test: fn(&Bucket) -> bool| held(truth).filter(move |(bucket, _)| test(bucket)).map(|(bucket, until)| (bucket.start, until));
                    text.label x=(LEFT) y=(top - 4.0) { (clipped(label, 120)) }
                    path.unknown d=(boxes(when(|own| own.low == 0.5 || own.high == 0.5), x, top + 3.0, STRIP / 2.0)) {}
                    path.true d=(boxes(when(|own| own.high == 1.0), x, top, STRIP / 2.0)) {}
                    path class=(if label == "the main rule" { "broken" } else { "false" }) d=(boxes(when(|own| own.low == 0.0), x, top + STRIP / 2.0, STRIP / 2.0)) {}
                    @if index == 0 { text x=(LEFT - 6.0) y=(top + 3.0) text-anchor="end" { "true" } text x=(LEFT - 6.0) y=(top + 15.0) text-anchor="end" { "false" } }
                }
                @for tick in x.ticks() { text x=(x.at(tick)) y=(bottom + 16.0) text-anchor="middle" { (stamp(tick)) } }
                text x=(RIGHT + 34.0) y=(bottom + 16.0) { @if self.is_untimed { "row" } @else { "s" } }
            }
        }
    }
}
