//! Turning edits into splices: blocks and parameters here, lines and package parts in the modules beside.

use std::collections::{BTreeMap, BTreeSet};

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId, Edit, Edits, PortKind, Text, Wire};
use foldhash::HashMap;

use super::sids::Sids;
use super::write_parts::SystemParts;
use super::{Located, Release, SYSTEMS_FOLDER, Simulink};
use crate::package::{Package, PartChanges};
use crate::syntax::{Item, Node, Notation, Section, Value};

/// The window that a new subsystem opens in.
const WINDOW: &str = "[200, 200, 700, 500]";

/// The edits that fall in one system.
#[derive(Default)]
pub(super) struct SystemEdits {
    added: Vec<BlockId>,
    pub connected: Vec<Wire>,
    pub disconnected: BTreeSet<Wire>,
    pub removed: BTreeSet<BlockId>,
}

/// How the file that is being edited writes things.
#[derive(Clone, Copy)]
pub(super) struct Style {
    is_xml: bool,
    /// The first `.slx` files still named blocks in their lines.
    pub links_by_sid: bool,
    is_split: bool,
    quotes_sids: bool,
    orders_blocks: bool,
    pub orders_lines: bool,
    has_port_counts_element: bool,
    release: Release,
}

pub(super) struct Writer<'a> {
    pub file: &'a Simulink,
    pub old: &'a ApolomTree,
    pub new: &'a ApolomTree,
    pub style: Style,
    pub changes: PartChanges,
    pub sids: HashMap<BlockId, Text>,
    by_system: BTreeMap<BlockId, SystemEdits>,
    parts: SystemParts<'a>,
}

impl Simulink {
    /// `new` is `old` with the edits applied.
    pub fn splice(&self, package: &Package, old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> Result<PartChanges> {
        let mut writer = Writer {
            file: self,
            old,
            new,
            style: self.style(package, old)?,
            changes: PartChanges::default(),
            sids: HashMap::default(),
            by_system: BTreeMap::new(),
            parts: SystemParts::new(package, self.release),
        };
        writer.sort(edits)?;
        for system in writer.by_system.keys().copied().filter(|&system| old.contains(system)).collect::<Vec<_>>() {
            writer.edit_system(system)?;
        }
        writer.parts.finish(&mut writer.changes)?;
        Ok(writer.changes)
    }

    fn style(&self, package: &Package, tree: &ApolomTree) -> Result<Style> {
        let root = self.system_text(BlockId::ROOT)?;
        let blocks = || tree.blocks().filter_map(|block| Some(self.block_text(block).ok()?.node));
        let counted = blocks().find_map(|block| block.first("PortCounts").or_else(|| block.param_node("Ports")));
        let first_line = root.node.descendants().find(|node| node.is("Line"));
        let is_xml = root.node.syntax.notation == Notation::Xml;
        let mut lines = root.node.descendants().filter(|node| node.is("Line"));
        let first_source = lines.find_map(|line| line.param_node("Src").or_else(|| line.param_node("SrcBlock")));
        Ok(Style {
            is_xml,
            links_by_sid: first_source.map_or(is_xml, |source| source.key() == "Src"),
            is_split: package.parts[root.part].name.starts_with(SYSTEMS_FOLDER),
            quotes_sids: blocks()
                .next()
                .and_then(|block| block.param_node("SID"))
                .is_none_or(|sid| sid.raw_body().starts_with(b"\"")),
            orders_blocks: tree.blocks().any(|block| tree[block].params.get("ZOrder").is_some()),
            orders_lines: first_line.map_or(self.release >= Release::R2013B, |line| line.param("ZOrder").is_some()),
            has_port_counts_element: counted.map_or(self.release >= Release::R2022B, |node| !node.is_param()),
            release: self.release,
        })
    }
}

impl<'a> Writer<'a> {
    /// Writes the edits that stand alone, and files the others under their system.
    fn sort(&mut self, edits: &Edits) -> Result<()> {
        let (old, new) = (self.old, self.new);
        let mut sids = Sids::new(self.file, old);
        for block in new.blocks().filter(|&block| !old.contains(block)) {
            let host = new.ancestors(block).find(|&system| old.contains(system)).unwrap_or(BlockId::ROOT);
            self.sids.extend(sids.next(host)?.map(|sid| (block, sid)));
            self.by_system.entry(new.system_of(block)).or_default().added.push(block);
        }
        sids.raise_watermarks(&mut self.changes)?;
        for edit in edits.list() {
            match edit {
                Edit::AddBlock { .. } => {}
                Edit::Connect(wire) => {
                    self.by_system.entry(new.system_of(wire.to.block)).or_default().connected.push(*wire)
                }
                Edit::Disconnect(wire) => {
                    self.by_system.entry(old.system_of(wire.to.block)).or_default().disconnected.insert(*wire);
                }
                Edit::RemoveBlock(block) => self.remove_block(*block)?,
                Edit::SetParam { block, name, value } => self.set_param(*block, name, value)?,
            }
        }
        Ok(())
    }

    fn remove_block(&mut self, block: BlockId) -> Result<()> {
        let text = self.file.block_text(block)?;
        self.changes.replace(text.part, text.node.cut());
        self.by_system.entry(self.old.system_of(block)).or_default().removed.insert(block);
        let mut inside = vec![block];
        while let Some(block) = inside.pop() {
            inside.extend(self.old.children(block));
            if let (true, Ok(system)) = (self.style.is_split, self.file.system_text(block)) {
                self.parts.remove(self.file.block_text(block)?.part, system.part, &mut self.changes);
            }
        }
        Ok(())
    }

    fn set_param(&mut self, block: BlockId, name: &str, value: &str) -> Result<()> {
        let Located { part, node } = self.file.block_text(block)?;
        // A library link keeps its values apart from those that every block has.
        let holder = node.first("InstanceData").filter(|_| node.param_node(name).is_none()).unwrap_or(node);
        let replacement = match holder.param_node(name) {
            Some(param) => param.replace_value(value)?,
            None => holder
                .insert_children(holder.children().filter(|child| child.is_param()).last(), &[param(name, value)])?,
        };
        self.changes.replace(part, replacement);
        Ok(())
    }

    fn edit_system(&mut self, system: BlockId) -> Result<()> {
        let edits = self.by_system.remove(&system).unwrap_or_default();
        let text = self.file.system_text(system)?;
        let order_of = |&block: &BlockId| self.old[block].params.get("ZOrder")?.parse::<i32>().ok();
        let top = self.old.children(system).iter().filter_map(order_of).max().unwrap_or(0).max(0);
        let mut blocks = Vec::new();
        for (&block, order) in edits.added.iter().zip(i64::from(top) + 1..) {
            blocks.push(Item::Section(self.block(block, order, text, &self.parts.name_of(text.part))?));
        }
        let lines = self.edit_lines(system, text, &edits)?;
        // Blocks come before lines, and lines before annotations.
        let last = |wanted: &dyn Fn(Node) -> bool| text.node.children().filter(|&child| wanted(child)).last();
        let last_block = last(&|child| child.is("Block")).or_else(|| last(&|child| child.is_param()));
        if !blocks.is_empty() {
            self.changes.replace(text.part, text.node.insert_children(last_block, &blocks)?);
        }
        if !lines.is_empty() {
            self.changes
                .replace(text.part, text.node.insert_children(last(&|child| child.is("Line")).or(last_block), &lines)?);
        }
        Ok(())
    }

    /// A new block. `host` is the existing system that it ends up in, and `part` the part that it is written to.
    fn block(&mut self, id: BlockId, order: i64, host: Located<'a>, part: &str) -> Result<Section<'a>> {
        let (block, style) = (&self.new[id], self.style);
        let mut section = Section::new("Block");
        section.attributes.push(("BlockType".into(), Value::Bare(block.kind.to_string())));
        section = section.attribute("Name", &block.name);
        if let Some(sid) = self.sids.get(&id).map(Text::to_string) {
            section
                .attributes
                .push(("SID".into(), if style.quotes_sids { Value::Quoted(sid) } else { Value::Bare(sid) }));
        }
        let counts = [PortKind::In, PortKind::Out].map(|kind| block.ports.get(kind));
        let is_counted = match block.kind.as_str() {
            "SubSystem" | "Sum" | "TransportDelay" => true,
            "ToFile" => style.release >= Release::R2010B,
            _ => false,
        };
        section.items.extend(is_counted.then(|| port_counts(counts, style)));
        let bounds = block.bounds;
        let position = format!("[{}, {}, {}, {}]", bounds.left, bounds.top, bounds.right, bounds.bottom);
        section.items.push(Item::bare("Position", position));
        section.items.extend(style.orders_blocks.then(|| Item::bare("ZOrder", order)));
        section.items.extend(block.params.iter().map(|(name, value)| param(name, value)));
        if block.kind == "SubSystem" {
            section.items.push(Item::Section(self.system(id, host, part)?));
        }
        Ok(section)
    }

    fn system(&mut self, owner: BlockId, host: Located<'a>, parent_part: &str) -> Result<Section<'a>> {
        let edits = self.by_system.remove(&owner).unwrap_or_default();
        let reference = self.sids.get(&owner).map(|sid| format!("system_{}", sid.replace(':', "_")));
        let mut system = Section::new("System");
        if !self.style.is_xml {
            system.items.push(Item::quoted("Name", &self.new[owner].name));
        }
        system.items.push(Item::bare("Location", WINDOW));
        for (&block, order) in edits.added.iter().zip(1..) {
            system.items.push(Item::Section(self.block(
                block,
                order,
                host,
                reference.as_deref().unwrap_or_default(),
            )?));
        }
        system.items.extend(self.new_lines(&edits.connected, &mut 0)?);
        if !self.style.is_split {
            return Ok(system);
        }
        let reference =
            reference.ok_or_else(|| Diagnostic::error("the model has parts but no SIDs to name new ones by"))?;
        self.parts.add(parent_part, &reference, &system, host.node.syntax, &mut self.changes)?;
        Ok(Section::new("System").attribute("Ref", reference))
    }
}

fn port_counts<'a>([inputs, outputs]: [u32; 2], style: Style) -> Item<'a> {
    if style.has_port_counts_element {
        let counts = [("in", inputs), ("out", outputs)].into_iter().filter(|&(_, count)| count > 0);
        return Item::Section(
            counts.fold(Section::new("PortCounts"), |section, (side, count)| section.attribute(side, count)),
        );
    }
    Item::bare("Ports", if outputs == 0 { format!("[{inputs}]") } else { format!("[{inputs}, {outputs}]") })
}

/// Classic files quote every value of a block but its switches.
fn param<'a>(name: &str, value: &str) -> Item<'a> {
    if matches!(value, "on" | "off") { Item::bare(name, value) } else { Item::quoted(name, value) }
}
