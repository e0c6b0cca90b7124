//! One run of a search: simulated, judged, boiled down to what the search needs, and then deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::digest;
use apolom_instrument::mutant_edits;
use apolom_model::{ApolomTree, diff};
use apolom_report::check::{CheckReport, Verdict};
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_sim::Preparation;
use apolom_spec::guide::{Aim, Scales};
use serde::{Deserialize, Serialize};

use super::inputs::Ranges;
use super::journal::Journal;
use super::targets::{Target, reached_in};
use crate::commands::mutate::ChosenMutant;
use crate::context::Context;
use crate::engine::judge::survey::Bearings;
use crate::engine::{CasePlan, Judge, Plant, Played, Runner, Trial, Variants};

/// How the cause begins for a run that finished, and whose logs were refused.
pub const UNJUDGED: &str = "its logs cannot be judged: ";

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub point: &'a [f64],
    /// To be run in place of the model.
    pub mutant: Option<&'a ChosenMutant>,
    pub aims: &'a [Aim],
    pub scales: Option<&'a Scales>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Observation {
    /// Holds the cause.
    Failed(String),
    Judged(Sighting),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    /// A digest of the logs.
    pub logs: String,
    /// Every requirement passes, or is vacuous.
    pub passes: bool,
    /// The requirements that fail the run.
    pub broken: BTreeSet<String>,
    /// The covers, triggers and transitions.
    pub reached: BTreeSet<String>,
    /// The requirements that are inconclusive or vacuous, each with the reason.
    pub untested: BTreeMap<String, String>,
    pub margins: BTreeMap<String, f64>,
    pub bearings: Bearings,
    pub warnings: Vec<String>,
}

impl Observation {
    pub fn sighting(&self) -> Option<&Sighting> {
        match self {
            Self::Judged(sighting) => Some(sighting),
            Self::Failed(_) => None,
        }
    }
}

/// What all the searches of one command share.
pub struct Rig<'a> {
    pub plant: &'a Plant,
    pub design: Option<&'a ApolomTree>,
    pub runner: Runner<'a>,
    pub journal: Journal,
    /// Each run has a folder in this one, until it is judged.
    pub folder: PathBuf,
    pub context: &'a Context,
    /// How many questions have been asked.
    pub simulations: AtomicUsize,
}

pub struct Observer<'a> {
    pub rig: &'a Rig<'a>,
    pub plan: &'a CasePlan<'a>,
    pub ranges: Ranges<'a>,
    judge: &'a Judge,
    preparation: Arc<Preparation>,
}

impl<'a> Observer<'a> {
    pub fn new(rig: &'a Rig, plan: &'a CasePlan, ranges: Ranges<'a>) -> Result<Self> {
        let Some(judge) = plan.judge.as_deref() else {
            return Diagnostic::error("a search needs requirements to judge by").help("set `specs`").into();
        };
        Ok(Self { rig, plan, ranges, judge, preparation: Arc::new(plan.project.preparation(plan.case)?) })
    }

    /// Whether the target's requirement applies to this search's case.
    pub fn can_find(&self, target: &Target) -> bool {
        let is_judged = |id: &str| {
            self.judge.judging.spec.selects(id) && self.plan.outline.requirements.iter().any(|item| item.id == id)
        };
        target.aim().is_none_or(|aim| is_judged(aim.requirement()))
    }

    pub fn observe(&self, question: &Question) -> Result<Observation> {
        let Question { point, mutant, aims, scales } = *question;
        let number = self.rig.simulations.fetch_add(1, SeqCst);
        let mutant_id = mutant.map(|chosen| &chosen.summary.id);
        let key = digest(format!("{:?}", (&self.ranges.search.name, point, mutant_id, aims, scales)).as_bytes());
        if let Some(earlier) = self.rig.journal.recall(&key) {
            return Ok(earlier);
        }
        let folder = self.rig.folder.join(number.to_string());
        let observation = self.simulate(question, &folder);
        _ = std::fs::remove_dir_all(&folder);
        let observation = observation?;
        // Judging that was cancelled must not be remembered as a failure.
        self.rig.context.cancellation.check()?;
        self.rig.journal.note(&key, &observation)?;
        Ok(observation)
    }

    fn simulate(&self, question: &Question, folder: &Path) -> Result<Observation> {
        let trial = self.trial(question, folder)?;
        let Played { record, logs } = self.rig.runner.run_to_discard(&trial)?;
        if let Some(cause) = why_unusable(&record) {
            return Ok(Observation::Failed(cause));
        }
        let logs = logs.map_or_else(|| trial.sources(&record).open(&self.rig.context.cancellation), Ok);
        Ok(match logs.and_then(|logs| self.judge.survey(logs, question.aims, question.scales)) {
            Ok((report, bearings)) => Observation::Judged(self.sighting(&record, report, bearings)),
            Err(error) => Observation::Failed(format!("{UNJUDGED}{}", error.in_words())),
        })
    }

    fn trial(&self, question: &Question, folder: &Path) -> Result<Trial> {
        let project = self.plan.project;
        let case = self.ranges.case_with(self.plan.case, &self.ranges.inputs_at(question.point));
        let variants = Variants::of(project, &case, self.rig.plant, &folder.join("model"))?;
        let plant = variants.faulty.unwrap_or(variants.driven);
        let setup = project.setup(&case, self.preparation.clone());
        let logs = folder.join("logs");
        let trial = Trial::new(case.name.clone(), plant, setup, logs.clone());
        let trial = trial.map_err(|error| self.plan.name_case_in(error))?;
        let (Some(ChosenMutant { mutant, .. }), Some(design)) = (question.mutant, self.rig.design) else {
            return Ok(trial);
        };
        let copy = trial.plant().tree();
        let Some(block) = diff(design, copy).successor(mutant.block) else {
            return Diagnostic::error("the copy lacks a block of its model").into();
        };
        Ok(trial.with_edits(case.name, mutant_edits(copy, block, &mutant.mutation.alteration), logs))
    }

    fn sighting(&self, record: &RunRecord, report: CheckReport, bearings: Bearings) -> Sighting {
        let results = || report.requirements.iter();
        let mut untested = BTreeMap::new();
        for result in results() {
            let reason = match result.counts_as() {
                Verdict::Vacuous => "its trigger never held".into(),
                Verdict::Inconclusive => result.undecided_because.clone().unwrap_or_default(),
                Verdict::Pass | Verdict::Fail => continue,
            };
            untested.insert(result.id.clone(), reason);
        }
        Sighting {
            logs: digest(String::from_iter(record.logs.iter().map(|log| log.sha256.as_str())).as_bytes()),
            passes: results().all(|result| matches!(result.counts_as(), Verdict::Pass | Verdict::Vacuous)),
            broken: results().filter(|result| result.fails_run).map(|result| result.id.clone()).collect(),
            reached: reached_in(&report, &self.plan.outline).into_iter().collect(),
            margins: results().filter_map(|result| Some((result.id.clone(), result.margin?))).collect(),
            untested,
            bearings,
            warnings: report.warnings.clone(),
        }
    }
}

fn why_unusable(record: &RunRecord) -> Option<String> {
    if record.status != RunStatus::Finished {
        return Some(format!("it {}: {}", record.status.phrase(), record.error.as_deref().unwrap_or_default()));
    }
    record.unevaluated.iter().flatten().next().cloned()
}
