//! The commands that write help for shells and for `man`.

use std::path::PathBuf;

use apolom::store::outputs::Outputs;
use apolom::store::paths::create_folder;
use apolom_diag::{Diagnostic, Result};
use clap::{Args, Command, CommandFactory};

use crate::output::{Exit, print};

fn programs() -> [Command; 2] {
    [crate::Apolom::command(), crate::models::Instrument::command()]
}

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
    pub fn run(self) -> Result<Exit> {
        let (program, mut script) = (&mut programs()[usize::from(self.instrument)], Vec::new());
        clap_complete::generate(self.shell, program, program.get_name().to_owned(), &mut script);
        print(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
    }
}

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  apolom man ~/.local/share/man/man1")]
pub struct Man {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub fn run(self) -> Result<Exit> {
        create_folder(&self.folder)?;
        let mut outputs = Outputs::default();
        for program in programs() {
            let mut program = program.disable_help_subcommand(true);
            program.build();
            for command in program.get_subcommands().chain([&program]) {
                let page = clap_mangen::Man::new(command.clone());
                let path = self.folder.join(page.get_filename());
                outputs.add_with(&path, |file| {
                    Ok(page.render(file).map_err(|error| Diagnostic::io("write", &path, &error))?)
                })?;
            }
        }
        outputs.commit().map(|()| Exit::Done)
    }
}
