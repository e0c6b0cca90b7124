//! A piece of a spec's text, with what must be known to build on it.

/// How loosely the outermost operator of a text binds in a spec.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Condition,
}

#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub level: Level,
    pub kind: Kind,
    /// Set for a number that is written out.
    pub literal: Option<f64>,
}

impl Term {
    pub fn new(text: String, level: Level, kind: Kind) -> Self {
        Self { text, level, kind, literal: None }
    }

    pub fn atom(text: impl Into<String>, kind: Kind) -> Self {
        Self::new(text.into(), Level::Atom, kind)
    }

    pub fn number(value: f64) -> Self {
        let is_handy = value == 0.0 || !value.is_finite() || (1e-4..1e9).contains(&value.abs());
        let text = if is_handy { format!("{}", value + 0.0) } else { format!("{value:e}") };
        Self {
            text,
            level: if value < 0.0 { Level::Sign } else { Level::Atom },
            kind: Kind::Number,
            literal: Some(value),
        }
    }

    pub fn call(name: &str, arguments: &[&Self], kind: Kind) -> Self {
        let texts: Vec<_> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        Self::atom(format!("{name}({})", texts.join(", ")), kind)
    }

    /// The text, in brackets if it binds more loosely than `level`.
    pub fn at_least(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn joined(&self, sign: &str, right: &Self, level: Level) -> Self {
        let (left_level, right_level, kind) = match level {
            Level::Implies => (Level::Or, Level::Or, Kind::Condition),
            Level::Or | Level::And | Level::Not => (level, level, Kind::Condition),
            Level::Comparison => (Level::Sum, Level::Sum, Kind::Condition),
            Level::Sum => (level, Level::Product, Kind::Number),
            Level::Product | Level::Sign | Level::Atom => (level, Level::Sign, Kind::Number),
        };
        // An AND within an OR gets brackets too, for the reader.
        let side = |term: &Self, least: Level| {
            term.at_least(if level == Level::Or && term.level == Level::And { Level::Not } else { least })
        };
        Self::new(format!("{} {sign} {}", side(self, left_level), side(right, right_level)), level, kind)
    }

    pub fn not(&self) -> Self {
        Self::new(format!("NOT {}", self.at_least(Level::Atom)), Level::Not, Kind::Condition)
    }

    pub fn negated(&self) -> Self {
        match self.literal {
            Some(value) => Self::number(-value),
            None => Self::new(format!("-{}", self.at_least(Level::Atom)), Level::Sign, Kind::Number),
        }
    }

    /// This many of a unit such as `s` or `ms`. Infinity has no unit.
    pub fn times_unit(&self, unit: &str) -> Self {
        match self.literal {
            Some(value) if value.is_infinite() => self.clone(),
            Some(_) => Self::new(format!("{}{unit}", self.text), self.level, Kind::Number),
            None => self.joined("*", &Self::atom(format!("1{unit}"), Kind::Number), Level::Product),
        }
    }
}
