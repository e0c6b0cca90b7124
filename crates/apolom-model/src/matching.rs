//! Which block of one tree is which block of another: by id, then by name.

use foldhash::HashMap;

use crate::{ApolomTree, BlockId};

/// For each block of one tree, its counterpart in the other.
pub(crate) struct Matching {
    pub to_new: Vec<Option<BlockId>>,
    pub to_old: Vec<Option<BlockId>>,
}

/// The block that has each id, or `None` for an id that several have.
fn unique_ids(tree: &ApolomTree) -> HashMap<&str, Option<BlockId>> {
    let mut ids = HashMap::default();
    for block in tree.blocks_but_junctions() {
        if let Some(id) = &tree[block].id {
            ids.entry(id.as_str()).and_modify(|owner| *owner = None).or_insert(Some(block));
        }
    }
    ids
}

impl Matching {
    pub fn new(old: &ApolomTree, new: &ApolomTree) -> Self {
        let mut matching = Self { to_new: vec![None; old.id_bound()], to_old: vec![None; new.id_bound()] };
        matching.pair(BlockId::ROOT, BlockId::ROOT);
        matching.pair_by_id(old, new);
        matching.pair_by_name(old, new);
        matching
    }

    fn pair(&mut self, old: BlockId, new: BlockId) {
        self.to_new[old.index()] = Some(new);
        self.to_old[new.index()] = Some(old);
    }

    fn pair_by_id(&mut self, old: &ApolomTree, new: &ApolomTree) {
        let new_ids = unique_ids(new);
        for (id, old_block) in unique_ids(old) {
            if let Some(old_block) = old_block
                && let Some(&Some(new_block)) = new_ids.get(id)
                && (old[old_block].kind == new[new_block].kind || old[old_block].name == new[new_block].name)
            {
                self.pair(old_block, new_block);
            }
        }
    }

    fn pair_by_name(&mut self, old: &ApolomTree, new: &ApolomTree) {
        let mut unmatched: HashMap<_, Vec<_>> = HashMap::default();
        for block in new.blocks_but_junctions().filter(|block| self.to_old[block.index()].is_none()) {
            unmatched.entry((new.system_of(block), new[block].name.as_str())).or_default().push(block);
        }
        // Blocks of the same name pair up in their order, and `pop` takes the last.
        for blocks in unmatched.values_mut() {
            blocks.reverse();
        }
        for old_block in old.blocks_but_junctions() {
            if self.to_new[old_block.index()].is_none()
                && let Some(new_parent) = self.to_new[old.system_of(old_block).index()]
                && let Some(candidates) = unmatched.get_mut(&(new_parent, old[old_block].name.as_str()))
                && let Some(new_block) = candidates.pop()
            {
                self.pair(old_block, new_block);
            }
        }
    }
}
