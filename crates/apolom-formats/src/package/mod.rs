//! Containers. Each is a list of named parts, and puts itself together again from changes to those parts.

mod bytes;
mod splice;
mod text;
mod zipped;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use apolom_diag::{Diagnostic, Result};
use foldhash::HashMap;

use crate::MAX_MODEL_BYTES;
pub use bytes::Bytes;
pub use splice::Splice;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// The file is its only part, which has no name.
    Plain,
    Zip,
    Text,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub bytes: Bytes,
}

pub struct Package {
    pub container: Container,
    pub parts: Vec<Part>,
    original: Bytes,
    by_name: HashMap<String, usize>,
}

#[derive(Default)]
pub struct PartChanges {
    pub splices: BTreeMap<usize, Vec<Splice>>,
    pub added: Vec<(String, Vec<u8>)>,
    pub removed: BTreeSet<usize>,
}

impl PartChanges {
    pub fn replace(&mut self, part: usize, (range, with): (Range<usize>, Vec<u8>)) {
        self.splices.entry(part).or_default().push(Splice { range, with });
    }
}

impl Package {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        refuse_non_models(&bytes)?;
        let original = Bytes::new(bytes);
        let (container, parts) = if original.starts_with(b"PK") {
            (Container::Zip, zipped::read(&original)?)
        } else if text::recognises(&original) {
            (Container::Text, text::read(&original)?)
        } else {
            (Container::Plain, vec![Part { name: String::new(), bytes: original.clone() }])
        };
        Self::of(container, parts, original)
    }

    fn of(container: Container, parts: Vec<Part>, original: Bytes) -> Result<Self> {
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

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&Bytes> {
        self.find(name).map(|index| &self.parts[index].bytes)
    }

    /// The changed file. `check` sees its parts while they are being packed, and they are unpacked again to be sure
    /// that the file holds what it saw.
    pub fn write(&self, changes: PartChanges, check: impl FnOnce(&Self) -> Result<()> + Send) -> Result<Vec<u8>> {
        let PartChanges { splices, added, removed } = changes;
        let mut changed = BTreeMap::new();
        for (part, splices) in splices.into_iter().filter(|(part, _)| !removed.contains(part)) {
            changed.insert(part, Bytes::new(splice::apply(&self.parts[part].bytes, splices)?));
        }
        if let Some((name, _)) = added.iter().find(|(name, _)| self.find(name).is_some()) {
            return damaged(format!("it holds a part {name} that no subsystem uses")).into();
        }
        let added = added.into_iter().map(|(name, bytes)| Part { name, bytes: Bytes::new(bytes) }).collect();
        let rewrite = Rewrite { changed, added, removed };
        let kept = self.parts.iter().enumerate().filter(|(index, _)| !rewrite.removed.contains(index));
        let updated = |(index, part): (usize, &Part)| Part {
            bytes: rewrite.changed.get(&index).unwrap_or(&part.bytes).clone(),
            ..part.clone()
        };
        let edited = Self::of(
            self.container,
            kept.map(updated).chain(rewrite.added.iter().cloned()).collect(),
            self.original.clone(),
        )?;
        let (checked, packed) = rayon::join(|| check(&edited), || self.pack(&rewrite).and_then(Self::open));
        let packed = checked.and(packed)?;
        if packed.parts != edited.parts {
            return Diagnostic::error("the copy does not unpack to what was packed").into();
        }
        Ok(packed.original.to_vec())
    }

    fn pack(&self, rewrite: &Rewrite) -> Result<Vec<u8>> {
        let is_unchanged = rewrite.changed.is_empty() && rewrite.added.is_empty() && rewrite.removed.is_empty();
        match self.container {
            _ if is_unchanged => Ok(self.original.to_vec()),
            Container::Plain => Ok(rewrite.changed[&0].to_vec()),
            Container::Zip => zipped::write(self, rewrite),
            Container::Text => text::write(&self.original, rewrite),
        }
    }
}

/// [`PartChanges`] with the splices applied.
struct Rewrite {
    changed: BTreeMap<usize, Bytes>,
    added: Vec<Part>,
    removed: BTreeSet<usize>,
}

pub fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the model is damaged: {cause}"))
        .help("restore it from version control, or save it again")
}

pub fn too_large(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is over the limit of {} MB", MAX_MODEL_BYTES >> 20))
        .help("if this is a real model, split it into referenced models")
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
