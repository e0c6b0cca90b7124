//! Walking a machine or a scenario along the run.

use apolom_spec::Id;

use super::walk::{Holding, Moment, Walk};
use crate::buffer::{Numbers, TruthWord, word_spans};
use crate::context::{Context, MOST_PER_TURN};
use crate::instant::Instant;
use crate::timeline::Ending;

#[derive(Clone)]
pub struct Walker {
    automaton: usize,
    conditions: Vec<Id>,
    needs_time: bool,
    walk: Walk,
}

/// Which conditions may hold at each of 64 instants.
struct HoldingWord {
    /// Where some condition may hold.
    any: u64,
    /// Where several may, or one is unknown.
    unclear: u64,
    /// For each instant at which exactly one condition holds, that condition's index.
    only: [usize; 64],
}

impl HoldingWord {
    fn of(conditions: &[TruthWord]) -> Self {
        let mut any = 0;
        let mut unclear = 0;
        let mut only = [0; 64];
        for (condition, &TruthWord { sure, possible }) in conditions.iter().enumerate() {
            unclear |= possible & (any | !sure);
            any |= possible;
            let mut alone = sure & !unclear;
            while alone != 0 {
                only[alone.trailing_zeros() as usize] = condition;
                alone &= alone - 1;
            }
        }
        Self { any, unclear, only }
    }

    #[inline(always)]
    fn at(&self, bit: Instant) -> Holding {
        if (self.any >> bit) & 1 == 0 {
            Holding::Nothing
        } else if (self.unclear >> bit) & 1 == 0 {
            Holding::Only(self.only[bit as usize])
        } else {
            Holding::Unclear
        }
    }
}

impl Walker {
    pub fn new(automaton: usize, conditions: Vec<Id>, needs_time: bool) -> Self {
        Self { automaton, conditions, needs_time, walk: Walk::default() }
    }

    pub fn advance(&mut self, context: Context, out: &mut Numbers) -> Instant {
        let automaton = &context.graph.automata[self.automaton];
        let timeline = context.timeline;
        // The last instant also answers for the time from it to the end of the run, so it waits until that is known.
        let last_must_wait = self.needs_time && timeline.ending.is_none();
        let settled = timeline.count() - Instant::from(last_must_wait);
        let limit = context.ready(self.conditions.iter().copied()).min(settled).min(out.end() + MOST_PER_TURN);
        let has_work = out.end() < limit;
        let mut words = Vec::new();
        for (at, count) in word_spans(out.end(), limit) {
            words.clear();
            words.extend(self.conditions.iter().map(|&id| context.truths(id).word(at)));
            let holding = HoldingWord::of(&words);
            // Unlike `push`, `extend` checks for room only once.
            out.values.extend((0..count).map(|bit| {
                let time = if self.needs_time { timeline.time.get(at + bit) } else { 0.0 };
                let now = Moment { instant: at + bit, time, timeline };
                self.walk.step(automaton, now, holding.at(bit), |condition| words[condition].level(bit))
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
