//! `simulate`: runs the real simulator on one model, and records the run beside its logs.

use std::path::PathBuf;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_formats::Detail;
use apolom_report::simulation::RunRecord;

use crate::context::Context;
use crate::engine::{Launch, Lookup, Plant, RunnableModel, Runner, Trial, script_folder};
use crate::project::Setup;

pub struct Request {
    pub model: PathBuf,
    pub lookup: Lookup,
    /// The folder for the logs.
    pub logs: PathBuf,
    pub setup: Setup,
    pub launch: Launch,
}

pub fn run(request: &Request, context: &Context) -> Result<RunRecord> {
    Runner::new(request.launch.clone(), &request.logs, context).simulate(&trial(request)?)
}

/// Leaves the run to the user. Returns the record, and where the script is.
pub fn write_script(request: &Request) -> Result<(RunRecord, PathBuf)> {
    let mut written = script_folder::write(&[&trial(request)?], &request.logs)?;
    Ok((written.records.remove(0), written.path))
}

fn trial(request: &Request) -> Result<Trial> {
    let model = request.lookup.open(&request.model, Detail::Everything)?;
    let model = RunnableModel::from_file(&request.model, model, &request.launch)?;
    Trial::new("the simulation".into(), Plant::Model(Arc::new(model)), request.setup.clone(), request.logs.clone())
}
