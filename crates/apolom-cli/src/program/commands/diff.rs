//! `apolom diff`.

use std::path::{Path, PathBuf};

use crate::path::PathArguments;
use crate::terminal::{diagnose, print, warn};
use apolom::commands::diff;
use apolom::store::outputs::Outputs;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::diff::DiffReport;
use apolom_report::html::Html;
use apolom_report::{Report, to_json};
use clap::{Args, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum DiffFormat {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

/// Show what changed between two models, dictionaries or folders. Also takes the arguments that git gives a diff driver
#[derive(Args)]
#[command(
    override_usage = "apolom diff [OPTIONS] <OLD> <NEW>",
    after_help = "Examples:
  apolom diff old.slx new.slx --map mapping.toml --spec spec.trio
  apolom diff release/ project/ --model top.slx --map mapping.toml --spec spec.trio
  git config diff.apolom.command 'apolom diff --'"
)]
pub struct Diff {
    #[arg(required = true, hide = true, value_name = "OLD NEW")]
    files: Vec<PathBuf>,
    /// Also show changes of position and style
    #[arg(long)]
    layout: bool,
    /// Also show layout and save stamps
    #[arg(long)]
    all: bool,
    /// Say which of this mapping's signals each change can reach
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The model in which to follow the changes of two dictionaries, or its path in two folders
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Say which requirements can see each change; may be repeated
    #[arg(long, value_name = "FILE", requires = "map")]
    spec: Vec<PathBuf>,
    /// Also write the result to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the result to this file as a page with the changed diagrams
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: DiffFormat,
    #[command(flatten)]
    search: PathArguments,
}

impl Diff {
    pub fn run(self) -> Result<Exit> {
        // Git gives a driver the path, then a file, a hash and a mode for each version, and two more for a rename.
        match &self.files[..] {
            [old, new] => self.compare_files(&self.request(old, new, None)),
            [path, old, _, _, new, _, _] => self.compare_for_git(&self.request(old, new, Some(path)), path, path),
            [path, old, _, _, new, _, _, renamed, _] => {
                self.compare_for_git(&self.request(old, new, Some(renamed)), path, renamed)
            }
            [path] if std::env::var_os("GIT_DIFF_PATH_TOTAL").is_some() => {
                print(&format!("* Unmerged path {}\n", path.display()))?;
                Ok(Exit::Done)
            }
            _ => Diagnostic::error("`diff` takes two models, dictionaries or folders")
                .help("write `apolom diff OLD NEW`")
                .into(),
        }
    }

    fn request(&self, old: &Path, new: &Path, place: Option<&Path>) -> diff::Request {
        diff::Request {
            old: old.to_owned(),
            new: new.to_owned(),
            place: place.map(Path::to_owned),
            model: self.model.clone(),
            lookup: self.search.lookup(),
            shows_layout: self.layout || self.all,
            shows_stamps: self.all,
            draws: self.html.is_some(),
            mapping: self.map.clone(),
            specs: self.spec.clone(),
        }
    }

    fn compare_files(&self, request: &diff::Request) -> Result<Exit> {
        let report = diff::run(request)?;
        self.show(&report, request)?;
        Ok(Exit::failed_if(!report.changes.is_empty()))
    }

    /// Exits with 0 even if the models differ or cannot be compared, since git skips all other files after any other
    /// code.
    fn compare_for_git(&self, request: &diff::Request, old_name: &Path, new_name: &Path) -> Result<Exit> {
        if matches!(self.format, DiffFormat::Text) {
            print(&format!("diff --apolom a/{} b/{}\n", old_name.display(), new_name.display()))?;
        }
        match diff::run(request) {
            Ok(mut report) => {
                // The request names git's temporary files.
                report.old = old_name.display().to_string();
                report.new = new_name.display().to_string();
                self.show(&report, request)?;
            }
            Err(error) => {
                diagnose(error.diagnostics());
                print("changed, but Apolom cannot compare the two versions\n")?;
            }
        }
        Ok(Exit::Done)
    }

    fn show(&self, report: &DiffReport, request: &diff::Request) -> Result<()> {
        let inputs = [&request.old, &request.new].into_iter().chain(&request.mapping).chain(&request.specs);
        let mut outputs = Outputs::sparing(inputs);
        if let Some(path) = &self.html {
            apolom_report::html::date_of_page()?;
            outputs.add_report(path, &report.to_html())?;
        }
        if let Some(path) = &self.json {
            outputs.add_report(path, &to_json(report))?;
        }
        outputs.commit()?;
        warn(&report.warnings);
        print(&match self.format {
            DiffFormat::Text => report.to_text(),
            DiffFormat::Markdown => report.to_markdown(),
            DiffFormat::Json => to_json(report),
        })
    }
}
