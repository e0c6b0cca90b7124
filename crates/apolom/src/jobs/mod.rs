//! One module for each thing that the commands do: paths and options in, a report out. Knows nothing of terminals.
//!
//! This is for Apolom's own front ends, and has no stable interface.

pub mod check;
pub mod compare;
mod depfile;
pub mod diff;
pub mod draw;
pub mod files;
pub mod init;
pub mod inspect;
pub mod instrument;
pub mod logs;
pub mod manifest;
pub mod mutate;
pub mod progress;
pub mod project;
pub mod run;
pub mod run_logs;
pub mod schemas;
pub mod shards;
pub mod simulate;
pub mod strip;
pub mod verify;
