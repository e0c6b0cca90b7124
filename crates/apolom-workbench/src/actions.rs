//! What the page can ask for. Each request reads the project afresh, so edits made elsewhere show at once.

use apolom_diag::Result;
use serde::Deserialize;

use crate::model_pane::ModelPane;
use crate::reply::{Reply, error_json};
use crate::results_pane;
use crate::spec_pane::SpecPane;
use crate::wizard::Draft;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// In this action and those that follow, a block is given by its index, and `model` is the version of the model
    /// that the index is valid for.
    Show {
        system: usize,
        found: Option<usize>,
        model: String,
    },
    Search {
        text: String,
    },
    Pick {
        block: usize,
        port: String,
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
    /// In this action and those that follow, `file` is an index into the project's specs, so that no request can name a
    /// path.
    Load {
        file: usize,
    },
    Lint {
        file: usize,
        text: String,
    },
    Save {
        file: usize,
        text: String,
        version: String,
    },
    Wizard {
        file: usize,
        draft: Box<Draft>,
        adds: bool,
    },
    Run,
    Zoom {
        case: String,
        id: String,
        from: f64,
        to: f64,
    },
}

impl Action {
    pub fn answer(self, workspace: &Workspace) -> serde_json::Value {
        match self.perform(workspace) {
            Ok(reply) => reply.into_json(),
            Err(error) => error_json(&error),
        }
    }

    fn perform(self, workspace: &Workspace) -> Result<Reply> {
        let project = &workspace.project()?;
        let model_pane = || ModelPane::new(workspace, project);
        let spec_pane = |file| SpecPane::new(workspace, project, file);
        match self {
            Self::Show { system, found, model: version } => model_pane()?.show(system, found, &version),
            Self::Search { text } => Ok(model_pane()?.search(&text)),
            Self::Pick { block, port, model: version } => model_pane()?.pick(block, &port, &version),
            Self::Map { block, port, model: version, name } => model_pane()?.map(block, &port, &version, &name),
            Self::Unmap { name } => model_pane()?.unmap(&name),
            Self::Load { file } => spec_pane(file)?.load(),
            Self::Lint { file, text } => spec_pane(file)?.lint(&text),
            Self::Save { file, text, version } => spec_pane(file)?.save(&text, &version),
            Self::Wizard { file, draft, adds: true } => spec_pane(file)?.add_rule(&draft),
            Self::Wizard { file, draft, adds: false } => spec_pane(file)?.preview_rule(&draft),
            Self::Run => results_pane::run(workspace, project),
            Self::Zoom { case, id, from, to } => results_pane::zoom(project, &case, &id, from..=to),
        }
    }
}
