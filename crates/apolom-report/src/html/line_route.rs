//! The corners of a drawn line. Files leave out the bends that the editor finds for itself.

use apolom_model::{ApolomTree, Point, Port, Stroke};

/// A line that misses its port by at most this much is drawn straight. Port positions are computed while bends are
/// stored, so the two can disagree.
pub const SNAP: i32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    Horizontal,
    Vertical,
}

/// The axis along which a line meets a port.
fn axis_at(tree: &ApolomTree, port: Port) -> Axis {
    let (_, side) = tree[port.block].port_position(port);
    if side.is_horizontal() { Axis::Horizontal } else { Axis::Vertical }
}

/// The output that a stroke starts at. A branch has none, since it starts on another stroke.
pub fn starting_port(tree: &ApolomTree, stroke: &Stroke) -> Option<Port> {
    let source = stroke.source?;
    let (position, _) = tree[source.block].port_position(source);
    (stroke.points.first() == Some(&position)).then_some(source)
}

/// The stroke's points, with bends added so that every stretch is horizontal or vertical.
pub fn route(tree: &ApolomTree, stroke: &Stroke) -> Vec<Point> {
    let mut points = stroke.points.clone();
    points.dedup();
    let Some((&start, rest)) = points.split_first() else { return Vec::new() };
    let source_axis = starting_port(tree, stroke).map(|port| axis_at(tree, port));
    let target_axis = stroke.target.map(|port| axis_at(tree, port));
    let mut route = vec![start];
    for (index, &next) in rest.iter().enumerate() {
        let leaves = if index == 0 { source_axis } else { None };
        let enters = if index + 1 == rest.len() { target_axis } else { None };
        let previous = route[route.len() - 1];
        route.extend(stretch(previous, next, leaves, enters));
    }
    route
}

/// The points after `from` on the way to `to`. `leaves` and `enters` are set for an end that is at a port.
fn stretch(from: Point, to: Point, leaves: Option<Axis>, enters: Option<Axis>) -> Vec<Point> {
    use Axis::{Horizontal, Vertical};
    if from.x == to.x || from.y == to.y {
        return vec![to];
    }
    let straight_across = Point { x: to.x, y: from.y };
    let straight_down = Point { x: from.x, y: to.y };
    let port_axis = enters.or(leaves);
    if port_axis == Some(Horizontal) && (to.y - from.y).abs() <= SNAP {
        return vec![straight_across];
    }
    if port_axis == Some(Vertical) && (to.x - from.x).abs() <= SNAP {
        return vec![straight_down];
    }
    match (leaves, enters) {
        (Some(Horizontal), Some(Horizontal)) => {
            let x = from.x.midpoint(to.x);
            vec![Point { x, y: from.y }, Point { x, y: to.y }, to]
        }
        (Some(Vertical), Some(Vertical)) => {
            let y = from.y.midpoint(to.y);
            vec![Point { x: from.x, y }, Point { x: to.x, y }, to]
        }
        (_, Some(Horizontal)) | (Some(Vertical), None) => vec![straight_down, to],
        (_, Some(Vertical)) | (Some(Horizontal) | None, None) => vec![straight_across, to],
    }
}
