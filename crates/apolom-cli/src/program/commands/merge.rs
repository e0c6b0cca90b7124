//! `apolom merge`.

use std::path::PathBuf;

use apolom::commands::merge::{self, Merged};
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use clap::Args;

use crate::program::arguments::output::ReportOutput;

/// Join the JSON reports of the shards of `run`, `mutate` or `search`
#[derive(Args)]
#[command(after_help = "Example:\n  apolom merge shard-*.json --html report.html")]
pub struct Merge {
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// For a search: write the finds of all shards to this file, as cases to append to the project file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    print: ReportOutput,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        let merged = merge::run(&self.reports)?;
        if let Some(path) = &self.save {
            let Merged::Search(report) = &merged else {
                return Diagnostic::error("only a search has finds to save").help("leave out --save").into();
            };
            if path.ends_with(apolom::project::FILE) {
                let problem = Diagnostic::error("the finds would replace the project file");
                return problem.help("save them under another name, and append that file to it").into();
            }
            super::search::save(&self.reports, report, path)?;
        }
        match merged {
            Merged::Run(report) => {
                self.print.show(&report, &self.reports)?;
                Ok(Exit::from(&report))
            }
            Merged::Search(report) => {
                self.print.show(&report, &self.reports)?;
                Ok(Exit::from(&report))
            }
            Merged::Mutation(report) => {
                self.print.show(&report, &self.reports)?;
                Ok(Exit::from(report.verdict))
            }
        }
    }
}
