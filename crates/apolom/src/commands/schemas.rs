//! The JSON Schemas in `schemas/`, derived from the types that are read and written.

use apolom_instrument::MappingFile;
use apolom_report::instrument::{Instrumentation, Manifest};
use apolom_report::model::{Inspection, SignalList};
use apolom_report::to_json;
use schemars::schema_for;

/// Each schema's name and text.
pub fn all() -> Vec<(&'static str, String)> {
    let schemas = [
        ("mapping", schema_for!(MappingFile)),
        ("project", schema_for!(crate::project::ProjectFile)),
        ("simulate", schema_for!(apolom_report::simulation::RunRecord)),
        ("run", schema_for!(apolom_report::run::RunReport)),
        ("script", schema_for!(apolom_report::simulation::ScriptFolder)),
        ("doctor", schema_for!(apolom_report::doctor::DoctorReport)),
        ("compare", schema_for!(apolom_report::compare::Comparison)),
        ("diff", schema_for!(apolom_report::diff::DiffReport)),
        ("verify", schema_for!(apolom_report::verify::Verification)),
        ("strip", schema_for!(apolom_report::verify::Stripping)),
        ("mutate", schema_for!(apolom_report::mutate::MutationReport)),
        ("mutants", schema_for!(apolom_report::mutate::MutantList)),
        ("search", schema_for!(apolom_report::search::SearchReport)),
        ("waivers", schema_for!(crate::verdict::WaiverFile)),
        ("init", schema_for!(apolom_report::init::NewProject)),
        ("import", schema_for!(apolom_report::import::ImportedSpec)),
        ("manifest", schema_for!(Manifest)),
        ("instrument", schema_for!(Instrumentation)),
        ("inspect", schema_for!(Inspection)),
        ("signals", schema_for!(SignalList)),
        ("check", schema_for!(apolom_report::check::CheckReport)),
        ("follow", schema_for!(apolom_report::check::Event)),
        ("lint", schema_for!(apolom_report::check::LintReport)),
        ("logs", schema_for!(apolom_report::logs::LogListing)),
    ];
    schemas.into_iter().map(|(name, schema)| (name, to_json(&schema))).collect()
}
