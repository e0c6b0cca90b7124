//! The operators and functions of STL, and how a spec writes each.

use apolom_diag::Diagnostic;

use super::term::{Kind, Level, Term};

#[derive(Clone, Copy, PartialEq)]
pub enum Infix {
    /// A spec has the same operator, with this sign.
    Plain(&'static str, Level),
    Function(&'static str),
    Until,
    /// The left side must hold at the instant of the right side too.
    ClosedUntil,
    Since,
    Unless,
    /// With the cause and the cure.
    Refused(&'static str, &'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Prefix {
    Not,
    Minus,
    Plus,
    Always,
    Eventually,
    Once,
    Historically,
    /// `Next` or `Previous`.
    Shift(&'static str),
    Refused(&'static str, &'static str),
}

/// The bounds of an operator, each as a number and its unit.
pub struct Window {
    pub bounds: [(Term, &'static str); 2],
}

/// The functions on numbers: the tools' name, ours, and the count of arguments.
const FUNCTIONS: [(&str, &str, usize); 25] = [
    ("abs", "abs", 1),
    ("acos", "acos", 1),
    ("asin", "asin", 1),
    ("atan", "atan", 1),
    ("atan2", "atan2", 2),
    ("ceil", "ceil", 1),
    ("cos", "cos", 1),
    ("cosh", "cosh", 1),
    ("exp", "exp", 1),
    ("floor", "floor", 1),
    ("hypot", "hypot", 2),
    ("log", "log", 1),
    ("log10", "log10", 1),
    ("log2", "log2", 1),
    ("max", "max", 2),
    ("min", "min", 2),
    ("mod", "mod", 2),
    ("pow", "pow", 2),
    ("sign", "sign", 1),
    ("signum", "sign", 1),
    ("sin", "sin", 1),
    ("sinh", "sinh", 1),
    ("sqrt", "sqrt", 1),
    ("tan", "tan", 1),
    ("tanh", "tanh", 1),
];

/// The error has no place yet.
type Spelt = Result<Term, Diagnostic>;

pub fn require(kind: Kind, operands: &[&Term]) -> Result<(), Diagnostic> {
    let Some(odd) = operands.iter().find(|operand| operand.kind != kind) else { return Ok(()) };
    Err(match kind {
        Kind::Condition => Diagnostic::error(format!("the number `{}` stands for a formula", odd.text))
            .help("compare it with something, as in `x > 0`"),
        Kind::Number => Diagnostic::error(format!("the formula `{}` stands for a number", odd.text))
            .help("a spec cannot compute with margins; if none is meant, add brackets"),
    })
}

pub fn refusal(spelling: &str, cause: &str, cure: &str) -> Diagnostic {
    Diagnostic::error(format!("`{spelling}` has no equal in a spec: {cause}")).help(cure)
}

impl Window {
    fn forwards(&self) -> [Term; 2] {
        self.bounds.each_ref().map(|(count, unit)| count.times_unit(unit))
    }

    fn backwards(&self) -> [Term; 2] {
        let [near, far] = self.bounds.each_ref().map(|(count, unit)| count.negated().times_unit(unit));
        [far, near]
    }

    pub fn starts_now(&self) -> bool {
        self.bounds[0].0.literal == Some(0.0)
    }

    /// A window from 0 to infinity is none.
    pub fn if_bounded(self) -> Option<Self> {
        let is_endless = self.starts_now() && self.bounds[1].0.literal == Some(f64::INFINITY);
        (!is_endless).then_some(self)
    }
}

fn condition(name: &str, operands: &[&Term], bounds: Option<[Term; 2]>) -> Term {
    let arguments: Vec<_> = operands.iter().copied().chain(bounds.iter().flatten()).collect();
    Term::call(name, &arguments, Kind::Condition)
}

fn always(operand: &Term, window: Option<&Window>) -> Term {
    match window {
        None => condition("AlwF", &[operand], None),
        Some(window) if window.starts_now() => condition("Lasts", &[operand, &window.forwards()[1]], None),
        Some(window) => condition("Lasting", &[operand], Some(window.forwards())),
    }
}

impl Prefix {
    pub fn takes_window(self) -> bool {
        matches!(self, Self::Always | Self::Eventually | Self::Once | Self::Historically)
    }

    pub fn apply(self, operand: &Term, window: Option<&Window>) -> Spelt {
        match self {
            Self::Minus | Self::Plus => require(Kind::Number, &[operand])?,
            Self::Shift(_) => {}
            _ => require(Kind::Condition, &[operand])?,
        }
        let over = |bounded, endless, bounds: fn(&Window) -> [Term; 2]| {
            condition(if window.is_some() { bounded } else { endless }, &[operand], window.map(bounds))
        };
        Ok(match self {
            Self::Not => operand.not(),
            Self::Minus => operand.negated(),
            Self::Plus => operand.clone(),
            Self::Refused(cause, cure) => return Err(refusal("this", cause, cure)),
            Self::Always => always(operand, window),
            Self::Eventually => over("Exists", "SomF", Window::forwards),
            Self::Once => over("Exists", "SomP", Window::backwards),
            Self::Historically => over("Lasting", "AlwP", Window::backwards),
            Self::Shift(name) => Term::call(name, &[operand], operand.kind),
        })
    }
}

impl Infix {
    pub fn takes_window(self) -> bool {
        matches!(self, Self::Until | Self::ClosedUntil | Self::Since | Self::Unless)
    }

    pub fn apply(self, left: &Term, right: &Term, window: Option<&Window>) -> Spelt {
        let is_on_numbers =
            matches!(self, Self::Function(_) | Self::Plain(_, Level::Comparison | Level::Sum | Level::Product));
        require(if is_on_numbers { Kind::Number } else { Kind::Condition }, &[left, right])?;
        let bounds = window.map(Window::forwards);
        Ok(match self {
            Self::Plain(sign, level) => left.joined(sign, right, level),
            Self::Function(name) => Term::call(name, &[left, right], Kind::Number),
            Self::Until => condition("Until", &[left, right], bounds),
            Self::Refused(cause, cure) => return Err(refusal("this", cause, cure)),
            Self::ClosedUntil => condition("Until", &[left, &left.joined("AND", right, Level::And)], bounds),
            Self::Since => condition("Since", &[left, right], bounds),
            Self::Unless => match &bounds {
                None => condition("Unless", &[left, right], None),
                Some([_, far]) => condition("Lasts", &[left, far], None).joined(
                    "OR",
                    &condition("Until", &[left, right], bounds),
                    Level::Or,
                ),
            },
        })
    }
}

pub fn function(name: &str, arguments: &[&Term]) -> Spelt {
    if let ("rise" | "fall", &[operand]) = (name, arguments) {
        require(Kind::Condition, arguments)?;
        // `Ends` would be false at the first instant, where `fall` is not.
        let starting = if name == "rise" { operand.clone() } else { operand.not() };
        return Ok(condition("Starts", &[&starting], None));
    }
    let Some((_, ours, _)) = FUNCTIONS.into_iter().find(|&(known, _, count)| known == name && count == arguments.len())
    else {
        let problem = Diagnostic::error(format!("a spec has no function `{name}` with these arguments"));
        return Err(problem.suggest(name, FUNCTIONS.map(|(known, ..)| known)).help("log its result as a signal"));
    };
    require(Kind::Number, arguments)?;
    Ok(Term::call(ours, arguments, Kind::Number))
}
