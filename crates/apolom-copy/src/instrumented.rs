//! A copy with dumpers and its manifest, in memory, and how they replace those on disk.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Error, Result};
use apolom_formats::{Assembly, Detail, Document, Written, digest, names_inner_copy};
use apolom_instrument::{Plan, identifier_problem, plan, to_identifier};
use apolom_model::ApolomTree;
use apolom_report::instrument::{ListedCopy, Manifest};
use apolom_report::{SchemaVersion, to_json};
use rayon::prelude::*;

use crate::digests::{FileVersion, digest_of};
use crate::manifest;
use crate::original::Original;
use crate::outputs::Outputs;
use crate::paths::{folder_of, resolved};

const PROBLEMS_SHOWN: usize = 3;

pub struct Instrumented {
    /// Where the copy belongs. Its inner copies belong beside it.
    pub path: PathBuf,
    pub written: Written,
    pub manifest: Manifest,
    pub plan: Plan,
    /// The model, the mapping, and the other files that were read.
    pub inputs: Vec<PathBuf>,
}

impl Instrumented {
    /// Makes the copy and its manifest in memory. Nothing is written.
    pub fn new(original: &mut Original, mapping_path: &Path, path: PathBuf) -> Result<Self> {
        let mapping = original.open_for(mapping_path)?;
        let model = &original.model;
        if !path.is_dir() {
            check_model_name(&path, model.top())?;
            refuse_name_of_reference(&path, original)?;
        }
        if model.tree().dumpers().next().is_none() && is_instrumented(model.tree()) {
            return Diagnostic::error("the model is instrumented already: it refers to an inner copy")
                .in_file(model.file_name())
                .help("instrument the original, or take the dumpers out with `apolom strip`")
                .into();
        }
        let references = model.files();
        let mut inputs = vec![original.path().into(), mapping_path.into()];
        inputs.extend(references.iter().map(|file| file.path.clone()));
        Outputs::sparing(&inputs).check(&path)?;

        let earlier_manifest = LazyCell::new(|| manifest::read(&manifest::path_beside(&path)).ok());
        let earlier_id = |name: &str| {
            let signals = &earlier_manifest.as_ref()?.signals;
            signals.iter().find(|signal| signal.name == name)?.id.clone()
        };
        let planned = plan(model.tree(), model.file_name(), model.dialect(), &mapping, &earlier_id);
        let mut plan = planned.map_err(|error| with_problems_of(model, error))?;
        let written = model.write(&plan.edits, &path.file_name().unwrap_or_default().to_string_lossy())?;
        plan.warnings.extend(model.problems());
        plan.warnings.extend(written.warnings.iter().cloned());

        let folder = folder_of(&path);
        let manifest = Manifest {
            schema: SchemaVersion::default(),
            model: original.version.listed_in(folder),
            mapping: FileVersion::read(mapping_path)?.listed_in(folder),
            copy: FileVersion::of_bytes(&path, &written.top).listed_in(folder),
            references: references.into_iter().map(|file| FileVersion::from(file).listed_in(folder)).collect(),
            inner_copies: written
                .inner
                .par_iter()
                .map(|inner| manifest::list_copy(model.tree(), inner, folder))
                .collect(),
            signals: manifest::describe_all(model.tree(), &plan.taps, &written.inner),
        };
        Ok(Self { path, written, manifest, plan, inputs })
    }

    pub fn manifest_path(&self) -> PathBuf {
        manifest::path_beside(&self.path)
    }

    /// The inner copies and then the copy, each with its path.
    pub fn models(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        let inner = self.written.inner.iter().map(|inner| (inner.path_beside(&self.path), &*inner.bytes));
        inner.chain([(self.path.clone(), &*self.written.top)])
    }

    /// Whether all files are on disk, byte for byte.
    pub fn is_stored(&self) -> bool {
        let holds = |path: &Path, bytes: &[u8]| std::fs::read(path).is_ok_and(|stored| stored == bytes);
        self.models().all(|(path, bytes)| holds(&path, bytes))
            && holds(&self.manifest_path(), to_json(&self.manifest).as_bytes())
    }

    /// Adds all files to `outputs`, with a backup of anything that would be lost. Returns a warning for each backup.
    pub fn add_to(&self, outputs: &mut Outputs) -> Result<Vec<String>> {
        let manifest_path = self.manifest_path();
        let earlier_manifest = manifest::read(&manifest_path).ok();
        let mut warnings = Vec::new();
        if self.would_lose_edits(earlier_manifest.as_ref())? {
            let backup = outputs.add_backup(&self.path)?;
            warnings.push(format!("the earlier copy may have been edited, and is kept as {}", backup.display()));
        }
        if manifest_path.is_file() && earlier_manifest.is_none() {
            let backup = outputs.add_backup(&manifest_path)?;
            warnings.push(format!("the earlier manifest cannot be read, and is kept as {}", backup.display()));
        }
        let earlier_copies = earlier_manifest.map(|manifest| manifest.inner_copies).unwrap_or_default();
        warnings.extend(self.retire(&earlier_copies, outputs)?);
        if !folder_of(&self.path).is_dir() {
            return Diagnostic::error(format!("cannot write {}, since its folder does not exist", self.path.display()))
                .help("make the folder first")
                .into();
        }
        for (path, bytes) in self.models() {
            outputs.add(&path, bytes)?;
        }
        outputs.add(&manifest_path, to_json(&self.manifest).as_bytes())?;
        Ok(warnings)
    }

    /// Removes the earlier inner copies that are no longer needed, unless they have been edited, and backs up an edited
    /// one that is to be replaced. Returns a warning for each backup.
    fn retire(&self, earlier: &[ListedCopy], outputs: &mut Outputs) -> Result<Vec<String>> {
        let mut earlier: HashMap<_, _> =
            earlier.iter().map(|copy| (copy.file.path.as_str(), &copy.file.sha256)).collect();
        let mut warnings = Vec::new();
        for ListedCopy { file, .. } in &self.manifest.inner_copies {
            let path = self.path.with_file_name(&file.path);
            let as_written = earlier.remove(&*file.path);
            if digest_of(&path).is_ok_and(|stored| stored != file.sha256 && Some(&stored) != as_written) {
                let backup = outputs.add_backup(&path)?;
                warnings.push(format!("an inner copy may have been edited, and is kept as {}", backup.display()));
            }
        }
        for (name, as_written) in earlier {
            // A manifest must not be able to name any other file.
            let name = Path::new(Path::new(name).file_name().unwrap_or_default());
            let is_inner_copy = names_inner_copy(&name.to_string_lossy());
            let path = self.path.with_file_name(name);
            if is_inner_copy && digest_of(&path).is_ok_and(|stored| stored == *as_written) {
                outputs.remove(path);
            }
        }
        Ok(warnings)
    }

    /// Whether the copy on disk may have been edited. Any other model there is refused: a slip in `-o` must not cost
    /// the user a design.
    fn would_lose_edits(&self, earlier_manifest: Option<&Manifest>) -> Result<bool> {
        let earlier = match std::fs::read(&self.path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Err(error) => return Diagnostic::io("read", &self.path, &error).into(),
        };
        let is_as_written = earlier_manifest.is_some_and(|manifest| manifest.copy.sha256 == digest(&earlier));
        if earlier.is_empty() || is_as_written {
            return Ok(false);
        }
        let differs = earlier != self.written.top;
        let is_copy = match Document::parse("", earlier, Detail::Wiring) {
            Ok(document) => is_instrumented(document.tree()),
            // Beside its manifest, a file that no longer reads as a model is a copy that an edit or a merge has broken.
            Err(_) => self.manifest_path().exists(),
        };
        if !is_copy {
            return Diagnostic::error(format!("{} exists, and is not an instrumented copy", self.path.display()))
                .help("write to another name, or delete that file first")
                .into();
        }
        Ok(differs)
    }
}

/// MATLAB would take the copy for the referenced file that it is named after, also when it loads the original.
fn refuse_name_of_reference(path: &Path, original: &Original) -> Result<()> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_known = |file: &PathBuf| [path, original.path()].map(resolved).contains(&resolved(file));
    let has_namesake = !original.model.files_named(&name).iter().all(is_known);
    if original.model.refers_to(&name) || (has_namesake && original.in_full()?.refers_to(&name)) {
        return Diagnostic::error(format!("{} would hide the file `{name}` that the model refers to", path.display()))
            .help("write to another name")
            .into();
    }
    Ok(())
}

/// Whether a model has a dumper, or refers to an inner copy.
pub fn is_instrumented(tree: &ApolomTree) -> bool {
    tree.dumpers().next().is_some()
        || tree.blocks().any(|block| tree[block].reference().is_some_and(|(_, target)| names_inner_copy(target)))
}

/// Adds to an error why some files could not be opened, since that may be its cause.
pub fn with_problems_of(model: &Assembly, error: Error) -> Error {
    let problems = model.problems();
    error.map(|diagnostic| {
        // Each problem starts with its block in backticks. Those that the message names come first.
        let is_named =
            |problem: &&String| problem.split_once(" in ").is_some_and(|(block, _)| diagnostic.message.contains(block));
        let (named, others): (Vec<_>, Vec<_>) = problems.iter().partition(is_named);
        named.into_iter().chain(others).take(PROBLEMS_SHOWN).fold(diagnostic, Diagnostic::help)
    })
}

/// Refuses a name under which the simulator could not open a copy of `document`.
pub fn check_model_name(path: &Path, document: &Document) -> Result<()> {
    let usual = document.format().extension();
    let extension = path.extension().unwrap_or_default();
    let is_like_the_models = Some(extension) == Path::new(document.file_name()).extension();
    if !extension.eq_ignore_ascii_case(usual) && !is_like_the_models {
        let message = format!("{} must end in .{usual}: the copy has the format of the model", path.display());
        return Diagnostic::error(message).help(format!("use -o {}", path.with_extension(usual).display())).into();
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if !document.format().is_xcos()
        && let Some(problem) = identifier_problem(&stem)
    {
        let message = format!("Simulink cannot open a model named `{stem}`, which is no MATLAB identifier: {problem}");
        let better = path.with_file_name(format!("{}.{usual}", to_identifier(&stem)));
        return Diagnostic::error(message).help(format!("use -o {}", better.display())).into();
    }
    Ok(())
}
