//! Exists, Until and Since over bit sets, and through them Lasting and its kin.
//!
//! The first witness in the window is the best one. Each step finds it, and jumps to the next instant at which the
//! answer can change. Every search only moves forward, so the cost does not depend on the window's width.

use apolom_spec::{Bound, Reach, Side, Way};

use super::{Context, TURN};
use crate::buffer::{Bits, Instant, words};
use crate::timeline::gallop;

const NEVER: Instant = Instant::MAX;

/// Remembers how far a search for the next set or clear bit has got.
#[derive(Debug, Clone, Copy, Default)]
struct Search {
    at: Instant,
    is_found: bool,
}

impl Search {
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

/// Works out either where the operator is sure or where it is possible.
#[derive(Debug, Clone)]
pub struct Plane {
    reach: Reach,
    is_possible: bool,
    witness: Search,
    witness_end: Search,
    breach: Search,
    breach_end: Search,
    /// For Since: the last instant at which the way was broken. No witness before it counts.
    floor: Instant,
    /// The window of the last instant that was looked at.
    from: Instant,
    to: Instant,
}

impl Plane {
    pub fn new(reach: Reach, is_possible: bool) -> Self {
        let search = Search::default();
        Self {
            reach,
            is_possible,
            witness: search,
            witness_end: search,
            breach: search,
            breach_end: search,
            floor: -1,
            from: -1,
            to: -1,
        }
    }

    pub fn advance(&mut self, context: Context, out: &mut Bits) -> Instant {
        let (timeline, window) = (context.timeline, self.reach.window);
        let hold = match self.reach.way {
            Way::Any => None,
            Way::Until(hold) | Way::Since(hold) => Some(hold),
        };
        let known = context.ready([self.reach.goal].into_iter().chain(hold));
        let limit = (out.end() + TURN).min(if hold.is_some() { known } else { timeline.count() });
        let hold = hold.map(|hold| context.truths(hold).plane(self.is_possible));
        while out.end() < limit && self.step(context, hold, known, limit, out).is_some() {}
        let now = out.end();
        if window.from.may_be_past() && now > 0 {
            // Seen from the last instant that is done, since the next may not exist yet.
            let (bound, side) =
                if window.from == Bound::RunStart { (window.to, Side::Last) } else { (window.from, Side::First) };
            let oldest = timeline.locate(now - 1, bound, side, self.from.max(self.to.min(now))).unwrap_or(now).min(now);
            return if window.from == Bound::RunStart && !self.witness.is_found {
                oldest.min(self.witness.at.max(self.floor))
            } else {
                oldest
            } - 1;
        }
        now - 1
    }

    /// Settles at least one instant, or gives `None` if that needs more of the run.
    #[inline]
    fn step(
        &mut self,
        context: Context,
        hold: Option<&Bits>,
        known: Instant,
        mut limit: Instant,
        out: &mut Bits,
    ) -> Option<()> {
        let (timeline, Reach { way, window, is_clipped, .. }, now) = (context.timeline, self.reach, out.end());
        let goal = context.truths(self.reach.goal).plane(self.is_possible);
        let breach = hold
            .map(|hold| self.breach.next(hold, false, now, known))
            .filter(|&breach| breach < known)
            .unwrap_or(NEVER);
        if let (Some(hold), true) = (hold, breach == now) {
            // Where the way is broken, only the present instant can be a witness.
            let end = self.breach_end.next(hold, true, now, known).min(limit);
            let near = if matches!(way, Way::Since(_)) { window.to } else { window.from };
            if matches!(near, Bound::Steps(_)) && !window.is_mixed()
                || matches!(way, Way::Since(_)) && near != Bound::NOW
            {
                words(now, end)
                    .for_each(|(at, count)| out.push(if near == Bound::NOW { goal.word(at) } else { 0 }, count));
                self.floor = if matches!(way, Way::Since(_)) { end - 1 } else { -1 };
                return Some(());
            }
        }
        let way_ends = match way {
            Way::Since(_) if breach == now => {
                (self.floor, limit) = (now, now + 1);
                NEVER
            }
            Way::Since(_) => {
                limit = limit.min(breach);
                NEVER
            }
            _ => breach,
        };
        self.from = timeline.locate(now, window.from, Side::First, self.from)?;
        let to = timeline.locate(now, window.to, Side::Last, self.to);
        self.to = to.unwrap_or(known);
        let (from, hints) = (self.from.max(self.floor), (self.from, self.to));
        let first_where = |bound, side, hint: Instant, target: Instant| {
            gallop(now + 1..limit, target.saturating_add(now - hint), |later| {
                timeline.locate(later, bound, side, hint + later - now).is_none_or(|end| end >= target)
            })
        };
        let is_outside_possible = self.is_possible && !(is_clipped && timeline.is_closed());
        let is_complete = context.is_complete(known);
        let (witness, is_found) = match from {
            ..0 if is_outside_possible => (-1, true),
            _ if from > known => (from, false),
            _ => match self.witness.next(goal, true, from.max(0), known) {
                witness if witness < known => (witness, true),
                _ if is_complete && !is_outside_possible => (NEVER, true),
                beyond => (beyond, is_complete),
            },
        };
        if way_ends < witness {
            out.fill_to(limit.min(way_ends + 1), false);
        } else if to.is_some_and(|to| to < witness) {
            out.fill_to(first_where(window.to, Side::Last, hints.1, witness), false);
        } else if is_found {
            let last_witness = match witness {
                _ if window.is_mixed() || window.from == Bound::RunStart || !(0..known).contains(&witness) => witness,
                _ => self.witness_end.next(goal, false, witness, known) - 1,
            };
            let end = first_where(window.from, Side::First, hints.0, last_witness.min(way_ends).saturating_add(1));
            out.fill_to(end.min(way_ends.saturating_add(1)), true);
        } else {
            return None;
        }
        Some(())
    }
}
