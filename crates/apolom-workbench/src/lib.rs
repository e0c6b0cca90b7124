//! The workbench: a page for mapping signals, writing rules and reading results. The server makes all the HTML, and a
//! small script puts it in place.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod actions;
mod mapping_edits;
mod model_pane;
mod page;
mod reply;
mod results_pane;
mod server;
mod spec_pane;
mod text_file;
mod wizard;
mod workspace;

pub use server::Workbench;
