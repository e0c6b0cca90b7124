//! Running a command without Python's lock, so that Ctrl-C can stop it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use apolom::context::Context;
use pyo3::prelude::*;

/// Python runs its signal handlers only when it is asked to.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// As much as a program's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// After an interruption, it waits until the command has stopped its simulators.
pub fn interruptible<T: Send>(
    python: Python,
    work: impl FnOnce(&Context) -> apolom_diag::Result<T> + Send,
) -> PyResult<T> {
    let context = &Context::default();
    python.detach(|| {
        std::thread::scope(|scope| {
            let (working, end) = channel::<()>();
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _until_done = working;
                work(context)
            })?;
            while end.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|python| python.check_signals()).inspect_err(|_| context.cancellation.cancel())?;
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            result.map_err(|error| crate::Error::new_err(error.to_string()))
        })
    })
}
