//! Reading lines, as wires and as the strokes that draw them.

use apolom_model::{ApolomTree, BlockId, Point, Port, PortKind, Stroke, Wire};

use super::line_ends::{PortFinder, segments, stub_end};
use super::parts::{Origin, ParsedParts};
use super::{nested, ports};
use crate::detail::Detail;
use crate::syntax::Node;

/// Reads what each system holds beside its blocks, which are in the tree already.
pub fn read(parts: &ParsedParts, origins: &[Origin], tree: &mut ApolomTree, detail: Detail) {
    let owners: Vec<_> = [BlockId::ROOT].into_iter().chain(tree.blocks()).collect();
    for owner in owners {
        if let Some(place) = origins[owner.index()].system
            && let Some(system) = parts.node_at(place)
        {
            read_system(owner, system.node, tree, detail);
        }
    }
}

fn read_system(owner: BlockId, system: Node, tree: &mut ApolomTree, detail: Detail) {
    let finder = PortFinder::new(tree, owner);
    for line in system.all("Line") {
        connect_line(line, &finder, tree);
    }
    if detail == Detail::Everything {
        let mut tracer = StrokeTracer { tree, finder: &finder, strokes: Vec::new() };
        for line in system.all("Line") {
            tracer.trace(line, None, None);
        }
        tree[owner].strokes = tracer.strokes;
        nested::read_system(system, &mut tree[owner].params);
    }
}

fn connect_line(line: Node, finder: &PortFinder, tree: &mut ApolomTree) {
    let source = finder.source(line);
    let either_end = |segment| finder.source(segment).or_else(|| finder.target(segment));
    let first_port = source.or_else(|| segments(line).find_map(either_end));
    if first_port.is_some_and(|port| port.kind.is_physical()) {
        connect_physical_line(line, finder, tree);
    } else if let Some(source) = source {
        connect_signal_line(line, source, finder, tree);
    }
}

/// A physical line has no direction: its ends are one net, kept here as a chain in a fixed order.
fn connect_physical_line(line: Node, finder: &PortFinder, tree: &mut ApolomTree) {
    let mut net = Vec::new();
    for segment in segments(line) {
        net.extend(finder.source(segment));
        net.extend(finder.target(segment));
    }
    net.sort_by_key(|&port| (&tree[port.block].name, port));
    net.dedup();
    for pair in net.windows(2) {
        tree.connect(Wire { from: pair[0], to: pair[1] });
    }
}

fn connect_signal_line(line: Node, from: Port, finder: &PortFinder, tree: &mut ApolomTree) {
    let block = &mut tree[from.block];
    block.ports.raise(from.kind, from.index);
    if let Some(name) = ports::signal_name(line)
        && from.kind == PortKind::Out
        && block.signal_name(from.index).is_none()
    {
        block.signal_names.push((from.index, name.into()));
    }
    for to in segments(line).filter_map(|segment| finder.target(segment)) {
        tree.connect(Wire { from, to });
    }
}

struct StrokeTracer<'a> {
    tree: &'a ApolomTree,
    finder: &'a PortFinder,
    strokes: Vec<Stroke>,
}

impl StrokeTracer<'_> {
    /// Adds a stroke for a segment, and for each of its branches, which meet it at the `fork`.
    ///
    /// A physical branch says by which ends, as in `SRC_DEST`: its parent's first, and its own last. One that meets its
    /// parent by its own last end does not start at the fork, but runs to it.
    fn trace(&mut self, segment: Node, parent_source: Option<Port>, fork: Option<Point>) {
        let source = self.finder.source(segment);
        let target = self.finder.target(segment);
        let runs_to_fork = segment.param("ConnectType").is_some_and(|ends| ends.ends_with("_DEST"));
        let mut points = Vec::new();
        let mut pen = fork.filter(|_| !runs_to_fork);
        if let Some(source) = source {
            points.push(self.position_of(source));
            pen = Some(stub_end(self.tree, source));
        }
        points.extend(pen);
        for step in ports::points(&segment.param("Points").unwrap_or_default()) {
            // A line with no source starts at an absolute position.
            let bend = pen.unwrap_or_default().moved(step);
            points.push(bend);
            pen = Some(bend);
        }
        if let Some(target) = target {
            points.push(self.position_of(target));
        } else if source.is_some() || runs_to_fork {
            points.extend(fork);
        }
        let start = points.first().copied();
        let line_source = parent_source.or(source);
        self.strokes.push(Stroke { source: line_source, target, points });
        for branch in segment.all("Branch") {
            let is_at_start = branch.param("ConnectType").is_some_and(|ends| ends.starts_with("SRC_"));
            self.trace(branch, line_source, if is_at_start { start } else { pen });
        }
    }

    fn position_of(&self, port: Port) -> Point {
        let (position, _) = self.tree[port.block].port_position(port);
        position
    }
}
