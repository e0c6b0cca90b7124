//! A copy with dumpers and its manifest, in memory, and how they replace those on disk.

use std::cell::LazyCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document, digest};
use apolom_instrument::{Mapping, Plan, identifier_problem, plan, to_identifier};
use apolom_report::instrument::Manifest;
use apolom_report::{SchemaVersion, to_json};

use super::original::Original;
use crate::store::digests::FileVersion;
use crate::store::manifest;
use crate::store::outputs::Outputs;
use crate::store::paths::folder_of;

pub struct Instrumented {
    /// Where the copy belongs.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub manifest: Manifest,
    pub plan: Plan,
}

impl Instrumented {
    /// Makes the copy and its manifest in memory. Nothing is written.
    pub fn new(original: &Original, mapping_path: &Path, path: PathBuf) -> Result<Self> {
        let document = &original.document;
        let mapping = Mapping::read(mapping_path)?;
        if !path.is_dir() {
            check_model_name(&path, document)?;
        }
        Outputs::sparing([original.path(), mapping_path]).check(&path)?;

        let earlier_manifest = LazyCell::new(|| manifest::read(&manifest::path_beside(&path)).ok());
        let earlier_id = |name: &str| {
            let signals = &earlier_manifest.as_ref()?.signals;
            signals.iter().find(|signal| signal.name == name)?.id.clone()
        };
        let plan = plan(document.tree(), document.file_name(), document.dialect(), &mapping, &earlier_id)?;
        let bytes = document.write(&plan.edits)?;

        let folder = folder_of(&path);
        let manifest = Manifest {
            schema: SchemaVersion::default(),
            model: original.version.listed_in(folder),
            mapping: FileVersion::read(mapping_path)?.listed_in(folder),
            copy: FileVersion::of_bytes(&path, &bytes).listed_in(folder),
            signals: plan.taps.iter().map(|tap| manifest::describe(document.tree(), tap)).collect(),
        };
        Ok(Self { path, bytes, manifest, plan })
    }

    pub fn manifest_path(&self) -> PathBuf {
        manifest::path_beside(&self.path)
    }

    /// Whether both files are on disk, byte for byte.
    pub fn is_stored(&self) -> bool {
        let holds = |path: &Path, bytes: &[u8]| std::fs::read(path).is_ok_and(|stored| stored == bytes);
        holds(&self.path, &self.bytes) && holds(&self.manifest_path(), to_json(&self.manifest).as_bytes())
    }

    /// Adds both files to `outputs`, with a backup of anything that would be lost. Returns a warning for each backup.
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
        outputs.add(&self.path, &self.bytes)?;
        outputs.add(&manifest_path, to_json(&self.manifest).as_bytes())?;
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
        let differs = earlier != self.bytes;
        let is_copy = match Document::parse("", earlier, Detail::Wiring) {
            Ok(document) => document.tree().dumpers().next().is_some(),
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
