//! Walking a machine or a scenario along the run.

use apolom_spec::Id;

use super::walk::{Moment, News, Walk};
use super::{Context, TURN};
use crate::buffer::{Instant, Numbers, words};
use crate::timeline::Ending;

#[derive(Clone)]
pub struct Walker {
    pub automaton: usize,
    pub conditions: Vec<Id>,
    pub needs_time: bool,
    pub walk: Walk,
}

/// For a word of instants: where a condition may hold, where that is more than one sure condition, and else which.
fn news_in(levels: &[(u64, u64)]) -> (u64, u64, [usize; 64]) {
    let (mut any, mut unclear, mut only) = (0, 0, [0; 64]);
    for (condition, &(sure, possible)) in levels.iter().enumerate() {
        unclear |= possible & (any | !sure);
        any |= possible;
        let mut bits = sure & !unclear;
        while bits != 0 {
            only[bits.trailing_zeros() as usize] = condition;
            bits &= bits - 1;
        }
    }
    (any, unclear, only)
}

impl Walker {
    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let automaton = &context.graph.automata[self.automaton];
        let timeline = context.timeline;
        // The last instant also answers for the time from it to the end of the run, so it waits until that is known.
        let settled = timeline.count() - Instant::from(self.needs_time && timeline.ending.is_none());
        let limit = context.ready(self.conditions.iter().copied()).min(settled).min(out.end() + TURN);
        let has_work = out.end() < limit;
        let mut levels = Vec::new();
        for (at, count) in words(out.end(), limit) {
            levels.clear();
            levels.extend(self.conditions.iter().map(|&id| context.truths(id).word(at)));
            let (any, unclear, only) = news_in(&levels);
            out.values.extend((0..count).map(|bit| {
                let time = if self.needs_time { timeline.time.get(at + bit) } else { 0.0 };
                let level =
                    |condition: usize| ((levels[condition].0 >> bit & 1) + (levels[condition].1 >> bit & 1)) as usize;
                let news = match (any >> bit & 1, unclear >> bit & 1) {
                    (0, _) => News::Nothing,
                    (_, 0) => News::Only(only[bit as usize]),
                    _ => News::Other,
                };
                self.walk.step(automaton, Moment { instant: at + bit, time, timeline }, news, level)
            }));
        }
        if let Some(Ending::Closed(Some(end))) = timeline.ending
            && has_work
            && self.needs_time
            && out.end() == timeline.count()
            && let Some(overdue) = self.walk.overdue_by(automaton, timeline, end)
        {
            out.values.pop();
            out.values.push(overdue);
        }
        out.end()
    }
}
