//! The scripts that MATLAB runs.

use std::path::Path;

use crate::backend::Script;
use crate::job::Job;
use crate::value::{bytes_unless_plain, number_literal};

pub const FUNCTION: &str = "apolom_simulate";
const FILE_NAME: &str = "apolom_simulate.m";
const DRIVER: &str = include_str!("simulate.m");
const SERVER: &str = include_str!("serve.m");

pub fn for_one_job(job: &Job) -> Script {
    script(&call(job), DRIVER)
}

pub fn for_mailbox(mailbox: &Path) -> Script {
    script(&format!("serve({});\n", path_literal(mailbox)), &format!("{SERVER}\n{DRIVER}"))
}

fn script(body: &str, local_functions: &str) -> Script {
    let heading = format!("function {FUNCTION}\n% Written by Apolom. In its folder, run: matlab -batch {FUNCTION}");
    Script { file_name: FILE_NAME, text: format!("{heading}\n{body}end\n\n{local_functions}") }
}

/// The statement that has the driver play a job.
pub fn call(job: &Job) -> String {
    let mut variable_rows = Vec::new();
    for (name, value) in job.variables {
        let value = value.spelt(number_literal, |truth| truth.to_string(), text_literal);
        variable_rows.push(format!("{}, {value}", text_literal(name)));
    }
    // The labels are the parameters of `simulate` in `simulate.m`.
    let arguments = [
        path_literal(&job.model),                                             // file
        path_literal(&job.home),                                              // home
        path_literal(&job.logs),                                              // logs
        text_literal(&job.stop_time.map(number_literal).unwrap_or_default()), // stop_time, or '' for the model's own
        job.records_outputs.to_string(),                                      // records_outputs
        format!("{{{}}}", variable_rows.join("; ")),                          // variables
    ];
    format!("simulate({});\n", arguments.join(", "))
}

fn text_literal(text: &str) -> String {
    match bytes_unless_plain(text) {
        Some(bytes) => format!("native2unicode(uint8([{bytes}]),'UTF-8')"),
        None => format!("'{}'", text.replace('\'', "''")),
    }
}

fn path_literal(path: &Path) -> String {
    text_literal(&path.to_string_lossy())
}
