//! What Apolom keeps on disk, and how it gets there safely.

pub(crate) mod build_lock;
pub(crate) mod depfile;
pub mod digests;
pub(crate) mod json;
pub(crate) mod manifest;
pub mod outputs;
pub mod paths;
pub mod record;
