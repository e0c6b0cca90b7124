//! Evaluates a checked program over columns, block by block, for finished and growing logs alike.
//! Has never heard of MAT files, models or terminals.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod buffer;
mod cause;
mod definitions;
mod evaluator;
mod integral;
mod judge;
mod operators;
mod outcome;
mod run;
mod timeline;
mod view;

pub use definitions::by_definition;
pub use evaluator::evaluate_in_blocks;
pub use outcome::*;
pub use run::{Binding, Run, Settings, Watcher, free_cores};
pub use timeline::Ending;
pub use view::View;
