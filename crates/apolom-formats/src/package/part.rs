//! The parts of a package, and changes to them. A part is known by its index in the package.

use std::collections::{BTreeMap, BTreeSet};

use crate::bytes::SharedBytes;
use crate::splice::Splice;

#[derive(Clone, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub bytes: SharedBytes,
}

impl Part {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: SharedBytes::new(bytes) }
    }
}

#[derive(Default)]
pub struct PartChanges {
    pub splices: BTreeMap<usize, Vec<Splice>>,
    pub added: Vec<Part>,
    pub removed: BTreeSet<usize>,
}

impl PartChanges {
    pub fn splice(&mut self, part: usize, splice: Splice) {
        self.splices.entry(part).or_default().push(splice);
    }
}

/// [`PartChanges`] with the splices applied.
pub struct Rewrite {
    pub changed: BTreeMap<usize, SharedBytes>,
    pub added: Vec<Part>,
    pub removed: BTreeSet<usize>,
}

impl Rewrite {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    /// The parts of the rewritten package.
    pub fn apply_to(&self, originals: &[Part]) -> Vec<Part> {
        let mut parts = Vec::with_capacity(originals.len() + self.added.len());
        for (index, original) in originals.iter().enumerate() {
            if !self.removed.contains(&index) {
                let bytes = self.changed.get(&index).unwrap_or(&original.bytes);
                parts.push(Part { name: original.name.clone(), bytes: bytes.clone() });
            }
        }
        parts.extend_from_slice(&self.added);
        parts
    }
}
