//! `apolom merge`.

use std::path::PathBuf;

use apolom::commands::merge::{self, Merged};
use apolom::verdict::Exit;
use apolom_diag::Result;
use clap::Args;

use crate::program::arguments::output::ReportOutput;

/// Join the JSON reports of the shards of `run`, `mutate` or `search`
#[derive(Args)]
#[command(after_help = "Example:\n  apolom merge shard-*.json --html report.html")]
pub struct Merge {
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    print: ReportOutput,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        match merge::run(&self.reports)? {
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
