//! The commands that run a simulator.

use std::path::PathBuf;

use apolom::jobs::project::{self, Project};
use apolom::jobs::run;
use apolom::jobs::simulate::{Campaign, Launch, Setup, Simulation};
use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::RunStatus;
use apolom_sim::Value;
use clap::Args;

use crate::check::{JudgingArguments, assignment, seconds};
use crate::output::{Exit, Output, ReportOutput, diagnose, warn};
use crate::progress::Bars;

const TRY_THE_ORIGINAL: &str =
    "`apolom verify MODEL COPY --simulate` tells whether the model fails without dumpers too";

pub fn duration(text: &str) -> std::result::Result<f64, String> {
    seconds(text).and_then(|time| if time > 0.0 { Ok(time) } else { Err("it must be above 0".into()) })
}

fn variable(text: &str) -> std::result::Result<(String, Value), String> {
    assignment(text).and_then(|(name, value)| Ok((name, value.parse()?)))
}

#[derive(Args)]
pub struct LaunchArguments {
    /// The simulator's program [default: scilab-adv-cli or matlab, or $APOLOM_SCILAB or $APOLOM_MATLAB]
    #[arg(long, value_name = "PROGRAM")]
    simulator: Option<PathBuf>,
    /// Stop a simulation that takes longer than this [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<f64>,
}

impl LaunchArguments {
    /// From here on, Ctrl-C lets the simulators be stopped and their runs be recorded.
    pub fn launch(self, processes: Option<usize>) -> Launch {
        _ = ctrlc::set_handler(|| {
            if !apolom_sim::interrupt() {
                std::process::exit(Exit::Interrupted as i32);
            }
        });
        Launch { program: self.simulator, time_limit: self.timeout, processes }
    }
}

#[derive(Args)]
pub struct SetupArguments {
    /// In place of the model's own
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    stop_time: Option<f64>,
    /// Give a variable of the model a value: 4, true, [1 2; 3 4] or "text"; may be repeated
    #[arg(long = "var", visible_alias = "set", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, Value)>,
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
    pub fn run(self) -> Result<Exit> {
        let simulation = Simulation::new("the simulation", &self.copy, &self.copy, &self.out, &self.setup.into())?;
        let record = if self.script_only {
            let (record, script) = simulation.write_script()?;
            diagnose(&[Diagnostic::note(format!(
                "the script is {}; its first lines say how to run it",
                script.display()
            ))]);
            record
        } else {
            Campaign::new(vec![&simulation], &self.launch.launch(None), &Bars::default()).run()?.remove(0)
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
                .in_file(self.copy.display())
                .help(format!("see {}", self.out.join(apolom_sim::CONSOLE_FILE).display()))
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
    shard: Option<apolom::jobs::shards::Share>,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    judging: JudgingArguments,
}

impl ProjectArguments {
    pub fn open(self) -> Result<(Project, run::Request)> {
        let (launch, judging) = (self.launch.launch(self.jobs.map(Into::into)), self.judging.into());
        Ok((
            Project::open(&self.project)?,
            run::Request {
                cases: self.cases,
                judging,
                launch,
                is_forced: self.force,
                share: self.shard,
                ..<_>::default()
            },
        ))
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
    pub fn run(self) -> Result<Exit> {
        self.print.check_names()?;
        let (project, mut request) = self.project.open()?;
        self.print.prepare(&mut request.judging);
        let request = run::Request { updates_baselines: self.update_baseline, fails_fast: self.fail_fast, ..request };
        let checked = run::run(&project, &request, &Bars::default())?;
        diagnose(&checked.warnings);
        let mut failures = checked.report.cases.iter().filter_map(|case| case.failed_simulation());
        if failures.any(|record| record.status == RunStatus::Failed) {
            diagnose(&[Diagnostic::note(TRY_THE_ORIGINAL)]);
        }
        self.print.show(&checked.report, project.sources())?;
        Ok((&checked.report).into())
    }
}
