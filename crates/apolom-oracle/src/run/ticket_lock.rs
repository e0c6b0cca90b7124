//! A lock that threads get in a fixed order, each with a numbered ticket.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// It is aligned so that no two share a cache line.
#[repr(align(128))]
pub struct TicketLock<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    next_ticket: u64,
    is_closed: bool,
    value: T,
}

impl<T> TicketLock<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new(State { next_ticket: 0, is_closed: false, value }), changed: Condvar::new() }
    }

    /// A thread that has panicked must not keep the others from ending, so poison is ignored.
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until all lower tickets have had their turn. `None` if the lock is closed first.
    pub fn with_ticket<R>(&self, ticket: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let must_wait = |state: &mut State<T>| state.next_ticket != ticket && !state.is_closed;
        let mut state = self.changed.wait_while(self.lock(), must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return None;
        }
        let result = work(&mut state.value);
        state.next_ticket += 1;
        drop(state);
        self.changed.notify_all();
        Some(result)
    }

    /// Turns away the threads that wait, and all that come later.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_have_their_turns_in_order() {
        let lock = TicketLock::new(Vec::new());
        std::thread::scope(|scope| {
            for ticket in (0..8).rev() {
                let lock = &lock;
                scope.spawn(move || lock.with_ticket(ticket, |order| order.push(ticket)));
            }
        });
        assert_eq!(lock.into_inner(), [0, 1, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn closing_after_a_panic_ends_the_wait() {
        let lock = TicketLock::new(());
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| lock.with_ticket(1, |()| ()));
            let panicking = scope.spawn(|| lock.with_ticket(0, |()| panic!("in its turn")));
            assert!(panicking.join().is_err());
            lock.close();
            assert_eq!(waiting.join().unwrap(), None);
        });
    }
}
