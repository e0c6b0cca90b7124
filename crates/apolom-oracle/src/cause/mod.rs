//! Following a violation from the instant at which a rule is false to the sample that makes it so.
//!
//! The way leads through the buffers of the rule's parts. They are kept for as long as it could, so that what is
//! found never depends on how the log was cut into blocks.

mod plan;
mod search;

pub use plan::CausePlan;
pub use search::find_cause;
