//! From the truth of a requirement's rules at each instant to its counts and its violations.

use apolom_spec::{Id, Program, Requirement, Rule, Spurious};

use crate::buffer::{Instant, low_bits, words};
use crate::operators::Context;
use crate::{Interval, Kind, Outcome};

/// How many instants on each side of a violation's start are kept with it, and of how many inputs.
const NEARBY: Instant = 2;
const INPUTS_SHOWN: usize = 12;

#[derive(Clone)]
pub struct Judge<'a> {
    requirement: &'a Requirement,
    roots: Vec<Id>,
    inputs: Vec<Id>,
    most_kept: usize,
    done: Instant,
    /// For each kind, whether the last instant was of it.
    is_open: [bool; 6],
    pub outcome: Outcome,
}

impl<'a> Judge<'a> {
    pub fn new(program: &Program, requirement: &'a Requirement, most_kept: usize) -> Self {
        let inputs = requirement.inputs.iter().take(INPUTS_SHOWN).map(|&input| program.inputs[input].1).collect();
        let outcome = Outcome {
            fails_on_spurious: matches!(requirement.spurious, Some((Spurious::Fail, _))),
            ..Outcome::default()
        };
        Self { requirement, roots: requirement.roots(), inputs, most_kept, done: 0, is_open: [false; 6], outcome }
    }

    /// Returns the earliest instant that it will read again.
    pub fn advance(&mut self, context: Context) -> Instant {
        let timeline = context.timeline;
        let surrounded = timeline.count() - if timeline.ending.is_some() { 0 } else { NEARBY };
        let end = context.ready(self.roots.iter().copied()).min(surrounded);
        for (at, count) in words(self.done, end) {
            self.word(context, at, count);
        }
        self.done = self.done.max(end);
        self.outcome.instants = self.done as u64;
        self.done - NEARBY
    }

    fn word(&mut self, context: Context, at: Instant, count: Instant) {
        let (requirement, valid) = (self.requirement, low_bits(count));
        let sure = |id: Id| context.truths(id).sure.word(at) & valid;
        let refuted = |id: Id| !context.truths(id).possible.word(at) & valid;
        let any_refuted = |rules: &[Rule]| rules.iter().fold(0, |found, rule| found | refuted(rule.node));
        let (holds, fails) = (sure(requirement.main.node), refuted(requirement.main.node));
        let triggered = requirement.trigger.map_or(holds | fails, sure);
        let (outcome, ones) = (&mut self.outcome, |bits: u64| u64::from(bits.count_ones()));
        outcome.triggered += ones(triggered);
        outcome.undecided += ones(valid & !holds & !fails);
        outcome.confirmed += ones(triggered & holds);
        if outcome.first_confirmed.is_none() && triggered & holds != 0 {
            let first = at + Instant::from((triggered & holds).trailing_zeros());
            outcome.first_confirmed = Some((first as u64, context.timeline.time.get(first)));
        }
        if requirement.is_cover {
            return;
        }
        let (constrained, unsafe_) =
            (holds & any_refuted(&requirement.constraints), any_refuted(&requirement.safeguards));
        outcome.undecided_constraints +=
            ones(requirement.constraints.iter().fold(0, |open, rule| open | holds & !sure(rule.node)) & !constrained);
        if let Some((condition, margin)) = requirement.margin {
            self.lower_margin(
                context,
                at,
                sure(condition) | refuted(condition),
                context.numbers(margin).slice(at, at + count),
            );
        }
        let spurious = requirement.spurious.map_or(0, |(_, node)| sure(node));
        let kinds = [
            fails & !unsafe_,
            fails & unsafe_,
            constrained & !unsafe_,
            constrained & unsafe_,
            sure(requirement.has_nan),
            spurious,
        ];
        for (kind, bits) in Kind::ALL.into_iter().zip(kinds) {
            if bits != 0 {
                self.record(context, kind, at, bits);
            }
            self.is_open[kind as usize] = bits >> (count - 1) == 1;
        }
    }

    fn lower_margin(&mut self, context: Context, at: Instant, decided: u64, margins: &[f64]) {
        let least = self.outcome.margin.map(|(least, _)| least);
        if least.is_some_and(|least| !margins.iter().fold(false, |found, &margin| found | (margin < least))) {
            return;
        }
        for (bit, &margin) in (0..).zip(margins).filter(|&(bit, margin)| decided >> bit & 1 == 1 && !margin.is_nan()) {
            if self.outcome.margin.is_none_or(|(least, _)| margin < least) {
                self.outcome.margin = Some((margin, context.timeline.time.get(at + bit)));
            }
        }
    }

    fn record(&mut self, context: Context, kind: Kind, at: Instant, mut bits: u64) {
        let mut starts = bits & !(bits << 1 | u64::from(self.is_open[kind as usize]));
        self.outcome.tallies[kind as usize].instants += u64::from(bits.count_ones());
        while bits != 0 {
            let (offset, tally) = (bits.trailing_zeros(), &mut self.outcome.tallies[kind as usize]);
            tally.intervals += starts >> offset & 1;
            starts &= !(1 << offset);
            if tally.intervals > self.most_kept as u64 {
                tally.intervals += u64::from(starts.count_ones());
                return;
            }
            let length = (bits >> offset).trailing_ones();
            let (first, last) = (at + Instant::from(offset), at + Instant::from(offset + length - 1));
            if tally.intervals > tally.kept.len() as u64 {
                let interval = self.describe(context, kind, first);
                self.outcome.tallies[kind as usize].kept.push(interval);
            }
            if let Some(interval) = self.outcome.tallies[kind as usize].kept.last_mut() {
                (interval.last, interval.end_time) = (last as u64, context.timeline.time.get(last));
            }
            bits &= !low_bits(Instant::from(offset + length));
        }
    }

    fn describe(&self, context: Context, kind: Kind, first: Instant) -> Interval {
        let (time, is_false) = (&context.timeline.time, |id: Id| context.truths(id).level(first) == 0);
        let constraints = 1..=self.requirement.constraints.len();
        let applies = |place: usize| match kind {
            Kind::NonCritical | Kind::Critical => !constraints.contains(&place),
            Kind::Constraint | Kind::ConstraintCritical => true,
            Kind::NotANumber | Kind::Spurious => false,
        };
        let failed =
            self.requirement.rules().enumerate().filter(|(place, rule)| applies(*place) && is_false(rule.node));
        let values = |at: Instant| {
            (at as u64, time.get(at), self.inputs.iter().map(|&input| context.numbers(input).get(at)).collect())
        };
        Interval {
            kind,
            first: first as u64,
            last: first as u64,
            start_time: time.get(first),
            end_time: time.get(first),
            failed: failed.map(|(place, rule)| (place, rule.parts.iter().position(|part| is_false(part.1)))).collect(),
            nearby: ((first - NEARBY).max(0)..time.end().min(first + NEARBY + 1)).map(values).collect(),
        }
    }
}
