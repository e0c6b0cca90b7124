//! `instrument`: a model and a mapping in, a copy with dumpers and its manifest out.

use std::path::PathBuf;

use apolom_diag::Result;
use apolom_formats::{Assembly, free_in_background};
use apolom_model::{BlockId, LogFormat};
use apolom_report::SchemaVersion;
use apolom_report::instrument::{CopyStatus, Instrumentation, SkippedSignal};

use crate::depfile;
use crate::outputs::Outputs;
use crate::paths::resolved;
use crate::project_places::model_of_mapping;
use crate::{Instrumented, Lookup, Original};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Write,
    DryRun,
    /// Compare with the files on disk.
    Check,
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub model: PathBuf,
    pub lookup: Lookup,
    pub mapping: PathBuf,
    pub output: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub mode: Mode,
}

pub fn run(request: &Request) -> Result<Instrumentation> {
    let mut original = Original::read(&request.model, &lookup_for(request))?;
    let path = request.output.clone().unwrap_or_else(|| request.model.with_file_name(original.copy_name()));
    let mut copy = Instrumented::new(&mut original, &request.mapping, path)?;
    let status = match request.mode {
        Mode::DryRun => CopyStatus::Planned,
        Mode::Check if copy.is_stored() => CopyStatus::UpToDate,
        Mode::Check => CopyStatus::OutOfDate,
        Mode::Write => {
            let warnings = write(&copy, request)?;
            copy.plan.warnings.extend(warnings);
            CopyStatus::Written
        }
    };
    let report = report(&original.model, copy, status);
    free_in_background(original);
    Ok(report)
}

/// Without `--path`, the project that has this model and this mapping says where the other files are.
fn lookup_for(request: &Request) -> Lookup {
    if !request.lookup.path.is_empty() {
        return request.lookup.clone();
    }
    match model_of_mapping(&request.mapping) {
        Some((model, lookup)) if resolved(&model) == resolved(&request.model) => lookup,
        Some(_) | None => request.lookup.clone(),
    }
}

/// Writes the copy, its manifest and any depfile. Returns a warning for each backup of the copy or its manifest.
fn write(copy: &Instrumented, request: &Request) -> Result<Vec<String>> {
    let mut outputs = Outputs::sparing(&copy.inputs);
    let warnings = copy.add_to(&mut outputs)?;
    if let Some(path) = &request.depfile {
        outputs.add_make_rule(path, &depfile::rule(&copy.path, &copy.inputs)?)?;
    }
    outputs.commit()?;
    Ok(warnings)
}

fn report(model: &Assembly, copy: Instrumented, status: CopyStatus) -> Instrumentation {
    let tree = model.tree();
    let mut notes = Vec::new();
    let has_timeseries = model.dialect().has_format(BlockId::ROOT, LogFormat::Timeseries);
    if has_timeseries && copy.plan.taps.iter().any(|tap| tap.dumper.format == LogFormat::Array) {
        notes.push(
            "a file rarely shows that a signal is a matrix or complex; give those format = \"timeseries\"".into(),
        );
    }
    if copy.plan.taps.iter().any(|tap| tap.dumper.format.is_marked()) {
        notes.push(
            "if you simulate the copy yourself, turn on signal logging, and save `logsout` beside the logs".into(),
        );
    }
    let skipped = copy.plan.skipped.iter().map(|skipped| SkippedSignal {
        block: tree.path(skipped.source.block),
        port: skipped.source.index,
        reason: skipped.refusal.explain(tree),
    });
    Instrumentation {
        schema: SchemaVersion::default(),
        status,
        model: copy.path.display().to_string(),
        manifest: copy.manifest_path().display().to_string(),
        inner_copies: copy
            .written
            .inner
            .iter()
            .map(|inner| inner.path_beside(&copy.path).display().to_string())
            .collect(),
        skipped: skipped.collect(),
        signals: copy.manifest.signals,
        warnings: copy.plan.warnings,
        notes,
    }
}
