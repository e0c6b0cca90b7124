//! `strip`: a copy without its dumpers.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{added_blocks, is_added, strip_edits};
use apolom_model::{ApolomTree, BlockId, Role};
use apolom_report::SchemaVersion;
use apolom_report::verify::Stripping;

use crate::engine::check_model_name;
use crate::store::outputs::Outputs;

pub fn run(copy: &Path, output: &Path, may_replace: bool) -> Result<Stripping> {
    let document = Document::open(copy, Detail::Everything)?;
    let tree = document.tree();
    let mut outputs = Outputs::sparing([copy]);
    outputs.check(output)?;
    check_model_name(output, &document)?;
    if let Some(block) = tree.blocks().find(|&block| was_extended_by_user(tree, block)) {
        let message = format!("`{}` has gained blocks or lines that would be lost with it", tree.path(block));
        return Diagnostic::error(message)
            .in_file(copy.display())
            .help("move those out of it, or delete it yourself")
            .into();
    }
    let stripped = document.write(&strip_edits(tree))?;
    if !may_replace && std::fs::read(output).is_ok_and(|old| !old.is_empty() && old != stripped) {
        return Diagnostic::error(format!("{} exists, and would be replaced by another model", output.display()))
            .help("write to another name, or pass --force to replace it")
            .into();
    }
    outputs.add(output, &stripped)?;
    outputs.commit()?;
    let removed = added_blocks(tree).map(|block| tree.path(block)).collect();
    Ok(Stripping { schema: SchemaVersion::default(), model: output.display().to_string(), removed })
}

/// Whether the block is a dumper or a clock that Apolom added, and that has since gained blocks or lines.
fn was_extended_by_user(tree: &ApolomTree, block: BlockId) -> bool {
    matches!(tree[block].role, Role::Dumper(_) | Role::SamplingClock(_)) && !is_added(tree, block)
}
