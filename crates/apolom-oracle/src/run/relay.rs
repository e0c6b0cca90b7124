//! Something that threads use in a fixed order, each with a numbered ticket.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A turn mostly comes within microseconds, which is less than it takes to wake a thread.
const SPINS: u32 = 2000;
const YIELDS: u32 = 2200;
const NAP: Duration = Duration::from_micros(50);

#[repr(align(128))]
pub struct Relay<T> {
    next: AtomicU64,
    value: Mutex<T>,
}

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        Self { next: AtomicU64::new(0), value: Mutex::new(value) }
    }

    /// Waits until all lower tickets have had their turn. Gives nothing if `is_over` first.
    pub fn at_turn<R>(&self, ticket: u64, is_over: &AtomicBool, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut waited = 0;
        while self.next.load(Ordering::Acquire) != ticket {
            match waited {
                _ if is_over.load(Ordering::Acquire) => return None,
                ..SPINS => std::hint::spin_loop(),
                SPINS..YIELDS => std::thread::yield_now(),
                _ => std::thread::sleep(NAP),
            }
            waited = YIELDS.min(waited + 1);
        }
        let result = work(&mut self.value.lock().unwrap_or_else(PoisonError::into_inner));
        self.next.store(ticket + 1, Ordering::Release);
        Some(result)
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
