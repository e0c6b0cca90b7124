//! The stop time and the variables of a simulation.

use apolom::project::Setup;
use apolom_sim::VariableValue;
use clap::Args;

use super::values::{duration, variable};

#[derive(Args)]
pub struct SetupArguments {
    /// In place of the model's own
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    stop_time: Option<f64>,
    /// Give a variable of the model a value: 4, true, [1 2; 3 4] or "text"; may be repeated
    #[arg(long = "var", visible_alias = "set", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, VariableValue)>,
}

impl From<SetupArguments> for Setup {
    fn from(arguments: SetupArguments) -> Self {
        Self { stop_time: arguments.stop_time, variables: arguments.variables.into_iter().collect(), ..Self::default() }
    }
}
