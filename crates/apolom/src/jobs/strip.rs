//! `strip`: a copy without its dumpers.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{added_blocks, is_added, stripping};
use apolom_model::Role;
use apolom_report::SchemaVersion;
use apolom_report::verify::Stripping;

use super::files::{Outputs, folder_of, resolved};
use super::instrument::check_model_name;
use super::manifest;

pub fn run(copy: &Path, output: &Path, may_replace_original: bool) -> Result<Stripping> {
    let document = Document::open(copy, Detail::Everything)?;
    let (tree, mut outputs) = (document.tree(), Outputs::sparing([copy]));
    outputs.check(output)?;
    check_model_name(output, &document)?;
    let original =
        manifest::read(&manifest::path_beside(copy)).ok().map(|manifest| folder_of(copy).join(manifest.model.path));
    if !may_replace_original
        && output.exists()
        && original.is_some_and(|original| resolved(&original) == resolved(output))
    {
        return Diagnostic::error(format!("{} is the model that this copy was made from", output.display()))
            .help("write to another name, or pass --force to replace it")
            .into();
    }
    let was_ours =
        |&block: &_| matches!(tree[block].role, Role::Dumper(_) | Role::SamplingClock(_)) && !is_added(tree, block);
    if let Some(block) = tree.blocks().find(was_ours) {
        return Diagnostic::error(format!(
            "`{}` has gained blocks or lines that would be lost with it",
            tree.path(block)
        ))
        .in_file(copy.display())
        .help("move those out of it, or delete it yourself")
        .into();
    }
    outputs.add(output, &document.write(&stripping(tree))?)?;
    outputs.commit()?;
    let removed = added_blocks(tree).map(|block| tree.path(block)).collect();
    Ok(Stripping { schema: SchemaVersion::default(), model: output.display().to_string(), removed })
}
