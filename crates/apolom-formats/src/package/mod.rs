//! Containers. Each is a list of named parts, and puts itself together again from changes to those parts.

mod part;
mod text;
mod zipped;

use std::collections::BTreeMap;

use apolom_diag::{Diagnostic, Result};
use foldhash::HashMap;

use crate::bytes::SharedBytes;
use crate::errors::{MAX_MODEL_BYTES, damaged, too_large};
use crate::splice;
use part::Rewrite;
pub use part::{Part, PartChanges};

/// The name of the only part of a [`Container::Plain`] file.
pub const PLAIN_PART: &str = "";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// The whole file is one part, named [`PLAIN_PART`].
    Plain,
    Zip,
    Text,
}

pub struct Package {
    pub container: Container,
    pub parts: Vec<Part>,
    original: SharedBytes,
    by_name: HashMap<String, usize>,
}

impl Package {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        refuse_non_models(&bytes)?;
        let original = SharedBytes::new(bytes);
        let (container, parts) = if original.starts_with(b"PK") {
            (Container::Zip, zipped::read(&original)?)
        } else if text::recognises(&original) {
            (Container::Text, text::read(&original)?)
        } else {
            (Container::Plain, vec![Part { name: PLAIN_PART.into(), bytes: original.clone() }])
        };
        Self::from_parts(container, parts, original)
    }

    fn from_parts(container: Container, parts: Vec<Part>, original: SharedBytes) -> Result<Self> {
        let mut by_name = HashMap::default();
        for (index, part) in parts.iter().enumerate() {
            if by_name.insert(part.name.clone(), index).is_some() {
                return damaged(format!("it holds the part {} twice", part.name)).into();
            }
        }
        Ok(Self { container, parts, original, by_name })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.original
    }

    /// The index in `parts` of the part with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&SharedBytes> {
        self.find(name).map(|index| &self.parts[index].bytes)
    }

    /// The bytes of the changed file. `check` is given the changed parts while they are being packed. The result is
    /// then unpacked again, and refused unless it holds those same parts.
    pub fn write(&self, changes: PartChanges, check: impl FnOnce(&Self) -> Result<()> + Send) -> Result<Vec<u8>> {
        let rewrite = self.apply_splices(changes)?;
        if let Some(taken) = rewrite.added.iter().find(|part| self.find(&part.name).is_some()) {
            return damaged(format!("it holds a part {} that no subsystem uses", taken.name)).into();
        }
        let edited = Self::from_parts(self.container, rewrite.apply_to(&self.parts), self.original.clone())?;
        let (checked, reopened) = rayon::join(|| check(&edited), || Self::open(self.pack(&rewrite)?));
        checked?;
        let reopened = reopened?;
        if reopened.parts != edited.parts {
            return Diagnostic::error("the copy does not unpack to what was packed").into();
        }
        Ok(reopened.original.to_vec())
    }

    fn apply_splices(&self, changes: PartChanges) -> Result<Rewrite> {
        let PartChanges { splices, added, removed } = changes;
        let mut changed = BTreeMap::new();
        for (part, splices) in splices {
            if !removed.contains(&part) {
                let spliced = splice::apply(&self.parts[part].bytes, splices)?;
                changed.insert(part, SharedBytes::new(spliced));
            }
        }
        Ok(Rewrite { changed, added, removed })
    }

    fn pack(&self, rewrite: &Rewrite) -> Result<Vec<u8>> {
        if rewrite.is_empty() {
            return Ok(self.original.to_vec());
        }
        match self.container {
            Container::Plain => Ok(rewrite.changed[&0].to_vec()),
            Container::Zip => zipped::write(&self.original, &self.parts, rewrite),
            Container::Text => text::write(&self.original, rewrite),
        }
    }
}

fn refuse_non_models(bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_MODEL_BYTES {
        too_large("the file").into()
    } else if bytes.trim_ascii().is_empty() {
        Diagnostic::error("the file is empty").help("restore it from version control, or save it again").into()
    } else if bytes.starts_with(b"version https://git-lfs") {
        Diagnostic::error("this is a Git LFS pointer, not the model itself").help("run `git lfs pull`").into()
    } else {
        Ok(())
    }
}
