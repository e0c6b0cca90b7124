//! The command line: parses arguments, calls a command of the library, prints its report and chooses the exit code.
//!
//! Internal to Apolom, with no stable interface. The commands, flags and exit codes are stable.

mod changes;
mod check;
mod compare;
mod interrupt;
mod logs;
mod manuals;
mod models;
mod mutate;
mod output;
mod progress;
mod see;
mod simulate;
mod values;

use std::process::ExitCode;
use std::sync::Arc;

use apolom::context::{Cancellation, Context};
use clap::{Parser, Subcommand};

use output::{Exit, diagnose};
use progress::Bars;

/// Reading a large model is mostly small allocations and fresh pages, and this allocator is quicker at both.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    Init(models::Init),
    Instrument(models::Instrument),
    Inspect(models::Inspect),
    Signals(models::Signals),
    Diff(changes::Diff),
    Textconv(changes::Textconv),
    Verify(changes::Verify),
    Strip(changes::Strip),
    Simulate(simulate::Simulate),
    Logs(logs::Logs),
    Compare(compare::Compare),
    Lint(check::Lint),
    Check(check::Check),
    Run(simulate::Run),
    Mutate(mutate::Mutate),
    Merge(mutate::Merge),
    Draw(see::Draw),
    Workbench(see::Workbench),
    Completions(manuals::Completions),
    Man(manuals::Man),
}

impl Command {
    fn run(self, context: &Context) -> apolom_diag::Result<Exit> {
        match self {
            Self::Instrument(command) => command.run(),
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
            Self::Merge(command) => command.run(),
            Self::Draw(command) => command.run(),
            Self::Workbench(command) => command.run(),
            Self::Lint(command) => command.run(),
            Self::Check(command) => command.run(context),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}

pub fn apolom() -> ExitCode {
    execute(Apolom::parse().command)
}

pub fn instrument() -> ExitCode {
    execute(Command::Instrument(models::Instrument::parse()))
}

fn execute(command: Command) -> ExitCode {
    let context = Context { progress: Arc::new(Bars::default()), cancellation: Cancellation::default() };
    let exit = match command.run(&context) {
        Ok(exit) => exit,
        Err(error) => {
            diagnose(error.diagnostics());
            if context.cancellation.is_cancelled() { Exit::Interrupted } else { Exit::BadInput }
        }
    };
    ExitCode::from(exit as u8)
}
