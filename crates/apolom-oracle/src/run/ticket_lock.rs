//! A lock that threads get in a fixed order, each with a numbered ticket.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A waiting thread spins up to this try, then yields, and then sleeps. A turn mostly comes within microseconds, which
/// is less than it takes to wake a thread.
const SPIN_UNTIL: u32 = 2000;
const YIELD_UNTIL: u32 = 2200;
const SLEEP: Duration = Duration::from_micros(50);

/// It is aligned so that no two share a cache line.
#[repr(align(128))]
pub struct TicketLock<T> {
    next_ticket: AtomicU64,
    value: Mutex<T>,
}

impl<T> TicketLock<T> {
    pub fn new(value: T) -> Self {
        Self { next_ticket: AtomicU64::new(0), value: Mutex::new(value) }
    }

    /// Waits until all lower tickets have had their turn. `None` if `is_over` is set first.
    pub fn with_ticket<R>(&self, ticket: u64, is_over: &AtomicBool, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut tries = 0;
        while self.next_ticket.load(Ordering::Acquire) != ticket {
            if is_over.load(Ordering::Acquire) {
                return None;
            }
            match tries {
                ..SPIN_UNTIL => std::hint::spin_loop(),
                SPIN_UNTIL..YIELD_UNTIL => std::thread::yield_now(),
                YIELD_UNTIL.. => std::thread::sleep(SLEEP),
            }
            tries = YIELD_UNTIL.min(tries + 1);
        }
        let result = work(&mut self.value.lock().unwrap_or_else(PoisonError::into_inner));
        self.next_ticket.store(ticket + 1, Ordering::Release);
        Some(result)
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
