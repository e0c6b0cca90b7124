//! All policy: from what was observed to a verdict, and from that to an exit code. The evaluator only counts, and
//! reports only show what is decided here.
//!
//! This is for Apolom's own front ends, and has no stable interface.

mod check;
mod evidence;
mod exit;
mod mutation;
mod policy;
mod requirement;
mod run;
#[cfg(test)]
mod tests;
mod tracing;
mod waivers;

pub(crate) use evidence::Evidence;
pub use exit::Exit;
pub(crate) use mutation::{MutantRun, conclude_mutation, of_mutant};
pub use policy::Policy;
pub(crate) use run::{conclude_run, of_case, of_comparison, of_verification};
pub(crate) use tracing::trace_check;
pub use waivers::{Waiver, WaiverFile};
