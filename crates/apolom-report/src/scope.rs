//! Where results came from, and what they leave out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::HashedFile;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Origin {
    pub project: Option<HashedFile>,
    /// The model, its mapping and the files that it refers to, or the files that a command names.
    pub model_files: Vec<HashedFile>,
    pub specs: Vec<HashedFile>,
    /// The simulator's name, or the command. Null if nothing was simulated.
    pub simulator: Option<String>,
    /// A description of the variables that were set.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LeftOut {
    /// The cases that were not chosen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    /// The requirements and covers that were judged in no case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// The mutants that were not chosen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mutants: Vec<String>,
    /// The cases, mutants or targets that other shards do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_shards: Vec<String>,
}

impl LeftOut {
    pub fn is_empty(&self) -> bool {
        [&self.cases, &self.requirements, &self.mutants, &self.other_shards].iter().all(|list| list.is_empty())
    }
}
