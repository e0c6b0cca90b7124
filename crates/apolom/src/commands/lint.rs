//! `lint`: a spec against nothing, against a mapping, or against the signals that it taps in a model.

use std::path::{Path, PathBuf};

use apolom_copy::project_places::model_of_mapping;
use apolom_diag::{Diagnostic, Error, Result};
use apolom_formats::{Assembly, Detail};
use apolom_instrument::Mapping;
use apolom_report::SchemaVersion;
use apolom_report::check::LintReport;
use apolom_spec::{Options, Program, Spec};

use crate::engine::judge::{TappedModel, compile_without_logs};
use crate::engine::{Checked, Lookup, open_for_mapping};

/// The model that a mapping is for.
pub enum Subject {
    Named(PathBuf, Lookup),
    /// That of the project beside the mapping's file, if there is one. If it cannot be used, that is only a warning.
    OfProject,
}

pub fn run(
    spec: &Spec,
    mapping: Option<&Mapping>,
    subject: &Subject,
    options: &Options,
) -> Result<Checked<LintReport>> {
    let program = match (mapping, subject) {
        (None, _) => compile_without_logs(spec, None, options)?,
        (Some(mapping), Subject::Named(path, lookup)) => {
            TappedModel::new(&open_model(path, lookup, mapping)?, mapping)?.compile(spec, options)?
        }
        (Some(mapping), Subject::OfProject) => compile_for_project(spec, mapping, options)?,
    };
    let mut signals: Vec<_> = program.inputs.iter().map(|(input, _)| input.signal.clone()).collect();
    signals.sort();
    signals.dedup();
    let (measures, requirements): (Vec<_>, Vec<_>) =
        program.requirements.iter().partition(|requirement| requirement.measured().is_some());
    let report = LintReport {
        schema: SchemaVersion::default(),
        requirements: requirements.iter().map(|requirement| requirement.id.clone()).collect(),
        measures: measures.iter().map(|measure| measure.id.clone()).collect(),
        signals,
        warnings: program.warnings.iter().map(|warning| warning.message.clone()).collect(),
    };
    Ok(Checked { report, warnings: program.warnings })
}

fn open_model(path: &Path, lookup: &Lookup, mapping: &Mapping) -> Result<Assembly> {
    let mut model = lookup.open_top(path, Detail::Wiring)?;
    open_for_mapping(&mut model, mapping)?;
    Ok(model)
}

fn compile_for_project(spec: &Spec, mapping: &Mapping, options: &Options) -> Result<Program> {
    let Some((path, lookup)) = model_of_mapping(Path::new(mapping.source.name())) else {
        return compile_without_logs(spec, Some(mapping), options);
    };
    let model = open_model(&path, &lookup, mapping);
    let first_message = |error: &Error| error.diagnostics()[0].message.clone();
    let cause = match model.as_ref().map(|model| TappedModel::new(model, mapping)) {
        Ok(Ok(tapped)) => return tapped.compile(spec, options),
        Ok(Err(error)) => first_message(&error),
        Err(error) => first_message(error),
    };
    let mut program = compile_without_logs(spec, Some(mapping), options)?;
    program.warnings.push(Diagnostic::warning(format!("the elements of buses are not checked: {cause}")));
    Ok(program)
}

/// The errors or the warnings of a spec that is being edited. All that the `model` reaches must be open.
pub fn problems(
    spec: &Spec,
    mapping: Option<&Mapping>,
    model: Option<&Assembly>,
    options: &Options,
) -> Vec<Diagnostic> {
    let tapped = model.zip(mapping).and_then(|(model, mapping)| TappedModel::new(model, mapping).ok());
    match tapped.map_or_else(|| compile_without_logs(spec, mapping, options), |tapped| tapped.compile(spec, options)) {
        Ok(program) => program.warnings,
        Err(error) => error.diagnostics().to_vec(),
    }
}
