//! Walking through the model, and mapping its signals.

mod card;
mod mapped;
mod mapping_edits;
mod search;

use std::path::PathBuf;

use apolom::project::Project;
use apolom_diag::{Diagnostic, Result};
use apolom_instrument::{Resolver, signals_of};
use apolom_model::{ApolomTree, BlockId, Port};
use apolom_report::html::{Diagram, Mark};
use maud::{Markup, html};
use serde::Deserialize;

use crate::reply::Reply;
use crate::text_file::TextFile;
use crate::workspace::{LoadedModel, Workspace};
pub use mapped::MappingEdit;

/// What to draw. The indices are valid for the version `model`.
#[derive(Deserialize)]
pub struct Place {
    system: usize,
    found: Option<usize>,
    model: String,
    /// Finds the system again once the model has been saved.
    #[serde(default)]
    path: String,
    /// The user has been elsewhere, and may have fetched a file that the model lacked.
    #[serde(default)]
    pub looks_again: bool,
}

pub struct ModelPane<'a> {
    workspace: &'a Workspace,
    project: &'a Project,
    model: LoadedModel,
    mapping_path: PathBuf,
}

fn saved_meanwhile() -> Diagnostic {
    Diagnostic::error("the model has been saved since it was drawn").help("reload the page")
}

impl<'a> ModelPane<'a> {
    pub fn new(workspace: &'a Workspace, project: &'a Project) -> Result<Self> {
        Ok(Self { workspace, project, model: workspace.model(project)?, mapping_path: project.mapping() })
    }

    pub fn without_model() -> Reply {
        let note = html! { p.note { "This project has no model. The Rule Wizard offers the signals of its logs." } };
        Reply::default().with_html("diagram", note)
    }

    fn tree(&self) -> &ApolomTree {
        self.model.whole.tree()
    }

    /// The block with this index. `None` if there is none, or if the page drew another `version` of the model, whose
    /// indices differ.
    fn block(&self, number: usize, version: &str) -> Option<BlockId> {
        if version.parse() != Ok(self.model.version) {
            return None;
        }
        self.tree().blocks().find(|block| block.index() == number)
    }

    fn output(&self, block: usize, port: &str, version: &str) -> Result<Port> {
        let block = self.block(block, version).ok_or_else(saved_meanwhile)?;
        Ok(signals_of(self.tree(), block).find(|output| output.to_string() == port).ok_or_else(saved_meanwhile)?)
    }

    fn system_at(&self, place: &Place) -> BlockId {
        let by_path = || Resolver::new(self.tree(), self.model.whole.file_name()).block(&place.path).ok();
        let is_root = place.system == BlockId::ROOT.index();
        let system = if is_root { None } else { self.block(place.system, &place.model).or_else(by_path) };
        system.unwrap_or(BlockId::ROOT)
    }

    pub fn show(&self, place: &Place) -> Result<Reply> {
        let tree = self.tree();
        let system = self.system_at(place);
        let file = TextFile::read(&self.mapping_path)?;
        let mapped = self.mapped(&file, &file.text);
        let mut diagram = Diagram { has_buttons: true, ..Diagram::new(tree, self.model.whole.dialect()) };
        diagram.taps.extend(mapped.meanings.iter().map(|meaning| (meaning.source, meaning.name.clone())));
        if let Some(block) = place.found.and_then(|number| self.block(number, &place.model)) {
            diagram.blocks.insert(block, Mark::Changed);
        }
        let is_file = false;
        Ok(Reply::default()
            .with_html("trail", self.breadcrumbs(system))
            .with_html("diagram", diagram.to_svg(system, is_file))
            .with_html("mapped", self.mapped_list(&mapped))
            .with_html("undoable", self.undo_notice(&file))
            .with_value("model", self.model.version.to_string())
            .with_value("system", system.index().to_string())
            .with_value("path", tree.path(system)))
    }

    /// A link to each system from the root down to `system`, and the file that it is in if that is another.
    fn breadcrumbs(&self, system: BlockId) -> Markup {
        let tree = self.tree();
        let mut systems = vec![system];
        systems.extend(tree.ancestors(system));
        let reference = systems.iter().find_map(|&block| tree[block].reference());
        html! {
            @for &block in systems.iter().rev() { button.link data-open=(block.index()) { (tree[block].name) } " / " }
            @if let Some((_, target)) = reference { span.soft { "in " (target) } }
        }
    }
}

/// A button that shows a block, and picks one of its outputs if there is `port`.
fn link_to(tree: &ApolomTree, block: BlockId, port: Option<Port>, label: Markup) -> Markup {
    html! {
        button.link data-open=(tree.system_of(block).index()) data-found=(block.index())
            data-block=[port.map(|_| block.index())] data-port=[port.map(|port| port.to_string())]
        { (label) }
    }
}
