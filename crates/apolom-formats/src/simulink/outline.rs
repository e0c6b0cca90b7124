//! Finding the top sections of a Simulink file, or saying that it is not one.

use apolom_diag::{Diagnostic, Result};

use super::parts::{DIAGRAM_PART, JSON_DIAGRAM_PART, ParsedParts, PartNode, ROOT_SYSTEM, SYSTEMS_FOLDER};
use crate::bytes::without_bom;
use crate::errors::damaged;
use crate::package::{Container, Package};
use crate::syntax::Node;

const ROOT_TAGS: [&str; 3] = ["Model", "Library", "Subsystem"];

/// The sections that everything else hangs from.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub package: &'a Package,
    pub parts: &'a ParsedParts,
    /// The top of the file or of its diagram part. It holds the model section, and in older files Stateflow's too.
    pub file: Option<Node<'a>>,
    /// The model section. `None` if the diagram part is JSON, and then so is `file`.
    pub model: Option<Node<'a>>,
    pub root_system: PartNode<'a>,
}

impl<'a> Outline<'a> {
    pub fn find(package: &'a Package, parts: &'a ParsedParts) -> Result<Self> {
        let file = match package.container {
            Container::Plain => parts.syntax(0).map(|syntax| PartNode { part: 0, node: syntax.root() }),
            Container::Zip | Container::Text => parts.top_element(package, DIAGRAM_PART),
        };
        let model = file.and_then(|file| file.node.sections().find(|section| ROOT_TAGS.contains(&section.tag())));
        let root_system = match (file, model.and_then(|model| model.first("System"))) {
            (Some(file), Some(system)) => resolve_system(package, parts, file.with_node(system))?,
            (None, _) if package.find(JSON_DIAGRAM_PART).is_some() => system_part(package, parts, ROOT_SYSTEM)?,
            (None, _) if package.parts.iter().any(|part| part.name.to_lowercase().contains("protected")) => {
                return protected_model().into();
            }
            _ => return not_simulink("it holds no block diagram").into(),
        };
        Ok(Self { package, parts, file: file.map(|file| file.node), model, root_system })
    }

    /// The top element of a part.
    pub fn part(self, name: &str) -> Option<Node<'a>> {
        self.parts.top_element(self.package, name).map(|top| top.node)
    }
}

fn system_part<'a>(package: &Package, parts: &'a ParsedParts, reference: &str) -> Result<PartNode<'a>> {
    let name = format!("{SYSTEMS_FOLDER}{reference}.xml");
    parts.top_element(package, &name).ok_or_else(|| damaged(format!("its part {name} is missing or empty")).into())
}

/// A `System` element itself, or the part that it refers to.
pub fn resolve_system<'a>(package: &Package, parts: &'a ParsedParts, system: PartNode<'a>) -> Result<PartNode<'a>> {
    match system.node.attribute("Ref") {
        Some(reference) => system_part(package, parts, &reference),
        None => Ok(system),
    }
}

/// Refuses a plain file of another tool, before parsing could call it damaged.
pub fn refuse_foreign_text(package: &Package) -> Result<()> {
    if package.container == Container::Plain && !starts_like_a_classic_model(&package.parts[0].bytes) {
        return not_simulink("it is no zip archive, and does not start with `Model {`").into();
    }
    Ok(())
}

fn not_simulink(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("this is not a Simulink or Xcos model: {cause}"))
        .help("Apolom reads .slx, .mdl, .zcos and .xcos files; other tools use the extension .mdl too")
}

pub fn protected_model() -> Diagnostic {
    Diagnostic::error("this is a protected model, whose contents are hidden")
        .help("use the model that it was made from, or tap its ports in the model that refers to it")
}

fn starts_like_a_classic_model(bytes: &[u8]) -> bool {
    let mut lines = without_bom(bytes).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#")).unwrap_or_default();
    first.strip_suffix(b"{").is_some_and(|tag| ROOT_TAGS.iter().any(|root| root.as_bytes() == tag.trim_ascii()))
}
