//! `apolom completions`.

use crate::terminal::print;
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::{Args, Command};

/// Print the script that completes `apolom` in a shell
#[derive(Args)]
#[command(after_help = "Example:\n  apolom completions bash > ~/.local/share/bash-completion/completions/apolom")]
pub struct Completions {
    shell: clap_complete::Shell,
    /// The script for `instrument` instead
    #[arg(long)]
    instrument: bool,
}

impl Completions {
    pub fn run(self, apolom: Command, instrument: Command) -> Result<Exit> {
        let mut program = if self.instrument { instrument } else { apolom };
        let name = program.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
