//! The subsystems that changed, drawn before and after.

use std::collections::BTreeMap;

use apolom_model::{BlockId, Change, Diff, Port};
use apolom_report::diff::ChangedSystem;
use apolom_report::html::{Diagram, Drawing, Mark};

use super::side::Side;
use super::versions::{Version, Versions};

const MOST_SUBSYSTEMS: usize = 24;

/// Each subsystem with a change. Those past the limit have no drawings.
pub fn drawings(changes: &[&Change], sides: Versions<&Side>, diff: &Diff) -> Vec<ChangedSystem> {
    let trees = sides.map(Side::design);
    let mut diagrams = sides.map(diagram_of);
    let mut systems_by_path = BTreeMap::new();
    for highlight in changes.iter().flat_map(|change| highlights(change)) {
        let Highlight { version, block, .. } = highlight;
        let Some(diagram) = &mut diagrams[version] else { continue };
        if block == BlockId::ROOT {
            continue;
        }
        highlight.add_to(diagram);

        let system = trees[version].system_of(block);
        let in_both = match version {
            Version::Old => Versions { old: Some(system), new: diff.successor(system) },
            Version::New => Versions { old: diff.predecessor(system), new: Some(system) },
        };
        let path = match in_both.new {
            Some(new_system) => trees.new.path(new_system),
            None => trees.old.path(system),
        };
        systems_by_path.insert(path, in_both);
    }
    let changed_system = |(place, (path, system)): (usize, (String, Versions<Option<BlockId>>))| {
        let is_drawn = place < MOST_SUBSYSTEMS;
        let drawings = is_drawn.then(|| [draw(&diagrams.old, system.old), draw(&diagrams.new, system.new)]);
        ChangedSystem { path, drawings }
    };
    systems_by_path.into_iter().enumerate().map(changed_system).collect()
}

fn diagram_of(side: &Side) -> Option<Diagram<'_>> {
    let document = side.document.as_ref()?;
    Some(Diagram::new(side.design(), document.dialect()))
}

fn draw(diagram: &Option<Diagram>, system: Option<BlockId>) -> Option<Drawing> {
    Some(diagram.as_ref()?.with_close_ups(system?))
}

/// A mark in one of the two drawings.
struct Highlight {
    version: Version,
    block: BlockId,
    /// If set, the mark is on the line into this port of the block.
    input: Option<Port>,
    mark: Mark,
}

impl Highlight {
    fn on_block(version: Version, block: BlockId, mark: Mark) -> Self {
        Self { version, block, input: None, mark }
    }

    fn on_line(version: Version, input: Port, mark: Mark) -> Self {
        Self { version, block: input.block, input: Some(input), mark }
    }

    /// Puts the mark in the diagram, and marks the subsystems around it as changed.
    fn add_to(&self, diagram: &mut Diagram) {
        match self.input {
            Some(input) => diagram.lines.insert(input, self.mark),
            None => diagram.blocks.insert(self.block, self.mark),
        };
        for system in diagram.tree.ancestors(self.block) {
            diagram.blocks.entry(system).or_insert(Mark::Changed);
        }
    }
}

fn highlights(change: &Change) -> Vec<Highlight> {
    match *change {
        Change::Added(block) => vec![Highlight::on_block(Version::New, block, Mark::Added)],
        Change::Removed(block) => vec![Highlight::on_block(Version::Old, block, Mark::Removed)],
        Change::Connected(wire) => vec![Highlight::on_line(Version::New, wire.to, Mark::Added)],
        Change::Disconnected(wire) => vec![Highlight::on_line(Version::Old, wire.to, Mark::Removed)],
        Change::Renamed(old, new)
        | Change::Moved(old, new)
        | Change::Retyped(old, new)
        | Change::Repositioned(old, new)
        | Change::Param { blocks: (old, new), .. }
        | Change::SignalName { blocks: (old, new), .. } => vec![
            Highlight::on_block(Version::Old, old, Mark::Changed),
            Highlight::on_block(Version::New, new, Mark::Changed),
        ],
        Change::Solver { .. } | Change::Opaque { .. } => Vec::new(),
    }
}
