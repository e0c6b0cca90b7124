//! The differences between two trees.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::matching::Matching;
use crate::{ApolomTree, BlockId, Params, Port, Text, Weight, Wire};

/// One difference. A pair of ids is the same block in the old tree and in the new.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Added(BlockId),
    Removed(BlockId),
    Renamed(BlockId, BlockId),
    /// The block moved to another subsystem.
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
            Self::Added(_)
            | Self::Removed(_)
            | Self::Renamed(..)
            | Self::Moved(..)
            | Self::Retyped(..)
            | Self::SignalName { .. }
            | Self::Connected(_)
            | Self::Disconnected(_)
            | Self::Solver { .. } => Weight::Design,
        }
    }
}

pub struct Diff {
    pub changes: Vec<Change>,
    matching: Matching,
}

impl Diff {
    /// The block of the new tree that a block of the old one became. `None` if it was removed, or is a junction.
    pub fn successor(&self, old: BlockId) -> Option<BlockId> {
        self.matching.to_new[old.index()]
    }

    /// The block of the old tree that a block of the new one was. `None` if it was added, or is a junction.
    pub fn predecessor(&self, new: BlockId) -> Option<BlockId> {
        self.matching.to_old[new.index()]
    }
}

pub fn diff(old: &ApolomTree, new: &ApolomTree) -> Diff {
    let matching = Matching::new(old, new);
    let mut comparer = TreeComparer { old, new, matching: &matching, changes: Vec::new() };
    comparer.compare_solvers();
    comparer.compare_blocks();
    comparer.compare_wires();
    comparer.compare_opaque_parts();
    Diff { changes: comparer.changes, matching }
}

struct TreeComparer<'a> {
    old: &'a ApolomTree,
    new: &'a ApolomTree,
    matching: &'a Matching,
    changes: Vec<Change>,
}

impl TreeComparer<'_> {
    fn compare_solvers(&mut self) {
        let mut pairs = ParamPairs::default();
        pairs.add_written(&self.old.solver, &self.new.solver);
        for (name, pair) in pairs.differing() {
            let before = pair.before.map(Text::from);
            let after = pair.after.map(Text::from);
            self.changes.push(Change::Solver { name: name.into(), before, after });
        }
    }

    fn compare_blocks(&mut self) {
        for old_block in self.old.blocks_but_junctions() {
            if self.matching.to_new[old_block.index()].is_none() {
                self.changes.push(Change::Removed(old_block));
            }
        }
        let has_same_defaults = self.old.defaults == self.new.defaults;
        for new_block in std::iter::once(BlockId::ROOT).chain(self.new.blocks_but_junctions()) {
            let Some(old_block) = self.matching.to_old[new_block.index()] else {
                self.changes.push(Change::Added(new_block));
                continue;
            };
            if new_block != BlockId::ROOT {
                self.compare_identity(old_block, new_block);
                self.compare_signal_names(old_block, new_block);
            }
            if !has_same_defaults || self.old[old_block].params != self.new[new_block].params {
                self.compare_params(old_block, new_block);
            }
        }
    }

    fn compare_identity(&mut self, old_block: BlockId, new_block: BlockId) {
        let before = &self.old[old_block];
        let after = &self.new[new_block];
        let expected_parent = self.matching.to_new[self.old.system_of(old_block).index()];
        if expected_parent != Some(self.new.system_of(new_block)) {
            self.changes.push(Change::Moved(old_block, new_block));
        } else if before.label() != after.label() {
            self.changes.push(Change::Renamed(old_block, new_block));
        }
        if before.kind != after.kind {
            self.changes.push(Change::Retyped(old_block, new_block));
        }
        if before.bounds != after.bounds || before.facing != after.facing {
            self.changes.push(Change::Repositioned(old_block, new_block));
        }
    }

    fn compare_signal_names(&mut self, old_block: BlockId, new_block: BlockId) {
        let old_names = &self.old[old_block].signal_names;
        let new_names = &self.new[new_block].signal_names;
        if old_names == new_names {
            return;
        }
        let outputs: BTreeSet<_> = old_names.iter().chain(new_names).map(|&(output, _)| output).collect();
        for output in outputs {
            let before = self.old[old_block].signal_name(output).map(Text::from);
            let after = self.new[new_block].signal_name(output).map(Text::from);
            if before != after {
                self.changes.push(Change::SignalName { blocks: (old_block, new_block), output, before, after });
            }
        }
    }

    fn compare_params(&mut self, old_block: BlockId, new_block: BlockId) {
        let Self { old, new, .. } = *self;
        let mut pairs = ParamPairs::default();
        pairs.add_defaults(old.defaults.get(&old[old_block].kind), new.defaults.get(&new[new_block].kind));
        pairs.add_written(&old[old_block].params, &new[new_block].params);
        // A copy lists the defaults of a dumper's blocks only once it has been saved again.
        let should_list_same_defaults = old.release == new.release
            && old[old_block].kind == new[new_block].kind
            && new.enclosing_dumper(new_block).is_none();
        for (name, pair) in pairs.differing() {
            // A default that only one file lists is no change, since the other leaves it to its release.
            if pair.is_default_of_one_file() && !should_list_same_defaults {
                continue;
            }
            self.changes.push(Change::Param {
                blocks: (old_block, new_block),
                name: name.into(),
                before: pair.before.map(Text::from),
                after: pair.after.map(Text::from),
                weight: new.weight(new_block, name),
            });
        }
    }

    fn compare_wires(&mut self) {
        self.changes.extend(wires_only_in(self.old, self.new, &self.matching.to_new).map(Change::Disconnected));
        self.changes.extend(wires_only_in(self.new, self.old, &self.matching.to_old).map(Change::Connected));
    }

    fn compare_opaque_parts(&mut self) {
        let names: BTreeSet<_> = self.old.opaque.keys().chain(self.new.opaque.keys()).collect();
        for name in names {
            let before = self.old.opaque.get(name);
            let after = self.new.opaque.get(name);
            if before != after {
                self.changes.push(Change::Opaque {
                    name: name.clone(),
                    was_there: before.is_some(),
                    is_there: after.is_some(),
                    weight: (self.new.weigh)("", name),
                });
            }
        }
    }
}

/// One parameter's value in the old tree and in the new.
#[derive(Default)]
struct ParamPair<'a> {
    before: Option<&'a str>,
    after: Option<&'a str>,
    /// At least one of the two is written on its block, and is no default.
    is_written: bool,
}

impl ParamPair<'_> {
    fn is_default_of_one_file(&self) -> bool {
        !self.is_written && (self.before.is_none() || self.after.is_none())
    }
}

/// The pairs by parameter name. A value that is added later replaces an earlier one.
#[derive(Default)]
struct ParamPairs<'a>(BTreeMap<&'a str, ParamPair<'a>>);

impl<'a> ParamPairs<'a> {
    fn add_defaults(&mut self, old: Option<&'a Params>, new: Option<&'a Params>) {
        for (name, value) in old.into_iter().flat_map(Params::iter) {
            self.0.entry(name).or_default().before = Some(value);
        }
        for (name, value) in new.into_iter().flat_map(Params::iter) {
            self.0.entry(name).or_default().after = Some(value);
        }
    }

    fn add_written(&mut self, old: &'a Params, new: &'a Params) {
        for (name, value) in old.iter() {
            let pair = self.0.entry(name).or_default();
            pair.before = Some(value);
            pair.is_written = true;
        }
        for (name, value) in new.iter() {
            let pair = self.0.entry(name).or_default();
            pair.after = Some(value);
            pair.is_written = true;
        }
    }

    fn differing(self) -> impl Iterator<Item = (&'a str, ParamPair<'a>)> {
        self.0.into_iter().filter(|(_, pair)| pair.before != pair.after)
    }
}

/// A physical wire with its ends in a fixed order, since a save may swap them. Other wires are unchanged.
fn undirected(wire: Wire) -> Wire {
    if wire.from.kind.is_physical() && wire.to < wire.from { Wire { from: wire.to, to: wire.from } } else { wire }
}

/// The wires of `tree` that `other` lacks. `counterparts` gives the block of `other` for each block of `tree`.
fn wires_only_in(
    tree: &ApolomTree,
    other: &ApolomTree,
    counterparts: &[Option<BlockId>],
) -> impl Iterator<Item = Wire> {
    let other_wires: HashSet<_> = other.wires().map(undirected).collect();
    let translate = |port: Port| Some(Port { block: counterparts[port.block.index()]?, ..port });
    let is_in_other = |wire: &Wire| match (translate(wire.from), translate(wire.to)) {
        (Some(from), Some(to)) => other_wires.contains(&undirected(Wire { from, to })),
        _ => false,
    };
    let mut unmatched: Vec<_> = tree.wires().filter(|wire| !is_in_other(wire)).collect();
    unmatched.sort_unstable();
    unmatched.into_iter()
}
