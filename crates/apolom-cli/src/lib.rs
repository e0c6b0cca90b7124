//! The programs `apolom` and `instrument`, as functions that their executables and the Python wheel call.
//!
//! Internal to Apolom, with no stable interface. The commands, flags and exit codes are stable.

pub mod format;
pub mod instrument;
pub mod path;
#[cfg(feature = "apolom")]
pub mod program;
pub mod terminal;

/// Reading a large model is mostly small allocations and fresh pages, and this allocator is quicker at both.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
