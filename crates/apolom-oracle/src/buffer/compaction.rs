//! When a buffer drops the values that nothing will read again.

/// Old values are dropped once there are over this many times as many as live ones, so that on average a value is moved
/// less than once.
const SLACK: usize = 4;

#[inline]
pub fn is_worth_dropping(dead: usize, stored: usize) -> bool {
    dead > SLACK * (stored - dead)
}
