//! The public interface. It wraps the internal types, so that those stay free to change.

use std::fmt;
use std::path::{Path, PathBuf};

use apolom_report::check::{self as internal, CheckReport};
use apolom_report::{Junit, Report as _, to_json};
use apolom_spec::Spec;

use crate::commands;
use crate::context::Context;
use crate::engine::Judging;
use crate::run_logs::Sources;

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

/// A spec, and the logs of one run to judge by it.
#[derive(Debug, Clone)]
#[must_use]
pub struct Check {
    spec: PathBuf,
    sources: Sources,
    judging: Judging,
}

impl Check {
    /// `spec` is a `.trio` file.
    pub fn new(spec: impl Into<PathBuf>) -> Self {
        Self { spec: spec.into(), sources: Sources::default(), judging: Judging::default() }
    }

    /// Adds a MAT or CSV file, or a folder of them.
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
        let spec = Spec::read(&[&self.spec]).map_err(Error)?;
        let request = commands::check::Request { spec, sources: self.sources.clone(), judging: self.judging.clone() };
        let checked = commands::check::run(request, &Context::default()).map_err(Error)?;
        Ok(Report(checked.report))
    }
}

/// What the logs show of a requirement, or of all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The requirement held wherever it applied.
    Pass,
    /// The requirement never applied.
    Vacuous,
    /// Nothing broke the requirement, but the logs do not settle it.
    Inconclusive,
    /// The requirement was broken.
    Fail,
}

fn public(verdict: internal::Verdict) -> Verdict {
    match verdict {
        internal::Verdict::Pass => Verdict::Pass,
        internal::Verdict::Vacuous => Verdict::Vacuous,
        internal::Verdict::Inconclusive => Verdict::Inconclusive,
        internal::Verdict::Fail => Verdict::Fail,
    }
}

/// The result of a [`Check`]. It displays as `apolom check` prints it.
#[derive(Debug)]
pub struct Report(CheckReport);

impl Report {
    /// The verdict on the whole run.
    pub fn verdict(&self) -> Verdict {
        public(self.0.verdict)
    }

    /// Each requirement's id and verdict, in the order of the spec.
    pub fn requirements(&self) -> impl Iterator<Item = (&str, Verdict)> {
        self.0.requirements.iter().map(|requirement| (requirement.id.as_str(), public(requirement.verdict)))
    }

    /// Every detail, as `apolom check --format json` prints it.
    pub fn to_json(&self) -> String {
        to_json(&self.0)
    }

    /// The result as `apolom check --format junit` prints it.
    pub fn to_junit(&self) -> String {
        self.0.to_junit()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", anstream::adapter::strip_str(&self.0.to_text()))
    }
}
