//! A model as text that changes only where its design does.

use std::collections::BTreeMap;
use std::path::Path;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Role, Weight};

use super::Side;

fn entry(name: &str, value: &str) -> String {
    let text = format!("{name} = {}", value.replace("\r\n", "\n").trim_end())
        .replace(|c: char| c.is_control() && c != '\n', " ");
    format!("  {}\n", text.trim_end().replace('\n', "\n      "))
}

fn block_text(tree: &ApolomTree, block: BlockId, shows: &dyn Fn(Weight) -> bool) -> String {
    let own = &tree[block];
    // A value that equals its default is left out, since releases differ in whether they write it.
    let is_default =
        |name: &str, value: &str| tree.defaults.get(&own.kind).and_then(|defaults| defaults.get(name)) == Some(value);
    let params = own.params.iter().filter(|&(name, value)| shows(tree.weight(block, name)) && !is_default(name, value));
    let mut lines: Vec<_> = params.map(|(name, value)| entry(name, value)).collect();
    lines.extend(own.signal_names.iter().map(|(port, name)| entry(&format!("name of output {port}"), name)));
    lines.extend(tree.wires_into(block).map(|wire| entry(&wire.to.to_string(), &tree.describe(wire.from))));
    let bounds = [own.bounds.left, own.bounds.top, own.bounds.right, own.bounds.bottom];
    lines.extend(
        (shows(Weight::Layout) && block != BlockId::ROOT)
            .then(|| entry("position", &format!("{bounds:?} facing {}", own.facing.name()))),
    );
    lines.sort();
    lines.concat()
}

pub fn to_text(path: &Path, shows_layout: bool) -> Result<String> {
    let side = Side::open(path)?;
    let (tree, shows) = (side.design(), |weight| weight == Weight::Design || shows_layout && weight == Weight::Layout);
    let section = |heading: &str, mut lines: Vec<String>| {
        lines.sort();
        if lines.is_empty() { String::new() } else { format!("{heading}\n{}", lines.concat()) }
    };
    let mut out = format!("model\n{}", block_text(tree, BlockId::ROOT, &shows));
    out += &section("solver", tree.solver.iter().map(|(name, value)| entry(name, value)).collect());
    let used: BTreeMap<_, _> =
        tree.blocks().filter_map(|block| tree.defaults.get_key_value(&tree[block].kind)).collect();
    let defaults =
        used.into_iter().flat_map(|(kind, params)| params.iter().map(move |(name, value)| (kind, name, value)));
    let defaults = defaults.filter(|(kind, name, _)| shows((tree.weigh)(kind, name)));
    out += &section("defaults", defaults.map(|(kind, name, value)| entry(&format!("{kind}.{name}"), value)).collect());
    let mut blocks: Vec<_> = tree
        .blocks()
        .filter(|&block| tree[block].role != Role::Junction)
        .map(|block| (tree.path(block), block))
        .collect();
    blocks.sort();
    for (path, block) in blocks {
        let heading = format!("block {path} ({})", tree[block].kind).replace(char::is_control, " ");
        out += &format!("{heading}\n{}", block_text(tree, block, &shows));
    }
    let opaque = tree.opaque.iter().filter(|(name, _)| shows((tree.weigh)("", name)));
    out += &section("opaque", opaque.map(|(name, digest)| entry(name, digest)).collect());
    Ok(out + &section("dumpers", side.dumpers.values().map(|(path, what)| entry(path, what)).collect()))
}
