//! The commands that read logs without a spec.

use std::path::PathBuf;

use apolom::jobs::logs;
use apolom::jobs::run_logs::Sources;
use apolom::jobs::simulate::record::Trust;
use apolom_diag::Result;
use clap::Args;

use crate::output::{Exit, Output, warn};

#[derive(Args)]
pub struct LogArguments {
    /// MAT or CSV files, folders, or a manifest; NAME=FILE names a file's signal, and - is CSV on standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The column or variable that holds time, or `none` to number the rows
    #[arg(long, value_name = "NAME")]
    time: Option<String>,
}

impl From<LogArguments> for Sources {
    fn from(arguments: LogArguments) -> Self {
        Self { paths: arguments.logs, time: arguments.time, trust: Trust::Any }
    }
}

/// List the signals in logs, or export them
#[derive(Args)]
#[command(
    after_help = "Examples:\n  apolom logs results/\n  apolom logs run.mat --signal speed --signal rpm -o run.csv"
)]
pub struct Logs {
    #[command(flatten)]
    sources: LogArguments,
    /// Only this signal; may be repeated
    #[arg(short, long = "signal", value_name = "NAME")]
    signals: Vec<String>,
    /// Write the signals to this .csv or .mat file
    #[arg(short, long, alias = "out", visible_alias = "export", value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    print: Output,
}

impl Logs {
    pub fn run(self) -> Result<Exit> {
        let listing =
            logs::run(&logs::Request { sources: self.sources.into(), signals: self.signals, export: self.output })?;
        warn(&listing.warnings);
        self.print.show(&listing)?;
        Ok(Exit::Done)
    }
}
