//! Expressions whose names are resolved and whose types agree. Behaviors are written out, and every conversion
//! between text, numbers and conditions is a term of its own.

use std::collections::BTreeSet;
use std::ops::Index;

use super::op::Op;
use super::types::Type;
use crate::LabelTable;
use crate::syntax::Place;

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
    /// The term is or contains an [`Op::Implied`].
    pub has_implied: bool,
    /// The value is made of time stamps by sums and choices, and so has their rounding.
    pub is_from_stamps: bool,
    /// The value is a count of instants that nothing has scaled, so it must not be mixed with a time.
    pub counts_instants: bool,
}

#[derive(Debug, Clone)]
pub struct Signal {
    pub name: String,
    /// The signal's dimensions as the log has them, including any of length 1.
    pub lengths: Vec<usize>,
    pub ty: Type,
}

/// Operands come before the terms that use them.
#[derive(Debug, Default)]
pub struct Terms<'a> {
    terms: Vec<Term<'a>>,
    pub signals: Vec<Signal>,
    /// The tables for [`Op::Decode`], which map the codes of labels to numbers.
    pub tables: Vec<LabelTable>,
}

impl<'a> Index<TermId> for Terms<'a> {
    type Output = Term<'a>;

    fn index(&self, id: TermId) -> &Term<'a> {
        &self.terms[id.0]
    }
}

impl<'a> Terms<'a> {
    pub(super) fn push(&mut self, term: Term<'a>) -> TermId {
        self.terms.push(term);
        TermId(self.terms.len() - 1)
    }

    /// The roots and the terms below them. The operands of a term are visited only if `descends` is true of it.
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
