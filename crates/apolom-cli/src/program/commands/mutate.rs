//! `apolom mutate`.

use std::path::PathBuf;

use crate::terminal::{diagnose, print, print_diagnostic};
use apolom::commands::mutate::{self, Outcome, Selection};
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_model::MutationOperator;
use apolom_report::{Report, to_json};
use clap::Args;

use crate::program::arguments::output::ReportOutput;
use crate::program::arguments::project::ProjectArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

/// `0.9`, `90%` and `90` are the same share.
fn score(text: &str) -> std::result::Result<f64, &'static str> {
    let number = match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if (0.0..=100.0).contains(&number) => number,
        _ => return Err("expected a share such as 0.9 or 90%"),
    };
    let is_percent = text.ends_with('%') || number > 1.0;
    Ok(if is_percent { number / 100.0 } else { number })
}

/// Break the model in many small ways, and see which the requirements catch. This runs the code in the model
#[derive(Args)]
#[command(after_help = "Examples:
  apolom mutate --list
  apolom mutate --path Controller --sample 50 --seed 1 --min-score 90% --html mutants.html")]
pub struct Mutate {
    #[command(flatten)]
    project: ProjectArguments,
    /// Only list the mutants
    #[arg(long)]
    list: bool,
    /// Only write the mutants into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "list")]
    write: Option<PathBuf>,
    /// Only blocks that match this pattern, or lie in a subsystem that does; may be repeated
    #[arg(long = "path", value_name = "PATTERN")]
    paths: Vec<String>,
    /// Only these operators
    #[arg(long = "operator", value_name = "NAME", value_delimiter = ',', value_parser = MutationOperator::NAMES)]
    operators: Vec<String>,
    /// Only these mutants
    #[arg(long = "id", value_name = "ID", value_delimiter = ',')]
    ids: Vec<String>,
    /// Only this many, drawn by the seed
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    #[arg(long, default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Exit 1 if a smaller share is killed, such as 0.9 or 90%
    #[arg(long, visible_alias = "threshold", value_name = "SHARE", value_parser = score)]
    min_score: Option<f64>,
    #[command(flatten)]
    print: ReportOutput,
}

impl Mutate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.print.check_names()?;
        let (project, run_request) = self.project.open()?;
        let selection = Selection {
            paths: self.paths,
            operators: self.operators,
            ids: self.ids,
            sample: self.sample,
            seed: self.seed,
        };
        if self.list || self.write.is_some() {
            let list = mutate::list(&project, &selection, self.write.as_deref())?;
            let text = if self.print.is_json() { to_json(&list) } else { list.to_text() };
            print(&text)?;
            return Ok(Exit::Done);
        }
        cancel_on_ctrl_c(&context.cancellation);
        let request = mutate::Request { run: run_request, selection, min_score: self.min_score };
        let checked = mutate::run(&project, &request, context)?;
        let inputs = project.sources();
        diagnose(&checked.warnings);
        match checked.report {
            Outcome::Done(report) => {
                self.print.show(&report, inputs)?;
                Ok(Exit::from(report.verdict))
            }
            Outcome::NotStarted(report) => {
                let problem = Diagnostic::error("the unmutated model does not pass, so no mutant was run")
                    .help("make `apolom run` pass first");
                print_diagnostic(&problem);
                self.print.show(&report, inputs)?;
                Ok(Exit::from(&report))
            }
        }
    }
}
