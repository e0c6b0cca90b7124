//! Expressions whose names are resolved and whose types agree. Behaviors are written out, and every conversion
//! between text, numbers and conditions is a term of its own.

use std::collections::BTreeSet;
use std::ops::Index;

use apolom_diag::Diagnostic;

use super::types::{Kind, Quantifier, Type, Unit};
use super::typing::type_of;
use crate::syntax::{Place, Relation};
use crate::{Binary, Bound, Unary};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(pub usize);

/// A term, and where it is used. A definition is one term with a place for each use of its name.
#[derive(Debug, Clone, Copy)]
pub struct Operand<'a> {
    pub term: TermId,
    pub place: &'a Place,
}

#[derive(Debug, Clone)]
pub struct Term<'a> {
    pub op: Op,
    pub operands: Vec<Operand<'a>>,
    pub ty: Type,
    pub height: usize,
    /// There is an [`Op::Implied`] in it.
    pub has_implied: bool,
    /// It is made of time stamps by sums and choices, and so has their rounding.
    pub is_from_stamps: bool,
    /// It is a count of instants that nothing has scaled, and so is no time.
    pub counts_instants: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distance {
    Fixed(Bound),
    Computed { operand: usize, in_seconds: bool, direction: Direction },
}

/// Which way a written distance counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// As written, of either sign.
    Signed,
    /// Against its sign.
    Mirrored,
    /// It must not be negative.
    Future,
    Past,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub from: Distance,
    pub to: Distance,
}

/// One number from all the elements of all the operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    Min,
    Max,
    Sum,
    Mean,
    Median,
}

/// One number from the samples of a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    Min,
    Max,
    MeanOfSamples,
    MeanInTime,
    Integral,
}

/// Operands are in the order in which a spec writes them, except that computed distances come last.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    Number(f64),
    Seconds(f64),
    Truth(bool),
    /// Text in quotes, and the code that logs give it.
    Text {
        text: String,
        code: f64,
    },
    /// A value of the enumeration that has this table of labels.
    Variant {
        table: usize,
        value: f64,
    },
    /// A constant that has no value yet.
    Unset,
    Signal(usize),
    Instant,
    Instants,
    Clock,
    AtStart,
    AtEnd,

    /// A condition as 0 or 1.
    AsNumber,
    /// A number as "is not zero".
    AsCondition,
    /// Text as the number that a table of labels gives it.
    Decode {
        table: usize,
    },

    Unary(Unary),
    Binary(Binary),
    /// With the exponent, if that is constant.
    Power(Option<f64>),
    MatrixProduct,
    Fold(Fold),
    IsNan,
    Compare(Relation),
    Not,
    And,
    Or,
    Implies,
    Select,
    /// `all(...)` or `any(...)`.
    Quantify(Quantifier),
    /// Conditions on a vector where one condition is needed, and the spec says neither `all` nor `any`.
    Implied(Quantifier),

    /// With indices from 1.
    Element(Vec<usize>),
    /// With the count of operands in each row.
    Matrix(Vec<usize>),
    Transpose,
    Reshape {
        rows: usize,
        columns: usize,
    },
    Identity(usize),

    Shift(Distance),
    /// The second operand stands in before the run.
    ShiftOr(Distance),
    ValueWhen,
    Over(Summary, Span),
    Exists(Span),
    Lasting(Span),
    Until(Span),
    Since(Span),
    Unless,
    UntilAfter(Distance),
    Starts,
    Ends,
    NowOn,
    NowOnTimes,
    Count(Span),

    /// `name = value` where it is written: true as a condition, and otherwise the value.
    Bind,
    /// A use of such a name, in the scope of this number.
    Frozen(u32),
    Scope(u32),
    /// A condition that reports do not take apart: that of a behavior, or a chain of comparisons.
    Whole,
}

#[derive(Debug, Clone)]
pub struct Signal {
    pub name: String,
    /// As the log has them.
    pub lengths: Vec<usize>,
    pub ty: Type,
}

/// Operands come before the terms that use them.
#[derive(Debug, Default)]
pub struct Terms<'a> {
    terms: Vec<Term<'a>>,
    pub signals: Vec<Signal>,
    /// Each gives the codes of some labels their numbers.
    pub tables: Vec<crate::LabelTable>,
}

impl Span {
    pub const fn fixed(from: Bound, to: Bound) -> Self {
        Self { from: Distance::Fixed(from), to: Distance::Fixed(to) }
    }
}

impl<'a> Index<TermId> for Terms<'a> {
    type Output = Term<'a>;

    fn index(&self, id: TermId) -> &Term<'a> {
        &self.terms[id.0]
    }
}

impl<'a> Terms<'a> {
    /// Refuses operands whose sizes do not fit.
    pub fn add(&mut self, op: Op, operands: Vec<Operand<'a>>) -> Result<TermId, Diagnostic> {
        let ty = type_of(self, &op, &operands)?;
        let inner = || operands.iter().map(|operand| &self[operand.term]);
        let height = 1 + inner().map(|term| term.height).max().unwrap_or(0);
        let has_implied = matches!(op, Op::Implied(_)) || inner().any(|term| term.has_implied);
        let scales = matches!(op, Op::Binary(Binary::Multiply | Binary::Divide) | Op::Power(_));
        let inherits_stamps = ty.unit == Unit::TIME && !scales && inner().any(|term| term.is_from_stamps);
        let is_from_stamps = op == Op::Clock || inherits_stamps;
        let counts_instants = ty.kind == Kind::Number && !scales && self.counts_instants(&op, &operands);
        self.terms.push(Term { op, operands, ty, height, has_implied, is_from_stamps, counts_instants });
        Ok(TermId(self.terms.len() - 1))
    }

    fn counts_instants(&self, op: &Op, operands: &[Operand]) -> bool {
        let values = match op {
            Op::Instant | Op::Instants | Op::NowOn | Op::NowOnTimes | Op::Count(_) => return true,
            Op::Over(Summary::Integral, _) => return false,
            // The other operands are distances.
            Op::Shift(_) | Op::Over(..) => &operands[..1],
            Op::ShiftOr(_) => &operands[..2],
            _ => operands,
        };
        values.iter().any(|value| self[value.term].counts_instants)
    }

    /// The roots, and the terms below them that `descends` leads to.
    pub fn below(&self, roots: impl IntoIterator<Item = TermId>, descends: impl Fn(&Term) -> bool) -> BTreeSet<TermId> {
        let mut waiting = Vec::from_iter(roots);
        let mut found = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if found.insert(id) && descends(&self[id]) {
                waiting.extend(self[id].operands.iter().map(|operand| operand.term));
            }
        }
        found
    }
}
