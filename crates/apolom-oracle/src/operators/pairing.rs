//! Pairs each trigger with the earliest stretch of the response that satisfies it.

use apolom_spec::{Bound, Match, Side, Window};

use crate::buffer::{Bits, Plane, TruthWord, Truths, first_set, word_spans};
use crate::context::{Context, MOST_PER_TURN};
use crate::definitions::{Answer, Pending};
use crate::instant::Instant;
use crate::level::{self, Level};
use crate::timeline::computed_bound;

#[derive(Debug, Clone)]
pub struct Pairing {
    pairing: Match,
    /// The triggers before this instant are paired.
    done: Instant,
    /// Instants of the response that surely serve a trigger.
    used: Bits,
    /// Instants of the response that surely or possibly serve a trigger.
    claimed: Bits,
    pub has_met_nan: bool,
}

/// The stretch of the response that one trigger asks for.
#[derive(Clone, Copy)]
struct Wanted {
    earliest_start: Instant,
    latest_start: Instant,
    length: Bound,
}

enum Search {
    Found { start: Instant, end: Instant },
    Nothing,
    Pending,
}

/// The fixed offset that a bound stands for at `now`. `Ok(None)` if its computed distance is unknown or NaN.
#[inline]
fn fixed(context: Context, bound: Bound, side: Side, now: Instant) -> Answer<Option<Bound>> {
    let Bound::Computed { value, in_seconds } = bound else { return Ok(Some(bound)) };
    if now >= context.buffer(value).end() {
        return Err(Pending);
    }
    Ok(computed_bound(context.numbers(value).get(now), in_seconds, side))
}

impl Pairing {
    pub fn new(pairing: Match) -> Self {
        Self { pairing, done: 0, used: Bits::default(), claimed: Bits::default(), has_met_nan: false }
    }

    pub fn advance(&mut self, context: Context, out: &mut Truths) -> Instant {
        self.pair_triggers(context, out);
        let mut settled = self.earliest_claimable(context);
        if self.pairing.gives_spurious {
            let responses = context.truths(self.pairing.response);
            settled = settled.min(responses.end());
            for (at, count) in word_spans(out.end(), settled) {
                let unpaired = responses.sure.word(at) & !self.claimed.word(at);
                out.push(TruthWord { sure: unpaired, possible: unpaired }, count);
            }
        }
        for marks in [&mut self.used, &mut self.claimed] {
            marks.fill_to(settled, false);
            marks.keep_from(settled);
        }
        settled - 1
    }

    /// Pairs one turn's triggers, up to the first that must wait.
    fn pair_triggers(&mut self, context: Context, out: &mut Truths) {
        let triggers = context.truths(self.pairing.trigger);
        let gives_triggers = !self.pairing.gives_spurious;
        let limit = triggers.end().min(self.done + MOST_PER_TURN);
        while self.done < limit {
            let now = triggers.possible.find(true, self.done, limit);
            self.done = now;
            if gives_triggers {
                out.fill_to(now, level::UNKNOWN);
            }
            if now >= limit {
                break;
            }
            let is_trigger_sure = triggers.sure.get(now);
            let Ok(level) = self.pair(context, now, is_trigger_sure) else { break };
            self.done = now + 1;
            if gives_triggers {
                out.fill_to(self.done, level);
            }
        }
    }

    /// No trigger that is still to be paired reaches back further than this.
    fn earliest_claimable(&self, context: Context) -> Instant {
        let from = self.pairing.window.from;
        let looks_back = from.may_be_past() && !matches!(from, Bound::Computed { .. });
        if looks_back && self.done > 0 && !context.is_complete(self.done) {
            context.timeline.locate(self.done - 1, from, Side::First, self.done).unwrap_or(0).max(0)
        } else {
            self.done
        }
    }

    /// Whether the trigger at `now` finds its stretch.
    fn pair(&mut self, context: Context, now: Instant, is_trigger_sure: bool) -> Answer<Level> {
        let window = self.pairing.window;
        let from = fixed(context, window.from, Side::First, now)?;
        let to = fixed(context, window.to, Side::Last, now)?;
        let length = fixed(context, self.pairing.length, Side::Last, now)?;
        let (Some(from), Some(to), Some(length)) = (from, to, length) else {
            self.has_met_nan = true;
            return Ok(level::UNKNOWN);
        };
        if (Window { from, to }).is_always_empty() {
            return Ok(level::FALSE);
        }
        // A stretch of no instants is always there.
        if length.may_be_past() {
            return Ok(level::TRUE);
        }
        // The past is not kept for a computed bound.
        if from.may_be_past() && matches!(window.from, Bound::Computed { .. }) {
            return Ok(level::UNKNOWN);
        }
        let timeline = context.timeline;
        let wanted = Wanted {
            earliest_start: timeline.locate(now, from, Side::First, now).ok_or(Pending)?,
            latest_start: timeline.locate(now, to, Side::Last, now).unwrap_or(Instant::MAX),
            length,
        };
        for plane in [Plane::Sure, Plane::Possible] {
            match self.search(context, wanted, plane) {
                Search::Pending => return Err(Pending),
                Search::Nothing => {}
                Search::Found { start, end } => {
                    let is_response_sure = plane == Plane::Sure;
                    self.claimed.set(start, end);
                    if is_trigger_sure && is_response_sure {
                        self.used.set(start, end);
                    }
                    return Ok(if is_response_sure { level::TRUE } else { level::UNKNOWN });
                }
            }
        }
        let leaves_the_run = wanted.earliest_start < 0 || wanted.latest_start >= timeline.count();
        Ok(if leaves_the_run { level::UNKNOWN } else { level::FALSE })
    }

    fn search(&self, context: Context, wanted: Wanted, plane: Plane) -> Search {
        let responses = context.truths(self.pairing.response);
        let known = responses.end();
        let is_complete = context.is_complete(known);
        let free = |at| {
            let taken = if self.pairing.is_successive { self.used.word(at) } else { 0 };
            responses.plane(plane).word(at) & !taken
        };
        let starts_end = wanted.latest_start.saturating_add(1).min(known);
        let mut start = wanted.earliest_start.max(0);
        loop {
            start = first_set(start, starts_end, free);
            if start >= starts_end {
                return if wanted.latest_start < known || is_complete { Search::Nothing } else { Search::Pending };
            }
            let last = context.timeline.locate(start, wanted.length, Side::Last, start);
            let end = last.map_or(Instant::MAX, |last| last + 1);
            let known_end = end.min(known);
            let gap = first_set(start, known_end, |at| !free(at));
            if gap < known_end {
                start = gap;
            } else if end <= known || (is_complete && plane == Plane::Possible) {
                return Search::Found { start, end: known_end };
            } else {
                return if is_complete { Search::Nothing } else { Search::Pending };
            }
        }
    }
}
