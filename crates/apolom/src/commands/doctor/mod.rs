//! `doctor`: takes a tiny model through the whole chain in each simulator, and says where that stops.

use std::path::Path;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_formats::Format;
use apolom_report::check::Verdict;
use apolom_report::doctor::{DoctorReport, SimulatorHealth, Step};
use apolom_report::simulation::RunStatus;
use apolom_sim::WorkerOptions;

use crate::context::Context;
use crate::engine::{Build, Judging, Launch, Plans, ReadyCase, Runner};
use crate::project::{self, Project};
use crate::store::outputs::write_whole;

const SPEC: &str = include_str!("spec.trio");
const MAPPING: &str = "[signals]\nu = 'Input'\ny = 'Gain'\n";
/// The set-up script, which reads the same in both languages.
const SETUP: &str = "scale = 10;\n";
const CASE: &str = "\
specs = 'spec.trio'
[[case]]
name = 'doctor'
stop_time = 2
variables = { gain = 3 }
stimuli.u = { from = 1, step = 2, at = 1 }
";
/// The requirements of the spec, each with the step that it shows and the verdict that it must get.
const EXPECTED: [(&str, Step, Verdict); 3] = [
    ("variables", Step::Variables, Verdict::Pass),
    ("stimulus", Step::Stimulus, Verdict::Pass),
    ("violation", Step::Violation, Verdict::Fail),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simulator {
    Scilab,
    Matlab,
}

/// A model that multiplies its input by `gain * scale`, ten times a second.
struct TinyModel {
    format: Format,
    file_name: &'static str,
    bytes: &'static [u8],
    setup_name: &'static str,
}

impl Simulator {
    fn tiny_model(self) -> TinyModel {
        match self {
            Self::Scilab => TinyModel {
                format: Format::Zcos,
                file_name: "tiny.zcos",
                bytes: include_bytes!("tiny.zcos"),
                setup_name: "tiny_setup.sce",
            },
            Self::Matlab => TinyModel {
                format: Format::ClassicMdl,
                file_name: "tiny.mdl",
                bytes: include_bytes!("tiny.mdl"),
                setup_name: "tiny_setup.m",
            },
        }
    }
}

pub fn run(simulators: &[Simulator], launch: &Launch, context: &Context) -> Result<DoctorReport> {
    let mut report = DoctorReport::default();
    for simulator in simulators {
        let model = simulator.tiny_model();
        let folder = tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
        let failure = try_chain(&model, folder.path(), launch, &context.silenced()).err();
        context.cancellation.check()?;
        let failed = failure.as_ref().map(|&(step, _)| step);
        report.simulators.push(SimulatorHealth {
            simulator: launch.backend_for(model.format).name().into(),
            passed: Step::ALL.into_iter().take_while(|&step| Some(step) != failed).collect(),
            failed,
            error: failure.map(|(_, error)| describe(&error)),
        });
    }
    Ok(report)
}

fn try_chain(
    model: &TinyModel,
    folder: &Path,
    launch: &Launch,
    context: &Context,
) -> std::result::Result<(), (Step, Error)> {
    let at = |step: Step| move |error: Error| (step, error);
    let failure = |step: Step, message: String| Err((step, Diagnostic::error(message).into()));
    let options = WorkerOptions { program: launch.program.as_deref(), workspace: folder };
    launch.backend_for(model.format).start(&options).map_err(at(Step::Find))?;

    let project = write_project(model, folder).map_err(at(Step::Instrument))?;
    let (_build, case) = instrument(&project, launch, context).map_err(at(Step::Instrument))?;
    let trial = case.trial.as_ref().expect("the case is simulated");
    let record = Runner::new(launch.clone(), folder, context).run(trial).map_err(at(Step::Simulate))?;
    if record.status != RunStatus::Finished {
        let words = record.error.unwrap_or_default();
        return failure(Step::Simulate, format!("the simulation {}: {words}", record.status.phrase()));
    }

    let checked = case.plan.check(&trial.sources(&record), context).map_err(at(Step::ReadLogs))?;
    let results = checked.map(|report| report.requirements).unwrap_or_default();
    for (id, step, expected) in EXPECTED {
        let result = results.iter().find(|result| result.id == id).expect("the spec has this requirement");
        if result.verdict != expected {
            let rule = &result.rules[0].text;
            return failure(
                step,
                format!("`{rule}` should {}, and is judged {}", expected.name(), result.verdict.name()),
            );
        }
    }
    Ok(())
}

fn write_project(model: &TinyModel, folder: &Path) -> Result<Project> {
    let project = format!("model = '{}'\nsetup = '{}'\n{CASE}", model.file_name, model.setup_name);
    let texts = [(project::FILE, &*project), ("mapping.toml", MAPPING), ("spec.trio", SPEC), (model.setup_name, SETUP)];
    for (name, text) in texts {
        write_whole(&folder.join(name), text.as_bytes())?;
    }
    write_whole(&folder.join(model.file_name), model.bytes)?;
    Project::open(folder)
}

fn instrument<'a>(project: &'a Project, launch: &Launch, context: &Context) -> Result<(Build, ReadyCase<'a>)> {
    let plans = Plans::new(project, &[], &Judging::default())?;
    let build = Build::new(project, None, launch, None, context)?;
    let case = ReadyCase::all(plans.cases, Some(&build))?.remove(0);
    Ok((build, case))
}

fn describe(error: &Error) -> String {
    let problem = &error.diagnostics()[0];
    [&problem.message].into_iter().chain(&problem.help).cloned().collect::<Vec<_>>().join("\n")
}
