//! Writing the edits that fall in one sheet.

use std::collections::BTreeSet;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, Block, BlockId, Port, PortKind, Rect, Wire};
use foldhash::HashMap;

use super::params::{self, ATTRIBUTES};
use super::rewire::{NewSplit, Wiring};
use super::sheet::{Cell, Link, LinkEnds, PORT_TAGS, Sheet, property, reference};
use crate::splice::Splice;
use crate::syntax::{Item, Node, Section, Syntax};

const ID_PREFIX: &str = "apolom:";
const SPLIT_SIZE: i32 = 7;
/// How far a new split is from the output that feeds it.
const SPLIT_DISTANCE: i32 = 14;

#[derive(Default)]
pub struct SheetEdits {
    pub added: Vec<BlockId>,
    pub removed: Vec<BlockId>,
    pub connected: Vec<Wire>,
    pub disconnected: Vec<Wire>,
    /// The blocks with a changed parameter.
    pub changed: BTreeSet<BlockId>,
}

/// Hands out ids for new elements, across all the sheets of a file.
pub struct IdIssuer {
    last: u64,
}

impl IdIssuer {
    pub fn after_those_in(syntax: &Syntax) -> Self {
        let number = |node: Node| node.attribute("id")?.strip_prefix(ID_PREFIX)?.parse::<u32>().ok();
        Self { last: syntax.root().descendants().filter_map(number).max().map_or(0, u64::from) }
    }

    fn issue(&mut self) -> String {
        self.last += 1;
        format!("{ID_PREFIX}{}", self.last)
    }
}

pub struct SheetWriter<'a, 'w> {
    sheet: &'w Sheet<'a>,
    edited_tree: &'w ApolomTree,
    ids: &'w mut IdIssuer,
    /// The id that new blocks and links name as their parent.
    layer: String,
    cell_by_block: HashMap<BlockId, usize>,
    wiring: Wiring,
    id_by_socket: HashMap<usize, String>,
    new_sockets: HashMap<Port, usize>,
    splices: Vec<Splice>,
    /// The elements that go at the end of the sheet.
    appended: Vec<Item<'a>>,
}

impl<'a, 'w> SheetWriter<'a, 'w> {
    /// `blocks` has the block of each cell of the sheet.
    pub fn new(sheet: &'w Sheet<'a>, blocks: &[BlockId], edited_tree: &'w ApolomTree, ids: &'w mut IdIssuer) -> Self {
        Self {
            sheet,
            edited_tree,
            ids,
            layer: sheet.layer().into(),
            cell_by_block: blocks.iter().copied().zip(0..).collect(),
            wiring: Wiring::of(sheet),
            id_by_socket: sheet.sockets.iter().map(|socket| socket.id.to_string()).enumerate().collect(),
            new_sockets: HashMap::default(),
            splices: Vec::new(),
            appended: Vec::new(),
        }
    }

    pub fn apply(mut self, edits: &SheetEdits) -> Result<Vec<Splice>> {
        let sheet = self.sheet;
        let mut removed_cells: Vec<_> = edits.removed.iter().map(|block| self.cell_by_block[block]).collect();
        self.cut_links(&edits.disconnected, &removed_cells)?;
        for &block in &edits.added {
            self.add_block(block);
        }
        for &wire in &edits.connected {
            self.connect(wire)?;
        }
        for split in std::mem::take(&mut self.wiring.new_splits) {
            self.add_split(split);
        }
        removed_cells.extend(&self.wiring.needless_splits);
        self.write_links(&edits.connected, &removed_cells)?;
        for &cell in &removed_cells {
            self.remove_cell(&sheet.cells[cell]);
        }
        for &block in &edits.changed {
            self.rewrite_expressions(block)?;
        }
        if !self.appended.is_empty() {
            self.splices.push(sheet.root.insert_children(None, &self.appended)?);
        }
        Ok(self.splices)
    }

    fn cut_links(&mut self, wires: &[Wire], removed_cells: &[usize]) -> Result<()> {
        for wire in wires {
            self.wiring.cut(self.sheet, self.socket(wire.to)?);
        }
        for &cell in removed_cells {
            for &socket in &self.sheet.cells[cell].sockets {
                self.wiring.cut(self.sheet, socket);
            }
        }
        Ok(())
    }

    fn connect(&mut self, Wire { from, to }: Wire) -> Result<()> {
        let (position, side) = self.edited_tree[from.block].port_position(from);
        let fork = position.moved(side.step(SPLIT_DISTANCE));
        self.wiring.connect(self.socket(from)?, self.socket(to)?, fork);
        Ok(())
    }

    fn socket(&self, port: Port) -> Result<usize> {
        match self.new_sockets.get(&port).copied().or_else(|| self.existing_socket(port)) {
            Some(socket) => Ok(socket),
            None => Diagnostic::error(format!("cannot write a link to {}", self.edited_tree.describe(port))).into(),
        }
    }

    fn existing_socket(&self, port: Port) -> Option<usize> {
        let cell = &self.sheet.cells[*self.cell_by_block.get(&port.block)?];
        cell.sockets.iter().copied().find(|&socket| {
            let socket = &self.sheet.sockets[socket];
            socket.kind == port.kind && socket.index == port.index
        })
    }

    fn remove_cell(&mut self, cell: &Cell) {
        for socket in self.sheet.sockets_of(cell).filter(|socket| !socket.is_in_link) {
            self.splices.push(socket.node.cut());
        }
        self.splices.push(cell.node.cut());
        if let Some(label) = self.sheet.labels.get(&cell.id) {
            self.splices.push(label.cut());
        }
    }

    fn rewrite_expressions(&mut self, block: BlockId) -> Result<()> {
        let node = self.sheet.cells[self.cell_by_block[&block]].node;
        let exprs = property(node, "exprs").ok_or_else(|| node.damaged("a block has no parameters to change"))?;
        self.splices.push(exprs.replace(&expressions(&self.edited_tree[block]))?);
        Ok(())
    }

    fn add_block(&mut self, block_id: BlockId) {
        let tree = self.edited_tree;
        let block = &tree[block_id];
        let id = self.ids.issue();
        let mut section = element("BasicBlock", &id, &self.layer).attribute("interfaceFunctionName", &block.kind);
        for (name, _) in ATTRIBUTES {
            if let Some(value) = block.params.get(name) {
                section = section.attribute(name, value);
            }
        }
        section = section.attribute("style", &block.kind).attribute("value", &block.name);
        self.appended.push(Item::Section(section.with([expressions(block), geometry(block.bounds)])));
        for port in PORT_TAGS.iter().flat_map(|&(_, kind)| tree.ports(block_id, kind)) {
            let socket = self.wiring.new_socket();
            self.add_port(&id, socket, port.kind, port.index);
            self.new_sockets.insert(port, socket);
        }
    }

    fn add_split(&mut self, NewSplit { input, outputs, centre }: NewSplit) {
        let id = self.ids.issue();
        let bounds = Rect::new(centre.x - SPLIT_SIZE / 2, centre.y - SPLIT_SIZE / 2, SPLIT_SIZE, SPLIT_SIZE);
        let split = element("SplitBlock", &id, &self.layer)
            .attribute("interfaceFunctionName", "SPLIT_f")
            .attribute("style", "SPLIT_f")
            .with([geometry(bounds)]);
        self.appended.push(Item::Section(split));
        self.add_port(&id, input, PortKind::In, 1);
        for (output, index) in outputs.into_iter().zip(1..) {
            self.add_port(&id, output, PortKind::Out, index);
        }
    }

    fn add_port(&mut self, owner_id: &str, socket: usize, kind: PortKind, index: u32) {
        let tag = PORT_TAGS.iter().find(|(_, listed)| *listed == kind).map_or("", |(tag, _)| tag);
        let id = self.ids.issue();
        let port = element(tag, &id, owner_id).attribute("ordering", index).attribute("style", tag);
        self.appended.push(Item::Section(port));
        self.id_by_socket.insert(socket, id);
    }

    /// Makes the sheet's links match the wiring.
    fn write_links(&mut self, connected: &[Wire], removed_cells: &[usize]) -> Result<()> {
        let event_wires = connected.iter().filter(|wire| wire.to.kind == PortKind::EventIn);
        let event_inputs = event_wires.map(|wire| self.socket(wire.to)).collect::<Result<Vec<_>>>()?;
        let links = std::mem::take(&mut self.wiring.links);
        let (existing, added) = links.split_at(self.sheet.links.len());
        for (link, &ends) in self.sheet.links.iter().zip(existing) {
            match ends {
                Some(ends) if ends == link.ends => continue,
                Some(ends) => self.splices.push(self.move_source(link, ends.source)?),
                None => self.remove_link(link),
            }
            self.keep_ports_described_in(link, removed_cells);
        }
        for &ends in added {
            if let Some(LinkEnds { source: Some(source), target: Some(target) }) = ends {
                let tag = if event_inputs.contains(&target) { "CommandControlLink" } else { "ExplicitLink" };
                let link = element(tag, &self.ids.issue(), &self.layer)
                    .attribute("source", &self.id_by_socket[&source])
                    .attribute("target", &self.id_by_socket[&target]);
                self.appended.push(Item::Section(link));
            }
        }
        Ok(())
    }

    fn remove_link(&mut self, link: &Link) {
        self.splices.push(link.node.cut());
        if let Some(label) = link.node.attribute("id").and_then(|id| self.sheet.labels.get(&*id)) {
            self.splices.push(label.cut());
        }
    }

    /// Writes the ports that only this link's element describes as elements of their own, since that element is being
    /// rewritten or removed.
    fn keep_ports_described_in(&mut self, link: &Link, removed_cells: &[usize]) {
        let sheet = self.sheet;
        for socket in link.ends.sockets().map(|socket| &sheet.sockets[socket]) {
            if socket.is_in_link && !removed_cells.contains(&socket.cell) {
                let port =
                    copy_without(socket.node, &["as", "parent"]).attribute("parent", &sheet.cells[socket.cell].id);
                self.appended.push(Item::Section(port));
            }
        }
    }

    /// Starts a link at another socket, or at none.
    fn move_source(&self, link: &Link<'a>, source: Option<usize>) -> Result<Splice> {
        let moved_end = if link.is_reversed { "target" } else { "source" };
        let kept_end = if link.is_reversed { "source" } else { "target" };
        let source_id = source.map(|source| &self.id_by_socket[&source]);
        if let Some(splice) = source_id.and_then(|id| link.node.replace_attribute(moved_end, id)) {
            return Ok(splice);
        }
        let mut copy = copy_without(link.node, &["parent", "source", "target"]).attribute("parent", &self.layer);
        if let Some(id) = source_id {
            copy = copy.attribute(moved_end, id);
        }
        if let Some(id) = reference(link.node, kept_end) {
            copy = copy.attribute(kept_end, id);
        }
        link.node.replace(&Item::Section(copy))
    }
}

fn element<'a>(tag: &'a str, id: &str, parent_id: &str) -> Section<'a> {
    Section::new(tag).attribute("id", id).attribute("parent", parent_id)
}

fn expressions<'a>(block: &Block) -> Item<'a> {
    let values = params::expressions(&block.kind, &block.params);
    let mut matrix =
        Section::new("ScilabString").attribute("as", "exprs").attribute("height", values.len()).attribute("width", 1);
    for (line, value) in values.into_iter().enumerate() {
        let cell = Section::new("data").attribute("line", line).attribute("column", 0).attribute("value", value);
        matrix.items.push(Item::Section(cell));
    }
    Item::Section(matrix)
}

fn geometry<'a>(bounds: Rect) -> Item<'a> {
    let mut geometry = Section::new("mxGeometry").attribute("as", "geometry");
    for (name, size) in [("x", bounds.left), ("y", bounds.top), ("width", bounds.width()), ("height", bounds.height())]
    {
        geometry = geometry.attribute(name, format!("{size}.0"));
    }
    Item::Section(geometry)
}

/// A copy of an element without the attributes and properties of these names.
fn copy_without<'a>(node: Node<'a>, names: &[&str]) -> Section<'a> {
    let mut copy = Section::like(node);
    copy.attributes.retain(|(name, _)| !names.contains(&name.as_str()));
    let children = node.sections().filter(|child| child.attribute("as").is_none_or(|name| !names.contains(&&*name)));
    copy.with(children.map(Item::Copied))
}
