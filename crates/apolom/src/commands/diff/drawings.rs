//! The subsystems that changed, drawn before and after.

use std::collections::BTreeMap;

use apolom_model::{BlockId, Change, Diff};
use apolom_report::html::{Diagram, Mark, Markup};

use super::Side;

const MOST_SUBSYSTEMS: usize = 12;

pub fn drawings(changes: &[&Change], sides: [&Side; 2], diff: &Diff) -> Vec<(String, [Option<Markup>; 2])> {
    let (trees, mut systems) = (sides.map(Side::design), BTreeMap::new());
    let mut diagrams = sides.map(|side| Some(Diagram::new(side.design(), side.document.as_ref()?.dialect())));
    for change in changes {
        let marks = match **change {
            Change::Added(block) => vec![(1, block, None, Mark::Added)],
            Change::Removed(block) => vec![(0, block, None, Mark::Removed)],
            Change::Connected(wire) => vec![(1, wire.to.block, Some(wire.to), Mark::Added)],
            Change::Disconnected(wire) => vec![(0, wire.to.block, Some(wire.to), Mark::Removed)],
            Change::Renamed(was, is)
            | Change::Moved(was, is)
            | Change::Retyped(was, is)
            | Change::Repositioned(was, is)
            | Change::Param { blocks: (was, is), .. }
            | Change::SignalName { blocks: (was, is), .. } => {
                vec![(0, was, None, Mark::Changed), (1, is, None, Mark::Changed)]
            }
            Change::Solver { .. } | Change::Opaque { .. } => Vec::new(),
        };
        for (side, block, input, mark) in marks.into_iter().filter(|mark| mark.1 != BlockId::ROOT) {
            let (Some(diagram), system) = (&mut diagrams[side], trees[side].system_of(block)) else { continue };
            match input {
                Some(input) => diagram.lines.insert(input, mark),
                None => diagram.blocks.insert(block, mark),
            };
            trees[side].ancestors(block).for_each(|outer| _ = diagram.blocks.entry(outer).or_insert(Mark::Changed));
            let pair = if side == 0 {
                [Some(system), diff.successor(system)]
            } else {
                [diff.predecessor(system), Some(system)]
            };
            systems.insert(pair[1].map_or_else(|| trees[0].path(system), |now| trees[1].path(now)), pair);
        }
    }
    let draw =
        |pair: [Option<BlockId>; 2]| [0, 1].map(|side| Some(diagrams[side].as_ref()?.to_svg(pair[side]?, false)));
    systems.into_iter().take(MOST_SUBSYSTEMS).map(|(path, pair)| (path, draw(pair))).collect()
}
