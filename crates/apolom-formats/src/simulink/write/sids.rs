//! Handing out SIDs to new blocks.
//!
//! A plain SID counts in the root system. `504:778` counts in a scope that subsystem 504 opens, with a watermark of
//! its own. Annotations draw from the same counters, and a watermark can be below the largest SID in use.

use std::collections::BTreeMap;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Text};
use foldhash::HashMap;

use crate::package::PartChanges;
use crate::simulink::file::Simulink;

const WATERMARK: &str = "SIDHighWatermark";

/// The prefix of a SID, such as `504:` or nothing, and its number.
fn split(sid: &str) -> (&str, Option<u64>) {
    let (prefix, number) = sid.split_at(sid.rfind(':').map_or(0, |colon| colon + 1));
    (prefix, number.parse().ok())
}

/// Counts the new SIDs of one prefix.
struct Counter {
    /// The system whose watermark must be raised to `last`.
    scope: BlockId,
    last: u64,
}

pub struct SidIssuer<'a> {
    file: &'a Simulink,
    tree: &'a ApolomTree,
    /// The largest number in the file, by prefix.
    largest: HashMap<Text, u64>,
    counters: BTreeMap<Text, Counter>,
}

impl<'a> SidIssuer<'a> {
    pub fn new(file: &'a Simulink, tree: &'a ApolomTree) -> Self {
        let mut issuer = Self { file, tree, largest: HashMap::default(), counters: BTreeMap::new() };
        for sid in tree.blocks().filter_map(|block| tree[block].id.as_deref()) {
            issuer.mark_used(sid);
        }
        for system in file.system_texts() {
            let annotations = system.node.sections().filter(|section| !section.is("Block") && !section.is("Line"));
            for sid in annotations.filter_map(|annotation| annotation.attribute_or_param("SID")) {
                issuer.mark_used(&sid);
            }
        }
        issuer
    }

    fn mark_used(&mut self, sid: &str) {
        if let (prefix, Some(number)) = split(sid) {
            let largest = self.largest.entry(prefix.into()).or_default();
            *largest = number.max(*largest);
        }
    }

    /// The next SID in the scope of an existing system's blocks. `None` if the file has no SIDs.
    pub fn issue(&mut self, system: BlockId) -> Result<Option<Text>> {
        let neighbour = self.tree.children(system).first().copied().unwrap_or(system);
        let Some(neighbour_sid) = self.tree[neighbour].id.as_deref() else { return Ok(None) };
        let (prefix, _) = split(neighbour_sid);
        let mut counter = match self.counters.remove(prefix) {
            Some(counter) => counter,
            None => self.start_counter(prefix, system)?,
        };
        counter.last = counter.last.saturating_add(1);
        let sid = format!("{prefix}{}", counter.last);
        self.counters.insert(prefix.into(), counter);
        Ok(Some(sid.into()))
    }

    fn start_counter(&self, prefix: &str, system: BlockId) -> Result<Counter> {
        let scope = self.scope_of(prefix, system);
        let watermark = self.file.system_text(scope)?.node.param(WATERMARK).and_then(|mark| mark.parse().ok());
        let largest = self.largest.get(prefix).copied();
        Ok(Counter { scope, last: watermark.unwrap_or(0).max(largest.unwrap_or(0)) })
    }

    /// The subsystem around `system` that the prefix names, or else the nearest that has a watermark.
    fn scope_of(&self, prefix: &str, system: BlockId) -> BlockId {
        let Some(scope_sid) = prefix.strip_suffix(':') else { return BlockId::ROOT };
        let is_named = |&block: &BlockId| self.tree[block].id.as_deref() == Some(scope_sid);
        let has_watermark =
            |&block: &BlockId| self.file.system_text(block).is_ok_and(|text| text.node.param(WATERMARK).is_some());
        let upwards = || [system].into_iter().chain(self.tree.ancestors(system));
        upwards().find(is_named).or_else(|| upwards().find(has_watermark)).unwrap_or(BlockId::ROOT)
    }

    pub fn raise_watermarks(self, changes: &mut PartChanges) -> Result<()> {
        let mut highest_by_scope = BTreeMap::<BlockId, u64>::new();
        for counter in self.counters.values() {
            let highest = highest_by_scope.entry(counter.scope).or_default();
            *highest = counter.last.max(*highest);
        }
        for (scope, highest) in highest_by_scope {
            let system = self.file.system_text(scope)?;
            if let Some(watermark) = system.node.param_node(WATERMARK) {
                changes.splice(system.part, watermark.replace_value(&highest.to_string())?);
            }
        }
        Ok(())
    }
}
