//! `apolom import`.

use std::path::PathBuf;

use apolom::commands::import::{self, Request};
use apolom::verdict::Exit;
use apolom_diag::Result;
use apolom_spec::stl::{Dialect, Judged};
use clap::{Args, ValueEnum};

use crate::format::Output;
use crate::terminal::diagnose;

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    Breach,
    Rtamt,
    Moonlight,
}

/// Write the STL formulas of another tool as a spec
#[derive(Args)]
#[command(after_help = "Example:\n  apolom import transmission.stl --from breach -o transmission.trio")]
pub struct Import {
    file: PathBuf,
    /// The tool that the file is for
    #[arg(long, value_enum, value_name = "TOOL", ignore_case = true)]
    from: Tool,
    /// The spec to write [default: the file's name, with .trio]
    #[arg(short, long, alias = "out", value_name = "SPEC")]
    output: Option<PathBuf>,
    /// Let each formula hold at every instant, and not only at the first
    #[arg(long)]
    throughout: bool,
    /// Let the output replace another spec
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: Output,
}

impl Import {
    pub fn run(self) -> Result<Exit> {
        let checked = import::run(&Request {
            output: self.output.unwrap_or_else(|| self.file.with_extension("trio")),
            file: self.file,
            dialect: match self.from {
                Tool::Breach => Dialect::Breach,
                Tool::Rtamt => Dialect::Rtamt,
                Tool::Moonlight => Dialect::MoonLight,
            },
            judged: if self.throughout { Judged::Throughout } else { Judged::AtStart },
            may_replace: self.force,
        })?;
        diagnose(&checked.warnings);
        self.print.show(&checked.report)?;
        Ok(Exit::Done)
    }
}
