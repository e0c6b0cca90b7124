//! Whether a job can use the diagram that Scilab has compiled for an earlier one, with some blocks evaluated again.
//!
//! This only proposes it. `retuning.sci` checks each block, and compiles the job's own file if anything is in doubt.

use std::collections::HashSet;

use apolom_model::{ApolomTree, BlockId, Weight};

use crate::code::{root_of, tokens};
use crate::inputs::{doubtful_call, expressions, foreign_block, words};
use crate::job::Job;
use crate::value::Variables;

/// With one of these, what a block is given can depend on which others were evaluated before it.
const RANDOM: [&str; 2] = ["rand", "grand"];
/// These are harmless to the reuse of logs, but have or see an effect outside their expression.
const EFFECTS: [&str; 11] = [
    "global",
    "exists",
    "isdef",
    "mputl",
    "mput",
    "mfprintf",
    "mget",
    "mfscanf",
    "csvWrite",
    "write_csv",
    "fprintfMat",
];

/// A diagram whose evaluation depends on nothing but its tree and its variables.
pub struct PureDiagram {
    lineage: String,
    tree: ApolomTree,
    variables: Variables,
}

/// A block to evaluate again.
pub struct Retuned<'a> {
    pub id: &'a str,
    /// The values of its parameters as they were compiled, and as they are now. The answers to its dialog come first.
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
}

/// What Scilab is to do about compiling a job.
pub enum Compilation<'a> {
    Once,
    ToKeep,
    Retune(Vec<Retuned<'a>>),
}

impl PureDiagram {
    pub fn of(job: &Job) -> Option<Self> {
        let has_set_up = !job.preparation.is_empty();
        // Xcos saves every struct with this field for the blocks that read the workspace.
        let may_be_signal = job.variables.keys().any(|name| name.ends_with(".values"));
        if has_set_up || may_be_signal || foreign_block(job.tree).is_some() {
            return None;
        }
        let all_blocks = [BlockId::ROOT].into_iter().chain(job.tree.blocks());
        let mut all_words =
            all_blocks.flat_map(|block| job.tree[block].params.iter()).flat_map(|(_, text)| words(text));
        let mut design_words = expressions(job.tree, |_| true).flat_map(|expression| words(expression.text));
        if all_words.any(|word| RANDOM.contains(&word))
            || design_words.any(|word| EFFECTS.contains(&word))
            || doubtful_call(&job.subject(), &[]).is_some()
        {
            return None;
        }
        let tree = match job.edits {
            Some(edits) => job.tree.with_edits(edits).ok()?,
            None => job.tree.clone(),
        };
        Some(Self { lineage: job.lineage.into(), tree, variables: job.variables.clone() })
    }

    /// The blocks that may be given other values in `next`. `None` if it differs in more than parameters.
    pub fn changes_to<'a>(&'a self, next: &'a Self) -> Option<Vec<Retuned<'a>>> {
        if !self.has_structure_of(next) {
            return None;
        }
        let changed_names = self.names_changed_in(next);
        let mut changes = Vec::new();
        for block in self.tree.blocks() {
            let old = design_values(&self.tree, block);
            let new = design_values(&next.tree, block);
            if old != new || new.iter().flat_map(|text| words(text)).any(|word| changed_names.contains(word)) {
                changes.push(Retuned { id: self.tree[block].id.as_deref()?, old, new });
            }
        }
        Some(changes)
    }

    fn has_structure_of(&self, next: &Self) -> bool {
        let [old, new] = [&self.tree, &next.tree];
        let is_same_block = |block: BlockId| {
            old[block].id == new[block].id
                && old[block].kind == new[block].kind
                && old[block].ports == new[block].ports
                && old.parent(block) == new.parent(block)
        };
        self.lineage == next.lineage
            && old.solver == new.solver
            && old.support_code == new.support_code
            && design_values(old, BlockId::ROOT) == design_values(new, BlockId::ROOT)
            && old.blocks().eq(new.blocks())
            && old.blocks().all(is_same_block)
            && old.wires().eq(new.wires())
    }

    /// If the context reads a variable that has changed, then all its names count.
    fn names_changed_in<'a>(&'a self, next: &'a Self) -> HashSet<&'a str> {
        let all_names = self.variables.keys().chain(next.variables.keys());
        let differing = all_names.filter(|&name| self.variables.get(name) != next.variables.get(name));
        let mut changed: HashSet<_> = differing.map(|name| root_of(name)).collect();
        let context = self.tree.param(BlockId::ROOT, "context").unwrap_or_default();
        let mut read =
            tokens(context).into_iter().filter(|token| !token.is_assigned).flat_map(|token| words(token.text));
        if read.any(|word| changed.contains(word)) {
            changed.extend(words(context).filter(|word| !word.starts_with(|first: char| first.is_ascii_digit())));
        }
        changed
    }
}

fn design_values(tree: &ApolomTree, block: BlockId) -> Vec<&str> {
    let design = tree[block].params.iter().filter(|(name, _)| tree.weight(block, name) == Weight::Design);
    design.map(|(_, value)| value).collect()
}
