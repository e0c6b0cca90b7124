//! The page of `search`.

use apolom_trace::Envelope;
use maud::{Markup, html};

use super::card::RequirementCard;
use super::page::{Html, badge, heading_row, link};
use crate::plot::{Axis, Lane, Plot};
use crate::search::{Find, Incident, Inputs, NO_PROOF, SearchReport, TargetResult};

const VIOLATIONS_LISTED: usize = 10;

fn envelope(points: impl Iterator<Item = [f64; 2]>) -> Envelope {
    let mut envelope = Envelope::default();
    for [x, y] in points {
        envelope.add(x, y);
    }
    envelope
}

fn input_list(inputs: &Inputs) -> Markup {
    html! { ul { @for line in inputs.lines() { li { code { (line) } } } } }
}

/// `None` if no stimulus was varied, or the run's length is not known.
fn input_plot(inputs: &Inputs) -> Option<Plot> {
    let end = inputs.stop_time?;
    let mut lanes = Vec::new();
    for (name, stimulus) in &inputs.stimuli {
        let at_end = stimulus.points.last().map(|&[_, value]| [end, value]);
        let series = vec![envelope(stimulus.points.iter().copied().chain(at_end))];
        lanes.push(Lane { label: name.clone(), series, is_linear: stimulus.linear, ..Lane::default() });
    }
    (!lanes.is_empty()).then(|| Plot { lanes, ..Plot::default() })
}

fn margin_plot(target: &TargetResult) -> Option<Plot> {
    let points = target.margins.iter().copied().chain([(target.simulations, target.margin?)]);
    let series = vec![envelope(points.map(|(simulation, margin)| [simulation as f64, margin]))];
    let lane = Lane { label: "the least margin so far".into(), series, limits: vec![0.0], ..Lane::default() };
    Some(Plot { lanes: vec![lane], axis: Axis::Named("simulations".into()), ..Plot::default() })
}

fn find_details(index: usize, target: &TargetResult, find: &Find) -> Markup {
    let violated = find.check.requirements.iter().find(|result| target.is_violation() && result.id == target.id);
    html! {
        h3 { "The inputs" }
        (input_list(&find.inputs))
        @if let Some(plot) = input_plot(&find.inputs) { figure { (plot.to_markup()) } }
        @if !find.killed_by.is_empty() { p { "The model passes, and the mutant breaks " (find.killed_by.join(", ")) "." } }
        p { "A fresh run of this case confirmed it, and left its logs in " code { (find.logs) } "." }
        pre { (find.case.trim()) }
        @if let Some(result) = violated {
            (RequirementCard { case_name: &find.name, anchor: format!("violated-{index}"), result, most_listed: VIOLATIONS_LISTED }.to_markup())
        }
    }
}

fn target_section(index: usize, target: &TargetResult) -> Markup {
    html! {
        section #{ "target-" (index) } {
            h2 { (target.id) " " (badge(target.standing())) " " span.soft { (target.effort()) } }
            @if !target.description.is_empty() { p { (target.description) } }
            @if let Some(doubt) = &target.doubt { p.note { (doubt) } }
            @match &target.find {
                Some(find) => (find_details(index, target, find)),
                None => p { (NO_PROOF) },
            }
            @if let Some(plot) = margin_plot(target) { h3 { "How near the runs came" } figure { (plot.to_markup()) } }
        }
    }
}

fn incident_card(heading: &str, incident: &Incident) -> Markup {
    html! { section.card.fail { h3 { (heading) } pre { (incident.what) } (input_list(&incident.inputs)) } }
}

impl Html for SearchReport {
    fn details(&self) -> Markup {
        let mut targets: Vec<_> = self.targets.iter().enumerate().collect();
        targets.sort_by_key(|(_, target)| target.standing().tone);
        html! {
            h2 { "Targets" }
            table #targets .listing {
                (heading_row(&["Outcome", "Target", "Effort"]))
                @for &(index, target) in &targets {
                    tr {
                        td { (badge(target.standing())) }
                        td { strong { (link(&format!("target-{index}"), &target.id)) } " " span.soft { (target.description) } }
                        td.aside { (target.effort()) }
                    }
                }
            }
            @if !self.violations.is_empty() || !self.failures.is_empty() {
                h2 #incidents { "On the way" }
                @for violation in &self.violations { (incident_card("The model broke", violation)) }
                @for failure in &self.failures { (incident_card("A simulation failed", failure)) }
            }
            @for &(index, target) in &targets { (target_section(index, target)) }
        }
    }
}
