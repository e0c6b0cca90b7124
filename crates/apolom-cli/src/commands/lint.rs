//! `apolom lint`.

use std::path::PathBuf;

use apolom::commands::{Judging, lint};
use apolom::verdict::Exit;
use apolom_diag::Result;
use apolom_instrument::Mapping;
use apolom_spec::Spec;
use clap::Args;

use crate::arguments::output::Output;
use crate::arguments::values::assignment;
use crate::terminal::diagnose;

/// Check a spec before any model or log exists
#[derive(Args)]
#[command(after_help = "Example:\n  apolom lint spec.trio --map mapping.toml")]
pub struct Lint {
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Also check that this mapping names every signal
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Give a constant of the spec another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    print: Output,
}

impl Lint {
    pub fn run(self) -> Result<Exit> {
        let mut options = Judging::default().spec;
        options.settings = self.set;
        options.allows_unset = true;
        let mapping = self.map.as_deref().map(Mapping::read).transpose()?;
        let checked = lint::run(&Spec::read(&self.specs)?, mapping.as_ref(), &options)?;
        diagnose(&checked.warnings);
        self.print.show(&checked.report)?;
        Ok(Exit::Done)
    }
}
