//! The commands that read one model.

use std::path::PathBuf;

use apolom::commands::instrument::{Mode, Request};
use apolom::commands::{inspect, instrument};
use apolom_diag::Result;
use apolom_report::instrument::CopyStatus;
use clap::{Args, Parser};

use crate::output::{Exit, Output, warn};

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
}

impl Instrument {
    pub fn run(self) -> Result<Exit> {
        let mode = match (self.dry_run, self.check) {
            (true, _) => Mode::DryRun,
            (_, true) => Mode::Check,
            _ => Mode::Write,
        };
        let request =
            Request { model: self.model, mapping: self.map, output: self.output, depfile: self.depfile, mode };
        let report = instrument::run(&request)?;
        if mode != Mode::Check {
            warn(&report.warnings);
        }
        self.print.show(&report)?;
        Ok(Exit::failed_if(report.status == CopyStatus::OutOfDate))
    }
}

/// Show a model's release, solver and hierarchy
#[derive(Args)]
#[command(after_help = "Example:\n  apolom inspect cruise.slx --all")]
pub struct Inspect {
    model: PathBuf,
    /// List every block, not only subsystems
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    print: Output,
}

impl Inspect {
    pub fn run(self) -> Result<Exit> {
        let inspection = inspect::inspect(&self.model, self.all)?;
        warn(&inspection.warnings);
        self.print.show(&inspection)?;
        Ok(Exit::Done)
    }
}

/// List a model's signals, each with a selector to paste or the reason why it cannot be tapped
#[derive(Args)]
#[command(after_help = "Examples:\n  apolom signals cruise.slx 'Controller/**'\n  apolom signals cruise.slx speed")]
pub struct Signals {
    model: PathBuf,
    /// A pattern over block paths, or a word to look for in paths and line names
    pattern: Option<String>,
    #[command(flatten)]
    print: Output,
}

impl Signals {
    pub fn run(self) -> Result<Exit> {
        let signals = inspect::signals(&self.model, self.pattern.as_deref())?;
        warn(&signals.warnings);
        self.print.show(&signals)?;
        Ok(Exit::Done)
    }
}

/// Start a project for a model: apolom.toml, a mapping, and a spec with what the model declares
#[derive(Args)]
#[command(after_help = "Example:\n  apolom init cruise.slx")]
pub struct Init {
    model: PathBuf,
    /// The folder for the three files, none of which may exist [default: the model's]
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    print: Output,
}

impl Init {
    pub fn run(self) -> Result<Exit> {
        self.print.show(&apolom::commands::init::run(&self.model, self.out.as_deref())?).map(|()| Exit::Done)
    }
}
