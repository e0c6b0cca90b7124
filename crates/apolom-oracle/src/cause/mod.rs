//! Following a violation from the instant at which a rule is false to the sample that makes it so.
//!
//! The search reads the buffers of the rule's parts. They are kept for as long as a search could need them, so that
//! what is found never depends on how the log was cut into blocks.

mod plan;
mod search;

pub use plan::CausePlan;
pub use search::find_cause;
