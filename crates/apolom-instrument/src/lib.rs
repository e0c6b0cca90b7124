//! Decides what to add to a model: reads mappings, judges which signals are safe to tap, and plans the edits.
//! A tree goes in and edits come out. Knows nothing of file syntax.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod choose;
mod contents;
mod design;
mod hazard;
mod injection;
mod kind_by_use;
mod kinds;
mod mapping;
mod mutants;
mod names;
mod nearest_safe;
mod needs;
mod placement;
mod plan;
mod propagation;
mod resolve;
mod safety;
mod signals;
mod surroundings;
mod text_or;

pub use choose::{Meaning, Skipped, meanings};
pub use contents::{Contents, Leaf};
pub use design::{added_blocks, is_added, strip_edits};
pub use hazard::{Caution, Refusal};
pub use injection::{
    Readers, fault_edits, fault_edits_at, input_reading, is_injected, root_inputs, stimulus_edits, unfed_root_inputs,
    watch_edits,
};
pub use mapping::{Mapping, MappingFile};
pub use mutants::{Mutant, mutant_edits, mutants};
pub use names::{UniqueNames, identifier_problem, to_identifier};
pub use needs::{Needs, needs};
pub use plan::{Plan, Tap, plan};
pub use resolve::Resolver;
pub use safety::{Assessment, Safety};
pub use signals::{element_name, signals_of, states_of, suggested_name};
