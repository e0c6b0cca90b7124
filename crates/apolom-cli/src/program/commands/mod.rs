//! One module for each command. None imports another: what they share is in `arguments` and in the library.
//!
//! The doc comments on a command's type and on its fields are its help text.

pub mod check;
pub mod compare;
pub mod completions;
pub mod diff;
pub mod doctor;
pub mod draw;
pub mod import;
pub mod init;
pub mod inspect;
pub mod lint;
pub mod logs;
pub mod man;
pub mod merge;
pub mod mutate;
pub mod run;
pub mod search;
pub mod signals;
pub mod simulate;
pub mod strip;
pub mod textconv;
pub mod verify;
pub mod workbench;
