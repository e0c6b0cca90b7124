//! From a model's file and a mapping to a copy on disk, with its manifest. Knows nothing of specs, logs or simulators,
//! so the program `instrument` builds without them.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

pub mod command;
mod depfile;
mod digest_cache;
pub mod digests;
mod instrumented;
pub mod json;
mod lookup;
pub mod manifest;
mod original;
pub mod outputs;
pub mod paths;
pub mod project_places;

pub use instrumented::{Instrumented, check_model_name, is_instrumented, with_problems_of};
pub use lookup::{Lookup, open_for_mapping};
pub use original::Original;
