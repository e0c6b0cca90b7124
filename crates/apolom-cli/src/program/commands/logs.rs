//! `apolom logs`.

use std::path::PathBuf;

use crate::format::Output;
use crate::terminal::warn;
use apolom::commands::logs;
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

use crate::program::arguments::logs::LogArguments;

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
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = logs::Request { sources: self.sources.into(), signals: self.signals, export: self.output };
        let listing = logs::run(&request, &context.cancellation)?;
        warn(&listing.warnings);
        self.print.show(&listing)?;
        Ok(Exit::Done)
    }
}
