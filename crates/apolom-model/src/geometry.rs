//! Where blocks, ports and lines are on the screen. The y axis points down.

use crate::{Block, Port, PortKind};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// Far beyond any canvas, and small enough that sums of coordinates cannot overflow.
    const LIMIT: f64 = 1e7;

    pub fn from_floats(x: f64, y: f64) -> Self {
        let clamp = |value: f64| value.clamp(-Self::LIMIT, Self::LIMIT).round() as i32;
        Self { x: clamp(x), y: clamp(y) }
    }

    pub fn moved(self, by: Self) -> Self {
        Self::from_floats(f64::from(self.x) + f64::from(by.x), f64::from(self.y) + f64::from(by.y))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn spanning(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    pub fn grown(self, by: i32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }
}

/// The side that a block's outputs are on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Facing {
    #[default]
    Right,
    Down,
    Left,
    Up,
}

impl Facing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "Right",
            Self::Down => "Down",
            Self::Left => "Left",
            Self::Up => "Up",
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Right => Self::Left,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Up => Self::Down,
        }
    }

    pub fn is_horizontal(self) -> bool {
        matches!(self, Self::Right | Self::Left)
    }

    pub fn step(self, length: i32) -> Point {
        match self {
            Self::Right => Point { x: length, y: 0 },
            Self::Down => Point { x: 0, y: length },
            Self::Left => Point { x: -length, y: 0 },
            Self::Up => Point { x: 0, y: -length },
        }
    }
}

/// One unbranched stretch of a drawn line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stroke {
    /// The output whose signal it carries.
    pub source: Option<Port>,
    pub target: Option<Port>,
    pub points: Vec<Point>,
}

impl Block {
    /// Where a port sits on the block's outline, and the side that it is on.
    pub fn port_position(&self, port: Port) -> (Point, Facing) {
        use PortKind::*;
        let round = self.traits.round_inputs.get(port.index.wrapping_sub(1) as usize);
        if let Some(&degrees) = round.filter(|_| port.kind == In && self.facing.is_horizontal()) {
            let (back, angle, centre) = (self.facing.opposite(), f64::from(degrees).to_radians(), self.bounds.centre());
            let [across, down] =
                [back.step(self.bounds.width()).x, self.bounds.height()].map(|size| f64::from(size) / 2.0);
            let side = if degrees < 45 {
                Facing::Up
            } else if degrees > 135 {
                Facing::Down
            } else {
                back
            };
            return (centre.moved(Point::from_floats(across * angle.sin(), -down * angle.cos())), side);
        }
        let above = if self.facing.is_horizontal() { Facing::Up } else { Facing::Left };
        let (side, neighbours): (Facing, &[PortKind]) = match port.kind {
            In | PhysicalLeft => (self.facing.opposite(), &[In, PhysicalLeft]),
            Out | PhysicalRight => (self.facing, &[Out, PhysicalRight]),
            EventOut => (above.opposite(), &[EventOut]),
            _ => (above, &[Enable, Trigger, Action, Reset, EventIn, State]),
        };
        let count: u32 = neighbours.iter().map(|&kind| self.ports.get(kind)).sum();
        let before: u32 = neighbours.iter().take_while(|&&kind| kind != port.kind).map(|&k| self.ports.get(k)).sum();
        let share = (f64::from(before + port.index) - 0.5) / f64::from(count.max(before + port.index).max(1));
        let Rect { left, top, right, bottom } = self.bounds;
        let along = |from: i32, to: i32| from + (f64::from(to - from) * share).round() as i32;
        let point = match side {
            Facing::Left => Point { x: left, y: along(top, bottom) },
            Facing::Right => Point { x: right, y: along(top, bottom) },
            Facing::Up => Point { x: along(left, right), y: top },
            Facing::Down => Point { x: along(left, right), y: bottom },
        };
        (point, side)
    }
}
