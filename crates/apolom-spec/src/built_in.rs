//! The operators and functions that the language has, with a line of help on each.

use crate::Unary;

/// The behaviors that are written in the language itself.
pub const BEHAVIORS: &str = include_str!("behaviors.trio");

/// One built-in: what it is, how to write it, and what it means.
pub struct Entry<T>(pub T, pub &'static str, pub &'static str);

impl<T> Entry<T> {
    pub fn usage(&self) -> &'static str {
        self.1
    }

    pub fn description(&self) -> &'static str {
        self.2
    }

    pub fn name(&self) -> &'static str {
        self.usage().split('(').next().unwrap_or_default()
    }
}

/// Whatever the letter case.
pub fn find<T>(entries: &'static [Entry<T>], name: &str) -> Option<&'static Entry<T>> {
    entries.iter().find(|entry| entry.name().eq_ignore_ascii_case(name))
}

/// These look at time, or at other instants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Current,
    Next,
    Previous,
    Dist,
    Futr,
    Past,
    Lasting,
    Exists,
    Lasts,
    Lasted,
    Always,
    AlwF,
    SomF,
    AlwP,
    SomP,
    Until,
    Since,
    Unless,
    UntilW,
    Starts,
    Ends,
    NowOn,
    NowOnTimes,
    ExistsQ,
    Instant,
    Instants,
    Clock,
    AtStart,
    AtEnd,
    ValueWhen,
    MinOver,
    MaxOver,
    MeanOver,
    Integral,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Unary(Unary),
    Atan2,
    Mod,
    Pow,
    IsNan,
    Min,
    Max,
    Median,
    Sum,
    Mean,
    All,
    Any,
    Transpose,
    Eye,
    Reshape,
}

pub const OPERATORS: &[Entry<Operator>] = &[
    Entry(Operator::Current, "Current(x)", "x at this instant"),
    Entry(Operator::Next, "Next(x) or Next(x, k)", "x, one or k instants later"),
    Entry(
        Operator::Previous,
        "Previous(x), Previous(x, k) or Previous(x, k, first)",
        "x, one or k instants earlier; first stands in before the run",
    ),
    Entry(Operator::Dist, "Dist(A, d)", "A at the offset d, which may be negative"),
    Entry(Operator::Futr, "Futr(A, d)", "A holds d later"),
    Entry(Operator::Past, "Past(A, d)", "A held d earlier"),
    Entry(Operator::Lasting, "Lasting(A, a, b)", "A holds at every offset from a to b"),
    Entry(Operator::Exists, "Exists(A, a, b)", "A holds at some offset from a to b"),
    Entry(Operator::Lasts, "Lasts(A, d)", "A holds from now until d later"),
    Entry(Operator::Lasted, "Lasted(A, d)", "A has held from d earlier until now"),
    Entry(Operator::Always, "Always(A)", "A holds throughout the run"),
    Entry(Operator::AlwF, "AlwF(A)", "A holds from now to the end"),
    Entry(Operator::SomF, "SomF(A)", "A holds now, or at some time before the end"),
    Entry(Operator::AlwP, "AlwP(A)", "A has held since the start"),
    Entry(Operator::SomP, "SomP(A)", "A has held at some time since the start"),
    Entry(
        Operator::Until,
        "Until(A, B) or Until(A, B, a, b)",
        "B comes, between a and b from now, and A holds until then",
    ),
    Entry(
        Operator::Since,
        "Since(A, B) or Since(A, B, a, b)",
        "B came, between a and b ago, and A has held ever after",
    ),
    Entry(Operator::Unless, "Unless(A, B)", "A holds until B comes, or else to the end"),
    Entry(Operator::UntilW, "UntilW(A, d, B)", "B comes, and A holds between d from now and then"),
    Entry(Operator::Starts, "Starts(A)", "A has just become true"),
    Entry(Operator::Ends, "Ends(A)", "A has just become false"),
    Entry(Operator::NowOn, "NowOn(A)", "How many instants in a row A holds from now"),
    Entry(Operator::NowOnTimes, "NowOnTimes(A, k)", "The instant at which A holds for the kth time from now"),
    Entry(Operator::ExistsQ, "ExistsQ(A, a, b)", "At how many instants from a to b A holds"),
    Entry(Operator::Instant, "Instant()", "The number of this instant, from 0"),
    Entry(Operator::Instants, "Instants()", "How many instants the run has"),
    Entry(Operator::Clock, "Clock()", "The time of this instant"),
    Entry(Operator::AtStart, "AtStart()", "This is the first instant"),
    Entry(Operator::AtEnd, "AtEnd()", "This is the last instant"),
    Entry(Operator::ValueWhen, "ValueWhen(A, x)", "x as it was when A last held"),
    Entry(Operator::MinOver, "MinOver(x, a, b)", "The least x from a to b"),
    Entry(Operator::MaxOver, "MaxOver(x, a, b)", "The greatest x from a to b"),
    Entry(Operator::MeanOver, "MeanOver(x, a, b)", "The mean of x from a to b"),
    Entry(Operator::Integral, "Integral(x, a, b)", "The integral of x from a to b"),
];

pub const FUNCTIONS: &[Entry<Function>] = &[
    Entry(Function::Unary(Unary::Abs), "abs(x)", "Absolute value"),
    Entry(Function::Unary(Unary::Sign), "sign(x)", "-1, 0 or 1"),
    Entry(Function::Unary(Unary::Sqrt), "sqrt(x)", "Square root"),
    Entry(Function::Unary(Unary::Exp), "exp(x)", "e to the power x"),
    Entry(Function::Unary(Unary::Log), "log(x)", "Natural logarithm"),
    Entry(Function::Unary(Unary::Log), "ln(x)", "Natural logarithm"),
    Entry(Function::Unary(Unary::Log2), "log2(x)", "Logarithm to base 2"),
    Entry(Function::Unary(Unary::Log10), "log10(x)", "Logarithm to base 10"),
    Entry(Function::Unary(Unary::Sin), "sin(x)", "Sine, of radians"),
    Entry(Function::Unary(Unary::Cos), "cos(x)", "Cosine, of radians"),
    Entry(Function::Unary(Unary::Tan), "tan(x)", "Tangent, of radians"),
    Entry(Function::Unary(Unary::Asin), "asin(x)", "Inverse sine, in radians"),
    Entry(Function::Unary(Unary::Acos), "acos(x)", "Inverse cosine, in radians"),
    Entry(Function::Unary(Unary::Atan), "atan(x)", "Inverse tangent, in radians"),
    Entry(Function::Unary(Unary::Sinh), "sinh(x)", "Hyperbolic sine"),
    Entry(Function::Unary(Unary::Cosh), "cosh(x)", "Hyperbolic cosine"),
    Entry(Function::Unary(Unary::Tanh), "tanh(x)", "Hyperbolic tangent"),
    Entry(Function::Unary(Unary::Floor), "floor(x)", "Rounds down"),
    Entry(Function::Unary(Unary::Ceil), "ceil(x)", "Rounds up"),
    Entry(Function::Unary(Unary::Round), "round(x)", "Rounds to the nearest whole number"),
    Entry(Function::Atan2, "atan2(y, x)", "The angle of the point (x, y), in radians"),
    Entry(Function::Mod, "mod(a, b)", "The remainder, with the sign of b"),
    Entry(Function::Pow, "pow(a, b)", "a to the power b"),
    Entry(Function::IsNan, "isnan(x)", "x is NaN, which then is no violation"),
    Entry(Function::Min, "min(a, b, ...) or min(vector)", "The least"),
    Entry(Function::Max, "max(a, b, ...) or max(vector)", "The greatest"),
    Entry(Function::Median, "median(a, b, ...) or median(vector)", "The middle value"),
    Entry(Function::Sum, "sum(vector)", "The sum of the elements"),
    Entry(Function::Mean, "mean(vector)", "The mean of the elements"),
    Entry(Function::All, "all(conditions)", "Every element holds"),
    Entry(Function::Any, "any(conditions)", "Some element holds"),
    Entry(Function::Transpose, "transpose(matrix)", "Rows become columns"),
    Entry(Function::Eye, "eye(n)", "The identity matrix"),
    Entry(Function::Reshape, "reshape(vector, rows, columns)", "A matrix, filled column by column"),
];

/// Operators of STL, and what to write in their place.
pub const FROM_STL: [(&str, &str); 5] = [
    ("eventually", "Exists(A, a, b) or SomF(A)"),
    ("globally", "Lasting(A, a, b) or AlwF(A)"),
    ("once", "Exists(A, -b, -a) or SomP(A)"),
    ("historically", "Lasting(A, -b, -a) or AlwP(A)"),
    ("prev", "Previous(x)"),
];
