//! Each core operator at one instant, written as its definition reads.
//!
//! This is slow. It is what the streaming operators are tested against, and it also works out the few operators whose
//! window or frozen values differ from instant to instant.

use apolom_spec::{Binary, Bound, Edge, Graph, Id, Node, Nth, Reach, Side, UNKNOWN, Way, Window, is_unknown};

use crate::buffer::Instant;
use crate::integral::{Pieces, area, pieces, step_after};
use crate::timeline::{Ending, Timeline, computed_bound};

/// Conditions are 0, 0.5 and 1 here, so that AND is the minimum and OR the maximum.
const MAYBE: f64 = 0.5;

/// More of the run is needed.
pub struct Pending;

pub type Answer<T> = Result<T, Pending>;

pub struct Definitions<'a, K> {
    pub graph: &'a Graph,
    pub timeline: &'a Timeline,
    /// The value of a node that need not be worked out.
    pub known: K,
    /// The instant at which each open scope was entered.
    pub scopes: Vec<(u32, Instant)>,
    /// Some value was a NaN that is no mere unknown.
    pub has_met_nan: bool,
}

fn truth(value: bool) -> f64 {
    f64::from(value)
}

pub fn identity(function: Binary) -> f64 {
    match function {
        Binary::Min => f64::INFINITY,
        Binary::Max => f64::NEG_INFINITY,
        Binary::Least | Binary::Greatest => UNKNOWN,
        _ => 0.0,
    }
}

/// The value of an aggregate whose window is not all inside the run, unless it just uses what there is.
pub fn beyond_the_edge(edge: Edge, (from, to): (Instant, Instant), timeline: &Timeline) -> Option<f64> {
    match edge {
        Edge::Unknown if from < 0 || to >= timeline.count() || from > to => Some(UNKNOWN),
        Edge::UpperBound if to >= timeline.count() && !timeline.is_closed() => Some(f64::INFINITY),
        _ => None,
    }
}

/// What [`Nth`] gives where the run holds too few instants.
pub fn none_found(edge: Edge, timeline: &Timeline) -> f64 {
    match edge {
        Edge::Unknown => UNKNOWN,
        Edge::UpperBound if !timeline.is_closed() => f64::INFINITY,
        _ => timeline.count() as f64,
    }
}

impl<'a, K: Fn(Id, Instant) -> Option<Answer<f64>>> Definitions<'a, K> {
    pub fn new(graph: &'a Graph, timeline: &'a Timeline, known: K) -> Self {
        Self { graph, timeline, known, scopes: Vec::new(), has_met_nan: false }
    }

    fn unknown(&self, id: Id) -> f64 {
        if self.graph.is_condition(id) { MAYBE } else { UNKNOWN }
    }

    /// Anything outside the run is unknown.
    pub fn at(&mut self, id: Id, now: Instant) -> Answer<f64> {
        match now {
            _ if now >= self.timeline.count() && self.timeline.ending.is_none() => Err(Pending),
            _ if now < 0 || now >= self.timeline.count() => Ok(self.unknown(id)),
            _ => {
                let value = (self.known)(id, now).unwrap_or_else(|| self.work_out(id, now))?;
                self.has_met_nan |= value.is_nan() && !is_unknown(value);
                Ok(value)
            }
        }
    }

    pub fn work_out(&mut self, id: Id, now: Instant) -> Answer<f64> {
        let timeline = self.timeline;
        Ok(match self.graph.node(id) {
            Node::Number(value) => value.0,
            Node::Truth(value) => truth(value),
            Node::Clock => timeline.time.get(now),
            Node::Instant => now as f64,
            Node::Instants => timeline
                .ending
                .ok_or(Pending)
                .map(|_| if timeline.is_closed() { timeline.count() as f64 } else { UNKNOWN })?,
            Node::AtStart => truth(now == 0),
            Node::AtEnd if now + 1 < timeline.count() => truth(false),
            Node::AtEnd => {
                timeline.ending.ok_or(Pending).map(|_| if timeline.is_closed() { truth(true) } else { MAYBE })?
            }
            Node::Unary(function, a) => function.apply(self.at(a, now)?),
            Node::Binary(function, a, b) => function.apply(self.at(a, now)?, self.at(b, now)?),
            Node::Decode(table, a) => self.graph.tables[table as usize].decode(self.at(a, now)?),
            Node::Snap(a, b) => {
                let [a, b] = [self.at(a, now)?, self.at(b, now)?];
                if timeline.is_same_time(now, a, b) { b } else { a }
            }
            Node::Select(test, yes, no) => match self.at(test, now)? {
                1.0 => self.at(yes, now)?,
                0.0 => self.at(no, now)?,
                _ => Binary::Same.apply(self.at(yes, now)?, self.at(no, now)?),
            },
            Node::Level(a, levels) => levels[(self.at(a, now)? * 2.0) as usize].0,
            Node::Compare(comparison, a, b) => match (self.at(a, now)?, self.at(b, now)?) {
                (a, b) if a.is_nan() || b.is_nan() => MAYBE,
                (a, b) => truth(comparison.holds(a, b)),
            },
            Node::IsNan(a) => self.at(a, now).map(|a| if is_unknown(a) { MAYBE } else { truth(a.is_nan()) })?,
            Node::Not(a) => 1.0 - self.at(a, now)?,
            Node::And(a, b) => {
                self.at(a, now).and_then(|a| if a == 0.0 { Ok(a) } else { Ok(a.min(self.at(b, now)?)) })?
            }
            Node::Or(a, b) => {
                self.at(a, now).and_then(|a| if a == 1.0 { Ok(a) } else { Ok(a.max(self.at(b, now)?)) })?
            }
            Node::Agree(a, b) => {
                Some(self.at(a, now)?).zip(Some(self.at(b, now)?)).filter(|(a, b)| a == b).map_or(MAYBE, |(a, _)| a)
            }
            Node::Shift(a, by, side) => match self.fixed(by, side, now)? {
                Some(by) => self.at(a, timeline.locate(now, by, side, now).ok_or(Pending)?)?,
                None => self.unknown(id),
            },
            Node::Reach(reach) => self.reach(reach, now, false)?,
            Node::Best(reach) => self.reach(reach, now, true)?,
            Node::Aggregate(function, a, window, edge) => match self.window(window, now)? {
                Some((from, Some(to))) => match beyond_the_edge(edge, (from, to), timeline) {
                    Some(value) => value,
                    None => (from.max(0)..=to.min(timeline.count() - 1))
                        .try_fold(identity(function), |sum, at| Ok(function.apply(sum, self.at(a, at)?)))?,
                },
                Some((_, None)) => return Err(Pending),
                None => UNKNOWN,
            },
            Node::Integral(a, window) => self.integral(a, window, now)?,
            Node::Nth(nth) => self.nth(nth, now)?,
            Node::Latch(when, value) => {
                let mut latest =
                    (0..=now).rev().map(|at| Ok((self.at(when, at)?, at))).find(|found| !matches!(found, Ok((0.0, _))));
                match latest.take().transpose()? {
                    Some((1.0, at)) => self.at(value, at)?,
                    _ => UNKNOWN,
                }
            }
            // No rule can name a machine or a scenario, so none is ever worked out for one instant alone.
            Node::Automaton(..) | Node::List(..) => UNKNOWN,
            Node::Frozen(scope, value) => {
                self.at(value, self.scopes.iter().rfind(|open| open.0 == scope).map_or(now, |open| open.1))?
            }
            Node::Scope(scope, body) => {
                self.scopes.push((scope, now));
                let value = self.at(body, now);
                self.scopes.pop();
                value?
            }
            Node::Guarded(needed, _) if self.at(needed, now)? == 0.0 => self.unknown(id),
            Node::Guarded(_, body) => self.at(body, now)?,
            // These are always given: one is data, and the other depends on every earlier instant.
            Node::Input(_) | Node::Match(_) => self.unknown(id),
        })
    }

    pub fn fixed(&mut self, bound: Bound, side: Side, now: Instant) -> Answer<Option<Bound>> {
        let Bound::Computed { value, in_seconds } = bound else { return Ok(Some(bound)) };
        Ok(computed_bound(self.at(value, now)?, in_seconds, side))
    }

    /// The first instant of a window, and the last unless the run has not got there. `None` if a bound is unknown.
    pub fn window(&mut self, window: Window, now: Instant) -> Answer<Option<(Instant, Option<Instant>)>> {
        let (Some(from), Some(to)) =
            (self.fixed(window.from, Side::First, now)?, self.fixed(window.to, Side::Last, now)?)
        else {
            return Ok(None);
        };
        if (Window { from, to }).is_always_empty() {
            return Ok(Some((now + 1, Some(now))));
        }
        Ok(Some((
            self.timeline.locate(now, from, Side::First, now).ok_or(Pending)?,
            self.timeline.locate(now, to, Side::Last, now),
        )))
    }

    /// The best, over the window, of the goal and the worst of the way to it: for truth and robustness alike.
    fn reach(&mut self, reach: Reach, now: Instant, is_robustness: bool) -> Answer<f64> {
        let (worst, best) = if is_robustness { (f64::NEG_INFINITY, f64::INFINITY) } else { (0.0, 1.0) };
        let Some((from, to)) = self.window(reach.window, now)? else {
            return Ok(if is_robustness { UNKNOWN } else { MAYBE });
        };
        let (mut to, count) = (to.unwrap_or(Instant::MAX), self.timeline.count());
        if (is_robustness || reach.is_clipped && self.timeline.is_closed()) && self.timeline.ending.is_some() {
            to = to.min(count - 1);
        }
        let (mut found, mut way) = (worst, best);
        let (mut at, step, hold) = match reach.way {
            Way::Any => (from, 1, None),
            Way::Until(hold) => (now, 1, Some(hold)),
            Way::Since(hold) => (now, -1, Some(hold)),
        };
        while if step > 0 { at <= to } else { at >= from } && found < way {
            if (from..=to).contains(&at) {
                let goal = self.at(reach.goal, at)?;
                found = if goal.is_nan() { found } else { found.max(goal.min(way)) };
            }
            if let Some(hold) = hold {
                way = way.min(self.at(hold, at)?);
            }
            at += step;
        }
        Ok(found)
    }

    fn integral(&mut self, operand: Id, window: Window, now: Instant) -> Answer<f64> {
        let Some((from, to)) = self.window(window, now)? else { return Ok(UNKNOWN) };
        let to = to.ok_or(Pending)?;
        if let Some(unknown) = beyond_the_edge(Edge::Unknown, (from, to), self.timeline) {
            return Ok(unknown);
        }
        let fixed = Window {
            from: self.fixed(window.from, Side::First, now)?.unwrap_or(Bound::NOW),
            to: self.fixed(window.to, Side::Last, now)?.unwrap_or(Bound::NOW),
        };
        let timeline = self.timeline;
        let Pieces { whole, partial } = pieces(timeline, now, fixed, from, to);
        let mut all = whole.map(|at| (at, step_after(timeline, at))).chain(partial);
        all.try_fold(0.0, |sum, (at, seconds)| Ok(sum + area(self.at(operand, at)?, seconds)))
    }

    fn nth(&mut self, nth: Nth, now: Instant) -> Answer<f64> {
        let mut wanted = self.at(nth.count, now)?.round();
        if wanted.is_nan() || wanted < 1.0 {
            return Ok(UNKNOWN);
        }
        for at in now..now + nth.cap {
            if at == self.timeline.count() && self.timeline.ending.is_some() {
                return Ok(Binary::Min.apply(none_found(nth.edge, self.timeline), (now + nth.cap) as f64));
            }
            wanted -= truth(self.at(nth.operand, at)? >= if nth.counts_unknown { MAYBE } else { 1.0 });
            if wanted == 0.0 {
                return Ok(at as f64);
            }
        }
        Ok((now + nth.cap) as f64)
    }
}

/// A node at every instant of a whole run, with conditions as 0, 0.5 and 1. `columns` has one for each input.
pub fn by_definition(graph: &Graph, id: Id, time: &[f64], columns: &[Vec<f64>], ending: Ending) -> Vec<f64> {
    let mut timeline = Timeline::for_nodes(graph, &graph.needed_by([id]), false);
    timeline.push(time, false);
    timeline.ending = Some(ending);
    let known = |id, now: Instant| {
        if let Node::Input(index) = graph.node(id) { Some(Ok(columns[index][now as usize])) } else { None }
    };
    let mut definitions = Definitions::new(graph, &timeline, known);
    (0..timeline.count()).map_while(|now| definitions.at(id, now).ok()).collect()
}
