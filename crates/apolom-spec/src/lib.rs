//! The requirement language: parses `.trio` text, checks it, and lowers it to a few core operators. It also
//! translates STL into that text.
//! Knows nothing of data, beyond the names and sizes that [`Signals`] gives it.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod automaton;
mod built_in;
mod check;
mod checked;
mod compile;
mod functions;
mod graph;
pub mod guide;
pub mod help;
mod inventory;
mod label_table;
mod lexer;
mod load;
mod lower;
mod nan_trace;
mod node;
mod options;
mod parser;
mod program;
mod real;
mod rewrite;
mod signals;
pub mod stl;
mod syntax;
#[cfg(test)]
mod testing;

pub use automaton::{Automaton, Move};
pub use compile::compile;
pub use functions::{Binary, Comparison, UNKNOWN, Unary, is_unknown};
pub use graph::Graph;
pub use inventory::{Inventory, ListedRule, TracedId};
pub use label_table::LabelTable;
pub use lexer::as_name;
pub use load::Spec;
pub use node::*;
pub use options::{Options, is_chosen};
pub use program::*;
pub use real::Real;
pub use signals::{SignalInfo, Signals};
