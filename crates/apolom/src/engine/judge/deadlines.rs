//! For a trigger that was not answered in time: when the answer was due, and when it came.

use apolom_diag::Result;
use apolom_oracle::View;
use apolom_report::check::{RequirementResult, Timing, Violation};
use apolom_spec::{Bound, Graph, Id, Node, Requirement};

use super::session::Session;

/// The timing of so many violations of each requirement is looked up.
const VIOLATIONS_TIMED: usize = 12;

/// Something that must come within a fixed time.
#[derive(Clone, Copy)]
pub struct Deadline {
    pub answer: Id,
    by: Bound,
}

/// The first part of a rule that a violation blames, or else the rule.
pub fn blamed_condition(requirement: &Requirement, violation: &Violation) -> Option<Id> {
    let failed = violation.failed.first()?;
    let rule = requirement.rules().find(|rule| rule.name == failed.rule)?;
    let part = rule.parts.iter().find(|(text, _)| Some(text) == failed.part.as_ref());
    Some(part.map_or(rule.node, |&(_, node)| node))
}

impl Deadline {
    pub fn in_condition(graph: &Graph, condition: Id) -> Option<Self> {
        let (answer, window) = match graph.node(condition) {
            Node::Or(_, conclusion) | Node::Guarded(_, conclusion) => return Self::in_condition(graph, conclusion),
            Node::Reach(reach) => (reach.goal, reach.window),
            _ => return None,
        };
        let is_ahead = match window.to {
            Bound::Steps(steps) => steps > 0,
            Bound::Seconds(seconds) => seconds.0 > 0.0,
            Bound::Computed { .. } | Bound::RunStart | Bound::RunEnd => false,
        };
        let can_be_shown = graph.free_scopes(answer).is_empty() && graph.reads_signal(answer);
        (is_ahead && can_be_shown).then_some(Self { answer, by: window.to })
    }

    /// A view that tells the time of the deadline if that is in instants, and one that seeks the answer after it.
    fn views(self, requirement: usize, violation: &Violation) -> [View; 2] {
        let first = violation.range.first;
        let mut due = View {
            requirement,
            instants: first..=first,
            times: f64::MIN..=f64::MAX,
            nodes: vec![self.answer],
            seeks_truth: false,
        };
        let mut answer = View { instants: first..=u64::MAX, seeks_truth: true, ..due.clone() };
        match self.by {
            Bound::Steps(steps) => {
                let instant = first.saturating_add_signed(steps);
                due.instants = instant..=instant;
                answer.instants = instant.saturating_add(1)..=u64::MAX;
            }
            _ => answer.times = (violation.range.start_time + self.seconds()).next_up()..=f64::MAX,
        }
        [due, answer]
    }

    fn seconds(self) -> f64 {
        if let Bound::Seconds(seconds) = self.by { seconds.0 } else { 0.0 }
    }
}

impl Session<'_> {
    /// Reads the logs once more, if any violation has a deadline.
    pub(super) fn add_timings(&self, results: &mut [RequirementResult]) -> Result<()> {
        let mut run = self.run(None);
        let mut timed = Vec::new();
        for (result_index, result) in results.iter().enumerate() {
            let place = self.place_in_program(result);
            for (index, violation) in result.violations_by_urgency().into_iter().take(VIOLATIONS_TIMED) {
                let blamed = blamed_condition(&self.program.requirements[place], violation);
                if let Some(deadline) = blamed.and_then(|blamed| Deadline::in_condition(&self.program.graph, blamed)) {
                    run.settings.views.extend(deadline.views(place, violation));
                    timed.push((result_index, index, place, deadline));
                }
            }
        }
        if timed.is_empty() {
            return Ok(());
        }
        let outcomes = run.judge(&mut ())?;
        let mut recordings: Vec<_> = outcomes.into_iter().map(|outcome| outcome.recordings.into_iter()).collect();
        for (result, index, place, deadline) in timed {
            let mut next_time = || Some(recordings[place].next()?.first()?.buckets.first()?.start);
            let due = next_time().map(|time| time + deadline.seconds());
            let answered = next_time();
            results[result].violations[index].timing = due.map(|due| Timing { due, answered });
        }
        Ok(())
    }
}
