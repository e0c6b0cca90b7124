//! The commands that show a model.

use std::path::PathBuf;

use apolom::commands::draw;
use apolom::store::outputs::Outputs;
use apolom_diag::Result;
use clap::Args;

use crate::output::{Exit, print};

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
}

impl Draw {
    pub fn run(self) -> Result<Exit> {
        let svg = draw::run(&self.model, self.subsystem.as_deref(), self.map.as_deref())?;
        let Some(path) = &self.output else { return print(&svg).map(|()| Exit::Done) };
        let mut outputs = Outputs::sparing([&self.model].into_iter().chain(&self.map));
        outputs.add_report(path, &svg)?;
        outputs.commit().map(|()| Exit::Done)
    }
}

/// Map signals, write rules and read results in a browser
#[derive(Args)]
#[command(after_help = "Examples:\n  apolom workbench\n  apolom workbench cruise.slx --port 8080")]
pub struct Workbench {
    /// A project file, its folder, or a model to start a project for
    #[arg(default_value = ".")]
    project: PathBuf,
    /// On 127.0.0.1 [default: any that is free]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

impl Workbench {
    pub fn run(self) -> Result<Exit> {
        let workbench = apolom_workbench::Workbench::open(&self.project, self.port)?;
        print(&format!("{}\n", workbench.address()))?;
        crate::output::diagnose(&[apolom_diag::Diagnostic::note(
            "open that address in a browser; Ctrl-C stops the workbench",
        )]);
        workbench.serve().map(|()| Exit::Done)
    }
}
