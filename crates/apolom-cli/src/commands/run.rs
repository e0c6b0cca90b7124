//! `apolom run`.

use apolom::commands::run;
use apolom::context::Context;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunStatus;
use clap::Args;

use crate::arguments::output::ReportOutput;
use crate::arguments::project::ProjectArguments;
use crate::interrupt::cancel_on_ctrl_c;
use crate::terminal::{TRY_THE_ORIGINAL, diagnose, print_diagnostic};

/// Instrument, simulate and check every test case of a project. This runs the code in the model
#[derive(Args)]
#[command(after_help = "Examples:\n  apolom run\n  apolom run models/lorenz --case nominal --junit report.xml")]
pub struct Run {
    #[command(flatten)]
    project: ProjectArguments,
    /// Make this run the baseline of each case that names one
    #[arg(long, alias = "update-baselines")]
    update_baseline: bool,
    /// Stop each simulation at its first failure. Xcos only, since Simulink's logs cannot be followed
    #[arg(long, conflicts_with = "update_baseline")]
    fail_fast: bool,
    #[command(flatten)]
    print: ReportOutput,
}

impl Run {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.print.check_names()?;
        let (project, mut request) = self.project.open()?;
        self.print.request_page_data(&mut request.judging);
        request.updates_baselines = self.update_baseline;
        request.fails_fast = self.fail_fast;
        cancel_on_ctrl_c(&context.cancellation);
        let checked = run::run(&project, &request, context)?;
        diagnose(&checked.warnings);
        let mut failures = checked.report.cases.iter().filter_map(|case| case.failed_simulation());
        if failures.any(|record| record.status == RunStatus::Failed) {
            print_diagnostic(&Diagnostic::note(TRY_THE_ORIGINAL));
        }
        self.print.show(&checked.report, project.sources())?;
        Ok(Exit::from(&checked.report))
    }
}
