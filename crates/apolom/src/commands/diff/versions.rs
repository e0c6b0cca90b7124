//! The two sides of a difference.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Old,
    New,
}

/// One value for the old model, and one for the new.
#[derive(Clone, Copy, Debug, Default)]
pub struct Versions<T> {
    pub old: T,
    pub new: T,
}

impl<T> Versions<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Versions<U> {
        Versions { old: convert(self.old), new: convert(self.new) }
    }
}

impl<T> Index<Version> for Versions<T> {
    type Output = T;

    fn index(&self, version: Version) -> &T {
        match version {
            Version::Old => &self.old,
            Version::New => &self.new,
        }
    }
}

impl<T> IndexMut<Version> for Versions<T> {
    fn index_mut(&mut self, version: Version) -> &mut T {
        match version {
            Version::Old => &mut self.old,
            Version::New => &mut self.new,
        }
    }
}
