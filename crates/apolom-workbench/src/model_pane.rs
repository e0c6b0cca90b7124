//! Walking through the model, and mapping its signals.

use std::path::PathBuf;
use std::sync::Arc;

use apolom::commands::{draw, inspect};
use apolom_diag::{Diagnostic, Result};
use apolom_formats::Document;
use apolom_instrument::{Mapping, signals_of};
use apolom_model::{BlockId, Port, Role};
use apolom_report::html::{Diagram, Mark};
use maud::html;
use toml_edit::{DocumentMut, Item};

use crate::bench::{Bench, Reply};
use crate::files::TextFile;

const MOST_FOUND: usize = 60;

pub struct ModelPane<'a> {
    pub bench: &'a Bench,
    pub document: Arc<Document>,
    pub version: String,
    pub mapping: PathBuf,
}

/// An entry takes the comments above it along when it is removed, though they may head several.
fn keeping_comments(old: &str, new: &str) -> String {
    let [old, mut new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let same = old.iter().zip(&new).take_while(|(was, is)| was == is).count();
    let removed = &old[same..][..old.len().saturating_sub(new.len())];
    new.splice(same..same, removed.iter().copied().filter(|line| line.trim_start().starts_with('#')));
    new.concat()
}

impl ModelPane<'_> {
    fn block(&self, number: usize, version: &str) -> Option<BlockId> {
        self.document.tree().blocks().find(|block| block.index() == number).filter(|_| version == self.version)
    }

    fn output(&self, block: usize, port: &str, version: &str) -> Result<Port> {
        let found = self
            .block(block, version)
            .and_then(|block| signals_of(self.document.tree(), block).find(|own| own.to_string() == port));
        found.ok_or_else(|| {
            Diagnostic::error("the model has been saved since it was drawn").help("reload the page").into()
        })
    }

    fn taps(&self, file: &TextFile, text: &str) -> Result<Vec<(Port, String)>> {
        let mapping = Mapping::parse(file.source(text))?;
        if mapping.names().next().is_none() && !mapping.has_selections() {
            Ok(Vec::new())
        } else {
            draw::taps(&self.document, &mapping)
        }
    }

    pub fn show(&self, system: usize, found: Option<usize>, version: &str) -> Result<Reply> {
        let (tree, file) = (self.document.tree(), TextFile::read(&self.mapping)?);
        let (system, taps) = (self.block(system, version).unwrap_or(BlockId::ROOT), self.taps(&file, &file.text));
        let mut diagram = Diagram::new(tree, self.document.dialect());
        diagram.taps.extend(taps.iter().flatten().cloned());
        diagram.blocks.extend(found.and_then(|block| self.block(block, version)).map(|block| (block, Mark::Changed)));
        let mut trail: Vec<_> = [system].into_iter().chain(tree.ancestors(system)).collect();
        trail.reverse();
        let named: Vec<String> =
            Mapping::parse(file.source(&file.text)).iter().flat_map(|own| own.names().map(String::from)).collect();
        let place = |name: &String| taps.iter().flatten().find(|tap| tap.1 == *name).map(|tap| tap.0);
        let mapped = html! {
            @if let Err(error) = &taps { pre.problem { (error) } }
            @if named.is_empty() { p.soft { "None yet. Click a line in the diagram." } }
            @for name in &named {
                div.row {
                    @if let Some(port) = place(name) {
                        button.link data-open=(tree.system_of(port.block).index()) data-found=(port.block.index()) { strong { (name) } " " span.soft { (tree.path(port.block)) } }
                    } @else { strong { (name) } }
                    button.link data-unmap=(name) title="Remove from the mapping" { "✕" }
                }
            }
        };
        let html = vec![
            (
                "trail",
                html! { @for block in trail { button.link data-open=(block.index()) { (tree[block].name) } " / " } },
            ),
            ("diagram", diagram.to_svg(system, false)),
            ("mapped", mapped),
        ];
        Ok(Reply { html, values: vec![("model", self.version.clone()), ("system", system.index().to_string())] })
    }

    pub fn search(&self, text: &str) -> Reply {
        let (tree, wanted) = (self.document.tree(), text.trim().to_lowercase());
        let is_wanted = |&block: &BlockId| {
            let mut words = [&tree[block].name, &tree[block].kind]
                .into_iter()
                .chain(tree[block].signal_names.iter().map(|own| &own.1));
            !wanted.is_empty()
                && tree[block].role != Role::Junction
                && words.any(|word| word.to_lowercase().replace('\n', " ").contains(&wanted))
        };
        let found: Vec<_> = tree.blocks().filter(is_wanted).collect();
        let list = html! {
            @for &block in found.iter().take(MOST_FOUND) {
                div.row { button.link data-open=(tree.system_of(block).index()) data-found=(block.index()) { (tree.path(block)) " " span.soft { (tree[block].kind) } } }
            }
            @if found.len() > MOST_FOUND { p.soft { "and " (found.len() - MOST_FOUND) " more" } }
            @if found.is_empty() && !wanted.is_empty() { p.soft { "No block or line has that name or type." } }
        };
        Reply { html: vec![("found", list)], ..Reply::default() }
    }

    pub fn pick(&self, block: usize, port: &str, version: &str) -> Result<Reply> {
        let signal = inspect::describe(&self.document, [self.output(block, port, version)?].into_iter()).remove(0);
        let panel = html! {
            div.card {
                h3 { (signal.block) } p.soft { (port) }
                @if let Some(reason) = &signal.reason {
                    p.problem { "Cannot be tapped: " (reason) "." }
                    @if let Some(safe) = &signal.alternative { p { "The nearest safe signal is " code { (safe) } } }
                } @else {
                    @for note in &signal.notes { p.note { (note) } }
                    form #map data-block=(block) data-port=(port) {
                        label { "Name in specs" input name="name" value=(signal.name) required; }
                        button.primary { "Map" }
                    }
                }
            }
        };
        Ok(Reply { html: vec![("picked", panel)], ..Reply::default() })
    }

    fn edit(&self, must_hold: bool, change: impl FnOnce(&mut dyn toml_edit::TableLike) -> Result<()>) -> Result<Reply> {
        let file = TextFile::read(&self.mapping)?;
        Mapping::parse(file.source(&file.text))?;
        let mut document: DocumentMut = file.text.parse().map_err(|error| Diagnostic::error(format!("{error}")))?;
        document.entry("signals").or_insert_with(toml_edit::table).as_table_like_mut().map(change).transpose()?;
        if must_hold {
            self.taps(&file, &document.to_string())?;
        }
        self.bench.save(&file, &keeping_comments(&file.text, &document.to_string()), &file.version())?;
        Ok(Reply { html: vec![("picked", html! {})], ..Reply::default() })
    }

    pub fn map(&self, block: usize, port: &str, version: &str, name: &str) -> Result<Reply> {
        let (signal, name) = (
            inspect::describe(&self.document, [self.output(block, port, version)?].into_iter()).remove(0),
            name.trim(),
        );
        if let Some(reason) = signal.reason {
            return Diagnostic::error(format!("cannot tap `{}`: {reason}", signal.block)).into();
        }
        self.edit(true, |signals| match signal.selector.parse() {
            _ if signals.contains_key(name) => {
                Diagnostic::error(format!("`{name}` is mapped already")).help("choose another name").into()
            }
            Ok(selector) => {
                signals.insert(name, Item::Value(selector));
                Ok(())
            }
            Err(error) => Diagnostic::error(format!("cannot write the selector: {error}")).into(),
        })
    }

    pub fn unmap(&self, name: &str) -> Result<Reply> {
        self.edit(false, |signals| {
            signals.remove(name).map(drop).ok_or_else(|| Diagnostic::error(format!("`{name}` is not mapped")).into())
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_outlive_the_entry_below_them() {
        let old = "[signals]\n# Plant\na = 'A'\nb = 'B'\n";
        let mut document: toml_edit::DocumentMut = old.parse().unwrap();
        document["signals"].as_table_mut().unwrap().remove("a");
        assert_eq!(super::keeping_comments(old, &document.to_string()), "[signals]\n# Plant\nb = 'B'\n");
    }
}
