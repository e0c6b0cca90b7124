//! Properties that pass from a block to everything that it feeds.

use apolom_model::{ApolomTree, BlockId, Port, PortKind, Role, Routing};
use foldhash::HashMap;

pub(crate) struct Propagation<'a> {
    tree: &'a ApolomTree,
    routing: &'a Routing<'a>,
    /// For each input, the outputs that are computed from it or pass it on.
    onward: HashMap<Port, Vec<Port>>,
}

impl<'a> Propagation<'a> {
    pub fn new(tree: &'a ApolomTree, routing: &'a Routing<'a>) -> Self {
        let mut onward: HashMap<_, Vec<_>> = HashMap::default();
        for output in tree.blocks().flat_map(|block| tree.ports(block, PortKind::Out)) {
            let only_routes = matches!(tree[output.block].role, Role::Subsystem | Role::Input { .. } | Role::From(_));
            let inputs =
                if only_routes { routing.continues(output) } else { tree.ports(output.block, PortKind::In).collect() };
            for input in inputs {
                onward.entry(input).or_default().push(output);
            }
        }
        Self { tree, routing, onward }
    }

    /// The outputs that the seeds reach through the blocks that `passes` allows. Each seed is an output with the block
    /// that causes its property, and so is each result.
    fn propagate(&self, seeds: Vec<(Port, BlockId)>, passes: impl Fn(BlockId) -> bool) -> HashMap<Port, BlockId> {
        let mut consumers: HashMap<_, Vec<_>> = HashMap::default();
        for wire in self.tree.wires() {
            consumers.entry(wire.from).or_default().push(wire.to);
        }
        let mut found = HashMap::default();
        let mut waiting = seeds;
        while let Some((output, cause)) = waiting.pop() {
            found.entry(output).or_insert(cause);
            // Each wire is followed only once, which ends loops.
            for input in consumers.remove(&output).unwrap_or_default() {
                let Some(next_outputs) = self.onward.get(&input) else { continue };
                waiting.extend(next_outputs.iter().filter(|next| passes(next.block)).map(|&next| (next, cause)));
            }
        }
        found
    }

    /// Outputs downstream of an input that nothing feeds, with the block that has that input.
    pub fn unfed(&self) -> HashMap<Port, BlockId> {
        let tree = self.tree;
        let mut seeds = Vec::new();
        for (&input, outputs) in &self.onward {
            if tree.source(input).is_some() {
                continue;
            }
            for &output in outputs {
                // The root has no path to show, so name the block that stands for its input.
                let cause = if input.block == BlockId::ROOT { output.block } else { input.block };
                seeds.push((output, cause));
            }
        }
        for block in tree.blocks() {
            if matches!(tree[block].role, Role::From(_)) && self.routing.gotos_of(block).is_empty() {
                seeds.push((block.output(1), block));
            }
        }
        seeds.sort_unstable();
        self.propagate(seeds, |_| true)
    }

    /// Outputs that change between events, each with the continuous block that causes it.
    pub fn continuous(&self) -> HashMap<Port, BlockId> {
        let tree = self.tree;
        let sources = tree.blocks().filter(|&block| tree[block].traits.is_continuous);
        let seeds = sources.flat_map(|block| tree.ports(block, PortKind::Out).map(move |output| (output, block)));
        let runs_between_events =
            |block: BlockId| tree[block].role == Role::Subsystem || tree[block].ports.get(PortKind::EventIn) == 0;
        self.propagate(seeds.collect(), runs_between_events)
    }
}
