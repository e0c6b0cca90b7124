//! Reading systems, blocks and lines.

use std::borrow::Cow;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, Block, BlockId, Facing, Point, Port, PortKind, Rect, Stroke, Text, Wire};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Located, Origin, Outline, follow, in_part, meaning, nested, ports};
use crate::Detail;
use crate::package::damaged;
use crate::syntax::Node;

/// Lines start this far outside their block.
const PORT_STUB: i32 = 5;

/// Fills the tree, and returns where the text of each block is.
pub(super) fn systems(outline: Outline, tree: &mut ApolomTree, detail: Detail) -> Result<Vec<Origin>> {
    let mut reader = Reader { outline, tree, detail, origins: vec![Origin::default()], visited: HashSet::default() };
    let mut found = Vec::new();
    reader.find_blocks(0, outline.root_system, 0, &mut found)?;
    let read = |&(_, text): &(usize, Located)| {
        let mut block =
            read_block(text.node, detail).map_err(|error| in_part(error, &outline.package.parts[text.part].name))?;
        meaning::of_block(&mut block, text.node, reader.tree, text.node.first("System").is_some());
        Ok(block)
    };
    let mut ids = vec![BlockId::ROOT];
    for (block, (parent, _)) in found.par_iter().map(read).collect::<Vec<Result<_>>>().into_iter().zip(&found) {
        ids.push(reader.tree.add(ids[*parent], block?));
    }
    for owner in ids {
        if let Some(system) = reader.origins[owner.index()].system {
            reader.lines(owner, outline.parts.get(Some(system))?);
        }
    }
    Ok(reader.origins)
}

struct Reader<'a> {
    outline: Outline<'a>,
    tree: &'a mut ApolomTree,
    detail: Detail,
    origins: Vec<Origin>,
    visited: HashSet<super::Place>,
}

impl<'a> Reader<'a> {
    /// Lists the text of every block with its parent's index, in the order that the tree will have.
    fn find_blocks(
        &mut self,
        owner: usize,
        system: Located<'a>,
        depth: usize,
        found: &mut Vec<(usize, Located<'a>)>,
    ) -> Result<()> {
        let part_name = &self.outline.package.parts[system.part].name;
        if !self.visited.insert(system.place()) {
            return damaged(format!("two subsystems share the part {part_name}")).into();
        }
        if depth > ApolomTree::MAX_DEPTH {
            let message = format!("subsystems nest deeper than the limit of {} levels", ApolomTree::MAX_DEPTH);
            return Diagnostic::error(message).help("flatten the hierarchy").into();
        }
        self.origins[owner].system = Some(system.place());
        for node in system.node.all("Block") {
            found.push((owner, system.at(node)));
            self.origins.push(Origin { block: Some(system.at(node).place()), system: None });
            if let Some(inner) = node.first("System") {
                let inner = follow(self.outline.package, self.outline.parts, system.at(inner))?;
                self.find_blocks(found.len(), inner, depth + 1, found)?;
            }
        }
        Ok(())
    }

    fn lines(&mut self, owner: BlockId, system: Located) {
        let ends = Ends::new(self.tree, owner);
        for line in system.node.all("Line") {
            self.line(line, &ends);
        }
        if self.detail == Detail::Everything {
            let mut strokes = Vec::new();
            system.node.all("Line").for_each(|line| trace(self.tree, &ends, line, None, None, &mut strokes));
            self.tree[owner].strokes = strokes;
            nested::read_system(system.node, &mut self.tree[owner].params);
        }
    }

    fn line(&mut self, line: Node, ends: &Ends) {
        let segments = || [line].into_iter().chain(line.descendants().filter(|node| node.is("Branch")));
        let source = ends.source(line);
        let first = source.or_else(|| segments().find_map(|part| ends.source(part).or_else(|| ends.target(part))));
        if first.is_some_and(|port| port.kind.is_physical()) {
            // A physical line has no direction: its ends are one net, kept here as a chain in a fixed order.
            let mut net: Vec<_> =
                segments().flat_map(|part| [ends.source(part), ends.target(part)]).flatten().collect();
            net.sort_by(|a, b| (&self.tree[a.block].name, a).cmp(&(&self.tree[b.block].name, b)));
            net.dedup();
            net.windows(2).for_each(|pair| self.tree.connect(Wire { from: pair[0], to: pair[1] }));
            return;
        }
        let Some(from) = source else { return };
        let block = &mut self.tree[from.block];
        block.ports.raise(from.kind, from.index);
        if let Some(name) = line.param("Name").filter(|name| is_own_name(name))
            && from.kind == PortKind::Out
            && block.signal_name(from.index).is_none()
        {
            block.signal_names.push((from.index, name.into()));
        }
        segments().filter_map(|part| ends.target(part)).for_each(|to| self.tree.connect(Wire { from, to }));
    }
}

/// A label in angle brackets only shows a name that comes from upstream.
fn is_own_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('<')
}

/// Finds the ports that the lines of one system name: by SID in most XML, and otherwise by block name.
pub(super) struct Ends {
    by_sid: HashMap<Text, BlockId>,
    by_name: HashMap<Text, BlockId>,
}

impl Ends {
    pub fn new(tree: &ApolomTree, system: BlockId) -> Self {
        let blocks = || tree.children(system).iter().copied();
        Self {
            by_sid: blocks().filter_map(|block| Some((tree[block].id.clone()?, block))).collect(),
            by_name: blocks().map(|block| (tree[block].name.clone(), block)).collect(),
        }
    }

    pub fn source(&self, segment: Node) -> Option<Port> {
        self.find(segment, ["Src", "SrcBlock", "SrcPort"], PortKind::Out)
    }

    pub fn target(&self, segment: Node) -> Option<Port> {
        self.find(segment, ["Dst", "DstBlock", "DstPort"], PortKind::In)
    }

    fn find(&self, segment: Node, [both, block, port]: [&str; 3], bare: PortKind) -> Option<Port> {
        let resolve = |block: &BlockId, port: &str| {
            let (kind, index) = ports::parse(port, bare);
            block.port(kind, index)
        };
        match segment.param(both) {
            Some(end) => end.rsplit_once('#').and_then(|(sid, port)| Some(resolve(self.by_sid.get(sid)?, port))),
            None => Some(resolve(self.by_name.get(&*segment.param(block)?)?, &segment.param(port).unwrap_or_default())),
        }
    }
}

/// Where a line meets a port.
pub(super) fn line_end(tree: &ApolomTree, port: Port) -> Point {
    let (point, side) = tree[port.block].port_position(port);
    point.moved(side.step(PORT_STUB))
}

fn trace(
    tree: &ApolomTree,
    ends: &Ends,
    segment: Node,
    source: Option<Port>,
    from: Option<Point>,
    out: &mut Vec<Stroke>,
) {
    let own_source = ends.source(segment);
    let mut points = Vec::from_iter(own_source.map(|port| tree[port.block].port_position(port).0));
    let mut at = own_source.map(|port| line_end(tree, port)).or(from);
    points.extend(at);
    for step in ports::points(&segment.param("Points").unwrap_or_default()) {
        // A line with no source starts at an absolute position.
        at = Some(at.unwrap_or_default().moved(step));
        points.extend(at);
    }
    let target = ends.target(segment);
    points.extend(target.map(|port| tree[port.block].port_position(port).0));
    if own_source.is_some() && target.is_none() {
        // A physical branch may run from its own port back to the fork.
        points.extend(from);
    }
    let source = source.or(own_source);
    out.push(Stroke { source, target, points });
    segment.all("Branch").for_each(|branch| trace(tree, ends, branch, source, at, out));
}

fn read_block(node: Node, detail: Detail) -> std::result::Result<Block, Diagnostic> {
    let mut block = Block::default();
    let (mut rotation, mut mirrored, mut has_name) = (0, false, false);
    let mut take = |block: &mut Block, key: Cow<str>, value: Cow<str>| match &*key {
        "BlockType" => block.kind = value.into(),
        "Name" => (block.name, has_name) = (value.into(), true),
        "SID" => block.id = Some(value.into()),
        "Ports" => block.ports = ports::counts_from_vector(&value),
        "Position" => {
            if let [a, b] = ports::points(&value)[..] {
                block.bounds = Rect::spanning(a, b);
            }
        }
        "BlockRotation" => rotation = value.parse::<i32>().unwrap_or(0).rem_euclid(360) / 90,
        "BlockMirror" => mirrored = value == "on",
        "Orientation" => {
            rotation = ["right", "down", "left", "up"].iter().position(|&way| value == way).unwrap_or(0) as i32
        }
        _ => block.params.push(key, value),
    };
    node.attributes().into_iter().for_each(|(key, value)| take(&mut block, key, value));
    for child in node.children() {
        match child.tag() {
            _ if child.is_param() => take(&mut block, child.key(), nested::value(child)),
            "PortCounts" => block.ports = ports::counts_from_element(child),
            "InstanceData" => child.params().for_each(|(key, value)| block.params.push(key, value)),
            "Port" => read_signal_name(child, &mut block),
            "PortProperties" => child.all("Port").for_each(|port| read_signal_name(port, &mut block)),
            _ => {}
        }
    }
    if block.kind.is_empty() || !has_name {
        return Err(node.damaged("a block has no type or no name"));
    }
    let facing = [Facing::Right, Facing::Down, Facing::Left, Facing::Up][rotation as usize];
    block.facing = if mirrored { facing.opposite() } else { facing };
    if detail == Detail::Everything {
        nested::read_block(node, &mut block.params);
    }
    Ok(block)
}

fn read_signal_name(port: Node, block: &mut Block) {
    let is_output = port.attribute("Type").is_none_or(|side| side == "out");
    let index = port.attribute("Index").or_else(|| port.param("PortNumber")).and_then(|index| index.parse().ok());
    if let (true, Some(index), Some(name)) = (is_output, index, port.param("Name").filter(|name| is_own_name(name))) {
        block.signal_names.push((index, name.into()));
    }
}
