//! From links to wires. Splits stay as blocks, since Xcos counts them, but wires pass straight through.

use std::collections::BTreeMap;

use apolom_model::{ApolomTree, BlockId, Point, Port, PortKind, Stroke, Wire};
use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::names;
use super::sheet::{Link, LinkEnds, Sheet, coordinate, property};
use crate::detail::Detail;

/// `blocks` has the block of each cell of the sheet, and `owner` is the system that they are in.
pub fn read(sheet: &Sheet, owner: BlockId, blocks: &[BlockId], tree: &mut ApolomTree, detail: Detail) {
    let nets = Nets::of(sheet, blocks);
    let source_by_net = nets.connect_all(tree);
    for link in &sheet.links {
        let source = link.ends.sockets().next().and_then(|socket| source_by_net.get(&nets.net_of(socket)).copied());
        if let Some(source) = source
            && source.kind == PortKind::Out
            && tree[source.block].signal_name(source.index).is_none()
            && let Some(name) = names::label(sheet, link.node)
        {
            tree[source.block].signal_names.push((source.index, name.into()));
        }
        if detail == Detail::Everything
            && let Some(stroke) = nets.stroke(link, source, tree)
        {
            tree[owner].strokes.push(stroke);
        }
    }
}

/// The sockets of a sheet, grouped into nets: those that links and splits join.
struct Nets<'a> {
    sheet: &'a Sheet<'a>,
    blocks: &'a [BlockId],
    joined: UnionFind<usize>,
}

impl<'a> Nets<'a> {
    fn of(sheet: &'a Sheet<'a>, blocks: &'a [BlockId]) -> Self {
        let mut nets = Self { sheet, blocks, joined: UnionFind::new(sheet.sockets.len()) };
        for link in &sheet.links {
            if let LinkEnds { source: Some(source), target: Some(target) } = link.ends {
                nets.joined.union(nets.representative(source), nets.representative(target));
            }
        }
        nets
    }

    fn is_on_split(&self, socket: usize) -> bool {
        self.sheet.cell_of(socket).is_split()
    }

    /// The first socket of a split stands for all of them.
    fn representative(&self, socket: usize) -> usize {
        if self.is_on_split(socket) { self.sheet.cell_of(socket).sockets[0] } else { socket }
    }

    fn net_of(&self, socket: usize) -> usize {
        self.joined.find(self.representative(socket))
    }

    fn port(&self, socket: usize) -> Port {
        let socket = &self.sheet.sockets[socket];
        self.blocks[socket.cell].port(socket.kind, socket.index)
    }

    /// Wires the source of each net to its other ports on real blocks, and returns the sources by net.
    fn connect_all(&self, tree: &mut ApolomTree) -> HashMap<usize, Port> {
        let sheet = self.sheet;
        let mut sockets_by_net = BTreeMap::<usize, Vec<usize>>::new();
        for socket in (0..sheet.sockets.len()).filter(|&socket| !self.is_on_split(socket)) {
            sockets_by_net.entry(self.net_of(socket)).or_default().push(socket);
        }
        let mut source_by_net = HashMap::default();
        for (net, mut sockets) in sockets_by_net {
            // Inputs come last. A physical net has no direction, so ids decide which port is its source.
            sockets.sort_by_key(|&socket| {
                (sheet.sockets[socket].is_input(), &sheet.cell_of(socket).id, self.port(socket))
            });
            if sheet.sockets[sockets[0]].is_input() {
                continue;
            }
            let from = self.port(sockets[0]);
            for &socket in &sockets[1..] {
                tree.connect(Wire { from, to: self.port(socket) });
            }
            source_by_net.insert(net, from);
        }
        source_by_net
    }

    /// The stroke that draws a link. `None` if the link has a loose end.
    fn stroke(&self, link: &Link, source: Option<Port>, tree: &ApolomTree) -> Option<Stroke> {
        let from = link.ends.source?;
        let to = link.ends.target?;
        let mut points = vec![self.position(from, tree)];
        points.extend(bends(link));
        points.push(self.position(to, tree));
        let target = if self.is_on_split(to) { None } else { Some(self.port(to)) };
        Some(Stroke { source, target, points })
    }

    fn position(&self, socket: usize, tree: &ApolomTree) -> Point {
        let port = self.port(socket);
        let block = &tree[port.block];
        if self.is_on_split(socket) { block.bounds.centre() } else { block.port_position(port).0 }
    }
}

/// A link's bends, in order from its source to its target.
fn bends(link: &Link) -> Vec<Point> {
    let Some(points) = link.node.first("mxGeometry").and_then(|geometry| property(geometry, "points")) else {
        return Vec::new();
    };
    let mut bends: Vec<_> =
        points.sections().map(|bend| Point::from_floats(coordinate(bend, "x"), coordinate(bend, "y"))).collect();
    if link.is_reversed {
        bends.reverse();
    }
    bends
}
