//! The scripts that Scilab runs.

use std::collections::BTreeSet;
use std::env::consts::DLL_SUFFIX;
use std::path::Path;

use apolom_model::BlockId;

use super::retuning::{Compilation, Retuned};
use super::{FILE_SEARCH, context, files_loaded, function_files, literals};
use crate::backend::Script;
use crate::inputs::{Program, Programs, names_left_to_set_up};
use crate::job::Job;
use crate::value::number_literal;

pub const FILE_NAME: &str = "apolom_simulate.sce";
const DRIVER: &str = concat!(
    include_str!("driver.sci"),
    "\n",
    include_str!("set_up.sci"),
    "\n",
    include_str!("compiled_dumper.sci"),
    "\n",
    include_str!("retuning.sci")
);
const SERVER: &str = include_str!("serve.sci");
const COMPILED_DUMPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dumper.library"));

pub fn for_jobs(jobs: &[Job], folder: &Path) -> Script {
    let mut text = format!("{DRIVER}\n{SERVER}\napolom_here = get_absolute_file_path(\"{FILE_NAME}\");\n");
    if let [only] = jobs {
        text += &call(only, Some(folder), &Compilation::Once);
    } else {
        text += "apolom_first_state = apolom_lasting_state();\n";
        for job in jobs {
            let logs = literals::paths(Some(folder)).of(&job.logs);
            let ticket = ticket(job);
            text += &format!(
                "if apolom_is_due({logs}, {ticket}, apolom_first_state) then\n{}end\n",
                call(job, Some(folder), &Compilation::Once)
            );
        }
    }
    Script { file_name: FILE_NAME, text }
}

/// Also puts the compiled dumper into the mailbox.
pub fn for_mailbox(mailbox: &Path) -> Script {
    let library = mailbox.join(format!("apolom_dumper{DLL_SUFFIX}"));
    // If this fails, so does loading the library, and the driver says that.
    _ = std::fs::write(&library, COMPILED_DUMPER);
    let [mailbox, library] = [mailbox, &library].map(|path| literals::paths(None).of(path));
    let text = format!("{DRIVER}\n{SERVER}\napolom_dumper_library = {library};\napolom_serve({mailbox});\n");
    Script { file_name: FILE_NAME, text }
}

/// The statement that has the driver play a job. `here` is as for [`literals::paths`].
pub fn call(job: &Job, here: Option<&Path>, compilation: &Compilation) -> String {
    let paths = literals::paths(here);
    let support_code = job.tree.support_code.as_deref().unwrap_or_default();
    let mut new_context = String::new();
    if !job.variables.is_empty() {
        let saved_context = job.tree.param(BlockId::ROOT, "context").unwrap_or_default();
        new_context = format!("{support_code}\n{}", context::with_variables(saved_context, job.variables));
    }
    let (compilation, changes) = match compilation {
        Compilation::Once => ("once", &[][..]),
        Compilation::ToKeep => ("keep", &[][..]),
        Compilation::Retune(changes) => ("retune", &changes[..]),
    };
    // `apolom_simulate` in `driver.sci` says what each field means.
    let fields = [
        ("model", paths.of(&job.model)),
        ("home", paths.of(&job.home)),
        ("logs", paths.of(&job.logs)),
        ("ticket", ticket(job)),
        ("stop", job.stop_time.map_or("[]".into(), number_literal)),
        ("records", literals::truth(job.records_outputs)),
        ("support", literals::lines(support_code)),
        ("context", literals::lines(&new_context)),
        ("folder", paths.of(job.setup_folder())),
        ("functions", format!("[{}]", paths.of_all(function_files(&job.preparation)))),
        ("steps", format!("[{}]", paths.of_all(&job.preparation.steps))),
        ("assignments", literals::lines(&context::assignments(job.variables))),
        ("guarded", guarded_variables(job)),
        ("watched", literals::lines(&names_left_to_set_up(&job.subject()).join("\n"))),
        ("compilation", literals::text(compilation)),
        ("changes", format!("list({})", changes.iter().map(retuned_block).collect::<Vec<_>>().join(", "))),
    ];
    let fields: Vec<_> = fields.iter().map(|(name, value)| format!("\"{name}\", {value}")).collect();
    format!("apolom_simulate(struct({}));\n", fields.join(", "))
}

fn retuned_block(Retuned { id, old, new }: &Retuned) -> String {
    let column = |texts: &[&str]| texts.iter().map(|text| literals::text(text)).collect::<Vec<_>>().join("; ");
    format!("list({}, [{}], [{}])", literals::text(id), column(old), column(new))
}

fn ticket(job: &Job) -> String {
    literals::text(job.ticket.as_deref().unwrap_or_default())
}

/// A list of the name and value of each variable that the set-up computes from.
fn guarded_variables(job: &Job) -> String {
    let scripts = FILE_SEARCH.files_reached(&job.subject(), files_loaded(&job.preparation), &BTreeSet::new());
    let programs = Programs { beforehand: Program::all_in(&scripts).collect(), at_start: Vec::new() };
    let read = job.variables.iter().filter(|(name, _)| programs.is_read_beforehand(name));
    let pairs: Vec<_> =
        read.map(|(name, value)| format!("list({}, {})", literals::text(name), literals::value(value))).collect();
    format!("list({})", pairs.join(", "))
}
