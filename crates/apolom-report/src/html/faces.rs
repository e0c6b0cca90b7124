//! One block, as SVG.

use apolom_model::{ApolomTree, BlockId, Face, Facing, Icon, Point, PortKind, Rect, Role, Seal};
use maud::{Markup, html};

use super::clipped;

/// Of the faces' font, on average.
pub const LETTER_WIDTH: i32 = 5;

/// Paths in a box of 100 by 100.
fn sketch(icon: Icon) -> &'static str {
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

fn centred(text: &str, bounds: Rect, shift: i32) -> Markup {
    let most = ((bounds.width() - 2) / LETTER_WIDTH).max(2) as usize;
    html! { text.small[text.chars().count() + 1 >= most] x=(bounds.centre().x) y=(bounds.centre().y + 3 + shift) { (clipped(text, most)) } }
}

/// Broken at blanks and before capitals, into as many lines as fit.
fn wrapped(text: &str, bounds: Rect) -> Vec<String> {
    let (most, mut lines) = (((bounds.width() - 2) / LETTER_WIDTH).max(2) as usize, vec![String::new()]);
    let letters: Vec<_> = text.chars().take(200).collect();
    for word in letters.chunk_by(|&a, &b| !(a.is_whitespace() || a.is_lowercase() && b.is_uppercase())) {
        let (count, word) = (lines.len(), String::from_iter(word));
        if lines[count - 1].is_empty()
            || lines[count - 1].len() + word.trim_end().len() <= most
            || count as i32 >= bounds.height() / 11
        {
            lines[count - 1] += &word;
        } else {
            lines.push(word);
        }
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}

fn outline(bounds: Rect, radius: i32) -> Markup {
    html! { rect.body x=(bounds.left) y=(bounds.top) width=(bounds.width()) height=(bounds.height()) rx=(radius) {} }
}

/// Text just inside a port.
fn beside(text: &str, (at, side): (Point, Facing)) -> Markup {
    let at = at.moved(side.step(if side.is_horizontal() { -3 } else { -7 }));
    html! { text.small.start[side == Facing::Left].end[side == Facing::Right] x=(at.x) y=(at.y + 3) { (text) } }
}

fn pointed(bounds: Rect, toward: Facing, is_triangle: bool) -> Markup {
    let (Rect { left, top, right, bottom }, Point { x, y }) = (bounds, bounds.centre());
    let tip = if is_triangle { i32::MAX } else { 8 };
    let (across, down) = (tip.min(bounds.width()), tip.min(bounds.height()));
    let path = match toward {
        Facing::Right => format!("M{left} {top}H{}L{right} {y}L{} {bottom}H{left}z", right - across, right - across),
        Facing::Left => format!("M{right} {top}H{}L{left} {y}L{} {bottom}H{right}z", left + across, left + across),
        Facing::Down => format!("M{left} {top}V{}L{x} {bottom}L{right} {}V{top}z", bottom - down, bottom - down),
        Facing::Up => format!("M{left} {bottom}V{}L{x} {top}L{right} {}V{bottom}z", top + down, top + down),
    };
    html! { path.body d=(path) {} }
}

fn subsystem(tree: &ApolomTree, id: BlockId) -> Markup {
    let (block, bounds) = (&tree[id], tree[id].bounds);
    let sides = [PortKind::In, PortKind::Out].iter().filter(|&&kind| block.ports.get(kind) > 0).count().max(1) as i32;
    let most = ((bounds.width() / sides - 4) / LETTER_WIDTH).max(1) as usize;
    let has_room =
        |kind| block.facing.is_horizontal() && most > 1 && bounds.height() >= 8 * block.ports.get(kind) as i32;
    let labels = tree.children(id).iter().filter_map(|&child| match &tree[child].role {
        Role::Input { port, element: None } if has_room(PortKind::In) && tree[child].kind != "InportShadow" => {
            Some((child, id.input(*port)))
        }
        Role::Output { port, element: None } if has_room(PortKind::Out) => Some((child, id.output(*port))),
        _ => None,
    });
    html! {
        (outline(bounds, if block.traits.seal == Some(Seal::Generated) { 8 } else { 2 }))
        @for (child, port) in labels { (beside(&clipped(&tree[child].name, most), block.port_position(port))) }
    }
}

pub fn draw(tree: &ApolomTree, id: BlockId, face: Face) -> Markup {
    let (block, bounds, centre) = (&tree[id], tree[id].bounds, tree[id].bounds.centre());
    let round = bounds.width().min(bounds.height()) / 2;
    html! {
        @match (&block.role, face) {
            (Role::Junction, _) => circle.bar cx=(centre.x) cy=(centre.y) r="2" {},
            (Role::Dumper(_), _) => { (outline(bounds, 2)) (centred("log", bounds, 0)) },
            (Role::Subsystem, _) => (subsystem(tree, id)),
            (Role::Input { port, .. } | Role::Output { port, .. }, _) => { (outline(bounds, round)) (centred(&port.to_string(), bounds, 0)) },
            (Role::Goto(tag, _), _) => { (pointed(bounds, block.facing.opposite(), false)) (centred(tag, bounds, 0)) },
            (Role::From(tag), _) => { (pointed(bounds, block.facing, false)) (centred(tag, bounds, 0)) },
            (_, Face::Text(text)) => {
                @let lines = wrapped(&text, bounds);
                (outline(bounds, 1))
                @for (line, row) in lines.iter().zip(0..) { (centred(line, bounds, 10 * row - 5 * (lines.len() as i32 - 1))) }
            },
            (_, Face::Triangle(text)) => {
                @let back = block.facing.step(-round / 3);
                @let fits = (text.chars().count() as i32) * LETTER_WIDTH <= bounds.width() * 3 / 4;
                (pointed(bounds, block.facing, true))
                text.small x=(centre.x + back.x) y=(centre.y + back.y + 3) { @if fits { (clipped(&text, 40)) } @else { "K" } }
            },
            (_, Face::Signs { signs, is_round }) => {
                (outline(bounds, if is_round { round } else { 1 }))
                @for (sign, port) in signs.chars().filter(|sign| "+-*/".contains(*sign)).zip(tree.ports(id, PortKind::In)) {
                    (beside(match sign { '+' => "+", '-' => "−", '*' => "×", _ => "÷" }, block.port_position(port)))
                }
            },
            (_, Face::Fraction(above, below)) => {
                @let half = ((above.len().max(below.len()) as i32 + 1) * LETTER_WIDTH).min(bounds.width() - 6) / 2;
                (outline(bounds, 1)) (centred(&above, bounds, -7)) (centred(&below, bounds, 7))
                path.icon d={ "M" (centre.x - half) " " (centre.y) "h" (2 * half) } {}
            },
            (_, Face::Bar) => rect.bar.body x=(bounds.left) y=(bounds.top) width=(bounds.width()) height=(bounds.height()) {},
            (_, Face::Icon(icon)) => {
                @let (width, height) = if icon == Icon::Switch { (bounds.width(), bounds.height()) } else { (round * 8 / 5, round * 8 / 5) };
                (outline(bounds, 1))
                path.icon vector-effect="non-scaling-stroke" d=(sketch(icon)) transform={
                    "translate(" (centre.x - width / 2) " " (centre.y - height / 2) ") scale(" (f64::from(width) / 100.0) " " (f64::from(height) / 100.0) ")"
                } {}
            },
        }
    }
}
