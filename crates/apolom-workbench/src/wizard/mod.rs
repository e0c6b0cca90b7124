//! The Rule Wizard: from signals and phrases to the text of a requirement.

mod amount;
mod draft;
mod form;
mod pane;
mod phrases;
mod rule;
#[cfg(test)]
mod tests;

pub use draft::Draft;
pub use pane::WizardPane;
