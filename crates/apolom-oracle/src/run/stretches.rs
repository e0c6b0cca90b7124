//! Judging a long log in stretches, one for each core.
//!
//! A rule that looks only a fixed number of instants back and ahead needs nothing else of the run. So each stretch is
//! read with that much on either side, judged alone, and the outcomes are joined.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use apolom_diag::Result;
use apolom_spec::{Bound, Graph, Id, Node, Reach};

use super::Watcher;
use super::group::Group;
use super::reader::{Reader, batch_rows};
use crate::{Ending, Outcome};

/// A stretch is at least this many times as long as what is read beside it.
const LEAST_SHARE: u64 = 4;

/// How many instants away from its own a node can look, if that is fixed and it does not matter where the run began.
fn reach_of(graph: &Graph, roots: impl IntoIterator<Item = Id>) -> Option<u64> {
    let (mut reaches, steps) =
        (HashMap::new(), |bound| if let Bound::Steps(steps) = bound { Some(steps.unsigned_abs()) } else { None });
    for id in graph.needed_by(roots) {
        use Node::*;
        let own = match graph.node(id) {
            Shift(_, by, _) => steps(by)?,
            // A sum's rounding depends on where its parts begin.
            Aggregate(apolom_spec::Binary::Add, ..) => return None,
            Reach(self::Reach { window, .. }) | Best(self::Reach { window, .. }) | Aggregate(_, _, window, _) => {
                steps(window.from)?.max(steps(window.to)?)
            }
            Number(_) | Truth(_) | Input(_) | Clock | Decode(..) | Unary(..) | Binary(..) | Select(..) | Level(..)
            | Compare(..) | IsNan(_) | Not(_) | And(..) | Or(..) | Agree(..) => 0,
            _ => return None,
        };
        let below = graph.node(id).operands().iter().map(|(operand, _)| reaches[operand]).max().unwrap_or(0);
        reaches.insert(id, own.saturating_add(below));
    }
    reaches.into_values().max()
}

pub struct Stretches<'a, 'g> {
    pub graph: &'a Graph,
    pub groups: &'a [Group<'g>],
    pub open: &'a (dyn Fn() -> Result<Vec<Reader>> + Sync),
    pub ending: Ending,
    pub most_violations: usize,
    pub count: usize,
}

impl Stretches<'_, '_> {
    /// Each member's outcome. Gives nothing if the rules do not allow this, or some row turns out to be no instant.
    pub fn judge(&self, rows: u64, watcher: &mut dyn Watcher) -> Option<Vec<(usize, Outcome)>> {
        let margin = reach_of(self.graph, self.groups.iter().flat_map(Group::roots))?
            .checked_add(64)?
            .checked_next_multiple_of(64)?;
        let length = rows.div_ceil(self.count as u64).next_multiple_of(64);
        if self.count < 2 || length / LEAST_SHARE < margin {
            return None;
        }
        let (is_off, progress) = (&AtomicBool::new(false), &Mutex::new((watcher, 0)));
        let judge = move |start: u64| {
            let report = |done: u64| {
                progress.lock().into_iter().for_each(|mut own| {
                    own.1 += done;
                    let done = own.1;
                    own.0.progress(done, Some(rows));
                })
            };
            let outcomes = self.stretch(start..rows.min(start + length), margin, rows, is_off, &report);
            is_off.fetch_or(outcomes.is_none(), Ordering::Relaxed);
            outcomes
        };
        let parts = std::thread::scope(|scope| {
            let later: Vec<_> =
                (length..rows).step_by(length as usize).map(|start| scope.spawn(move || judge(start))).collect();
            let joined =
                later.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [judge(0)].into_iter().chain(joined).collect::<Option<Vec<_>>>()
        });
        parts?.into_iter().reduce(|mut whole, next| {
            whole.iter_mut().zip(next).for_each(|((_, whole), (_, next))| whole.append(next, self.most_violations));
            whole
        })
    }

    /// An error gives nothing too. Judging in order will meet it again, and report the first.
    fn stretch(
        &self,
        own: Range<u64>,
        margin: u64,
        rows: u64,
        is_off: &AtomicBool,
        report: &dyn Fn(u64),
    ) -> Option<Vec<(usize, Outcome)>> {
        const BATCHES_PER_REPORT: usize = 64;
        let (mut readers, mut groups) = ((self.open)().ok()?, self.groups.to_vec());
        let (first, end, length) = (own.start.saturating_sub(margin), rows.min(own.end + margin), batch_rows(&readers));
        groups.iter_mut().for_each(|group| group.judge_only(own.start - first..own.end - first));
        for (index, start) in (first..end).step_by(length as usize).enumerate() {
            let range = start..end.min(start + length);
            let batches = readers
                .iter_mut()
                .map(|reader| reader.rows_from(range.clone(), end))
                .collect::<Result<Vec<_>>>()
                .ok()?;
            groups.iter_mut().for_each(|group| group.take(&batches));
            if is_off.load(Ordering::Relaxed) || groups.iter().any(Group::must_restart) {
                return None;
            } else if (index + 1).is_multiple_of(BATCHES_PER_REPORT) {
                report(length * BATCHES_PER_REPORT as u64);
            }
        }
        let outcomes =
            groups.into_iter().flat_map(|group| group.finish(if end == rows { self.ending } else { Ending::Paused }));
        Some(outcomes.map(|(member, outcome)| (member, outcome.shifted(first))).collect())
    }
}
