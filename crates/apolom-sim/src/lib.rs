//! Runs real simulators on model files, and says how each run ended. Knows nothing of formulas or logs.
//!
//! Each simulator is a [`Backend`], which starts [`Worker`]s. A worker stays alive and takes jobs one at a time.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod backend;
mod code;
mod command;
mod inputs;
mod job;
mod matlab;
mod preparation;
mod process;
mod scilab;
mod script_paths;
mod session;
pub mod status_file;
mod value;
mod watchdog;

use std::sync::Arc;

use apolom_formats::Format;

pub use apolom_formats::{PACKED_FOLDER, WORK_FOLDER};
pub use backend::{Backend, Script, Subject, Worker, WorkerOptions};
pub use command::{Command, Placeholder};
pub use inputs::{script_in, words};
pub use job::{Job, Outcome};
pub use matlab::files_named_by;
pub use preparation::Preparation;
pub use value::{VariableValue, Variables};

/// What the simulator printed during a job, in that job's folder.
pub const CONSOLE_FILE: &str = "apolom_console.txt";
/// The simulator that models of this format are made for.
pub fn backend_for(format: Format) -> Arc<dyn Backend> {
    match format {
        Format::Xcos | Format::Zcos => Arc::new(scilab::Scilab),
        Format::ClassicMdl | Format::TextPackageMdl | Format::SingleSlx | Format::SplitSlx => Arc::new(matlab::Matlab),
    }
}
