//! `compare`: a run against a baseline, within tolerances. The engine does the same for cases.

pub use crate::engine::compare::{Request, run};
