//! The Rule Wizard: from signals, behaviors and phrases to the text of a requirement.

mod behaviors;
mod draft;
mod form;
mod rule;

pub use behaviors::offered_behaviors;
pub use draft::Draft;
