//! `apolom run`.

use std::path::PathBuf;

use crate::terminal::{TRY_THE_ORIGINAL, diagnose, print_diagnostic};
use apolom::commands::run;
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunStatus;
use clap::Args;

use crate::program::arguments::list::ListArguments;
use crate::program::arguments::output::ReportOutput;
use crate::program::arguments::project::ProjectArguments;
use crate::program::interrupt::cancel_on_ctrl_c;

/// Instrument, simulate and check every test case of a project. This runs the code in the model
#[derive(Args)]
#[command(
    after_help = "Examples:\n  apolom run\n  apolom run models/lorenz --case nominal --junit report.xml\n  apolom run --script-only --out job"
)]
pub struct Run {
    #[command(flatten)]
    project: ProjectArguments,
    /// Make this run the baseline of each case that names one
    #[arg(long, alias = "update-baselines")]
    update_baseline: bool,
    /// Stop each simulation at its first failure. Xcos only, since Simulink's logs cannot be followed
    #[arg(long, conflicts_with = "update_baseline")]
    fail_fast: bool,
    /// Simulate nothing, and write a folder with a script that plays the cases on any machine
    #[arg(long, conflicts_with_all = ["update_baseline", "fail_fast", "from", "force"])]
    script_only: bool,
    /// The folder for --script-only [default: script, in the build folder]
    #[arg(short, long, value_name = "DIR", requires = "script_only")]
    out: Option<PathBuf>,
    /// Simulate nothing, and judge the logs that such a script has left in its folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["fail_fast", "force"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    list: ListArguments,
    #[command(flatten)]
    print: ReportOutput,
}

impl Run {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.print.check_names()?;
        let (mut project, mut request) = self.project.open()?;
        if self.script_only {
            let folder = self.out.unwrap_or_else(|| project.build.join("script"));
            let output = self.print.without_verdicts("--script-only")?;
            let written = run::write_script(&project, &request, &folder, context)?;
            diagnose(&written.warnings);
            output.show(&written.report)?;
            let note =
                format!("its first lines say how to run it; then `apolom run --from {}` judges", folder.display());
            print_diagnostic(&Diagnostic::note(note));
            return Ok(Exit::Done);
        }
        if self.from.is_some() {
            project.script_folder = self.from;
            request.reuse = run::Reuse::Always;
        }
        self.print.request_page_data(&mut request.judging);
        request.judging.list = self.list.read()?;
        request.updates_baselines = self.update_baseline;
        request.fails_fast = self.fail_fast;
        cancel_on_ctrl_c(&context.cancellation);
        let checked = run::run(&project, &request, context)?;
        diagnose(&checked.warnings);
        let mut failures = checked.report.cases.iter().filter_map(|case| case.failed_simulation());
        if project.command()?.is_none() && failures.any(|record| record.status == RunStatus::Failed) {
            print_diagnostic(&Diagnostic::note(TRY_THE_ORIGINAL));
        }
        self.print.show(&checked.report, project.sources().into_iter().chain(self.list.lists))?;
        Ok(Exit::from(&checked.report))
    }
}
