//! Just enough reading of Scilab code to tell which variables it sets and reads, and which files it writes.

mod assignments;
mod lexer;
mod mentions;
mod outputs;
mod tokens;

pub use assignments::{assigns, names_given};
pub use mentions::{Mention, is_harmless, mentions, read_parts};
pub use outputs::without_outputs;
pub use tokens::tokens;
