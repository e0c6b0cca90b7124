//! Close intervals: pairs each trigger with the earliest stretch of the response that satisfies it.

use apolom_spec::{Bound, Match, Side, Window};

use super::{Context, TURN};
use crate::buffer::{Bits, Instant, Truths, first_set, words};
use crate::timeline::computed_bound;

#[derive(Debug, Clone)]
pub struct Pairing {
    pairing: Match,
    /// The triggers before this instant are paired.
    done: Instant,
    /// Instants of the response that serve a trigger, and those that might.
    used: Bits,
    claimed: Bits,
    pub has_met_nan: bool,
}

enum Search {
    Found(Instant, Instant),
    Nothing,
    Pending,
}

impl Pairing {
    pub fn new(pairing: Match) -> Self {
        Self { pairing, done: 0, used: Bits::default(), claimed: Bits::default(), has_met_nan: false }
    }

    pub fn advance(&mut self, context: Context, out: &mut Truths) -> Instant {
        let Match { trigger, response, window, gives_spurious, .. } = self.pairing;
        let triggers = context.truths(trigger);
        let limit = triggers.end().min(self.done + TURN);
        while self.done < limit {
            let now = triggers.possible.find(true, self.done, limit);
            let level = if now < limit { self.pair(context, now, triggers.sure.get(now)) } else { None };
            self.done = now + Instant::from(level.is_some());
            if !gives_spurious {
                out.fill_to(now, 1);
                out.fill_to(self.done, level.unwrap_or(1));
            }
            if level.is_none() {
                break;
            }
        }
        // No later trigger reaches back further than this.
        let mut settled = match window.from {
            _ if context.is_complete(self.done) => self.done,
            Bound::Computed { .. } => self.done,
            from if from.may_be_past() && self.done > 0 => {
                context.timeline.locate(self.done - 1, from, Side::First, self.done).unwrap_or(0).max(0)
            }
            _ => self.done,
        };
        if gives_spurious {
            let responses = context.truths(response);
            settled = settled.min(responses.end());
            for (at, count) in words(out.end(), settled) {
                let unpaired = responses.sure.word(at) & !self.claimed.word(at);
                out.push((unpaired, unpaired), count);
            }
        }
        for marks in [&mut self.used, &mut self.claimed] {
            marks.fill_to(settled, false);
            marks.keep_from(settled);
        }
        settled - 1
    }

    /// Whether the trigger at `now` finds its stretch, as a level, or `None` until more of the run is known.
    fn pair(&mut self, context: Context, now: Instant, is_sure: bool) -> Option<usize> {
        let Match { window, length, .. } = self.pairing;
        let fix = |bound: Bound, side| match bound {
            Bound::Computed { value, in_seconds } => (now < context.buffer(value).end())
                .then(|| computed_bound(context.numbers(value).get(now), in_seconds, side)),
            fixed => Some(Some(fixed)),
        };
        let (Some(from), Some(to), Some(length)) =
            (fix(window.from, Side::First)?, fix(window.to, Side::Last)?, fix(length, Side::Last)?)
        else {
            self.has_met_nan = true;
            return Some(1);
        };
        match (Window { from, to }).is_always_empty() {
            true => return Some(0),
            false if length.may_be_past() => return Some(2),
            false if from.may_be_past() && matches!(window.from, Bound::Computed { .. }) => return Some(1),
            false => {}
        }
        let timeline = context.timeline;
        let starts = (
            timeline.locate(now, from, Side::First, now)?,
            timeline.locate(now, to, Side::Last, now).unwrap_or(Instant::MAX),
        );
        for is_possible in [false, true] {
            match self.search(context, starts, length, is_possible) {
                Search::Pending => return None,
                Search::Nothing => {}
                Search::Found(first, end) => {
                    self.claimed.set(first, end);
                    if is_sure && !is_possible {
                        self.used.set(first, end);
                    }
                    return Some(if is_possible { 1 } else { 2 });
                }
            }
        }
        Some(usize::from(starts.0 < 0 || starts.1 >= timeline.count()))
    }

    fn search(&self, context: Context, (from, to): (Instant, Instant), length: Bound, is_possible: bool) -> Search {
        let responses = context.truths(self.pairing.response);
        let (known, is_complete) = (responses.end(), context.is_complete(responses.end()));
        let free = |at| {
            responses.plane(is_possible).word(at) & !if self.pairing.is_successive { self.used.word(at) } else { 0 }
        };
        let (mut start, starts_end) = (from.max(0), to.saturating_add(1).min(known));
        loop {
            start = first_set(start, starts_end, free);
            if start >= starts_end {
                return if to < known || is_complete { Search::Nothing } else { Search::Pending };
            }
            let end = context.timeline.locate(start, length, Side::Last, start).map_or(Instant::MAX, |last| last + 1);
            match first_set(start, end.min(known), |at| !free(at)) {
                gap if gap < end.min(known) => start = gap,
                _ if end <= known || is_complete && is_possible => return Search::Found(start, end.min(known)),
                _ => return if is_complete { Search::Nothing } else { Search::Pending },
            }
        }
    }
}
