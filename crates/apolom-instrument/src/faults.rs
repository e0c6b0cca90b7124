//! Faults on the signals of a model, as edits.

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId, Dialect, Edits, Fault, Influence, LogFormat, Port, PortKind, Saboteur};

use crate::placement::Placer;

/// Puts a fault between a dumper's signal and all that reads it, including the dumper. `number` makes the new block's
/// name unique.
pub fn fault_edits(
    tree: &ApolomTree,
    dialect: &dyn Dialect,
    dumper: BlockId,
    fault: Fault,
    number: usize,
) -> Result<Edits> {
    let source = tree.source(dumper.input(1)).ok_or_else(|| cannot_inject("its dumper is not connected"))?;
    if tree[dumper].dumper().is_some_and(|dumper| dumper.format == LogFormat::Timeseries) {
        return cannot_inject("the signal is a bus, a matrix or complex").help("map one of its elements").into();
    }
    let saboteur = Saboteur {
        name: &format!("apolom_fault_{number}"),
        bounds: Placer::default().place_near(tree, source),
        fault,
        signal_name: tree[source.block].signal_name(source.index),
        is_on_constant: is_computed_once(tree, source),
    };
    let mut edits = Edits::new(tree);
    let saboteur = dialect.add_saboteur(&mut edits, tree.system_of(source.block), saboteur).map_err(cannot_inject)?;
    let mut wires: Vec<_> = tree.wires_from(source.block).filter(|wire| wire.from == source).collect();
    wires.sort();
    for &wire in &wires {
        edits.disconnect(wire);
    }
    edits.connect(source, saboteur.input(1));
    for wire in &wires {
        edits.connect(saboteur.output(1), wire.to);
    }
    Ok(edits)
}

fn cannot_inject(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot inject this fault: {cause}"))
}

/// Whether the signal is a constant, or nothing upstream of it runs again after the start.
fn is_computed_once(tree: &ApolomTree, source: Port) -> bool {
    if tree[source.block].traits.is_constant {
        return true;
    }
    let runs_repeatedly = |block: BlockId| {
        tree[block].traits.is_continuous || tree[block].traits.is_clock || tree[block].ports.get(PortKind::EventIn) > 0
    };
    let upstream = Influence::new(tree).upstream_of([source]);
    !tree.blocks().any(|block| upstream.contains(block) && runs_repeatedly(block))
}
