//! From sheets to the tree. Splits stay as blocks, since Xcos counts them, but wires pass straight through.

use std::rc::Rc;

use apolom_diag::Result;
use apolom_model::{ApolomTree, Block, BlockId, Facing, Point, Port, PortKind, Rect, Role, Stroke, Wire};
use foldhash::HashMap;

use super::sheet::{Cell, Sheet, property};
use super::value::Value;
use super::{meaning, params, recipes};
use crate::syntax::Node;
use crate::{Detail, digest};

pub struct Reader<'a> {
    pub tree: ApolomTree,
    pub dictionary: &'a [Rc<Value>],
    pub detail: Detail,
    /// The diagram element of each system.
    pub diagrams: HashMap<BlockId, u32>,
}

pub fn context_lines(diagram: Node) -> Vec<(Node, String)> {
    let lines = property(diagram, "context").into_iter().flat_map(Node::sections);
    lines.map(|line| (line, line.attribute("value").unwrap_or_default().into_owned())).collect()
}

fn coordinate(node: Node, name: &str) -> f64 {
    node.attribute(name).and_then(|value| value.parse().ok()).unwrap_or(0.0)
}

fn bounds(block: Node) -> Rect {
    let [x, y, width, height] = ["x", "y", "width", "height"]
        .map(|name| block.first("mxGeometry").map_or(0.0, |geometry| coordinate(geometry, name)));
    Rect::spanning(Point::from_floats(x, y), Point::from_floats(x + width, y + height))
}

fn facing(block: Node) -> Facing {
    let style = block.attribute("style").unwrap_or_default();
    let has = |setting: &str| style.split(';').any(|own| own.trim_end_matches(".0") == setting);
    let turns = [("rotation=90", Facing::Down), ("rotation=180", Facing::Left), ("rotation=270", Facing::Up)];
    let turned = turns.into_iter().find(|(setting, _)| has(setting)).map_or(Facing::Right, |(_, facing)| facing);
    if has("mirror=true") { turned.opposite() } else { turned }
}

impl Reader<'_> {
    pub fn system(&mut self, owner: BlockId, diagram: Node, depth: usize) -> Result<()> {
        if depth > ApolomTree::MAX_DEPTH {
            return diagram
                .damaged(format!("it nests deeper than the limit of {} subsystems", ApolomTree::MAX_DEPTH))
                .into();
        }
        let sheet = Sheet::read(diagram)?;
        self.diagrams.insert(owner, diagram.index);
        self.read_context(owner, diagram);
        let mut blocks = sheet.cells.iter().map(|cell| self.block(&sheet, cell, depth)).collect::<Result<Vec<_>>>()?;
        meaning::renumber_ports(&mut blocks);
        meaning::name_all(&mut blocks);
        let mut ids = Vec::new();
        for (block, cell) in blocks.into_iter().zip(&sheet.cells) {
            let contents = property(cell.node, "child").filter(|_| block.role == Role::Subsystem);
            let is_hidden = contents.is_none() && cell.kind == "SUPER_f";
            let id = self.tree.add(owner, block);
            if is_hidden {
                self.tree.warnings.push(format!(
                    "the contents of `{}` are stored in a form that Apolom cannot look into; save the model with Scilab 6 or later",
                    self.tree.path(id)
                ));
            }
            contents.map(|contents| self.system(id, contents, depth + 1)).transpose()?;
            ids.push(id);
        }
        self.wire(owner, &sheet, &ids);
        if self.detail == Detail::Everything {
            let notes: Vec<_> = sheet.notes.iter().filter_map(|note| note.attribute("value")).collect();
            let unknown: Vec<_> =
                sheet.unknown.iter().map(|node| format!("{} {}", node.tag(), digest(node.raw()))).collect();
            let texts = [("notes", notes.join("\n")), ("unknown elements", unknown.join("\n"))];
            texts
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .for_each(|(name, text)| self.tree[owner].params.push(name, text));
        }
        Ok(())
    }

    fn read_context(&mut self, owner: BlockId, diagram: Node) {
        let mut lines: Vec<_> = context_lines(diagram).into_iter().map(|(_, line)| line).collect();
        if let Some(ours) = recipes::find_prologue(&lines).filter(|_| owner == BlockId::ROOT) {
            self.tree.support_code = Some(lines.drain(ours).collect::<Vec<_>>().join("\n"));
        }
        let context = lines.join("\n");
        if !context.trim().is_empty() {
            self.tree[owner].params.push("context", context.trim());
        }
    }

    fn block(&self, sheet: &Sheet, cell: &Cell, depth: usize) -> Result<Block> {
        let (node, child) = (cell.node, property(cell.node, "child"));
        let has_contents = cell.kind == "SUPER_f" && child.is_some();
        let mut block = Block {
            name: meaning::label(sheet, node).unwrap_or_default().into(),
            kind: (&*cell.kind).into(),
            id: Some((&*cell.id).into()),
            bounds: bounds(node),
            facing: facing(node),
            params: params::of_block(node, &cell.kind, self.dictionary)?,
            ..Block::default()
        };
        meaning::of_block(&mut block, sheet, cell, has_contents);
        if self.detail == Detail::Everything {
            params::add_details(node, self.dictionary, &mut block.params)?;
            if let Some(child) = child.filter(|_| !has_contents) {
                block.params.push("contents", self.composite(child, depth)?);
            }
        }
        Ok(block)
    }

    /// Library composites and masks are single blocks, whose contents are compared as text.
    fn composite(&self, diagram: Node, depth: usize) -> Result<String> {
        let mut inner = Reader { tree: ApolomTree::new(""), diagrams: <_>::default(), ..*self };
        inner.system(BlockId::ROOT, diagram, depth + 1)?;
        let tree = &inner.tree;
        let name = |block: BlockId| format!("{}#{}", tree[block].kind, block.index());
        let mut lines = Vec::new();
        for block in
            [BlockId::ROOT].into_iter().chain(tree.blocks()).filter(|&block| tree[block].role != Role::Junction)
        {
            let design =
                tree[block].params.iter().filter(|(key, _)| params::weigh("", key) == apolom_model::Weight::Design);
            lines.extend(design.map(|(key, value)| format!("{} {key} = {value}", name(block))));
        }
        lines.extend(
            tree.wires().map(|Wire { from, to }| format!("{} {from} -> {} {to}", name(from.block), name(to.block))),
        );
        Ok(lines.join("\n"))
    }

    fn wire(&mut self, owner: BlockId, sheet: &Sheet, ids: &[BlockId]) {
        let port = |socket: usize| {
            ids[sheet.sockets[socket].cell].port(sheet.sockets[socket].kind, sheet.sockets[socket].index)
        };
        let split_of = |socket: usize| Some(sheet.sockets[socket].cell).filter(|&cell| sheet.cells[cell].is_split());
        // A net is the links that splits join. Its members are the ports of real blocks.
        let mut nets = petgraph::unionfind::UnionFind::new(sheet.sockets.len());
        let anchor = |socket: usize| split_of(socket).map_or(socket, |cell| sheet.cells[cell].sockets[0]);
        for link in &sheet.links {
            if let [Some(from), Some(to)] = link.ends {
                nets.union(anchor(from), anchor(to));
            }
        }
        let mut members = std::collections::BTreeMap::<usize, Vec<usize>>::new();
        (0..sheet.sockets.len())
            .filter(|&socket| split_of(socket).is_none())
            .for_each(|socket| members.entry(nets.find(socket)).or_default().push(socket));
        let mut sources = HashMap::default();
        for (net, mut sockets) in members {
            let is_input = |socket: usize| matches!(sheet.sockets[socket].kind, PortKind::In | PortKind::EventIn);
            sockets
                .sort_by_key(|&socket| (is_input(socket), &sheet.cells[sheet.sockets[socket].cell].id, port(socket)));
            if !is_input(sockets[0]) {
                let from = port(sockets[0]);
                sockets[1..].iter().for_each(|&socket| self.tree.connect(Wire { from, to: port(socket) }));
                sources.insert(net, from);
            }
        }
        for link in &sheet.links {
            let source: Option<Port> =
                link.ends.iter().flatten().next().and_then(|&end| sources.get(&nets.find(anchor(end))).copied());
            if let (Some(source), Some(name)) =
                (source.filter(|source| source.kind == PortKind::Out), meaning::label(sheet, link.node))
                && self.tree[source.block].signal_name(source.index).is_none()
            {
                self.tree[source.block].signal_names.push((source.index, name.into()));
            }
            if let (Detail::Everything, [Some(from), Some(to)]) = (self.detail, link.ends) {
                let place = |socket: usize| match split_of(socket) {
                    Some(cell) => self.tree[ids[cell]].bounds.centre(),
                    None => self.tree[port(socket).block].port_position(port(socket)).0,
                };
                let bends = link
                    .node
                    .first("mxGeometry")
                    .and_then(|geometry| property(geometry, "points"))
                    .into_iter()
                    .flat_map(Node::sections);
                let mut bends: Vec<_> =
                    bends.map(|bend| Point::from_floats(coordinate(bend, "x"), coordinate(bend, "y"))).collect();
                if link.is_reversed {
                    bends.reverse();
                }
                let points = [vec![place(from)], bends, vec![place(to)]].concat();
                self.tree[owner].strokes.push(Stroke {
                    source,
                    target: split_of(to).is_none().then(|| port(to)),
                    points,
                });
            }
        }
    }
}
