//! Results go to standard output, and diagnostics to standard error.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use apolom::commands::{Judging, PLOT_BYTES};
use apolom::store::outputs::{Outputs, check_report_name};
pub use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::html::Html;
use apolom_report::{Junit, Report, to_json};
use clap::{Args, ValueEnum};

/// A command that finds many problems shows this many.
const DIAGNOSTICS_SHOWN: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Output {
    pub fn show(&self, report: &impl Report) -> Result<()> {
        print(&if self.format == Format::Json { to_json(report) } else { report.to_text() })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    Text,
    #[value(alias = "jsonl")]
    Json,
    Junit,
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

    /// A page shows margins unasked.
    pub fn prepare(&self, judging: &mut Judging) {
        judging.plot_bytes = self.plot_bytes();
        judging.spec.with_margins |= self.html.is_some();
    }

    /// For commands that take long, to fail before they begin.
    pub fn check_names(&self) -> Result<()> {
        [&self.json, &self.junit, &self.html].into_iter().flatten().try_for_each(|path| check_report_name(path))
    }

    pub fn is_json(&self) -> bool {
        matches!(self.format, ReportFormat::Json)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.format, ReportFormat::Text)
    }

    pub fn write_files(
        &self,
        report: &(impl Junit + Html),
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        let mut outputs = Outputs::sparing(inputs);
        self.json.iter().try_for_each(|path| outputs.add_report(path, &to_json(report)))?;
        self.junit.iter().try_for_each(|path| outputs.add_report(path, &report.to_junit()))?;
        self.html.iter().try_for_each(|path| outputs.add_report(path, &report.to_html()))?;
        outputs.commit()
    }

    pub fn show(&self, report: &(impl Junit + Html), inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        self.write_files(report, inputs)?;
        print(&match self.format {
            ReportFormat::Text => report.to_text(),
            ReportFormat::Json => to_json(report),
            ReportFormat::Junit => report.to_junit(),
        })
    }
}

/// A reader that has closed the pipe has seen all that it wants, which changes no exit code.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Diagnostic::io("write", "standard output".as_ref(), &error).into()
        }
        _ => Ok(()),
    }
}

pub fn diagnose(diagnostics: &[Diagnostic]) {
    let more = diagnostics
        .len()
        .checked_sub(DIAGNOSTICS_SHOWN + 1)
        .map(|more| Diagnostic::note(format!("and {} more", more + 1)));
    for diagnostic in diagnostics.iter().take(DIAGNOSTICS_SHOWN).chain(&more) {
        // There is nowhere left to report a failure to report.
        _ = writeln!(anstream::stderr(), "{}", diagnostic.render(true));
    }
}

pub fn warn(warnings: &[String]) {
    diagnose(&warnings.iter().map(Diagnostic::warning).collect::<Vec<_>>());
}
