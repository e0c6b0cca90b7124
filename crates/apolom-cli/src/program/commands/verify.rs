//! `apolom verify`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::warn;
use apolom::commands::verify;
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

use crate::program::arguments::launch::LaunchArguments;
use crate::program::arguments::setup::SetupArguments;
use crate::program::arguments::tolerances::ToleranceArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

/// Check that a copy is its original plus dumpers, and nothing else
#[derive(Args)]
#[command(after_help = "Example:\n  apolom verify cruise.slx cruise_instrumented.slx --simulate --stop-time 10")]
#[command(group = clap::ArgGroup::new("running").multiple(true).requires("simulate"))]
#[command(mut_args(|argument| match argument.get_long() {
    None | Some("simulate" | "format" | "path") => argument,
    Some(_) => argument.group("running").help_heading("With --simulate"),
}))]
pub struct Verify {
    original: PathBuf,
    copy: PathBuf,
    /// Also run both, and compare the model's own outputs. This runs the code in the model
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    setup: SetupArguments,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    tolerances: ToleranceArguments,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut request = verify::Request {
            original: self.original,
            copy: self.copy,
            lookup: self.search.lookup(),
            simulation: None,
        };
        if self.simulate {
            cancel_on_ctrl_c(&context.cancellation);
            request.simulation = Some(verify::Simulation {
                setup: self.setup.into_setup(&self.search)?,
                launch: self.launch.into(),
                tolerances: self.tolerances.into(),
            });
        }
        let report = verify::run(&request, context)?;
        warn(&report.warnings);
        self.print.show(&report)?;
        Ok(Exit::from(&report))
    }
}
