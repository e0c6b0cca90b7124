//! `apolom inspect`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::warn;
use apolom::commands::inspect;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// Show a model's release, solver, references and hierarchy
#[derive(Args)]
#[command(after_help = "Example:\n  apolom inspect cruise.slx --all")]
pub struct Inspect {
    model: PathBuf,
    /// List every block, not only subsystems
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Inspect {
    pub fn run(self) -> Result<Exit> {
        let inspection = inspect::inspect(&self.model, &self.search.lookup(), self.all)?;
        warn(&inspection.warnings);
        self.print.show(&inspection)?;
        Ok(Exit::Done)
    }
}
