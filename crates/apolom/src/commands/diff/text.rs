//! A model as text that changes only where its design does.

use std::collections::BTreeMap;
use std::path::Path;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Role, Weight};

use super::describe::position;
use super::side::Side;

pub fn to_text(path: &Path, shows_layout: bool) -> Result<String> {
    let side = Side::open(path)?;
    let tree = side.design();
    let printer = Printer { tree, shows_layout };
    let solver_entries = tree.solver.iter().map(|(name, value)| entry(name, value));
    let dumper_entries = side.added.iter().map(|block| entry(&block.path, &block.purpose.to_string()));

    let mut text = format!("model\n{}", printer.block_body(BlockId::ROOT));
    text += &section("solver", solver_entries.collect());
    text += &section("defaults", printer.default_entries());
    text += &printer.blocks();
    text += &section("opaque", printer.opaque_entries());
    text += &section("dumpers", dumper_entries.collect());
    Ok(text)
}

struct Printer<'a> {
    tree: &'a ApolomTree,
    shows_layout: bool,
}

impl Printer<'_> {
    fn shows(&self, weight: Weight) -> bool {
        match weight {
            Weight::Design => true,
            Weight::Layout => self.shows_layout,
            Weight::Stamp => false,
        }
    }

    /// The default parameters of the kinds of block that the model has.
    fn default_entries(&self) -> Vec<String> {
        let tree = self.tree;
        let defaults_by_kind: BTreeMap<_, _> =
            tree.blocks().filter_map(|block| tree.defaults.get_key_value(&tree[block].kind)).collect();
        let mut entries = Vec::new();
        for (kind, defaults) in defaults_by_kind {
            for (name, value) in defaults.iter() {
                if self.shows((tree.weigh)(kind, name)) {
                    entries.push(entry(&format!("{kind}.{name}"), value));
                }
            }
        }
        entries
    }

    fn opaque_entries(&self) -> Vec<String> {
        let no_block_kind = "";
        let shown = self.tree.opaque.iter().filter(|(name, _)| self.shows((self.tree.weigh)(no_block_kind, name)));
        shown.map(|(name, digest)| entry(name, digest)).collect()
    }

    /// The text of all blocks, in the order of their paths.
    fn blocks(&self) -> String {
        let tree = self.tree;
        let listed = tree.blocks().filter(|&block| tree[block].role != Role::Junction);
        let mut blocks: Vec<_> = listed.map(|block| (tree.path(block), block)).collect();
        blocks.sort();
        let mut text = String::new();
        for (path, block) in blocks {
            let heading = format!("block {path} ({})", tree[block].kind).replace(char::is_control, " ");
            text += &format!("{heading}\n{}", self.block_body(block));
        }
        text
    }

    fn block_body(&self, block: BlockId) -> String {
        let tree = self.tree;
        let defaults = tree.defaults.get(&tree[block].kind);
        let mut entries = Vec::new();
        for (name, value) in tree[block].params.iter() {
            // A value that equals its default is left out, since releases differ in whether they write it.
            let is_default = defaults.and_then(|defaults| defaults.get(name)) == Some(value);
            if !is_default && self.shows(tree.weight(block, name)) {
                entries.push(entry(name, value));
            }
        }
        for (port, name) in tree[block].signal_names.iter() {
            entries.push(entry(&format!("name of output {port}"), name));
        }
        for wire in tree.wires_into(block) {
            entries.push(entry(&wire.to.to_string(), &tree.describe(wire.from)));
        }
        if self.shows_layout && block != BlockId::ROOT {
            entries.push(entry("position", &position(tree, block)));
        }
        entries.sort();
        entries.concat()
    }
}

/// The heading and its sorted entries, or nothing if there are no entries.
fn section(heading: &str, mut entries: Vec<String>) -> String {
    entries.sort();
    if entries.is_empty() { String::new() } else { format!("{heading}\n{}", entries.concat()) }
}

/// `name = value`, with the further lines of the value indented.
fn entry(name: &str, value: &str) -> String {
    let value = value.replace("\r\n", "\n");
    let is_unprintable = |character: char| character.is_control() && character != '\n';
    let text = format!("{name} = {}", value.trim_end()).replace(is_unprintable, " ");
    format!("  {}\n", text.trim_end().replace('\n', "\n      "))
}
