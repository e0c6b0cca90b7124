//! In which forms a result is printed and written.

use std::path::{Path, PathBuf};

use crate::format::{Format, Output};
use crate::terminal::print;
use apolom::commands::{Judging, PLOT_BYTES};
use apolom::store::outputs::{Outputs, check_report_name};
use apolom_diag::{Diagnostic, Result};
use apolom_report::html::{Html, date_of_page};
use apolom_report::{Junit, to_json};
use clap::{Args, ValueEnum};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    Text,
    #[value(alias = "jsonl")]
    Json,
    Junit,
    /// The summary, for a pull request or a job summary
    #[value(alias = "md")]
    Markdown,
}

/// For results that a pipeline may want in several forms at once.
#[derive(Args)]
pub struct ReportOutput {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// Also write the result to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the result to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the result to this file as a page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl ReportOutput {
    pub fn plot_bytes(&self) -> usize {
        if self.html.is_some() { PLOT_BYTES } else { 0 }
    }

    /// Asks for plots and margins if there will be an HTML page, which always shows both.
    pub fn request_page_data(&self, judging: &mut Judging) {
        judging.plot_bytes = self.plot_bytes();
        judging.spec.with_margins |= self.html.is_some();
    }

    /// Checks the names of the report files, so that a long command can fail before it begins.
    pub fn check_names(&self) -> Result<()> {
        for path in [&self.json, &self.junit, &self.html].into_iter().flatten() {
            check_report_name(path)?;
        }
        if self.html.is_some() {
            date_of_page()?;
        }
        Ok(())
    }

    /// The way to print a result that has no verdicts, because of `flag`.
    pub fn without_verdicts(&self, flag: &str) -> Result<Output> {
        let has_files = self.json.is_some() || self.junit.is_some() || self.html.is_some();
        match self.format {
            ReportFormat::Text if !has_files => Ok(Output { format: Format::Text }),
            ReportFormat::Json if !has_files => Ok(Output { format: Format::Json }),
            _ => Diagnostic::error(format!("{flag} judges nothing, so there is no report to write"))
                .help("leave out --json, --junit and --html")
                .into(),
        }
    }

    pub fn is_json(&self) -> bool {
        matches!(self.format, ReportFormat::Json)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.format, ReportFormat::Text)
    }

    /// Writes the report files that were asked for. None of them may replace one of the `inputs`.
    pub fn write_files(
        &self,
        report: &(impl Junit + Html),
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        let mut outputs = Outputs::sparing(inputs);
        if let Some(path) = &self.json {
            outputs.add_report(path, &to_json(report))?;
        }
        if let Some(path) = &self.junit {
            outputs.add_report(path, &report.to_junit())?;
        }
        if let Some(path) = &self.html {
            date_of_page()?;
            outputs.add_report(path, &report.to_html())?;
        }
        outputs.commit()
    }

    /// Writes the report files as `write_files` does, and then prints the report.
    pub fn show(&self, report: &(impl Junit + Html), inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        self.write_files(report, inputs)?;
        print(&match self.format {
            ReportFormat::Text => report.to_text(),
            ReportFormat::Json => to_json(report),
            ReportFormat::Junit => report.to_junit(),
            ReportFormat::Markdown => report.to_markdown(),
        })
    }
}
