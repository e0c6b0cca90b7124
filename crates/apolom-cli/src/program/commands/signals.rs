//! `apolom signals`.

use std::path::PathBuf;

use crate::format::Output;
use crate::path::PathArguments;
use crate::terminal::warn;
use apolom::commands::inspect;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// List a model's signals, each with a selector to paste or the reason why it cannot be tapped
#[derive(Args)]
#[command(after_help = "Examples:\n  apolom signals cruise.slx 'Controller/**'\n  apolom signals cruise.slx speed")]
pub struct Signals {
    model: PathBuf,
    /// A pattern over block paths, or a word to look for in paths and line names
    pattern: Option<String>,
    #[command(flatten)]
    print: Output,
    #[command(flatten)]
    search: PathArguments,
}

impl Signals {
    pub fn run(self) -> Result<Exit> {
        let signals = inspect::signals(&self.model, &self.search.lookup(), self.pattern.as_deref())?;
        warn(&signals.warnings);
        self.print.show(&signals)?;
        Ok(Exit::Done)
    }
}
