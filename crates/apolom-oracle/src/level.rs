//! The three values of a condition at one instant.

/// How many of "possible" and "sure" hold. It is a number so that hot loops can index a table instead of branching.
pub type Level = usize;

pub const FALSE: Level = 0;
pub const UNKNOWN: Level = 1;
pub const TRUE: Level = 2;

/// A level as a number: 0 for false, 0.5 for unknown, and 1 for true.
#[inline]
pub fn to_number(level: Level) -> f64 {
    level as f64 / 2.0
}

#[inline]
pub fn from_number(number: f64) -> Level {
    (number * 2.0) as Level
}
