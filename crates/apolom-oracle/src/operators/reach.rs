//! Exists, Until and Since over bit sets, and through them Lasting and its kin.
//!
//! A witness is an instant at which the goal holds, and a breach one at which the condition on the way to it does not.
//! The first witness in the window is the best one. Each step finds it, and jumps to the next instant at which the
//! answer can change. Every search only moves forward, so the cost does not depend on the window's width.

use apolom_spec::{Bound, Reach, Side, Way};

use crate::buffer::{Bits, Plane, Truths, word_spans};
use crate::context::{Context, MOST_PER_TURN};
use crate::instant::{Instant, gallop};
use crate::timeline::Timeline;

const NEVER: Instant = Instant::MAX;

/// The operator, as two independent passes: one finds where it is surely true, and one where it is possibly true.
#[derive(Debug, Clone)]
pub struct BothPlanes {
    sure: OnePlane,
    possible: OnePlane,
}

impl BothPlanes {
    pub fn new(reach: Reach) -> Self {
        Self { sure: OnePlane::new(reach, Plane::Sure), possible: OnePlane::new(reach, Plane::Possible) }
    }

    pub fn advance(&mut self, context: Context, out: &mut Truths) -> Instant {
        let sure_needs = self.sure.advance(context, &mut out.sure);
        let possible_needs = self.possible.advance(context, &mut out.possible);
        sure_needs.min(possible_needs)
    }
}

/// Remembers how far a search for the next set or clear bit has got.
#[derive(Debug, Clone, Copy, Default)]
struct BitSearch {
    at: Instant,
    is_found: bool,
}

impl BitSearch {
    /// The first instant from `from` on with this value, or `known` if there is none yet.
    #[inline]
    fn next(&mut self, bits: &Bits, value: bool, from: Instant, known: Instant) -> Instant {
        if self.at < from || !self.is_found {
            self.at = bits.find(value, self.at.max(from), known);
            self.is_found = self.at < known;
        }
        self.at
    }
}

/// One plane of each operand.
#[derive(Clone, Copy)]
struct Operands<'a> {
    goal: &'a Bits,
    hold: Option<&'a Bits>,
    /// Both operands are known before this instant.
    known: Instant,
}

/// The first witness from the start of a window on.
struct Witness {
    at: Instant,
    /// If false, `at` only says that there is no witness before it.
    is_settled: bool,
}

/// One end of the window, and the instant that it leads to from the present one.
#[derive(Clone, Copy)]
struct WindowEnd {
    bound: Bound,
    side: Side,
    at: Instant,
}

impl WindowEnd {
    /// The first instant after `now` from which this end leads to `target` or beyond, or else `limit`.
    #[inline]
    fn first_reaching(self, target: Instant, timeline: &Timeline, now: Instant, limit: Instant) -> Instant {
        gallop(now + 1..limit, target.saturating_add(now - self.at), |later| {
            timeline.locate(later, self.bound, self.side, self.at + later - now).is_none_or(|end| end >= target)
        })
    }
}

#[derive(Debug, Clone)]
struct OnePlane {
    reach: Reach,
    plane: Plane,
    witness: BitSearch,
    witness_end: BitSearch,
    breach: BitSearch,
    breach_end: BitSearch,
    /// For Since: the latest breach. No witness before it counts.
    last_breach: Instant,
    /// The start of the window of the last instant that was looked at.
    from: Instant,
    /// The end of that window, or how far the operands were known if its end could not be located yet.
    to: Instant,
}

impl OnePlane {
    fn new(reach: Reach, plane: Plane) -> Self {
        Self {
            reach,
            plane,
            witness: BitSearch::default(),
            witness_end: BitSearch::default(),
            breach: BitSearch::default(),
            breach_end: BitSearch::default(),
            last_breach: -1,
            from: -1,
            to: -1,
        }
    }

    fn advance(&mut self, context: Context, out: &mut Bits) -> Instant {
        let hold = match self.reach.way {
            Way::Any => None,
            Way::Until(hold) | Way::Since(hold) => Some(hold),
        };
        let operands = Operands {
            goal: context.truths(self.reach.goal).plane(self.plane),
            hold: hold.map(|hold| context.truths(hold).plane(self.plane)),
            known: context.ready([self.reach.goal].into_iter().chain(hold)),
        };
        let available = if hold.is_some() { operands.known } else { context.timeline.count() };
        let limit = available.min(out.end() + MOST_PER_TURN);
        while out.end() < limit {
            if !self.step(context, operands, limit, out) {
                break;
            }
        }
        self.needed_from(context.timeline, out.end())
    }

    fn needed_from(&self, timeline: &Timeline, next: Instant) -> Instant {
        let window = self.reach.window;
        if !window.from.may_be_past() || next <= 0 {
            return next - 1;
        }
        let opens_with_the_run = window.from == Bound::RunStart;
        let (bound, side) = if opens_with_the_run { (window.to, Side::Last) } else { (window.from, Side::First) };
        let hint = self.from.max(self.to.min(next));
        // Seen from the last instant that is done, since the next may not exist yet.
        let mut oldest = timeline.locate(next - 1, bound, side, hint).unwrap_or(next).min(next);
        if opens_with_the_run && !self.witness.is_found {
            oldest = oldest.min(self.witness.at.max(self.last_breach));
        }
        oldest - 1
    }

    /// Settles at least one instant, or returns false if that needs more of the run.
    #[inline]
    fn step(&mut self, context: Context, operands: Operands, mut limit: Instant, out: &mut Bits) -> bool {
        let timeline = context.timeline;
        let window = self.reach.window;
        let now = out.end();
        let breach = self.next_breach(operands, now);
        if breach == now && self.settle_breaches(operands, limit, out) {
            return true;
        }
        // A breach ahead cuts the way of Until short. For Since, it only ends what this step can settle.
        let way_ends = match self.reach.way {
            Way::Any | Way::Until(_) => breach,
            Way::Since(_) if breach == now => {
                self.last_breach = now;
                limit = now + 1;
                NEVER
            }
            Way::Since(_) => {
                limit = limit.min(breach);
                NEVER
            }
        };

        let Some(from) = timeline.locate(now, window.from, Side::First, self.from) else { return false };
        let to = timeline.locate(now, window.to, Side::Last, self.to);
        self.from = from;
        self.to = to.unwrap_or(operands.known);

        let witness = self.first_witness(context, operands, from.max(self.last_breach));
        if way_ends < witness.at {
            out.fill_to(limit.min(way_ends + 1), false);
        } else if to.is_some_and(|to| to < witness.at) {
            // False until the window gets to the witness.
            let closing = WindowEnd { bound: window.to, side: Side::Last, at: self.to };
            out.fill_to(closing.first_reaching(witness.at, timeline, now, limit), false);
        } else if witness.is_settled {
            // True until the window has passed these witnesses, or the way ends.
            let last_witness = self.last_in_a_row(operands, witness.at).min(way_ends);
            let opening = WindowEnd { bound: window.from, side: Side::First, at: from };
            let end = opening.first_reaching(last_witness.saturating_add(1), timeline, now, limit);
            out.fill_to(end.min(way_ends.saturating_add(1)), true);
        } else {
            return false;
        }
        true
    }

    #[inline(always)]
    fn next_breach(&mut self, operands: Operands, now: Instant) -> Instant {
        let Some(hold) = operands.hold else { return NEVER };
        let breach = self.breach.next(hold, false, now, operands.known);
        if breach < operands.known { breach } else { NEVER }
    }

    /// At a breach, only the present instant can be a witness. This settles all the breaches in a row, if the bounds
    /// alone say whether the window holds that instant, and returns whether it did.
    #[inline(always)]
    fn settle_breaches(&mut self, operands: Operands, limit: Instant, out: &mut Bits) -> bool {
        let Some(hold) = operands.hold else { return false };
        let now = out.end();
        let end = self.breach_end.next(hold, true, now, operands.known).min(limit);
        let window = self.reach.window;
        let is_since = matches!(self.reach.way, Way::Since(_));
        let near_end = if is_since { window.to } else { window.from };
        let holds_now = near_end == Bound::NOW;
        let is_in_steps = matches!(near_end, Bound::Steps(_)) && !window.is_mixed();
        let bounds_decide = is_in_steps || (is_since && !holds_now);
        if !bounds_decide {
            return false;
        }
        for (at, count) in word_spans(now, end) {
            out.push(if holds_now { operands.goal.word(at) } else { 0 }, count);
        }
        self.last_breach = if is_since { end - 1 } else { -1 };
        true
    }

    #[inline(always)]
    fn first_witness(&mut self, context: Context, operands: Operands, from: Instant) -> Witness {
        let stops_with_the_run = self.reach.is_clipped && context.timeline.is_closed();
        let may_lie_outside = self.plane == Plane::Possible && !stops_with_the_run;
        if from < 0 && may_lie_outside {
            return Witness { at: -1, is_settled: true };
        }
        if from > operands.known {
            return Witness { at: from, is_settled: false };
        }
        let at = self.witness.next(operands.goal, true, from.max(0), operands.known);
        let is_complete = context.is_complete(operands.known);
        if at < operands.known {
            Witness { at, is_settled: true }
        } else if is_complete && !may_lie_outside {
            Witness { at: NEVER, is_settled: true }
        } else {
            Witness { at, is_settled: is_complete }
        }
    }

    /// The last of the witnesses that follow `first` without a gap, where one step can use them all. Otherwise `first`.
    #[inline(always)]
    fn last_in_a_row(&mut self, operands: Operands, first: Instant) -> Instant {
        let window = self.reach.window;
        if window.is_mixed() || window.from == Bound::RunStart || !(0..operands.known).contains(&first) {
            return first;
        }
        self.witness_end.next(operands.goal, false, first, operands.known) - 1
    }
}
