//! Which simulator to start, and how long it may take.

use std::path::PathBuf;

use apolom::commands::Launch;
use clap::Args;

use super::values::duration;

#[derive(Args)]
pub struct LaunchArguments {
    /// The simulator's program [default: scilab-adv-cli or matlab, or $APOLOM_SCILAB or $APOLOM_MATLAB]
    #[arg(long, value_name = "PROGRAM")]
    simulator: Option<PathBuf>,
    /// Stop a simulation that takes longer than this [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<f64>,
}

impl From<LaunchArguments> for Launch {
    fn from(arguments: LaunchArguments) -> Self {
        Self { program: arguments.simulator, time_limit: arguments.timeout, ..Self::default() }
    }
}
