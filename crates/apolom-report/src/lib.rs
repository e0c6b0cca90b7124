//! Results as users and scripts see them. Each report is a plain type, which is its JSON, with ways to print it.
//! Knows nothing of how results were reached.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate. The JSON is stable: see `schemas/`.

#[cfg(feature = "all")]
pub mod check;
#[cfg(feature = "all")]
pub mod compare;
#[cfg(feature = "all")]
pub mod diff;
#[cfg(feature = "all")]
pub mod doctor;
#[cfg(feature = "all")]
pub mod html;
#[cfg(feature = "all")]
pub mod import;
#[cfg(feature = "all")]
pub mod init;
pub mod instrument;
#[cfg(feature = "all")]
mod junit;
#[cfg(feature = "all")]
pub mod logs;
#[cfg(feature = "all")]
mod markdown;
#[cfg(feature = "all")]
pub mod model;
#[cfg(feature = "all")]
pub mod mutate;
#[cfg(feature = "all")]
mod plot;
#[cfg(feature = "all")]
pub mod run;
#[cfg(feature = "all")]
pub mod scope;
#[cfg(feature = "all")]
pub mod search;
#[cfg(feature = "all")]
pub mod simulation;
#[cfg(feature = "all")]
pub mod summary;
pub mod text;
#[cfg(feature = "all")]
pub mod trace;
#[cfg(feature = "all")]
pub mod verify;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use text::{Junit, Report, number, significant, to_json};

/// The version of a document's layout. Later releases add keys without changing it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct SchemaVersion(pub u32);

impl Default for SchemaVersion {
    fn default() -> Self {
        Self(1)
    }
}

/// A file, and the SHA-256 of its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HashedFile {
    pub path: String,
    pub sha256: String,
}

/// One part of a campaign that was split up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// The number of this shard, from 1.
    pub index: usize,
    pub count: usize,
    /// How many cases or mutants all the shards have together.
    pub items: usize,
    /// A hash of the project's files and of the options, which all the shards share.
    pub campaign: String,
}
