//! The one way from a model to a verdict, which every command that simulates takes.
//!
//! ```text
//! project ──> Build ──> Trial ──Runner──> logs ──Judge──> report
//! ```
//!
//! A [`Build`] is the model, read and instrumented once. A [`Trial`] is one simulation of it that has been checked.
//! The [`Runner`] turns trials into logs, and a [`Judge`] turns logs into verdicts.

mod baseline;
mod build;
mod case_plan;
mod case_run;
mod command_files;
pub mod compare;
mod fail_fast;
mod faults;
mod freshness;
pub mod judge;
mod launch;
mod place;
mod plant;
mod runnable;
mod runner;
pub mod scope;
pub mod script_folder;
pub mod shard_identity;
pub mod stimuli;
mod stimulus_table;
mod tracing;
mod trial;
mod variants;
mod worker_pool;

pub use apolom_copy::{Lookup, Original, check_model_name, is_instrumented, open_for_mapping, with_problems_of};
pub use baseline::check_updates as check_baseline_updates;
pub use build::Build;
pub use case_plan::{CasePlan, Plans, judging_for, sources_of};
pub use case_run::{CaseOptions, ReadyCase, run_cases};
pub use freshness::Freshness;
pub use judge::{Checked, Judge, Judging};
pub use launch::Launch;
pub use plant::Plant;
pub use runnable::{RunnableModel, refuse_lacking_inner_copy};
pub use runner::{Played, Reuse, Runner};
pub use tracing::RequirementList;
pub use trial::Trial;
pub use variants::Variants;
