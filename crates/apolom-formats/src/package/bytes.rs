//! The bytes of a part, shared between a package and its syntax trees.

use std::ops::Deref;
use std::sync::Arc;

/// Checked for UTF-8 once, so that slices of it need no checking.
#[derive(Clone, PartialEq, Eq)]
pub struct Bytes(Arc<Result<String, Vec<u8>>>);

impl Bytes {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(String::from_utf8(bytes).map_err(|error| error.into_bytes())))
    }

    /// The same for two values only if one is a clone of the other.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn as_utf8(&self) -> Option<&str> {
        self.0.as_deref().ok()
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_ref().as_ref().map_or_else(Vec::as_slice, String::as_bytes)
    }
}
