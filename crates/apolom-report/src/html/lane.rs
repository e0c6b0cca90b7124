//! One lane of a plot: its caption with the legend, its axis of values, and its curves.

use std::collections::BTreeSet;

use apolom_trace::{Bucket, Envelope};
use maud::{Markup, html};

use super::paths::{ToleranceBox, held_buckets, line_path, step_path};
use super::plot::{WIDTH, canvas, key};
use super::scale::{INFINITY_GAP, Scale};
use crate::plot::Lane;
use crate::text::{clipped, exact};

const HEIGHT: f64 = 84.0;
const PADDING: f64 = 8.0;
const MOST_TICKS: usize = 4;
const LINE_HEIGHT: f64 = 15.0;
const MOST_NAMES: usize = 16;
/// A longer name of a text signal is given a number on the axis, and written out in the legend.
const LONGEST_NAME: usize = 8;
const MOST_LIMITS: usize = 8;

/// The values of a lane, with the labels beside them.
struct ValueAxis {
    scale: Scale,
    height: f64,
    marks: Vec<(f64, String)>,
    remarks: Vec<String>,
}

impl Lane {
    fn values(&self) -> impl Iterator<Item = f64> {
        let buckets = self.series.iter().flat_map(|series| &series.buckets);
        buckets
            .flat_map(|bucket| [bucket.low, bucket.high, bucket.first, bucket.last])
            .chain(self.dots.iter().map(|dot| dot.y))
    }

    fn tolerance_band(&self) -> Vec<ToleranceBox> {
        let Some(tube) = self.tube.filter(|tube| tube.absolute + tube.relative + tube.seconds > 0.0) else {
            return Vec::new();
        };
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

    fn axis_of_numbers(&self, band: &[ToleranceBox]) -> ValueAxis {
        let room_for = |infinity: f64| if self.values().any(|value| value == infinity) { INFINITY_GAP } else { 0.0 };
        let above = room_for(f64::INFINITY);
        let below = room_for(f64::NEG_INFINITY);
        let band_values = band.iter().flat_map(|tolerance| [tolerance.low, tolerance.high]);
        let values = self.values().chain(self.limits.iter().copied()).chain(band_values);
        let scale = Scale::over(values, above + HEIGHT - PADDING, above + PADDING);
        let ticks = scale.ticks(MOST_TICKS);
        let mut marks = ticks.marks;
        marks.extend((above > 0.0).then(|| (f64::INFINITY, "∞".into())));
        marks.extend((below > 0.0).then(|| (f64::NEG_INFINITY, "−∞".into())));
        let mut remarks = Vec::from_iter(ticks.origin.map(|origin| format!("the axis counts from {origin}")));
        // A figure such as a rise time is one value, which the axis alone would not give.
        let mut known = self.values().filter(|value| !value.is_nan());
        if let Some(only) = known.next().filter(|&first| self.series.len() == 1 && known.all(|value| value == first)) {
            remarks.push(format!("it is {} throughout", exact(only)));
        }
        ValueAxis { scale, height: above + HEIGHT + below, marks, remarks }
    }

    /// `codes` are those of the names, in order. Each name is drawn at its place among them.
    fn axis_of_names(&self, codes: &[f64]) -> ValueAxis {
        let height = (LINE_HEIGHT * codes.len().min(MOST_NAMES) as f64 + PADDING).max(HEIGHT / 2.0);
        let scale = Scale::over((0..codes.len()).map(|place| place as f64), height - PADDING, PADDING);
        let mut axis = ValueAxis { scale, height, marks: Vec::new(), remarks: Vec::new() };
        let labelled_every = codes.len().div_ceil(MOST_NAMES);
        for (name, &code) in &self.names {
            let place = place_among(codes, code);
            if !(place as usize).is_multiple_of(labelled_every) {
                continue;
            }
            if name.chars().count() <= LONGEST_NAME {
                axis.marks.push((place, clipped(name, LONGEST_NAME)));
            } else {
                axis.marks.push((place, format!("#{}", place + 1.0)));
                axis.remarks.push(format!("#{} is {}", place + 1.0, clipped(name, 200)));
            }
        }
        if labelled_every > 1 {
            axis.remarks.push(format!("only {} of its {} texts are labelled", axis.marks.len(), codes.len()));
        }
        axis
    }

    fn dot_path(&self, fails: bool, x: Scale, y: Scale) -> String {
        let dots = self.dots.iter().filter(|dot| dot.fails == fails && !dot.y.is_nan());
        BTreeSet::from_iter(dots.map(|dot| format!("M{:.0} {:.0}h0", x.at(dot.x), y.at(dot.y)))).into_iter().collect()
    }

    /// `background` draws what lies behind the curves, given the height.
    pub(super) fn to_markup(&self, x: Scale, background: impl Fn(f64) -> Markup) -> Markup {
        let band = self.tolerance_band();
        let mut codes: Vec<_> = self.names.values().copied().collect();
        codes.sort_by(f64::total_cmp);
        let ValueAxis { scale: y, height, marks, remarks } =
            if codes.is_empty() { self.axis_of_numbers(&band) } else { self.axis_of_names(&codes) };
        let mut limits = self.limits.clone();
        limits.sort_by(f64::total_cmp);
        limits.dedup();
        let across = |value: f64| format!("M0 {}H{WIDTH}", y.at(value));
        let curve = |series: &Envelope| match &codes[..] {
            [] if self.is_linear => line_path(series, x, y),
            [] => step_path(series, x, y),
            codes => step_path(&by_place(series, codes), x, y),
        };
        let shapes = html! {
            (background(height))
            path.grid d=(String::from_iter(marks.iter().map(|&(value, _)| across(value)))) {}
            @if !band.is_empty() { path.band d=(String::from_iter(band.iter().map(|tolerance| tolerance.path(x, y)))) {} }
            @for &limit in &limits { path.limit d=(across(limit)) {} }
            @for (index, series) in self.series.iter().enumerate() { path class={ "series" (index % 2) } d=(curve(series)) {} }
            @if !self.dots.is_empty() {
                path.dots d=(self.dot_path(false, x, y)) {}
                path.dots.failing d=(self.dot_path(true, x, y)) {}
            }
        };
        let labels = html! { @for (value, label) in &marks { text x="-6" y=(y.at(*value) + 4.0) text-anchor="end" { (label) } } };
        let named_limits: Vec<_> = limits.iter().take(MOST_LIMITS).map(|&limit| exact(limit)).collect();
        html! {
            ul.legend {
                li.label { (clipped(&self.label, 300)) }
                @for (index, name) in self.series_names.iter().enumerate() { (key(&format!("series{}", index % 2), name)) }
                @if !band.is_empty() { (key("band", "tolerance")) }
                @if !limits.is_empty() { (key("limit", &format!("limit {}{}", named_limits.join(", "), if limits.len() > MOST_LIMITS { ", …" } else { "" }))) }
                @if self.dots.iter().any(|dot| dot.fails) { (key("failing", "fails")) }
                @for remark in remarks { li { (remark) } }
            }
            (canvas(height, &self.label, shapes, labels))
        }
    }
}

fn place_among(codes: &[f64], code: f64) -> f64 {
    codes.iter().position(|&other| other == code).map_or(f64::NAN, |place| place as f64)
}

fn by_place(series: &Envelope, codes: &[f64]) -> Envelope {
    let mut placed = series.clone();
    for Bucket { first, low, high, last, .. } in &mut placed.buckets {
        for value in [first, low, high, last] {
            *value = place_among(codes, *value);
        }
    }
    placed
}
