//! The public interface. It wraps the internal types, so that those stay free to change.

mod report;
mod table;

use std::fmt;
use std::path::{Path, PathBuf};

use apolom_diag::Source;
use apolom_spec::Spec;

use crate::commands;
use crate::context::Context;
use crate::engine::Judging;
use crate::run_logs::Sources;
pub use report::{Report, Requirement, Verdict, Violation};
pub use table::Table;

/// Bad input. Its text names the file, the place, the cause and the cure.
#[derive(Debug)]
pub struct Error(apolom_diag::Error);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Error {}

/// Writes `copy`, which is `model` with a dumper on each signal of `mapping`, and a manifest beside it.
/// Returns the names of the signals that the copy logs.
///
/// ```
/// # let boiler = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/boiler"));
/// # let folder = tempfile::tempdir().unwrap();
/// # let build = folder.path();
/// let signals = apolom::instrument(boiler.join("boiler.slx"), boiler.join("mapping.toml"), build.join("tapped.slx"))?;
/// assert_eq!(signals, ["pressure", "controlled", "level"]);
/// # Ok::<(), apolom::Error>(())
/// ```
pub fn instrument(
    model: impl AsRef<Path>,
    mapping: impl AsRef<Path>,
    copy: impl AsRef<Path>,
) -> Result<Vec<String>, Error> {
    let request = commands::instrument::Request {
        model: model.as_ref().into(),
        mapping: mapping.as_ref().into(),
        output: Some(copy.as_ref().into()),
        ..Default::default()
    };
    let report = commands::instrument::run(&request).map_err(Error)?;
    Ok(report.signals.into_iter().map(|signal| signal.name).collect())
}

#[derive(Debug, Clone)]
enum SpecSource {
    File(PathBuf),
    Text(Source),
}

/// A spec, and the logs of one run to judge by it.
#[derive(Debug, Clone)]
#[must_use]
pub struct Check {
    spec: SpecSource,
    sources: Sources,
    judging: Judging,
}

impl Check {
    /// `spec` is a `.trio` file.
    pub fn new(spec: impl Into<PathBuf>) -> Self {
        Self::of(SpecSource::File(spec.into()))
    }

    /// `spec` is what a `.trio` file would hold. Its imports are looked for in the current folder.
    pub fn from_text(spec: &str) -> Self {
        Self::of(SpecSource::Text(Source::new("the spec", spec)))
    }

    fn of(spec: SpecSource) -> Self {
        Self { spec, sources: Sources::default(), judging: Judging::default() }
    }

    /// Adds signals that are in memory.
    pub fn table(mut self, table: Table) -> Self {
        let name = format!("table {}", self.sources.in_memory.len() + 1);
        self.sources.in_memory.push(table.into_log(name));
        self
    }

    /// Also computes each requirement's [margin](Requirement::margin).
    pub fn with_margins(mut self) -> Self {
        self.judging.spec.with_margins = true;
        self
    }

    /// Adds a MAT, CSV, MDF or ULog file, or a folder of them.
    pub fn log(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.paths.push(path.into());
        self
    }

    /// Gives a constant another value, written as in a spec: `35`, `2s`.
    pub fn constant(mut self, name: &str, value: &str) -> Self {
        let settings = &mut self.judging.spec.settings;
        settings.retain(|(earlier, _)| earlier != name);
        settings.push((name.into(), value.into()));
        self
    }

    /// Reads the logs and judges them. A failed requirement is a [`Verdict`], not an error.
    pub fn run(&self) -> Result<Report, Error> {
        let spec = match &self.spec {
            SpecSource::File(path) => Spec::read(&[path]).map_err(Error)?,
            SpecSource::Text(source) => Spec::parse(source.clone()),
        };
        let request = commands::check::Request { spec, sources: self.sources.clone(), judging: self.judging.clone() };
        let checked = commands::check::run(request, &Context::default()).map_err(Error)?;
        Ok(Report(checked.report))
    }
}
