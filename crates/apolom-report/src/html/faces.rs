//! One block, as SVG.

use apolom_model::{ApolomTree, BlockId, Face, Facing, Icon, Point, Port, PortKind, Rect, Role, Seal};
use maud::{Markup, html};

use crate::text::clipped;

/// The average width of a letter in the font of the faces.
pub const LETTER_WIDTH: i32 = 5;
pub const LINE_HEIGHT: i32 = 11;
/// How long the point of a Goto or From block is.
const TAG_TIP: i32 = 8;

/// The SVG path of an icon, in a box of 100 by 100.
fn icon_path(icon: Icon) -> &'static str {
    match icon {
        Icon::Scope => "M8 10H92V70H8zM16 45Q32 8 48 40T84 32",
        Icon::Step => "M8 82H48V18H92",
        Icon::Ramp => "M8 82H35L92 18",
        Icon::Sine => "M8 50Q29 -15 50 50T92 50",
        Icon::Pulse => "M5 80H20V22H42V80H62V22H84V80H95",
        Icon::Noise => "M5 55L16 25L26 78L38 15L48 62L58 38L70 85L82 22L95 55",
        Icon::Clock => "M50 8A42 42 0 1 0 50.1 8M50 22V50H72",
        Icon::Saturation => "M8 82H32L68 18H92",
        Icon::DeadZone => "M8 88L34 50H66L92 12",
        Icon::Curve => "M8 85C50 85 45 18 92 15",
        Icon::Switch => "M0 17H28L72 50H100M0 83H28M0 50H14",
        Icon::Terminator => "M0 50H55M35 18H70V82H35",
        Icon::Ground => "M100 30H45V55M15 55H75M27 72H63M39 89H51",
    }
}

fn letters_per_line(bounds: Rect) -> usize {
    ((bounds.width() - 2) / LETTER_WIDTH).max(2) as usize
}

fn centred(text: &str, bounds: Rect, shift_down: i32) -> Markup {
    let most = letters_per_line(bounds);
    let is_tight = text.chars().count() + 1 >= most;
    let centre = bounds.centre();
    html! { text.small[is_tight] x=(centre.x) y=(centre.y + 3 + shift_down) { (clipped(text, most)) } }
}

/// `text` broken at blanks and before capitals, into as many lines as fit.
fn wrapped(text: &str, bounds: Rect) -> Vec<String> {
    let most_letters = letters_per_line(bounds);
    let most_lines = bounds.height() / LINE_HEIGHT;
    let is_word_break = |left: char, right: char| left.is_whitespace() || (left.is_lowercase() && right.is_uppercase());
    let letters: Vec<_> = text.chars().take(200).collect();
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in letters.chunk_by(|&left, &right| !is_word_break(left, right)) {
        let word = String::from_iter(word);
        let fits = line.is_empty() || line.len() + word.trim_end().len() <= most_letters;
        let is_last_line = lines.len() as i32 + 1 >= most_lines;
        if !fits && !is_last_line {
            lines.push(line.trim_end().to_owned());
            line.clear();
        }
        line += &word;
    }
    lines.push(line.trim_end().to_owned());
    lines
}

fn outline(bounds: Rect, radius: i32) -> Markup {
    html! { rect.body x=(bounds.left) y=(bounds.top) width=(bounds.width()) height=(bounds.height()) rx=(radius) {} }
}

/// Text just inside a port.
fn port_label(tree: &ApolomTree, port: Port, text: &str) -> Markup {
    let (on_outline, side) = tree[port.block].port_position(port);
    let inset = if side.is_horizontal() { 3 } else { 7 };
    let Point { x, y } = on_outline.moved(side.step(-inset));
    html! { text.small.start[side == Facing::Left].end[side == Facing::Right] x=(x) y=(y + 3) { (text) } }
}

/// An outline that ends in a point. A `tip` at least as long as the block makes it a triangle.
fn pointed(bounds: Rect, toward: Facing, tip: i32) -> Markup {
    let Rect { left, top, right, bottom } = bounds;
    let Point { x, y } = bounds.centre();
    let across = tip.min(bounds.width());
    let down = tip.min(bounds.height());
    let path = match toward {
        Facing::Right => format!("M{left} {top}H{}L{right} {y}L{} {bottom}H{left}z", right - across, right - across),
        Facing::Left => format!("M{right} {top}H{}L{left} {y}L{} {bottom}H{right}z", left + across, left + across),
        Facing::Down => format!("M{left} {top}V{}L{x} {bottom}L{right} {}V{top}z", bottom - down, bottom - down),
        Facing::Up => format!("M{left} {bottom}V{}L{x} {top}L{right} {}V{bottom}z", top + down, top + down),
    };
    html! { path.body d=(path) {} }
}

/// The radius of the largest circle that fits in `bounds`.
fn inner_radius(bounds: Rect) -> i32 {
    bounds.width().min(bounds.height()) / 2
}

/// A box with the names of its ports, where there is room for them.
fn subsystem(tree: &ApolomTree, id: BlockId) -> Markup {
    let block = &tree[id];
    let bounds = block.bounds;
    let has_both_sides = block.ports.get(PortKind::In) > 0 && block.ports.get(PortKind::Out) > 0;
    let label_width = if has_both_sides { bounds.width() / 2 } else { bounds.width() };
    let most_letters = ((label_width - 4) / LETTER_WIDTH).max(1) as usize;
    let has_room =
        |kind| block.facing.is_horizontal() && most_letters > 1 && bounds.height() >= 8 * block.ports.get(kind) as i32;
    let corner_radius = if block.traits.seal == Some(Seal::Generated) { 8 } else { 2 };
    html! {
        (outline(bounds, corner_radius))
        @for &child in tree.children(id) {
            @if let Some(port) = port_named_by(tree, child).filter(|port| has_room(port.kind)) {
                (port_label(tree, port, &clipped(&tree[child].name, most_letters)))
            }
        }
    }
}

/// The port of its subsystem that a block gives its name to.
fn port_named_by(tree: &ApolomTree, block: BlockId) -> Option<Port> {
    let system = tree.system_of(block);
    if let Role::Input { port, element: None } = tree[block].role
        && tree[block].kind != "InportShadow"
    {
        Some(system.input(port))
    } else if let Role::Output { port, element: None } = tree[block].role {
        Some(system.output(port))
    } else {
        None
    }
}

/// Draws a block. `face` is used only if the block's role does not say how to draw it.
pub fn draw(tree: &ApolomTree, id: BlockId, face: Face) -> Markup {
    let block = &tree[id];
    let bounds = block.bounds;
    match &block.role {
        Role::Junction => html! { circle.bar cx=(bounds.centre().x) cy=(bounds.centre().y) r="2" {} },
        Role::Dumper(_) => labelled(outline(bounds, 2), "log", bounds),
        Role::Subsystem => subsystem(tree, id),
        Role::Input { port, .. } | Role::Output { port, .. } => {
            labelled(outline(bounds, inner_radius(bounds)), &port.to_string(), bounds)
        }
        Role::Goto(tag, _) => labelled(pointed(bounds, block.facing.opposite(), TAG_TIP), tag, bounds),
        Role::From(tag) => labelled(pointed(bounds, block.facing, TAG_TIP), tag, bounds),
        Role::Other
        | Role::External(..)
        | Role::TagVisibility(_)
        | Role::Merge
        | Role::Regroup
        | Role::Passthrough
        | Role::Carrier(_)
        | Role::Elementwise
        | Role::BusCreator(_)
        | Role::BusSelector(_)
        | Role::BusAssignment
        | Role::Store(_)
        | Role::Terminator
        | Role::SamplingClock(_) => draw_face(tree, id, face),
    }
}

fn labelled(shape: Markup, text: &str, bounds: Rect) -> Markup {
    html! { (shape) (centred(text, bounds, 0)) }
}

fn draw_face(tree: &ApolomTree, id: BlockId, face: Face) -> Markup {
    let bounds = tree[id].bounds;
    match face {
        Face::Text(text) => text_box(&text, bounds),
        Face::Triangle(text) => triangle(&text, bounds, tree[id].facing),
        Face::Signs { signs, is_round } => {
            let corner_radius = if is_round { inner_radius(bounds) } else { 1 };
            html! { (outline(bounds, corner_radius)) (input_signs(tree, id, &signs)) }
        }
        Face::Fraction(above, below) => fraction(&above, &below, bounds),
        Face::Bar => html! {
            rect.bar.body x=(bounds.left) y=(bounds.top) width=(bounds.width()) height=(bounds.height()) {}
        },
        Face::Icon(icon) => icon_box(icon, bounds),
    }
}

fn text_box(text: &str, bounds: Rect) -> Markup {
    let lines = wrapped(text, bounds);
    let first_shift = -5 * (lines.len() as i32 - 1);
    html! {
        (outline(bounds, 1))
        @for (line, row) in lines.iter().zip(0..) { (centred(line, bounds, first_shift + 10 * row)) }
    }
}

fn triangle(text: &str, bounds: Rect, facing: Facing) -> Markup {
    let centre = bounds.centre();
    let toward_base = facing.step(-inner_radius(bounds) / 3);
    let fits = (text.chars().count() as i32) * LETTER_WIDTH <= bounds.width() * 3 / 4;
    let label = if fits { clipped(text, 40) } else { "K".into() };
    html! {
        (pointed(bounds, facing, i32::MAX))
        text.small x=(centre.x + toward_base.x) y=(centre.y + toward_base.y + 3) { (label) }
    }
}

fn input_signs(tree: &ApolomTree, id: BlockId, signs: &str) -> Markup {
    let symbols = signs.chars().filter_map(|sign| match sign {
        '+' => Some("+"),
        '-' => Some("−"),
        '*' => Some("×"),
        '/' => Some("÷"),
        _ => None,
    });
    html! {
        @for (symbol, input) in symbols.zip(tree.ports(id, PortKind::In)) { (port_label(tree, input, symbol)) }
    }
}

fn fraction(above: &str, below: &str, bounds: Rect) -> Markup {
    let centre = bounds.centre();
    let text_width = (above.len().max(below.len()) as i32 + 1) * LETTER_WIDTH;
    let half_bar = text_width.min(bounds.width() - 6) / 2;
    html! {
        (outline(bounds, 1))
        (centred(above, bounds, -7))
        (centred(below, bounds, 7))
        path.icon d={ "M" (centre.x - half_bar) " " (centre.y) "h" (2 * half_bar) } {}
    }
}

fn icon_box(icon: Icon, bounds: Rect) -> Markup {
    let centre = bounds.centre();
    // The lines of a switch must meet its ports, so it fills the block.
    let fills_block = icon == Icon::Switch;
    let square_side = inner_radius(bounds) * 8 / 5;
    let width = if fills_block { bounds.width() } else { square_side };
    let height = if fills_block { bounds.height() } else { square_side };
    html! {
        (outline(bounds, 1))
        path.icon vector-effect="non-scaling-stroke" d=(icon_path(icon)) transform={
            "translate(" (centre.x - width / 2) " " (centre.y - height / 2) ") "
            "scale(" (f64::from(width) / 100.0) " " (f64::from(height) / 100.0) ")"
        } {}
    }
}
