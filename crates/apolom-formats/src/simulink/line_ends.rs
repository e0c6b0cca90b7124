//! The ends of lines: which ports they name, and where they are drawn.

use apolom_model::{ApolomTree, BlockId, Point, Port, PortKind, Text};
use foldhash::HashMap;

use super::ports;
use crate::syntax::Node;

/// Lines start this far outside their block.
const PORT_STUB: i32 = 5;

/// The parameters that name one end of a line: by SID in most XML, and otherwise by block name.
pub struct EndKeys {
    pub sid_and_port: &'static str,
    pub block_name: &'static str,
    pub port: &'static str,
    /// The kind of a port that is given only by its number.
    usual_kind: PortKind,
}

pub const SOURCE: EndKeys =
    EndKeys { sid_and_port: "Src", block_name: "SrcBlock", port: "SrcPort", usual_kind: PortKind::Out };
pub const TARGET: EndKeys =
    EndKeys { sid_and_port: "Dst", block_name: "DstBlock", port: "DstPort", usual_kind: PortKind::In };

/// Finds the ports that the lines of one system name.
pub struct PortFinder {
    by_sid: HashMap<Text, BlockId>,
    by_name: HashMap<Text, BlockId>,
}

impl PortFinder {
    pub fn new(tree: &ApolomTree, system: BlockId) -> Self {
        let blocks = || tree.children(system).iter().copied();
        Self {
            by_sid: blocks().filter_map(|block| Some((tree[block].id.clone()?, block))).collect(),
            by_name: blocks().map(|block| (tree[block].name.clone(), block)).collect(),
        }
    }

    /// The port that a line or branch starts at. `None` if it names none, or names a block that is not in the system.
    pub fn source(&self, segment: Node) -> Option<Port> {
        self.find(segment, &SOURCE)
    }

    /// The port that a line or branch ends at. `None` if it names none, or names a block that is not in the system.
    pub fn target(&self, segment: Node) -> Option<Port> {
        self.find(segment, &TARGET)
    }

    fn find(&self, segment: Node, keys: &EndKeys) -> Option<Port> {
        let port_of = |block: BlockId, port: &str| {
            let (kind, index) = ports::parse(port, keys.usual_kind);
            block.port(kind, index)
        };
        if let Some(end) = segment.param(keys.sid_and_port) {
            let (sid, port) = end.rsplit_once('#')?;
            return Some(port_of(*self.by_sid.get(sid)?, port));
        }
        let name = segment.param(keys.block_name)?;
        let block = *self.by_name.get(&*name)?;
        Some(port_of(block, &segment.param(keys.port).unwrap_or_default()))
    }
}

/// A line and all its branches.
pub fn segments(line: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(line).chain(line.descendants().filter(|node| node.is("Branch")))
}

/// Where a line's own points start or end: [`PORT_STUB`] outside the port.
pub fn stub_end(tree: &ApolomTree, port: Port) -> Point {
    let (point, side) = tree[port.block].port_position(port);
    point.moved(side.step(PORT_STUB))
}
