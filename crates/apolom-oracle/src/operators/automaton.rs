//! Walking a machine or a scenario along the run.

use apolom_spec::{Id, Walk};

use super::{Context, TURN};
use crate::buffer::{Instant, Numbers, words};

#[derive(Clone)]
pub struct Walker {
    pub automaton: usize,
    pub conditions: Vec<Id>,
    pub needs_time: bool,
    pub walk: Walk,
}

impl Walker {
    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let (automaton, mut levels) = (&context.graph.automata[self.automaton], Vec::new());
        for (at, count) in words(out.end(), context.ready(self.conditions.iter().copied()).min(out.end() + TURN)) {
            levels.clear();
            levels.extend(self.conditions.iter().map(|&id| context.truths(id).word(at)));
            let news = levels.iter().fold(0, |news, (_, possible)| news | possible);
            out.values.extend((0..count).map(|bit| {
                let time = if self.needs_time { context.timeline.time.get(at + bit) } else { 0.0 };
                let level =
                    |condition: usize| ((levels[condition].0 >> bit & 1) + (levels[condition].1 >> bit & 1)) as usize;
                self.walk.step(automaton, (at + bit, time), news >> bit & 1 == 1, level)
            }));
        }
        out.end()
    }
}
