//! Running the project, and zooming into its plots.

use std::ops::RangeInclusive;

use apolom::commands::{Judging, PLOT_BYTES, preview, run};
use apolom::context::Context;
use apolom::project::Project;
use apolom_diag::Result;
use apolom_report::html::Html;
use maud::html;

use crate::reply::Reply;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, project: &Project) -> Result<Reply> {
    let _running = workspace.lock_for_run()?;
    let mut judging = Judging { plot_bytes: PLOT_BYTES, ..Judging::default() };
    judging.spec.with_margins = true;
    let request = run::Request { judging, ..run::Request::default() };
    let checked = run::run(project, &request, &Context::default())?;
    let results = html! {
        @for warning in &checked.warnings { p.note { (warning.message) } }
        (checked.report.body())
    };
    Ok(Reply::default().with_html("results", results))
}

pub fn zoom(project: &Project, case: &str, id: &str, times: RangeInclusive<f64>) -> Result<Reply> {
    let plot = preview::zoom(project, case, id, times, &Context::default())?;
    Ok(Reply::default().with_value("plot", plot.to_markup().into_string()))
}
