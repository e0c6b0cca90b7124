//! Looking at a project between its runs, for the workbench. Nothing here simulates, or writes to the build folder.

mod draft;
mod latest_logs;
mod plots;
mod zoom;

pub use draft::{Preview, RuleDraft, SpecUse, spec_uses};
pub use latest_logs::{has_logs, logged_names};
pub use plots::{SignalPlot, signal_plot, stimulus_plot};
pub use zoom::Zoom;
