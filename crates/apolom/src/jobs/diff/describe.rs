//! Changes as users read them: by path, and without those that follow from another.

use apolom_diag::plural;
use apolom_model::{ApolomTree, BlockId, Change, Diff, Role, Weight, Wire};
use apolom_report::diff::{ChangeKind, ModelChange};

/// The contents of a subsystem come and go with it.
pub fn is_implied(change: &Change, [old, new]: [&ApolomTree; 2], diff: &Diff) -> bool {
    let is_in_new = |block| diff.predecessor(new.system_of(block)).is_none();
    let is_in_gone = |block| diff.successor(old.system_of(block)).is_none();
    let ends = |wire: Wire| [wire.from.block, wire.to.block];
    match *change {
        Change::Added(block) => is_in_new(block),
        Change::Removed(block) => is_in_gone(block),
        Change::Connected(wire) => {
            is_in_new(wire.to.block) && ends(wire).iter().all(|&end| diff.predecessor(end).is_none())
        }
        Change::Disconnected(wire) => {
            is_in_gone(wire.to.block) && ends(wire).iter().all(|&end| diff.successor(end).is_none())
        }
        _ => false,
    }
}

pub fn with_contents(tree: &ApolomTree, block: BlockId) -> Vec<BlockId> {
    let (mut all, mut done) = (vec![block], 0);
    while let Some(&next) = all.get(done) {
        all.extend(tree.children(next));
        done += 1;
    }
    all
}

fn what_it_is(tree: &ApolomTree, block: BlockId) -> Option<String> {
    Some(match (&tree[block].role, with_contents(tree, block).len() - 1) {
        (Role::External(_, target), _) => format!("{} to {}", tree[block].kind, target.replace('\n', " ")),
        (_, 0) => tree[block].kind.to_string(),
        (_, inside) => format!("{} with {}", tree[block].kind, plural(inside, "block")),
    })
}

pub fn change(change: &Change, [old, new]: [&ApolomTree; 2]) -> ModelChange {
    let text = |value: &Option<apolom_model::Text>| value.as_deref().map(String::from);
    let source = |tree: &ApolomTree, wire: &Wire| Some(tree.describe(wire.from).replace('`', ""));
    let place = |tree: &ApolomTree, block: BlockId| {
        let (bounds, facing) = (tree[block].bounds, tree[block].facing);
        Some(format!("[{}, {}, {}, {}] facing {facing:?}", bounds.left, bounds.top, bounds.right, bounds.bottom))
    };
    let (kind, path, name, before, after) = match change {
        &Change::Added(block) => (ChangeKind::Added, new.path(block), None, None, what_it_is(new, block)),
        &Change::Removed(block) => (ChangeKind::Removed, old.path(block), None, what_it_is(old, block), None),
        &Change::Renamed(was, is) => (ChangeKind::Renamed, new.path(is), None, Some(old.path(was)), Some(new.path(is))),
        &Change::Moved(was, is) => (ChangeKind::Moved, new.path(is), None, Some(old.path(was)), Some(new.path(is))),
        &Change::Retyped(was, is) => {
            (ChangeKind::Retyped, new.path(is), None, what_it_is(old, was), what_it_is(new, is))
        }
        &Change::Repositioned(was, is) => {
            (ChangeKind::Layout, new.path(is), Some("position".into()), place(old, was), place(new, is))
        }
        Change::Param { blocks, name, before, after, .. } => {
            let kind = if matches!(&**name, "Script" | "Chart" | "Stateflow" | "context") {
                ChangeKind::Code
            } else {
                ChangeKind::Parameter
            };
            (kind, new.path(blocks.1), Some(name.to_string()), text(before), text(after))
        }
        Change::SignalName { blocks, output, before, after } => {
            (ChangeKind::SignalName, new.path(blocks.1), Some(format!("output {output}")), text(before), text(after))
        }
        Change::Connected(wire) => {
            (ChangeKind::Connected, new.path(wire.to.block), Some(wire.to.to_string()), None, source(new, wire))
        }
        Change::Disconnected(wire) => {
            (ChangeKind::Disconnected, old.path(wire.to.block), Some(wire.to.to_string()), source(old, wire), None)
        }
        Change::Solver { name, before, after } => {
            (ChangeKind::Solver, "solver".into(), Some(name.to_string()), text(before), text(after))
        }
        Change::Opaque { name, was_there, is_there, .. } => {
            let what = if !was_there {
                "added"
            } else if !is_there {
                "removed"
            } else {
                "changed"
            };
            (
                ChangeKind::Opaque,
                name.clone(),
                Some(what.into()),
                old.opaque.get(name).cloned(),
                new.opaque.get(name).cloned(),
            )
        }
    };
    let kind = match change.weight() {
        Weight::Design => kind,
        Weight::Layout => ChangeKind::Layout,
        Weight::Stamp => ChangeKind::Stamp,
    };
    ModelChange { kind, path, name, before, after, signals: None, requirements: None }
}
