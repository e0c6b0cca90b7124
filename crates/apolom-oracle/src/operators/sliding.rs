//! Sums, extremes and robustness over a sliding window, at a constant cost for each instant.

use apolom_spec::{Binary, Bound, Edge, Id, Reach, Side, Way, Window};

use super::{Context, TURN};
use crate::buffer::{Instant, Numbers};
use crate::definitions::{beyond_the_edge, identity};
use crate::integral::{Pieces, area, pieces, step_after};

/// Combines a moving range without ever subtracting, so nothing drifts. The range is an older part, for which every
/// suffix is combined already, and a newer part with one running value. When the older is used up, the newer replaces it.
#[derive(Debug, Clone)]
struct Slide<T> {
    /// Each covers one more instant back from `middle`.
    suffixes: Vec<T>,
    middle: Instant,
    newer: T,
    end: Instant,
}

impl<T: Copy> Slide<T> {
    fn new(identity: T) -> Self {
        Self { suffixes: Vec::new(), middle: 0, newer: identity, end: 0 }
    }

    /// Combines `from..to`. Neither end may move back.
    #[inline(always)]
    fn over(
        &mut self,
        from: Instant,
        to: Instant,
        identity: T,
        item: impl Fn(Instant) -> T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        if from >= to {
            return identity;
        }
        if from > self.middle {
            self.suffixes.clear();
            let mut suffix = identity;
            self.suffixes.extend((from..to).rev().map(|at| {
                suffix = combine(item(at), suffix);
                suffix
            }));
            (self.middle, self.end, self.newer) = (to, to, identity);
        }
        while self.end < to {
            (self.newer, self.end) = (combine(self.newer, item(self.end)), self.end + 1);
        }
        let older = ((self.middle - from) as usize).min(self.suffixes.len());
        older.checked_sub(1).map_or(self.newer, |last| combine(self.suffixes[last], self.newer))
    }
}

/// The window of each instant in turn.
#[derive(Debug, Clone, Copy)]
struct Frame {
    window: Window,
    from: Instant,
    to: Instant,
}

impl Frame {
    /// Calls `each` with the first and last instant of every window that `known` instants of the operands settle.
    #[inline(always)]
    fn each(
        &mut self,
        context: Context,
        known: Instant,
        out: &mut Numbers,
        mut each: impl FnMut(Instant, Instant, Instant) -> f64,
    ) {
        let (timeline, is_complete) = (context.timeline, context.is_complete(known));
        let (mut start, end) = (out.end(), known.min(out.end() + TURN));
        let is_empty = self.window.is_always_empty();
        if let (Bound::Steps(first), Bound::Steps(last), false) = (self.window.from, self.window.to, is_empty)
            && start + first >= 0
            && start < end.min(known - last)
        {
            let inner = end.min(known - last);
            out.values.extend((start..inner).map(|now| each(now, now + first, now + last)));
            (self.from, self.to, start) = (inner - 1 + first, inner - 1 + last, inner);
        }
        for now in start..end {
            let from = timeline.locate(now, self.window.from, Side::First, self.from + 1);
            let to = timeline.locate(now, self.window.to, Side::Last, self.to + 1);
            let ends = if is_empty {
                Some((now + 1, now))
            } else {
                from.zip(to).filter(|&(from, to)| is_complete || from.max(to) < known)
            };
            let Some((from, to)) = ends else { break };
            (self.from, self.to) = (from, to);
            out.values.push(each(now, from, to));
        }
    }

    /// A window from the start of the run never drops anything, so it need not keep what it has combined.
    fn oldest(&self, combined: Instant, now: Instant) -> Instant {
        (if self.window.from == Bound::RunStart { combined.min(self.to) } else { self.from }).min(now) - 1
    }
}

#[derive(Debug, Clone)]
pub struct Aggregate {
    function: Binary,
    operand: Id,
    edge: Edge,
    frame: Frame,
    slide: Slide<f64>,
}

impl Aggregate {
    pub fn new(function: Binary, operand: Id, window: Window, edge: Edge) -> Self {
        Self {
            function,
            operand,
            edge,
            frame: Frame { window, from: -1, to: -1 },
            slide: Slide::new(identity(function)),
        }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let (operand, timeline) = (context.numbers(self.operand), context.timeline);
        macro_rules! each {
            ($($name:ident)*) => {
                match self.function {
                    $(Binary::$name)|* => {}
                    _ => return out.end(),
                }
                $(if self.function == Binary::$name {
                    self.frame.each(context, operand.end(), out, |_, from, to| {
                        let range = (from.max(0), (to + 1).min(timeline.count()));
                        let value = self.slide.over(range.0, range.1, identity(Binary::$name), |at| operand.get(at), |a, b| Binary::$name.apply(a, b));
                        beyond_the_edge(self.edge, (from, to), timeline).unwrap_or(value)
                    });
                })*
            };
        }
        each!(Add Min Max Least Greatest);
        self.frame.oldest(self.slide.end, out.end())
    }
}

#[derive(Debug, Clone)]
pub struct Integral {
    operand: Id,
    frame: Frame,
    slide: Slide<f64>,
}

impl Integral {
    pub fn new(operand: Id, window: Window) -> Self {
        Self { operand, frame: Frame { window, from: -1, to: -1 }, slide: Slide::new(0.0) }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let operand = context.numbers(self.operand);
        let timeline = context.timeline;
        let window = self.frame.window;
        self.frame.each(context, operand.end(), out, |now, from, to| {
            let step = |at| area(operand.get(at), step_after(timeline, at));
            if let Some(unknown) = beyond_the_edge(Edge::Unknown, (from, to), timeline) {
                return unknown;
            }
            let Pieces { whole, partial } = pieces(timeline, now, window, from, to);
            let inner = self.slide.over(whole.start, whole.end, 0.0, step, |a, b| a + b);
            partial
                .iter()
                .fold(inner, |sum, &(at, seconds)| if seconds > 0.0 { sum + operand.get(at) * seconds } else { sum })
        });
        self.frame.oldest(self.slide.end, out.end())
    }
}

/// For a stretch of instants: the worst of the way through all of it, and the best witness in it.
type Stretch = (f64, f64);

const NO_STRETCH: Stretch = (f64::INFINITY, f64::NEG_INFINITY);

/// No operand here is NaN, so a plain comparison will do.
#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greatest(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn then(near: Stretch, far: Stretch) -> Stretch {
    (least(near.0, far.0), greatest(near.1, least(near.0, far.1)))
}

#[derive(Debug, Clone)]
pub struct Best {
    reach: Reach,
    frame: Frame,
    goals: Slide<f64>,
    stretches: Slide<Stretch>,
    /// The way between now and the near end of the window.
    approach: Slide<f64>,
}

impl Best {
    pub fn new(reach: Reach) -> Self {
        let frame = Frame { window: reach.window, from: -1, to: -1 };
        Self {
            reach,
            frame,
            goals: Slide::new(NO_STRETCH.1),
            stretches: Slide::new(NO_STRETCH),
            approach: Slide::new(NO_STRETCH.0),
        }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let (goals, count) = (context.numbers(self.reach.goal), context.timeline.count());
        // An unknown instant is neither a witness nor in the way.
        let goal = |at| greatest(goals.get(at), f64::NEG_INFINITY);
        let (Way::Until(hold) | Way::Since(hold)) = self.reach.way else {
            self.frame.each(context, goals.end(), out, |_, from, to| {
                self.goals.over(from.max(0), count.min(to + 1), NO_STRETCH.1, goal, greatest)
            });
            return self.frame.oldest(self.goals.end, out.end());
        };
        let (holds, is_since) = (context.numbers(hold), matches!(self.reach.way, Way::Since(_)));
        let hold = |at| least(holds.get(at), f64::INFINITY);
        self.frame.each(context, goals.end().min(holds.end()), out, |now, from, to| {
            let (from, end) = (from.clamp(0, count), count.min(to + 1));
            let item = |at| (hold(at), goal(at));
            let (stretch, approach) = match is_since {
                true => (
                    self.stretches.over(from, end, NO_STRETCH, item, |earlier, later| then(later, earlier)),
                    end..now + 1,
                ),
                false => (self.stretches.over(from, end, NO_STRETCH, item, then), now..from),
            };
            least(stretch.1, self.approach.over(approach.start, approach.end, NO_STRETCH.0, hold, least))
        });
        self.frame.oldest(self.stretches.end, out.end()).min(self.frame.to)
    }
}
