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
    /// The spec is only checked, so a constant may still lack its value.
    pub allows_unset: bool,
}

impl Options {
    pub fn selects(&self, id: &str) -> bool {
        let is_named = self.only.is_empty() || self.only.iter().any(|wanted| is_chosen(id, wanted));
        is_named && !self.left_out.contains(id)
    }
}

/// Whether `wanted` names this requirement, by its last names, or one of its modules.
pub fn is_chosen(id: &str, wanted: &str) -> bool {
    format!(".{id}.").contains(&format!(".{wanted}."))
}
