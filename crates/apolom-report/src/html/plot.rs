//! A plot, as SVG.

use std::collections::BTreeMap;

use apolom_trace::{Bucket, Envelope};
use maud::{Markup, html};

use super::scale::Scale;
use crate::plot::{Lane, Plot, Shade, Strip};
use crate::text::{clipped, significant, stamp};

const WIDTH: f64 = 920.0;
const LEFT: f64 = 78.0;
const RIGHT: f64 = 850.0;
const CAPTION_HEIGHT: f64 = 19.0;
const LANE_HEIGHT: f64 = 68.0;
const STRIP_HEIGHT: f64 = 12.0;
const AXIS_HEIGHT: f64 = 24.0;
/// Whatever lasts one sample is drawn at least this wide.
const THINNEST: f64 = 2.0;
const LONGEST_LABEL: usize = 120;
/// How many of the names of a text signal label its axis.
const NAMES_SHOWN: usize = 6;

/// The values that stand for false, unknown and true in a strip.
const FALSE: f64 = 0.0;
const UNKNOWN: f64 = 0.5;
const TRUE: f64 = 1.0;

/// The path of a signal. Each value holds until the next, as the oracle takes it, and NaN leaves a gap.
fn step_path(envelope: &Envelope, x: Scale, y: Scale) -> String {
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
fn box_path(spans: impl Iterator<Item = (f64, f64)>, x: Scale, top: f64, height: f64) -> String {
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
fn held_buckets(envelope: &Envelope) -> impl Iterator<Item = (&Bucket, f64)> {
    envelope.buckets.iter().enumerate().map(|(index, bucket)| {
        let until = envelope.buckets.get(index + 1).map_or(bucket.end, |next| next.start);
        (bucket, until)
    })
}

/// The spans of time of the buckets that pass a test.
fn spans_where(envelope: &Envelope, test: impl Fn(&Bucket) -> bool) -> impl Iterator<Item = (f64, f64)> {
    held_buckets(envelope).filter(move |(bucket, _)| test(bucket)).map(|(bucket, until)| (bucket.start, until))
}

/// The times and values that the tolerances allow around one bucket of a baseline.
struct ToleranceBox {
    from: f64,
    to: f64,
    low: f64,
    high: f64,
}

impl ToleranceBox {
    fn path(&self, x: Scale, y: Scale) -> String {
        let left = x.at(self.from);
        format!("M{left} {}H{}V{}H{left}z", y.at(self.low), x.at(self.to), y.at(self.high))
    }
}

impl Lane {
    fn tolerance_band(&self) -> Vec<ToleranceBox> {
        let Some(tube) = self.tube else { return Vec::new() };
        let Some(baseline) = self.series.first() else { return Vec::new() };
        let allowed = |value: f64| tube.absolute.max(tube.relative * value.abs());
        held_buckets(baseline)
            .filter(|(bucket, _)| bucket.low.is_finite() && bucket.high.is_finite())
            .map(|(bucket, until)| ToleranceBox {
                from: bucket.start - tube.seconds,
                to: until + tube.seconds,
                low: bucket.low - allowed(bucket.low),
                high: bucket.high + allowed(bucket.high),
            })
            .collect()
    }

    fn value_scale(&self, band: &[ToleranceBox], top: f64) -> Scale {
        let buckets = self.series.iter().flat_map(|series| &series.buckets);
        let signal_values = buckets.flat_map(|bucket| [bucket.low, bucket.high]);
        let band_values = band.iter().flat_map(|tolerance| [tolerance.low, tolerance.high]);
        let values = signal_values.chain(self.limits.iter().copied()).chain(band_values);
        Scale::over(values, top + LANE_HEIGHT - 6.0, top + 6.0)
    }

    /// Each label with its value: the names of a text signal, or else both ends with enough digits to differ.
    fn axis_labels(&self, y: Scale) -> Vec<(String, f64)> {
        if !self.names.is_empty() {
            return self.names.iter().take(NAMES_SHOWN).map(|(name, &value)| (name.clone(), value)).collect();
        }
        let digits = (4..12).find(|&digits| significant(y.low, digits) != significant(y.high, digits)).unwrap_or(4);
        vec![(significant(y.low, digits), y.low), (significant(y.high, digits), y.high)]
    }

    fn draw(&self, x: Scale, top: f64) -> Markup {
        let band = self.tolerance_band();
        let y = self.value_scale(&band, top);
        let band_path: String = band.iter().map(|tolerance| tolerance.path(x, y)).collect();
        let limits: BTreeMap<_, _> = self.limits.iter().map(|&limit| (significant(limit, 6), y.at(limit))).collect();
        html! {
            text.label x=(LEFT) y=(top - 5.0) { (clipped(&self.label, LONGEST_LABEL)) }
            @for (label, value) in self.axis_labels(y) {
                text x=(LEFT - 6.0) y=(y.at(value) + 4.0) text-anchor="end" { (clipped(&label, 12)) }
            }
            @if !band.is_empty() { path.band d=(band_path) {} }
            @for (label, level) in limits {
                path.limit d={ "M" (LEFT) " " (level) "H" (RIGHT) } {}
                text.bound x=(RIGHT + 6.0) y=(level + 4.0) { (label) }
            }
            @for (index, series) in self.series.iter().enumerate() {
                path class={ "series" (index % 2) } d=(step_path(series, x, y)) {}
            }
        }
    }
}

/// A condition: true in the upper half, false in the lower, and unknown between them.
fn draw_strip(strip: &Strip, x: Scale, top: f64) -> Markup {
    let Strip { label, truth, .. } = strip;
    let half = STRIP_HEIGHT / 2.0;
    let while_unknown = spans_where(truth, |bucket| bucket.low == UNKNOWN || bucket.high == UNKNOWN);
    let while_true = spans_where(truth, |bucket| bucket.high == TRUE);
    let while_false = spans_where(truth, |bucket| bucket.low == FALSE);
    let false_class = if strip.is_main_rule { "broken" } else { "false" };
    html! {
        text.label x=(LEFT) y=(top - 4.0) { (clipped(label, LONGEST_LABEL)) }
        path.unknown d=(box_path(while_unknown, x, top + 3.0, half)) {}
        path.true d=(box_path(while_true, x, top, half)) {}
        path class=(false_class) d=(box_path(while_false, x, top + half, half)) {}
    }
}

fn strip_legend(top: f64) -> Markup {
    html! {
        text x=(LEFT - 6.0) y=(top + 3.0) text-anchor="end" { "true" }
        text x=(LEFT - 6.0) y=(top + 15.0) text-anchor="end" { "false" }
    }
}

impl Plot {
    pub fn to_svg(&self) -> Markup {
        let x = self.time_scale();
        let lane_top = |index: usize| CAPTION_HEIGHT + index as f64 * (LANE_HEIGHT + CAPTION_HEIGHT);
        let strip_top = |index: usize| lane_top(self.lanes.len()) + index as f64 * (STRIP_HEIGHT + CAPTION_HEIGHT);
        let bottom = strip_top(self.strips.len()) - CAPTION_HEIGHT;
        html! {
            svg.plot
                role="img"
                viewBox={ "0 0 " (WIDTH) " " (bottom + AXIS_HEIGHT) }
                width=(WIDTH)
                data-axis={ (LEFT) " " (RIGHT) " " (x.low) " " (x.high) }
            {
                @for (index, lane) in self.lanes.iter().enumerate() {
                    (self.lane_background(x, lane_top(index)))
                    (lane.draw(x, lane_top(index)))
                }
                @for (index, strip) in self.strips.iter().enumerate() {
                    (draw_strip(strip, x, strip_top(index)))
                    @if index == 0 { (strip_legend(strip_top(index))) }
                }
                @for tick in x.ticks() { text x=(x.at(tick)) y=(bottom + 16.0) text-anchor="middle" { (stamp(tick)) } }
                text x=(RIGHT + 34.0) y=(bottom + 16.0) { @if self.is_untimed { "row" } @else { "s" } }
            }
        }
    }

    fn time_scale(&self) -> Scale {
        let signals = self.lanes.iter().flat_map(|lane| &lane.series);
        let conditions = self.strips.iter().map(|strip| &strip.truth);
        let buckets = signals.chain(conditions).flat_map(|envelope| &envelope.buckets);
        Scale::over(buckets.flat_map(|bucket| [bucket.start, bucket.end]), LEFT, RIGHT)
    }

    fn lane_background(&self, x: Scale, top: f64) -> Markup {
        let grid: String = x.ticks().map(|tick| format!("M{} {top}v{LANE_HEIGHT}", x.at(tick))).collect();
        let span = |shade: &Shade| (shade.from, shade.to);
        let spurious = self.shades.iter().filter(|shade| shade.is_spurious).map(span);
        let violated = self.shades.iter().filter(|shade| !shade.is_spurious).map(span);
        html! {
            rect.frame x=(LEFT) y=(top) width=(RIGHT - LEFT) height=(LANE_HEIGHT) {}
            path.grid d=(grid) {}
            path.spurious d=(box_path(spurious, x, top, LANE_HEIGHT)) {}
            path.violated d=(box_path(violated, x, top, LANE_HEIGHT)) {}
        }
    }
}
