//! The core operators. Each node is a number or a condition at every instant; a number that is NaN is unknown.

use std::hash::{Hash, Hasher};

/// Operands have lower ids than the nodes that use them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A float that is compared by its bits, so that nodes can be shared.
#[derive(Debug, Clone, Copy)]
pub struct Real(pub f64);

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Real {}

impl Hash for Real {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// The NaN that stands for "not known", as against one that was logged or computed. Arithmetic hands it on.
pub const UNKNOWN: f64 = f64::from_bits(0x7ff8_0000_a901_0e11);

pub fn is_unknown(value: f64) -> bool {
    value.abs().to_bits() == UNKNOWN.to_bits()
}

macro_rules! functions {
    ($(#[$doc:meta])* $name:ident $arguments:tt { $($variant:ident => $body:expr,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name { $($variant,)* }
        functions!(@apply $name $arguments { $($variant => $body,)* });
    };
    (@apply $name:ident ($($argument:ident),*) { $($variant:ident => $body:expr,)* }) => {
        impl $name {
            #[inline(always)]
            pub fn apply(self, $($argument: f64),*) -> f64 {
                match self { $(Self::$variant => $body,)* }
            }
        }
    };
}

functions! {
    Unary(x) {
        Negate => -x,
        Abs => x.abs(),
        Sign => if x == 0.0 || x.is_nan() { x } else { x.signum() },
        Sqrt => x.sqrt(),
        Exp => x.exp(),
        Log => x.ln(),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        Round => x.round(),
    }
}

functions! {
    /// `Min` and `Max` are unknown if either operand is, while `Least` and `Greatest` use the other.
    /// `Same` is the value that two bounds agree on.
    Binary(a, b) {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        Power => if a.is_nan() || b.is_nan() { a + b } else { a.powf(b) },
        Modulo => a - b * (a / b).floor(),
        Atan2 => a.atan2(b),
        Min => if a < b || a.is_nan() { a } else { b },
        Max => if a > b || a.is_nan() { a } else { b },
        Least => if a < b || b.is_nan() { a } else { b },
        Greatest => if a > b || b.is_nan() { a } else { b },
        Same => if a == b { a } else { UNKNOWN },
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
}

impl Comparison {
    /// False for NaN.
    #[inline(always)]
    pub fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => a < b,
            Self::LessOrEqual => a <= b,
            Self::Equal => a == b,
        }
    }
}

/// An offset from the current instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bound {
    Steps(i64),
    /// Never zero, which is `Steps(0)`.
    Seconds(Real),
    Computed {
        value: Id,
        in_seconds: bool,
    },
    RunStart,
    RunEnd,
}

impl Bound {
    pub const NOW: Self = Self::Steps(0);
    /// Further than any run is long, and small enough to add to an instant.
    const FARTHEST: f64 = 1e18;

    /// An infinite distance reaches to the edge of the run.
    pub fn fixed(value: f64, in_seconds: bool) -> Self {
        match value {
            f64::INFINITY => Self::RunEnd,
            f64::NEG_INFINITY => Self::RunStart,
            _ if in_seconds && value != 0.0 => Self::Seconds(Real(value)),
            _ => Self::Steps(value.clamp(-Self::FARTHEST, Self::FARTHEST).round() as i64),
        }
    }

    pub(crate) fn value(self) -> Option<f64> {
        match self {
            Self::Steps(steps) => Some(steps as f64),
            Self::Seconds(seconds) => Some(seconds.0),
            Self::RunStart => Some(f64::NEG_INFINITY),
            Self::RunEnd => Some(f64::INFINITY),
            Self::Computed { .. } => None,
        }
    }

    pub fn may_be_past(self) -> bool {
        self.value().is_none_or(|value| value < 0.0)
    }
}

/// Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub from: Bound,
    pub to: Bound,
}

impl Window {
    pub const FUTURE: Self = Self { from: Bound::NOW, to: Bound::RunEnd };
    pub const PAST: Self = Self { from: Bound::RunStart, to: Bound::NOW };

    /// One end counts instants and the other seconds, so only the log can tell whether it is empty.
    pub fn is_mixed(self) -> bool {
        use Bound::*;
        matches!((self.from, self.to), (Steps(steps), Seconds(_)) | (Seconds(_), Steps(steps)) if steps != 0)
    }

    pub fn is_always_empty(self) -> bool {
        let ends = self.from.value().zip(self.to.value());
        // `3 * 0.1s` is a little more than `0.3s`.
        const ROUNDING: f64 = 1e-12;
        let is_reversed = |from: f64, to: f64| from > to && (from - to > ROUNDING * to.abs() || to.is_infinite());
        ends.is_some_and(|(from, to)| if self.is_mixed() { from > 0.0 && to < 0.0 } else { is_reversed(from, to) })
    }
}

/// Which sample an offset in seconds means where several have that stamp.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    First,
    Last,
}

/// What must hold on the way to the instant that a [`Reach`] finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    Any,
    /// From now to just before it.
    Until(Id),
    /// From just after it to now.
    Since(Id),
}

/// `goal` holds at some instant of the window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reach {
    pub goal: Id,
    pub way: Way,
    pub window: Window,
    /// The window stops where the run does, instead of being unknown beyond it.
    pub is_clipped: bool,
}

/// What an aggregate makes of a window that leaves the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Edge {
    Unknown,
    /// It uses what there is.
    Recorded,
    /// The same, but it is infinite if the run may go on.
    UpperBound,
}

/// The `count`th instant from now at which `operand` holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Nth {
    pub operand: Id,
    pub count: Id,
    /// Whether an unknown instant counts as holding.
    pub counts_unknown: bool,
    /// If there is none: unknown, or the instant after the last.
    pub edge: Edge,
    /// The result is at most this far ahead, so nothing waits longer.
    pub cap: i64,
}

/// Pairs each instant of `trigger` with the earliest stretch of `response` that starts in the window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Match {
    pub trigger: Id,
    pub response: Id,
    pub window: Window,
    pub length: Bound,
    /// An instant of the response serves one trigger only.
    pub is_successive: bool,
    /// The node is then true where the response holds unpaired, instead of where a trigger found its pair.
    pub gives_spurious: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Number(Real),
    Truth(bool),
    Input(usize),
    Clock,
    Instant,
    Instants,
    AtStart,
    AtEnd,
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The code of a label, as the number that the graph's table of that index gives it.
    Decode(u32, Id),
    /// The second operand where the first is within the rounding of a time stamp from it, and otherwise the first.
    Snap(Id, Id),
    Select(Id, Id, Id),
    /// A condition as a number: the values for false, unknown and true.
    Level(Id, [Real; 3]),
    Compare(Comparison, Id, Id),
    IsNan(Id),
    Not(Id),
    And(Id, Id),
    Or(Id, Id),
    /// What two conditions agree on, and otherwise unknown.
    Agree(Id, Id),
    Shift(Id, Bound, Side),
    Reach(Reach),
    /// The robustness of a [`Reach`], over operands that are robustness too.
    Best(Reach),
    Aggregate(Binary, Id, Window, Edge),
    /// Over time, with each value held until the next sample. Unknown if the window leaves the run.
    Integral(Id, Window),
    Nth(Nth),
    /// The second operand as it was when the first last held.
    Latch(Id, Id),
    Match(Match),
    /// The moves of the graph's automaton of that number, over a list of conditions.
    Automaton(u32, Id),
    /// Two lists of conditions as one. It has no value of its own.
    List(Id, Id),
    /// The operand at the instant where the `Scope` of that number was entered.
    Frozen(u32, Id),
    Scope(u32, Id),
    /// The second operand, which is needed only where the first is not false, and is unknown elsewhere.
    Guarded(Id, Id),
}

impl Node {
    /// The same node over other operands. `change` is told whether an operand is read at other instants.
    pub fn map(mut self, mut change: impl FnMut(Id, bool) -> Id) -> Self {
        let (mut here, mut elsewhere, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
        match &mut self {
            Self::Unary(_, a)
            | Self::Decode(_, a)
            | Self::Level(a, _)
            | Self::IsNan(a)
            | Self::Not(a)
            | Self::Scope(_, a) => here.push(a),
            Self::Binary(_, a, b)
            | Self::Snap(a, b)
            | Self::Compare(_, a, b)
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::Agree(a, b)
            | Self::Guarded(a, b) => {
                here.extend([a, b]);
            }
            Self::Select(a, b, c) => here.extend([a, b, c]),
            Self::List(a, b) => here.extend([a, b]),
            Self::Frozen(_, a) | Self::Automaton(_, a) => elsewhere.push(a),
            Self::Latch(a, b) => elsewhere.extend([a, b]),
            Self::Shift(a, by, _) => (elsewhere, bounds) = (vec![a], vec![by]),
            Self::Aggregate(_, a, Window { from, to }, _) | Self::Integral(a, Window { from, to }) => {
                (elsewhere, bounds) = (vec![a], vec![from, to])
            }
            Self::Nth(Nth { operand, count, .. }) => (elsewhere, here) = (vec![operand], vec![count]),
            Self::Reach(Reach { goal, way, window: Window { from, to }, .. })
            | Self::Best(Reach { goal, way, window: Window { from, to }, .. }) => {
                (elsewhere, bounds) = (vec![goal], vec![from, to]);
                if let Way::Until(hold) | Way::Since(hold) = way {
                    elsewhere.push(hold);
                }
            }
            Self::Match(Match { trigger, response, window: Window { from, to }, length, .. }) => {
                (elsewhere, bounds) = (vec![trigger, response], vec![from, to, length]);
            }
            _ => {}
        }
        here.extend(
            bounds
                .into_iter()
                .filter_map(|bound| if let Bound::Computed { value, .. } = bound { Some(value) } else { None }),
        );
        here.into_iter().for_each(|id| *id = change(*id, false));
        elsewhere.into_iter().for_each(|id| *id = change(*id, true));
        self
    }

    /// Whether it looks at other instants by their time.
    pub fn measures_seconds(self) -> bool {
        let bounds = match self {
            Self::Shift(_, by, _) => [by; 3],
            Self::Reach(Reach { window, .. })
            | Self::Best(Reach { window, .. })
            | Self::Aggregate(_, _, window, _)
            | Self::Integral(_, window) => [window.from, window.to, window.to],
            Self::Match(Match { window, length, .. }) => [window.from, window.to, length],

            _ => return false,
        };
        bounds.iter().any(|bound| matches!(bound, Bound::Seconds(_) | Bound::Computed { in_seconds: true, .. }))
    }

    /// Each operand, and whether it is read at other instants.
    pub fn operands(self) -> Vec<(Id, bool)> {
        let mut operands = Vec::new();
        self.map(|id, is_elsewhere| {
            operands.push((id, is_elsewhere));
            id
        });
        operands
    }
}
