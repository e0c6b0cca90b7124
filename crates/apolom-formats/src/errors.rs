//! The errors that every format shares.

use std::fmt::Display;

use apolom_diag::{Diagnostic, line_of};

/// The most that a model may hold, packed or unpacked.
pub const MAX_MODEL_BYTES: u64 = 512 << 20;

pub fn damaged(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the model is damaged: {cause}"))
        .help("restore it from version control, or save it again")
}

pub fn damaged_at(bytes: &[u8], offset: usize, cause: impl Display) -> Diagnostic {
    damaged(format!("{cause}, at line {}", line_of(bytes, offset)))
}

pub fn too_large(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is over the limit of {} MB", MAX_MODEL_BYTES >> 20))
        .help("if this is a real model, split it into referenced models")
}
