//! One subsystem as its author laid it out, as SVG.

use std::collections::{BTreeSet, HashMap, HashSet};

use apolom_model::{Activity, ApolomTree, BlockId, Dialect, Note, Point, Port, PortKind, Rect, Role, Stroke};
use maud::{Markup, PreEscaped, html};

use super::faces::{self, LETTER_WIDTH, LINE_HEIGHT};
use super::line_route::{SNAP, route, starting_port};
use super::page::DRAWING_STYLE;
use crate::text::clipped;

const MARGIN: i32 = 24;
/// A close-up is this wide, so that it can be read on a phone.
const CLOSE_UP_SIZE: i32 = 330;
const LARGEST_WITHOUT_CLOSE_UPS: i32 = 760;
const MOST_CLOSE_UPS: usize = 6;
const LONGEST_NAME: usize = 48;
const MOST_NAME_LINES: usize = 4;
const LONGEST_SIGNAL_LABEL: usize = 28;
const MOST_NOTE_LINES: usize = 12;
const LONGEST_NOTE_LINE: usize = 120;
const LONGEST_TOOLTIP: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Changed,
    Added,
    Removed,
}

impl Mark {
    fn class(mark: Option<&Self>) -> &'static str {
        match mark {
            None => "",
            Some(Self::Changed) => "changed",
            Some(Self::Added) => "added",
            Some(Self::Removed) => "removed",
        }
    }
}

pub struct Diagram<'a> {
    pub tree: &'a ApolomTree,
    pub dialect: &'a dyn Dialect,
    /// The outputs that are logged, with their names.
    pub taps: HashMap<Port, String>,
    /// The marks on blocks.
    pub blocks: HashMap<BlockId, Mark>,
    /// The marks on lines, by the input that each line enters.
    pub lines: HashMap<Port, Mark>,
    /// What can be opened or picked is a button, which the keyboard reaches.
    pub has_buttons: bool,
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub whole: Markup,
    /// In the model's own units, which are about a pixel each.
    pub width: i32,
    pub close_ups: Vec<Markup>,
    /// How many more places have a mark.
    pub places_left_out: usize,
}

/// A block's name or a note, as it is drawn.
struct Caption {
    lines: Vec<String>,
    bounds: Rect,
}

impl Caption {
    fn of_note(note: &Note) -> Self {
        let lines = note.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.take(MOST_NOTE_LINES).map(|line| clipped(line, LONGEST_NOTE_LINE)).collect();
        let (width, height) = size_of_text(&lines);
        let centre = note.bounds.centre();
        Self { lines, bounds: Rect::new(centre.x - width / 2, centre.y - height / 2, width, height) }
    }

    fn draw(&self, class: &str) -> Markup {
        html! {
            @for (line, row) in self.lines.iter().zip(1..) {
                text class=(class) x=(self.bounds.centre().x) y=(self.bounds.top + row * LINE_HEIGHT - 2) { (line) }
            }
        }
    }
}

fn size_of_text(lines: &[String]) -> (i32, i32) {
    let width = lines.iter().map(|line| line.chars().count() as i32 * LETTER_WIDTH).max().unwrap_or(0);
    (width, lines.len() as i32 * LINE_HEIGHT)
}

/// A stroke, with all its bends.
struct RoutedLine {
    stroke: Stroke,
    points: Vec<Point>,
}

impl RoutedLine {
    fn kind(&self) -> PortKind {
        self.stroke.source.or(self.stroke.target).map_or(PortKind::Out, |port| port.kind)
    }

    fn path(&self) -> String {
        let corners: Vec<_> = self.points.iter().map(|point| format!("{} {}", point.x, point.y)).collect();
        format!("M{}", corners.join("L"))
    }

    /// A label above the line's start, running the way that the line goes.
    fn label(&self, text: &str) -> Markup {
        let start = self.points[0];
        let goes_left = self.points.get(1).is_some_and(|next| next.x < start.x);
        let x = if goes_left { start.x - 5 } else { start.x + 5 };
        html! {
            text.label.start[!goes_left].end[goes_left] x=(x) y=(start.y - 4) { (clipped(text, LONGEST_SIGNAL_LABEL)) }
        }
    }
}

impl<'a> Diagram<'a> {
    /// A diagram without marks. The signals that the model's own dumpers log are its taps.
    pub fn new(tree: &'a ApolomTree, dialect: &'a dyn Dialect) -> Self {
        let mut taps = HashMap::new();
        for block in tree.blocks() {
            if let Some(dumper) = tree[block].dumper()
                && let Some(source) = tree.source(block.input(1))
            {
                taps.insert(source, dumper.variable.to_string());
            }
        }
        Self { tree, dialect, taps, blocks: HashMap::new(), lines: HashMap::new(), has_buttons: false }
    }

    /// Draws one subsystem. With `is_file`, the SVG has its own namespace and styles, so that it works outside a page.
    pub fn to_svg(&self, system: BlockId, is_file: bool) -> Markup {
        let lines = self.routed_lines(system);
        self.draw_area(system, &lines, self.whole_area(system, &lines), is_file)
    }

    fn whole_area(&self, system: BlockId, lines: &[RoutedLine]) -> Rect {
        let notes = self.tree[system].notes.iter().map(|note| Caption::of_note(note).bounds);
        notes.fold(self.extent(self.tree.children(system), lines), Rect::union).grown(MARGIN)
    }

    /// One subsystem, and if it is large, the parts around its marks.
    pub fn with_close_ups(&self, system: BlockId) -> Drawing {
        let blocks = self.tree.children(system);
        let lines = self.routed_lines(system);
        let whole = self.whole_area(system, &lines);
        let has_mark = |block: &&BlockId| self.blocks.contains_key(block);
        let mut marked: Vec<_> = blocks.iter().filter(has_mark).map(|&block| self.outline(block)).collect();
        let entered = self.lines.keys().filter(|port| self.tree.parent(port.block) == Some(system));
        marked.extend(BTreeSet::from_iter(entered.map(|port| port.block)).into_iter().map(|block| self.outline(block)));

        let mut groups: Vec<Rect> = Vec::new();
        let is_large = whole.width() > LARGEST_WITHOUT_CLOSE_UPS || whole.height() > LARGEST_WITHOUT_CLOSE_UPS;
        for outline in marked.into_iter().filter(|_| is_large) {
            let fits =
                |area: Rect| area.width() <= CLOSE_UP_SIZE - 2 * MARGIN && area.height() <= CLOSE_UP_SIZE - 2 * MARGIN;
            match groups.iter_mut().find(|group| fits(group.union(outline))) {
                Some(group) => *group = group.union(outline),
                None => groups.push(outline),
            }
        }
        let close_up = |group: &Rect| {
            let centre = group.centre();
            let usual = Rect::new(
                centre.x - CLOSE_UP_SIZE / 2,
                centre.y - CLOSE_UP_SIZE / 3,
                CLOSE_UP_SIZE,
                CLOSE_UP_SIZE * 2 / 3,
            );
            self.draw_area(system, &lines, usual.union(group.grown(MARGIN)), false)
        };
        Drawing {
            whole: self.draw_area(system, &lines, whole, false),
            width: whole.width(),
            close_ups: groups.iter().take(MOST_CLOSE_UPS).map(close_up).collect(),
            places_left_out: groups.len().saturating_sub(MOST_CLOSE_UPS),
        }
    }

    fn outline(&self, block: BlockId) -> Rect {
        self.tree[block].bounds.union(self.caption(block).bounds)
    }

    fn draw_area(&self, system: BlockId, lines: &[RoutedLine], area: Rect, is_file: bool) -> Markup {
        let blocks = self.tree.children(system).iter().filter(|&&block| self.outline(block).grown(1).overlaps(area));
        let lines = lines.iter().filter(|line| self.extent(&[], std::slice::from_ref(line)).grown(1).overlaps(area));
        let notes = self.tree[system].notes.iter().map(Caption::of_note);
        // Files do not say which side a physical port is on, so those lines pass behind the blocks.
        let (lines_behind, lines_in_front): (Vec<_>, Vec<_>) = lines.partition(|line| line.kind().is_physical());
        html! {
            svg.diagram
                xmlns=[is_file.then_some("http://www.w3.org/2000/svg")]
                role=(if self.has_buttons { "group" } else { "img" })
                width=(area.width() * 5 / 4)
                height=(area.height() * 5 / 4)
                viewBox={ (area.left) " " (area.top) " " (area.width()) " " (area.height()) }
            {
                @if is_file { style { (PreEscaped(DRAWING_STYLE)) } }
                rect.paper x=(area.left) y=(area.top) width=(area.width()) height=(area.height()) {}
                @for note in notes.filter(|note| note.bounds.overlaps(area)) { (note.draw("remark")) }
                @for line in lines_behind { (self.draw_line(line)) }
                @for &block in blocks { (self.draw_block(block)) }
                @for line in lines_in_front { (self.draw_line(line)) }
            }
        }
    }

    fn routed_lines(&self, system: BlockId) -> Vec<RoutedLine> {
        let tree = self.tree;
        let is_drawn =
            |stroke: &&Stroke| !stroke.points.is_empty() && stroke.target.is_none_or(|port| tree.contains(port.block));
        let mut strokes: Vec<_> = tree[system].strokes.iter().filter(is_drawn).cloned().collect();
        // An output with no line gets a stub, so that it can be seen and picked.
        let wired: HashSet<_> = strokes.iter().filter_map(|stroke| stroke.source).collect();
        let outputs = tree.children(system).iter().flat_map(|&block| tree.ports(block, PortKind::Out));
        for output in outputs.filter(|output| !wired.contains(output)) {
            let (start, side) = tree[output.block].port_position(output);
            let end = start.moved(side.step(SNAP));
            strokes.push(Stroke { source: Some(output), target: None, points: vec![start, end] });
        }
        strokes.into_iter().map(|stroke| RoutedLine { points: route(tree, &stroke), stroke }).collect()
    }

    fn extent(&self, blocks: &[BlockId], lines: &[RoutedLine]) -> Rect {
        let boxes = blocks.iter().flat_map(|&block| [self.tree[block].bounds, self.caption(block).bounds]);
        let corners = lines.iter().flat_map(|line| &line.points).map(|&point| Rect::spanning(point, point));
        boxes.chain(corners).reduce(Rect::union).unwrap_or_default()
    }

    fn shows_name(&self, id: BlockId) -> bool {
        let block = &self.tree[id];
        let is_made_up = block.traits.is_unnamed && block.role != Role::Subsystem;
        let has_default_name = block.name.trim_end_matches(|letter: char| letter.is_ascii_digit()) == block.kind;
        let shows_tag_instead = has_default_name && matches!(block.role, Role::Goto(..) | Role::From(_));
        !is_made_up && !shows_tag_instead && self.tree.param(id, "ShowName") != Some("off")
    }

    fn caption(&self, id: BlockId) -> Caption {
        let block = &self.tree[id];
        let name = if self.shows_name(id) { block.name.as_str() } else { "" };
        let lines: Vec<_> = name.lines().take(MOST_NAME_LINES).map(|line| clipped(line, LONGEST_NAME)).collect();
        let (width, height) = size_of_text(&lines);
        let is_flipped = block.params.get("NamePlacement") == Some("alternate")
            || matches!(block.params.get("NameLocation"), Some("top" | "left"));
        let has_line_below = block.ports.get(PortKind::EventOut) > 0;
        let takes_other_side = is_flipped || has_line_below;
        let centre = block.bounds.centre();
        let bounds = if block.facing.is_horizontal() {
            let top = if takes_other_side { block.bounds.top - height - 3 } else { block.bounds.bottom + 2 };
            Rect::new(centre.x - width / 2, top, width, height)
        } else {
            let left = if takes_other_side { block.bounds.left - width - 6 } else { block.bounds.right + 6 };
            Rect::new(left, centre.y - height / 2, width, height)
        };
        Caption { lines, bounds }
    }

    fn draw_block(&self, id: BlockId) -> Markup {
        let block = &self.tree[id];
        let can_open = block.role == Role::Subsystem || !self.tree.children(id).is_empty();
        let is_shut = self.has_buttons && !can_open && block.reference().is_some();
        let is_button = self.has_buttons && can_open || is_shut;
        let is_off = block.traits.activity != Activity::Active;
        let mark = Mark::class(self.blocks.get(&id));
        html! {
            g.block.system[can_open].off[is_off].(mark) data-open=[can_open.then(|| id.index())]
                data-shut=[is_shut.then(|| id.index())] role=[is_button.then_some("button")] tabindex=[is_button.then_some(0)]
            {
                title { (clipped(&format!("{} ({})", block.name, block.kind), LONGEST_TOOLTIP)) }
                (faces::draw(self.tree, id, self.dialect.face(self.tree, id)))
                (self.caption(id).draw("name"))
            }
        }
    }

    fn draw_line(&self, line: &RoutedLine) -> Markup {
        let Stroke { source, target, .. } = line.stroke;
        let kind = line.kind();
        let path = line.path();
        let is_tapped = source.is_some_and(|port| self.taps.contains_key(&port));
        let mark = Mark::class(target.and_then(|port| self.lines.get(&port)));
        // Of the strokes of one line, only the first is a stop for the keyboard.
        let button = starting_port(self.tree, &line.stroke).filter(|_| self.has_buttons);
        html! {
            g.signal.tapped[is_tapped].event[kind == PortKind::EventOut].physical[kind.is_physical()]
                data-block=[source.map(|port| port.block.index())]
                data-port=[source.map(|port| port.to_string())]
                role=[button.map(|_| "button")] tabindex=[button.map(|_| 0)]
                aria-label=[button.map(|port| format!("{port} of {}", self.tree[port.block].name))]
            {
                path.reach d=(path) {}
                path.wire.(mark) d=(path) {}
                @if !kind.is_physical() {
                    @if let Some(target) = target { (self.draw_arrow_head(line, target)) }
                }
                @if source.is_some() { (self.draw_line_start(line)) }
            }
        }
    }

    fn draw_arrow_head(&self, line: &RoutedLine, target: Port) -> Markup {
        let tip = line.points[line.points.len() - 1];
        let (_, side) = self.tree[target.block].port_position(target);
        let back = side.step(3);
        let to_first_corner = format!("l{} {}", 2 * back.x + back.y, 2 * back.y + back.x);
        let to_second_corner = format!("l{} {}", -2 * back.y, -2 * back.x);
        html! { path.head d={ "M" (tip.x) " " (tip.y) (to_first_corner) (to_second_corner) "z" } {} }
    }

    /// A dot where a branch forks off. At an output, the probe of its tap and the name of its signal.
    fn draw_line_start(&self, line: &RoutedLine) -> Markup {
        let start = line.points[0];
        let Some(output) = starting_port(self.tree, &line.stroke) else {
            return html! { circle.head cx=(start.x) cy=(start.y) r="2" {} };
        };
        let tap_name = self.taps.get(&output).map(String::as_str);
        let block = &self.tree[output.block];
        let element = match &block.role {
            Role::BusSelector(paths) => paths.get(output.index as usize - 1).and_then(|path| path.rsplit('.').next()),
            _ => None,
        };
        let name = tap_name.or(block.signal_name(output.index)).or(element);
        html! {
            @if tap_name.is_some() { circle.probe cx=(start.x) cy=(start.y) r="3.5" {} }
            @if output.kind == PortKind::Out {
                @if let Some(name) = name { (line.label(name)) }
            }
        }
    }
}
