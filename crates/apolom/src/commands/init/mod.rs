//! `init`: a first project for a model, with the requirements that the model itself declares.

mod literal;
mod signals;
mod spec;

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_model::ApolomTree;
use apolom_report::init::NewProject;

use crate::project;
use crate::store::outputs::Outputs;
use crate::store::paths::{create_folder, folder_of, relative_to};
use signals::MappingDraft;
use spec::SpecDraft;

const MAPPING_FILE: &str = "mapping.toml";
const SPEC_FILE: &str = "spec.trio";

pub fn run(model: &Path, folder: Option<&Path>) -> Result<NewProject> {
    let document = Document::open(model, Detail::Everything)?;
    let tree = document.tree();
    let folder = folder.unwrap_or(folder_of(model));
    let paths = [project::FILE, MAPPING_FILE, SPEC_FILE].map(|name| folder.join(name));
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Diagnostic::error(format!("{} exists, and `init` overwrites nothing", path.display()))
            .help("name another folder with --out")
            .into();
    }
    if tree.dumpers().next().is_some() {
        return Diagnostic::error("the model is instrumented already")
            .in_file(model.display())
            .help("start from the original")
            .into();
    }

    let mut mapping = MappingDraft::new(&document);
    let spec = SpecDraft::new(&document, &mut mapping);
    if mapping.signals.is_empty() {
        return Diagnostic::error("the model has no signal that can be tapped")
            .in_file(model.display())
            .help("`apolom signals MODEL` says why, for each")
            .into();
    }

    create_folder(folder)?;
    let [project_path, mapping_path, spec_path] = &paths;
    let mut outputs = Outputs::sparing([model]);
    outputs.add(project_path, project_text(model, tree, folder).as_bytes())?;
    outputs.add(mapping_path, mapping.to_toml(document.file_name()).as_bytes())?;
    outputs.add(spec_path, spec.text.as_bytes())?;
    outputs.commit()?;
    Ok(NewProject {
        files: paths.iter().map(|path| path.display().to_string()).collect(),
        signals: mapping.signals.into_iter().map(|signal| signal.name).collect(),
        requirements: spec.requirement_ids,
        unset: spec.unset_constants,
        skipped: spec.skipped,
        ..NewProject::default()
    })
}

/// The text of `apolom.toml`. `folder` must exist, since the model's path is written relative to it.
fn project_text(model: &Path, tree: &ApolomTree, folder: &Path) -> String {
    let model_path = toml::Value::from(relative_to(folder, model));
    let mut text = format!("model = {model_path}\nmapping = \"{MAPPING_FILE}\"\nspecs = [\"{SPEC_FILE}\"]\n");
    text += "\n[[case]]\nname = \"nominal\"\n";
    // Xcos diagrams mostly keep the default of 100,000 s.
    if tree.solver.get("finalIntegrationTime") == Some("100000") {
        text += "stop_time = 10\n";
    }
    text
}
