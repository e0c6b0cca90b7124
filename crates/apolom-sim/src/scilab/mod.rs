//! Scilab, for Xcos diagrams.

mod context;
mod literals;
mod retuning;
mod script;
mod worker;

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::has_extension;
use apolom_model::ApolomTree;

use crate::backend::{Backend, Script, Subject, Worker, WorkerOptions};
use crate::code::without_outputs;
use crate::inputs::{self, FileSearch, Program, Programs};
use crate::job::Job;
use crate::preparation::Preparation;
use crate::process::ProgramSearch;
use worker::ScilabWorker;

/// On Windows, `Scilex` starts no Java, and so has no Xcos.
const PROGRAM: ProgramSearch = ProgramSearch {
    simulator: "Scilab",
    environment_variable: "APOLOM_SCILAB",
    usual_names: &["scilab-adv-cli", "WScilex-cli"],
};

/// Scilab finds no file by a bare word.
const FILE_SEARCH: FileSearch = FileSearch { implied_extensions: &[], reading_part: without_outputs };

const STEP_EXTENSIONS: [&str; 4] = ["sce", "sci", "mat", "sod"];

pub struct Scilab;

impl Backend for Scilab {
    fn name(&self) -> &'static str {
        PROGRAM.simulator
    }

    fn start(&self, options: &WorkerOptions) -> Result<Box<dyn Worker>> {
        let program = PROGRAM.find(options.program)?;
        Ok(Box::new(ScilabWorker::new(self.name(), program, options.workspace.into())))
    }

    fn check_preparation(&self, preparation: &Preparation) -> Result<()> {
        if preparation.matlab_project.is_some() {
            return Diagnostic::error("`matlab_project` is for Simulink models").help("remove it").into();
        }
        let Some(step) = preparation.steps.iter().find(|step| !has_extension(step, &STEP_EXTENSIONS)) else {
            return Ok(());
        };
        Diagnostic::error(format!("Scilab cannot be set up with {}", step.display()))
            .help("`setup` takes scripts (.sce, .sci) and data files (.mat, .sod); a script can read any other")
            .into()
    }

    fn files_read(&self, subject: &Subject) -> Vec<PathBuf> {
        FILE_SEARCH.files_read(subject, files_loaded(subject.preparation))
    }

    fn hidden_read(&self, subject: &Subject, files: &[PathBuf]) -> Option<String> {
        inputs::foreign_block(subject.tree).or_else(|| inputs::doubtful_call(subject, files))
    }

    fn check_variables(&self, subject: &Subject, files: &[PathBuf]) -> Result<Vec<String>> {
        inputs::check_variables(
            subject,
            &Programs { beforehand: Program::all_in(files).collect(), at_start: Vec::new() },
        )
    }

    fn stop_time_of(&self, tree: &ApolomTree) -> Option<f64> {
        tree.solver.get("finalIntegrationTime")?.parse().ok()
    }

    fn why_unfollowable(&self) -> Option<&'static str> {
        None
    }

    fn script(&self, jobs: &[Job], folder: &Path) -> Option<Script> {
        Some(script::for_jobs(jobs, folder))
    }
}

/// The function files on the search path. They are loaded from its end, so that its start wins.
fn function_files(preparation: &Preparation) -> impl Iterator<Item = &PathBuf> {
    preparation.files_in_reach.iter().rev().filter(|file| has_extension(file, &["sci"]))
}

fn files_loaded(preparation: &Preparation) -> Vec<PathBuf> {
    function_files(preparation).chain(&preparation.steps).cloned().collect()
}
