//! Checksums of files and of their parts.

use std::io::Read;

use apolom_model::ApolomTree;
use sha2::{Digest, Sha256};

/// SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

/// The [`digest`] of a stream, which need not fit in memory.
pub fn digest_of(mut input: impl Read) -> std::io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match input.read(&mut buffer)? {
            0 => return Ok(hexadecimal(&hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// Records the digest of data that Apolom does not interpret, so that a diff sees when it changes. If `name` has a
/// digest already, the two are combined.
pub(crate) fn add_opaque(tree: &mut ApolomTree, name: &str, data_digest: String) {
    let combined = match tree.opaque.get(name) {
        Some(earlier) => digest(format!("{earlier}{data_digest}").as_bytes()),
        None => data_digest,
    };
    tree.opaque.insert(name.into(), combined);
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
