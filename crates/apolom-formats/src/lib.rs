//! Model files: reads one into an `ApolomTree`, and writes edits as splices into its original bytes.
//! Knows nothing of mappings or logs.
//!
//! A format is three choices: a container (`package`), a syntax (`syntax`) and a dialect (`simulink`, `xcos`).
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod bytes;
mod detail;
mod digest;
mod document;
mod errors;
mod format;
mod package;
mod simulink;
mod splice;
mod syntax;
mod xcos;

pub use detail::Detail;
pub use digest::{digest, digest_of};
pub use document::{Document, free_in_background};
pub use format::Format;
pub use simulink::stands_for_binary_data;
