//! Limits on the size of a file's tree of values.

use apolom_diag::{Diagnostic, Result};

/// Values nest at most this deep.
const MAX_DEPTH: usize = 64;
/// A file holds at most this many arrays, cells and fields.
const MAX_VALUES: usize = 2_000_000;

/// Counts values as a container is read, so that a small file cannot unfold without end.
#[derive(Default)]
pub struct Budget {
    values: usize,
}

impl Budget {
    pub fn spend(&mut self, depth: usize) -> Result<()> {
        self.values += 1;
        if depth > MAX_DEPTH || self.values > MAX_VALUES {
            let message =
                format!("the log is over the limit of {MAX_VALUES} arrays and fields, nested {MAX_DEPTH} deep");
            return Diagnostic::error(message).help("save only the logged signals").into();
        }
        Ok(())
    }
}
