//! The workbench: a page for mapping signals, writing rules and reading results. The server makes all the HTML, and a
//! small script puts it in place.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod bench;
mod files;
mod model_pane;
mod page;
mod server;
mod spec_pane;
mod wizard;

pub use server::Workbench;
