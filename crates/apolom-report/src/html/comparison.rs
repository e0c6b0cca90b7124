//! The page of `compare`, and the same cards for a case's baseline and faults.

use maud::{Markup, html};

use super::page::{Html, badge, dropped};
use crate::compare::{Agreement, ComparedSignal, Comparison};
use crate::run::FaultWindow;
use crate::summary::{Standing, Tone, signal_anchor};
use crate::text::{first_few, number, stamp};

/// Over one comparison, this many intervals are written out.
const INTERVALS_LISTED: usize = 3000;
const INTERVALS_UNFOLDED: usize = 20;

fn intervals(signal: &ComparedSignal, most: usize) -> Markup {
    let unit = if signal.first.as_ref().is_some_and(|first| first.untimed) { "" } else { " s" };
    let describe = |&[from, to]: &[f64; 2]| {
        if from == to { format!("{}{unit}", stamp(from)) } else { format!("{} to {}{unit}", stamp(from), stamp(to)) }
    };
    let listed: Vec<_> = signal.intervals.iter().take(most).map(describe).collect();
    html! {
        @if !listed.is_empty() {
            details.intervals open[listed.len() <= INTERVALS_UNFOLDED] {
                summary { "It differs in " (apolom_diag::plural(signal.interval_count, "interval")) }
                p { (listed.join("; ")) }
            }
        }
        @if signal.interval_count > listed.len() as u64 {
            (dropped(&format!("Only the first {} are listed, and the first {} shaded.", listed.len(), signal.intervals.len())))
        }
    }
}

fn figures(signal: &ComparedSignal) -> Markup {
    html! { @for plot in &signal.plots { figure { (plot.to_markup()) } } }
}

fn unplotted_note(signals: &[(usize, &ComparedSignal)]) -> Markup {
    let count = signals.iter().filter(|(_, signal)| signal.plots.is_empty() && signal.compared > 0).count();
    html! { @if count > 0 { (dropped(&format!("{count} of {} have no plot: the page is full, or has no logs to read.", signals.len()))) } }
}

/// A card for each signal, with the earliest to differ first.
pub fn cards(comparison: &Comparison, scope: &str) -> Markup {
    let signals = comparison.earliest_first();
    let differing = signals.iter().filter(|(_, signal)| signal.status != Agreement::Same).count();
    html! {
        @for warning in &comparison.warnings { p.note { (warning) } }
        (unplotted_note(&signals))
        @for &(index, signal) in &signals {
            section.card.(signal.standing().tone.class()) #(signal_anchor(scope, index)) {
                h3 {
                    (badge(signal.standing())) " " (signal.name) " "
                    span.soft {
                        "tolerances: absolute " (number(signal.absolute)) ", relative " (number(signal.relative))
                        ", time " (number(signal.time)) " s"
                    }
                }
                @for line in signal.details() { p { (line) } }
                (intervals(signal, (INTERVALS_LISTED / differing.max(1)).max(1)))
                (figures(signal))
            }
        }
    }
}

/// A fault is meant to change signals, so nothing here is a failure.
pub fn effect_cards(effect: &Comparison, scope: &str, windows: &[FaultWindow]) -> Markup {
    let has_fault = |signal: &ComparedSignal| windows.iter().any(|window| window.signal == signal.name);
    let is_shown = |(_, signal): &(usize, &ComparedSignal)| has_fault(signal) || signal.status != Agreement::Same;
    let (mut shown, unchanged): (Vec<_>, Vec<_>) = effect.earliest_first().into_iter().partition(is_shown);
    shown.sort_by_key(|(_, signal)| !has_fault(signal));
    let unchanged: Vec<_> = unchanged.iter().map(|(_, signal)| &signal.name).collect();
    html! {
        (unplotted_note(&shown))
        @for &(index, signal) in &shown {
            section.card.neutral #(signal_anchor(scope, index)) {
                h3 { (badge(Standing::new(if has_fault(signal) { "has the fault" } else { "follows" }, Tone::Neutral))) " " (signal.name) }
                @if let Some(first) = &signal.first { p { "It departs " (first) } }
                (figures(signal))
            }
        }
        @if !unchanged.is_empty() { p.soft { "Unchanged: " (first_few(&unchanged)) "." } }
    }
}

impl Html for Comparison {
    fn details(&self) -> Markup {
        html! { h2 #signals { "Signals" } (cards(self, "signal")) }
    }
}
