//! `draw`: a subsystem as SVG.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{Mapping, Resolver, plan};
use apolom_model::{BlockId, Port};
use apolom_report::html::Diagram;

/// The outputs that a mapping taps, with their names.
pub fn taps(document: &Document, mapping: &Mapping) -> Result<Vec<(Port, String)>> {
    let plan = plan(document.tree(), document.file_name(), document.dialect(), mapping, &|_| None)?;
    Ok(plan.taps.into_iter().map(|tap| (tap.source, tap.name)).collect())
}

pub fn run(model: &Path, system: Option<&str>, mapping: Option<&Path>) -> Result<String> {
    let document = Document::open(model, Detail::Everything)?;
    let tree = document.tree();
    let system = match system {
        None | Some("" | "/") => BlockId::ROOT,
        Some(path) => Resolver::new(tree, document.file_name()).block(path)?,
    };
    if system != BlockId::ROOT && tree.children(system).is_empty() {
        return Diagnostic::error(format!("`{}` holds no blocks in this file", tree.path(system)))
            .in_file(document.file_name())
            .help("`apolom inspect MODEL` lists the subsystems")
            .into();
    }
    let mut diagram = Diagram::new(tree, document.dialect());
    if let Some(path) = mapping {
        let mapping = Mapping::read(path)?;
        diagram.taps.extend(taps(&document, &mapping)?);
    }
    let is_file = true;
    Ok(diagram.to_svg(system, is_file).into_string() + "\n")
}
