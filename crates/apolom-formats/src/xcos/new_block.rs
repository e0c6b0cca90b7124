//! Making a block to add to an Xcos diagram.

use apolom_model::{Block, Params, PortCounts, Rect};

use super::params::expression_name;

/// `exprs` are the answers to the block's dialog, in order.
pub fn new_block(kind: &str, name: &str, ports: PortCounts, bounds: Rect, exprs: &[&str]) -> Block {
    let mut params = Params::default();
    for (index, &text) in exprs.iter().enumerate() {
        params.push(expression_name(kind, index, exprs.len()), text);
    }
    Block { kind: kind.into(), name: name.into(), ports, bounds, params, ..Block::default() }
}
