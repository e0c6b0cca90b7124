//! A lock that threads get in a fixed order, each with a numbered ticket.
//!
//! Waiting threads spin, because a mutex with a condition variable was measured to be up to 30 % slower on
//! `benches/oracle.py`.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A waiting thread spins until this many tries. A turn mostly comes within microseconds, which is less than it takes
/// to wake a thread.
const SPIN_UNTIL: u32 = 2000;
/// After spinning, a thread yields until this many tries.
const YIELD_UNTIL: u32 = 2200;
/// After yielding, a thread sleeps this long between tries.
const SLEEP: Duration = Duration::from_micros(50);

/// Aligned so that no two locks share a cache line.
#[repr(align(128))]
pub struct TicketLock<T> {
    /// The ticket whose turn it is. Tickets count from 0, and one that is never used blocks all later ones.
    current_ticket: AtomicU64,
    value: Mutex<T>,
}

impl<T> TicketLock<T> {
    pub fn new(value: T) -> Self {
        Self { current_ticket: AtomicU64::new(0), value: Mutex::new(value) }
    }

    /// Waits until all lower tickets have had their turn, then runs `work`. Returns `None` without running it if
    /// `is_over` is set during the wait.
    pub fn with_ticket<R>(&self, ticket: u64, is_over: &AtomicBool, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut tries = 0;
        while self.current_ticket.load(Ordering::Acquire) != ticket {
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
        self.current_ticket.store(ticket + 1, Ordering::Release);
        Some(result)
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
