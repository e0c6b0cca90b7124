//! The requirement language: parses `.trio` text, checks it, and lowers it to a few core operators.
//! Knows nothing of data, beyond the names and sizes that [`Signals`] gives it.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod automaton;
mod built_in;
mod check;
mod checked;
mod compile;
mod graph;
pub mod help;
mod label_table;
mod lexer;
mod load;
mod lower;
mod nan_trace;
mod node;
mod parser;
mod program;
mod rewrite;
mod syntax;

pub use automaton::{Automaton, Move};
pub use compile::{Options, SignalInfo, Signals, compile, is_chosen};
pub use graph::Graph;
pub use label_table::LabelTable;
pub use lexer::as_name;
pub use load::Spec;
pub use node::*;
pub use program::*;
