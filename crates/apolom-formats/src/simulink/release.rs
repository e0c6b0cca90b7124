//! Which release saved a file. What we write must be what that release writes.

use super::Outline;
use crate::package::Container;

/// A year and a half: R2013b is `Release(2013, 1)`. Releases before R2006a count from 0, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u32, u32);

const EARLY: [&str; 6] = ["R10", "R11", "R12", "R13", "R13SP1", "R14"];

impl Release {
    /// The oldest release in which a real file shows a conversion to double.
    pub const R14: Self = Self(0, 5);
    /// From here on, Data Type Conversion has `OutDataTypeStr`.
    pub const R2008A: Self = Self(2008, 0);
    /// From here on, To File has `SaveFormat`.
    pub const R2010A: Self = Self(2010, 0);
    /// From here on, To File has a port count.
    pub const R2010B: Self = Self(2010, 1);
    /// From here on, lines have `ZOrder`.
    pub const R2013B: Self = Self(2013, 1);
    /// From here on, the root system has a relationships part of its own.
    pub const R2021A: Self = Self(2021, 0);
    /// From here on, `PortCounts` stands for `Ports`.
    pub const R2022B: Self = Self(2022, 1);
    const UNSTATED_SINGLE: Self = Self(2012, 9);
    const UNSTATED_SPLIT: Self = Self(2021, 9);

    pub(super) fn of(outline: Outline) -> Self {
        let stated = |part, tag| outline.part(part)?.first(tag).and_then(|node| Self::named(&node.text()));
        let version = || Self::from_version(&outline.model?.param("Version")?);
        let found = stated("metadata/mwcoreProperties.xml", "matlabRelease")
            .or_else(|| stated("metadata/coreProperties.xml", "cp:version"))
            .or_else(version);
        let is_split = outline.package.parts.iter().any(|part| part.name.starts_with(super::SYSTEMS_FOLDER));
        found.unwrap_or(match outline.package.container {
            Container::Plain => Self(0, 9),
            _ if is_split => Self::UNSTATED_SPLIT,
            _ => Self::UNSTATED_SINGLE,
        })
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.trim().strip_prefix('R')?;
        Some(Self(name.get(..4)?.parse().ok()?, u32::from(name.get(4..5)? == "b")))
    }

    fn from_version(version: &str) -> Option<Self> {
        let (major, minor) = version.trim().split_once('.')?;
        let (major, minor): (u8, u8) = (major.parse().ok()?, minor.split('.').next()?.parse().ok()?);
        let minor = u32::from(minor);
        let after = |year: u32, halves: u32| Self(year + halves / 2, halves % 2);
        Some(match (major, minor) {
            (..=2, _) => Self(0, 0),
            (3, _) => Self(0, 1),
            (4, _) => Self(0, 2),
            (5, 0) => Self(0, 3),
            (5, _) => Self(0, 4),
            (6, ..=3) => Self::R14,
            (6, _) => after(2006, minor - 4),
            (7, _) => after(2007, minor + 1),
            (8, _) => after(2012, minor + 1),
            (9, _) => after(2017, minor + 1),
            (10, _) => after(2019, minor + 1),
            _ => Self(2000 + u32::from(major), u32::from(minor == 2)),
        })
    }

    pub fn name(self) -> Option<String> {
        match self {
            Self(0, index) => EARLY.get(index as usize).map(|&name| name.into()),
            Self(year, half) => ["a", "b"].get(half as usize).map(|half| format!("R{year}{half}")),
        }
    }
}
