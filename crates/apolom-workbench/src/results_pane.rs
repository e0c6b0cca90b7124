//! Running and searching, and saying when what they left is out of date.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom::commands::preview::Zoom;
use apolom::commands::{Checked, Judging, PLOT_BYTES, run, search as searching};
use apolom::context::Context;
use apolom::project::Project;
use apolom::store::paths::resolved;
use apolom_diag::{Diagnostic, Result, first_names};
use apolom_report::html::Html;
use apolom_report::run::RunReport;
use apolom_report::search::Goal;
use maud::{Markup, html};
use serde::Deserialize;

use crate::jobs::{JobKind, Jobs, Outcome, Stage};
use crate::reply::Reply;
use crate::snapshot::Snapshot;
use crate::text_file::TextFile;
use crate::workspace::Workspace;

const NAMES_SHOWN: usize = 4;

/// Which outcomes the page has, as [`status`] named them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Shown {
    results: String,
    finds: String,
}

fn request_for(cases: Vec<String>) -> run::Request {
    let mut judging = Judging { plot_bytes: PLOT_BYTES, ..Judging::default() };
    judging.spec.with_margins = true;
    run::Request { cases, judging, ..run::Request::default() }
}

fn report_of(checked: &Checked<impl Html>) -> Markup {
    html! {
        @for warning in &checked.warnings { p.note { (warning.message) } }
        (checked.report.body())
    }
}

/// The files that the simulations are known to have read, other than the copies.
fn inputs_of(project: &Project, report: &RunReport) -> Vec<PathBuf> {
    let mut inputs = Vec::new();
    let cases: HashMap<_, _> = project.cases.iter().map(|case| (&case.name, case)).collect();
    for (result, case) in report.cases.iter().filter_map(|result| Some((result, cases.get(&result.name)?))) {
        let listed = result.simulation.iter().flat_map(|record| &record.inputs);
        inputs.extend(listed.map(|input| resolved(&project.log_folder(case).join(&input.path))));
    }
    let build = resolved(&project.build);
    inputs.retain(|input| !input.starts_with(&build));
    inputs
}

pub fn run(workspace: &Workspace, project: &Project, names: Vec<String>) -> Result<Reply> {
    let cases = project.chosen(&names)?;
    if let Some(unwritten) = cases.iter().flat_map(|case| project.specs(case)).find(|spec| !spec.exists()) {
        return Diagnostic::error(format!("there is no {} yet, so there is nothing to judge", unwritten.display()))
            .help("add a rule in the Rule Wizard, or write one under Spec")
            .into();
    }
    let simulated = cases.iter().filter(|case| case.is_simulated());
    let simulations = simulated.map(|case| if case.faults.is_empty() { 1 } else { 2 }).sum();
    let work = |context: &Context| {
        // Taken first, so that an edit during the run counts too.
        let mut sources = Snapshot::of_sources(workspace, project);
        let zoom = Zoom::new(project, &names)?;
        let checked = run::run(project, &request_for(names.clone()), context)?;
        sources.add(inputs_of(project, &checked.report));
        let mut logs = Snapshot::default();
        logs.add(cases.iter().flat_map(|case| project.logs(case)));
        // A case may name a manifest, and not the logs themselves.
        let recorded = checked.report.cases.iter().filter(|result| result.simulation.is_none());
        let judged = recorded.flat_map(|result| &result.check).flat_map(|check| &check.logs);
        logs.add(judged.map(|log| log.path.clone().into()));
        Ok(Outcome { report: report_of(&checked), sources, logs, zoom: Some(zoom), finds: String::new() })
    };
    let outcome = workspace.jobs.perform(JobKind::Run, simulations, work)?;
    Ok(Reply::default().with_html("results", outcome.report.clone()))
}

pub fn search(workspace: &Workspace, project: &Project, name: String, goal: Goal) -> Result<Reply> {
    let request = searching::Request {
        run: request_for(Vec::new()),
        searches: vec![name],
        goal,
        budget: searching::USUAL_BUDGET,
        batch: searching::USUAL_BATCH,
        seed: 0,
    };
    let work = |context: &Context| {
        let sources = Snapshot::of_sources(workspace, project);
        let checked = searching::run(project, &request, context)?;
        let finds = searching::cases_of(&checked.report);
        let report = html! {
            @if !finds.is_empty() { p { button #add-finds .primary { "Add the finds to the project as cases" } } }
            (report_of(&checked))
        };
        Ok(Outcome { report, sources, finds, ..Outcome::default() })
    };
    let outcome = workspace.jobs.perform(JobKind::Search, 0, work)?;
    Ok(Reply::default().with_html("finds", outcome.report.clone()))
}

pub fn add_finds(workspace: &Workspace, project: &Project) -> Result<Reply> {
    let Stage::Ended(_, outcome) = workspace.jobs.stage(JobKind::Search) else {
        return Diagnostic::error("no search has ended").into();
    };
    let file = TextFile::read(Path::new(project.source.name()))?;
    let text = format!("{}\n{}", file.text.trim_end(), outcome.finds);
    Project::parse(file.source(&text))?;
    workspace.save(&file, &text, &file.version())?;
    let report =
        html! { p.gain { "These cases are now in " (project.source.name()) ":" } pre { (outcome.finds.trim()) } };
    workspace.jobs.keep(JobKind::Search, Arc::new(Outcome { report, ..Outcome::default() }));
    Ok(Reply::default())
}

/// Empty if nothing has changed.
fn staleness(outcome: &Outcome) -> Markup {
    let name_of = |path: &PathBuf| path.file_name().unwrap_or(path.as_os_str()).display().to_string();
    let mut changed: Vec<_> = outcome.sources.changed().map(name_of).collect();
    changed.extend(outcome.logs.changed().next().map(|_| "the logs".into()));
    changed.sort();
    changed.dedup();
    html! {
        @if !changed.is_empty() {
            p.note.stale { strong { "Out of date. " } "Changed since: " (first_names(&changed, NAMES_SHOWN)) ". Run again." }
        }
    }
}

/// The progress, and each outcome that the page lacks.
pub fn status(jobs: &Jobs, shown: &Shown) -> Reply {
    let progress = jobs.progress();
    let mut reply = Reply::default()
        .with_value("busy", progress.is_some().to_string())
        .with_html("progress", progress.unwrap_or_default());
    for (kind, id, shown) in [(JobKind::Run, "results", &shown.results), (JobKind::Search, "finds", &shown.finds)] {
        let stage = jobs.stage(kind);
        let (name, stale) = match &stage {
            Stage::NotBegun => ("not begun".to_owned(), html! {}),
            Stage::UnderWay => ("under way".into(), html! {}),
            Stage::Ended(number, outcome) => (number.to_string(), staleness(outcome)),
        };
        if name != *shown {
            let report = match (&stage, kind) {
                (Stage::Ended(_, outcome), _) => outcome.report.clone(),
                (Stage::UnderWay, _) => html! { p { "Running…" } },
                (Stage::NotBegun, JobKind::Run) => html! { p { "Press Run." } },
                (Stage::NotBegun, JobKind::Search) => html! {},
            };
            reply = reply.with_html(id, report);
        }
        reply = reply.with_html(&format!("stale-{id}"), stale).with_value(id, name);
    }
    reply
}

/// Plots the rule that the last run judged. Before any run, the rule as it is now.
pub fn zoom(workspace: &Workspace, case: &str, id: &str, times: RangeInclusive<f64>) -> Result<Reply> {
    let plot = match &workspace.jobs.stage(JobKind::Run) {
        Stage::NotBegun => Zoom::new(&workspace.project()?, &[case.into()])?.plot(case, id, times)?,
        Stage::Ended(_, outcome)
            if outcome.logs.changed().next().is_none()
                && let Some(zoom) = &outcome.zoom =>
        {
            zoom.plot(case, id, times)?
        }
        Stage::Ended(..) | Stage::UnderWay => {
            return Diagnostic::error("the logs are no longer those that were judged").help("run again").into();
        }
    };
    Ok(Reply::default().with_value("plot", plot.to_markup().into_string()))
}
