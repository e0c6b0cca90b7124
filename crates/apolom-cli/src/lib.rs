//! The command line: parses arguments, calls a job, prints its report and chooses the exit code.
//!
//! Internal to Apolom, with no stable interface. The commands, flags and exit codes are stable.

mod check;
mod logs;
mod models;
mod output;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::{Exit, finish};

const EXIT_CODES: &str = "Exit codes:
  0  done, passed, or no difference
  1  a requirement failed, or there is a difference
  2  bad input or usage
  3  nothing failed, but something is inconclusive
  4  the simulator failed or timed out";

/// Tells whether a Simulink or Xcos model meets its requirements
#[derive(Parser)]
#[command(name = "apolom", version, after_help = EXIT_CODES)]
struct Apolom {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Instrument(models::Instrument),
    Inspect(models::Inspect),
    Signals(models::Signals),
    Logs(logs::Logs),
    Lint(check::Lint),
    Check(check::Check),
}

impl Command {
    fn run(self) -> apolom_diag::Result<Exit> {
        match self {
            Self::Instrument(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Signals(command) => command.run(),
            Self::Logs(command) => command.run(),
            Self::Lint(command) => command.run(),
            Self::Check(command) => command.run(),
        }
    }
}

pub fn apolom() -> ExitCode {
    finish(Apolom::parse().command.run())
}

pub fn instrument() -> ExitCode {
    finish(models::Instrument::parse().run())
}
