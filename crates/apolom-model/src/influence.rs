//! Which blocks can affect a signal. Where the file does not show a path, there is taken to be one.

use foldhash::HashMap;

use crate::{Activity, ApolomTree, BlockId, Port, PortKind, Role, Routing, Seal, TagScope};

/// A subsystem affects all that it holds. So the root stands for the whole model, and a block that can act anywhere
/// affects the root.
pub struct Influence<'a> {
    tree: &'a ApolomTree,
    routing: Routing<'a>,
    /// For each block, those that affect it directly.
    causes: Vec<Vec<BlockId>>,
}

/// Indexed by block.
pub struct Upstream(Vec<bool>);

impl Upstream {
    pub fn contains(&self, block: BlockId) -> bool {
        self.0[block.index()]
    }
}

impl<'a> Influence<'a> {
    pub fn new(tree: &'a ApolomTree) -> Self {
        let mut influence = Self { tree, routing: Routing::new(tree), causes: Vec::new() };
        let (mut causes, mut is_in_whole) = (vec![Vec::new(); tree.id_bound()], vec![false; tree.id_bound()]);
        let mut affects = |cause: BlockId, effect: BlockId| causes[effect.index()].push(cause);
        for wire in tree.wires() {
            for (cause, effect) in influence
                .at(wire.from)
                .into_iter()
                .flat_map(|cause| influence.at(wire.to).into_iter().map(move |effect| (cause, effect)))
            {
                affects(cause, effect);
                if wire.from.kind.is_physical() {
                    affects(effect, cause);
                }
            }
        }
        let has_stores = tree.blocks().any(|block| matches!(tree[block].role, Role::Store(_)));
        let (mut stores, mut hidden, mut far_tags) = (HashMap::<_, Vec<_>>::default(), Vec::new(), Vec::new());
        for block in tree.blocks() {
            let (parent, traits) = (tree.system_of(block), &tree[block].traits);
            is_in_whole[block.index()] = is_in_whole[parent.index()] || influence.is_whole(parent);
            affects(parent, block);
            if is_in_whole[block.index()] || traits.governs_parent {
                affects(block, parent);
            }
            let is_chart = |block: BlockId| tree[block].traits.seal == Some(Seal::Generated);
            if traits.reaches_far && !is_chart(parent) {
                affects(block, BlockId::ROOT);
            }
            influence.routing.gotos_of(block).iter().for_each(|&goto| affects(goto, block));
            // A chart or another file can use any store or tag without a block that says so.
            let is_hidden = is_chart(block) || matches!(tree[block].role, Role::External(..)) && traits.reaches_far;
            match &tree[block].role {
                Role::Store(name) => stores.entry(name).or_default().push(block),
                Role::Goto(_, TagScope::Scoped | TagScope::Global) => far_tags.push(block),
                Role::TagVisibility(_) => affects(block, parent),
                _ if is_hidden && (has_stores || !is_chart(block)) => hidden.push(block),
                _ => {}
            }
        }
        let groups = if hidden.is_empty() {
            stores.into_values().collect()
        } else {
            vec![stores.into_values().flatten().chain(hidden.clone()).collect::<Vec<_>>()]
        };
        for pair in groups.iter().flat_map(|group: &Vec<_>| group.windows(2)) {
            affects(pair[0], pair[1]);
            affects(pair[1], pair[0]);
        }
        hidden.first().into_iter().for_each(|&listener| far_tags.iter().for_each(|&goto| affects(goto, listener)));
        influence.causes = causes;
        influence
    }

    /// Its lines do not show how its inputs reach its outputs.
    fn is_whole(&self, system: BlockId) -> bool {
        let block = &self.tree[system];
        let is_physical =
            [PortKind::PhysicalLeft, PortKind::PhysicalRight].iter().any(|&kind| block.ports.get(kind) > 0);
        block.traits.has_variants
            || block.traits.seal == Some(Seal::Generated)
            || block.traits.activity != Activity::Active
            || is_physical
    }

    /// The blocks that make or take the signal at a port.
    pub fn at(&self, port: Port) -> Vec<BlockId> {
        let ends = self.routing.inner_ends(port);
        if ends.is_empty() || self.is_whole(port.block) { vec![port.block] } else { ends.to_vec() }
    }

    pub fn upstream_of(&self, outputs: impl IntoIterator<Item = Port>) -> Upstream {
        let mut found = vec![false; self.tree.id_bound()];
        let mut waiting: Vec<_> = outputs.into_iter().flat_map(|output| self.at(output)).collect();
        while let Some(block) = waiting.pop() {
            if !std::mem::replace(&mut found[block.index()], true) {
                waiting.extend(&self.causes[block.index()]);
            }
        }
        Upstream(found)
    }
}
