//! A plot: lanes and strips over one axis, with a legend.
//!
//! Only the shapes stretch with the page. Text keeps its size, and captions are HTML, so that they wrap.

use apolom_trace::Bucket;
use maud::{Markup, html};

use super::page::dropped;
use super::paths::{box_path, spans_where};
use super::scale::Scale;
use crate::plot::{Axis, Marker, MarkerKind, Plot, ShadeKind, Strip};
use crate::text::{at_time, clipped};

/// The width in the shapes' own coordinates.
pub(super) const WIDTH: f64 = 1000.0;
const STRIP_HEIGHT: f64 = 14.0;
/// So many of the longest labels fit side by side on a phone.
const MOST_TICKS: usize = 5;

/// The values that stand for false, unknown and true in a strip.
const FALSE: f64 = 0.0;
const UNKNOWN: f64 = 0.5;
const TRUE: f64 = 1.0;

/// Each kind of shade, with its class and its words, from the bottom layer up.
const SHADES: [(ShadeKind, &str, &str); 5] = [
    (ShadeKind::Fault, "fault", "fault"),
    (ShadeKind::Unasked, "unasked", "answer that no trigger asked for"),
    (ShadeKind::Excused, "waived", "excused violation"),
    (ShadeKind::Difference, "violated", "outside the tolerance"),
    (ShadeKind::Violation, "violated", "violation"),
];

/// An entry of a legend.
pub(super) fn key(class: &str, words: &str) -> Markup {
    html! { li { span.key.(class) {} (words) } }
}

/// Shapes that stretch to the page's width, under labels that do not.
pub(super) fn canvas(height: f64, description: &str, shapes: Markup, labels: Markup) -> Markup {
    html! {
        svg.lane role="img" aria-label=(clipped(description, 100)) height=(height) {
            svg viewBox={ "0 0 " (WIDTH) " " (height) } preserveAspectRatio="none" width="100%" height=(height) { (shapes) }
            (labels)
        }
    }
}

impl MarkerKind {
    fn name(self) -> &'static str {
        match self {
            Self::Trigger => "trigger",
            Self::Deadline => "deadline",
            Self::Answer => "answer",
            Self::Cause => "broken",
        }
    }
}

impl Plot {
    fn buckets(&self) -> impl Iterator<Item = &Bucket> {
        let signals = self.lanes.iter().flat_map(|lane| &lane.series);
        signals.chain(self.strips.iter().map(|strip| &strip.truth)).flat_map(|envelope| &envelope.buckets)
    }

    /// The times of the first sample and the last.
    pub fn span(&self) -> Option<(f64, f64)> {
        let spans = self.buckets().map(|bucket| (bucket.start, bucket.end));
        spans.reduce(|(start, end), (other_start, other_end)| (start.min(other_start), end.max(other_end)))
    }

    pub fn to_markup(&self) -> Markup {
        let dots = self.lanes.iter().flat_map(|lane| &lane.dots).map(|dot| dot.x);
        let mut places = self.buckets().flat_map(|bucket| [bucket.start, bucket.end]).chain(dots).peekable();
        if places.peek().is_none() {
            return html! { div.plot { p.soft { "There is no sample to plot." } } };
        }
        let x = Scale::over(places, 0.0, WIDTH);
        let ticks = x.ticks(MOST_TICKS);
        let markers: Vec<_> = self.markers.iter().filter(|marker| (x.low..=x.high).contains(&marker.time)).collect();
        let marker_lines = |height: f64| {
            html! { @for marker in &markers { path.marker.(marker.kind.name()) d={ "M" (x.at(marker.time)) " 0v" (height) } {} } }
        };
        let background = |height: f64| {
            html! {
                rect.frame width=(WIDTH) height=(height) {}
                path.grid d=(String::from_iter(ticks.marks.iter().map(|&(tick, _)| format!("M{} 0v{height}", x.at(tick))))) {}
                @for (kind, class, _) in SHADES {
                    @let shape = self.shade_path(kind, x, height);
                    @if !shape.is_empty() { path class=(class) d=(shape) {} }
                }
                (marker_lines(height))
            }
        };
        let name = match &self.axis {
            Axis::Seconds => "time in s",
            Axis::Rows => "row",
            Axis::Named(name) => name,
        };
        html! {
            div.plot data-axis={ (x.low) " " (x.high) } {
                @for lane in &self.lanes { (lane.to_markup(x, background)) }
                @for strip in &self.strips { (draw_strip(strip, x, marker_lines(STRIP_HEIGHT))) }
                svg.lane.axis height="18" aria-hidden="true" {
                    @for (tick, label) in &ticks.marks { text x={ (format!("{:.1}", x.at(*tick) * 100.0 / WIDTH)) "%" } y="13" text-anchor="middle" { (label) } }
                }
                p.axis-name { (name) @if let Some(origin) = &ticks.origin { ", counted from " (origin) } }
                (self.legend(x, &markers))
                @if !self.omissions.is_empty() { (dropped(&format!("Not shown: {}.", self.omissions.join(", ")))) }
            }
        }
    }

    fn shade_path(&self, kind: ShadeKind, x: Scale, height: f64) -> String {
        let mut spans: Vec<_> =
            self.shades.iter().filter(|shade| shade.kind == kind).map(|shade| (shade.from, shade.to)).collect();
        spans.sort_by(|left, right| left.0.total_cmp(&right.0));
        box_path(spans.into_iter(), x, 0.0, height)
    }

    fn legend(&self, x: Scale, markers: &[&Marker]) -> Markup {
        let strip_values =
            || self.strips.iter().flat_map(|strip| &strip.truth.buckets).flat_map(|bucket| [bucket.low, bucket.high]);
        let is_broken = |strip: &Strip| strip.must_hold && strip.truth.buckets.iter().any(|bucket| bucket.low == FALSE);
        html! {
            ul.legend.foot {
                @for (kind, class, words) in SHADES { @if !self.shade_path(kind, x, 1.0).is_empty() { (key(class, words)) } }
                @for marker in markers {
                    (key(&format!("marker {}", marker.kind.name()), &format!("{} {}", marker.kind.name(), at_time(marker.time, self.axis == Axis::Rows))))
                }
                @if !self.strips.is_empty() { (key("true", "true")) (key("false", "false")) }
                @if self.strips.iter().any(is_broken) { (key("untrue", "false, where it must hold")) }
                @if strip_values().any(|value| value == UNKNOWN) { (key("unknown", "undecided")) }
            }
        }
    }
}

/// A condition: true in the upper half, false in the lower, and unknown between them.
fn draw_strip(strip: &Strip, x: Scale, markers: Markup) -> Markup {
    let Strip { label, truth, must_hold } = strip;
    let half = STRIP_HEIGHT / 2.0;
    let while_unknown = spans_where(truth, |bucket| bucket.low == UNKNOWN || bucket.high == UNKNOWN);
    let while_true = spans_where(truth, |bucket| bucket.high == TRUE);
    let while_false = spans_where(truth, |bucket| bucket.low == FALSE);
    let shapes = html! {
        path.unknown d=(box_path(while_unknown, x, half / 2.0, half)) {}
        path.true d=(box_path(while_true, x, 0.0, half)) {}
        path class=(if *must_hold { "untrue" } else { "false" }) d=(box_path(while_false, x, half, half)) {}
        (markers)
    };
    html! {
        ul.legend { li.label { (clipped(label, 300)) } }
        (canvas(STRIP_HEIGHT, label, shapes, html! {}))
    }
}
