//! What checking knows of the data.

use apolom_diag::Diagnostic;

pub struct SignalInfo {
    /// Empty for a scalar.
    pub shape: Vec<usize>,
    pub is_text: bool,
}

/// What checking may ask about the data.
pub trait Signals: Sync {
    /// `None` where any kind and size will do, since there are no samples to tell.
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic>;
    /// Whether there is known to be a signal of exactly this name.
    fn has(&self, name: &str) -> bool;
    /// The code that stands for a piece of text in the logs.
    /// With `same_as`, it is another spelling of that code's text.
    fn label(&self, text: &str, same_as: Option<f64>) -> f64;
}
