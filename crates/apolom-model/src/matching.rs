//! Which block of one tree is which block of another: by id, then by name.

use foldhash::HashMap;

use crate::{ApolomTree, BlockId, Role};

pub(crate) struct Matching {
    pub to_new: Vec<Option<BlockId>>,
    pub to_old: Vec<Option<BlockId>>,
}

pub(crate) fn compared(tree: &ApolomTree) -> impl Iterator<Item = BlockId> {
    tree.blocks().filter(|&block| tree[block].role != Role::Junction)
}

/// Ids that occur twice say nothing.
fn unique_ids(tree: &ApolomTree) -> HashMap<&str, Option<BlockId>> {
    let mut ids = HashMap::default();
    for block in compared(tree) {
        if let Some(id) = &tree[block].id {
            ids.entry(id.as_str()).and_modify(|only| *only = None).or_insert(Some(block));
        }
    }
    ids
}

impl Matching {
    pub fn new(old: &ApolomTree, new: &ApolomTree) -> Self {
        let mut matching = Self { to_new: vec![None; old.id_bound()], to_old: vec![None; new.id_bound()] };
        matching.pair(BlockId::ROOT, BlockId::ROOT);
        matching.by_id(old, new);
        matching.by_name(old, new);
        matching
    }

    fn pair(&mut self, old: BlockId, new: BlockId) {
        self.to_new[old.index()] = Some(new);
        self.to_old[new.index()] = Some(old);
    }

    fn by_id(&mut self, old: &ApolomTree, new: &ApolomTree) {
        let new_ids = unique_ids(new);
        for (id, before) in unique_ids(old) {
            if let (Some(before), Some(&Some(after))) = (before, new_ids.get(id))
                && (old[before].kind == new[after].kind || old[before].name == new[after].name)
            {
                self.pair(before, after);
            }
        }
    }

    fn by_name(&mut self, old: &ApolomTree, new: &ApolomTree) {
        let mut unmatched: HashMap<_, Vec<_>> = HashMap::default();
        for block in compared(new).filter(|block| self.to_old[block.index()].is_none()) {
            unmatched.entry((new.system_of(block), new[block].name.as_str())).or_default().push(block);
        }
        unmatched.values_mut().for_each(|blocks| blocks.reverse());
        for block in compared(old) {
            if let (None, Some(parent)) = (self.to_new[block.index()], self.to_new[old.system_of(block).index()])
                && let Some(twin) = unmatched.get_mut(&(parent, old[block].name.as_str())).and_then(Vec::pop)
            {
                self.pair(block, twin);
            }
        }
    }
}
