//! Where blocks, ports and lines are on the screen. The y axis points down.

use crate::Port;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// The largest coordinate. It is far beyond any canvas, and small enough that sums of coordinates cannot overflow.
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

    pub fn spanning(corner: Point, opposite: Point) -> Self {
        Self {
            left: corner.x.min(opposite.x),
            top: corner.y.min(opposite.y),
            right: corner.x.max(opposite.x),
            bottom: corner.y.max(opposite.y),
        }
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
    /// The output whose signal the line carries, if it is connected to one.
    pub source: Option<Port>,
    /// The port that the stroke ends at. `None` if it ends at a fork or hangs loose.
    pub target: Option<Port>,
    pub points: Vec<Point>,
}
