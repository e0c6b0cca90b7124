//! Learning how large each comparison's gap usually is.

use std::collections::BTreeMap;

use apolom_spec::guide::{Scale, Scales};

use crate::engine::judge::survey::Gap;

/// New scales make the distances so far useless, so they are taken up only once one is this many times off.
const MOST_DRIFT: f64 = 4.0;
const RUNS_BEFORE_FIRST_REVIEW: usize = 12;

#[derive(Default)]
pub struct ScaleLearner {
    /// `None` until a run has been judged.
    pub in_force: Option<Scales>,
    seen: BTreeMap<u32, Vec<Scale>>,
    runs: usize,
    runs_at_review: usize,
}

impl ScaleLearner {
    pub fn note(&mut self, gaps: &[Gap]) {
        self.in_force.get_or_insert_with(|| gaps.iter().map(Gap::scale).collect());
        for (comparison, scale) in gaps.iter().map(Gap::scale) {
            self.seen.entry(comparison).or_default().push(scale);
        }
        self.runs += 1;
    }

    /// Looks at the scales each time that the runs have doubled. Returns whether they have changed.
    pub fn review(&mut self) -> bool {
        if self.runs < RUNS_BEFORE_FIRST_REVIEW.max(2 * self.runs_at_review) {
            return false;
        }
        self.runs_at_review = self.runs;
        let learnt: Scales = self.seen.iter().map(|(&comparison, seen)| (comparison, usual(seen))).collect();
        let still_fits = |(comparison, new): (&u32, &Scale)| {
            let old = self.in_force.as_ref().and_then(|scales| scales.get(comparison));
            old.is_some_and(|old| {
                old.is_discrete == new.is_discrete && (1.0 / MOST_DRIFT..MOST_DRIFT).contains(&(old.size / new.size))
            })
        };
        let has_drifted = !learnt.iter().all(still_fits);
        if has_drifted {
            self.in_force = Some(learnt);
        }
        has_drifted
    }
}

/// The median, which a run that diverges does not move.
fn usual(seen: &[Scale]) -> Scale {
    let mut sizes: Vec<_> = seen.iter().map(|scale| scale.size).collect();
    sizes.sort_by(f64::total_cmp);
    Scale { size: sizes[sizes.len() / 2], is_discrete: seen.iter().all(|scale| scale.is_discrete) }
}
