//! Which logs to read.

use std::path::PathBuf;

use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use clap::Args;

use super::hints::HintArguments;

#[derive(Args)]
pub struct LogArguments {
    /// MAT or CSV files, folders, or a manifest; NAME=FILE names a file's signal, and - is CSV on standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    hints: HintArguments,
}

impl From<LogArguments> for Sources {
    fn from(arguments: LogArguments) -> Self {
        Self { paths: arguments.logs, hints: arguments.hints.into(), trust: Trust::Any, ..Self::default() }
    }
}
