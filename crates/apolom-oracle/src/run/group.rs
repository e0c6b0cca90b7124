//! Requirements that read the same signals, and so share their instants and their subexpressions.

use apolom_spec::{Id, Program};
use apolom_trace::Aligner;

use super::Settings;
use super::reader::Batch;
use crate::buffer::Instant;
use crate::evaluator::Evaluator;
use crate::judge::{INPUTS_SHOWN, Judge};
use crate::operators::Context;
use crate::{Ending, Outcome};

#[derive(Clone)]
pub struct Group<'a> {
    program: &'a Program,
    /// Places in the program's requirements.
    pub members: Vec<usize>,
    /// In the order of the aligner's columns.
    inputs: Vec<usize>,
    /// The reader of each of the aligner's sources.
    sources: Vec<usize>,
    aligner: Aligner,
    evaluator: Evaluator<'a>,
    judges: Vec<Judge<'a>>,
    room: u64,
    is_cut_short: bool,
    /// It must be judged again, with its stamps merged from the start.
    pub must_merge: bool,
    /// If its outcomes are to be revisited: how many rows it has been given.
    rows: Option<u64>,
    /// Some row was no instant, so it must be judged again, and not be revisited.
    pub is_derailed: bool,
    /// Its first reader, and the reader and column of each value that its violations show.
    pub shown: (usize, Vec<(usize, usize)>),
}

fn judge_all(judges: &mut [Judge], context: Context) -> Instant {
    judges.iter_mut().map(|judge| judge.advance(context)).min().unwrap_or(Instant::MAX)
}

impl<'a> Group<'a> {
    /// `sources` gives each reader's number, and the inputs that it serves with their columns in its blocks.
    pub fn new(
        program: &'a Program,
        members: Vec<usize>,
        sources: Vec<(usize, Vec<(usize, usize)>)>,
        settings: &Settings,
        is_merging: bool,
        is_revisited: bool,
    ) -> Self {
        let inputs: Vec<_> = sources.iter().flat_map(|(_, served)| served.iter().map(|&(input, _)| input)).collect();
        let columns = sources.iter().map(|(_, served)| served.iter().map(|&(_, column)| column).collect()).collect();
        let views = |member: usize| settings.views.iter().filter(|view| view.requirement == member).cloned().collect();
        let judge = |&member: &usize| {
            Judge::new(program, &program.requirements[member], settings.most_violations, views(member))
        };
        let judges: Vec<_> = members.iter().map(judge).collect();
        let roots: Vec<_> = judges.iter().flat_map(Judge::reads).collect();
        let nodes: Vec<_> = inputs.iter().map(|&input| program.inputs[input].1).collect();
        let place = |input: &usize| {
            sources.iter().find_map(|(reader, served)| Some((*reader, served.iter().find(|own| own.0 == *input)?.1)))
        };
        let shown = program.requirements[members[0]].inputs.iter().take(INPUTS_SHOWN).filter_map(place).collect();
        Self {
            program,
            rows: is_revisited.then_some(0),
            is_derailed: false,
            shown: (sources.first().map_or(0, |source| source.0), shown),
            sources: sources.iter().map(|&(reader, _)| reader).collect(),
            aligner: Aligner::new(columns, is_merging, program.requirements[members[0]].events.is_some()),
            evaluator: Evaluator::new(&program.graph, &roots, &nodes, is_revisited),
            judges,
            room: settings.most_instants.unwrap_or(u64::MAX),
            is_cut_short: false,
            must_merge: false,
            members,
            inputs,
        }
    }

    pub fn roots(&self) -> Vec<Id> {
        self.members.iter().flat_map(|&member| self.program.requirements[member].roots()).collect()
    }

    pub fn judge_only(&mut self, instants: std::ops::Range<u64>) {
        self.judges.iter_mut().for_each(|judge| judge.limit_to(instants.start as Instant..instants.end as Instant));
    }

    pub fn must_restart(&self) -> bool {
        self.must_merge || self.is_derailed
    }

    pub fn wants_more(&self) -> bool {
        !self.must_restart() && !self.is_cut_short
    }

    pub fn take(&mut self, batches: &[Batch]) {
        if !self.wants_more() || batches.is_empty() {
            return;
        }
        for (source, &reader) in self.sources.iter().enumerate() {
            batches[reader].blocks.iter().for_each(|block| self.aligner.push(source, block));
            if batches[reader].has_ended {
                self.aligner.end(source);
            }
        }
        let drained = self.aligner.drain(&mut |rows| {
            let length = self.room.min(rows.time.len() as u64);
            self.is_cut_short |= length < rows.time.len() as u64;
            self.room -= length;
            self.evaluator.feed(rows, length as usize, &mut |context| judge_all(&mut self.judges, context));
        });
        self.must_merge = drained.is_err();
        if let Some(rows) = &mut self.rows {
            *rows += batches[self.shown.0].blocks.iter().map(|block| block.len() as u64).sum::<u64>();
            self.is_derailed = !self.aligner.is_in_step() || self.evaluator.count() as u64 != *rows;
        }
    }

    /// The outcome of each member.
    pub fn finish(mut self, ending: Ending) -> Vec<(usize, Outcome)> {
        let ending = if self.is_cut_short { Ending::Paused } else { ending };
        if self.evaluator.count() > 0 {
            self.evaluator.finish(ending, &mut |context| judge_all(&mut self.judges, context));
        }
        let tainted: Vec<_> = self.evaluator.tainted().collect();
        let stopped_early: Vec<_> =
            self.aligner.stopped_early().map(|(column, time)| (self.inputs[column], time)).collect();
        let is_over = ending != Ending::Paused;
        let unsampled: Vec<_> =
            self.aligner.unsampled().filter(|_| is_over).map(|column| self.inputs[column]).collect();
        let outcome = |(member, judge): (usize, Judge)| {
            let nodes = || self.program.graph.needed_by(self.program.requirements[member].roots());
            let has_met_nan = !tainted.is_empty() && nodes().iter().any(|id| tainted.contains(id));
            (
                member,
                Outcome {
                    passed_over: self.aligner.passed_over(),
                    stopped_early: stopped_early.clone(),
                    unsampled: unsampled.clone(),
                    span: self.aligner.span(),
                    has_met_nan,
                    was_merged: !self.aligner.is_in_step(),
                    is_cut_short: self.is_cut_short,
                    ..judge.outcome
                },
            )
        };
        self.members.iter().copied().zip(std::mem::take(&mut self.judges)).map(outcome).collect()
    }
}
