//! Telling a model's design from what Apolom added to it.

use apolom_model::{ApolomTree, BlockId, Edits, PortKind, Role};

/// Whether a block is ours, and still nothing but a sink or a clock. Anything more is the user's design.
pub fn is_added(tree: &ApolomTree, block: BlockId) -> bool {
    match tree[block].role {
        Role::Dumper(_) => {
            let is_part = |&part: &BlockId| {
                let is_converter = tree[part].role == Role::Elementwise && tree[part].name == "To double";
                is_converter
                    || matches!(tree[part].role, Role::Input { port: 1, .. })
                    || tree[part].traits.data_file.is_some()
            };
            let inside = tree.children(block);
            tree.wires_from(block).next().is_none()
                && tree.wires_into(block).all(|wire| wire.to.kind == PortKind::In && wire.to.index == 1)
                && inside.len() <= 3
                && inside.iter().filter(|&&part| tree[part].traits.data_file.is_some()).count() <= 1
                && inside.iter().all(is_part)
        }
        Role::SamplingClock(_) => {
            tree.wires_from(block).chain(tree.wires_into(block)).all(|wire| wire.from.block == wire.to.block)
        }
        _ => false,
    }
}

pub fn added_blocks(tree: &ApolomTree) -> impl Iterator<Item = BlockId> {
    tree.blocks().filter(|&block| is_added(tree, block))
}

/// The edits that leave only the design.
pub fn stripping(tree: &ApolomTree) -> Edits {
    let mut edits = Edits::new(tree);
    added_blocks(tree).for_each(|block| edits.remove_block(block));
    edits
}
