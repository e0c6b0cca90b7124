//! Following a violation from the instant at which a rule is false to the sample that makes it so.
//!
//! The way leads through the buffers of the rule's parts. They are kept for as long as it could, so that what is
//! found never depends on how the log was cut into blocks.

use std::collections::BTreeSet;
use std::ops::Range;

use apolom_spec::{Bound, Graph, Id, Node, Reach, Side, Way};

use crate::Sample;
use crate::buffer::Instant;
use crate::definitions::{Answer, Definitions, Pending};
use crate::operators::Context;
use crate::operators::direct::Needs;

/// Where a search is slow, only so many violations of each kind get their cause.
pub const SLOW_SEARCHES: usize = 10;

/// A goal whose window opens with the run. Its first witness is noted in passing, since the past is not kept.
#[derive(Clone)]
struct FirstWitness {
    goal: Id,
    searched_to: Instant,
    found: Option<Sample>,
}

#[derive(Clone, Default)]
pub struct CauseFinder {
    /// The nodes whose buffers it reads.
    pub kept: BTreeSet<Id>,
    /// The operators that it follows, with whether it has gone back in time on the way to them. It does so only once.
    followed: BTreeSet<(Id, bool)>,
    /// It may have to work out a window instant by instant.
    pub is_slow: bool,
    steps_back: Vec<Bound>,
    first_witnesses: Vec<FirstWitness>,
    /// The inputs whose values a sample shows.
    shown: Vec<Id>,
}

/// The neighbours of a violation are shown with it anyway.
fn is_next_door(by: Bound) -> bool {
    matches!(by, Bound::Steps(-1..=1))
}

pub fn sample_at(context: Context, shown: &[Id], at: Instant) -> Sample {
    let inputs = if context.timeline.is_revisited { &[] } else { shown };
    let values = inputs.iter().map(|&input| context.numbers(input).get(at)).collect();
    Sample { instant: at as u64, time: context.timeline.stamp(at), values }
}

impl CauseFinder {
    pub fn new(graph: &Graph, conditions: impl IntoIterator<Item = Id>, shown: Vec<Id>) -> Self {
        let mut finder = Self { shown, ..Self::default() };
        let mut waiting: Vec<_> = conditions.into_iter().map(|id| (id, false)).collect();
        let mut seen = BTreeSet::new();
        while let Some((id, has_gone_back)) = waiting.pop() {
            if graph.is_condition(id) && seen.insert((id, has_gone_back)) {
                waiting.extend(finder.plan(graph, id, has_gone_back));
            }
        }
        finder
    }

    /// Notes what following this node needs, and returns the nodes that it leads to.
    fn plan(&mut self, graph: &Graph, id: Id, has_gone_back: bool) -> Vec<(Id, bool)> {
        let written = graph.as_written(id);
        let (operands, start) = match graph.node(id) {
            _ if graph.is_direct(written) => match Needs::of(graph, written) {
                Needs { leaves, memory: Some(0) } => {
                    self.is_slow = true;
                    (leaves, Bound::NOW)
                }
                _ => return Vec::new(),
            },
            Node::Not(a) => (vec![a], Bound::NOW),
            Node::And(a, b) | Node::Or(a, b) => (vec![a, b], Bound::NOW),
            Node::Shift(a, by, _) if !is_next_door(by) => (vec![a], by),
            Node::Reach(Reach { goal, way: Way::Any, window, .. }) => (vec![goal], window.from),
            Node::Reach(Reach { goal, way: Way::Until(hold), window, .. }) => (vec![goal, hold], window.from),
            _ => return Vec::new(),
        };
        let goes_back = start.may_be_past();
        if goes_back && has_gone_back {
            return Vec::new();
        }
        self.followed.insert((id, has_gone_back));
        self.kept.extend(&operands);
        if start == Bound::RunStart {
            self.first_witnesses.push(FirstWitness { goal: operands[0], searched_to: 0, found: None });
            return Vec::new();
        }
        if goes_back {
            self.steps_back.push(start);
        }
        operands.into_iter().map(|operand| (operand, has_gone_back || goes_back)).collect()
    }

    /// Must be called whenever the buffers have grown.
    pub fn look_out(&mut self, context: Context) {
        for witness in self.first_witnesses.iter_mut().filter(|witness| witness.found.is_none()) {
            let goal = context.truths(witness.goal);
            witness.searched_to = goal.sure.find(true, witness.searched_to, goal.end());
            if witness.searched_to < goal.end() {
                witness.found = Some(sample_at(context, &self.shown, witness.searched_to));
            }
        }
    }

    /// The earliest instant that the cause of a violation at `next` or later can lie at.
    pub fn needed_from(&self, context: Context, next: Instant) -> Instant {
        let last_judged = next.min(context.timeline.count()) - 1;
        let back = |&bound: &Bound| match last_judged {
            ..0 => 0,
            _ => context.timeline.locate(last_judged, bound, Side::First, last_judged).unwrap_or(0) - 1,
        };
        let searching = self.first_witnesses.iter().filter(|witness| witness.found.is_none());
        let starts = self.steps_back.iter().map(back).chain(searching.map(|witness| witness.searched_to));
        starts.fold(next, Instant::min)
    }

    /// The sample that makes a condition false at an instant, if that is another instant.
    pub fn find(&self, context: Context, condition: Id, at: Instant) -> Option<Sample> {
        let known = |id: Id, now: Instant| self.kept.contains(&id).then(|| context.value(id, now).ok_or(Pending));
        let definitions = Definitions::new(context.graph, context.timeline, known);
        let mut search = Search { finder: self, context, definitions, has_gone_back: false, tried: BTreeSet::new() };
        search.explain(condition, false, at, false).filter(|cause| cause.instant != at as u64)
    }
}

struct Search<'a, K> {
    finder: &'a CauseFinder,
    context: Context<'a>,
    definitions: Definitions<'a, K>,
    has_gone_back: bool,
    /// Conditions that are shared would be tried again and again.
    tried: BTreeSet<(Id, Instant)>,
}

impl<K: Fn(Id, Instant) -> Option<Answer<f64>>> Search<'_, K> {
    /// Why a condition is `truth` at an instant. `None` if that instant itself says why.
    /// `is_in_direct` says that it is part of an operator that is worked out for each instant alone.
    fn explain(&mut self, id: Id, truth: bool, at: Instant, is_in_direct: bool) -> Option<Sample> {
        let is_in_direct = is_in_direct && !self.finder.kept.contains(&id);
        let is_followed = is_in_direct || self.finder.followed.contains(&(id, self.has_gone_back));
        if !is_followed || !self.tried.insert((id, at)) {
            return None;
        }
        let id = if is_in_direct { id } else { self.context.graph.as_written(id) };
        let is_in_direct = is_in_direct || self.context.graph.is_direct(id);
        match self.context.graph.node(id) {
            Node::Not(a) => self.explain(a, !truth, at, is_in_direct),
            Node::Guarded(_, body) => self.explain(body, truth, at, is_in_direct),
            Node::Scope(scope, body) => {
                self.definitions.scopes.push((scope, at));
                let cause = self.explain(body, truth, at, is_in_direct);
                self.definitions.scopes.pop();
                cause
            }
            node @ (Node::And(a, b) | Node::Or(a, b)) => {
                let needs_both = matches!(node, Node::And(..)) == truth;
                if needs_both {
                    return self
                        .explain(b, truth, at, is_in_direct)
                        .or_else(|| self.explain(a, truth, at, is_in_direct));
                }
                let deciding = if self.is(a, truth, at) { a } else { b };
                self.explain(deciding, truth, at, is_in_direct)
            }
            Node::Shift(a, by, side) if !is_next_door(by) => {
                let fixed = self.definitions.fixed(by, side, at).ok()??;
                let there = self.context.timeline.locate(at, fixed, side, at)?;
                self.go_to(a, truth, there, by, is_in_direct)
            }
            Node::Reach(reach) => self.explain_reach(reach, truth, at, is_in_direct),
            _ => None,
        }
    }

    fn explain_reach(&mut self, reach: Reach, truth: bool, at: Instant, is_in_direct: bool) -> Option<Sample> {
        if reach.window.from == Bound::RunStart {
            let witness = self.finder.first_witnesses.iter().find(|witness| witness.goal == reach.goal);
            return witness?.found.clone().filter(|_| truth);
        }
        let (from, to) = self.definitions.window(reach.window, at).ok()??;
        let end = to.map_or(Instant::MAX, |to| to + 1).min(self.context.timeline.count());
        match (truth, reach.way) {
            (true, Way::Any | Way::Until(_)) => {
                let witness = self.first(reach.goal, true, from.max(0)..end)?;
                self.go_to(reach.goal, true, witness, reach.window.from, is_in_direct)
            }
            (false, Way::Until(hold)) => {
                let breach = self.first(hold, false, at..end)?;
                self.go_to(hold, false, breach, Bound::NOW, is_in_direct)
            }
            // No one sample is to blame for what never came.
            (false, Way::Any) | (_, Way::Since(_)) => None,
        }
    }

    fn go_to(&mut self, id: Id, truth: bool, there: Instant, by: Bound, is_in_direct: bool) -> Option<Sample> {
        self.has_gone_back |= by.may_be_past();
        let deeper = self.explain(id, truth, there, is_in_direct);
        deeper.or_else(|| Some(sample_at(self.context, &self.finder.shown, there)))
    }

    fn is(&mut self, id: Id, truth: bool, at: Instant) -> bool {
        self.definitions.at(id, at).is_ok_and(|value| value == f64::from(truth))
    }

    fn first(&mut self, id: Id, truth: bool, mut range: Range<Instant>) -> Option<Instant> {
        if !self.finder.kept.contains(&id) {
            return range.find(|&at| self.is(id, truth, at));
        }
        let truths = self.context.truths(id);
        let bits = truths.plane(!truth);
        let end = range.end.min(bits.end());
        Some(bits.find(truth, range.start, end)).filter(|&found| found < end)
    }
}
