//! `apolom init`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use apolom::commands::init;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// Start a project for a model: apolom.toml, a mapping, and a spec with what the model declares
#[derive(Args)]
#[command(after_help = "Example:\n  apolom init cruise.slx")]
pub struct Init {
    model: PathBuf,
    /// The folder for the three files, none of which may exist [default: the model's]
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Init {
    pub fn run(self) -> Result<Exit> {
        let report = init::run(&self.model, &self.search.lookup(), self.out.as_deref())?;
        self.print.show(&report)?;
        Ok(Exit::Done)
    }
}
