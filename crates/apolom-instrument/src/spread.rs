//! Properties that pass from a block to everything that it feeds.

use apolom_model::{ApolomTree, BlockId, Port, PortKind, Role, Routing};
use foldhash::HashMap;

pub(crate) struct Spread<'a> {
    tree: &'a ApolomTree,
    /// For each input, the outputs that are computed from it or pass it on.
    onward: HashMap<Port, Vec<Port>>,
}

impl<'a> Spread<'a> {
    pub fn new(tree: &'a ApolomTree, routing: &Routing) -> Self {
        let mut onward = HashMap::<_, Vec<_>>::default();
        for output in tree.blocks().flat_map(|block| tree.ports(block, PortKind::Out)) {
            let inputs = match tree[output.block].role {
                Role::Subsystem | Role::Input { .. } | Role::From(_) => routing.continues(output),
                _ => tree.ports(output.block, PortKind::In).collect(),
            };
            inputs.into_iter().for_each(|input| onward.entry(input).or_default().push(output));
        }
        Self { tree, onward }
    }

    /// The outputs that the seeds reach through blocks that `passes`, each with the block that it started from.
    fn from(&self, mut reached: Vec<(Port, BlockId)>, passes: impl Fn(BlockId) -> bool) -> HashMap<Port, BlockId> {
        let (mut found, mut consumers) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        self.tree.wires().for_each(|wire| consumers.entry(wire.from).or_default().push(wire.to));
        while let Some((output, origin)) = reached.pop() {
            found.entry(output).or_insert(origin);
            let next =
                consumers.remove(&output).into_iter().flatten().filter_map(|input| self.onward.get(&input)).flatten();
            reached.extend(next.filter(|next| passes(next.block)).map(|&next| (next, origin)));
        }
        found
    }

    /// Outputs behind an input that nothing feeds, with the block that has that input.
    pub fn unfed(&self, routing: &Routing) -> HashMap<Port, BlockId> {
        let tree = self.tree;
        let open = self.onward.iter().filter(|(input, _)| tree.source(**input).is_none());
        let mut seeds: Vec<_> = open
            .flat_map(|(input, outputs)| {
                outputs
                    .iter()
                    .map(|&output| (output, if input.block == BlockId::ROOT { output.block } else { input.block }))
            })
            .collect();
        let deaf = tree
            .blocks()
            .filter(|&block| matches!(tree[block].role, Role::From(_)) && routing.gotos_of(block).is_empty());
        seeds.extend(deaf.map(|block| (block.output(1), block)));
        seeds.sort_unstable();
        self.from(seeds, |_| true)
    }

    /// Outputs that change between events.
    pub fn continuous(&self) -> HashMap<Port, BlockId> {
        let tree = self.tree;
        let sources = tree.blocks().filter(|&block| tree[block].traits.is_continuous);
        let seeds = sources.flat_map(|block| tree.ports(block, PortKind::Out).map(move |output| (output, block)));
        self.from(seeds.collect(), |block| {
            tree[block].role == Role::Subsystem || tree[block].ports.get(PortKind::EventIn) == 0
        })
    }
}
