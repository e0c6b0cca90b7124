//! `apolom man`.

use std::path::PathBuf;

use apolom::store::outputs::Outputs;
use apolom::store::paths::create_folder;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use clap::{Args, Command};

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  apolom man ~/.local/share/man/man1")]
pub struct Man {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub fn run(self, programs: [Command; 2]) -> Result<Exit> {
        create_folder(&self.folder)?;
        let mut outputs = Outputs::default();
        for program in programs {
            let mut program = program.disable_help_subcommand(true);
            program.build();
            for command in program.get_subcommands() {
                self.add_page(command, &mut outputs)?;
            }
            self.add_page(&program, &mut outputs)?;
        }
        outputs.commit()?;
        Ok(Exit::Done)
    }

    fn add_page(&self, command: &Command, outputs: &mut Outputs) -> Result<()> {
        let page = clap_mangen::Man::new(command.clone());
        let path = self.folder.join(page.get_filename());
        outputs
            .add_with(&path, |file| Ok(page.render(file).map_err(|error| Diagnostic::io("write", &path, &error))?))?;
        Ok(())
    }
}
