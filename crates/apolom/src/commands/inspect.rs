//! `inspect` and `signals`: what is in a model.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{Resolver, Safety, UniqueNames, signals_of, suggested_name};
use apolom_model::{ApolomTree, BlockId, External, FileKind, LogFormat, PathPattern, Port, Role};
use apolom_report::SchemaVersion;
use apolom_report::model::{Inspection, Level, Signal, SignalList};

pub fn inspect(model: &Path, every_block: bool) -> Result<Inspection> {
    let document = Document::open(model, Detail::Wiring)?;
    let tree = document.tree();
    let is_subsystem = |block: BlockId| {
        matches!(tree[block].role, Role::Subsystem | Role::External(External::SubsystemReference, _))
            || !tree.children(block).is_empty()
    };
    let is_listed = |&block: &BlockId| {
        every_block && tree[block].role != Role::Junction
            || is_subsystem(block)
            || matches!(tree[block].role, Role::External(External::ModelReference, _))
    };
    let level = |block: BlockId| Level {
        path: tree.path(block),
        name: tree[block].name.to_string(),
        depth: tree.ancestors(block).count(),
        kind: tree[block].kind.to_string(),
        id: tree[block].id.as_deref().map(String::from),
        blocks: tree.children(block).len(),
        refers_to: match &tree[block].role {
            Role::External(_, target) => Some(target.to_string()),
            _ => None,
        },
    };
    let kind = match tree.file_kind {
        FileKind::Model => "model",
        FileKind::ExportedFunctions => "export-function model",
        FileKind::Library => "library",
        FileKind::SharedSubsystem => "subsystem",
    };
    Ok(Inspection {
        schema: SchemaVersion::default(),
        model: document.file_name().into(),
        format: document.format().name().into(),
        kind: kind.into(),
        release: tree.release.clone(),
        blocks: tree.blocks().count(),
        subsystems: tree.blocks().filter(|&block| is_subsystem(block)).count(),
        dumpers: tree.dumpers().count(),
        solver: tree.solver.iter().map(|(key, value)| (key.into(), value.into())).collect(),
        hierarchy: tree.blocks().filter(is_listed).map(level).collect(),
        warnings: tree.warnings.clone(),
    })
}

pub fn signals(model: &Path, pattern: Option<&str>) -> Result<SignalList> {
    let document = Document::open(model, Detail::Wiring)?;
    let tree = document.tree();
    let blocks = match pattern {
        Some(pattern) => matching(tree, pattern).map_err(|error| error.in_file(document.file_name()))?,
        None => PathPattern::new("**").matches(tree),
    };
    let outputs = blocks
        .into_iter()
        .filter(|&block| tree.enclosing_dumper(block).is_none())
        .flat_map(|block| signals_of(tree, block));
    Ok(SignalList {
        schema: SchemaVersion::default(),
        model: document.file_name().into(),
        signals: describe(&document, outputs),
        warnings: tree.warnings.clone(),
    })
}

/// Blocks by a pattern, or else by a word in their path or on their lines.
fn matching(tree: &ApolomTree, pattern: &str) -> Result<Vec<BlockId>> {
    let has_word = |text: &str| text.to_lowercase().contains(&pattern.to_lowercase());
    let mut blocks = PathPattern::new(pattern).matches(tree);
    if !pattern.contains(['*', '?']) {
        let is_named = |block: BlockId| {
            has_word(&tree.path(block)) || tree[block].signal_names.iter().any(|(_, name)| has_word(name))
        };
        blocks.extend(tree.blocks().filter(|&block| is_named(block) && tree[block].role != Role::Junction));
        blocks.sort_unstable();
        blocks.dedup();
    }
    if blocks.is_empty() {
        return Diagnostic::error(format!("the pattern `{pattern}` matches no block"))
            .suggest(pattern, tree.blocks().map(|block| tree[block].name.as_str()))
            .help("`*` stays within a name; `**` crosses levels")
            .into();
    }
    Ok(blocks)
}

pub fn describe(document: &Document, outputs: impl Iterator<Item = Port>) -> Vec<Signal> {
    let tree = document.tree();
    let (safety, resolver) = (Safety::new(tree, document.dialect()), Resolver::new(tree, document.file_name()));
    let mut names = UniqueNames::default();
    let signal = |output: Port| {
        let label = tree[output.block].signal_name(output.index);
        let assessed = safety.assess(output, None);
        let refusal = assessed.as_ref().err().copied();
        let mut notes = Vec::new();
        if let Ok(assessment) = &assessed {
            notes.extend((assessment.format == LogFormat::Timeseries).then(|| "logged as a timeseries".to_owned()));
            notes.extend(assessment.cautions.iter().map(|caution| caution.explain(tree)));
        }
        Signal {
            name: names.claim(&suggested_name(tree, output)),
            block: tree.path(output.block),
            port: output.index,
            label: label.map(String::from),
            selector: resolver.selector_for(output),
            safe: refusal.is_none(),
            reason: refusal.map(|refusal| refusal.explain(tree)),
            alternative: refusal
                .and_then(|refusal| safety.nearest_safe(output, refusal))
                .map(|safe| resolver.selector_for(safe)),
            notes,
        }
    };
    outputs.map(signal).collect()
}
