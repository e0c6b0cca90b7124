//! Handing out SIDs to new blocks.
//!
//! A plain SID counts in the root system. `504:778` counts in a scope that subsystem 504 opens, with a watermark of
//! its own. Annotations draw from the same counters, and a watermark can be below the largest SID in use.

use std::collections::BTreeMap;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Text};
use foldhash::HashMap;

use super::Simulink;
use crate::package::PartChanges;

const WATERMARK: &str = "SIDHighWatermark";

fn split(sid: &str) -> (&str, Option<u64>) {
    let (prefix, number) = sid.split_at(sid.rfind(':').map_or(0, |colon| colon + 1));
    (prefix, number.parse().ok())
}

pub(super) struct Sids<'a> {
    file: &'a Simulink,
    tree: &'a ApolomTree,
    largest: HashMap<Text, u64>,
    /// The last number handed out, by prefix, and the system whose watermark must follow it.
    issued: BTreeMap<Text, (BlockId, u64)>,
}

impl<'a> Sids<'a> {
    pub fn new(file: &'a Simulink, tree: &'a ApolomTree) -> Self {
        let mut largest = HashMap::<Text, u64>::default();
        let mut note = |sid: &str| {
            if let (prefix, Some(number)) = split(sid) {
                let known = largest.entry(prefix.into()).or_default();
                *known = number.max(*known);
            }
        };
        tree.blocks().filter_map(|block| tree[block].id.as_deref()).for_each(&mut note);
        for system in file.origins.iter().filter_map(|origin| file.parts.get(Some(origin.system?)).ok()) {
            let others = system.node.sections().filter(|section| !section.is("Block") && !section.is("Line"));
            others.filter_map(|section| section.get("SID")).for_each(|sid| note(&sid));
        }
        Self { file, tree, largest, issued: BTreeMap::new() }
    }

    /// The next SID in the scope of an existing system's blocks. A file without SIDs gets none.
    pub fn next(&mut self, system: BlockId) -> Result<Option<Text>> {
        let tree = self.tree;
        let Some(neighbour) =
            tree.children(system).first().or(Some(&system)).and_then(|&block| tree[block].id.as_deref())
        else {
            return Ok(None);
        };
        let prefix = split(neighbour).0;
        if !self.issued.contains_key(prefix) {
            let opens_scope =
                |&block: &BlockId| tree[block].id.as_deref() == prefix.strip_suffix(':') && !prefix.is_empty();
            let has_watermark =
                |&block: &BlockId| self.file.system_text(block).is_ok_and(|text| text.node.param(WATERMARK).is_some());
            let upwards = || [system].into_iter().chain(tree.ancestors(system));
            let scope =
                upwards().find(opens_scope).or_else(|| upwards().filter(|_| !prefix.is_empty()).find(has_watermark));
            let scope = scope.unwrap_or(BlockId::ROOT);
            let watermark = self.file.system_text(scope)?.node.param(WATERMARK).and_then(|mark| mark.parse().ok());
            let start = watermark.max(self.largest.get(prefix).copied()).unwrap_or(0);
            self.issued.insert(prefix.into(), (scope, start));
        }
        Ok(self.issued.get_mut(prefix).map(|(_, last)| {
            *last = last.saturating_add(1);
            format!("{prefix}{last}").into()
        }))
    }

    pub fn raise_watermarks(self, changes: &mut PartChanges) -> Result<()> {
        let mut highest = BTreeMap::new();
        for &(scope, last) in self.issued.values() {
            highest.entry(scope).and_modify(|known: &mut u64| *known = last.max(*known)).or_insert(last);
        }
        for (scope, last) in highest {
            let system = self.file.system_text(scope)?;
            if let Some(watermark) = system.node.param_node(WATERMARK) {
                changes.replace(system.part, watermark.replace_value(&last.to_string())?);
            }
        }
        Ok(())
    }
}
