//! Apolom tells whether a Simulink or Xcos model meets its requirements.

#[doc(hidden)]
pub mod jobs;

pub use apolom_diag::Error;
