//! Decides what to add to a model: reads mappings, judges which signals are safe to tap, and plans the edits.
//! A tree goes in and edits come out. Knows nothing of file syntax.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod design;
mod hazard;
mod kinds;
mod mapping;
mod mutants;
mod names;
mod placement;
mod plan;
mod resolve;
mod safety;
mod spread;

pub use design::{added_blocks, is_added, stripping};
pub use hazard::{Caution, Refusal};
pub use mapping::{Mapping, MappingFile};
pub use mutants::{Mutant, injecting, mutants, mutating};
pub use names::{UniqueNames, identifier_problem, to_identifier};
pub use plan::{Plan, Skipped, Tap, plan, signals_of, suggested_name};
pub use resolve::Resolver;
pub use safety::{Assessment, Safety};
