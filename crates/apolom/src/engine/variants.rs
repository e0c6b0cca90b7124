//! The copies that a case runs: with its stimuli, and with its faults too.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_formats::{Assembly, Detail, Written};
use apolom_instrument::{Readers, UniqueNames, fault_edits_at, stimulus_edits, to_identifier, watch_edits};
use apolom_model::{ApolomTree, Dumper, Edits, Effect, Fault, Waveform};

use super::command_files::stimuli_as_csv;
use super::place::{Place, dumped_output, dumper_writing, stimulus_source};
use super::plant::{CommandPlant, Plant};
use super::runnable::RunnableModel;
use super::stimuli;
use crate::project::{Case, DeclaredFault, DeclaredStimulus, Project};
use crate::store::manifest::name_without_manifest;

pub struct Variants {
    /// The copy with the case's stimuli, if it has any, and without its faults.
    pub driven: Plant,
    /// `None` for a case without faults.
    pub faulty: Option<Plant>,
    /// For each fault, the logged signal that shows it.
    pub disturbed_signals: Vec<String>,
    /// Each stimulus that changes, with the time at which it first does.
    pub first_changes: Vec<(String, f64)>,
}

impl Variants {
    /// A model's variants are stored in folders whose paths begin with `stem`.
    pub fn of(project: &Project, case: &Case, plant: &Plant, stem: &Path) -> Result<Self> {
        match plant {
            Plant::Model(copy) => Self::of_model(project, case, copy, stem),
            Plant::Command(plant) => Self::of_command(project, case, plant),
        }
    }

    fn of_command(project: &Project, case: &Case, plant: &CommandPlant) -> Result<Self> {
        let mut driven = plant.clone();
        let stop_time = project.stop_time(case);
        let mut waveforms = Vec::new();
        for (signal, stimulus) in &case.stimuli {
            let waveform = stimuli::waveform(project, signal, stimulus, stop_time, &mut driven.warnings);
            let what = format!("the stimulus for `{signal}`");
            waveforms.push((signal.as_str(), waveform.map_err(|error| explain(project, case, error, &what))?));
        }
        let table = stimuli_as_csv(&waveforms, stop_time.unwrap_or_default());
        driven.stimuli = table.map_err(|error| explain(project, case, error, "a stimulus"))?;
        let driven = Plant::Command(Arc::new(driven));
        Ok(Self { driven, faulty: None, disturbed_signals: Vec::new(), first_changes: Vec::new() })
    }

    fn of_model(project: &Project, case: &Case, copy: &Arc<RunnableModel>, stem: &Path) -> Result<Self> {
        let mut draft = Draft { project, case, copy, stem, edited: None, warnings: Vec::new() };
        let first_changes = draft.add_stimuli()?;
        let mut sites = Vec::new();
        for fault in &case.faults {
            sites.push(draft.prepare_site(fault, &sites).map_err(|error| draft.explain(error, &fault.describe()))?);
        }
        let mut faulty = None;
        if !case.faults.is_empty() {
            faulty = Some(draft.with_faults(&sites, |fault| fault)?.store("faults")?);
            // A fault's events move the solver's steps, so the run that it is compared with must have them too.
            if copy.model.dialect().behaviour().logs_only_at_events {
                draft = draft.with_faults(&sites, |fault| Fault { effect: Effect::Gain(1.0), ..fault })?;
            }
        }
        let driven = draft.store("stimuli")?;
        let disturbed_signals = sites.into_iter().map(|site| site.signal).collect();
        Ok(Self { driven, faulty, disturbed_signals, first_changes })
    }
}

/// The copy, with the edits so far.
#[derive(Clone)]
struct Draft<'a> {
    project: &'a Project,
    case: &'a Case,
    copy: &'a Arc<RunnableModel>,
    stem: &'a Path,
    edited: Option<Rc<(Written, Assembly)>>,
    warnings: Vec<String>,
}

fn explain(project: &Project, case: &Case, error: Error, what: &str) -> Error {
    let help = format!("this is {what} in the case `{}`", case.declared_name());
    error.map(|problem| problem.help(&help)).in_file(project.source.name())
}

impl Draft<'_> {
    fn explain(&self, error: Error, what: &str) -> Error {
        explain(self.project, self.case, error, what)
    }

    fn store(&self, kind: &str) -> Result<Plant> {
        let Some(edited) = &self.edited else { return Ok(Plant::Model(self.copy.clone())) };
        let variant = self.copy.store_variant(&self.stem.with_extension(kind), edited.0.clone())?;
        Ok(Plant::Model(Arc::new(RunnableModel { warnings: self.warnings.clone(), ..variant })))
    }

    /// Returns [`Variants::first_changes`].
    fn add_stimuli(&mut self) -> Result<Vec<(String, f64)>> {
        let mut places = Vec::new();
        let mut first_changes = Vec::new();
        for (signal, stimulus) in &self.case.stimuli {
            let added = self.add_stimulus(signal, stimulus, &mut places);
            let waveform = added.map_err(|error| self.explain(error, &format!("the stimulus for `{signal}`")))?;
            first_changes.extend(waveform.first_change().map(|time| (signal.clone(), time)));
        }
        Ok(first_changes)
    }

    /// `places` are those that have a stimulus already, and gets this one's.
    fn add_stimulus(&mut self, signal: &str, stimulus: &DeclaredStimulus, places: &mut Vec<Place>) -> Result<Waveform> {
        let Self { project, case, copy, .. } = *self;
        let place = Place::find(copy, stimulus_source(copy, signal)?, stimulus.one_input())?;
        if places.contains(&place) {
            return Diagnostic::error("another stimulus drives the same signal").help("keep one").into();
        }
        let end_time = project.stop_time(case).or_else(|| copy.backend.stop_time_of(copy.model.tree()));
        let waveform = stimuli::waveform(project, signal, stimulus, end_time, &mut self.warnings)?;
        self.edit(|model| {
            let readers = place.readers(model.tree(), None)?;
            stimulus_edits(model.tree(), model.dialect(), readers, &waveform, places.len() + 1)
        })?;
        places.push(place);
        Ok(waveform)
    }

    /// A further draft with each of the case's faults, as `change` makes it.
    fn with_faults(&self, sites: &[FaultSite], change: fn(Fault) -> Fault) -> Result<Self> {
        let mut draft = self.clone();
        // Faults are written one at a time, since a second fault on a signal is wired in after the first.
        for ((declared, site), number) in self.case.faults.iter().zip(sites).zip(1..) {
            let edits = |model: &Assembly| {
                let tree = model.tree();
                let fixed_step = model.dialect().fixed_step(tree).and_then(|step| step.parse().ok());
                let fault = declared.to_fault(fixed_step).map_err(Diagnostic::error)?;
                fault_edits_at(tree, model.dialect(), site.readers(tree)?, change(fault), number)
            };
            draft.edit(edits).map_err(|error| self.explain(error, &declared.describe()))?;
        }
        Ok(draft)
    }

    fn model(&self) -> &Assembly {
        self.edited.as_deref().map_or(&self.copy.model, |(_, model)| model)
    }

    fn edit(&mut self, edits_for: impl FnOnce(&Assembly) -> Result<Edits>) -> Result<()> {
        let model = self.model();
        let written = model.write(&edits_for(model)?, model.tree().name())?;
        let edited = model.read_copy(&self.copy.files.top.path, written.clone(), Detail::Wiring)?;
        self.edited = Some(Rc::new((written, edited)));
        Ok(())
    }

    /// Finds where a fault goes. One for a single input gets a dumper there, since the signal's own log won't show it.
    fn prepare_site(&mut self, fault: &DeclaredFault, earlier: &[FaultSite]) -> Result<FaultSite> {
        let copy = self.copy;
        let Some(mapped) = copy.signals.iter().find(|signal| signal.name == fault.signal) else {
            return Diagnostic::error(format!("the mapping has no signal `{}`", fault.signal))
                .suggest(&fault.signal, copy.signals.iter().map(|signal| signal.name.as_str()))
                .into();
        };
        let Some(one_input) = fault.one_input() else {
            return Ok(FaultSite { input: None, signal: mapped.name.clone(), log: mapped.log.clone() });
        };
        let place = Place::find(copy, dumped_output(copy.model.tree(), &mapped.log)?, Some(one_input))?;
        if let Some(site) = earlier.iter().find(|site| site.input.as_ref() == Some(&place)) {
            return Ok(site.clone());
        }
        let mut names = UniqueNames::default();
        let mut earlier_logs = HashSet::new();
        let tree = self.model().tree();
        for dumper in tree.dumpers().filter_map(|block| tree[block].dumper()) {
            earlier_logs.insert(dumper.file.clone());
            names.reserve(&dumper.variable);
            names.reserve(dumper.file.trim_start_matches("apolom_").trim_end_matches(".mat"));
        }
        let block_name = one_input.block.rsplit('/').next().unwrap_or_default();
        let wanted = to_identifier(&format!("{}_at_{block_name}", mapped.variable.trim_start_matches("apolom_")));
        let signal = names.claim(&wanted);
        self.edit(|model| watch_edits(model.tree(), model.dialect(), place.port_in(model.tree())?, &signal))?;
        let tree = self.model().tree();
        let is_new = |dumper: &&Dumper| !earlier_logs.contains(&dumper.file);
        let Some(added) = tree.dumpers().filter_map(|block| tree[block].dumper()).find(is_new) else {
            return Diagnostic::error("the copy lacks the dumper that was added to it").into();
        };
        Ok(FaultSite { input: Some(place), log: added.file.to_string(), signal: name_without_manifest(added).into() })
    }
}

#[derive(Clone)]
struct FaultSite {
    /// `None` if every reader gets the fault.
    input: Option<Place>,
    /// The signal that shows the fault, and its log.
    signal: String,
    log: String,
}

impl FaultSite {
    fn readers(&self, tree: &ApolomTree) -> Result<Readers> {
        match &self.input {
            Some(place) => place.readers(tree, dumper_writing(tree, &self.log)),
            None => Ok(Readers::AllOf(dumped_output(tree, &self.log)?)),
        }
    }
}
