//! The commands about how two models differ.

use std::path::PathBuf;

use apolom::commands::{diff, strip, verify};
use apolom::context::Context;
use apolom::store::digests::digest_of;
use apolom::store::outputs::Outputs;
use apolom_diag::{Diagnostic, Result};
use apolom_report::html::Html;
use apolom_report::{Report, to_json};
use clap::{Args, ValueEnum};

use crate::compare::ToleranceArguments;
use crate::interrupt::cancel_on_ctrl_c;
use crate::output::{Exit, Output, diagnose, print, warn};
use crate::simulate::{LaunchArguments, SetupArguments};

#[derive(Clone, Copy, ValueEnum)]
enum DiffFormat {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

/// Show what changed between two models. Also takes the arguments that git gives a diff driver
#[derive(Args)]
#[command(
    override_usage = "apolom diff [OPTIONS] <OLD> <NEW>",
    after_help = "Examples:
  apolom diff old.slx new.slx --map mapping.toml --spec spec.trio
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
}

impl Diff {
    pub fn run(self) -> Result<Exit> {
        let (old, new, in_git) = match &self.files[..] {
            [old, new] => (old, new, None),
            [path, old, _, _, new, _, _] => (old, new, Some([path, path])),
            [path, old, _, _, new, _, _, renamed, _] => (old, new, Some([path, renamed])),
            [path] if std::env::var_os("GIT_DIFF_PATH_TOTAL").is_some() => {
                return print(&format!("* Unmerged path {}\n", path.display())).map(|()| Exit::Done);
            }
            _ => return Diagnostic::error("`diff` takes two models").help("write `apolom diff OLD NEW`").into(),
        };
        let request = diff::Request {
            old: old.clone(),
            new: new.clone(),
            shows_layout: self.layout || self.all,
            shows_stamps: self.all,
            draws: self.html.is_some(),
            mapping: self.map,
            specs: self.spec,
        };
        let names = in_git.map(|paths| paths.map(|path| path.display().to_string()));
        if let (Some([old, new]), DiffFormat::Text) = (&names, self.format) {
            print(&format!("diff --apolom a/{old} b/{new}\n"))?;
        }
        // Git gives up on all other files when a driver exits with anything but 0.
        let mut report = match diff::run(&request) {
            Err(error) if in_git.is_some() => {
                diagnose(error.diagnostics());
                return print("changed, but Apolom cannot compare the two versions\n").map(|()| Exit::Done);
            }
            outcome => outcome?,
        };
        names.into_iter().for_each(|names| [report.old, report.new] = names);
        let mut outputs = Outputs::sparing([old, new].into_iter().chain(&request.mapping).chain(&request.specs));
        self.html.iter().try_for_each(|path| outputs.add_report(path, &report.to_html()))?;
        self.json.iter().try_for_each(|path| outputs.add_report(path, &to_json(&report)))?;
        outputs.commit()?;
        warn(&report.warnings);
        print(&match self.format {
            DiffFormat::Text => report.to_text(),
            DiffFormat::Markdown => report.to_markdown(),
            DiffFormat::Json => to_json(&report),
        })?;
        Ok(Exit::failed_if(in_git.is_none() && !report.changes.is_empty()))
    }
}

/// Print a model as stable text, for git's textconv and for snapshots
#[derive(Args)]
#[command(after_help = "Example:\n  git config diff.apolom.textconv 'apolom textconv'")]
pub struct Textconv {
    model: PathBuf,
    /// Also print positions and styles
    #[arg(long)]
    layout: bool,
}

impl Textconv {
    pub fn run(self) -> Result<Exit> {
        let text = match diff::to_text(&self.model, self.layout) {
            // Git gives up on a whole history at the first version that cannot be converted.
            Err(error) if std::env::var_os("GIT_EXEC_PATH").is_some() => {
                diagnose(error.diagnostics());
                format!("no model that Apolom can read, with the SHA-256 {}\n", digest_of(&self.model)?)
            }
            text => text?,
        };
        print(&text).map(|()| Exit::Done)
    }
}

/// Check that a copy is its original plus dumpers, and nothing else
#[derive(Args)]
#[command(after_help = "Example:\n  apolom verify cruise.slx cruise_instrumented.slx --simulate --stop-time 10")]
#[command(group = clap::ArgGroup::new("running").multiple(true).requires("simulate"))]
#[command(mut_args(|argument| match argument.get_long() {
    None | Some("simulate" | "format") => argument,
    Some(_) => argument.group("running").help_heading("With --simulate"),
}))]
pub struct Verify {
    original: PathBuf,
    copy: PathBuf,
    /// Also run both, and compare the model's own outputs. This runs the code in the model
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    setup: SetupArguments,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    tolerances: ToleranceArguments,
    #[command(flatten)]
    print: Output,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut request = verify::Request { original: self.original, copy: self.copy, simulation: None };
        if self.simulate {
            cancel_on_ctrl_c(&context.cancellation);
            request.simulation = Some(verify::Simulation {
                setup: self.setup.into(),
                launch: self.launch.into(),
                tolerances: self.tolerances.into(),
            });
        }
        let report = verify::run(&request, context)?;
        warn(&report.warnings);
        self.print.show(&report)?;
        Ok((&report).into())
    }
}

/// Write a model without its dumpers
#[derive(Args)]
#[command(after_help = "Example:\n  apolom strip cruise_instrumented.slx -o cruise_edited.slx")]
pub struct Strip {
    copy: PathBuf,
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    /// Let the output replace another model
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: Output,
}

impl Strip {
    pub fn run(self) -> Result<Exit> {
        self.print.show(&strip::run(&self.copy, &self.output, self.force)?).map(|()| Exit::Done)
    }
}
