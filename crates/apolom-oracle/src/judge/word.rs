//! The truth of rules at up to 64 neighbouring instants, with a bit for each.

use apolom_spec::{Id, Rule};

use crate::buffer::low_bits;
use crate::context::Context;
use crate::instant::Instant;

pub struct Word<'a> {
    pub context: Context<'a>,
    pub at: Instant,
    pub count: Instant,
    /// The bits that stand for instants.
    pub valid: u64,
}

impl<'a> Word<'a> {
    #[inline]
    pub fn new(context: Context<'a>, at: Instant, count: Instant) -> Self {
        Self { context, at, count, valid: low_bits(count) }
    }

    /// A bit for each instant at which a condition is true.
    #[inline]
    pub fn sure(&self, id: Id) -> u64 {
        self.context.truths(id).sure.word(self.at) & self.valid
    }

    /// A bit for each instant at which a condition is false.
    #[inline]
    pub fn refuted(&self, id: Id) -> u64 {
        !self.context.truths(id).possible.word(self.at) & self.valid
    }

    #[inline]
    pub fn all_sure(&self, rules: &[Rule]) -> u64 {
        rules.iter().fold(self.valid, |all, rule| all & self.sure(rule.node))
    }

    #[inline]
    pub fn any_refuted(&self, rules: &[Rule]) -> u64 {
        rules.iter().fold(0, |any, rule| any | self.refuted(rule.node))
    }

    /// Where a trigger of the rule is true, and the rule is unknown.
    #[inline]
    pub fn open_triggers(&self, rule: &Rule) -> u64 {
        let Some(trigger) = rule.any_trigger else { return 0 };
        self.sure(trigger) & !self.sure(rule.node) & !self.refuted(rule.node)
    }

    /// Sets `first` to the instant and time of the lowest of these bits, unless it is set already.
    #[inline]
    pub fn note_first(&self, first: &mut Option<(u64, f64)>, bits: u64) {
        if first.is_none() && bits != 0 {
            let instant = self.at + Instant::from(bits.trailing_zeros());
            *first = Some((instant as u64, self.context.timeline.reported_time(instant)));
        }
    }
}
