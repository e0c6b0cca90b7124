//! `apolom workbench`.

use std::path::PathBuf;

use crate::terminal::{print, print_diagnostic};
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use clap::Args;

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
        print_diagnostic(&Diagnostic::note("open that address in a browser; Ctrl-C stops the workbench"));
        workbench.serve()?;
        Ok(Exit::Done)
    }
}
