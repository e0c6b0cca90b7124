//! `apolom search`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::terminal::{diagnose, warn};
use apolom::commands::search::{self, USUAL_BATCH, USUAL_BUDGET};
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::search::{Goal, SearchReport};
use clap::{Args, ValueEnum};

use crate::program::arguments::output::ReportOutput;
use crate::program::arguments::project::ProjectArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

#[derive(Clone, Copy, ValueEnum)]
enum GoalName {
    /// Break a requirement
    Violate,
    /// Reach the covers, triggers and transitions that no case does
    Cover,
    /// Kill the mutants that survive every case; --only then names mutants
    Kill,
}

/// Look for inputs that break requirements, hit covers or kill mutants. This runs the code in the model
#[derive(Args)]
#[command(after_help = "Examples:
  apolom search --only top_speed --save found.toml --html found.html
  apolom search --goal kill --budget 100 --seed 2")]
pub struct Search {
    #[command(flatten)]
    project: ProjectArguments,
    /// What to look for
    #[arg(long, value_enum, default_value = "violate")]
    goal: GoalName,
    /// Only these [[search]] tables of the project
    #[arg(long = "search", value_name = "NAME")]
    searches: Vec<String>,
    /// The most simulations for each target [default: 300]
    #[arg(long, value_name = "N")]
    budget: Option<NonZeroUsize>,
    /// How many inputs each target tries at a time; more keeps more cores busy, and learns more slowly [default: 4]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroUsize>,
    /// Another seed gives another search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the finds to this file, as cases to append to the project file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    print: ReportOutput,
}

impl Search {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.print.check_names()?;
        let (project, mut run) = self.project.open()?;
        if !run.cases.is_empty() {
            let problem = Diagnostic::error("a search takes no --case");
            return problem.help("name the case to start from under `case` in its [[search]]").into();
        }
        if let Some(path) = &self.save {
            search::check_save(&project, path)?;
        }
        self.print.request_page_data(&mut run.judging);
        let request = search::Request {
            run,
            searches: self.searches,
            goal: match self.goal {
                GoalName::Violate => Goal::Violate,
                GoalName::Cover => Goal::Cover,
                GoalName::Kill => Goal::Kill,
            },
            budget: self.budget.map_or(USUAL_BUDGET, usize::from),
            batch: self.batch.map_or(USUAL_BATCH, usize::from),
            seed: self.seed,
        };
        cancel_on_ctrl_c(&context.cancellation);
        let checked = search::run(&project, &request, context)?;
        diagnose(&checked.warnings);
        // Shown first, so that a file that cannot be written does not lose the finds.
        let shown = self.print.show(&checked.report, project.sources());
        if let Some(path) = &self.save {
            save(&project.sources(), &checked.report, path)?;
        }
        shown.map(|()| Exit::from(&checked.report))
    }
}

pub fn save(inputs: &[PathBuf], report: &SearchReport, path: &Path) -> Result<()> {
    if let Some(backup) = search::save(inputs, report, path)? {
        warn(&[format!("the earlier {} is kept as {}", path.display(), backup.display())]);
    }
    Ok(())
}
