//! The requirement language: parses `.trio` text, checks it, and lowers it to a few core operators.
//! Knows nothing of data, beyond the names and sizes that [`Signals`] gives it.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod automaton;
mod graph;
pub mod help;
mod lexer;
mod load;
mod lower;
mod node;
mod parser;
mod program;
mod rewrite;
mod syntax;
mod walk;

pub use automaton::{Automaton, Move};
pub use graph::Graph;
pub use lexer::as_name;
pub use load::Spec;
pub use lower::{Options, SignalInfo, Signals, lower};
pub use node::*;
pub use program::*;
pub use walk::{News, Walk};
