//! What is known of an expression before any sample is read: its kind, its unit and its shape.

use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub struct Type {
    pub kind: ValueKind,
    pub unit: Unit,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    /// The quantifier says whether all elements or any must hold where a single condition is needed.
    Condition(Quantifier),
    Text,
    /// A number or text, until there are logs to tell.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    Any,
}

/// Time is the only quantity with a unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Plain,
    /// Seconds to this power, which is never zero.
    Seconds(f64),
    /// Made from a time in a way that could give a time or a count, so it is refused as a distance.
    Mixed,
    /// The unit of a constant that has no value yet.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    /// The lengths other than 1, so none for a scalar and one for a vector.
    Known(Vec<usize>),
    /// The shape is not known until there are logs.
    Unknown,
}

/// The sizes in the product of a `rows` by `inner` matrix and an `inner` by `columns` one.
#[derive(Clone, Copy)]
pub struct ProductSizes {
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
}

impl Type {
    pub const NUMBER: Self = Self { kind: ValueKind::Number, unit: Unit::Plain, shape: Shape::SCALAR };
    pub const TIME: Self = Self { kind: ValueKind::Number, unit: Unit::TIME, shape: Shape::SCALAR };
    pub const TEXT: Self = Self { kind: ValueKind::Text, unit: Unit::Plain, shape: Shape::SCALAR };
    pub const CONDITION: Self = Self::conditions(Shape::SCALAR);

    pub const fn conditions(shape: Shape) -> Self {
        Self { kind: ValueKind::Condition(Quantifier::All), unit: Unit::Plain, shape }
    }

    pub const fn numbers(unit: Unit, shape: Shape) -> Self {
        Self { kind: ValueKind::Number, unit, shape }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self.kind, ValueKind::Condition(_))
    }
}

impl Quantifier {
    /// The quantifier on the other side of a NOT: `NOT all(A)` is `any(NOT A)`.
    pub fn dual(self) -> Self {
        match self {
            Self::All => Self::Any,
            Self::Any => Self::All,
        }
    }
}

impl Unit {
    pub const TIME: Self = Self::Seconds(1.0);

    fn of_power(power: f64) -> Self {
        const ROUNDING: f64 = 1e-9;
        let is_whole = (power - power.round()).abs() < ROUNDING;
        let power = if is_whole { power.round() } else { power };
        if power == 0.0 { Self::Plain } else { Self::Seconds(power) }
    }

    /// The unit of a sum, an extreme or a choice. A plain number takes the unit of the other operand.
    pub fn shared_with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Plain, unit) | (unit, Self::Plain) => unit,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    pub fn times(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Plain, unit) | (unit, Self::Plain) => unit,
            (Self::Mixed, Self::TIME) | (Self::TIME, Self::Mixed) => Self::TIME,
            // A rate times a time could be meant as a count or as a time, so powers that cancel give `Mixed` below.
            (Self::Seconds(a), Self::Seconds(b)) if a + b != 0.0 => Self::of_power(a + b),
            _ => Self::Mixed,
        }
    }

    pub fn per(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Mixed, _) | (_, Self::Mixed) => Self::Mixed,
            (unit, Self::Plain) => unit,
            (Self::Plain, Self::Seconds(power)) => Self::Seconds(-power),
            (Self::Seconds(a), Self::Seconds(b)) => Self::of_power(a - b),
        }
    }

    /// The unit of a power. `exponent` is `None` unless it is constant.
    pub fn to_the(self, exponent: Option<f64>) -> Self {
        match (self, exponent) {
            (Self::Seconds(power), Some(exponent)) if exponent.is_finite() => Self::of_power(power * exponent),
            _ => self.through_function(),
        }
    }

    /// The unit of the result of a function such as `exp`, which expects a plain number.
    pub fn through_function(self) -> Self {
        match self {
            Self::Seconds(_) => Self::Mixed,
            Self::Plain | Self::Mixed | Self::Unknown => self,
        }
    }

    pub fn integrated(self) -> Self {
        self.per(Self::Seconds(-1.0))
    }
}

impl Shape {
    pub const SCALAR: Self = Self::Known(Vec::new());

    pub fn of(lengths: &[usize]) -> Self {
        Self::Known(lengths.iter().copied().filter(|&length| length != 1).collect())
    }

    /// A shape that is not known counts as one element.
    pub fn lengths(&self) -> &[usize] {
        match self {
            Self::Known(lengths) => lengths,
            Self::Unknown => &[],
        }
    }

    pub fn elements(&self) -> usize {
        self.lengths().iter().product()
    }

    pub fn has_several(&self) -> bool {
        self.elements() > 1
    }

    /// The shape of two values combined element by element, or `None` if they do not fit. A scalar fits any shape. A
    /// vector fits a matrix of as many elements, since a log may have lost the matrix's shape.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        let (Self::Known(first), Self::Known(second)) = (self, other) else { return Some(Self::Unknown) };
        if first.is_empty() {
            return Some(other.clone());
        }
        let is_flattened = first.len() != second.len() && self.elements() == other.elements();
        if second.is_empty() || first == second || is_flattened { Some(self.clone()) } else { None }
    }

    /// The sizes of the matrix product, or `None` if there is none. A vector is a row on the left and a column on the
    /// right.
    pub fn product_with(&self, other: &Self) -> Option<ProductSizes> {
        match (self.lengths(), other.lengths()) {
            (&[rows, inner], &[other_rows, columns]) if inner == other_rows => {
                Some(ProductSizes { rows, inner, columns })
            }
            (&[rows, inner], &[other_rows]) if inner == other_rows => Some(ProductSizes { rows, inner, columns: 1 }),
            (&[inner], &[other_rows, columns]) if inner == other_rows => Some(ProductSizes { rows: 1, inner, columns }),
            _ => None,
        }
    }

    /// The position, from 0 and column by column, of the element with these indices, which count from 1. `None` if
    /// there is no such element.
    pub fn position_of(&self, indices: &[usize]) -> Option<usize> {
        let count = self.elements();
        let side = count.isqrt();
        let lengths = match (indices, self.lengths()) {
            ([_], _) => vec![count],
            // A log may have flattened a square matrix, so a vector of 9 elements can be indexed as 3 by 3.
            ([_, _], [_]) if side * side == count => vec![side, side],
            ([1, _], [] | [_]) => vec![1, count],
            ([_, 1], [] | [_]) => vec![count, 1],
            (_, lengths) => lengths.to_vec(),
        };
        if indices.is_empty() || indices.len() != lengths.len() {
            return None;
        }
        let mut position = 0;
        for (&index, &length) in indices.iter().zip(&lengths).rev() {
            if index > length {
                return None;
            }
            position = position * length + index - 1;
        }
        Some(position)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths: Vec<_> = self.lengths().iter().map(usize::to_string).collect();
        if lengths.is_empty() { out.write_str("1") } else { out.write_str(&lengths.join("x")) }
    }
}
