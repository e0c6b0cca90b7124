//! Whether a result is printed for people or for scripts.

use apolom_diag::Result;
use apolom_report::{Report, to_json};
use clap::{Args, ValueEnum};

use crate::terminal::print;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

impl Output {
    pub fn show(&self, report: &impl Report) -> Result<()> {
        print(&match self.format {
            Format::Text => report.to_text(),
            Format::Json => to_json(report),
        })
    }
}
