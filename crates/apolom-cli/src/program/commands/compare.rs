//! `apolom compare`.

use std::path::PathBuf;

use crate::terminal::warn;
use apolom::commands::compare::{self, Request};
use apolom::context::Context;
use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use apolom::verdict::Exit;
use apolom_diag::Result;
use apolom_logs::Hints;
use clap::Args;

use crate::program::arguments::hints::HintArguments;
use crate::program::arguments::output::ReportOutput;
use crate::program::arguments::tolerances::ToleranceArguments;

/// Compare a run with a baseline, within tolerances
#[derive(Args)]
#[command(after_help = "Examples:
  apolom compare golden/ logs/
  apolom compare golden.mat run.csv --abs 1e-6 --rel speed=2% --time-tol 0.01")]
pub struct Compare {
    /// A log, a folder of logs, or a manifest
    baseline: PathBuf,
    run: PathBuf,
    #[command(flatten)]
    tolerances: ToleranceArguments,
    /// Only this signal; may be repeated
    #[arg(short, long = "signal", value_name = "NAME")]
    signals: Vec<String>,
    #[command(flatten)]
    hints: HintArguments,
    #[command(flatten)]
    print: ReportOutput,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let hints = Hints::from(self.hints);
        let sources = |path| Sources { hints: hints.clone(), ..Sources::folder(path, Trust::Finished) };
        let request = Request {
            baseline: sources(&self.baseline),
            run: sources(&self.run),
            tolerances: self.tolerances.into(),
            signals: self.signals,
            plot_bytes: self.print.plot_bytes(),
            faults: Vec::new(),
        };
        let report = compare::run(&request, &context.cancellation)?;
        warn(&report.warnings);
        self.print.show(&report, report.baseline.iter().chain(&report.run))?;
        Ok(Exit::from(report.verdict))
    }
}
