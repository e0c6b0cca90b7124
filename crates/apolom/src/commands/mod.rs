//! One module for each command: typed values in, a report or an error out. Knows nothing of terminals.
//!
//! This is the one interface of the command line and the workbench. Specs and logs may be in memory, an error is a list
//! of diagnostics with their places, and a long command takes a [`Context`](crate::context::Context) that can cancel it.

pub mod check;
pub mod compare;
pub mod diff;
pub mod doctor;
pub mod draw;
pub mod import;
pub mod init;
pub mod inspect;
pub mod lint;
pub mod logs;
pub mod merge;
pub mod mutate;
pub mod preview;
pub mod read;
pub mod run;
pub mod schemas;
pub mod search;
pub mod simulate;
pub mod strip;
pub mod verify;

pub use apolom_copy::command as instrument;

pub use crate::engine::judge::{PLOT_BYTES, TappedModel};
pub use crate::engine::{Checked, Judging, Launch, Lookup, RequirementList, open_for_mapping};
