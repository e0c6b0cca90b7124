//! `apolom textconv`.

use std::path::PathBuf;

use crate::terminal::{diagnose, print};
use apolom::commands::diff;
use apolom::store::digests::digest_of;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

/// Print a model as stable text, for git's textconv and for snapshots
#[derive(Args)]
#[command(after_help = "Example:\n  git config diff.apolom.textconv 'apolom textconv'")]
pub struct Textconv {
    model: PathBuf,
    /// Also print positions and styles
    #[arg(long)]
    layout: bool,
}

impl Textconv {
    pub fn run(self) -> Result<Exit> {
        let text = match diff::to_text(&self.model, self.layout) {
            // Under git an unreadable model becomes a line with its hash, since an error would end the whole `git log`.
            Err(error) if std::env::var_os("GIT_EXEC_PATH").is_some() => {
                diagnose(error.diagnostics());
                format!("no model that Apolom can read, with the SHA-256 {}\n", digest_of(&self.model)?)
            }
            outcome => outcome?,
        };
        print(&text)?;
        Ok(Exit::Done)
    }
}
