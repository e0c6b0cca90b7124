//! An Xcos file: the steps of reading it, and what is kept to edit it.

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId};
use foldhash::HashMap;

use super::detect::{self, CONTENT_PART};
use super::read::DiagramReader;
use super::{cache, dictionary, params};
use crate::detail::Detail;
use crate::digest::{add_opaque, digest};
use crate::errors::damaged;
use crate::format::Format;
use crate::package::{Container, PLAIN_PART, Package};
use crate::syntax::{Node, Syntax};

const DICTIONARY_PART: &str = "dictionary/dictionary.ser";
/// The solver settings, each with the value that applies where an older file leaves it out.
const SOLVER_DEFAULTS: [(&str, f64); 8] = [
    ("finalIntegrationTime", 1e5),
    ("integratorAbsoluteTolerance", 1e-6),
    ("integratorRelativeTolerance", 1e-6),
    ("toleranceOnTime", 1e-10),
    ("maxIntegrationTimeInterval", 100_001.0),
    ("maximumStepSize", 0.0),
    ("realTimeScaling", 0.0),
    ("solver", 0.0),
];

pub struct Xcos {
    format: Format,
    /// The index of the part with the diagram.
    pub(super) part: usize,
    pub(super) syntax: Syntax,
    /// The node index of each system's diagram element.
    diagrams: HashMap<BlockId, u32>,
}

impl Xcos {
    pub fn read(package: &Package, part: usize, name: &str, detail: Detail) -> Result<(Self, ApolomTree)> {
        let bytes = &package.parts[part].bytes;
        let syntax = Syntax::xml(bytes.clone())?;
        let diagram = syntax.root().first("XcosDiagram").ok_or_else(|| damaged("it holds no diagram"))?;
        let dictionary = match package.get(DICTIONARY_PART) {
            Some(bytes) => dictionary::read(bytes)?,
            None => Vec::new(),
        };
        let mut tree = ApolomTree::new(name);
        tree.release = detect::release(bytes);
        tree.weigh = params::weigh;
        read_settings(diagram, &mut tree);
        if detail == Detail::Everything {
            digest_unread_data(package, diagram, &mut tree);
        }
        let mut reader = DiagramReader::new(tree, &dictionary, detail);
        reader.read_system(BlockId::ROOT, diagram, 0)?;
        if detail == Detail::Everything {
            cache::mark_caches_in_use(&mut reader.tree);
        }
        let format = if package.container == Container::Plain { Format::Xcos } else { Format::Zcos };
        Ok((Self { format, part, syntax, diagrams: reader.diagrams }, reader.tree))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub(super) fn diagram(&self, system: BlockId) -> Result<Node<'_>> {
        match self.diagrams.get(&system) {
            Some(&node) => Ok(self.syntax.node(node)),
            None => Diagnostic::error("an edit names a system that has no text in the file").into(),
        }
    }
}

fn read_settings(diagram: Node, tree: &mut ApolomTree) {
    for (name, value) in SOLVER_DEFAULTS {
        tree.solver.push(name, value.to_string());
    }
    for (name, value) in diagram.attributes() {
        match value.parse::<f64>() {
            Ok(number) if tree.solver.get(&name).is_some() => tree.solver.set(&name, &number.to_string()),
            _ if name == "debugLevel" && value == "0" => {}
            _ => tree[BlockId::ROOT].params.push(name, value),
        }
    }
}

/// Gives every part and top-level element that nothing reads a digest, so that a diff sees when it changes.
fn digest_unread_data(package: &Package, diagram: Node, tree: &mut ApolomTree) {
    for part in &package.parts {
        let is_read = [PLAIN_PART, CONTENT_PART, DICTIONARY_PART].contains(&part.name.as_str());
        if !is_read && !part.bytes.is_empty() {
            add_opaque(tree, &part.name, digest(&part.bytes));
        }
    }
    for child in diagram.sections() {
        let is_known =
            matches!(child.attribute("as").as_deref(), Some("model" | "context" | "defaultParent" | "origin"));
        if !is_known {
            add_opaque(tree, child.tag(), digest(child.raw()));
        }
    }
}
