//! The page of `diff`.

use maud::{Markup, html};
use similar::ChangeTag;

use super::diagram::Drawing;
use super::page::{Html, dropped, heading_row};
use crate::diff::{ChangeKind, DiffReport, ModelChange};
use crate::summary::Tone;

/// The ways to show a whole drawing. The styles know them by these values.
const SIZES: [(&str, &str); 3] = [("fit", "Fit"), ("usual", "100 %"), ("large", "200 %")];

fn kind_badge(kind: ChangeKind) -> Markup {
    let tone = match kind {
        ChangeKind::Added | ChangeKind::Connected => Tone::Good,
        ChangeKind::Removed | ChangeKind::Disconnected => Tone::Bad,
        _ => Tone::Doubtful,
    };
    html! { span.badge.(tone.class()) { (kind.name().replace('_', " ")) } }
}

fn change_table(changes: &[ModelChange], scope: &str) -> Markup {
    html! {
        table.listing {
            (heading_row(&["Change", "Where", "What"]))
            @for (index, change) in changes.iter().enumerate() {
                @let lines = change.changed_lines();
                tr #{ (scope) "-" (index) } {
                    td { (kind_badge(change.kind)) }
                    td { strong { (change.place()) } }
                    td.half {
                        code { (change.summary()) }
                        @if !lines.is_empty() {
                            pre {
                                @for line in lines {
                                    span.gain[line.tag == ChangeTag::Insert].loss[line.tag == ChangeTag::Delete] { (line.text) "\n" }
                                }
                            }
                        }
                        @for line in change.consequences() { p.soft { (line) } }
                    }
                }
            }
        }
    }
}

/// `name` is unlike any other on the page.
fn drawing_figure(caption: &str, drawing: &Drawing, name: &str) -> Markup {
    html! {
        figure.drawing {
            figcaption { (caption) }
            div.close-ups { @for close_up in &drawing.close_ups { (close_up) } }
            @if drawing.places_left_out > 0 {
                (dropped(&format!("{} more places are marked only in the whole drawing.", drawing.places_left_out)))
            }
            details open[drawing.close_ups.is_empty()] {
                summary { "The whole drawing" }
                div.sizes {
                    @for (value, label) in SIZES { label { input type="radio" name=(name) value=(value) checked[value == "usual"]; (label) } }
                }
                div.canvas tabindex="0" style={ "--width: " (drawing.width) "px" } { (drawing.whole) }
            }
        }
    }
}

impl Html for DiffReport {
    fn details(&self) -> Markup {
        html! {
            h2 #changes { "Changes" }
            @for warning in &self.warnings { p.note { (warning) } }
            @if self.changes.is_empty() { p.soft { "None." } } @else { (change_table(&self.changes, "change")) }
            @if !self.dumpers.is_empty() { h2 { "Dumpers" } (change_table(&self.dumpers, "dumper")) }
            @for (index, system) in self.drawings.iter().enumerate() {
                @if let Some(sides) = &system.drawings {
                    h2 #{ "system-" (index) } { (system.name()) }
                    ul.legend { @for mark in ["added", "removed", "changed"] { li { span.key.(mark) {} (mark) } } }
                    @for (caption, drawing) in ["Before", "After"].iter().zip(sides) {
                        @if let Some(drawing) = drawing { (drawing_figure(caption, drawing, &format!("{caption}{index}"))) }
                    }
                }
            }
        }
    }
}
