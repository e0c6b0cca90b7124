//! Scilab, for Xcos diagrams.

mod context;
mod literals;
mod script;
mod worker;

use std::path::PathBuf;

use apolom_diag::Result;
use apolom_model::ApolomTree;

use crate::backend::{Backend, Script, Subject, Worker, WorkerOptions};
use crate::code::without_outputs;
use crate::inputs::{self, FileSearch};
use crate::job::Job;
use crate::process::ProgramSearch;
use worker::ScilabWorker;

const PROGRAM: ProgramSearch = ProgramSearch {
    simulator: "Scilab",
    environment_variable: "APOLOM_SCILAB",
    usual_names: &["scilab-adv-cli", "Scilex"],
};

/// Scilab finds no file by a bare word.
const FILE_SEARCH: FileSearch = FileSearch { implied_extensions: &[], reading_part: without_outputs };

pub struct Scilab;

impl Backend for Scilab {
    fn name(&self) -> &'static str {
        PROGRAM.simulator
    }

    fn start(&self, options: &WorkerOptions) -> Result<Box<dyn Worker>> {
        let program = PROGRAM.find(options.program)?;
        Ok(Box::new(ScilabWorker::new(self.name(), program, options.workspace.into())))
    }

    fn files_read(&self, subject: &Subject) -> Vec<PathBuf> {
        FILE_SEARCH.files_read(subject)
    }

    fn hidden_read(&self, subject: &Subject, files: &[PathBuf]) -> Option<String> {
        inputs::foreign_block(subject.tree).or_else(|| inputs::doubtful_call(subject, files))
    }

    fn check_variables(&self, subject: &Subject, files: &[PathBuf]) -> Result<Vec<String>> {
        inputs::check_variables(subject, files)
    }

    fn stop_time_of(&self, tree: &ApolomTree) -> Option<f64> {
        tree.solver.get("finalIntegrationTime")?.parse().ok()
    }

    fn why_unfollowable(&self) -> Option<&'static str> {
        None
    }

    fn script(&self, job: &Job) -> Option<Script> {
        Some(script::for_one_job(job))
    }
}
