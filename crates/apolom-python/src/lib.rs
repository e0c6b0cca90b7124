//! The module `apolom._native`, which the package in `python/` wraps. Knows nothing of pandas or pyarrow.
//!
//! Internal to Apolom, with no stable interface.
#![cfg(feature = "python")]

mod arrays;
mod commands;
mod options;
mod report;
mod waiting;

pyo3::create_exception!(
    apolom,
    Error,
    pyo3::exceptions::PyException,
    "Bad input. The text has the place, cause and cure."
);

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::Error;
    #[pymodule_export]
    use super::commands::{check, instrument, read, run, search};
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn apolom_main(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| apolom_cli::program::main(arguments))
    }

    #[pyfunction]
    fn instrument_main(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| apolom_cli::instrument::main(arguments))
    }
}
