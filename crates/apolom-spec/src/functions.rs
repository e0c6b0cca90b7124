//! Arithmetic and comparisons on single samples.

/// The NaN that stands for "not known", as against one that was logged or computed. Arithmetic hands it on.
pub const UNKNOWN: f64 = f64::from_bits(0x7ff8_0000_a901_0e11);

pub fn is_unknown(value: f64) -> bool {
    value.abs().to_bits() == UNKNOWN.to_bits()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Sign,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Floor,
    Ceil,
    Round,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Abs => x.abs(),
            Self::Sign => {
                if x == 0.0 || x.is_nan() {
                    x
                } else {
                    x.signum()
                }
            }
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
        }
    }
}

/// `Min` and `Max` are unknown if either operand is, while `Least` and `Greatest` use the other.
/// `Same` is the value that two bounds agree on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Atan2,
    Min,
    Max,
    Least,
    Greatest,
    Same,
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => {
                if a.is_nan() || b.is_nan() {
                    a + b
                } else {
                    a.powf(b)
                }
            }
            Self::Modulo => a - b * (a / b).floor(),
            Self::Atan2 => a.atan2(b),
            Self::Min => {
                if a < b || a.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Max => {
                if a > b || a.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Least => {
                if a < b || b.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Greatest => {
                if a > b || b.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Same => {
                if a == b {
                    a
                } else {
                    UNKNOWN
                }
            }
        }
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
