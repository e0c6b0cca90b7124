//! `instrument`: a model and a mapping in, a copy with dumpers and its manifest out.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::{Detail, Document, digest, free_in_background};
use apolom_instrument::{Caution, Mapping, Plan, Tap, identifier_problem, plan, to_identifier};
use apolom_model::{ApolomTree, LogFormat};
use apolom_report::instrument::{CopyStatus, Instrumentation, Manifest, SkippedSignal, TappedSignal};
use apolom_report::{HashedFile, SchemaVersion, to_json};

use super::files::{Outputs, folder_of, relative_to};
use super::{depfile, manifest};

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
    pub mapping: PathBuf,
    pub output: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub mode: Mode,
}

pub fn run(request: &Request) -> Result<Instrumentation> {
    let document = Document::open(&request.model, Detail::Wiring)?;
    let mapping = Mapping::parse(Source::read(&request.mapping)?)?;
    let copy_path = copy_path(request, &document)?;
    let manifest_path = manifest::path_beside(&copy_path);
    let mut outputs = Outputs::sparing([&request.model, &request.mapping]);
    outputs.check(&copy_path)?;

    let earlier = LazyCell::new(|| manifest::read(&manifest_path).ok());
    let earlier_id = |name: &str| earlier.as_ref()?.signals.iter().find(|signal| signal.name == name)?.id.clone();
    let tree = document.tree();
    let mut plan = plan(tree, document.file_name(), document.dialect(), &mapping, &earlier_id)?;
    let copy = document.write(&plan.edits)?;

    let hashed = |path: &Path, bytes: &[u8]| HashedFile {
        path: relative_to(folder_of(&copy_path), path),
        sha256: digest(bytes),
    };
    let mapping_bytes =
        std::fs::read(&request.mapping).map_err(|error| Diagnostic::io("read", &request.mapping, &error))?;
    let manifest = Manifest {
        schema: SchemaVersion::default(),
        model: hashed(&request.model, document.bytes()),
        mapping: hashed(&request.mapping, &mapping_bytes),
        copy: hashed(&copy_path, &copy),
        signals: plan.taps.iter().map(|tap| describe(tree, tap)).collect(),
    };
    let manifest_text = to_json(&manifest);
    let files = [(&copy_path, copy.as_slice()), (&manifest_path, manifest_text.as_bytes())];
    let status = match request.mode {
        Mode::DryRun => CopyStatus::Planned,
        Mode::Check if files.iter().all(|(path, bytes)| std::fs::read(path).is_ok_and(|old| old == *bytes)) => {
            CopyStatus::UpToDate
        }
        Mode::Check => CopyStatus::OutOfDate,
        Mode::Write => {
            let edited = edited_copy(&copy_path, &manifest_path, earlier.as_ref())?;
            if edited.is_some_and(|edited| edited != copy) {
                let backup = outputs.add_backup(&copy_path)?;
                plan.warnings
                    .push(format!("the earlier copy may have been edited, and is kept as {}", backup.display()));
            }
            if manifest_path.is_file() && earlier.is_none() {
                let backup = outputs.add_backup(&manifest_path)?;
                plan.warnings.push(format!("the earlier manifest cannot be read, and is kept as {}", backup.display()));
            }
            files.iter().try_for_each(|(path, bytes)| outputs.add(path, bytes))?;
            if let Some(path) = &request.depfile {
                outputs.add_make_rule(path, &depfile::rule(&copy_path, [&request.model, &request.mapping])?)?;
            }
            outputs.commit()?;
            CopyStatus::Written
        }
    };
    let report = report(&document, &plan, status, [&copy_path, &manifest_path], manifest.signals);
    free_in_background(document);
    Ok(report)
}

fn copy_path(request: &Request, document: &Document) -> Result<PathBuf> {
    let model = &request.model;
    let extension = model.extension().unwrap_or(document.format().extension().as_ref());
    // With the suffix, the name must still fit MATLAB's 63 characters.
    let name = document.tree().name();
    let default = || {
        model.with_file_name(format!("{}_instrumented.{}", &name[..name.floor_char_boundary(50)], extension.display()))
    };
    let path = request.output.clone().unwrap_or_else(default);
    if !path.is_dir() {
        check_model_name(&path, document)?;
    }
    Ok(path)
}

/// Refuses a name under which the simulator could not open a copy of `document`.
pub(crate) fn check_model_name(path: &Path, document: &Document) -> Result<()> {
    let (stem, usual) = (path.file_stem().unwrap_or_default().to_string_lossy(), document.format().extension());
    let extension = path.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case(usual) && Some(extension) != Path::new(document.file_name()).extension() {
        let message = format!("{} must end in .{usual}: the copy has the format of the model", path.display());
        return Diagnostic::error(message).help(format!("use -o {}", path.with_extension(usual).display())).into();
    }
    match identifier_problem(&stem).filter(|_| !document.format().is_xcos()) {
        Some(problem) => {
            let better = path.with_file_name(format!("{}.{usual}", to_identifier(&stem)));
            Diagnostic::error(format!(
                "Simulink cannot open a model named `{stem}`, which is no MATLAB identifier: {problem}"
            ))
            .help(format!("use -o {}", better.display()))
            .into()
        }
        None => Ok(()),
    }
}

/// The earlier copy, unless its manifest shows it to be as it was written. Any other model there is refused: a slip in
/// `-o` must not cost the user a design.
fn edited_copy(copy: &Path, manifest_path: &Path, manifest: Option<&Manifest>) -> Result<Option<Vec<u8>>> {
    let old = match std::fs::read(copy) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| Diagnostic::io("read", copy, &error))?,
    };
    if old.is_empty() || manifest.is_some_and(|manifest| manifest.copy.sha256 == digest(&old)) {
        return Ok(None);
    }
    let is_copy = match Document::parse("", old.clone(), Detail::Wiring) {
        Ok(document) => document.tree().dumpers().next().is_some(),
        // Beside its manifest, a file that no longer reads as a model is a copy that an edit or a merge has broken.
        Err(_) => manifest_path.exists(),
    };
    if !is_copy {
        return Diagnostic::error(format!("{} exists, and is not an instrumented copy", copy.display()))
            .help("write to another name, or delete that file first")
            .into();
    }
    Ok(Some(old))
}

pub(crate) fn describe(tree: &ApolomTree, tap: &Tap) -> TappedSignal {
    let shapes = &tree[tap.source.block].traits.shapes;
    let shape = shapes.iter().find(|(port, _)| *port == tap.source.index).map(|&(_, shape)| shape).unwrap_or_default();
    TappedSignal {
        name: tap.name.clone(),
        block: tree.path(tap.source.block),
        port: tap.source.index,
        id: tree[tap.source.block].id.as_deref().map(String::from),
        log: tap.dumper.file.to_string(),
        variable: tap.dumper.variable.to_string(),
        format: if tap.dumper.format == LogFormat::Array { "array" } else { "timeseries" }.into(),
        conditional: tap.cautions.iter().any(|caution| caution.is_conditional()),
        continuous: tap.cautions.contains(&Caution::Continuous),
        shape: shape.matrix.map(Into::into),
        complex: shape.is_complex,
        notes: tap.cautions.iter().map(|caution| caution.explain(tree)).collect(),
    }
}

fn report(
    document: &Document,
    plan: &Plan,
    status: CopyStatus,
    paths: [&PathBuf; 2],
    signals: Vec<TappedSignal>,
) -> Instrumentation {
    let tree = document.tree();

    let may_need_timeseries = document.dialect().structured_format() == Some(LogFormat::Timeseries)
        && plan.taps.iter().any(|tap| tap.dumper.format == LogFormat::Array);
    let note = "a file rarely shows that a signal is a matrix or complex; give those format = \"timeseries\"";
    let skipped = plan.skipped.iter().map(|skipped| SkippedSignal {
        block: tree.path(skipped.source.block),
        port: skipped.source.index,
        reason: skipped.refusal.explain(tree),
    });
    let [model, manifest] = paths.map(|path| path.display().to_string());
    let notes = Vec::from_iter(may_need_timeseries.then(|| note.to_owned()));
    Instrumentation {
        schema: SchemaVersion::default(),
        status,
        model,
        manifest,
        signals,
        skipped: skipped.collect(),
        warnings: plan.warnings.clone(),
        notes,
    }
}
