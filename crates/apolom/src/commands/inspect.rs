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
    let is_listed = |&block: &BlockId| {
        let role = &tree[block].role;
        let is_model_reference = matches!(role, Role::External(External::ModelReference, _));
        is_subsystem(tree, block) || is_model_reference || (every_block && *role != Role::Junction)
    };
    Ok(Inspection {
        schema: SchemaVersion::default(),
        model: document.file_name().into(),
        format: document.format().name().into(),
        kind: file_kind_name(tree).into(),
        release: tree.release.clone(),
        blocks: tree.blocks().count(),
        subsystems: tree.blocks().filter(|&block| is_subsystem(tree, block)).count(),
        dumpers: tree.dumpers().count(),
        solver: tree.solver.iter().map(|(key, value)| (key.into(), value.into())).collect(),
        hierarchy: tree.blocks().filter(is_listed).map(|block| level(tree, block)).collect(),
        warnings: tree.warnings.clone(),
    })
}

fn is_subsystem(tree: &ApolomTree, block: BlockId) -> bool {
    matches!(tree[block].role, Role::Subsystem | Role::External(External::SubsystemReference, _))
        || !tree.children(block).is_empty()
}

fn file_kind_name(tree: &ApolomTree) -> &'static str {
    match tree.file_kind {
        FileKind::Model => "model",
        FileKind::ExportedFunctions => "export-function model",
        FileKind::Library => "library",
        FileKind::SharedSubsystem => "subsystem",
    }
}

fn level(tree: &ApolomTree, block: BlockId) -> Level {
    Level {
        path: tree.path(block),
        name: tree[block].name.to_string(),
        depth: tree.ancestors(block).count(),
        kind: tree[block].kind.to_string(),
        id: tree[block].id.as_deref().map(String::from),
        blocks: tree.children(block).len(),
        refers_to: if let Role::External(_, target) = &tree[block].role { Some(target.to_string()) } else { None },
    }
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
    let safety = Safety::new(tree, document.dialect());
    let resolver = Resolver::new(tree, document.file_name());
    let mut names = UniqueNames::default();
    let mut signals = Vec::new();
    for output in outputs {
        let mut signal = Signal {
            name: names.claim(&suggested_name(tree, output)),
            block: tree.path(output.block),
            port: output.index,
            label: tree[output.block].signal_name(output.index).map(String::from),
            selector: resolver.selector_for(output),
            safe: true,
            reason: None,
            alternative: None,
            notes: Vec::new(),
        };
        match safety.assess(output, None) {
            Ok(assessment) => {
                if assessment.format == LogFormat::Timeseries {
                    signal.notes.push("logged as a timeseries".into());
                }
                signal.notes.extend(assessment.cautions.iter().map(|caution| caution.explain(tree)));
            }
            Err(refusal) => {
                signal.safe = false;
                signal.reason = Some(refusal.explain(tree));
                signal.alternative = safety.nearest_safe(output, refusal).map(|safe| resolver.selector_for(safe));
            }
        }
        signals.push(signal);
    }
    signals
}
