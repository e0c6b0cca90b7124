//! From the truth of a requirement's rules at each instant to its counts and its violations.

use apolom_spec::{Id, Program, Requirement, Rule, Spurious};

use multiversion::multiversion;

use crate::buffer::{Instant, low_bits, words};
use crate::cause::{CauseFinder, SLOW_SEARCHES, sample_at};
use crate::operators::Context;
use crate::timeline::Timeline;
use crate::{Interval, Kind, Outcome, View};

/// How many instants on each side of a violation's start are kept with it, and of how many inputs.
pub const NEARBY: Instant = 2;
pub const INPUTS_SHOWN: usize = 12;

#[derive(Clone)]
pub struct Judge<'a> {
    requirement: &'a Requirement,
    /// The nodes that it waits for.
    roots: Vec<Id>,
    causes: CauseFinder,
    views: Vec<View>,
    inputs: Vec<Id>,
    most_kept: usize,
    first: Instant,
    done: Instant,
    last: Instant,
    /// For each kind, whether the last instant was of it.
    is_open: [bool; 6],
    pub outcome: Outcome,
}

#[derive(Default)]
struct Counts {
    triggered: u64,
    undecided: u64,
    confirmed: u64,
    failed: u64,
    intervals: u64,
    is_open: bool,
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn count(sure: &[u64], possible: &[u64], trigger: Option<&[u64]>, is_open: bool) -> Counts {
    let (mut counts, ones) = (Counts { is_open, ..Counts::default() }, |bits: u64| u64::from(bits.count_ones()));
    for (index, (&holds, &possible)) in sure.iter().zip(possible).enumerate() {
        let (fails, triggered) = (!possible, trigger.map_or(holds | !possible, |trigger| trigger[index]));
        counts.triggered += ones(triggered);
        counts.undecided += ones(possible & !holds);
        counts.confirmed += ones(triggered & holds);
        counts.failed += ones(fails);
        counts.intervals += ones(fails & !(fails << 1 | u64::from(counts.is_open)));
        counts.is_open = fails >> 63 == 1;
    }
    counts
}

#[multiversion(targets("x86_64+avx2"))]
fn has_lower(margins: &[f64], least: f64) -> bool {
    margins.iter().fold(false, |found, &margin| found | (margin < least))
}

fn extend(interval: &mut Interval, last: Instant, timeline: &Timeline) {
    interval.last = last as u64;
    interval.end_time = timeline.stamp(last);
    interval.next_time = (last + 1 < timeline.count()).then(|| timeline.stamp(last + 1));
}

impl<'a> Judge<'a> {
    pub fn new(program: &Program, requirement: &'a Requirement, most_kept: usize, views: Vec<View>) -> Self {
        let inputs: Vec<_> =
            requirement.inputs.iter().take(INPUTS_SHOWN).map(|&input| program.inputs[input].1).collect();
        let can_be_traced = !requirement.is_cover && requirement.automaton.is_none();
        let traced = requirement.rules().filter(|_| can_be_traced).flat_map(|rule| {
            let whole = rule.parts.is_empty().then_some(rule.node);
            rule.parts.iter().map(|&(_, part)| part).chain(whole)
        });
        let causes = CauseFinder::new(&program.graph, traced, inputs.clone());
        let outcome = Outcome {
            has_slow_causes: causes.is_slow,
            fails_on_spurious: matches!(requirement.spurious, Some((Spurious::Fail, _))),
            recordings: vec![Vec::new(); views.len()],
            ..Outcome::default()
        };
        Self {
            requirement,
            roots: requirement.roots().into_iter().chain(views.iter().flat_map(|view| view.nodes.clone())).collect(),
            causes,
            views,
            inputs,
            most_kept,
            first: 0,
            done: 0,
            last: Instant::MAX,
            is_open: [false; 6],
            outcome,
        }
    }

    /// The nodes whose buffers it reads.
    pub fn reads(&self) -> impl Iterator<Item = Id> {
        self.roots.iter().chain(&self.causes.kept).copied()
    }

    pub fn limit_to(&mut self, instants: std::ops::Range<Instant>) {
        (self.first, self.done, self.last) = (instants.start, instants.start, instants.end);
    }

    /// Returns the earliest instant that it will read again.
    pub fn advance(&mut self, context: Context) -> Instant {
        let timeline = context.timeline;
        self.causes.look_out(context);
        // Until the end it takes whole words only, and leaves the instants that a violation would show.
        let ready = context.ready(self.roots.iter().copied());
        let is_complete = context.is_complete(ready);
        let end =
            if is_complete { ready } else { ready.min(timeline.count() - NEARBY).max(0) / 64 * 64 }.min(self.last);
        for (view, envelopes) in self.views.iter().zip(&mut self.outcome.recordings).filter(|_| self.done < end) {
            view.record(context, self.done, end, envelopes);
        }
        if let Some(moves) = self.requirement.automaton.filter(|_| self.done < end) {
            self.note_moves(context.numbers(moves).slice(self.done, end));
        }
        if self.done < end && !self.count_if_quiet(context, end) {
            words(self.done, end).for_each(|(at, count)| self.word(context, at, count));
        }
        self.done = self.done.max(end);
        self.outcome.instants = (self.done - self.first) as u64;
        self.outcome.tallies.iter_mut().zip(self.is_open).for_each(|(tally, is_open)| tally.is_open = is_open);
        (self.done - NEARBY).min(self.causes.needed_from(context, self.done))
    }

    fn note_moves(&mut self, codes: &[f64]) {
        // A few moves come again and again, and this spares looking them up.
        let mut recent = [f64::NAN; 256];
        for (at, &code) in (self.done as u64..).zip(codes) {
            let slot = &mut recent[(code + (1u64 << 52) as f64).to_bits() as u8 as usize];
            if *slot != code && !code.is_nan() {
                *slot = code;
                self.outcome.moves.entry(code as u64).or_insert(at);
            }
        }
        self.outcome.last_move = codes.last().filter(|code| !code.is_nan()).map(|&code| code as u64);
    }

    /// Most stretches hold nothing new to record, and are only counted. Says whether this one was such.
    fn count_if_quiet(&mut self, context: Context, end: Instant) -> bool {
        let (requirement, outcome, from) = (self.requirement, &mut self.outcome, self.done);
        let (sure, possible) =
            (|id| context.truths(id).sure.covering(from, end), |id| context.truths(id).possible.covering(from, end));
        let is_always = |rule: &Rule| sure(rule.node).iter().fold(u64::MAX, |all, word| all & word) == u64::MAX;
        let is_never = |id: Id| sure(id).iter().fold(0, |any, word| any | word) == 0;
        let is_plain = requirement.constraints.iter().chain(&requirement.safeguards).all(is_always)
            && is_never(requirement.has_nan)
            && requirement.spurious.is_none_or(|(_, id)| is_never(id));
        if end % 64 != 0 || !is_plain {
            return false;
        }
        let (main, failures) = (requirement.main.node, Kind::NonCritical as usize);
        let counts = count(sure(main), possible(main), requirement.trigger.map(sure), self.is_open[failures]);
        let is_keeping =
            counts.failed > 0 && !requirement.is_cover && outcome.tallies[failures].intervals <= self.most_kept as u64;
        let may_be_open = counts.undecided > 0 && requirement.main.any_trigger.is_some();
        let has_news = may_be_open || is_keeping && (counts.intervals > 0 || !counts.is_open);
        if has_news || from == self.first || counts.confirmed > 0 && outcome.first_confirmed.is_none() {
            return false;
        }
        if let Some(open) = outcome.tallies[failures].kept.last_mut().filter(|_| is_keeping) {
            extend(open, end - 1, context.timeline);
        }
        outcome.triggered += counts.triggered;
        outcome.undecided += counts.undecided;
        outcome.confirmed += counts.confirmed;
        if !requirement.is_cover {
            outcome.tallies[failures].instants += counts.failed;
            outcome.tallies[failures].intervals += counts.intervals;
        }
        self.is_open = Kind::ALL.map(|kind| kind == Kind::NonCritical && counts.is_open);
        if let Some((condition, margin)) = requirement.margin
            && outcome.margin.is_none_or(|(least, _)| has_lower(context.numbers(margin).slice(from, end), least))
        {
            for ((at, count), (sure, possible)) in words(from, end).zip(sure(condition).iter().zip(possible(condition)))
            {
                self.lower_margin(context, at, sure | !possible, context.numbers(margin).slice(at, at + count));
            }
        }
        true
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
        let all_sure = |rules: &[Rule]| rules.iter().fold(valid, |all, rule| all & sure(rule.node));
        let first_of = |bits: u64| {
            let first = at + Instant::from(bits.trailing_zeros());
            (first as u64, context.timeline.stamp(first))
        };
        let confirmed = triggered & holds & all_sure(&requirement.constraints);
        outcome.confirmed += ones(confirmed);
        if outcome.first_confirmed.is_none() && confirmed != 0 {
            outcome.first_confirmed = Some(first_of(confirmed));
        }
        if requirement.is_cover {
            return;
        }
        let left_open = |rule: &Rule| rule.any_trigger.map_or(0, sure) & !sure(rule.node) & !refuted(rule.node);
        let in_constraints = requirement.constraints.iter().fold(0, |open, rule| open | left_open(rule));
        let open = left_open(&requirement.main) | !fails & in_constraints;
        outcome.open_triggers += ones(open);
        if outcome.first_open_trigger.is_none() && open != 0 {
            outcome.first_open_trigger = Some(first_of(open));
        }
        // Where the main rule is unknown, a false constraint is a violation whichever way that turns out.
        let constrained = !fails & any_refuted(&requirement.constraints);
        let unsafe_ = any_refuted(&requirement.safeguards);
        let may_be_unsafe = !all_sure(&requirement.safeguards) & !unsafe_;
        outcome.undecided_constraints += ones(holds & !all_sure(&requirement.constraints) & !constrained);
        outcome.tallies[Kind::NonCritical as usize].may_be_critical += ones(fails & may_be_unsafe);
        outcome.tallies[Kind::Constraint as usize].may_be_critical += ones(constrained & may_be_unsafe);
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
        if least.is_some_and(|least| !has_lower(margins, least)) {
            return;
        }
        for (bit, &margin) in (0..).zip(margins).filter(|&(bit, margin)| decided >> bit & 1 == 1 && !margin.is_nan()) {
            if self.outcome.margin.is_none_or(|(least, _)| margin < least) {
                self.outcome.margin = Some((margin, context.timeline.stamp(at + bit)));
            }
        }
    }

    fn record(&mut self, context: Context, kind: Kind, at: Instant, mut bits: u64) {
        self.outcome.tallies[kind as usize].starts_open |= at == self.first && bits & 1 == 1;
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
                extend(interval, last, context.timeline);
            }
            bits &= !low_bits(Instant::from(offset + length));
        }
    }

    fn describe(&self, context: Context, kind: Kind, first: Instant) -> Interval {
        let (timeline, is_false) = (context.timeline, |id: Id| context.truths(id).level(first) == 0);
        let constraints = 1..=self.requirement.constraints.len();
        let applies = |place: usize| match kind {
            Kind::NonCritical | Kind::Critical => !constraints.contains(&place),
            Kind::Constraint | Kind::ConstraintCritical => true,
            Kind::NotANumber | Kind::Spurious => false,
        };
        let rules: Vec<_> = self.requirement.rules().collect();
        let broken = rules.iter().enumerate().filter(|(place, rule)| applies(*place) && is_false(rule.node));
        let failed: Vec<_> =
            broken.map(|(place, rule)| (place, rule.parts.iter().position(|part| is_false(part.1)))).collect();
        let cause_in = |&(rule, part): &(usize, Option<usize>)| {
            let condition = part.map_or(rules[rule].node, |part| rules[rule].parts[part].1);
            self.causes.find(context, condition, first)
        };
        // One more, since the first may turn out to go on from an earlier stretch.
        let wants_cause = !self.causes.is_slow || self.outcome.tally(kind).kept.len() <= SLOW_SEARCHES;
        let around = (first - NEARBY).max(0)..timeline.count().min(first + NEARBY + 1);
        Interval {
            kind,
            first: first as u64,
            last: first as u64,
            start_time: timeline.stamp(first),
            end_time: timeline.stamp(first),
            cause: failed.iter().filter(|_| wants_cause).find_map(cause_in),
            failed,
            nearby: around.filter(|_| !timeline.is_revisited).map(|at| sample_at(context, &self.inputs, at)).collect(),
            next_time: None,
        }
    }
}
