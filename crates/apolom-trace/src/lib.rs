//! Signals as columns that arrive in blocks, and the merging of their time stamps. Knows nothing of file formats.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod align;
mod catalog;
mod empty;
mod envelope;
mod extent;
mod labels;
mod precision;
mod statistics;
mod stream;
mod summary;
mod time_order;
mod tube;

pub use align::{Aligner, MustMerge, Rows};
pub use catalog::{Catalog, Signal};
pub use empty::EmptyTable;
pub use envelope::{Bucket, Envelope};
pub use labels::Labels;
pub use precision::{Precision, RoundingSigns, SHARE_OF_STEP, drift, rounding_between_singles, tolerance};
pub use statistics::Statistics;
pub use stream::{Block, Growth, MISSING, Progress, Reading, Stream, Table, TableInfo, Timing, is_missing};
pub use summary::Summary;
pub use time_order::open;
pub use tube::{Departure, Findings, Tube};
