//! Turning edits into splices. New values are written inline, so `dictionary.ser` never changes.

use std::collections::BTreeMap;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Change, Edit, Edits, Wire};

use super::cache::SAVED_VALUES;
use super::context::ContextScript;
use super::file::Xcos;
use super::sheet::Sheet;
use super::write_sheet::{IdIssuer, SheetEdits, SheetWriter};
use crate::package::PartChanges;
use crate::splice::Splice;

impl Xcos {
    /// `new` is `old` with the edits applied.
    pub fn splice(&self, old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> Result<PartChanges> {
        let mut splices = self.edit_context(old, new, edits)?;
        let mut ids = IdIssuer::after_those_in(&self.syntax);
        for (system, sheet_edits) in group_by_system(old, new, edits) {
            let sheet = Sheet::read(self.diagram(system)?)?;
            let writer = SheetWriter::new(&sheet, old.children(system), new, &mut ids);
            splices.extend(writer.apply(&sheet_edits)?);
        }
        let mut changes = PartChanges::default();
        for splice in splices {
            changes.splice(self.part, splice);
        }
        Ok(changes)
    }

    /// Adds the dumpers' function to the context script with the first dumper, and removes it with the last.
    fn edit_context(&self, old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> Result<Vec<Splice>> {
        let context = ContextScript::of(self.diagram(BlockId::ROOT)?);
        let has_dumpers = new.dumpers().next().is_some();
        let adds_dumper = new.dumpers().any(|dumper| !old.contains(dumper));
        match context.find_prologue() {
            Some(prologue) if !has_dumpers && !edits.list().is_empty() => Ok(context.cut(prologue)),
            None if adds_dumper => Ok(vec![context.insert_prologue()?]),
            Some(_) | None => Ok(Vec::new()),
        }
    }

    /// Whether `change` is an expected consequence of writing `edited`. There are two: a signal loses its name when the
    /// link that bears the name is cut, and [`SAVED_VALUES`] comes and goes with a block's expressions.
    pub fn is_side_effect(change: &Change, original: &ApolomTree, edited: &ApolomTree) -> bool {
        let is_cut =
            |wire: Wire| original[wire.to.block].dumper().is_none() && edited.source(wire.to) != Some(wire.from);
        matches!(change, Change::SignalName { blocks, .. } if original.wires_from(blocks.0).any(is_cut))
            || matches!(change, Change::Param { name, .. } if name == SAVED_VALUES)
    }
}

fn group_by_system(old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> BTreeMap<BlockId, SheetEdits> {
    let mut by_system = BTreeMap::<BlockId, SheetEdits>::new();
    for block in new.blocks().filter(|&block| !old.contains(block)) {
        by_system.entry(new.system_of(block)).or_default().added.push(block);
    }
    for edit in edits.list() {
        match *edit {
            Edit::AddBlock { .. } => {}
            Edit::RemoveBlock(block) => by_system.entry(old.system_of(block)).or_default().removed.push(block),
            Edit::Connect(wire) => by_system.entry(new.system_of(wire.to.block)).or_default().connected.push(wire),
            Edit::Disconnect(wire) => {
                by_system.entry(old.system_of(wire.to.block)).or_default().disconnected.push(wire)
            }
            Edit::SetParam { block, .. } => {
                by_system.entry(old.system_of(block)).or_default().changed.insert(block);
            }
        }
    }
    by_system
}
