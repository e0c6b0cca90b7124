//! `apolom instrument`, which is also the program `instrument`.

use std::path::PathBuf;

use apolom_copy::command::{self, Mode, Request};
use apolom_diag::Result;
use apolom_report::instrument::CopyStatus;
use clap::Parser;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::warn;

/// Write a copy of a model with a dumper on each mapped signal
#[derive(Parser)]
#[command(name = "instrument", version)]
#[command(after_help = "Examples:
  instrument cruise.slx --map mapping.toml
  instrument cruise.slx --map mapping.toml -o build/cruise_logged.slx --depfile build/cruise.d")]
pub struct Instrument {
    /// The model, which is never changed
    model: PathBuf,
    /// Which signals to log
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// The copy [default: NAME_instrumented.EXT beside the model]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show what would be added, and write nothing
    #[arg(long, conflicts_with = "check")]
    dry_run: bool,
    /// Write nothing, and exit 1 if the copy on disk is out of date
    #[arg(long)]
    check: bool,
    /// Also write a Make rule that lists what the copy depends on
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Instrument {
    pub fn run(self) -> Result<CopyStatus> {
        let mode = if self.dry_run {
            Mode::DryRun
        } else if self.check {
            Mode::Check
        } else {
            Mode::Write
        };
        let request = Request {
            model: self.model,
            lookup: self.search.lookup(),
            mapping: self.map,
            output: self.output,
            depfile: self.depfile,
            mode,
        };
        let report = command::run(&request)?;
        if mode != Mode::Check {
            warn(&report.warnings);
        }
        self.print.show(&report)?;
        Ok(report.status)
    }
}

/// The program `instrument`. Returns its exit code, which is that of `apolom instrument`.
pub fn main(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    const DONE: u8 = 0;
    const OUT_OF_DATE: u8 = 1;
    const BAD_INPUT: u8 = 2;
    match Instrument::parse_from(arguments).run() {
        Ok(CopyStatus::OutOfDate) => OUT_OF_DATE,
        Ok(CopyStatus::Planned | CopyStatus::UpToDate | CopyStatus::Written) => DONE,
        Err(error) => {
            crate::terminal::diagnose(error.diagnostics());
            BAD_INPUT
        }
    }
}
