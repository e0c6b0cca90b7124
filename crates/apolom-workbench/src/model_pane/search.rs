//! Finding blocks and lines by any name that a user may know them by.

use std::collections::HashMap;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Port, Role};
use maud::html;

use super::{ModelPane, link_to};
use crate::reply::Reply;
use crate::text_file::TextFile;

const MOST_RESULTS: usize = 60;

/// What a text is to its block. The best matches come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    MappedName,
    Name,
    LineName,
    Tag,
    Element,
    Kind,
    Path,
}

struct Hit {
    block: BlockId,
    relation: Relation,
    text: String,
    /// The line that the text names.
    port: Option<Port>,
}

/// Every text that finds the block, but for its mapped names.
fn hits_of(tree: &ApolomTree, block: BlockId) -> Vec<Hit> {
    let hit = |relation, text: &str, output: Option<u32>| Hit {
        block,
        relation,
        text: text.into(),
        port: output.map(|index| block.output(index)),
    };
    let mut hits = vec![hit(Relation::Name, &tree[block].name, None)];
    hits.extend(tree[block].signal_names.iter().map(|(output, name)| hit(Relation::LineName, name, Some(*output))));
    match &tree[block].role {
        Role::Goto(tag, _) | Role::From(tag) | Role::TagVisibility(tag) | Role::Store(tag) => {
            hits.push(hit(Relation::Tag, tag, None));
        }
        Role::BusSelector(paths) => {
            hits.extend(paths.iter().zip(1..).map(|(path, output)| hit(Relation::Element, path, Some(output))));
        }
        Role::BusCreator(names) => hits.extend(names.iter().map(|name| hit(Relation::Element, name, None))),
        Role::Input { element: Some(path), .. } | Role::Output { element: Some(path), .. } => {
            hits.push(hit(Relation::Element, path, None));
        }
        _ => {}
    }
    hits.extend([hit(Relation::Kind, &tree[block].kind, None), hit(Relation::Path, &tree.path(block), None)]);
    hits
}

impl Hit {
    /// Why it was found, unless its path or type shows that.
    fn reason(&self) -> Option<&'static str> {
        match self.relation {
            Relation::MappedName => Some("mapped as"),
            Relation::LineName => Some("line"),
            Relation::Tag => Some("tag"),
            Relation::Element => Some("bus element"),
            Relation::Name | Relation::Kind | Relation::Path => None,
        }
    }
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace('\n', " ")
}

impl ModelPane<'_> {
    pub fn search(&self, text: &str) -> Result<Reply> {
        let tree = self.tree();
        let wanted = plain(text.trim());
        if wanted.is_empty() {
            return Ok(Reply::default().with_html("found", html! {}));
        }
        // A path may begin with the model's name, as Simulink writes it.
        let within_model = wanted.strip_prefix(&format!("{}/", plain(tree.name()))).filter(|rest| !rest.is_empty());
        let wanted = within_model.unwrap_or(&wanted);
        let is_wanted = |hit: &Hit| plain(&hit.text).contains(wanted);

        let file = TextFile::read(&self.mapping_path)?;
        let mut by_mapped_name = HashMap::new();
        for meaning in self.mapped(&file, &file.text).meanings {
            let block = meaning.source.block;
            let hit = Hit { block, relation: Relation::MappedName, text: meaning.name, port: Some(meaning.source) };
            if is_wanted(&hit) {
                by_mapped_name.entry(block).or_insert(hit);
            }
        }
        let blocks = tree.blocks().filter(|&block| tree[block].role != Role::Junction);
        let best_hit =
            |block| by_mapped_name.remove(&block).or_else(|| hits_of(tree, block).into_iter().find(is_wanted));
        let mut hits: Vec<_> = blocks.filter_map(best_hit).collect();
        hits.sort_by_cached_key(|hit| (plain(&hit.text) != wanted, hit.relation));

        let list = html! {
            @for hit in hits.iter().take(MOST_RESULTS) {
                @let label = html! {
                    (tree.path(hit.block)) " "
                    span.soft { (tree[hit.block].kind) @if let Some(reason) = hit.reason() { ", " (reason) " " (hit.text) } }
                };
                div.row { (link_to(tree, hit.block, hit.port, label)) }
            }
            @if hits.len() > MOST_RESULTS { p.soft { "and " (hits.len() - MOST_RESULTS) " more" } }
            @if hits.is_empty() { p.soft { "No name, path, type, tag or bus element has that in it." } }
        };
        Ok(Reply::default().with_html("found", list))
    }
}
