//! What the page can ask for. Each request reads the project afresh, so edits made elsewhere show at once.

use apolom_diag::Result;
use apolom_report::search::Goal;
use serde::Deserialize;

use crate::cases_pane;
use crate::model_pane::{ModelPane, Place};
use crate::reply::Reply;
use crate::results_pane::{self, Shown};
use crate::snapshot::Snapshot;
use crate::spec_files::FileChoice;
use crate::spec_pane::SpecPane;
use crate::wizard::{Draft, WizardPane};
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Show(Place),
    Search {
        text: String,
    },
    /// In this action and the next two, a block is given by its index, and `model` is the version of the model that the
    /// index is valid for.
    Pick {
        block: usize,
        port: String,
        model: String,
        /// The case whose logs are plotted. By default, the first that has any.
        #[serde(default)]
        case: String,
    },
    /// Says why a block that refers to another file cannot be opened.
    Explain {
        block: usize,
        model: String,
    },
    Map {
        block: usize,
        port: String,
        model: String,
        name: String,
    },
    Unmap {
        name: String,
    },
    /// Takes back the last change to the mapping.
    Undo,
    Load {
        file: FileChoice,
    },
    Lint {
        file: FileChoice,
        text: String,
    },
    Save {
        file: FileChoice,
        text: String,
        version: String,
    },
    Wizard {
        file: FileChoice,
        draft: Box<Draft>,
        adds: bool,
    },
    /// Tells whether the project's files have changed.
    Fingerprint,
    Cases,
    /// This action and the next are answered when they end. They go on if the page is reloaded.
    Run {
        /// An empty list means all.
        #[serde(default)]
        cases: Vec<String>,
    },
    SearchInputs {
        name: String,
        goal: Goal,
    },
    AddFinds,
    Status(Shown),
    Stop,
    Zoom {
        case: String,
        id: String,
        from: f64,
        to: f64,
    },
}

impl Action {
    pub fn answer(self, workspace: &Workspace) -> serde_json::Value {
        self.perform(workspace).unwrap_or_else(|error| Reply::default().with_error(&error)).into_json()
    }

    fn perform(self, workspace: &Workspace) -> Result<Reply> {
        // A run can be watched and stopped even while the project file has an error.
        let project = workspace.project();
        let project = || project.as_ref().map_err(Clone::clone);
        let model_pane = || ModelPane::new(workspace, project()?);
        let spec_pane = |file| SpecPane::new(workspace, project()?, &file);
        let fingerprint = || project().map(|project| Snapshot::of_sources(workspace, project).fingerprint());
        match self {
            Self::Show(place) => {
                if place.looks_again {
                    workspace.forget_incomplete_model();
                }
                if project()?.model().is_ok() { model_pane()?.show(&place) } else { Ok(ModelPane::without_model()) }
            }
            Self::Search { text } => model_pane()?.search(&text),
            Self::Pick { block, port, model, case } => model_pane()?.pick(block, &port, &model, &case),
            Self::Explain { block, model } => model_pane()?.explain(block, &model),
            Self::Map { block, port, model, name } => model_pane()?.map(block, &port, &model, name.trim()),
            Self::Unmap { name } => model_pane()?.unmap(&name),
            Self::Undo => model_pane()?.undo(),
            Self::Load { file } => spec_pane(file)?.load(),
            Self::Lint { file, text } => Ok(spec_pane(file)?.lint(&text)),
            Self::Save { file, text, version } => spec_pane(file)?.save(&text, &version),
            Self::Wizard { file, draft, adds: true } => {
                let reply = WizardPane::new(spec_pane(file)?)?.add(&draft)?;
                Ok(reply.with_value("fingerprint", fingerprint()?))
            }
            Self::Wizard { file, draft, adds: false } => {
                let before = fingerprint()?;
                Ok(WizardPane::new(spec_pane(file)?)?.preview(&draft).with_value("fingerprint", before))
            }
            Self::Fingerprint => Ok(Reply::default().with_value("fingerprint", fingerprint()?)),
            Self::Cases => Ok(cases_pane::show(workspace, project()?)),
            Self::Run { cases } => results_pane::run(workspace, project()?, cases),
            Self::SearchInputs { name, goal } => results_pane::search(workspace, project()?, name, goal),
            Self::AddFinds => results_pane::add_finds(workspace, project()?),
            Self::Status(shown) => Ok(results_pane::status(&workspace.jobs, &shown)),
            Self::Stop => {
                workspace.jobs.stop();
                Ok(Reply::default())
            }
            Self::Zoom { case, id, from, to } => results_pane::zoom(workspace, &case, &id, from..=to),
        }
    }
}
