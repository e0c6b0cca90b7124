//! `apolom strip`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use apolom::commands::strip;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// Write a model without its dumpers
#[derive(Args)]
#[command(after_help = "Example:\n  apolom strip cruise_instrumented.slx -o cruise_edited.slx")]
pub struct Strip {
    copy: PathBuf,
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    /// Let the output replace another model
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Strip {
    pub fn run(self) -> Result<Exit> {
        let report = strip::run(&self.copy, &self.search.lookup(), &self.output, self.force)?;
        self.print.show(&report)?;
        Ok(Exit::Done)
    }
}
