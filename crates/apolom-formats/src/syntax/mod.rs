//! XML and the braces of classic `.mdl` files, as one kind of tree whose nodes know their bytes.
//!
//! Nothing is decoded until it is asked for, so offsets are always offsets into the file.

mod braces;
mod builder;
mod decode;
mod edit;
mod item;
mod print;
mod tree;
mod xml;

pub use item::{Item, ParamValue, Section};
pub use tree::{Node, Notation, Syntax};
