//! The operators and functions that the language has, with a line of help on each.

use crate::Unary;

/// The behaviors that are written in the language itself.
pub const BEHAVIORS: &str = include_str!("behaviors.trio");

/// Built-in behaviors that do the reverse of what their names suggest, each with the warning that a use of it gets.
const MISLEADING_BEHAVIORS: [(&str, &str); 4] = [
    ("lessthanC", "is Check Static Lower Bound, so the signal must be at least the bound; `>=` says that more clearly"),
    (
        "lessthanS",
        "is Check Dynamic Lower Bound, so the first signal must be above the second; `>` says that more clearly",
    ),
    (
        "greaterthanC",
        "is Check Static Upper Bound, so the signal must be at most the bound; `<=` says that more clearly",
    ),
    (
        "greaterthanS",
        "is Check Dynamic Upper Bound, so the first signal must be below the second; `<` says that more clearly",
    ),
];

pub fn warning_for_behavior(name: &str) -> Option<&'static str> {
    MISLEADING_BEHAVIORS.iter().find(|(behavior, _)| *behavior == name).map(|(_, warning)| *warning)
}

/// An [`Operator`] or a [`Function`].
pub struct BuiltIn<T> {
    pub kind: T,
    /// The name that a spec calls it by.
    pub name: &'static str,
    /// An example of a call. It is only shown in help, and is not used for checking.
    pub usage: &'static str,
    pub description: &'static str,
}

const fn built_in<T>(kind: T, name: &'static str, usage: &'static str, description: &'static str) -> BuiltIn<T> {
    BuiltIn { kind, name, usage, description }
}

/// Looks up a built-in by its name, ignoring letter case.
pub fn find<T>(table: &'static [BuiltIn<T>], name: &str) -> Option<&'static BuiltIn<T>> {
    table.iter().find(|built_in| built_in.name.eq_ignore_ascii_case(name))
}

pub fn is_name(name: &str) -> bool {
    find(OPERATORS, name).is_some() || find(FUNCTIONS, name).is_some()
}

/// The built-ins that look at time, or at other instants.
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
    Overshoot,
    RiseTime,
    SettlingTime,
    SteadyStateError,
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

pub const OPERATORS: &[BuiltIn<Operator>] = &[
    built_in(Operator::Current, "Current", "Current(x)", "x at this instant"),
    built_in(Operator::Next, "Next", "Next(x) or Next(x, k)", "x, one or k instants later"),
    built_in(
        Operator::Previous,
        "Previous",
        "Previous(x), Previous(x, k) or Previous(x, k, first)",
        "x, one or k instants earlier; first stands in before the run",
    ),
    built_in(Operator::Dist, "Dist", "Dist(A, d)", "A at the offset d, which may be negative"),
    built_in(Operator::Futr, "Futr", "Futr(A, d)", "A holds d later"),
    built_in(Operator::Past, "Past", "Past(A, d)", "A held d earlier"),
    built_in(Operator::Lasting, "Lasting", "Lasting(A, a, b)", "A holds at every offset from a to b"),
    built_in(Operator::Exists, "Exists", "Exists(A, a, b)", "A holds at some offset from a to b"),
    built_in(Operator::Lasts, "Lasts", "Lasts(A, d)", "A holds from now until d later"),
    built_in(Operator::Lasted, "Lasted", "Lasted(A, d)", "A has held from d earlier until now"),
    built_in(Operator::Always, "Always", "Always(A)", "A holds throughout the run"),
    built_in(Operator::AlwF, "AlwF", "AlwF(A)", "A holds from now to the end"),
    built_in(Operator::SomF, "SomF", "SomF(A)", "A holds now, or at some time before the end"),
    built_in(Operator::AlwP, "AlwP", "AlwP(A)", "A has held since the start"),
    built_in(Operator::SomP, "SomP", "SomP(A)", "A has held at some time since the start"),
    built_in(
        Operator::Until,
        "Until",
        "Until(A, B) or Until(A, B, a, b)",
        "B comes, between a and b from now, and A holds until then",
    ),
    built_in(
        Operator::Since,
        "Since",
        "Since(A, B) or Since(A, B, a, b)",
        "B came, between a and b ago, and A has held ever after",
    ),
    built_in(Operator::Unless, "Unless", "Unless(A, B)", "A holds until B comes, or else to the end"),
    built_in(Operator::UntilW, "UntilW", "UntilW(A, d, B)", "B comes, and A holds between d from now and then"),
    built_in(Operator::Starts, "Starts", "Starts(A)", "A has just become true"),
    built_in(Operator::Ends, "Ends", "Ends(A)", "A has just become false"),
    built_in(Operator::NowOn, "NowOn", "NowOn(A)", "How many instants in a row A holds from now"),
    built_in(
        Operator::NowOnTimes,
        "NowOnTimes",
        "NowOnTimes(A, k)",
        "The instant at which A holds for the kth time from now",
    ),
    built_in(Operator::ExistsQ, "ExistsQ", "ExistsQ(A, a, b)", "At how many instants from a to b A holds"),
    built_in(Operator::Instant, "Instant", "Instant()", "The number of this instant, from 0"),
    built_in(Operator::Instants, "Instants", "Instants()", "How many instants the run has"),
    built_in(Operator::Clock, "Clock", "Clock()", "The time of this instant"),
    built_in(Operator::AtStart, "AtStart", "AtStart()", "This is the first instant"),
    built_in(Operator::AtEnd, "AtEnd", "AtEnd()", "This is the last instant"),
    built_in(Operator::ValueWhen, "ValueWhen", "ValueWhen(A, x)", "x as it was when A last held"),
    built_in(Operator::MinOver, "MinOver", "MinOver(x, a, b)", "The least x from a to b"),
    built_in(Operator::MaxOver, "MaxOver", "MaxOver(x, a, b)", "The greatest x from a to b"),
    built_in(Operator::MeanOver, "MeanOver", "MeanOver(x, a, b)", "The mean of x from a to b"),
    built_in(Operator::Integral, "Integral", "Integral(x, a, b)", "The integral of x from a to b"),
    built_in(Operator::Overshoot, "Overshoot", "Overshoot(y, target)", "How far y passes the target, in % of its step"),
    built_in(Operator::RiseTime, "RiseTime", "RiseTime(y, target)", "How long y takes from 10 % to 90 % of the step"),
    built_in(
        Operator::SettlingTime,
        "SettlingTime",
        "SettlingTime(y, target) or SettlingTime(y, target; band = 0.05)",
        "How long after the step y comes within 2 % of it for good",
    ),
    built_in(
        Operator::SteadyStateError,
        "SteadyStateError",
        "SteadyStateError(y, target)",
        "How far y is from the target just before its next step, or at the end",
    ),
];

pub const FUNCTIONS: &[BuiltIn<Function>] = &[
    built_in(Function::Unary(Unary::Abs), "abs", "abs(x)", "Absolute value"),
    built_in(Function::Unary(Unary::Sign), "sign", "sign(x)", "-1, 0 or 1"),
    built_in(Function::Unary(Unary::Sqrt), "sqrt", "sqrt(x)", "Square root"),
    built_in(Function::Unary(Unary::Exp), "exp", "exp(x)", "e to the power x"),
    built_in(Function::Unary(Unary::Log), "log", "log(x)", "Natural logarithm"),
    built_in(Function::Unary(Unary::Log), "ln", "ln(x)", "Natural logarithm"),
    built_in(Function::Unary(Unary::Log2), "log2", "log2(x)", "Logarithm to base 2"),
    built_in(Function::Unary(Unary::Log10), "log10", "log10(x)", "Logarithm to base 10"),
    built_in(Function::Unary(Unary::Sin), "sin", "sin(x)", "Sine, of radians"),
    built_in(Function::Unary(Unary::Cos), "cos", "cos(x)", "Cosine, of radians"),
    built_in(Function::Unary(Unary::Tan), "tan", "tan(x)", "Tangent, of radians"),
    built_in(Function::Unary(Unary::Asin), "asin", "asin(x)", "Inverse sine, in radians"),
    built_in(Function::Unary(Unary::Acos), "acos", "acos(x)", "Inverse cosine, in radians"),
    built_in(Function::Unary(Unary::Atan), "atan", "atan(x)", "Inverse tangent, in radians"),
    built_in(Function::Unary(Unary::Sinh), "sinh", "sinh(x)", "Hyperbolic sine"),
    built_in(Function::Unary(Unary::Cosh), "cosh", "cosh(x)", "Hyperbolic cosine"),
    built_in(Function::Unary(Unary::Tanh), "tanh", "tanh(x)", "Hyperbolic tangent"),
    built_in(Function::Unary(Unary::Floor), "floor", "floor(x)", "Rounds down"),
    built_in(Function::Unary(Unary::Ceil), "ceil", "ceil(x)", "Rounds up"),
    built_in(Function::Unary(Unary::Round), "round", "round(x)", "Rounds to the nearest whole number"),
    built_in(Function::Atan2, "atan2", "atan2(y, x)", "The angle of the point (x, y), in radians"),
    built_in(Function::Mod, "mod", "mod(a, b)", "The remainder, with the sign of b"),
    built_in(Function::Pow, "pow", "pow(a, b)", "a to the power b"),
    built_in(Function::IsNan, "isnan", "isnan(x)", "x is NaN, which then is no violation"),
    built_in(Function::Min, "min", "min(a, b, ...) or min(vector)", "The least"),
    built_in(Function::Max, "max", "max(a, b, ...) or max(vector)", "The greatest"),
    built_in(Function::Median, "median", "median(a, b, ...) or median(vector)", "The middle value"),
    built_in(Function::Sum, "sum", "sum(vector)", "The sum of the elements"),
    built_in(Function::Mean, "mean", "mean(vector)", "The mean of the elements"),
    built_in(Function::All, "all", "all(conditions)", "Every element holds"),
    built_in(Function::Any, "any", "any(conditions)", "Some element holds"),
    built_in(Function::Transpose, "transpose", "transpose(matrix)", "Rows become columns"),
    built_in(Function::Eye, "eye", "eye(n)", "The identity matrix"),
    built_in(Function::Reshape, "reshape", "reshape(vector, rows, columns)", "A matrix, filled column by column"),
];

/// Operators of STL, and what to write in their place.
pub const FROM_STL: [(&str, &str); 5] = [
    ("eventually", "Exists(A, a, b) or SomF(A)"),
    ("globally", "Lasting(A, a, b) or AlwF(A)"),
    ("once", "Exists(A, -b, -a) or SomP(A)"),
    ("historically", "Lasting(A, -b, -a) or AlwP(A)"),
    ("prev", "Previous(x)"),
];
