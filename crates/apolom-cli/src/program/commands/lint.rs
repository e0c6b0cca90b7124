//! `apolom lint`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::diagnose;
use apolom::commands::Judging;
use apolom::commands::lint::{self, Subject};
use apolom::verdict::Exit;
use apolom_diag::Result;
use apolom_instrument::Mapping;
use apolom_spec::Spec;
use clap::Args;

use crate::program::arguments::values::assignment;

/// Check a spec before any model or log exists
#[derive(Args)]
#[command(after_help = "Example:\n  apolom lint spec.trio --map mapping.toml")]
#[command(mut_arg("path", |path| path.requires("model")))]
pub struct Lint {
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Also check that this mapping names every signal
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Check the elements of buses against this model [default: that of the apolom.toml beside the mapping]
    #[arg(long, value_name = "FILE", requires = "map")]
    model: Option<PathBuf>,
    /// Give a constant of the spec another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Lint {
    pub fn run(self) -> Result<Exit> {
        let mut options = Judging::default().spec;
        options.settings = self.set;
        options.allows_unset = true;
        let mapping = self.map.as_deref().map(Mapping::read).transpose()?;
        let subject = self.model.map_or(Subject::OfProject, |model| Subject::Named(model, self.search.lookup()));
        let checked = lint::run(&Spec::read(&self.specs)?, mapping.as_ref(), &subject, &options)?;
        diagnose(&checked.warnings);
        self.print.show(&checked.report)?;
        Ok(Exit::Done)
    }
}
