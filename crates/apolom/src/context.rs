//! What a front end lends to a long command: somewhere to show progress, and a way to stop it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use apolom_diag::{Diagnostic, Result};

#[derive(Clone)]
pub struct Context {
    pub progress: Arc<dyn Progress>,
    pub cancellation: Cancellation,
}

/// A context that shows no progress, and that nobody cancels.
impl Default for Context {
    fn default() -> Self {
        Self { progress: Arc::new(Silence), cancellation: Cancellation::default() }
    }
}

impl Context {
    /// The same cancellation without progress, for a part of the work that should show none.
    pub(crate) fn silenced(&self) -> Self {
        Self { progress: Arc::new(Silence), cancellation: self.cancellation.clone() }
    }
}

pub trait Progress: Send + Sync {
    /// Reports that a task is under way, with the share that is done if that is known. It is called repeatedly.
    fn working(&self, _task: &str, _share: Option<f64>) {}

    /// A task is over. `outcome` is a few words on it, if there is something to say.
    fn done(&self, _task: &str, _outcome: Option<&str>) {}
}

struct Silence;

impl Progress for Silence {}

/// A flag that stops a command. Clones share it, so a caller can keep one and cancel from any thread.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// The command stops its simulators, records their runs as interrupted, and returns an error.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Diagnostic::error("interrupted").into() } else { Ok(()) }
    }
}
