//! The error for a file that contradicts itself.

use apolom_diag::Diagnostic;

pub fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the log is damaged: {cause}")).help("copy it again, or run the simulation again")
}
