//! Which blocks can affect a signal. Where the file cannot rule out a path, one is assumed.

use foldhash::HashMap;

use crate::{Activity, ApolomTree, BlockId, Port, PortKind, Role, Routing, Seal, TagScope};

/// Which blocks affect which. A subsystem affects all that it holds, so the root affects every block, and a block that
/// can act anywhere is recorded as affecting the root.
pub struct Influence<'a> {
    tree: &'a ApolomTree,
    routing: Routing<'a>,
    /// For each block, those that affect it directly.
    causes: Vec<Vec<BlockId>>,
}

/// The set of blocks that can affect some outputs, as a flag for each block index.
pub struct Upstream(Vec<bool>);

impl Upstream {
    pub fn contains(&self, block: BlockId) -> bool {
        self.0[block.index()]
    }
}

impl<'a> Influence<'a> {
    pub fn new(tree: &'a ApolomTree) -> Self {
        let causes = vec![Vec::new(); tree.id_bound()];
        let mut influence = Self { tree, routing: Routing::new(tree), causes };
        influence.link_wires();
        influence.link_hierarchy();
        influence.link_tags();
        influence.link_stores_and_hidden_users();
        influence
    }

    fn link(&mut self, cause: BlockId, effect: BlockId) {
        self.causes[effect.index()].push(cause);
    }

    fn link_wires(&mut self) {
        for wire in self.tree.wires() {
            let effects = self.at(wire.to);
            for cause in self.at(wire.from) {
                for &effect in &effects {
                    self.link(cause, effect);
                    if wire.from.kind.is_physical() {
                        self.link(effect, cause);
                    }
                }
            }
        }
    }

    fn link_hierarchy(&mut self) {
        let tree = self.tree;
        let mut is_in_black_box = vec![false; tree.id_bound()];
        for block in tree.blocks() {
            let parent = tree.system_of(block);
            let traits = &tree[block].traits;
            is_in_black_box[block.index()] = is_in_black_box[parent.index()] || self.is_black_box(parent);
            self.link(parent, block);
            let scopes_a_tag = matches!(tree[block].role, Role::TagVisibility(_));
            if is_in_black_box[block.index()] || traits.governs_parent || scopes_a_tag {
                self.link(block, parent);
            }
            if traits.reaches_far && !self.is_chart(parent) {
                self.link(block, BlockId::ROOT);
            }
        }
    }

    fn link_tags(&mut self) {
        for block in self.tree.blocks() {
            self.causes[block.index()].extend(self.routing.gotos_of(block));
        }
    }

    /// Links the blocks that use the same data store. A chart or a block from another file is a hidden user: it can use
    /// any store or tag without a block that shows it. If there is one, the users of all stores are linked.
    fn link_stores_and_hidden_users(&mut self) {
        let tree = self.tree;
        let has_stores = tree.blocks().any(|block| matches!(tree[block].role, Role::Store(_)));
        let mut stores: HashMap<_, Vec<_>> = HashMap::default();
        let mut far_gotos = Vec::new();
        let mut hidden_users = Vec::new();
        for block in tree.blocks() {
            let role = &tree[block].role;
            let may_be_hidden_user = if self.is_chart(block) {
                has_stores
            } else {
                matches!(role, Role::External(..)) && tree[block].traits.reaches_far
            };
            if let Role::Store(name) = role {
                stores.entry(name).or_default().push(block);
            } else if matches!(role, Role::Goto(_, TagScope::Scoped | TagScope::Global)) {
                far_gotos.push(block);
            } else if may_be_hidden_user && !matches!(role, Role::TagVisibility(_)) {
                hidden_users.push(block);
            }
        }
        let Some(&first_hidden_user) = hidden_users.first() else {
            for users in stores.values() {
                self.link_each_other(users);
            }
            return;
        };
        let all_users: Vec<_> = stores.into_values().flatten().chain(hidden_users).collect();
        self.link_each_other(&all_users);
        // The hidden users are linked to each other, so a link to the first reaches them all.
        for goto in far_gotos {
            self.link(goto, first_hidden_user);
        }
    }

    /// Makes each of these blocks affect all the others. A chain in both directions is enough for that.
    fn link_each_other(&mut self, blocks: &[BlockId]) {
        for pair in blocks.windows(2) {
            self.link(pair[0], pair[1]);
            self.link(pair[1], pair[0]);
        }
    }

    fn is_chart(&self, block: BlockId) -> bool {
        self.tree[block].traits.seal == Some(Seal::Generated)
    }

    /// Whether the lines inside a subsystem fail to show how its inputs reach its outputs.
    fn is_black_box(&self, system: BlockId) -> bool {
        let block = &self.tree[system];
        let is_physical = block.ports.get(PortKind::PhysicalLeft) > 0 || block.ports.get(PortKind::PhysicalRight) > 0;
        block.traits.has_variants || self.is_chart(system) || block.traits.activity != Activity::Active || is_physical
    }

    /// The blocks that make or take the signal at a port.
    pub fn at(&self, port: Port) -> Vec<BlockId> {
        let ends = self.routing.inner_ends(port);
        if ends.is_empty() || self.is_black_box(port.block) { vec![port.block] } else { ends.to_vec() }
    }

    pub fn upstream_of(&self, outputs: impl IntoIterator<Item = Port>) -> Upstream {
        let mut found = vec![false; self.tree.id_bound()];
        let mut waiting: Vec<_> = outputs.into_iter().flat_map(|output| self.at(output)).collect();
        while let Some(block) = waiting.pop() {
            if !found[block.index()] {
                found[block.index()] = true;
                waiting.extend(&self.causes[block.index()]);
            }
        }
        Upstream(found)
    }
}
