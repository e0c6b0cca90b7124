//! Requirements that read the same signals, and so share their instants and their subexpressions.

use apolom_spec::Program;
use apolom_trace::Aligner;

use super::reader::Batch;
use super::{Binding, Settings};
use crate::buffer::Instant;
use crate::evaluator::Evaluator;
use crate::judge::Judge;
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
    ) -> Self {
        let inputs: Vec<_> = sources.iter().flat_map(|(_, served)| served.iter().map(|&(input, _)| input)).collect();
        let columns = sources.iter().map(|(_, served)| served.iter().map(|&(_, column)| column).collect()).collect();
        let requirements = || members.iter().map(|&member| &program.requirements[member]);
        let roots: Vec<_> = requirements().flat_map(|requirement| requirement.roots()).collect();
        let nodes: Vec<_> = inputs.iter().map(|&input| program.inputs[input].1).collect();
        Self {
            program,
            sources: sources.iter().map(|&(reader, _)| reader).collect(),
            aligner: Aligner::new(columns, is_merging),
            evaluator: Evaluator::new(&program.graph, &roots, &nodes),
            judges: requirements()
                .map(|requirement| Judge::new(program, requirement, settings.most_violations))
                .collect(),
            room: settings.most_instants.unwrap_or(u64::MAX),
            is_cut_short: false,
            must_merge: false,
            members,
            inputs,
        }
    }

    pub fn wants_more(&self) -> bool {
        !self.must_merge && !self.is_cut_short
    }

    pub fn take(&mut self, batches: &[Batch]) {
        if !self.wants_more() {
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
    }

    /// An input that has had no sample at all.
    pub fn unsampled<'b>(&self, bindings: &'b [Binding]) -> Option<(usize, &'b Binding)> {
        self.aligner
            .unsampled()
            .next()
            .filter(|_| self.wants_more())
            .map(|column| (self.inputs[column], &bindings[self.inputs[column]]))
    }

    /// The outcome of each member.
    pub fn finish(mut self, ending: Ending) -> Vec<(usize, Outcome)> {
        let ending = if self.is_cut_short { Ending::Paused } else { ending };
        if self.evaluator.count() > 0 {
            self.evaluator.finish(ending, &mut |context| judge_all(&mut self.judges, context));
        }
        let tainted: Vec<_> = self.evaluator.tainted().collect();
        let outcome = |(member, judge): (usize, Judge)| {
            let nodes = || self.program.graph.needed_by(self.program.requirements[member].roots());
            let has_compared_nan = !tainted.is_empty() && nodes().iter().any(|id| tainted.contains(id));
            (
                member,
                Outcome {
                    passed_over: self.aligner.passed_over(),
                    has_compared_nan,
                    is_cut_short: self.is_cut_short,
                    ..judge.outcome
                },
            )
        };
        self.members.iter().copied().zip(std::mem::take(&mut self.judges)).map(outcome).collect()
    }
}
