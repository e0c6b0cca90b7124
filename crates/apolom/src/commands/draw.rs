//! `draw`: a subsystem as SVG.

use std::path::Path;

use apolom_diag::{Diagnostic, Result, Source};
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
    let (tree, mut diagram) = (document.tree(), Diagram::new(document.tree(), document.dialect()));
    let system = match system.filter(|path| !["", "/"].contains(path)) {
        Some(path) => Resolver::new(tree, document.file_name()).block(path)?,
        None => BlockId::ROOT,
    };
    if system != BlockId::ROOT && tree.children(system).is_empty() {
        return Diagnostic::error(format!("`{}` holds no blocks in this file", tree.path(system)))
            .in_file(document.file_name())
            .help("`apolom inspect MODEL` lists the subsystems")
            .into();
    }
    if let Some(mapping) = mapping {
        diagram.taps.extend(taps(&document, &Mapping::parse(Source::read(mapping)?)?)?);
    }
    Ok(diagram.to_svg(system, true).into_string() + "\n")
}
