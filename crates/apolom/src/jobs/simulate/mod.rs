//! `simulate`: runs the real simulator on a model, and records the run beside its logs.

mod hidden_reads;
pub(crate) mod inputs;
pub mod record;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_report::{HashedFile, SchemaVersion};
use apolom_sim::{Job, Launcher, Observer, Outcome, Simulator, Value};

use super::files::{Outputs, absolute, create_folder, digest_of, folder_of, relative_to};
use super::manifest;
use super::progress::Progress;

/// What makes one simulation of a model differ from another.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub stop_time: Option<f64>,
    pub variables: BTreeMap<String, Value>,
    /// Files that the results depend on, besides those that Apolom finds.
    pub inputs: Vec<PathBuf>,
    /// The user vouches that there are no others.
    pub has_all_inputs: bool,
    pub records_outputs: bool,
}

/// How to start the simulator.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub program: Option<PathBuf>,
    /// In seconds, for each simulation.
    pub time_limit: Option<f64>,
    pub processes: Option<usize>,
}

const USUAL_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// A simulation that has been checked, and for which nothing is written yet.
pub struct Simulation {
    pub name: String,
    /// Why the model may read more than the files in its record, so that an earlier run may be stale.
    pub hidden_read: Option<String>,
    simulator: Simulator,
    job: Job,
    record: RunRecord,
    expected_end: Option<f64>,
}

impl Simulation {
    /// `like` is the instrumented copy whose manifest holds for `model`, which is usually `model` itself.
    pub fn new(name: &str, model: &Path, like: &Path, out: &Path, setup: &Setup) -> Result<Self> {
        let document = Document::open(model, Detail::Everything)?;
        let (tree, is_xcos) = (document.tree(), document.format().is_xcos());
        let simulator = if is_xcos { Simulator::Scilab } else { Simulator::Matlab };
        let (sources, signals) = manifest::vouch_for(like, tree)?;
        let home = folder_of(sources.first().map_or(like, PathBuf::as_path));
        let mut files = [vec![model.to_owned()], sources.clone(), setup.inputs.clone()].concat();
        files.extend(
            inputs::files_read(tree, home, setup.variables.values().cloned())
                .into_iter()
                .filter(|file| !files.contains(file))
                .collect::<Vec<_>>(),
        );
        let mut warnings = inputs::check_setup(&document, setup, &files)?;
        // A fault stands between a dumper and the block that the manifest names.
        if model == like {
            warnings.extend(manifest::misnamed_logs(model, tree)?);
        }
        let hashed = |path: &PathBuf| Ok(HashedFile { path: relative_to(out, path), sha256: digest_of(path)? });
        let as_json = |(name, value): (&String, &Value)| (name.clone(), serde_json::json!(value));
        let hidden_read = hidden_reads::find(&document, home, setup, &files).filter(|_| !setup.has_all_inputs);
        let record = RunRecord {
            hidden_read: hidden_read.clone(),
            schema: SchemaVersion::default(),
            status: RunStatus::Started,
            simulator: simulator.name().into(),
            inputs: files.iter().map(hashed).collect::<Result<_>>()?,
            stop_time: setup.stop_time,
            variables: setup.variables.iter().map(as_json).collect(),
            end_time: None,
            error: None,
            signals,
            logs: Vec::new(),
            warnings,
        };
        let job = Job {
            model: absolute(model)?,
            home: absolute(home)?,
            logs: absolute(out)?,
            stop_time: setup.stop_time,
            variables: setup.variables.clone().into_iter().collect(),
            support_code: tree.support_code.clone().unwrap_or_default(),
            context: tree.param(apolom_model::BlockId::ROOT, "context").unwrap_or_default().into(),
            records_outputs: setup.records_outputs,
        };
        let own_end = tree.solver.get(if is_xcos { "finalIntegrationTime" } else { "StopTime" });
        let expected_end = setup.stop_time.or_else(|| own_end?.parse().ok());
        Ok(Self { name: name.into(), hidden_read, simulator, job, record, expected_end })
    }

    /// The record of this very simulation, if it has run already and its logs are intact.
    pub fn earlier(&self) -> Option<RunRecord> {
        let (old, new) = (record::read(&self.job.logs).ok()??, &self.record);
        let is_same = old.inputs == new.inputs && old.stop_time == new.stop_time && old.variables == new.variables;
        (is_same && old.status == RunStatus::Finished && record::changed_log(&self.job.logs, &old).is_none())
            .then_some(old)
    }

    /// From here on, `check` refuses the folder until the run has finished.
    fn begin(&self, status: RunStatus) -> Result<RunRecord> {
        let (folder, record) = (&self.job.logs, RunRecord { status, ..self.record.clone() });
        create_folder(folder)?;
        let earlier = record::read(folder)?.into_iter().flat_map(|earlier| earlier.signals);
        for log in earlier
            .chain(record.signals.clone())
            .filter_map(|signal| Some(folder.join(Path::new(&signal.log).file_name()?)))
        {
            if log.exists() {
                std::fs::remove_file(&log).map_err(|error| Diagnostic::io("remove", &log, &error))?;
            }
        }
        Outcome::forget(folder);
        record::write(folder, &record).map(|()| record)
    }

    /// Returns the record, and where the script is.
    pub fn write_script(&self) -> Result<(RunRecord, PathBuf)> {
        let (record, path) = (self.begin(RunStatus::Scripted)?, self.job.logs.join(self.simulator.script_name()));
        let mut outputs = Outputs::sparing([&self.job.model]);
        outputs.add(&path, self.simulator.script(&[&self.job]).as_bytes())?;
        outputs.commit().map(|()| (record, path))
    }

    pub fn can_be_followed(&self) -> bool {
        self.simulator == Simulator::Scilab
    }

    fn share_done(&self) -> Option<f64> {
        let signals = self.record.signals.iter().filter(|_| self.can_be_followed()).take(4);
        let times = signals.filter_map(|signal| apolom_logs::time_reached(&self.job.logs.join(&signal.log)));
        Some(times.reduce(f64::max)? / self.expected_end?)
    }
}

/// Simulations of one simulator, which share its start-ups. They go by their place in the list.
pub struct Campaign<'a> {
    pub simulations: Vec<&'a Simulation>,
    pub launch: &'a Launch,
    pub progress: &'a dyn Progress,
    /// Whether a running simulation should go on.
    pub is_wanted: &'a (dyn Fn(usize) -> bool + Sync),
    pub ended: &'a (dyn Fn(usize, &RunRecord) -> Result<()> + Sync),
}

struct Recorder<'a>(&'a Campaign<'a>, Vec<OnceLock<RunRecord>>);

impl Observer for Recorder<'_> {
    fn is_wanted(&self, job: usize) -> bool {
        let simulation = self.0.simulations[job];
        self.0.progress.working(&simulation.name, simulation.share_done());
        (self.0.is_wanted)(job)
    }

    fn ended(&self, job: usize, mut outcome: Outcome) -> Result<()> {
        let simulation = self.0.simulations[job];
        let document = LazyLock::new(|| Document::open(&simulation.job.model, Detail::Wiring));
        outcome.name_blocks(|id| {
            let tree = document.as_ref().ok()?.tree();
            tree.blocks().find(|&block| tree[block].id.as_deref() == Some(id)).map(|block| tree.path(block))
        });
        let record = record::concluded(&simulation.job.logs, simulation.record.clone(), outcome)?;
        record::write(&simulation.job.logs, &record)?;
        self.0.progress.done(&simulation.name, Some(record.status.phrase()));
        (self.0.ended)(job, self.1[job].get_or_init(|| record))
    }
}

impl<'a> Campaign<'a> {
    pub fn new(simulations: Vec<&'a Simulation>, launch: &'a Launch, progress: &'a dyn Progress) -> Self {
        Self { simulations, launch, progress, is_wanted: &|_| true, ended: &|_, _| Ok(()) }
    }

    pub fn run(&self) -> Result<Vec<RunRecord>> {
        let Some(simulator) = self.simulations.first().map(|first| first.simulator) else { return Ok(Vec::new()) };
        let limit = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let launcher = Launcher {
            simulator,
            program: simulator.find(self.launch.program.as_deref())?,
            time_limit: self.launch.time_limit.map_or(USUAL_TIME_LIMIT, limit),
            processes: self.launch.processes.unwrap_or_else(rayon::current_num_threads),
        };
        self.simulations.iter().try_for_each(|simulation| simulation.begin(RunStatus::Started).map(drop))?;
        let recorder = Recorder(self, self.simulations.iter().map(|_| OnceLock::new()).collect());
        launcher.run(&self.simulations.iter().map(|simulation| &simulation.job).collect::<Vec<_>>(), &recorder)?;
        let records = recorder.1.into_iter().map(OnceLock::into_inner).collect::<Option<_>>();
        records.filter(|_| !apolom_sim::is_interrupted()).ok_or_else(|| Diagnostic::error("interrupted").into())
    }
}
