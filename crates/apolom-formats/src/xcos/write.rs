//! Turning edits into splices. New values are written inline, so `dictionary.ser` never changes.

use std::collections::{BTreeMap, BTreeSet};

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId, Edit, Edits, Port, PortKind, Rect, Wire};
use foldhash::HashMap;

use super::Xcos;
use super::params::{ATTRIBUTES, expression_name};
use super::read::context_lines;
use super::recipes::{PROLOGUE, find_prologue};
use super::rewire::{End, Wiring};
use super::sheet::{Link, PORT_TAGS, Sheet, property, reference};
use crate::package::PartChanges;
use crate::syntax::{Item, Node, Replacement, Section, Value};

const ID_PREFIX: &str = "apolom:";
const SPLIT_SIZE: i32 = 7;
const SPLIT_DISTANCE: i32 = 14;

#[derive(Default)]
struct SystemEdits {
    added: Vec<BlockId>,
    removed: Vec<BlockId>,
    connected: Vec<Wire>,
    disconnected: Vec<Wire>,
    changed: BTreeSet<BlockId>,
}

impl Xcos {
    /// `new` is `old` with the edits applied.
    pub fn splice(&self, old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> Result<PartChanges> {
        let mut by_system = BTreeMap::<BlockId, SystemEdits>::new();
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
                    _ = by_system.entry(old.system_of(block)).or_default().changed.insert(block)
                }
            }
        }
        let mut replacements = self.edit_context(old, new, edits)?;
        let number = |node: Node| node.attribute("id")?.strip_prefix(ID_PREFIX)?.parse::<u32>().ok();
        let mut last_id = self.syntax.root().descendants().filter_map(number).max().map_or(0, u64::from);
        for (system, edits) in by_system {
            let sheet = Sheet::read(self.diagram(system)?)?;
            let cells = old.children(system).iter().copied().zip(0..).collect();
            let (wiring, ids) =
                (Wiring::of(&sheet), sheet.sockets.iter().map(|socket| socket.id.to_string()).enumerate().collect());
            let writer = SheetWriter {
                layer: sheet.layer().into(),
                sheet: &sheet,
                new,
                cells,
                wiring,
                ids,
                new_ports: HashMap::default(),
                last_id: &mut last_id,
                added: Vec::new(),
            };
            replacements.extend(writer.apply(&edits)?);
        }
        let mut changes = PartChanges::default();
        replacements.into_iter().for_each(|replacement| changes.replace(self.part, replacement));
        Ok(changes)
    }

    fn diagram(&self, system: BlockId) -> Result<Node<'_>> {
        let node = self
            .diagrams
            .get(&system)
            .ok_or_else(|| Diagnostic::error("an edit names a system that has no text in the file"))?;
        Ok(self.syntax.node(*node))
    }

    /// The context holds the dumpers' function for as long as the model has dumpers.
    fn edit_context(&self, old: &ApolomTree, new: &ApolomTree, edits: &Edits) -> Result<Vec<Replacement>> {
        let diagram = self.diagram(BlockId::ROOT)?;
        let (nodes, lines): (Vec<_>, Vec<_>) = context_lines(diagram).into_iter().unzip();
        let prologue: Vec<_> =
            PROLOGUE.lines().map(|line| Item::Section(Section::new("add").attribute("value", line))).collect();
        let adds_dumper = new.dumpers().any(|dumper| !old.contains(dumper));
        Ok(match (find_prologue(&lines), property(diagram, "context")) {
            (Some(ours), _) if new.dumpers().next().is_none() && !edits.list().is_empty() => {
                nodes[ours].iter().map(|line| line.cut()).collect()
            }
            (None, Some(context)) if adds_dumper && (!context.is("Array") || context.attribute("binary").is_some()) => {
                return Diagnostic::error("the context is stored in a form that Apolom cannot add to")
                    .help("save the model with Scilab 6 or later")
                    .into();
            }
            (None, Some(context)) if adds_dumper => match nodes.first() {
                Some(first) => vec![first.insert_before(&prologue)?],
                None => vec![context.insert_children(None, &prologue)?],
            },
            (None, None) if adds_dumper => {
                let context = Section::new("Array")
                    .attribute("as", "context")
                    .attribute("scilabClass", "String[]")
                    .with(prologue);
                vec![diagram.sections().next().unwrap_or(diagram).insert_before(&[Item::Section(context)])?]
            }
            _ => Vec::new(),
        })
    }
}

struct SheetWriter<'a, 'w> {
    sheet: &'w Sheet<'a>,
    new: &'w ApolomTree,
    layer: String,
    cells: HashMap<BlockId, usize>,
    wiring: Wiring,
    ids: HashMap<End, String>,
    new_ports: HashMap<Port, End>,
    last_id: &'w mut u64,
    added: Vec<Item<'a>>,
}

fn geometry<'a>(bounds: Rect) -> Item<'a> {
    let sizes = [("x", bounds.left), ("y", bounds.top), ("width", bounds.width()), ("height", bounds.height())];
    Item::Section(
        sizes.into_iter().fold(Section::new("mxGeometry").attribute("as", "geometry"), |section, (name, size)| {
            section.attribute(name, format!("{size}.0"))
        }),
    )
}

/// A copy of an element without some of its attributes and properties.
fn without<'a>(node: Node<'a>, names: &[&str]) -> Section<'a> {
    let attributes = node.attributes().into_iter().filter(|(name, _)| !names.contains(&&**name));
    let children = node.sections().filter(|child| child.attribute("as").is_none_or(|name| !names.contains(&&*name)));
    let attributes = attributes.map(|(name, value)| (name.into(), Value::Quoted(value.into()))).collect();
    Section { tag: node.tag(), attributes, items: children.map(Item::Copied).collect() }
}

impl<'a> SheetWriter<'a, '_> {
    fn apply(mut self, edits: &SystemEdits) -> Result<Vec<Replacement>> {
        let sheet = self.sheet;
        let mut gone: Vec<_> = edits.removed.iter().map(|block| self.cells[block]).collect();
        for wire in &edits.disconnected {
            self.wiring.cut(sheet, self.socket(wire.to)?);
        }
        gone.iter().flat_map(|&cell| &sheet.cells[cell].sockets).for_each(|&socket| self.wiring.cut(sheet, socket));
        edits.added.iter().for_each(|&block| self.add_block(block));
        for &Wire { from, to } in &edits.connected {
            let (place, side) = self.new[from.block].port_position(from);
            self.wiring.connect(self.socket(from)?, self.socket(to)?, place.moved(side.step(SPLIT_DISTANCE)));
        }
        self.add_splits();
        gone.extend(&self.wiring.spent_splits);
        let mut replacements = self.write_links(edits, &gone)?;
        for cell in gone.iter().map(|&cell| &sheet.cells[cell]) {
            let ports = cell.sockets.iter().map(|&socket| &sheet.sockets[socket]).filter(|socket| !socket.is_in_link);
            replacements.extend(
                ports
                    .map(|socket| socket.node)
                    .chain([cell.node])
                    .chain(sheet.labels.get(&cell.id).copied())
                    .map(Node::cut),
            );
        }
        for block in &edits.changed {
            let node = sheet.cells[self.cells[block]].node;
            let exprs = property(node, "exprs").ok_or_else(|| node.damaged("a block has no parameters to change"))?;
            replacements.push(exprs.replace(&self.expressions(*block))?);
        }
        if !self.added.is_empty() {
            replacements.push(sheet.root.insert_children(None, &self.added)?);
        }
        Ok(replacements)
    }

    fn socket(&self, port: Port) -> Result<End> {
        let is_it = |&&socket: &&End| {
            (self.sheet.sockets[socket].kind, self.sheet.sockets[socket].index) == (port.kind, port.index)
        };
        let found = self
            .new_ports
            .get(&port)
            .or_else(|| self.sheet.cells[*self.cells.get(&port.block)?].sockets.iter().find(is_it));
        Ok(*found.ok_or_else(|| Diagnostic::error(format!("cannot write a link to {}", self.new.describe(port))))?)
    }

    fn cell(&mut self, tag: &'static str, parent: Option<&str>) -> (Section<'a>, String) {
        *self.last_id += 1;
        let id = format!("{ID_PREFIX}{}", self.last_id);
        (Section::new(tag).attribute("id", &id).attribute("parent", parent.unwrap_or(&self.layer)), id)
    }

    fn add_port(&mut self, owner: &str, socket: End, kind: PortKind, index: u32) {
        let tag = PORT_TAGS.iter().find(|(_, own)| *own == kind).map_or("", |(tag, _)| tag);
        let (port, id) = self.cell(tag, Some(owner));
        self.added.push(Item::Section(port.attribute("ordering", index).attribute("style", tag)));
        self.ids.insert(socket, id);
    }

    fn expressions(&self, block: BlockId) -> Item<'a> {
        let block = &self.new[block];
        let named = |count: usize| {
            (0..count)
                .map(|index| block.params.get(&expression_name(&block.kind, index, count)))
                .collect::<Option<Vec<_>>>()
        };
        let values = (1..=block.params.iter().count()).rev().find_map(named).unwrap_or_default();
        let data = |(line, value)| {
            Item::Section(Section::new("data").attribute("line", line).attribute("column", 0).attribute("value", value))
        };
        let matrix = Section::new("ScilabString")
            .attribute("as", "exprs")
            .attribute("height", values.len())
            .attribute("width", 1);
        Item::Section(matrix.with(values.into_iter().enumerate().map(data)))
    }

    fn add_block(&mut self, id: BlockId) {
        let (block, (mut section, own)) = (&self.new[id], self.cell("BasicBlock", None));
        section = section.attribute("interfaceFunctionName", &block.kind);
        for (name, value) in ATTRIBUTES.iter().filter_map(|(name, _)| Some((name, block.params.get(name)?))) {
            section = section.attribute(name, value);
        }
        section = section.attribute("style", &block.kind).attribute("value", &block.name);
        self.added.push(Item::Section(section.with([self.expressions(id), geometry(block.bounds)])));
        for port in PORT_TAGS.iter().flat_map(|&(_, kind)| self.new.ports(id, kind)) {
            let socket = self.wiring.new_socket();
            self.add_port(&own, socket, port.kind, port.index);
            self.new_ports.insert(port, socket);
        }
    }

    fn add_splits(&mut self) {
        for (input, centre) in std::mem::take(&mut self.wiring.new_splits) {
            let (split, id) = self.cell("SplitBlock", None);
            let bounds = Rect::new(centre.x - SPLIT_SIZE / 2, centre.y - SPLIT_SIZE / 2, SPLIT_SIZE, SPLIT_SIZE);
            self.added.push(Item::Section(
                split
                    .attribute("interfaceFunctionName", "SPLIT_f")
                    .attribute("style", "SPLIT_f")
                    .with([geometry(bounds)]),
            ));
            self.add_port(&id, input, PortKind::In, 1);
            (1..=2).for_each(|index| self.add_port(&id, input + index as usize, PortKind::Out, index));
        }
    }

    fn write_links(&mut self, edits: &SystemEdits, gone: &[usize]) -> Result<Vec<Replacement>> {
        let (sheet, mut replacements) = (self.sheet, Vec::new());
        let events = edits.connected.iter().filter(|wire| wire.to.kind == PortKind::EventIn);
        let events = events.map(|wire| self.socket(wire.to)).collect::<Result<Vec<_>>>()?;
        for (index, ends) in std::mem::take(&mut self.wiring.links).into_iter().enumerate() {
            match (sheet.links.get(index), ends) {
                (Some(link), Some(ends)) if link.ends == ends => continue,
                (Some(link), Some(ends)) => replacements.push(self.move_link(link, ends[0])?),
                (Some(link), None) => {
                    let label = link.node.attribute("id").and_then(|id| sheet.labels.get(&id).copied());
                    replacements.extend([link.node].into_iter().chain(label).map(Node::cut));
                }
                (None, Some([Some(from), Some(to)])) => {
                    let (link, _) =
                        self.cell(if events.contains(&to) { "CommandControlLink" } else { "ExplicitLink" }, None);
                    self.added.push(Item::Section(
                        link.attribute("source", &self.ids[&from]).attribute("target", &self.ids[&to]),
                    ));
                }
                (None, _) => {}
            }
            // A port that only this link described must not go with the link's old text.
            let ends =
                sheet.links.get(index).into_iter().flat_map(|link| link.ends).flatten().map(|end| &sheet.sockets[end]);
            for socket in ends.filter(|socket| socket.is_in_link && !gone.contains(&socket.cell)) {
                let port = without(socket.node, &["as", "parent"]).attribute("parent", &sheet.cells[socket.cell].id);
                self.added.push(Item::Section(port));
            }
        }
        Ok(replacements)
    }

    fn move_link(&self, link: &Link<'a>, source: Option<End>) -> Result<Replacement> {
        let (moved, kept) = if link.is_reversed { ("target", "source") } else { ("source", "target") };
        let source = source.map(|source| self.ids[&source].as_str());
        if let Some(replacement) = source.and_then(|source| link.node.replace_attribute(moved, source)) {
            return Ok(replacement);
        }
        let ends = [(moved, source.map(Into::into)), (kept, reference(link.node, kept))];
        let bare = without(link.node, &["parent", "source", "target"]).attribute("parent", &self.layer);
        link.node.replace(&Item::Section(
            ends.into_iter()
                .filter_map(|(name, id)| Some((name, id?)))
                .fold(bare, |link, (name, id)| link.attribute(name, id)),
        ))
    }
}
