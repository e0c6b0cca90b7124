//! Diagnostics: what went wrong, where, and what to do about it. Knows nothing of models, logs or formulas.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod diagnostic;
mod read;
mod source;
mod suggest;
mod toml_file;

pub use diagnostic::{Diagnostic, Error, Result, Severity};
pub use source::{Source, Span, line_of};
pub use suggest::closest;

/// A count with its noun, such as `3 blocks` or `1 block`.
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// The first `most` names of a list, and how many more there are, as in `3, 7, 9 and 4 more`.
pub fn first_names(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}
