//! What to offer in place of a signal that cannot be tapped.

use std::collections::VecDeque;

use apolom_model::{ApolomTree, BlockId, FileKind, Port, PortKind, Role, Seal};
use foldhash::HashSet;

use crate::hazard::Refusal;
use crate::safety::Safety;

/// How many outputs the search for a safe neighbour looks at.
const NEIGHBOURS_SEARCHED: usize = 200;

impl Safety<'_> {
    /// The safe output that best stands in for a refused one: downstream if there is one, since that is where a
    /// Merge or a sealed subsystem delivers its result.
    pub fn nearest_safe(&self, refused: Port, refusal: Refusal) -> Option<Port> {
        if matches!(refusal, Refusal::File(FileKind::Library | FileKind::SharedSubsystem)) {
            return None;
        }
        let start = if let Refusal::FeedsMerge(block) | Refusal::Sealed(block, Seal::Generated) = refusal {
            block.output(1)
        } else {
            refused
        };
        // The refused signal's own way out comes first, since a chart has several outputs.
        let is_sealed = matches!(refusal, Refusal::Sealed(_, Seal::Generated));
        let own_way_out = if is_sealed { self.search_safe(refused, outputs_downstream) } else { None };
        own_way_out
            .or_else(|| self.search_safe(start, outputs_downstream))
            .or_else(|| self.search_safe(start, outputs_around))
    }

    /// The nearest safe output to `start`, breadth first. `None` if the first [`NEIGHBOURS_SEARCHED`] have none.
    fn search_safe(&self, start: Port, neighbours: fn(&ApolomTree, Port) -> Vec<Port>) -> Option<Port> {
        let mut queue = VecDeque::from([start]);
        let mut seen = HashSet::from_iter([start]);
        for _ in 0..NEIGHBOURS_SEARCHED {
            let port = queue.pop_front()?;
            let exists = port.index <= self.tree[port.block].ports.get(port.kind);
            if exists && self.assess(port, None).is_ok() {
                return Some(port);
            }
            for neighbour in neighbours(self.tree, port) {
                if neighbour.block != BlockId::ROOT && seen.insert(neighbour) {
                    queue.push_back(neighbour);
                }
            }
        }
        None
    }
}

/// The outputs of the blocks that `output` feeds. An Outport leads to its port on the outside of its subsystem.
fn outputs_downstream(tree: &ApolomTree, output: Port) -> Vec<Port> {
    let mut outputs = Vec::new();
    for wire in tree.wires_from(output.block).filter(|wire| wire.from == output) {
        let consumer = wire.to.block;
        let system = tree.system_of(consumer);
        if let Role::Output { port, .. } = tree[consumer].role
            && system != BlockId::ROOT
        {
            outputs.push(system.output(port));
        } else {
            outputs.extend(tree.ports(consumer, PortKind::Out));
        }
    }
    outputs
}

/// The outputs of the same block, those that feed it, those of its subsystem, and those downstream.
fn outputs_around(tree: &ApolomTree, output: Port) -> Vec<Port> {
    let mut outputs: Vec<_> = tree.ports(output.block, PortKind::Out).collect();
    outputs.extend(tree.wires_into(output.block).map(|wire| wire.from));
    outputs.extend(tree.ports(tree.system_of(output.block), PortKind::Out));
    outputs.extend(outputs_downstream(tree, output));
    outputs
}
