//! The `ApolomTree`: a block diagram with its hierarchy, wiring and parameters, the edits that change one, and the
//! differences between two. Knows nothing of files, nor of any one simulator's block names.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod block;
mod dialect;
mod diff;
mod edit;
mod face;
mod geometry;
mod influence;
mod matching;
mod path;
mod routing;
mod tree;
mod variation;

pub use block::*;
pub use dialect::*;
pub use diff::{Change, Diff, diff};
pub use edit::{Edit, Edits};
pub use face::{Face, Icon};
pub use geometry::{Facing, Point, Rect, Stroke};
pub use influence::{Influence, Upstream};
pub use path::{PathIndex, PathPattern, escape_name};
pub use routing::Routing;
pub use tree::{ApolomTree, BlockId, FileKind, Weight, Wire};
pub use variation::*;

/// A string that is usually short.
pub type Text = compact_str::CompactString;
