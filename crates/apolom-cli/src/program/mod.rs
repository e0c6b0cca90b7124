//! The program `apolom`: parses arguments, calls a command of the library, prints its report and chooses the exit code.

mod arguments;
mod commands;
mod interrupt;
mod progress;

use std::ffi::OsString;
use std::sync::Arc;

use crate::instrument::Instrument;
use crate::terminal::diagnose;
use apolom::context::{Cancellation, Context};
use apolom::verdict::Exit;
use apolom_report::instrument::CopyStatus;
use clap::{CommandFactory, Parser, Subcommand};

use progress::Bars;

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
    Init(commands::init::Init),
    Instrument(Instrument),
    Inspect(commands::inspect::Inspect),
    Signals(commands::signals::Signals),
    Diff(commands::diff::Diff),
    Textconv(commands::textconv::Textconv),
    Verify(commands::verify::Verify),
    Strip(commands::strip::Strip),
    Simulate(commands::simulate::Simulate),
    Logs(commands::logs::Logs),
    Compare(commands::compare::Compare),
    Lint(commands::lint::Lint),
    Import(commands::import::Import),
    Check(commands::check::Check),
    Run(commands::run::Run),
    Mutate(commands::mutate::Mutate),
    Search(commands::search::Search),
    Merge(commands::merge::Merge),
    Draw(commands::draw::Draw),
    Workbench(commands::workbench::Workbench),
    Doctor(commands::doctor::Doctor),
    Completions(commands::completions::Completions),
    Man(commands::man::Man),
}

impl Command {
    fn run(self, context: &Context) -> apolom_diag::Result<Exit> {
        match self {
            Self::Instrument(command) => Ok(Exit::failed_if(command.run()? == CopyStatus::OutOfDate)),
            Self::Inspect(command) => command.run(),
            Self::Signals(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Textconv(command) => command.run(),
            Self::Verify(command) => command.run(context),
            Self::Strip(command) => command.run(),
            Self::Simulate(command) => command.run(context),
            Self::Logs(command) => command.run(context),
            Self::Compare(command) => command.run(context),
            Self::Run(command) => command.run(context),
            Self::Init(command) => command.run(),
            Self::Mutate(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::Merge(command) => command.run(),
            Self::Draw(command) => command.run(),
            Self::Workbench(command) => command.run(),
            Self::Doctor(command) => command.run(context),
            Self::Lint(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Check(command) => command.run(context),
            Self::Completions(command) => command.run(Apolom::command(), Instrument::command()),
            Self::Man(command) => command.run([Apolom::command(), Instrument::command()]),
        }
    }
}

/// Returns the exit code.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Apolom::parse_from(arguments).command;
    let context = Context { progress: Arc::new(Bars::default()), cancellation: Cancellation::default() };
    let exit = match command.run(&context) {
        Ok(exit) => exit,
        Err(error) => {
            diagnose(error.diagnostics());
            if context.cancellation.is_cancelled() { Exit::Interrupted } else { Exit::BadInput }
        }
    };
    exit as u8
}
