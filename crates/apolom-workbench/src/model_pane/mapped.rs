//! The mapped signals: listing them, adding one, removing one, and taking that back.

use std::collections::HashMap;

use apolom::commands::inspect;
use apolom_diag::{Diagnostic, Result};
use apolom_instrument::{Mapping, Meaning, meanings};
use apolom_model::Port;
use maud::{Markup, html};

use super::mapping_edits::{keeping_comments, with_signal, without_signal};
use super::{ModelPane, link_to};
use crate::reply::Reply;
use crate::text_file::TextFile;
use crate::workspace::locked;

const MOST_SELECTED_LISTED: usize = 200;

/// What a mapping comes to. An entry that does not fit the model has a problem, and no meaning.
#[derive(Default)]
pub struct Mapped {
    /// The names under `[signals]`.
    pub entries: Vec<String>,
    pub meanings: Vec<Meaning>,
    problems: Vec<Diagnostic>,
}

pub struct MappingEdit {
    description: String,
    text_before: String,
    text_after: String,
}

impl Mapped {
    fn sources(&self) -> HashMap<&str, Port> {
        self.meanings.iter().map(|meaning| (meaning.name.as_str(), meaning.source)).collect()
    }
}

impl ModelPane<'_> {
    pub(super) fn mapped(&self, file: &TextFile, text: &str) -> Mapped {
        let whole = &self.model.whole;
        match Mapping::parse(file.source(text)) {
            Ok(mapping) => {
                let (meanings, problems) = meanings(whole.tree(), whole.file_name(), whole.dialect(), &mapping);
                Mapped { entries: mapping.names().map(String::from).collect(), meanings, problems }
            }
            Err(error) => Mapped { problems: error.diagnostics().to_vec(), ..Mapped::default() },
        }
    }

    /// Other entries may be broken, so that they can be mended in any order.
    pub fn map(&self, block: usize, port: &str, version: &str, name: &str) -> Result<Reply> {
        let output = self.output(block, port, version)?;
        let signal = inspect::describe(&self.model.whole, std::iter::once(output)).remove(0);
        if let Some(reason) = signal.reason {
            return Diagnostic::error(format!("cannot tap `{}`: {reason}", signal.block)).into();
        }
        let file = TextFile::read(&self.mapping_path)?;
        let before = self.mapped(&file, &file.text);
        if before.entries.iter().any(|entry| entry == name) && before.sources().get(name) == Some(&output) {
            return Ok(Reply::default());
        }
        let edited = with_signal(&file, name, &signal.selector)?;
        Mapping::parse(file.source(&edited))?;
        let after = self.mapped(&file, &edited);
        let sources = after.sources();
        if sources.get(name) != Some(&output) {
            return Diagnostic::error(format!("{} would not find this line", signal.selector)).into();
        }
        let is_moved = |old: &&Meaning| match sources.get(old.name.as_str()) {
            Some(&source) => source != old.source,
            None => old.source != output,
        };
        if let Some(old) = before.meanings.iter().find(is_moved) {
            let owner = self.tree().describe(old.source);
            return Diagnostic::error(format!(
                "[[select]] gives `{}` to {owner}, which would lose that name",
                old.name
            ))
            .help("choose another name, or first map that line under the name that it has")
            .into();
        }
        let mut description = format!("Mapped {name}.");
        for old in before.meanings.iter().filter(|old| !sources.contains_key(old.name.as_str())) {
            description += &format!(" Specs can no longer call it {}.", old.name);
        }
        self.save_mapping(&file, &edited, description)
    }

    pub fn unmap(&self, name: &str) -> Result<Reply> {
        let file = TextFile::read(&self.mapping_path)?;
        let edited = without_signal(&file, name)?;
        let mut description = format!("Removed {name}.");
        let before = self.mapped(&file, &file.text);
        let earlier_sources = before.sources();
        for new in self.mapped(&file, &edited).meanings {
            if earlier_sources.get(new.name.as_str()).is_some_and(|&source| source != new.source) {
                description += &format!(" By [[select]], {} now means {}.", new.name, self.tree().describe(new.source));
            }
        }
        self.save_mapping(&file, &edited, description)
    }

    fn save_mapping(&self, file: &TextFile, edited: &str, description: String) -> Result<Reply> {
        let text_after = keeping_comments(&file.text, edited);
        self.workspace.save(file, &text_after, &file.version())?;
        locked(&self.workspace.mapping_edits).push(MappingEdit {
            description,
            text_before: file.text.clone(),
            text_after,
        });
        Ok(Reply::default().with_html("picked", html! {}))
    }

    pub fn undo(&self) -> Result<Reply> {
        let file = TextFile::read(&self.mapping_path)?;
        let mut edits = locked(&self.workspace.mapping_edits);
        let Some(edit) = edits.last().filter(|edit| edit.text_after == file.text) else {
            return file.changed_elsewhere().help("undoing would lose that change").into();
        };
        self.workspace.save(&file, &edit.text_before, &file.version())?;
        edits.pop();
        Ok(Reply::default())
    }

    /// Empty unless the file is as the last edit left it.
    pub(super) fn undo_notice(&self, file: &TextFile) -> Markup {
        let edits = locked(&self.workspace.mapping_edits);
        html! {
            @if let Some(edit) = edits.last().filter(|edit| edit.text_after == file.text) {
                div.row.note { span { (edit.description) } button #undo .link { "Undo" } }
            }
        }
    }

    pub(super) fn mapped_list(&self, mapped: &Mapped) -> Markup {
        let tree = self.tree();
        let sources = mapped.sources();
        let selected: Vec<_> =
            mapped.meanings.iter().filter(|meaning| !mapped.entries.contains(&meaning.name)).collect();
        let link = |name: &str, source: Port| {
            link_to(
                tree,
                source.block,
                Some(source),
                html! { strong { (name) } " " span.soft { (tree.path(source.block)) } },
            )
        };
        html! {
            @if mapped.entries.is_empty() && selected.is_empty() { p.soft { "None yet. Click a line in the diagram." } }
            @for name in &mapped.entries {
                div.row {
                    @match sources.get(name.as_str()) {
                        Some(&source) => (link(name, source)),
                        None => span.loss { strong { (name) } " does not fit the model" },
                    }
                    button.link data-unmap=(name) title="Remove from the mapping" aria-label={ "Remove " (name) } { "✕" }
                }
            }
            @if !selected.is_empty() { p.soft { "By " code { "[[select]]" } ":" } }
            @for meaning in selected.iter().take(MOST_SELECTED_LISTED) { div.row { (link(&meaning.name, meaning.source)) } }
            @if selected.len() > MOST_SELECTED_LISTED {
                p.soft { "and " (selected.len() - MOST_SELECTED_LISTED) " more, which the search finds" }
            }
            @for problem in &mapped.problems { pre.problem { (problem.render_plain()) } }
            @for problem in self.model.whole.problems() { p.note { (problem) } }
        }
    }
}
