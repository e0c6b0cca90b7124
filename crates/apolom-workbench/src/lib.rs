//! The workbench: a page for mapping signals, writing rules and reading results. The server makes all the HTML, and
//! small scripts put it in place.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod actions;
mod cases_pane;
mod jobs;
mod model_pane;
mod page;
mod reply;
mod results_pane;
mod server;
mod snapshot;
mod spec_files;
mod spec_pane;
mod text_file;
mod wizard;
mod workspace;

pub use server::Workbench;
