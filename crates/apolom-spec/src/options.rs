//! What a caller may ask of compiling.

use std::collections::HashSet;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Constants, and the text of their new values.
    pub settings: Vec<(String, String)>,
    /// The requirements and modules to keep, as a user names them. Empty means all.
    pub only: Vec<String>,
    /// Whole ids of requirements to leave out.
    pub left_out: HashSet<String>,
    pub with_margins: bool,
    /// Lets a constant lack its value, with a warning. Set when a spec is only checked and not evaluated.
    pub allows_unset: bool,
}

impl Options {
    pub fn selects(&self, id: &str) -> bool {
        self.is_asked_for(id) && !self.left_out.contains(id)
    }

    /// Whether `only` lets the id through.
    pub fn is_asked_for(&self, id: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|wanted| is_chosen(id, wanted))
    }
}

/// Whether `wanted` is a run of whole names in `id`. For example, `b`, `a.b` and `b.c` all choose `a.b.c`.
pub fn is_chosen(id: &str, wanted: &str) -> bool {
    format!(".{id}.").contains(&format!(".{wanted}."))
}
