//! Mutants of a model, and faults on its signals, as edits.

use apolom_diag::{Diagnostic, Result};
use apolom_model::{
    Activity, Alteration, ApolomTree, BlockId, Dialect, Edits, Fault, Influence, LogFormat, Mutation, PortKind,
    Saboteur, Wire,
};
use sha2::{Digest, Sha256};

use crate::placement::Placer;

pub struct Mutant {
    /// It changes only if its block is replaced, or the value that it alters changes.
    pub id: String,
    pub block: BlockId,
    pub mutation: Mutation,
}

/// Those of every block that runs and that the tool does not generate.
pub fn mutants(tree: &ApolomTree, dialect: &dyn Dialect) -> Vec<Mutant> {
    let is_design = |&block: &BlockId| {
        let is_live = |block: BlockId| tree[block].traits.activity == Activity::Active;
        is_live(block)
            && tree.enclosing_dumper(block).is_none()
            && tree
                .ancestors(block)
                .all(|system| is_live(system) && tree[system].traits.seal.is_none_or(|seal| !seal.is_rebuilt()))
    };
    let mut ids = std::collections::HashSet::new();
    let mutant = |(block, mutation): (BlockId, Mutation)| {
        if let Alteration::SwapInputs(a, b) = mutation.alteration {
            tree.source(block.input(a)).zip(tree.source(block.input(b))).filter(|(a, b)| a != b)?;
        }
        let named = |key: &str| {
            let hash = Sha256::digest(format!("{key}\n{}", mutation.description));
            format!(
                "{}-{}",
                mutation.operator.name(),
                hash[..5].iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            )
        };
        let path = tree.path(block);
        let id = [tree[block].id.as_deref().unwrap_or(&path), &format!("{path} {}", block.index())]
            .map(named)
            .into_iter()
            .find(|id| ids.insert(id.clone()))?;
        Some(Mutant { id, block, mutation })
    };
    tree.blocks()
        .filter(is_design)
        .flat_map(|block| dialect.mutations(tree, block).into_iter().map(move |own| (block, own)))
        .filter_map(mutant)
        .collect()
}

pub fn mutating(tree: &ApolomTree, block: BlockId, alteration: &Alteration) -> Edits {
    let mut edits = Edits::new(tree);
    match alteration {
        Alteration::Param { name, value } => edits.set_param(block, name, value),
        &Alteration::SwapInputs(a, b) => {
            let wires =
                [a, b].map(|input| tree.source(block.input(input)).map(|from| Wire { from, to: block.input(input) }));
            wires.into_iter().flatten().for_each(|wire| edits.disconnect(wire));
            wires.into_iter().zip([b, a]).for_each(|(wire, input)| {
                wire.into_iter().for_each(|wire| edits.connect(wire.from, block.input(input)))
            });
        }
    }
    edits
}

/// Puts a fault between a dumper's signal and all that reads it, the dumper too. `number` makes its name unique.
pub fn injecting(
    tree: &ApolomTree,
    dialect: &dyn Dialect,
    dumper: BlockId,
    fault: Fault,
    number: usize,
) -> Result<Edits> {
    let refuse = |cause: &str| Diagnostic::error(format!("cannot inject this fault: {cause}"));
    let source = tree.source(dumper.input(1)).ok_or_else(|| refuse("its dumper is not connected"))?;
    if tree[dumper].dumper().is_some_and(|own| own.format == LogFormat::Timeseries) {
        return refuse("the signal is a bus, a matrix or complex").help("map one of its elements").into();
    }
    let upstream = Influence::new(tree).upstream_of([source]);
    let is_lively = |block: BlockId| {
        tree[block].traits.is_continuous || tree[block].traits.is_clock || tree[block].ports.get(PortKind::EventIn) > 0
    };
    let saboteur = Saboteur {
        name: &format!("apolom_fault_{number}"),
        bounds: Placer::default().place_near(tree, source),
        fault,
        signal_name: tree[source.block].signal_name(source.index),
        is_on_constant: tree[source.block].traits.is_constant
            || !tree.blocks().any(|block| upstream.contains(block) && is_lively(block)),
    };
    let mut edits = Edits::new(tree);
    let saboteur = dialect.add_saboteur(&mut edits, tree.system_of(source.block), saboteur).map_err(refuse)?;
    let mut wires: Vec<_> = tree.wires_from(source.block).filter(|wire| wire.from == source).collect();
    wires.sort();
    wires.iter().for_each(|&wire| edits.disconnect(wire));
    edits.connect(source, saboteur.input(1));
    wires.iter().for_each(|wire| edits.connect(saboteur.output(1), wire.to));
    Ok(edits)
}
