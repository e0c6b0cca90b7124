//! One function for each command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use apolom::commands::{self, Lookup};
use apolom::project::Project;
use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use apolom::verdict::Exit;
use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::to_json;
use apolom_spec::Spec;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arrays::GivenTable;
use crate::options::Options;
use crate::report::{Report, rendered};
use crate::waiting::interruptible;

#[pyfunction]
pub fn check(
    python: Python,
    spec_texts: Vec<String>,
    spec_files: Vec<PathBuf>,
    paths: Vec<PathBuf>,
    tables: Vec<GivenTable>,
    options: &str,
) -> PyResult<Report> {
    interruptible(python, |context| {
        let options = Options::parse(options)?;
        let mut sources = spec_files.iter().map(|file| Source::read(file)).collect::<Result<Vec<_>>>()?;
        sources.extend(spec_texts.iter().map(|text| Source::new("the spec", text)));
        let request = commands::check::Request {
            spec: Spec::parse_all(sources),
            sources: Sources {
                paths,
                in_memory: tables.into_iter().map(Into::into).collect(),
                hints: options.hints(),
                trust: if options.prefix { Trust::Begun } else { Trust::Current },
                known_record: None,
            },
            judging: options.judging()?,
        };
        let mut checked = commands::check::run(request, context)?;
        // A passing test shows no report, so these must not stay in it alone.
        for result in &checked.report.requirements {
            let named = |warning| Diagnostic::warning(format!("`{}`: {warning}", result.id));
            checked.warnings.extend(result.warnings.iter().map(named));
        }
        let exit = Exit::from(checked.report.verdict);
        Ok(Report::new(checked, exit))
    })
}

#[pyfunction]
pub fn run(python: Python, project: PathBuf, options: &str) -> PyResult<Report> {
    interruptible(python, |context| {
        let checked = commands::run::run(&Project::open(&project)?, &Options::parse(options)?.run_request()?, context)?;
        let exit = Exit::from(&checked.report);
        Ok(Report::new(checked, exit))
    })
}

#[pyfunction]
pub fn search(python: Python, project: PathBuf, options: &str) -> PyResult<Report> {
    use commands::search;
    interruptible(python, |context| {
        let project = Project::open(&project)?;
        let options = Options::parse(options)?;
        if let Some(path) = &options.save {
            search::check_save(&project, path)?;
        }
        let request = search::Request {
            run: options.run_request()?,
            searches: Vec::new(),
            goal: options.goal,
            budget: options.budget.map_or(search::USUAL_BUDGET, usize::from),
            batch: search::USUAL_BATCH,
            seed: options.seed,
        };
        let mut checked = search::run(&project, &request, context)?;
        if let Some(path) = &options.save
            && let Some(backup) = search::save(&project.sources(), &checked.report, path)?
        {
            checked.warnings.push(Diagnostic::warning(format!(
                "the earlier {} is kept as {}",
                path.display(),
                backup.display()
            )));
        }
        let exit = Exit::from(&checked.report);
        Ok(Report::new(checked, exit))
    })
}

/// Returns the JSON of the report.
#[pyfunction]
pub fn instrument(
    python: Python,
    model: PathBuf,
    mapping: PathBuf,
    output: Option<PathBuf>,
    path: Vec<PathBuf>,
) -> PyResult<String> {
    let lookup = Lookup { path, ..Lookup::default() };
    let request = commands::instrument::Request { model, mapping, output, lookup, ..Default::default() };
    interruptible(python, |_| Ok(to_json(&commands::instrument::run(&request)?)))
}

/// The numbers are doubles. Those of `values` go element by element, and any imaginary parts follow the real ones.
#[derive(IntoPyObject)]
pub struct ReadSignal<'py> {
    name: String,
    unit: Option<String>,
    shape: Vec<usize>,
    time: Option<Bound<'py, PyByteArray>>,
    values: Bound<'py, PyByteArray>,
    is_complex: bool,
    is_unfinished: bool,
    texts: Option<Vec<String>>,
}

/// Returns the signals and the warnings.
#[pyfunction]
pub fn read<'py>(
    python: Python<'py>,
    paths: Vec<PathBuf>,
    options: &str,
) -> PyResult<(Vec<ReadSignal<'py>>, Vec<String>)> {
    let checked = interruptible(python, |context| {
        let options = Options::parse(options)?;
        let trust = if options.prefix { Trust::Begun } else { Trust::Current };
        let sources = Sources { paths, hints: options.hints(), trust, ..Sources::default() };
        let request = commands::read::Request { sources, signals: options.only, accepts_unfinished: options.prefix };
        commands::read::run(&request, &context.cancellation)
    })?;
    let as_bytes = |numbers: &[f64]| PyByteArray::new(python, bytemuck::cast_slice(numbers));
    // Signals that share their stamps here share them in Python too.
    let mut times = HashMap::new();
    let mut signals = Vec::new();
    for commands::read::LoadedSignal { signal, time, elements, texts, is_unfinished } in checked.report {
        let shared = |time: &Arc<Vec<f64>>| times.entry(Arc::as_ptr(time)).or_insert_with(|| as_bytes(time)).clone();
        signals.push(ReadSignal {
            time: time.as_ref().map(shared),
            values: if let [only] = &elements[..] { as_bytes(only) } else { as_bytes(&elements.concat()) },
            is_unfinished,
            is_complex: signal.imaginary.is_some(),
            texts: signal.is_text.then_some(texts),
            name: signal.name,
            unit: signal.unit,
            shape: signal.shape,
        });
    }
    Ok((signals, rendered(&checked.warnings)))
}
