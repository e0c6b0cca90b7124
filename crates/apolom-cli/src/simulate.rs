//! The commands that run a simulator.

use std::path::PathBuf;

use apolom::commands::{Launch, run, simulate};
use apolom::context::Context;
use apolom::project::{self, Project, Setup, ShardChoice};
use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunStatus;
use apolom_sim::VariableValue;
use clap::Args;

use crate::check::JudgingArguments;
use crate::interrupt::cancel_on_ctrl_c;
use crate::output::{Exit, Output, ReportOutput, diagnose, warn};
use crate::values::{duration, variable};

const TRY_THE_ORIGINAL: &str =
    "`apolom verify MODEL COPY --simulate` tells whether the model fails without dumpers too";

#[derive(Args)]
pub struct LaunchArguments {
    /// The simulator's program [default: scilab-adv-cli or matlab, or $APOLOM_SCILAB or $APOLOM_MATLAB]
    #[arg(long, value_name = "PROGRAM")]
    simulator: Option<PathBuf>,
    /// Stop a simulation that takes longer than this [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<f64>,
}

impl From<LaunchArguments> for Launch {
    fn from(arguments: LaunchArguments) -> Self {
        Self { program: arguments.simulator, time_limit: arguments.timeout, ..Self::default() }
    }
}

#[derive(Args)]
pub struct SetupArguments {
    /// In place of the model's own
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    stop_time: Option<f64>,
    /// Give a variable of the model a value: 4, true, [1 2; 3 4] or "text"; may be repeated
    #[arg(long = "var", visible_alias = "set", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, VariableValue)>,
}

impl From<SetupArguments> for Setup {
    fn from(arguments: SetupArguments) -> Self {
        Self { stop_time: arguments.stop_time, variables: arguments.variables.into_iter().collect(), ..Self::default() }
    }
}

/// Run Scilab or MATLAB on an instrumented copy. This runs the code in the model
#[derive(Args)]
#[command(after_help = "Examples:
  apolom simulate lorenz_instrumented.zcos --out logs --stop-time 5 --var rho=14
  apolom simulate cruise_instrumented.slx --out logs --script-only")]
pub struct Simulate {
    copy: PathBuf,
    /// The folder for the logs
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    setup: SetupArguments,
    #[command(flatten)]
    launch: LaunchArguments,
    /// Write the simulator's script into the folder, for you to run
    #[arg(long)]
    script_only: bool,
    #[command(flatten)]
    print: Output,
}

impl Simulate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = simulate::Request {
            model: self.copy,
            logs: self.out,
            setup: self.setup.into(),
            launch: self.launch.into(),
        };
        let record = if self.script_only {
            let (record, script) = simulate::write_script(&request, context)?;
            diagnose(&[Diagnostic::note(format!(
                "the script is {}; its first lines say how to run it",
                script.display()
            ))]);
            record
        } else {
            cancel_on_ctrl_c(&context.cancellation);
            simulate::run(&request, context)?
        };
        warn(&record.warnings);
        if record.signals.is_empty() {
            diagnose(&[
                Diagnostic::warning("the model has no dumpers").help("simulate the copy that `instrument` writes")
            ]);
        }
        if let Some(words) = &record.error {
            let problem = Diagnostic::error(format!("the simulation {}: {words}", record.status.phrase()));
            diagnose(&[problem
                .in_file(request.model.display())
                .help(format!("see {}", request.logs.join(apolom_sim::CONSOLE_FILE).display()))
                .help(TRY_THE_ORIGINAL)]);
        }
        self.print.show(&record)?;
        Ok(if matches!(record.status, RunStatus::Finished | RunStatus::Scripted) {
            Exit::Done
        } else {
            Exit::SimulatorFailed
        })
    }
}

/// What `run` and `mutate` share.
#[derive(Args)]
pub struct ProjectArguments {
    /// The project file, or its folder
    #[arg(default_value = project::FILE)]
    project: PathBuf,
    /// Only these cases
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// How many simulators run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// Simulate also what is up to date
    #[arg(long)]
    force: bool,
    /// Do only this part of the work, and leave the rest to other machines and `apolom merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<ShardChoice>,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    judging: JudgingArguments,
}

impl ProjectArguments {
    pub fn open(self) -> Result<(Project, run::Request)> {
        let request = run::Request {
            cases: self.cases,
            judging: self.judging.into(),
            launch: Launch { processes: self.jobs.map(usize::from), ..self.launch.into() },
            is_forced: self.force,
            shard: self.shard,
            ..run::Request::default()
        };
        Ok((Project::open(&self.project)?, request))
    }
}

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
        self.print.prepare(&mut request.judging);
        let request = run::Request { updates_baselines: self.update_baseline, fails_fast: self.fail_fast, ..request };
        cancel_on_ctrl_c(&context.cancellation);
        let checked = run::run(&project, &request, context)?;
        diagnose(&checked.warnings);
        let mut failures = checked.report.cases.iter().filter_map(|case| case.failed_simulation());
        if failures.any(|record| record.status == RunStatus::Failed) {
            diagnose(&[Diagnostic::note(TRY_THE_ORIGINAL)]);
        }
        self.print.show(&checked.report, project.sources())?;
        Ok((&checked.report).into())
    }
}
