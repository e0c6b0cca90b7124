//! Logs whose rows are binary records of one length, as in MDF and ULog.

mod conversion;
mod field;
mod formula;
mod table;
mod window;

pub use conversion::{Conversion, Entry, Interval};
pub use field::{Field, Kind};
pub use formula::Formula;
pub use table::{Column, Meaning, RecordSource, RecordTable, Records, Validity};
pub use window::Window;

use apolom_diag::Diagnostic;

/// The offsets of an array's elements in MATLAB's order, where the first index runs fastest. Each dimension has a length
/// and a stride.
pub fn element_offsets(dimensions: &[(usize, usize)]) -> Vec<usize> {
    let mut offsets = vec![0];
    for &(length, stride) in dimensions {
        let shifted = |index: usize| {
            offsets.iter().map(move |&offset: &usize| offset.saturating_add(index.saturating_mul(stride)))
        };
        offsets = (0..length).flat_map(shifted).collect();
    }
    offsets
}

/// A sample has at most this many elements, and a file this many in all its signals.
pub const MOST_ELEMENTS: usize = 1 << 20;

pub fn too_many_elements() -> Diagnostic {
    Diagnostic::error(format!("the log is over the limit of {MOST_ELEMENTS} channels and array elements"))
        .help("export the channels that you need to a file of their own")
}
