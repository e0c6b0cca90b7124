//! `apolom doctor`.

use crate::format::Output;
use apolom::commands::doctor::{self, Simulator};
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::{Args, ValueEnum};

use crate::program::arguments::launch::LaunchArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    Scilab,
    Matlab,
}

/// Find the simulators, run a tiny model in each, and say which step fails
#[derive(Args)]
#[command(after_help = "Examples:\n  apolom doctor\n  apolom doctor matlab --simulator /opt/matlab/bin/matlab")]
#[command(mut_arg("simulator", |argument| argument.requires("which")))]
pub struct Doctor {
    /// Try only this one
    which: Option<Choice>,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    print: Output,
}

impl Doctor {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let simulators: &[_] = match self.which {
            Some(Choice::Scilab) => &[Simulator::Scilab],
            Some(Choice::Matlab) => &[Simulator::Matlab],
            None => &[Simulator::Scilab, Simulator::Matlab],
        };
        cancel_on_ctrl_c(&context.cancellation);
        let report = doctor::run(simulators, &self.launch.into(), context)?;
        self.print.show(&report)?;
        Ok(Exit::from(&report))
    }
}
