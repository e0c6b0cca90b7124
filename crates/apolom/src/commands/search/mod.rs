//! `search`: looks for inputs that break requirements, reach what no case does, or kill mutants.

mod finds;
mod hunt;
mod inputs;
mod journal;
mod observer;
mod saved_case;
mod scales;
mod targets;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use apolom_diag::{Diagnostic, Result, plural};
use apolom_report::search::{Find, Goal, SearchReport, TargetResult};
use apolom_search::Point;
use serde_json::json;

use super::run::{self, Reuse};
use crate::context::Context;
use crate::engine::scope::{self, Coverage};
use crate::engine::shard_identity::Campaign;
use crate::engine::{Build, Checked, Judging, Plans};
use crate::project::search::DeclaredSearch;
use crate::project::{Project, ShardChoice};
use crate::store::outputs::Outputs;
use crate::store::paths::create_folder;
use finds::Confirmer;
use hunt::{Hunt, Incidents, Pursuit};
use inputs::Ranges;
use journal::Journal;
use observer::{Observer, Rig};
use saved_case::CaseWriter;
use targets::{Shortfall, Target};

pub const USUAL_BUDGET: usize = 300;
pub const USUAL_BATCH: usize = 4;
const SAVED_HEADING: &str = "# Found by `apolom search`. Append these cases to the project file.\n";
const UNCONFIRMED: &str =
    "a run found it, and a fresh run of the same inputs did not; the simulator does not repeat itself";

#[derive(Clone)]
pub struct Request {
    /// How each run is made and judged. For `kill`, its `only` names mutants. Its `shard` shares out the targets.
    pub run: run::Request,
    /// The names of the searches to make. An empty list means all.
    pub searches: Vec<String>,
    pub goal: Goal,
    /// The most simulations for each target.
    pub budget: usize,
    /// How many points each target proposes at a time.
    pub batch: usize,
    pub seed: u64,
}

pub fn run(project: &Project, request: &Request, context: &Context) -> Result<Checked<SearchReport>> {
    let mut project = project.clone();
    if let Some(shard) = request.run.shard {
        project.build.push(format!("shard-{}", shard.index));
    }
    let project = &project;
    let searches = chosen_searches(project, &request.searches)?;
    let writer = CaseWriter::new(project)?;
    let templates = searches.iter().map(|search| search.template(project)).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = templates.iter().map(|case| case.name.clone()).collect();
    let mut with_templates = project.clone();
    with_templates.cases.extend(templates);
    let Plans { cases: plans, mut warnings } = Plans::new(&with_templates, &names, &request.judging_of_trials())?;

    let mut shortfall = Shortfall::of(project, request, &plans, context)?;
    let mut targets = shortfall.targets(request.goal, &plans);
    let mut original = if project.command()?.is_some() { None } else { Some(project.original()?) };
    let campaign = request.campaign(project, original.as_ref(), &targets);
    let whole = campaign.shard(ShardChoice { index: 1, count: 1 })?.campaign;
    let mut report =
        SearchReport { goal: request.goal, seed: request.seed, budget: request.budget, ..SearchReport::default() };
    if let Some(choice) = request.run.shard {
        report.shard = Some(Campaign { options: json!([whole, request.budget]), ..campaign }.shard(choice)?);
        report.left_out.other_shards = choice.others(targets.iter().map(|target| target.id.clone()));
        targets = choice.keep_share(targets);
    }

    let build = Build::new(project, original.as_mut(), &request.run.launch, None, context)?;
    warnings.extend(build.warnings.iter().cloned());
    report.origin = scope::origin(project, &plans, Some(&build));
    report.left_out.requirements = Coverage::of(project, false)?.left_out(project, &plans).requirements;
    report.only.clone_from(&request.run.judging.spec.only);
    let quiet = context.silenced();
    let fresh = run::Request { reuse: Reuse::Never, ..request.run.clone() };
    let folder = project.build.join("search");
    create_folder(&folder)?;
    let journal = Journal::open(&folder, &whole, request.run.reuse != Reuse::Never)?;
    if journal.earlier_count() > 0 {
        context
            .progress
            .done("the search", Some(&format!("goes on after {}", plural(journal.earlier_count(), "simulation"))));
    }
    let rig = Rig {
        plant: &build.plant,
        design: shortfall.design.as_ref(),
        runner: fresh.runner(project, Some(&build), &quiet),
        folder: folder.join("trials"),
        simulations: AtomicUsize::new(0),
        journal,
        context,
    };
    // A search that was killed may have left some.
    _ = std::fs::remove_dir_all(&rig.folder);
    let mut observers = Vec::new();
    for plan in &plans {
        let search = searches[names.iter().position(|name| *name == plan.case.name).unwrap_or_default()];
        let stop_time = project.stop_time(plan.case).or_else(|| build.plant.own_stop_time());
        let ranges = Ranges::new(search, stop_time).map_err(|error| error.in_file(project.source.name()))?;
        report.searches.insert(search.name.clone(), ranges.describe());
        observers.push(Observer::new(&rig, plan, ranges)?);
    }

    let mut incidents = Incidents::default();
    let leads = hunt_all(&observers, request, &targets, &mut incidents)?;
    let find_count = leads.iter().filter(|lead| lead.found_by.is_some()).count();
    let mut confirmer = Confirmer {
        project,
        judging: Judging { plot_bytes: request.run.judging.plot_bytes / find_count.max(1), ..request.judging() },
        build: &build,
        runner: fresh.runner(project, Some(&build), &quiet),
        writer,
    };
    let simplest = rig.runner.in_parallel(&leads, Lead::simplest)?;
    for (lead, simplest) in leads.into_iter().zip(simplest) {
        report.targets.push(lead.conclude(simplest, &mut confirmer)?);
    }
    report.simulations = rig.simulations.load(SeqCst);
    report.failed_simulations = incidents.failed_count;
    report.failures = incidents.failures;
    report.violations = incidents.violations;
    warnings.extend(incidents.warnings.into_iter().map(Diagnostic::warning));
    drop(observers);
    rig.journal.discard();
    _ = std::fs::remove_dir_all(folder);
    Ok(Checked { report, warnings })
}

impl Request {
    /// Margins are needed for the report, and tell the guide that labels have no order.
    fn judging(&self) -> Judging {
        let mut judging = self.run.judging.clone();
        judging.spec.with_margins = true;
        if self.goal == Goal::Kill {
            judging.spec.only.clear();
        }
        judging
    }

    fn judging_of_trials(&self) -> Judging {
        Judging { plot_bytes: 0, cores: Some(1), ..self.judging() }
    }

    /// The budget is left out, so that a search that was killed can go on with a larger one.
    fn campaign<'a>(
        &'a self,
        project: &'a Project,
        original: Option<&'a crate::engine::Original>,
        targets: &[Target],
    ) -> Campaign<'a> {
        Campaign {
            project,
            original,
            launch: &self.run.launch,
            judging: &self.run.judging,
            updates_baselines: false,
            items: targets.iter().map(|target| target.id.clone()).collect(),
            options: json!([self.goal, self.searches, self.seed, self.batch, self.run.launch.time_limit]),
        }
    }
}

fn chosen_searches<'a>(project: &'a Project, names: &[String]) -> Result<Vec<&'a DeclaredSearch>> {
    let all: Vec<_> = project.file.searches.iter().map(|search| search.get_ref()).collect();
    if all.is_empty() {
        return Diagnostic::error("the project has no [[search]], so nothing may be varied")
            .in_file(project.source.name())
            .help("add one with a `name`, and ranges such as stimuli.throttle = { range = [0, 100], pieces = 6 }")
            .into();
    }
    if let Some(unknown) = names.iter().find(|&name| all.iter().all(|search| search.name != *name)) {
        return Diagnostic::error(format!("there is no search `{unknown}`"))
            .in_file(project.source.name())
            .suggest(unknown, all.iter().map(|search| search.name.as_str()))
            .into();
    }
    Ok(all.into_iter().filter(|search| names.is_empty() || names.contains(&search.name)).collect())
}

/// A pursuit that is over, with the search that has made its find.
struct Lead<'a> {
    pursuit: Pursuit<'a>,
    found_by: Option<&'a Observer<'a>>,
}

/// Makes the searches in turn. Those that a target applies to share its budget.
fn hunt_all<'a>(
    observers: &'a [Observer<'a>],
    request: &Request,
    targets: &'a [Target],
    incidents: &mut Incidents,
) -> Result<Vec<Lead<'a>>> {
    let mut leads: Vec<_> =
        targets.iter().map(|target| Lead { pursuit: Pursuit::new(target), found_by: None }).collect();
    for (index, observer) in observers.iter().enumerate() {
        let mut pursuits = Vec::new();
        for Lead { pursuit, .. } in leads.iter_mut().filter(|lead| lead.found_by.is_none()) {
            if observer.can_find(pursuit.target) {
                let searches_left = observers[index..].iter().filter(|other| other.can_find(pursuit.target)).count();
                let budget = (request.budget - pursuit.simulations) / searches_left;
                pursuits.push((pursuit, budget));
            }
        }
        Hunt::new(observer, request, pursuits, incidents).run()?;
        for lead in leads.iter_mut().filter(|lead| lead.pursuit.find.is_some()) {
            lead.found_by.get_or_insert(observer);
        }
    }
    Ok(leads)
}

impl Lead<'_> {
    fn simplest(&self) -> Result<Option<Point>> {
        let Some((observer, find)) = self.found_by.zip(self.pursuit.find.clone()) else { return Ok(None) };
        let task = format!("simplifying the find for `{}`", self.pursuit.target.id);
        let progress = &observer.rig.context.progress;
        progress.working(&task, None);
        let simplest = finds::simplified(observer, self.pursuit.target, find);
        progress.done(&task, None);
        simplest.map(Some)
    }

    fn conclude(self, simplest: Option<Point>, confirmer: &mut Confirmer) -> Result<TargetResult> {
        let Pursuit { target, simulations, margins, find: first_find, untested } = self.pursuit;
        let mut find: Option<Find> = None;
        if let Some(observer) = self.found_by {
            let name = confirmer.writer.name_for(target);
            let first_find = first_find.filter(|point| Some(point) != simplest.as_ref());
            for point in simplest.iter().chain(&first_find) {
                if find.is_none() {
                    find = confirmer.confirm(observer, target, &name, point)?;
                }
            }
        }
        Ok(TargetResult {
            id: target.id.clone(),
            kind: target.kind,
            description: target.description.clone(),
            found: find.is_some(),
            simulations,
            margin: margins.last().map(|&(_, margin)| margin),
            margins,
            doubt: if self.found_by.is_some() { find.is_none().then(|| UNCONFIRMED.into()) } else { untested },
            find,
        })
    }
}

/// Refuses a file for [`save`] that is an input, before the search begins.
pub fn check_save(project: &Project, path: &Path) -> Result<()> {
    let checked = Outputs::sparing(project.sources()).check(path);
    checked.map_err(|error| error.map(|problem| problem.help("the cases can then be appended to the project file")))
}

/// The cases of the finds, as text to append to the project file.
pub fn cases_of(report: &SearchReport) -> String {
    report.targets.iter().filter_map(|target| target.find.as_ref()).map(|find| find.case.as_str()).collect()
}

/// Writes the cases of the finds. A file that is there with other contents is backed up, and that name is returned.
pub fn save(inputs: &[std::path::PathBuf], report: &SearchReport, path: &Path) -> Result<Option<std::path::PathBuf>> {
    let text = format!("\n{SAVED_HEADING}{}", cases_of(report));
    let mut outputs = Outputs::sparing(inputs);
    let would_lose = std::fs::read(path).is_ok_and(|earlier| !text.as_bytes().starts_with(&earlier));
    let backup = would_lose.then(|| outputs.add_backup(path)).transpose()?;
    outputs.add(path, text.as_bytes())?;
    outputs.commit()?;
    Ok(backup)
}
