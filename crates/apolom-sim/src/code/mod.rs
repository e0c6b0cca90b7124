//! Just enough reading of Scilab code to tell which variables it sets and reads, and which files it writes.

mod mentions;
mod tokens;

pub use mentions::{Mention, is_harmless, mentions, names_given};
pub use tokens::{assigns, read_parts, tokens, without_outputs};
