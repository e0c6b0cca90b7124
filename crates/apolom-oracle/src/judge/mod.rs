//! From the truth of a requirement's rules at each instant to its counts and its violations.

mod counts;
mod margin;
mod moves;
mod recorder;
mod word;

use std::ops::Range;

use apolom_spec::{Id, Program, Requirement, Rule, Spurious};

use crate::buffer::{low_bits, word_spans};
use crate::context::Context;
use crate::instant::Instant;
use crate::outcome::{Kind, Outcome};
use crate::view::View;
use counts::{Counts, count_words, ones};
use margin::{lower_margin, may_lower_margin};
use moves::note_moves;
pub use recorder::{INPUTS_SHOWN, NEARBY};
use recorder::{IntervalRecorder, extend_interval};
use word::Word;

#[derive(Clone)]
pub struct Judge<'a> {
    requirement: &'a Requirement,
    /// The nodes that must be known at an instant before that instant is judged.
    roots: Vec<Id>,
    recorder: IntervalRecorder<'a>,
    views: Vec<View>,
    /// The instants to judge.
    instants: Range<Instant>,
    /// The first instant that is not judged yet.
    next: Instant,
    /// Once the first instant is judged, only a NaN can still matter.
    is_only_about_start: bool,
    pub outcome: Outcome,
}

impl<'a> Judge<'a> {
    pub fn new(program: &Program, requirement: &'a Requirement, most_kept: usize, views: Vec<View>) -> Self {
        let recorder = IntervalRecorder::new(program, requirement, most_kept);
        let outcome = Outcome {
            has_slow_causes: recorder.causes.is_slow,
            fails_on_spurious: matches!(requirement.spurious, Some((Spurious::Fail, _))),
            recordings: vec![Vec::new(); views.len()],
            ..Outcome::default()
        };
        let mut roots = requirement.roots();
        for view in &views {
            roots.extend(&view.nodes);
        }
        let is_only_about_start = views.is_empty() && requirement.is_only_about_start(&program.graph);
        Self { requirement, roots, recorder, views, instants: 0..Instant::MAX, next: 0, is_only_about_start, outcome }
    }

    /// The nodes whose buffers the judge reads.
    pub fn reads(&self) -> impl Iterator<Item = Id> {
        let causes = (!self.is_spent()).then_some(&self.recorder.causes.kept);
        self.roots.iter().chain(causes.into_iter().flatten()).copied()
    }

    /// Whether the rule is settled for all the instants to come.
    pub fn is_spent(&self) -> bool {
        self.is_only_about_start && self.next > 0
    }

    pub fn limit_to(&mut self, instants: Range<Instant>) {
        self.next = instants.start;
        self.instants = instants;
    }

    /// Judges the instants that are ready, and returns the earliest instant that it will read again.
    pub fn advance(&mut self, context: Context) -> Instant {
        if self.is_spent() {
            return self.watch_for_nan(context);
        }
        self.recorder.causes.note_first_witnesses(context);
        let end = self.available(context).min(self.instants.end);
        if self.next < end {
            self.judge_up_to(context, end);
            self.next = end;
        }
        if self.is_spent() {
            self.roots = vec![self.requirement.has_nan];
        }
        self.outcome.instants = (self.next - self.instants.start) as u64;
        (self.next - NEARBY).min(self.recorder.causes.needed_from(context, self.next))
    }

    /// [`Self::advance`] for a judge that is spent.
    fn watch_for_nan(&mut self, context: Context) -> Instant {
        let end = self.available(context).min(self.instants.end);
        let has_nan = &context.truths(self.requirement.has_nan).sure;
        let tally = self.outcome.tally_mut(Kind::NotANumber);
        for (at, count) in word_spans(self.next, end) {
            let bits = has_nan.word(at) & low_bits(count);
            if bits != 0 {
                self.recorder.record(context, Kind::NotANumber, tally, at, bits);
            }
            tally.is_open = bits >> (count - 1) == 1;
        }
        self.next = self.next.max(end);
        self.outcome.instants = (self.next - self.instants.start) as u64;
        self.next - NEARBY
    }

    /// The instant before which everything can be judged.
    fn available(&self, context: Context) -> Instant {
        let ready = context.ready(self.roots.iter().copied());
        if context.is_complete(ready) {
            return ready;
        }
        // Until the run ends, only whole words are judged, and the last `NEARBY` instants wait, since a violation shows
        // the samples after it.
        ready.min(context.timeline.count() - NEARBY).max(0) / 64 * 64
    }

    fn judge_up_to(&mut self, context: Context, end: Instant) {
        for (view, envelopes) in self.views.iter().zip(&mut self.outcome.recordings) {
            view.record(context, self.next, end, envelopes);
        }
        if let Some(moves) = self.requirement.automaton {
            note_moves(&mut self.outcome, self.next, context.numbers(moves).slice(self.next, end));
        }
        if let Some(measured) = self.requirement.measured() {
            self.outcome.last_value = Some(context.numbers(measured).get(end - 1));
        }
        if let Some(counts) = self.counts_if_uneventful(context, end) {
            self.add_counts(context, &counts, end);
            self.lower_margin_up_to(context, end);
        } else {
            for (at, count) in word_spans(self.next, end) {
                self.judge_word(&Word::new(context, at, count));
            }
        }
    }

    /// The counts for the instants up to `end`, if these hold nothing new to record, as is usual. `None` if they must
    /// be judged word by word.
    fn counts_if_uneventful(&self, context: Context, end: Instant) -> Option<Counts> {
        let from = self.next;
        if end % 64 != 0 || from == self.instants.start || !self.only_main_rule_matters(context, end) {
            return None;
        }
        let main = context.truths(self.requirement.main.node);
        let trigger = self.requirement.trigger.map(|trigger| context.truths(trigger).sure.covering(from, end));
        let is_open = self.outcome.tally(Kind::NonCritical).is_open;
        let counts = count_words(main.sure.covering(from, end), main.possible.covering(from, end), trigger, is_open);

        let may_have_open_trigger = counts.undecided > 0 && self.requirement.main.any_trigger.is_some();
        let starts_or_ends_kept_interval = self.keeps_failures(&counts) && (counts.intervals > 0 || !counts.is_open);
        let has_first_confirmed = counts.confirmed > 0 && self.outcome.first_confirmed.is_none();
        if may_have_open_trigger || starts_or_ends_kept_interval || has_first_confirmed { None } else { Some(counts) }
    }

    /// Whether, up to `end`, all constraints and safeguards hold and nothing is NaN or spurious.
    fn only_main_rule_matters(&self, context: Context, end: Instant) -> bool {
        let requirement = self.requirement;
        let sure = |id| context.truths(id).sure.covering(self.next, end);
        // Neither fold stops early, so that both vectorise.
        let is_always = |rule: &Rule| sure(rule.node).iter().fold(u64::MAX, |all, word| all & word) == u64::MAX;
        let is_never = |id: Id| sure(id).iter().fold(0, |any, word| any | word) == 0;
        requirement.constraints.iter().chain(&requirement.safeguards).all(is_always)
            && is_never(requirement.has_nan)
            && requirement.spurious.is_none_or(|(_, id)| is_never(id))
    }

    /// Whether there are failures among these counts, and they may belong to an interval that is kept.
    fn keeps_failures(&self, counts: &Counts) -> bool {
        let intervals = self.outcome.tally(Kind::NonCritical).intervals;
        counts.failed > 0 && self.requirement.has_verdict() && intervals <= self.recorder.most_kept as u64
    }

    fn add_counts(&mut self, context: Context, counts: &Counts, end: Instant) {
        let keeps_failures = self.keeps_failures(counts);
        let outcome = &mut self.outcome;
        outcome.triggered += counts.triggered;
        outcome.undecided += counts.undecided;
        outcome.confirmed += counts.confirmed;
        for tally in &mut outcome.tallies {
            tally.is_open = false;
        }
        let failures = outcome.tally_mut(Kind::NonCritical);
        failures.is_open = counts.is_open;
        if keeps_failures && let Some(open) = failures.kept.last_mut() {
            extend_interval(open, end - 1, context.timeline);
        }
        if self.requirement.has_verdict() {
            failures.instants += counts.failed;
            failures.intervals += counts.intervals;
        }
    }

    fn lower_margin_up_to(&mut self, context: Context, end: Instant) {
        let Some((condition, margin)) = self.requirement.margin else { return };
        let from = self.next;
        let margins = context.numbers(margin);
        if !may_lower_margin(&self.outcome, margins.slice(from, end)) {
            return;
        }
        let condition = context.truths(condition);
        let words = condition.sure.covering(from, end).iter().zip(condition.possible.covering(from, end));
        for ((at, count), (sure, possible)) in word_spans(from, end).zip(words) {
            let decided = sure | !possible;
            lower_margin(&mut self.outcome, context.timeline, at, decided, margins.slice(at, at + count));
        }
    }

    fn judge_word(&mut self, word: &Word) {
        let requirement = self.requirement;
        let outcome = &mut self.outcome;
        let holds = word.sure(requirement.main.node);
        let fails = word.refuted(requirement.main.node);
        let triggered = requirement.trigger.map_or(holds | fails, |trigger| word.sure(trigger));
        let constraints_hold = word.all_sure(&requirement.constraints);
        let confirmed = triggered & holds & constraints_hold;
        outcome.triggered += ones(triggered);
        outcome.undecided += ones(word.valid & !holds & !fails);
        outcome.confirmed += ones(confirmed);
        word.note_first(&mut outcome.first_confirmed, confirmed);
        if !requirement.has_verdict() {
            return;
        }

        let open_in_constraints = requirement.constraints.iter().fold(0, |open, rule| open | word.open_triggers(rule));
        let open_triggers = word.open_triggers(&requirement.main) | (!fails & open_in_constraints);
        outcome.open_triggers += ones(open_triggers);
        word.note_first(&mut outcome.first_open_trigger, open_triggers);

        if let Some((condition, margin)) = requirement.margin {
            let decided = word.sure(condition) | word.refuted(condition);
            let margins = word.context.numbers(margin).slice(word.at, word.at + word.count);
            lower_margin(outcome, word.context.timeline, word.at, decided, margins);
        }

        // Where the main rule is unknown, a false constraint is a violation whichever way that turns out.
        let breaks_constraint = !fails & word.any_refuted(&requirement.constraints);
        outcome.undecided_constraints += ones(holds & !constraints_hold & !breaks_constraint);
        self.record_violations(word, fails, breaks_constraint);
    }

    /// Sorts the violating instants of a word into their kinds.
    #[inline]
    fn record_violations(&mut self, word: &Word, fails: u64, breaks_constraint: u64) {
        let requirement = self.requirement;
        let critical = word.any_refuted(&requirement.safeguards);
        let may_be_critical = !word.all_sure(&requirement.safeguards) & !critical;
        self.outcome.tally_mut(Kind::NonCritical).may_be_critical += ones(fails & may_be_critical);
        self.outcome.tally_mut(Kind::Constraint).may_be_critical += ones(breaks_constraint & may_be_critical);
        let bits_by_kind = [
            (Kind::NonCritical, fails & !critical),
            (Kind::Critical, fails & critical),
            (Kind::Constraint, breaks_constraint & !critical),
            (Kind::ConstraintCritical, breaks_constraint & critical),
            (Kind::NotANumber, word.sure(requirement.has_nan)),
            (Kind::Spurious, requirement.spurious.map_or(0, |(_, node)| word.sure(node))),
        ];
        for (kind, bits) in bits_by_kind {
            let tally = self.outcome.tally_mut(kind);
            if bits != 0 {
                tally.starts_open |= word.at == self.instants.start && bits & 1 == 1;
                self.recorder.record(word.context, kind, tally, word.at, bits);
            }
            tally.is_open = bits >> (word.count - 1) == 1;
        }
    }
}
