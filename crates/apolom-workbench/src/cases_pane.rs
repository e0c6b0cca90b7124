//! The project's cases with their stimuli and sweeps, and its searches.

use apolom::commands::preview::stimulus_plot;
use apolom::project::{Case, DeclaredSearch, Project};
use apolom_diag::{first_names, plural};
use apolom_formats::Assembly;
use apolom_report::number;
use maud::{Markup, html};

use crate::reply::Reply;
use crate::workspace::Workspace;

const VALUES_SHOWN: usize = 8;

pub fn show(workspace: &Workspace, project: &Project) -> Reply {
    let model = workspace.model(project).ok();
    let sweeps = project.cases.chunk_by(|left, right| left.declared_name() == right.declared_name());
    let cards = html! {
        p.soft { "Cases and searches are written in " (project.source.name()) "." }
        h2 { "Cases" }
        @for sweep in sweeps { (case_card(project, sweep, model.as_ref().map(|model| &*model.whole))) }
        @if !project.file.searches.is_empty() { h2 { "Searches" } }
        @for search in &project.file.searches { (search_card(search.get_ref())) }
    };
    Reply::default().with_html("declared", cards)
}

/// For each variable of a sweep, its name and its values.
fn axes_of(sweep: &[Case]) -> Vec<(&str, Vec<String>)> {
    let mut axes: Vec<(&str, Vec<String>)> = Vec::new();
    for point in sweep.iter().filter_map(|case| case.sweep_point.as_ref()) {
        for (index, (name, value)) in point.values.iter().enumerate() {
            if index == axes.len() {
                axes.push((name, Vec::new()));
            }
            let (_, values) = &mut axes[index];
            let value = value.spelt(number, |truth| truth.to_string(), str::to_owned);
            if !values.contains(&value) {
                values.push(value);
            }
        }
    }
    axes
}

/// `sweep` has the cases that one `[[case]]` stands for.
fn case_card(project: &Project, sweep: &[Case], model: Option<&Assembly>) -> Markup {
    let case = &sweep[0];
    let axes = axes_of(sweep);
    let mut variables = project.variables(case);
    variables.retain(|name, _| axes.iter().all(|(swept, _)| swept != name));
    html! {
        div.card data-case=(case.declared_name()) {
            div.row { h3 { (case.declared_name()) } button data-run=(case.declared_name()) { "Run this case" } }
            dl.facts {
                @if !case.is_simulated() { dt { "Logs" } dd { (case.logs.join(", ")) } }
                @if let Some(time) = project.stop_time(case) { dt { "Stop time" } dd { (number(time)) " s" } }
                @for (name, value) in variables.iter().filter(|_| case.is_simulated()) {
                    dt { "Variable" } dd { (name) " = " (value.spelt(number, |truth| truth.to_string(), str::to_owned)) }
                }
                @for (name, values) in &axes { dt { "Sweep" } dd { (name) " = " (first_names(values, VALUES_SHOWN)) } }
                @if !axes.is_empty() { dt { "Size" } dd { (plural(sweep.len(), "case")) } }
                @for (signal, stimulus) in &case.stimuli { dt { "Stimulus" } dd { (stimulus.describe(signal)) } }
                @for fault in &case.faults { dt { "Fault" } dd { (fault.describe()) } }
                @if !case.requirements.is_empty() { dt { "Requirements" } dd { (case.requirements.join(", ")) } }
            }
            @if !case.stimuli.is_empty() {
                @match stimulus_plot(project, case, model) {
                    Ok(plot) => figure { (plot.to_markup()) },
                    Err(error) => pre.problem { (error) },
                }
            }
        }
    }
}

fn search_card(search: &DeclaredSearch) -> Markup {
    let stimuli = search.stimuli.iter().map(|(name, stimulus)| ("Stimulus", name, &stimulus.range));
    let variables = search.variables.iter().map(|(name, variable)| ("Variable", name, &variable.range));
    html! {
        form.card data-search=(search.name) {
            h3 { (search.name) }
            dl.facts {
                @if let Some(case) = &search.case { dt { "Starts from" } dd { (case) } }
                @for (kind, name, range) in stimuli.chain(variables) {
                    dt { (kind) } dd { (name) " from " (number(range[0])) " to " (number(range[1])) }
                }
            }
            div.fields {
                select name="goal" aria-label="Goal" {
                    option value="violate" { "for inputs that break a requirement" }
                    option value="cover" { "for inputs that reach what no case does" }
                }
                button { "Search" }
            }
        }
    }
}
