//! The stop time, the variables and the set-up of a simulation.

use std::path::PathBuf;
use std::sync::Arc;

use crate::path::PathArguments;
use apolom::project::Setup;
use apolom_diag::Result;
use apolom_sim::{Preparation, VariableValue};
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
    /// Run this script or load this data file before the model; may be repeated
    #[arg(long = "setup", value_name = "FILE")]
    steps: Vec<PathBuf>,
}

impl SetupArguments {
    pub fn into_setup(self, search: &PathArguments) -> Result<Setup> {
        let folder = (!self.steps.is_empty()).then(|| PathBuf::from("."));
        let preparation = Preparation { folder, steps: self.steps, ..Preparation::default() };
        Ok(Setup {
            stop_time: self.stop_time,
            preparation: Arc::new(preparation.with_path(&search.path, None)?),
            variables: self.variables.into_iter().collect(),
            ..Setup::default()
        })
    }
}
