//! Requirements that read the same signals, and so share their instants and their subexpressions.

use std::collections::BTreeMap;
use std::ops::Range;

use apolom_spec::{Id, Program};
use apolom_trace::Aligner;

use super::columns::Source;
use super::revisit::ShownColumns;
use super::settings::Settings;
use super::table_reader::Batch;
use crate::context::Context;
use crate::evaluator::Evaluator;
use crate::instant::Instant;
use crate::judge::Judge;
use crate::outcome::Outcome;
use crate::timeline::{Ending, Reporting};

/// What is known of a group before it is judged.
pub struct GroupPlan {
    /// Indices into the program's requirements.
    pub members: Vec<usize>,
    /// Whether to merge the time stamps of the group's inputs from the first row on.
    pub is_merging: bool,
}

pub fn plan_groups(program: &Program) -> Vec<GroupPlan> {
    let mut by_inputs = BTreeMap::<_, Vec<_>>::new();
    for (member, requirement) in program.requirements.iter().enumerate() {
        by_inputs.entry((&requirement.inputs, requirement.events.is_some())).or_default().push(member);
    }
    by_inputs.into_values().map(|members| GroupPlan { members, is_merging: false }).collect()
}

#[derive(Clone)]
pub struct Group<'a> {
    program: &'a Program,
    /// Indices into the program's requirements.
    members: Vec<usize>,
    /// Indices into the program's inputs, in the order of the aligner's columns.
    inputs: Vec<usize>,
    /// The reader of each of the aligner's sources.
    readers: Vec<usize>,
    aligner: Aligner,
    evaluator: Evaluator<'a>,
    /// One for each member.
    judges: Vec<Judge<'a>>,
    /// How many of the judges the evaluator no longer works for.
    spent_judges: usize,
    /// How many more instants the group may judge, under [`Settings::most_instants`].
    instants_left: u64,
    is_cut_short: bool,
    /// The group must be judged again, with its stamps merged from the start.
    pub must_merge: bool,
    reporting: Reporting,
    /// The rows received so far. Valid only under [`Reporting::Revisited`].
    rows_taken: u64,
    /// Rows and instants turned out not to match one to one, so the group must be judged again with
    /// [`Reporting::Streamed`].
    cannot_be_revisited: bool,
    pub shown: ShownColumns,
}

/// Advances each judge, and returns the earliest instant that any of them will read again.
fn advance_judges(judges: &mut [Judge], context: Context) -> Instant {
    let mut needed_from = Instant::MAX;
    for judge in judges {
        needed_from = needed_from.min(judge.advance(context));
    }
    needed_from
}

fn judge_for<'a>(program: &'a Program, member: usize, settings: &Settings) -> Judge<'a> {
    let views = settings.views.iter().filter(|view| view.requirement == member).cloned().collect();
    Judge::new(program, &program.requirements[member], settings.most_violations, views)
}

/// The outcomes of all the groups, in the order of the program's requirements.
pub fn finish_groups(groups: Vec<Group>, ending: Ending) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for group in groups {
        outcomes.extend(group.finish(ending));
    }
    outcomes.sort_by_key(|&(member, _)| member);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

impl<'a> Group<'a> {
    pub fn new(
        program: &'a Program,
        plan: &GroupPlan,
        sources: &[Source],
        settings: &Settings,
        reporting: Reporting,
    ) -> Self {
        // All members have the same inputs, and agree on whether rows are events.
        let first_member = &program.requirements[plan.members[0]];
        let keeps_repeats = first_member.events.is_some();
        let inputs: Vec<_> = sources.iter().flat_map(|source| &source.inputs).map(|served| served.input).collect();
        let input_nodes: Vec<_> = inputs.iter().map(|&input| program.inputs[input].1).collect();
        let columns_of = |source: &Source| source.inputs.iter().map(|served| served.column).collect();
        let judges: Vec<_> = plan.members.iter().map(|&member| judge_for(program, member, settings)).collect();
        let roots: Vec<_> = judges.iter().flat_map(Judge::reads).collect();
        Self {
            program,
            members: plan.members.clone(),
            inputs,
            readers: sources.iter().map(|source| source.reader).collect(),
            aligner: Aligner::new(sources.iter().map(columns_of).collect(), plan.is_merging, keeps_repeats),
            evaluator: Evaluator::new(&program.graph, &roots, &input_nodes, reporting),
            judges,
            spent_judges: 0,
            instants_left: settings.most_instants.unwrap_or(u64::MAX),
            is_cut_short: false,
            must_merge: false,
            reporting,
            rows_taken: 0,
            cannot_be_revisited: false,
            shown: ShownColumns::new(&first_member.inputs, sources),
        }
    }

    pub fn roots(&self) -> Vec<Id> {
        self.members.iter().flat_map(|&member| self.program.requirements[member].roots()).collect()
    }

    pub fn judge_only(&mut self, instants: Range<u64>) {
        for judge in &mut self.judges {
            judge.limit_to(instants.start as Instant..instants.end as Instant);
        }
    }

    pub fn must_restart(&self) -> bool {
        self.must_merge || self.cannot_be_revisited
    }

    pub fn wants_more(&self) -> bool {
        !self.must_restart() && !self.is_cut_short
    }

    /// Judges as far as these batches allow. `batches` has one for each reader, or is empty after a failed read.
    pub fn take(&mut self, batches: &[Batch]) {
        if !self.wants_more() || batches.is_empty() {
            return;
        }
        for (source, &reader) in self.readers.iter().enumerate() {
            for block in &batches[reader].blocks {
                self.aligner.push(source, block);
            }
            if batches[reader].has_ended {
                self.aligner.end(source);
            }
        }
        let drained = self.aligner.drain(&mut |rows| {
            let length = self.instants_left.min(rows.time.len() as u64);
            self.is_cut_short |= length < rows.time.len() as u64;
            self.instants_left -= length;
            self.evaluator.feed(rows, length as usize, &mut |context| advance_judges(&mut self.judges, context));
        });
        let spent_judges = self.judges.iter().filter(|judge| judge.is_spent()).count();
        if spent_judges > self.spent_judges {
            self.spent_judges = spent_judges;
            self.evaluator.retire_all_but(self.judges.iter().flat_map(Judge::reads));
        }
        // The aligner's error says only that the stamps need merging.
        self.must_merge = drained.is_err();
        if self.reporting == Reporting::Revisited {
            self.rows_taken += batches[self.shown.time_reader].rows();
            self.cannot_be_revisited = !self.aligner.is_in_step() || self.evaluator.count() as u64 != self.rows_taken;
        }
    }

    /// Ends the run, and returns each member's index in the program with its outcome.
    fn finish(mut self, ending: Ending) -> Vec<(usize, Outcome)> {
        let ending = if self.is_cut_short { Ending::Paused } else { ending };
        if self.evaluator.count() > 0 {
            self.evaluator.finish(ending, &mut |context| advance_judges(&mut self.judges, context));
        }
        let met_nan: Vec<_> = self.evaluator.nodes_that_met_nan().collect();
        let stopped_early: Vec<_> =
            self.aligner.stopped_early().map(|(column, time)| (self.inputs[column], time)).collect();
        // In a paused run, a first sample may still come.
        let unsampled = if ending == Ending::Paused {
            Vec::new()
        } else {
            self.aligner.unsampled().map(|column| self.inputs[column]).collect()
        };
        let judges = std::mem::take(&mut self.judges);
        let mut outcomes = Vec::new();
        for (&member, judge) in self.members.iter().zip(judges) {
            let outcome = Outcome {
                passed_over: self.aligner.passed_over(),
                stopped_early: stopped_early.clone(),
                unsampled: unsampled.clone(),
                span: self.aligner.span(),
                has_met_nan: self.depends_on_any(member, &met_nan),
                was_merged: !self.aligner.is_in_step(),
                is_cut_short: self.is_cut_short,
                ..judge.outcome
            };
            outcomes.push((member, outcome));
        }
        outcomes
    }

    fn depends_on_any(&self, member: usize, nodes: &[Id]) -> bool {
        if nodes.is_empty() {
            return false;
        }
        let needed = self.program.graph.needed_by(self.program.requirements[member].roots());
        needed.iter().any(|id| nodes.contains(id))
    }
}
