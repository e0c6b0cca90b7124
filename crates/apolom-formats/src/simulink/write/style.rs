//! How the file that is being edited writes things, for new text to imitate.

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId};

use crate::package::Package;
use crate::simulink::file::Simulink;
use crate::simulink::parts::SYSTEMS_FOLDER;
use crate::simulink::ports::Linking;
use crate::simulink::release::Release;
use crate::syntax::{Node, Notation};

#[derive(Clone, Copy)]
pub struct Style {
    pub notation: Notation,
    pub linking: Linking,
    /// Each system is a part of its own.
    pub is_split: bool,
    pub quotes_sids: bool,
    pub blocks_have_z_order: bool,
    pub lines_have_z_order: bool,
    /// A `PortCounts` element stands in place of the `Ports` parameter.
    pub has_port_counts_element: bool,
}

impl Style {
    /// Follows the first example in the file, or else what its release does.
    pub fn of(file: &Simulink, package: &Package, tree: &ApolomTree) -> Result<Self> {
        let root = file.system_text(BlockId::ROOT)?;
        let blocks = || tree.blocks().filter_map(|block| Some(file.block_text(block).ok()?.node));
        let first_sid = blocks().next().and_then(|block| block.param_node("SID"));
        let first_counts = blocks().find_map(|block| block.first("PortCounts").or_else(|| block.param_node("Ports")));
        let first_line = root.node.descendants().find(|node| node.is("Line"));
        Ok(Self {
            notation: root.node.syntax.notation,
            linking: linking(root.node),
            is_split: package.parts[root.part].name.starts_with(SYSTEMS_FOLDER),
            quotes_sids: first_sid.is_none_or(|sid| sid.raw_body().starts_with(b"\"")),
            blocks_have_z_order: tree.blocks().any(|block| tree[block].params.get("ZOrder").is_some()),
            lines_have_z_order: match first_line {
                Some(line) => line.param("ZOrder").is_some(),
                None => file.release >= Release::R2013B,
            },
            has_port_counts_element: match first_counts {
                Some(counts) => !counts.is_param(),
                None => file.release >= Release::R2022B,
            },
        })
    }
}

fn linking(root_system: Node) -> Linking {
    for line in root_system.descendants().filter(|node| node.is("Line")) {
        if line.param_node("Src").is_some() {
            return Linking::BySid;
        }
        if line.param_node("SrcBlock").is_some() {
            return Linking::ByName;
        }
    }
    if root_system.is_xml() { Linking::BySid } else { Linking::ByName }
}
