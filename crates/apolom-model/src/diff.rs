//! The differences between two trees.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::matching::{Matching, compared};
use crate::{ApolomTree, BlockId, Params, Port, Text, Weight, Wire};

/// One difference. A pair of ids is the same block in the old tree and in the new.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Added(BlockId),
    Removed(BlockId),
    Renamed(BlockId, BlockId),
    /// Now in another subsystem.
    Moved(BlockId, BlockId),
    Retyped(BlockId, BlockId),
    Repositioned(BlockId, BlockId),
    Param {
        blocks: (BlockId, BlockId),
        name: Text,
        before: Option<Text>,
        after: Option<Text>,
        weight: Weight,
    },
    SignalName {
        blocks: (BlockId, BlockId),
        output: u32,
        before: Option<Text>,
        after: Option<Text>,
    },
    /// A wire of the new tree.
    Connected(Wire),
    /// A wire of the old tree.
    Disconnected(Wire),
    Solver {
        name: Text,
        before: Option<Text>,
        after: Option<Text>,
    },
    Opaque {
        name: String,
        was_there: bool,
        is_there: bool,
        weight: Weight,
    },
}

impl Change {
    pub fn weight(&self) -> Weight {
        match self {
            Self::Param { weight, .. } | Self::Opaque { weight, .. } => *weight,
            Self::Repositioned(..) => Weight::Layout,
            _ => Weight::Design,
        }
    }
}

pub struct Diff {
    pub changes: Vec<Change>,
    matching: Matching,
}

impl Diff {
    /// The block of the new tree that a block of the old one became.
    pub fn successor(&self, old: BlockId) -> Option<BlockId> {
        self.matching.to_new[old.index()]
    }

    pub fn predecessor(&self, new: BlockId) -> Option<BlockId> {
        self.matching.to_old[new.index()]
    }
}

pub fn diff(old: &ApolomTree, new: &ApolomTree) -> Diff {
    let matching = Matching::new(old, new);
    let mut changes = Vec::new();
    for (name, before, after) in differing(&old.solver, &new.solver, [None, None], false) {
        changes.push(Change::Solver { name, before, after });
    }
    changes.extend(compared(old).filter(|block| matching.to_new[block.index()].is_none()).map(Change::Removed));
    let same_defaults = old.defaults == new.defaults;
    for block in [BlockId::ROOT].into_iter().chain(compared(new)) {
        match matching.to_old[block.index()] {
            Some(before) => {
                compare_identity((old, before), (new, block), &matching, &mut changes);
                if !(same_defaults && old[before].params == new[block].params) {
                    compare_params((old, before), (new, block), &mut changes);
                }
            }
            None => changes.push(Change::Added(block)),
        }
    }
    changes.extend(wires_only_in(old, new, &matching.to_new).map(Change::Disconnected));
    changes.extend(wires_only_in(new, old, &matching.to_old).map(Change::Connected));
    for name in old.opaque.keys().chain(new.opaque.keys()).collect::<BTreeSet<_>>() {
        let (before, after) = (old.opaque.get(name), new.opaque.get(name));
        if before != after {
            let (was_there, is_there) = (before.is_some(), after.is_some());
            changes.push(Change::Opaque { name: name.clone(), was_there, is_there, weight: (new.weigh)("", name) });
        }
    }
    Diff { changes, matching }
}

type Side<'a> = (&'a ApolomTree, BlockId);

fn compare_identity((old, was): Side, (new, is): Side, matching: &Matching, changes: &mut Vec<Change>) {
    if is == BlockId::ROOT {
        return;
    }
    let (before, after) = (&old[was], &new[is]);
    if matching.to_new[old.system_of(was).index()] != Some(new.system_of(is)) {
        changes.push(Change::Moved(was, is));
    } else if before.label() != after.label() {
        changes.push(Change::Renamed(was, is));
    }
    if before.kind != after.kind {
        changes.push(Change::Retyped(was, is));
    }
    if (before.bounds, before.facing) != (after.bounds, after.facing) {
        changes.push(Change::Repositioned(was, is));
    }
    if before.signal_names != after.signal_names {
        let outputs: BTreeSet<_> = before.signal_names.iter().chain(&after.signal_names).map(|name| name.0).collect();
        for output in outputs {
            let [before, after] = [before, after].map(|block| block.signal_name(output).map(Text::from));
            if before != after {
                changes.push(Change::SignalName { blocks: (was, is), output, before, after });
            }
        }
    }
}

fn compare_params((old, was): Side, (new, is): Side, changes: &mut Vec<Change>) {
    let defaults = [old.defaults.get(&old[was].kind), new.defaults.get(&new[is].kind)];
    // A copy lists the defaults of a dumper's blocks only once it has been saved again.
    let list_alike = old.release == new.release && old[was].kind == new[is].kind && new.enclosing_dumper(is).is_none();
    for (name, before, after) in differing(&old[was].params, &new[is].params, defaults, list_alike) {
        let weight = new.weight(is, &name);
        changes.push(Change::Param { blocks: (was, is), name, before, after, weight });
    }
}

/// Unless the files should `list_alike`, a default that only one lists is no difference: the other leaves it to its
/// release.
fn differing(
    old: &Params,
    new: &Params,
    [old_defaults, new_defaults]: [Option<&Params>; 2],
    list_alike: bool,
) -> Vec<(Text, Option<Text>, Option<Text>)> {
    let mut values: BTreeMap<&str, ([Option<&str>; 2], bool)> = BTreeMap::new();
    for (side, params, written) in
        [(0, old_defaults, false), (1, new_defaults, false), (0, Some(old), true), (1, Some(new), true)]
    {
        for (name, value) in params.into_iter().flat_map(Params::iter) {
            let entry = values.entry(name).or_default();
            entry.0[side] = Some(value);
            entry.1 |= written;
        }
    }
    let differs = |&([before, after], written): &([Option<&str>; 2], bool)| {
        before != after && (written || list_alike || (before.is_some() && after.is_some()))
    };
    let changed = values.into_iter().filter(|(_, entry)| differs(entry));
    changed.map(|(name, ([before, after], _))| (name.into(), before.map(Text::from), after.map(Text::from))).collect()
}

/// Physical wires have no direction, so a save may turn them round.
fn undirected(wire: Wire) -> Wire {
    if wire.from.kind.is_physical() && wire.to < wire.from { Wire { from: wire.to, to: wire.from } } else { wire }
}

fn wires_only_in(tree: &ApolomTree, other: &ApolomTree, twins: &[Option<BlockId>]) -> impl Iterator<Item = Wire> {
    let theirs: HashSet<_> = other.wires().map(undirected).collect();
    let translate = |port: Port| Some(Port { block: twins[port.block.index()]?, ..port });
    let shared = |wire: &Wire| match (translate(wire.from), translate(wire.to)) {
        (Some(from), Some(to)) => theirs.contains(&undirected(Wire { from, to })),
        _ => false,
    };
    let mut only: Vec<_> = tree.wires().filter(|wire| !shared(wire)).collect();
    only.sort_unstable();
    only.into_iter()
}
