//! The logs of one run: finding them from what the user names, and opening them as one catalog of signals.

mod cancellable;
mod enumerals;
mod opened;
mod sources;
pub(crate) mod time_units;

pub use apolom_logs::{Column, MemoryLog, MemoryTime, Numbers, Samples};
pub use enumerals::Enumerals;
pub use opened::RunLogs;
pub use sources::{STANDARD_INPUT, Sources};
