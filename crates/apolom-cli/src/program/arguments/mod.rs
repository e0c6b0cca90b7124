//! The groups of arguments that several commands share.

pub mod hints;
pub mod judging;
pub mod launch;
pub mod list;
pub mod logs;
pub mod output;
pub mod project;
pub mod setup;
pub mod tolerances;
pub mod values;
