//! What to call Xcos blocks and links, which need no names in the file.

use apolom_model::{Block, Role, Text};
use foldhash::HashMap;

use super::sheet::Sheet;
use crate::digest::digest;
use crate::syntax::Node;

const LONGEST_LABEL: usize = 80;

/// The text that a user put on a block or link.
pub fn label(sheet: &Sheet, node: Node) -> Option<String> {
    let label_cell = sheet.labels.get(&node.attribute("id")?);
    if let Some(label) = label_cell.and_then(|&cell| label_in(cell)) {
        return Some(label);
    }
    // The `value` of these blocks is what they display, and no label.
    if node.is("AfficheBlock") || node.is("RoundBlock") { None } else { label_in(node) }
}

/// The node's `value` on one line. `None` if it has no letter, or is too long to serve as a name.
fn label_in(node: Node) -> Option<String> {
    let text = without_markup(&node.attribute("value")?);
    let label = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (label.contains(char::is_alphabetic) && label.len() <= LONGEST_LABEL).then_some(label)
}

/// A label's text, without the HTML that the editor wraps it in.
pub fn without_markup(text: &str) -> String {
    if !text.trim_start().starts_with("<html") {
        return text.to_owned();
    }
    let between_tags = text.split('<').filter_map(|piece| piece.split_once('>')).map(|(_tag, content)| content);
    between_tags.collect::<Vec<_>>().join(" ")
}

/// Gives each block of a sheet a name of its own. Blocks that would share one get a mark made from their id, so that
/// adding or removing a block never hands the name of one to another.
pub fn name_all(blocks: &mut [Block]) {
    for block in blocks.iter_mut().filter(|block| block.name.is_empty()) {
        block.traits.is_unnamed = true;
        block.name = default_name(block);
    }
    mark_namesakes(blocks, |id_digest, _| format!("#{}", &id_digest[..4]));
    // Short marks can collide, and ids can repeat.
    mark_namesakes(blocks, |id_digest, _| id_digest[4..12].to_owned());
    mark_namesakes(blocks, |_, position| format!("-{position}"));
}

fn default_name(block: &Block) -> Text {
    match &block.role {
        Role::Input { port, .. } => format!("In{port}").into(),
        Role::Output { port, .. } => format!("Out{port}").into(),
        Role::Goto(tag, _) | Role::From(tag) => format!("{} {tag}", block.kind).into(),
        _ => block.kind.clone(),
    }
}

/// Appends to each name that is not unique a mark, made from the digest of the block's id and its position.
fn mark_namesakes(blocks: &mut [Block], make_mark: fn(&str, usize) -> String) {
    let mut uses = HashMap::<Text, usize>::default();
    for block in blocks.iter() {
        *uses.entry(block.name.clone()).or_default() += 1;
    }
    for (position, block) in blocks.iter_mut().enumerate() {
        if uses[&block.name] > 1 {
            let id_digest = digest(block.id.as_deref().unwrap_or_default().as_bytes());
            let mark = make_mark(&id_digest, position);
            block.name += &mark;
            block.traits.mark_length += mark.len();
        }
    }
}
