//! `apolom draw`.

use std::path::PathBuf;

use crate::path::PathArguments;
use crate::terminal::print;
use apolom::commands::draw;
use apolom::store::outputs::Outputs;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// Draw a model, or one of its subsystems, as SVG
#[derive(Args)]
#[command(after_help = "Example:\n  apolom draw cruise.slx Controller/PID --map mapping.toml -o pid.svg")]
pub struct Draw {
    model: PathBuf,
    /// The path of a subsystem [default: the top level]
    subsystem: Option<String>,
    /// Mark the signals that this mapping taps
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// [default: standard output]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: PathArguments,
}

impl Draw {
    pub fn run(self) -> Result<Exit> {
        let svg = draw::run(&self.model, &self.search.lookup(), self.subsystem.as_deref(), self.map.as_deref())?;
        match &self.output {
            Some(path) => {
                let mut outputs = Outputs::sparing([&self.model].into_iter().chain(&self.map));
                outputs.add_report(path, &svg)?;
                outputs.commit()?;
            }
            None => print(&svg)?,
        }
        Ok(Exit::Done)
    }
}
