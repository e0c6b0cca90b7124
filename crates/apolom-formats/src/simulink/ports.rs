//! How Simulink spells ports, port counts and vectors of numbers.

use apolom_model::{Point, PortCounts, PortKind};

use crate::syntax::Node;

/// The order of the `Ports` vector, with each kind's attribute in `PortCounts`.
const COUNTED: [(PortKind, &str); 9] = [
    (PortKind::In, "in"),
    (PortKind::Out, "out"),
    (PortKind::Enable, "enable"),
    (PortKind::Trigger, "trigger"),
    (PortKind::State, "state"),
    (PortKind::PhysicalLeft, "lconn"),
    (PortKind::PhysicalRight, "rconn"),
    (PortKind::Action, "ifaction"),
    (PortKind::Reset, "reset"),
];

pub fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split(['[', ']', ',', ';', ' ', '\t', '\n']).filter_map(|number| number.parse().ok())
}

pub fn points(text: &str) -> Vec<Point> {
    let mut numbers = numbers(text);
    std::iter::from_fn(|| Some(Point::from_floats(numbers.next()?, numbers.next()?))).collect()
}

pub fn print_points(points: &[Point]) -> String {
    format!("[{}]", points.iter().map(|point| format!("{}, {}", point.x, point.y)).collect::<Vec<_>>().join("; "))
}

pub fn counts_from_vector(text: &str) -> PortCounts {
    let mut counts = PortCounts::default();
    COUNTED.iter().zip(numbers(text)).for_each(|(&(kind, _), count)| counts.raise(kind, count as u32));
    counts
}

pub fn counts_from_element(element: Node) -> PortCounts {
    let mut counts = PortCounts::default();
    for (name, count) in element.attributes() {
        let kind = COUNTED.iter().find(|(_, known)| *known == name).map_or(PortKind::EventIn, |&(kind, _)| kind);
        counts.raise(kind, count.parse().unwrap_or(0));
    }
    counts
}

/// Reads `2`, `out:2`, `enable`, `LConn1` or `lconn:1`. A bare number is of the kind given.
pub fn parse(text: &str, bare: PortKind) -> (PortKind, u32) {
    let digits = text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len());
    let word = text[..digits].trim_end_matches(':');
    let named = COUNTED.iter().find(|(_, name)| name.eq_ignore_ascii_case(word));
    let kind = if word.is_empty() { bare } else { named.map_or(PortKind::EventIn, |&(kind, _)| kind) };
    (kind, text[digits..].parse().unwrap_or(1))
}

/// A port as the end of a line, after the `#` in XML or as `SrcPort` and `DstPort` between braces.
pub fn print(kind: PortKind, index: u32, is_by_sid: bool) -> Option<String> {
    Some(match kind {
        PortKind::In | PortKind::Out if !is_by_sid => index.to_string(),
        PortKind::In => format!("in:{index}"),
        PortKind::Out => format!("out:{index}"),
        PortKind::Enable => "enable".into(),
        PortKind::Trigger => "trigger".into(),
        _ => return None,
    })
}
