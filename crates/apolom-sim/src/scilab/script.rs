//! The scripts that Scilab runs.

use std::path::Path;

use apolom_model::BlockId;

use super::{context, literals};
use crate::backend::Script;
use crate::job::Job;
use crate::value::number_literal;

pub const FILE_NAME: &str = "apolom_simulate.sce";
const DRIVER: &str = include_str!("driver.sci");
const SERVER: &str = include_str!("serve.sci");

pub fn for_one_job(job: &Job) -> Script {
    Script { file_name: FILE_NAME, text: format!("{DRIVER}\n{}", call(job)) }
}

pub fn for_mailbox(mailbox: &Path) -> Script {
    Script { file_name: FILE_NAME, text: format!("{DRIVER}\n{SERVER}\napolom_serve({});\n", literals::path(mailbox)) }
}

/// The statement that has the driver play a job.
pub fn call(job: &Job) -> String {
    let support_code = job.tree.support_code.as_deref().unwrap_or_default();
    let mut new_context = String::new();
    if !job.variables.is_empty() {
        let saved_context = job.tree.param(BlockId::ROOT, "context").unwrap_or_default();
        new_context = format!("{support_code}\n{}", context::with_variables(saved_context, job.variables));
    }
    // The labels are the parameters of `apolom_simulate` in `driver.sci`.
    let arguments = [
        literals::path(&job.model),                        // apolom_model
        literals::path(&job.home),                         // apolom_home
        literals::path(&job.logs),                         // apolom_logs
        job.stop_time.map_or("[]".into(), number_literal), // apolom_stop, or [] for the model's own
        literals::truth(job.records_outputs),              // apolom_records
        literals::lines(support_code),                     // apolom_support
        literals::lines(&new_context),                     // apolom_context, or [] to keep the diagram's script
    ];
    format!("apolom_simulate({});\n", arguments.join(", "))
}
