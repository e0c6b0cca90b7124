//! Rules and logs as values, and their text.

#[derive(Debug, Clone)]
pub struct Row {
    /// Since the first row. Stamps are whole ticks, and distances may end between two.
    pub half_ticks: i64,
    pub x: f64,
    pub v: [f64; 2],
    pub w: [f64; 2],
    pub mode: &'static str,
}

/// How ticks become stamps.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub start_seconds: i64,
    pub tick_picoseconds: i64,
    pub writing: Writing,
}

#[derive(Debug, Clone, Copy)]
pub enum Writing {
    Exact,
    /// As a solver gets them, by adding one step after another.
    Summed,
    Single,
}

const PICOSECONDS: i64 = 1_000_000_000_000;

pub const CLOCKS: [Clock; 7] = [
    Clock { start_seconds: 0, tick_picoseconds: PICOSECONDS / 10, writing: Writing::Summed },
    Clock { start_seconds: 0, tick_picoseconds: PICOSECONDS / 10, writing: Writing::Single },
    Clock { start_seconds: -3, tick_picoseconds: PICOSECONDS / 5, writing: Writing::Exact },
    Clock { start_seconds: 1000, tick_picoseconds: PICOSECONDS / 1000, writing: Writing::Exact },
    Clock { start_seconds: 80_000, tick_picoseconds: PICOSECONDS / 128, writing: Writing::Exact },
    Clock { start_seconds: 1_700_000_000, tick_picoseconds: PICOSECONDS / 100_000, writing: Writing::Exact },
    Clock { start_seconds: 1_700_000_000, tick_picoseconds: 60 * PICOSECONDS, writing: Writing::Exact },
];

fn decimal(picoseconds: i128) -> String {
    let unit = i128::from(PICOSECONDS);
    format!("{}{}.{:012}", if picoseconds < 0 { "-" } else { "" }, picoseconds.abs() / unit, picoseconds.abs() % unit)
}

impl Clock {
    fn picoseconds(self, half_ticks: i64) -> i128 {
        i128::from(half_ticks) * i128::from(self.tick_picoseconds) / 2
    }

    fn seconds(self, half_ticks: i64) -> String {
        decimal(self.picoseconds(half_ticks))
    }

    fn exact_stamp(self, half_ticks: i64) -> String {
        decimal(i128::from(self.start_seconds) * i128::from(PICOSECONDS) + self.picoseconds(half_ticks))
    }

    pub fn stamp(self, half_ticks: i64) -> String {
        let tick: f64 = self.seconds(2).parse().unwrap();
        match self.writing {
            Writing::Exact => self.exact_stamp(half_ticks),
            Writing::Summed => (0..half_ticks / 2).fold(0.0, |sum, _| sum + tick).to_string(),
            Writing::Single => f64::from(self.exact_stamp(half_ticks).parse::<f32>().unwrap()).to_string(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Distance {
    Instants(i64),
    /// With one of [`TIME_SPELLINGS`].
    HalfTicks(i64, &'static str),
}

/// Ways to write a time that is not negative. `@` is its seconds, and `#` its milliseconds.
pub const TIME_SPELLINGS: [&str; 12] = [
    "@s",
    "#ms",
    "[9s, @s][2]",
    "([1, @]' * 1s)[2]",
    "reshape([0, @s, 1h, 2s], 2, 2)[2, 1]",
    "sqrt(@s * @s)",
    "hypot(@s, 0s)",
    "norm([0, @s])",
    "pow(@s, 1)",
    "median(0s, @s, 9h)",
    "(if true then @s else 1h)",
    "(@s + 0 * Instant())",
];

impl Distance {
    pub fn negated(self) -> Self {
        match self {
            Self::Instants(count) => Self::Instants(-count),
            Self::HalfTicks(count, spelling) => Self::HalfTicks(-count, spelling),
        }
    }

    fn text(self, clock: Clock) -> String {
        match self {
            Self::Instants(count) => count.to_string(),
            Self::HalfTicks(count, spelling) => {
                let milliseconds = decimal(clock.picoseconds(count.abs()) * 1000);
                let time = spelling.replace('@', &clock.seconds(count.abs())).replace('#', &milliseconds);
                format!("{}{time}", if count < 0 { "-" } else { "" })
            }
        }
    }
}

#[derive(Debug, Clone)]
pub enum Number {
    Constant(f64),
    X,
    V,
    W,
    ElementOfV(usize),
    Abs(Box<Number>),
    Difference(Box<[Number; 2]>),
    Quotient(Box<[Number; 2]>),
    Previous(Box<Number>),
    MaxOver(Box<Number>, [Distance; 2]),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Relation {
    Below,
    AtLeast,
    Equal,
    Differs,
}

#[derive(Debug, Clone)]
pub enum Condition {
    Compare(Relation, [Number; 2]),
    /// Within 1.25, or a quarter of the larger.
    Approx([Number; 2]),
    /// The integral of `x`, in half ticks, is below this and a half.
    IntegralBelow([Distance; 2], i64),
    /// The slope of `x` is below 0.9 a tick.
    SlopeBelow,
    /// `Clock()` against a time in half ticks, as a stamp or since the start.
    Time {
        relation: Relation,
        half_ticks: i64,
        is_since_start: bool,
    },
    /// `mode` is this label, in quotes or as an enumeration's value.
    Mode {
        label: &'static str,
        is_quoted: bool,
    },
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
    Implies(Box<[Condition; 2]>),
    Any(Box<Condition>),
    All(Box<Condition>),
    Starts(Box<Condition>),
    Dist(Box<Condition>, Distance),
    Exists(Box<Condition>, [Distance; 2]),
    Lasting(Box<Condition>, [Distance; 2]),
    /// It holds at two instants of the window, or more.
    Twice(Box<Condition>, [Distance; 2]),
    Until(Box<[Condition; 2]>, [Distance; 2]),
}

impl Relation {
    fn text(self) -> &'static str {
        ["<", ">=", "==", "!="][self as usize]
    }
}

fn window(ends: [Distance; 2], clock: Clock) -> String {
    ends.map(|end| end.text(clock)).join(", ")
}

impl Number {
    fn text(&self, clock: Clock) -> String {
        match self {
            Self::Constant(value) => format!("({value})"),
            Self::X => "x".into(),
            Self::V => "v".into(),
            Self::W => "w".into(),
            Self::ElementOfV(element) => format!("v[{}]", element + 1),
            Self::Abs(a) => format!("abs({})", a.text(clock)),
            Self::Difference(pair) => format!("({} - {})", pair[0].text(clock), pair[1].text(clock)),
            Self::Quotient(pair) => format!("({} / {})", pair[0].text(clock), pair[1].text(clock)),
            Self::Previous(a) => format!("Previous({})", a.text(clock)),
            Self::MaxOver(a, ends) => format!("MaxOver({}, {})", a.text(clock), window(*ends, clock)),
        }
    }
}

impl Condition {
    pub fn text(&self, clock: Clock) -> String {
        let joined = |pair: &[Self; 2], word: &str| format!("({} {word} {})", pair[0].text(clock), pair[1].text(clock));
        match self {
            Self::Compare(relation, [a, b]) => format!("({} {} {})", a.text(clock), relation.text(), b.text(clock)),
            Self::Approx([a, b]) => format!("approx({}, {}; 1.25, 0.25)", a.text(clock), b.text(clock)),
            Self::IntegralBelow(ends, limit) => {
                format!("(Integral(x, {}) / {}s < {limit} + 0.5)", window(*ends, clock), clock.seconds(1))
            }
            Self::SlopeBelow => format!("(Derivative(x) * {} < 0.9)", clock.seconds(2)),
            Self::Time { relation, half_ticks, is_since_start: true } => {
                format!("(Clock() - Initial(Clock()) {} {}s)", relation.text(), clock.seconds(*half_ticks))
            }
            Self::Time { relation, half_ticks, .. } => {
                format!("(Clock() {} {}s)", relation.text(), clock.exact_stamp(*half_ticks))
            }
            Self::Mode { label, is_quoted: true } => format!("(mode == \"{label}\")"),
            Self::Mode { label, .. } => format!("(mode == {label})"),
            Self::Not(a) => format!("(NOT {})", a.text(clock)),
            Self::And(pair) => joined(pair, "AND"),
            Self::Or(pair) => joined(pair, "OR"),
            Self::Implies(pair) => joined(pair, "->"),
            Self::Any(a) => format!("any({})", a.text(clock)),
            Self::All(a) => format!("all({})", a.text(clock)),
            Self::Starts(a) => format!("Starts({})", a.text(clock)),
            Self::Dist(a, by) => format!("Dist({}, {})", a.text(clock), by.text(clock)),
            Self::Exists(a, ends) => format!("Exists({}, {})", a.text(clock), window(*ends, clock)),
            Self::Lasting(a, ends) => format!("Lasting({}, {})", a.text(clock), window(*ends, clock)),
            Self::Twice(a, ends) => format!("(ExistsQ({}, {}) >= 2)", a.text(clock), window(*ends, clock)),
            Self::Until(pair, ends) => {
                format!("Until({}, {}, {})", pair[0].text(clock), pair[1].text(clock), window(*ends, clock))
            }
        }
    }

    /// With each AND, OR, Exists and Lasting in terms of its dual.
    pub fn by_de_morgan(&self) -> Self {
        let not = |a: Self| Self::Not(a.into());
        let one = |a: &Self| Box::new(a.by_de_morgan());
        let both = |pair: &[Self; 2]| Box::new(pair.each_ref().map(Self::by_de_morgan));
        let denied = |pair: &[Self; 2]| Box::new(both(pair).map(not));
        match self {
            Self::And(pair) => not(Self::Or(denied(pair))),
            Self::Or(pair) => not(Self::And(denied(pair))),
            Self::Exists(a, ends) => not(Self::Lasting(Self::Not(one(a)).into(), *ends)),
            Self::Lasting(a, ends) => not(Self::Exists(Self::Not(one(a)).into(), *ends)),
            Self::Not(a) => Self::Not(one(a)),
            Self::Implies(pair) => Self::Implies(both(pair)),
            Self::Any(a) => Self::Any(one(a)),
            Self::All(a) => Self::All(one(a)),
            Self::Starts(a) => Self::Starts(one(a)),
            Self::Dist(a, by) => Self::Dist(one(a), *by),
            Self::Twice(a, ends) => Self::Twice(one(a), *ends),
            Self::Until(pair, ends) => Self::Until(both(pair), *ends),
            atom => atom.clone(),
        }
    }
}
