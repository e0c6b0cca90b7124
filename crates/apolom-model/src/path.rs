//! Block paths as users type them, and patterns over them.

use apolom_diag::closest;
use foldhash::HashMap;

use crate::{ApolomTree, BlockId, Role};

fn on_one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(['\n', '\r'], " ")
}

/// A name as it stands in a path.
pub fn escape_name(name: &str) -> String {
    on_one_line(name).replace('/', "//")
}

/// The names in a path. A doubled slash belongs to a name.
fn split(path: &str) -> Vec<String> {
    let marked = on_one_line(path).replace("//", "\n");
    marked.split('/').map(|name| name.replace('\n', "/")).collect()
}

pub struct PathIndex<'a> {
    tree: &'a ApolomTree,
    by_path: HashMap<String, Vec<BlockId>>,
}

impl<'a> PathIndex<'a> {
    pub fn new(tree: &'a ApolomTree) -> Self {
        let mut paths = vec![String::new(); tree.id_bound()];
        let mut by_path: HashMap<_, Vec<_>> = HashMap::default();
        for block in tree.blocks().filter(|&block| tree[block].role != Role::Junction) {
            let (parent, name) = (tree.system_of(block), escape_name(&tree[block].name));
            let path = if parent == BlockId::ROOT { name } else { format!("{}/{name}", paths[parent.index()]) };
            if !tree.children(block).is_empty() {
                paths[block.index()] = path.clone();
            }
            by_path.entry(path).or_default().push(block);
        }
        Self { tree, by_path }
    }

    /// Every block that `path` can mean. The model's name in front is dropped only if the path means nothing as it is.
    pub fn find(&self, typed: &str) -> Vec<BlockId> {
        let path = on_one_line(typed);
        let below_model = path.strip_prefix(self.tree.name()).and_then(|rest| rest.strip_prefix('/'));
        let readings = [Some(path.as_str()), below_model].into_iter().flatten();
        let mut found = readings.filter_map(|reading| self.by_path.get(reading)).next().cloned().unwrap_or_default();
        // Of names that differ only in a line break, the one that was typed wins.
        let is_exact = |block: &BlockId| typed.ends_with(&*self.tree[*block].name.replace('/', "//"));
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found
    }

    fn names_below_model(&self, path: &str) -> Vec<String> {
        let mut names = split(path.trim_start_matches('/'));
        if names.len() > 1 && names[0] == self.tree.name() && !self.by_path.contains_key(self.tree.name()) {
            names.remove(0);
        }
        names
    }

    /// The last block on `path` that exists.
    pub fn deepest_on(&self, path: &str) -> BlockId {
        let mut block = BlockId::ROOT;
        for name in self.names_below_model(path) {
            match self.tree.children(block).iter().find(|&&child| on_one_line(&self.tree[child].name) == name) {
                Some(&child) => block = child,
                None => break,
            }
        }
        block
    }

    /// The block that a mistyped or outdated path most likely meant.
    pub fn nearest(&self, path: &str) -> Option<BlockId> {
        let tree = self.tree;
        let among = |blocks: &[BlockId], typed: &str| {
            let names: Vec<_> = blocks.iter().map(|&block| on_one_line(&tree[block].name)).collect();
            let found = closest(typed, names.iter().map(String::as_str))?;
            Some(blocks[names.iter().position(|name| name == found)?])
        };
        let names = self.names_below_model(&path.replace('\\', "/"));
        let last = names.last()?;
        let everywhere = || tree.blocks().find(|&block| on_one_line(&tree[block].name).eq_ignore_ascii_case(last));
        names.iter().try_fold(BlockId::ROOT, |block, name| among(tree.children(block), name)).or_else(everywhere)
    }
}

/// A path in which `*` stands for part of a name, `?` for one character and `**` for any number of levels.
#[derive(Debug, Clone)]
pub struct PathPattern(Vec<Vec<char>>);

const ANY_DEPTH: [char; 2] = ['*', '*'];

impl PathPattern {
    pub fn new(pattern: &str) -> Self {
        Self(split(pattern).iter().map(|name| name.chars().collect()).collect())
    }

    /// The blocks that match, in the order of the tree.
    pub fn matches(&self, tree: &ApolomTree) -> Vec<BlockId> {
        let found = self.matches_after(0, tree);
        let starts_with_model = self.0.len() > 1 && self.0[0].iter().copied().eq(tree.name().chars());
        if found.is_empty() && starts_with_model { self.matches_after(1, tree) } else { found }
    }

    fn matches_after(&self, skipped: usize, tree: &ApolomTree) -> Vec<BlockId> {
        // For each block, how many segments its path can have used up.
        let mut used = vec![Vec::new(); tree.id_bound()];
        used[0].push(skipped);
        let mut found = Vec::new();
        for block in tree.blocks().filter(|&block| tree[block].role != Role::Junction) {
            let after = self.advance(&used[tree.system_of(block).index()], &tree[block].name);
            if after.contains(&self.0.len()) {
                found.push(block);
            }
            used[block.index()] = after;
        }
        found
    }

    fn advance(&self, used: &[usize], name: &str) -> Vec<usize> {
        let mut after = Vec::new();
        for &start in used {
            for (index, segment) in self.0.iter().enumerate().skip(start) {
                if segment[..] == ANY_DEPTH {
                    after.extend([index, index + 1]);
                    continue;
                }
                if name_matches(segment, &on_one_line(name).chars().collect::<Vec<_>>()) {
                    after.push(index + 1);
                }
                break;
            }
        }
        after.sort_unstable();
        after.dedup();
        after
    }
}

fn name_matches(pattern: &[char], name: &[char]) -> bool {
    let (mut at, mut read, mut last_star) = (0, 0, None);
    while read < name.len() {
        match (pattern.get(at), last_star) {
            (Some('*'), _) => (last_star, at) = (Some((at, read)), at + 1),
            (Some(&wanted), _) if wanted == '?' || wanted == name[read] => (at, read) = (at + 1, read + 1),
            (_, Some((star, from))) => (last_star, at, read) = (Some((star, from + 1)), star + 1, from + 1),
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|&c| c == '*')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Block;

    fn tree() -> ApolomTree {
        let mut tree = ApolomTree::new("car");
        let mut add = |parent, name: &str| tree.add(parent, Block { name: name.into(), ..Block::default() });
        let plant = add(BlockId::ROOT, "Plant");
        let engine = add(plant, "Engine\nCore");
        add(engine, "rad/s");
        add(plant, "Speed");
        tree
    }

    #[test]
    fn paths_take_slashes_line_breaks_and_the_model_name() {
        let tree = tree();
        let index = PathIndex::new(&tree);
        for path in ["Plant/Engine Core/rad//s", "car/Plant/Engine\nCore/rad//s"] {
            assert_eq!(index.find(path), [BlockId(3)]);
        }
        assert_eq!(index.find("Plant/Engine Core/rad/s"), []);
        assert_eq!(index.nearest("plant/Sped"), Some(BlockId(4)));
        assert_eq!(index.nearest("Speed"), Some(BlockId(4)));
    }

    #[test]
    fn patterns_match_by_level() {
        let tree = tree();
        let matches = |pattern| PathPattern::new(pattern).matches(&tree).iter().map(|b| b.0).collect::<Vec<_>>();
        assert_eq!(matches("**"), [1, 2, 3, 4]);
        assert_eq!(matches("*"), [1]);
        assert_eq!(matches("car/Plant/**"), [2, 3, 4]);
        assert_eq!(matches("**/Plant"), [1]);
        assert_eq!(matches("**/*//?"), [3]);
        assert_eq!(matches("Plant/*e*e*"), [2, 4]);
    }
}
