//! What a project file says of where things are.

use std::path::{Path, PathBuf};

use apolom_diag::Source;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::lookup::Lookup;
use crate::paths::resolved;

pub const PROJECT_FILE: &str = "apolom.toml";
pub const USUAL_MAPPING: &str = "mapping.toml";
pub const USUAL_BUILD: &str = "build";

/// The keys that `instrument` needs. It passes over all others.
#[derive(Deserialize)]
struct Places {
    model: String,
    mapping: Option<String>,
    #[serde(default)]
    path: Names,
    matlab_project: Option<String>,
    build: Option<String>,
}

/// The model of the project beside a mapping, and where that finds its other files. `None` unless the project can be
/// read and uses that mapping.
pub fn model_of_mapping(mapping: &Path) -> Option<(PathBuf, Lookup)> {
    let file = mapping.with_file_name(PROJECT_FILE);
    let places: Places = Source::read(&file).ok()?.parse_toml().ok()?;
    let folder = file.parent()?;
    let locate = |name: &str| path_in(folder, name);
    if resolved(&locate(places.mapping.as_deref().unwrap_or(USUAL_MAPPING))) != resolved(mapping) {
        return None;
    }
    let lookup = Lookup {
        path: places.path.iter().map(|name| locate(name)).collect(),
        matlab_project: places.matlab_project.as_deref().map(locate),
        build: Some(locate(places.build.as_deref().unwrap_or(USUAL_BUILD))),
    };
    Some((locate(&places.model), lookup))
}

/// Joins a name to the folder. Backslashes count as slashes, so that a project written on Windows works everywhere.
pub fn path_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text in quotes, or a list of such")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl std::ops::Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
