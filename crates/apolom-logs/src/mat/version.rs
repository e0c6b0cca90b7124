//! Telling the versions of MAT apart by their first bytes.

use super::v4_header::V4Header;

const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V4,
    /// MAT v5, v6 and v7.
    Level5 {
        big_endian: bool,
    },
    Hdf5,
}

impl Version {
    pub fn of(head: &[u8]) -> Option<Self> {
        let is_hdf5 = |offset: usize| head.get(offset..).is_some_and(|rest| rest.starts_with(HDF5_SIGNATURE));
        if is_hdf5(0) || is_hdf5(512) {
            return Some(Self::Hdf5);
        }
        // Only v4 has a zero among its first four bytes.
        if V4Header::parse(head).is_some() {
            return Some(Self::V4);
        }
        // The text of the header is followed by a version number and a mark of the byte order.
        match head.get(124..128) {
            Some(b"\x00\x02IM" | b"\x02\x00MI") => Some(Self::Hdf5),
            Some(b"\x00\x01IM") => Some(Self::Level5 { big_endian: false }),
            Some(b"\x01\x00MI") => Some(Self::Level5 { big_endian: true }),
            _ => None,
        }
    }

    pub fn unfollowable_kind(self) -> Option<&'static str> {
        match self {
            Self::V4 => None,
            Self::Level5 { .. } => Some("MAT v5 or v7"),
            Self::Hdf5 => Some("MAT v7.3"),
        }
    }
}
