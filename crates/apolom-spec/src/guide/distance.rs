//! How far a condition is from being true, or false: 0 where it is, at most 1, and unknown where nothing could make it.

use std::collections::{BTreeSet, HashMap};

use super::Scales;
use crate::{Binary, Bound, Comparison, Edge, Graph, Id, Node, Reach, UNKNOWN, Unary, Way, Window};

/// An event that misses its window by this many times the window's reach counts as not coming at all.
const MOST_LATENESS: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Wish {
    condition: Id,
    truth: bool,
    /// Only one instant counts, as under `AtStart() ->`.
    is_anchored: bool,
}

pub struct Distances<'a> {
    pub graph: &'a mut Graph,
    scales: &'a Scales,
    done: HashMap<Wish, Id>,
    /// The comparisons whose scales matter.
    pub comparisons: BTreeSet<Id>,
}

impl<'a> Distances<'a> {
    pub fn new(graph: &'a mut Graph, scales: &'a Scales) -> Self {
        Self { graph, scales, done: HashMap::new(), comparisons: BTreeSet::new() }
    }

    pub fn toward_truth(&mut self, condition: Id, truth: bool) -> Id {
        self.toward(Wish { condition, truth, is_anchored: false })
    }

    fn toward(&mut self, wish: Wish) -> Id {
        if let Some(&known) = self.done.get(&wish) {
            return known;
        }
        let distance = self.toward_uncached(wish);
        self.done.insert(wish, distance);
        distance
    }

    fn toward_uncached(&mut self, wish: Wish) -> Id {
        let Wish { condition, truth, .. } = wish;
        if !self.graph.reads_signal(condition) {
            return self.by_truth(wish, UNKNOWN);
        }
        let node = match self.graph.node(condition) {
            Node::Compare(comparison, left, right) => return self.toward_comparison(wish, comparison, [left, right]),
            Node::Not(operand) => return self.toward(Wish { condition: operand, truth: !truth, ..wish }),
            Node::And(left, right) if truth => return self.toward_both(wish, left, right),
            Node::Or(left, right) if !truth => return self.toward_both(wish, left, right),
            Node::And(left, right) | Node::Or(left, right) => {
                let [left, right] = [left, right].map(|condition| self.toward(Wish { condition, ..wish }));
                Node::Binary(Binary::Least, left, right)
            }
            Node::Agree(lower, _) => return self.toward(Wish { condition: lower, ..wish }),
            Node::Shift(operand, by, side) => Node::Shift(self.toward(Wish { condition: operand, ..wish }), by, side),
            Node::Scope(scope, body) => Node::Scope(scope, self.toward(Wish { condition: body, ..wish })),
            Node::Guarded(needed, body) => Node::Guarded(needed, self.toward(Wish { condition: body, ..wish })),
            Node::Reach(reach) if truth => return self.toward_reaching(wish, reach),
            Node::Reach(reach) => return self.toward_avoiding(reach),
            Node::Number(_)
            | Node::Truth(_)
            | Node::Input(_)
            | Node::Clock
            | Node::Instant
            | Node::Instants
            | Node::AtStart
            | Node::AtEnd
            | Node::Unary(..)
            | Node::Binary(..)
            | Node::Decode(..)
            | Node::Snap(..)
            | Node::Select(..)
            | Node::Level(..)
            | Node::IsNan(_)
            | Node::Best(_)
            | Node::Aggregate(..)
            | Node::Integral(..)
            | Node::Nth(_)
            | Node::Latch(..)
            | Node::StepResponse(_)
            | Node::Match(_)
            | Node::Automaton(..)
            | Node::List(..)
            | Node::Frozen(..) => return self.by_truth(wish, 1.0),
        };
        self.graph.add(node)
    }

    /// 0 where the wish is met, and `otherwise` where it is not.
    fn by_truth(&mut self, wish: Wish, otherwise: f64) -> Id {
        let [if_false, if_true] = if wish.truth { [otherwise, 0.0] } else { [0.0, otherwise] };
        self.graph.level(wish.condition, if_false, if_true)
    }

    fn select(&mut self, wish: Wish, if_met: Id, otherwise: Id) -> Id {
        let [yes, no] = if wish.truth { [if_met, otherwise] } else { [otherwise, if_met] };
        self.graph.add(Node::Select(wish.condition, yes, no))
    }

    /// `offset + factor * value`.
    pub fn linear(&mut self, offset: f64, factor: f64, value: Id) -> Id {
        let [offset, factor] = [offset, factor].map(|number| self.graph.number(number));
        let product = self.graph.binary(Binary::Multiply, value, factor);
        self.graph.binary(Binary::Add, product, offset)
    }

    fn mean(&mut self, left: Id, right: Id) -> Id {
        let sum = self.graph.binary(Binary::Add, left, right);
        self.linear(0.0, 0.5, sum)
    }

    fn negated(&mut self, value: Id) -> Id {
        self.graph.add(Node::Unary(Unary::Negate, value))
    }

    /// Whether no comparison below the condition can come nearer by degrees.
    fn is_discrete(&self, condition: Id) -> bool {
        self.graph.needed_by([condition]).into_iter().all(|id| match self.graph.node(id) {
            Node::Compare(Comparison::Less | Comparison::LessOrEqual, ..) if self.graph.reads_signal(id) => {
                self.scales.get(&id.0).is_some_and(|scale| scale.is_discrete)
            }
            _ => true,
        })
    }

    fn toward_comparison(&mut self, wish: Wish, comparison: Comparison, [left, right]: [Id; 2]) -> Id {
        let gap = self.graph.binary(Binary::Subtract, right, left);
        let zero = self.graph.number(0.0);
        let shortfall = match comparison {
            Comparison::Equal if wish.truth => self.graph.add(Node::Unary(Unary::Abs, gap)),
            Comparison::Equal => return self.by_truth(wish, 1.0),
            Comparison::Less | Comparison::LessOrEqual => {
                let signed = if wish.truth { self.negated(gap) } else { gap };
                self.graph.binary(Binary::Max, signed, zero)
            }
        };
        self.comparisons.insert(wish.condition);
        let size = self.scales.get(&wish.condition.0).map_or(1.0, |scale| scale.size);
        // 1 - 1 / (1 + x), which stays below 1 and takes infinity.
        let divisor = self.linear(1.0, 1.0 / size, shortfall);
        let one = self.graph.number(1.0);
        let nearness = self.graph.binary(Binary::Divide, one, divisor);
        let distance = self.linear(1.0, -1.0, nearness);
        if comparison != Comparison::Equal && !self.is_discrete(wish.condition) {
            return distance;
        }
        let missed = self.linear(0.5, 0.5, distance);
        self.select(wish, zero, missed)
    }

    fn toward_both(&mut self, wish: Wish, left: Id, right: Id) -> Id {
        let first = Wish { condition: left, ..wish };
        let to_first = self.toward(first);
        if !self.graph.reads_signal(left) {
            let anchors = self.graph.needed_by([left]).into_iter().any(|id| self.graph.node(id) == Node::AtStart);
            let to_second = self.toward(Wish { condition: right, is_anchored: wish.is_anchored || anchors, ..wish });
            return self.graph.binary(Binary::Add, to_first, to_second);
        }
        let to_second = self.toward(Wish { condition: right, ..wish });
        // Where a trigger only nearly holds, its conclusion is mostly false anyway. Such an instant must not hide those
        // at which the trigger does hold.
        let is_trigger = !wish.truth && !wish.is_anchored;
        if !is_trigger && !self.is_discrete(left) {
            return self.mean(to_first, to_second);
        }
        let once_met = self.linear(0.0, 0.5, to_second);
        let until_met = self.linear(0.5, 0.5, to_first);
        self.select(first, once_met, until_met)
    }

    fn toward_reaching(&mut self, wish: Wish, reach: Reach) -> Id {
        let nearness = |this: &mut Self, condition| {
            let distance = this.toward_truth(condition, true);
            this.negated(distance)
        };
        let best = self.best(reach, nearness);
        let distance = self.negated(best);
        if reach.way != Way::Any || !self.is_discrete(reach.goal) {
            return distance;
        }
        let Some(lateness) = self.lateness(reach) else { return distance };
        let zero = self.graph.number(0.0);
        let missed = self.mean(distance, lateness);
        self.select(wish, zero, missed)
    }

    /// The greatest of a measure of the goal over the window, held down by that of what must hold on the way.
    fn best(&mut self, reach: Reach, measure: impl Fn(&mut Self, Id) -> Id) -> Id {
        let way = match reach.way {
            Way::Any => Way::Any,
            Way::Until(hold) => Way::Until(measure(self, hold)),
            Way::Since(hold) => Way::Since(measure(self, hold)),
        };
        let goal = measure(self, reach.goal);
        self.graph.add(Node::Best(Reach { goal, way, ..reach }))
    }

    /// By how much the goal misses the far end of the window, from 0 to 1. `None` unless that end is a fixed offset.
    fn lateness(&mut self, Reach { goal, window, .. }: Reach) -> Option<Id> {
        let is_ahead = window.to.value()? > 0.0;
        let end = if is_ahead { window.to } else { window.from };
        let offset = end.value().filter(|offset| offset.is_finite() && *offset != 0.0)?;
        let in_seconds = matches!(end, Bound::Seconds(_));
        let farthest = Bound::fixed(offset * (1.0 + MOST_LATENESS), in_seconds);
        let window = if is_ahead { Window { from: end, to: farthest } } else { Window { from: farthest, to: end } };

        // In units of the most lateness, and running backwards from the window, so that the nearest is the greatest.
        let clock = self.graph.add(if in_seconds { Node::Clock } else { Node::Instant });
        let earliness = self.linear(0.0, -1.0 / (offset * MOST_LATENESS), clock);
        let unknown = self.graph.number(UNKNOWN);
        let goal = self.graph.add(Node::Select(goal, earliness, unknown));
        let nearest = self.graph.add(Node::Best(Reach { goal, way: Way::Any, window, is_clipped: true }));
        let from_now = self.graph.binary(Binary::Subtract, earliness, nearest);
        let lateness = self.linear(-1.0 / MOST_LATENESS, 1.0, from_now);
        let [zero, one] = [0.0, 1.0].map(|number| self.graph.number(number));
        let lateness = self.graph.binary(Binary::Max, lateness, zero);
        Some(self.graph.binary(Binary::Least, lateness, one))
    }

    /// Every instant must be mended, so mending any counts, and not only the worst.
    fn toward_avoiding(&mut self, reach: Reach) -> Id {
        let worst = self.best(reach, |this, condition| this.toward_truth(condition, false));
        if reach.way != Way::Any {
            return worst;
        }
        let edge = if reach.is_clipped { Edge::Recorded } else { Edge::Unknown };
        let each = self.toward_truth(reach.goal, false);
        let one = self.graph.number(1.0);
        let [sum, count] =
            [each, one].map(|value| self.graph.add(Node::Aggregate(Binary::Add, value, reach.window, edge)));
        let usual = self.graph.binary(Binary::Divide, sum, count);
        self.mean(worst, usual)
    }
}
