//! Model files: reads one into an `ApolomTree`, and writes edits as splices into its original bytes.
//! Knows nothing of mappings or logs.
//!
//! A format is three choices: a container (`package`), a syntax (`syntax`) and a dialect (`simulink`, `xcos`).
//! An `Assembly` is a model together with the files that it refers to.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod assembly;
mod bytes;
mod detail;
mod dictionary;
mod digest;
mod document;
mod errors;
mod folder_contents;
mod format;
mod package;
mod simulink;
mod splice;
mod syntax;
mod xcos;

pub use assembly::{
    Assembly, FilePair, InnerCopy, Loaded, ReadFile, Reference, ReferenceKind, Resolution, SearchPath, Shelf, Written,
    matlab_project_around, names_inner_copy, source_of_inner_copy,
};
pub use detail::Detail;
pub use dictionary::{DictionaryChange, DictionaryFile};
pub use digest::{digest, digest_of};
pub use document::{Document, free_in_background};
pub use folder_contents::{FolderContents, PACKED_FOLDER, WORK_FOLDER};
pub use format::{Format, has_extension};
pub use simulink::stands_for_binary_data;
