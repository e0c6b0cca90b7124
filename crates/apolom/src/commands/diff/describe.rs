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
        Some(format!("[{}, {}, {}, {}] facing {}", bounds.left, bounds.top, bounds.right, bounds.bottom, facing.name()))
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
            let is_binary = [before, after]
                .into_iter()
                .flatten()
                .all(|value| value.starts_with("binary data ") || value.starts_with("bdmxdata:"));
            let kind = match &**name {
                "Script" | "Chart" | "Stateflow" | "context" => ChangeKind::Code,
                _ if is_binary => ChangeKind::Opaque,
                _ => ChangeKind::Parameter,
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

/// Each release adds and drops settings by the hundred. As one change, they leave the others in sight.
pub fn fold_settings_of_one_release(changes: &mut Vec<ModelChange>) {
    let is_setting = |change: &mut ModelChange| {
        let is_of_model =
            change.kind == ChangeKind::Solver || change.kind == ChangeKind::Parameter && change.path.is_empty();
        let is_callback = change.name.as_ref().is_some_and(|name| name.ends_with("Fcn") && !name.contains('.'));
        is_of_model && !is_callback && change.before.is_some() != change.after.is_some()
    };
    let settings: Vec<_> = changes.extract_if(.., is_setting).collect();
    let listed = |side: fn(&ModelChange) -> &Option<String>| {
        Some(
            settings
                .iter()
                .filter_map(|own| Some(format!("{} = {}\n", own.name.as_ref()?, side(own).as_ref()?)))
                .collect(),
        )
    };
    changes.extend(settings.first().map(|first| ModelChange {
        kind: ChangeKind::Parameter,
        path: String::new(),
        name: Some(format!("{} that only one of the two releases writes", plural(settings.len(), "setting"))),
        before: listed(|own| &own.before),
        after: listed(|own| &own.after),
        ..first.clone()
    }));
}
