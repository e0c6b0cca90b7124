//! A limited number of running simulators, each lent to one thread at a time.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use apolom_diag::Result;
use apolom_sim::Worker;

pub struct WorkerPool {
    state: Mutex<State>,
    has_returned: Condvar,
}

struct State {
    idle: Vec<Box<dyn Worker>>,
    /// How many more may be lent now, whether they are idle or not started yet.
    available: usize,
}

/// One place in the pool. Dropping it gives the place back, even if the thread that holds it panics.
struct Loan<'a> {
    pool: &'a WorkerPool,
    worker: Option<Box<dyn Worker>>,
}

impl WorkerPool {
    pub fn new(size: usize) -> Self {
        Self { state: Mutex::new(State { idle: Vec::new(), available: size }), has_returned: Condvar::new() }
    }

    /// Waits for a worker, and does `work` with it. A new one is started only if none is idle.
    pub fn with_worker<T>(
        &self,
        start: impl FnOnce() -> Result<Box<dyn Worker>>,
        work: impl FnOnce(&mut dyn Worker) -> Result<T>,
    ) -> Result<T> {
        let mut loan = self.borrow();
        let mut worker = match loan.worker.take() {
            Some(worker) => worker,
            None => start()?,
        };
        let result = work(&mut *worker);
        loan.worker = Some(worker);
        result
    }

    fn borrow(&self) -> Loan<'_> {
        let waited = self.has_returned.wait_while(self.state(), |state| state.available == 0);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.available -= 1;
        Loan { pool: self, worker: state.idle.pop() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state();
        state.idle.extend(self.worker.take());
        state.available += 1;
        self.pool.has_returned.notify_one();
    }
}

impl Drop for WorkerPool {
    /// A simulator takes a moment to quit, so all do it at once.
    fn drop(&mut self) {
        let idle = std::mem::take(&mut self.state().idle);
        std::thread::scope(|scope| {
            for worker in idle {
                scope.spawn(|| drop(worker));
            }
        });
    }
}
