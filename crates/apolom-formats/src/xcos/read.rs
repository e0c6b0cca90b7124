//! From sheets to the blocks of the tree.

use std::rc::Rc;

use apolom_diag::Result;
use apolom_model::{ApolomTree, Block, BlockId, Facing, Note, Params, Point, Rect, Role, Weight, Wire};
use foldhash::HashMap;

use super::context::ContextScript;
use super::sheet::{Cell, Sheet, coordinate, property};
use super::value::ScilabValue;
use super::{cache, meaning, names, params, read_links};
use crate::detail::Detail;
use crate::digest::digest;
use crate::syntax::Node;

pub struct DiagramReader<'a> {
    pub tree: ApolomTree,
    /// The node index of each system's diagram element.
    pub diagrams: HashMap<BlockId, u32>,
    dictionary: &'a [Rc<ScilabValue>],
    detail: Detail,
}

impl<'a> DiagramReader<'a> {
    pub fn new(tree: ApolomTree, dictionary: &'a [Rc<ScilabValue>], detail: Detail) -> Self {
        Self { tree, diagrams: HashMap::default(), dictionary, detail }
    }

    pub fn read_system(&mut self, owner: BlockId, diagram: Node, depth: usize) -> Result<()> {
        if depth > ApolomTree::MAX_DEPTH {
            return diagram
                .damaged(format!("it nests deeper than the limit of {} subsystems", ApolomTree::MAX_DEPTH))
                .into();
        }
        let sheet = Sheet::read(diagram)?;
        self.diagrams.insert(owner, diagram.index);
        self.read_context(owner, diagram);
        let mut blocks =
            sheet.cells.iter().map(|cell| self.read_block(&sheet, cell, depth)).collect::<Result<Vec<_>>>()?;
        meaning::renumber_ports(&mut blocks);
        names::name_all(&mut blocks);
        let mut ids = Vec::new();
        for (block, cell) in blocks.into_iter().zip(&sheet.cells) {
            let id = self.tree.add(owner, block);
            self.read_contents(id, cell, depth)?;
            ids.push(id);
        }
        read_links::read(&sheet, owner, &ids, &mut self.tree, self.detail);
        if self.detail == Detail::Everything {
            add_notes_and_unknowns(&sheet, &mut self.tree[owner].params);
            self.tree[owner].notes = sheet.notes.iter().filter_map(|&node| note(node)).collect();
        }
        Ok(())
    }

    fn read_contents(&mut self, block: BlockId, cell: &Cell, depth: usize) -> Result<()> {
        if self.tree[block].role == Role::Subsystem
            && let Some(contents) = property(cell.node, "child")
        {
            self.read_system(block, contents, depth + 1)?;
        } else if cell.kind == "SUPER_f" {
            self.tree.warnings.push(format!(
                "the contents of `{}` are stored in a form that Apolom cannot look into; save the model with Scilab 6 or later",
                self.tree.path(block)
            ));
        }
        Ok(())
    }

    fn read_context(&mut self, owner: BlockId, diagram: Node) {
        let mut context = ContextScript::of(diagram);
        if owner == BlockId::ROOT
            && let Some(prologue) = context.find_prologue()
        {
            let prologue: Vec<_> = context.lines.drain(prologue).collect();
            self.tree.support_code = Some(prologue.join("\n"));
        }
        let code = context.lines.join("\n");
        if !code.trim().is_empty() {
            self.tree[owner].params.push("context", code.trim());
        }
    }

    fn read_block(&self, sheet: &Sheet, cell: &Cell, depth: usize) -> Result<Block> {
        let node = cell.node;
        let mut block = Block {
            name: names::label(sheet, node).unwrap_or_default().into(),
            kind: (&*cell.kind).into(),
            id: Some((&*cell.id).into()),
            bounds: bounds(node),
            facing: facing(node),
            params: params::of_block(node, &cell.kind, self.dictionary)?,
            ..Block::default()
        };
        meaning::of_block(&mut block, sheet, cell);
        if self.detail == Detail::Everything {
            cache::add_digests(node, self.dictionary, &mut block.params)?;
            if let Some(style) = node.attribute("style") {
                block.params.push("style", style);
            }
            if !cell.is_subsystem()
                && let Some(contents) = property(node, "child")
            {
                block.params.push("contents", self.describe_composite(contents, depth)?);
            }
        }
        Ok(block)
    }

    /// The contents of a library composite or a mask, as text to compare. The tree has such a block as a single one.
    fn describe_composite(&self, diagram: Node, depth: usize) -> Result<String> {
        let mut reader = DiagramReader::new(ApolomTree::new(""), self.dictionary, self.detail);
        reader.read_system(BlockId::ROOT, diagram, depth + 1)?;
        Ok(describe_design(&reader.tree))
    }
}

/// A line for each parameter that is design, and for each wire.
fn describe_design(tree: &ApolomTree) -> String {
    let name = |block: BlockId| format!("{}#{}", tree[block].kind, block.index());
    let mut lines = Vec::new();
    for block in [BlockId::ROOT].into_iter().chain(tree.blocks()) {
        if tree[block].role == Role::Junction {
            continue;
        }
        for (key, value) in tree[block].params.iter() {
            if params::weigh("", key) == Weight::Design {
                lines.push(format!("{} {key} = {value}", name(block)));
            }
        }
    }
    for Wire { from, to } in tree.wires() {
        lines.push(format!("{} {from} -> {} {to}", name(from.block), name(to.block)));
    }
    lines.join("\n")
}

fn add_notes_and_unknowns(sheet: &Sheet, params: &mut Params) {
    let notes: Vec<_> = sheet.notes.iter().filter_map(|note| note.attribute("value")).collect();
    let unknown: Vec<_> = sheet.unknown.iter().map(|node| format!("{} {}", node.tag(), digest(node.raw()))).collect();
    for (name, text) in [("notes", notes.join("\n")), ("unknown elements", unknown.join("\n"))] {
        if !text.is_empty() {
            params.push(name, text);
        }
    }
}

fn note(node: Node) -> Option<Note> {
    let text = names::without_markup(&node.attribute("value")?);
    (!text.trim().is_empty()).then(|| Note { text, bounds: bounds(node) })
}

fn bounds(block: Node) -> Rect {
    let [x, y, width, height] = ["x", "y", "width", "height"]
        .map(|name| block.first("mxGeometry").map_or(0.0, |geometry| coordinate(geometry, name)));
    Rect::spanning(Point::from_floats(x, y), Point::from_floats(x + width, y + height))
}

fn facing(block: Node) -> Facing {
    let style = block.attribute("style").unwrap_or_default();
    let has = |setting: &str| style.split(';').any(|written| written.trim_end_matches(".0") == setting);
    let turns = [("rotation=90", Facing::Down), ("rotation=180", Facing::Left), ("rotation=270", Facing::Up)];
    let turned = turns.into_iter().find(|(setting, _)| has(setting)).map_or(Facing::Right, |(_, facing)| facing);
    if has("mirror=true") { turned.opposite() } else { turned }
}
