//! Apolom tells whether a Simulink or Xcos model meets its requirements.
//!
//! [`instrument`] writes a copy of a model that logs the mapped signals, and [`Check`] judges the logs of a run,
//! or a [`Table`] in memory.
//!
//! ```
//! # let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/library");
//! use apolom::{Check, Verdict};
//!
//! let check = Check::new(format!("{library}/spec.trio")).log(format!("{library}/correct.csv"));
//! assert_eq!(check.run()?.verdict(), Verdict::Pass);
//!
//! let report = check.constant("price", "6").run()?;
//! assert_eq!(report.requirements().collect::<Vec<_>>(), [("borrower", Verdict::Fail)]);
//! println!("{report}");
//! # Ok::<(), apolom::Error>(())
//! ```
//!
//! What these pages show is stable. The `apolom-*` crates are internal.

mod api;
mod dotted;
mod engine;

// For Apolom's own front ends, with no stable interface.
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod context;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod run_logs;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod verdict;

pub use api::{Check, Error, Report, Requirement, Table, Verdict, Violation, instrument};
