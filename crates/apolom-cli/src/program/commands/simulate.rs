//! `apolom simulate`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::{TRY_THE_ORIGINAL, print_diagnostic, warn};
use apolom::commands::simulate;
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunRecord;
use clap::Args;

use crate::program::arguments::launch::LaunchArguments;
use crate::program::arguments::setup::SetupArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

/// Run Scilab or MATLAB on an instrumented copy. This runs the code in the model
#[derive(Args)]
#[command(after_help = "Examples:
  apolom simulate lorenz_instrumented.zcos --out logs --stop-time 5 --var rho=14
  apolom simulate cruise_instrumented.slx --out logs --script-only")]
pub struct Simulate {
    copy: PathBuf,
    /// The folder for the logs
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    setup: SetupArguments,
    #[command(flatten)]
    launch: LaunchArguments,
    /// Write a script and all that it needs into the folder, for you to run on any machine
    #[arg(long)]
    script_only: bool,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Simulate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = simulate::Request {
            model: self.copy,
            lookup: self.search.lookup(),
            logs: self.out,
            setup: self.setup.into_setup(&self.search)?,
            launch: self.launch.into(),
        };
        let record = if self.script_only {
            let (record, script) = simulate::write_script(&request)?;
            let note = format!("the script is {}; its first lines say how to run it", script.display());
            print_diagnostic(&Diagnostic::note(note));
            record
        } else {
            cancel_on_ctrl_c(&context.cancellation);
            simulate::run(&request, context)?
        };
        print_problems(&record, &request);
        self.print.show(&record)?;
        Ok(Exit::from(&record))
    }
}

fn print_problems(record: &RunRecord, request: &simulate::Request) {
    warn(&record.warnings);
    if record.signals.is_empty() {
        let warning =
            Diagnostic::warning("the model has no dumpers").help("simulate the copy that `instrument` writes");
        print_diagnostic(&warning);
    }
    if let Some(message) = &record.error {
        let problem = Diagnostic::error(format!("the simulation {}: {message}", record.status.phrase()))
            .in_file(request.model.display())
            .help(format!("see {}", request.logs.join(apolom_sim::CONSOLE_FILE).display()))
            .help(TRY_THE_ORIGINAL);
        print_diagnostic(&problem);
    }
}
