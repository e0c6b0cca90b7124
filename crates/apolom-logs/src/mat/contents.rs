//! What reading a container gives, before any signal is looked for.

use std::collections::HashMap;

use super::bytes::Bytes;
use super::growing::GrowingMatrix;
use super::value::{Fields, MatValue};

#[derive(Default)]
pub struct Contents {
    pub variables: Fields,
    /// The cells that objects keep their properties in.
    pub subsystem: Vec<MatValue>,
    /// The sample streams of a Dataset in v7.3, by number.
    pub streams: HashMap<u64, SampleStream>,
    /// Why the file seems to have been cut short.
    pub unfinished: Option<String>,
    /// Where a v4 file will get its count of samples, if it has none yet.
    pub growing: Option<GrowingMatrix>,
}

/// Raw little-endian samples, which a Dataset in v7.3 refers to by number.
pub struct SampleStream {
    pub bytes: Bytes,
    pub length: u64,
    pub sample_size: u64,
}
