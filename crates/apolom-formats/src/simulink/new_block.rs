//! Making a block to add to a Simulink model.

use apolom_model::{Block, PortCounts, Rect};

pub fn new_block(kind: &str, name: &str, ports: PortCounts, bounds: Rect, params: &[(&str, &str)]) -> Block {
    let params = params.iter().copied().collect();
    Block { kind: kind.into(), name: name.into(), ports, bounds, params, ..Block::default() }
}
