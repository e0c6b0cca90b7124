//! One subsystem as its author laid it out, as SVG.

use std::collections::{HashMap, HashSet};

use apolom_model::{Activity, ApolomTree, BlockId, Dialect, Facing, Point, Port, PortKind, Rect, Role, Stroke};
use maud::{Markup, PreEscaped, html};

use super::faces::{self, LETTER_WIDTH};
use super::{DRAWING_STYLE, clipped};

const MARGIN: i32 = 24;
const LINE_HEIGHT: i32 = 11;
const LONGEST_NAME: usize = 48;
/// A port's place is worked out, and its line's bends are stored, so the two can be this far apart.
const SNAP: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Changed,
    Added,
    Removed,
}

impl Mark {
    fn class(mark: Option<&Self>) -> &'static str {
        mark.map_or("", |&mark| ["changed", "added", "removed"][mark as usize])
    }
}

pub struct Diagram<'a> {
    pub tree: &'a ApolomTree,
    pub dialect: &'a dyn Dialect,
    /// The outputs that are logged, with their names.
    pub taps: HashMap<Port, String>,
    pub blocks: HashMap<BlockId, Mark>,
    /// By the input that a line enters.
    pub lines: HashMap<Port, Mark>,
}

impl<'a> Diagram<'a> {
    /// The model's own dumpers count as taps.
    pub fn new(tree: &'a ApolomTree, dialect: &'a dyn Dialect) -> Self {
        let tap = |block: BlockId| Some((tree.source(block.input(1))?, tree[block].dumper()?.variable.to_string()));
        Self {
            tree,
            dialect,
            taps: tree.dumpers().filter_map(tap).collect(),
            blocks: HashMap::new(),
            lines: HashMap::new(),
        }
    }

    /// The lines of a block's name, and the box that they take.
    fn caption(&self, id: BlockId) -> (Vec<String>, Rect) {
        let (block, bounds) = (&self.tree[id], self.tree[id].bounds);
        let is_automatic = block.name.trim_end_matches(|c: char| c.is_ascii_digit()) == block.kind
            && matches!(block.role, Role::Goto(..) | Role::From(_));
        let is_hidden = block.traits.is_unnamed && block.role != Role::Subsystem
            || is_automatic
            || self.tree.param(id, "ShowName") == Some("off");
        let lines: Vec<_> =
            block.name.lines().filter(|_| !is_hidden).take(4).map(|line| clipped(line, LONGEST_NAME)).collect();
        let width = lines.iter().map(|line| line.chars().count() as i32 * LETTER_WIDTH).max().unwrap_or(0);
        let (height, centre) = (lines.len() as i32 * LINE_HEIGHT, bounds.centre());
        let is_flipped = block.params.get("NamePlacement") == Some("alternate")
            || matches!(block.params.get("NameLocation"), Some("top" | "left"));
        let has_line_below = block.ports.get(PortKind::EventOut) > 0;
        let (left, top) = match (block.facing.is_horizontal(), is_flipped || has_line_below) {
            (true, false) => (centre.x - width / 2, bounds.bottom + 2),
            (true, true) => (centre.x - width / 2, bounds.top - height - 3),
            (false, false) => (bounds.right + 6, centre.y - height / 2),
            (false, true) => (bounds.left - width - 6, centre.y - height / 2),
        };
        (lines, Rect::new(left, top, width, height))
    }

    /// Files leave out the bends that the editor finds for itself.
    fn route(&self, stroke: &Stroke) -> Vec<Point> {
        let side = |port: Port| self.tree[port.block].port_position(port).1;
        let (mut points, target) = (stroke.points.clone(), stroke.target.map(side));
        points.dedup();
        let mut routed: Vec<Point> = points.first().copied().into_iter().collect();
        for (index, mut next) in points.iter().copied().enumerate().skip(1) {
            let (last, enters) = (routed[routed.len() - 1], target.filter(|_| index + 1 == points.len()));
            let leaves = stroke
                .source
                .filter(|&port| index == 1 && self.tree[port.block].port_position(port).0 == last)
                .map(side);
            let (across, down) = (next.x - last.x, next.y - last.y);
            match (enters.map(Facing::is_horizontal), leaves.map(Facing::is_horizontal)) {
                _ if across == 0 || down == 0 => {}
                (Some(true), _) | (None, Some(true)) if down.abs() <= SNAP => next.y = last.y,
                (Some(false), _) | (None, Some(false)) if across.abs() <= SNAP => next.x = last.x,
                (Some(true), Some(true)) => {
                    routed.extend([last.y, next.y].map(|y| Point { x: last.x.midpoint(next.x), y }))
                }
                (Some(false), Some(false)) => {
                    routed.extend([last.x, next.x].map(|x| Point { x, y: last.y.midpoint(next.y) }))
                }
                (Some(true), _) | (None, Some(false)) => routed.push(Point { x: last.x, y: next.y }),
                _ => routed.push(Point { x: next.x, y: last.y }),
            }
            routed.push(next);
        }
        routed
    }

    fn line(&self, stroke: &Stroke, points: &[Point], is_first: bool) -> Markup {
        let path: String = points
            .iter()
            .enumerate()
            .map(|(index, at)| format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, at.x, at.y))
            .collect();
        let kind = stroke.source.or(stroke.target).map_or(PortKind::Out, |port| port.kind);
        let (source, start) = (stroke.source.filter(|_| is_first), points[0]);
        let tap = stroke.source.and_then(|port| self.taps.get(&port));
        let label = source
            .filter(|port| port.kind == PortKind::Out)
            .and_then(|port| tap.map(String::as_str).or(self.tree[port.block].signal_name(port.index)));
        let goes_left = points.get(1).is_some_and(|next| next.x < start.x);
        html! {
            g.signal.tapped[tap.is_some()].event[kind == PortKind::EventOut].physical[kind.is_physical()]
                data-block=[stroke.source.map(|port| port.block.index())] data-port=[stroke.source.map(|port| port.to_string())] {
                path.reach d=(path) {}
                path.wire.(Mark::class(stroke.target.and_then(|port| self.lines.get(&port)))) d=(path) {}
                @if let Some((port, tip)) = stroke.target.filter(|_| !kind.is_physical()).zip(points.last()) {
                    @let back = self.tree[port.block].port_position(port).1.step(3);
                    path.head d={ "M" (tip.x) " " (tip.y) "l" (2 * back.x + back.y) " " (2 * back.y + back.x) "l" (-2 * back.y) " " (-2 * back.x) "z" } {}
                }
                @if stroke.source.is_some_and(|port| self.tree[port.block].port_position(port).0 != start) { circle.head cx=(start.x) cy=(start.y) r="2" {} }
                @if source.is_some() && tap.is_some() { circle.probe cx=(start.x) cy=(start.y) r="3.5" {} }
                @if let Some(label) = label { text.label.start[!goes_left].end[goes_left] x=(start.x + if goes_left { -5 } else { 5 }) y=(start.y - 4) { (clipped(label, 28)) } }
            }
        }
    }

    fn block(&self, id: BlockId) -> Markup {
        let (block, (lines, place)) = (&self.tree[id], self.caption(id));
        let can_open = block.role == Role::Subsystem;
        html! {
            g.block.system[can_open].off[block.traits.activity != Activity::Active].(Mark::class(self.blocks.get(&id))) data-open=[can_open.then(|| id.index())] {
                title { (clipped(&format!("{} ({})", block.name, block.kind), 200)) }
                (faces::draw(self.tree, id, self.dialect.face(self.tree, id)))
                @for (line, row) in lines.iter().zip(1..) { text.name x=(place.centre().x) y=(place.top + row * LINE_HEIGHT - 2) { (line) } }
            }
        }
    }

    /// `is_file` makes it stand alone, outside a page.
    pub fn to_svg(&self, system: BlockId, is_file: bool) -> Markup {
        let (tree, blocks) = (self.tree, self.tree.children(system));
        let mut strokes: Vec<_> = tree[system]
            .strokes
            .iter()
            .filter(|stroke| !stroke.points.is_empty() && stroke.target.is_none_or(|port| tree.contains(port.block)))
            .cloned()
            .collect();
        // An output with no line gets a stub, so that it can be seen and picked.
        let wired: HashSet<_> = strokes.iter().filter_map(|stroke| stroke.source).collect();
        for output in
            blocks.iter().flat_map(|&block| tree.ports(block, PortKind::Out)).filter(|output| !wired.contains(output))
        {
            let (at, side) = tree[output.block].port_position(output);
            strokes.push(Stroke { source: Some(output), target: None, points: vec![at, at.moved(side.step(SNAP))] });
        }
        let routes: Vec<_> = strokes.iter().map(|stroke| self.route(stroke)).collect();
        let boxes = blocks.iter().flat_map(|&block| [tree[block].bounds, self.caption(block).1]);
        let area = boxes
            .chain(routes.iter().flatten().map(|&at| Rect::spanning(at, at)))
            .reduce(Rect::union)
            .unwrap_or_default()
            .grown(MARGIN);
        let starts_at_source = |stroke: &Stroke| {
            stroke.source.is_some_and(|port| tree[port.block].port_position(port).0 == stroke.points[0])
        };
        html! {
            svg.diagram xmlns=[is_file.then_some("http://www.w3.org/2000/svg")] role="img" width=(area.width() * 5 / 4) height=(area.height() * 5 / 4)
                viewBox={ (area.left) " " (area.top) " " (area.width()) " " (area.height()) } {
                @if is_file { style { (PreEscaped(DRAWING_STYLE)) } }
                rect.paper x=(area.left) y=(area.top) width=(area.width()) height=(area.height()) {}
                // Files do not say which side a physical port is on, so those lines pass behind the blocks.
                @for is_behind in [true, false] {
                    @for (stroke, route) in strokes.iter().zip(&routes).filter(|(own, _)| own.source.or(own.target).is_some_and(|port| port.kind.is_physical()) == is_behind) {
                        (self.line(stroke, route, starts_at_source(stroke)))
                    }
                    @for &block in blocks.iter().filter(|_| is_behind) { (self.block(block)) }
                }
            }
        }
    }
}
