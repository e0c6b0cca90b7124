//! What the page can ask for. Each request reads the project afresh, so edits made elsewhere show at once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use apolom::commands::{Judging, PLOT_BYTES, preview, run};
use apolom::context::Context;
use apolom::project::{self, Project};
use apolom::store::paths::{folder_of, resolved};
use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::{Detail, Document, Format};
use apolom_report::html::Html;
use maud::Markup;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::TextFile;
use crate::model_pane::ModelPane;
use crate::spec_pane::SpecPane;
use crate::wizard::Draft;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Blocks go by their number in one version of the model.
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
    /// Specs go by their place in the project, so that no request can name a file.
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

/// HTML by the id of the element that it goes into, and plain values by name.
#[derive(Default)]
pub struct Reply {
    pub html: Vec<(&'static str, Markup)>,
    pub values: Vec<(&'static str, String)>,
}

pub struct Bench {
    file: PathBuf,
    /// What the project file will hold, where there is none yet.
    first_text: String,
    model: Mutex<Option<(PathBuf, SystemTime, Arc<Document>)>>,
    editing: Mutex<()>,
    running: Mutex<()>,
}

fn is_model(path: &Path) -> bool {
    let is_copy = path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("_instrumented"));
    !is_copy && Format::is_model_name(path)
}

impl Bench {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = if path.is_dir() { path } else { folder_of(path) };
        let file = if path.is_dir() || is_model(path) { folder.join(project::FILE) } else { path.to_owned() };
        let mut first_text = String::new();
        if !file.exists() {
            let beside = folder
                .read_dir()
                .map_err(|error| Diagnostic::io("read", folder, &error))?
                .flatten()
                .map(|entry| entry.path());
            let models: Vec<_> =
                if is_model(path) { vec![path.to_owned()] } else { beside.filter(|path| is_model(path)).collect() };
            let [model] = &models[..] else {
                let message = format!(
                    "{} has no {}, and {}",
                    folder.display(),
                    project::FILE,
                    apolom_diag::plural(models.len(), "model")
                );
                return Diagnostic::error(message)
                    .help("name the model to start a project for: apolom workbench MODEL")
                    .into();
            };
            let name = toml_edit::Value::from(&*model.file_name().unwrap_or_default().to_string_lossy());
            first_text = format!("model = {name}\nmapping = \"mapping.toml\"\nspecs = [\"spec.trio\"]\n");
        }
        let bench = Self { file, first_text, model: <_>::default(), editing: <_>::default(), running: <_>::default() };
        let project = bench.project()?;
        if is_model(path) && resolved(&project.model()?) != resolved(path) {
            return Diagnostic::error(format!("the project here is for {}", project.model()?.display()))
                .in_file(bench.file.display())
                .help("move this model to a folder of its own")
                .into();
        }
        project.model().iter().try_for_each(|_| bench.document(&project).map(drop))?;
        Ok(bench)
    }

    fn project(&self) -> Result<Project> {
        if self.file.exists() || self.first_text.is_empty() {
            Project::open(&self.file)
        } else {
            Project::parse(Source::new(self.file.display().to_string(), &self.first_text))
        }
    }

    /// The model, and a word that changes with it.
    fn document(&self, project: &Project) -> Result<(Arc<Document>, String)> {
        let path = project.model()?;
        let saved =
            path.metadata().and_then(|file| file.modified()).map_err(|error| Diagnostic::io("read", &path, &error))?;
        let mut known = self.model.lock().unwrap_or_else(PoisonError::into_inner);
        let document = match known.take().filter(|known| known.0 == path && known.1 == saved) {
            Some((.., document)) => document,
            None => Arc::new(Document::open(&path, Detail::Everything)?),
        };
        *known = Some((path, saved, document.clone()));
        Ok((document, format!("{saved:?}")))
    }

    pub fn save(&self, file: &TextFile, text: &str, version: &str) -> Result<()> {
        let _editing = self.editing.lock().unwrap_or_else(PoisonError::into_inner);
        file.replace(text, version)?;
        let own = TextFile::read(&self.file)?;
        if self.file.exists() { Ok(()) } else { own.replace(&self.first_text, &own.version()) }
    }

    pub fn act(&self, action: Action) -> Value {
        let object = |pairs: Vec<(&str, String)>| {
            Value::Object(pairs.into_iter().map(|(key, text)| (key.into(), text.into())).collect())
        };
        match self.reply(action) {
            Ok(Reply { html, values }) => {
                json!({ "html": object(html.into_iter().map(|(id, own)| (id, own.into_string())).collect()), "values": object(values) })
            }
            Err(error) => json!({ "html": {}, "values": {}, "error": error.to_string() }),
        }
    }

    fn reply(&self, action: Action) -> Result<Reply> {
        let project = &self.project()?;
        let model = || {
            self.document(project).map(|(document, version)| ModelPane {
                bench: self,
                document,
                version,
                mapping: project.mapping(),
            })
        };
        let spec = |file| SpecPane::new(self, project, file);
        match action {
            Action::Show { system, found, model: version } => model()?.show(system, found, &version),
            Action::Search { text } => Ok(model()?.search(&text)),
            Action::Pick { block, port, model: version } => model()?.pick(block, &port, &version),
            Action::Map { block, port, model: version, name } => model()?.map(block, &port, &version, &name),
            Action::Unmap { name } => model()?.unmap(&name),
            Action::Load { file } => spec(file)?.load(),
            Action::Lint { file, text } => spec(file)?.lint(&text),
            Action::Save { file, text, version } => spec(file)?.save(&text, &version),
            Action::Wizard { file, draft, adds } => spec(file)?.wizard(&draft, adds),
            Action::Run => {
                let _running = self.running.try_lock().map_err(|_| Diagnostic::error("a run is under way already"))?;
                let mut judging = Judging { plot_bytes: PLOT_BYTES, ..Judging::default() };
                judging.spec.with_margins = true;
                let checked = run::run(project, &run::Request { judging, ..<_>::default() }, &Context::default())?;
                let warnings = maud::html! { @for warning in &checked.warnings { p.note { (warning.message) } } };
                Ok(Reply {
                    html: vec![("results", maud::html! { (warnings) (checked.report.body()) })],
                    ..Reply::default()
                })
            }
            Action::Zoom { case, id, from, to } => Ok(Reply {
                values: vec![(
                    "plot",
                    preview::zoom(project, &case, &id, from..=to, &Context::default())?.to_svg().into_string(),
                )],
                ..Reply::default()
            }),
        }
    }
}
