//! The Xcos dialect, from Scilab 5.4 on. `docs/xcos.md` describes the files.

mod dictionary;
mod faces;
mod meaning;
mod params;
mod read;
mod recipes;
mod rewire;
mod saboteur;
mod sheet;
mod value;
mod variations;
mod write;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId, Change, Wire};
use foldhash::HashMap;
use memchr::memmem;

use crate::package::{Container, Package, damaged};
use crate::syntax::{Node, Syntax};
use crate::{Detail, Format, digest};

const CONTENT_PART: &str = "content.xml";
const DICTIONARY_PART: &str = "dictionary/dictionary.ser";
const DIAGRAM: &str = "XcosDiagram";
/// The version comment comes before the diagram's first child.
const HEAD_BYTES: usize = 4096;
/// Older files leave these out.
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
    part: usize,
    syntax: Syntax,
    diagrams: HashMap<BlockId, u32>,
}

fn head(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(HEAD_BYTES)]
}

/// For the other formats of Scilab.
pub fn save_as_zcos(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this is {what}, which Apolom does not read"))
        .help("open it in Xcos, choose File > Save as, and pick the type .zcos")
}

/// The part with the diagram, if the file is one of Xcos.
pub fn diagram_part(package: &Package) -> Result<Option<usize>> {
    let part = package.find(if package.container == Container::Plain { "" } else { CONTENT_PART });
    let has =
        |text: &str| part.is_some_and(|part| memmem::find(head(&package.parts[part].bytes), text.as_bytes()).is_some());
    match () {
        () if has("<XcosDiagram") => Ok(part),
        () if package.find("SystemStructure.ssd").is_some() => save_as_zcos("an SSP package").into(),
        () if has("scicos_diagram(") => save_as_zcos("a Scicos script (.cosf)").into(),
        () => Ok(None),
    }
}

/// `scilab-6.0.1`, from `<!--Xcos - 2.0 - scilab-6.0.1 - 20180215 1000-->`.
fn release(bytes: &[u8]) -> Option<String> {
    let comment = &bytes[memmem::find(head(bytes), b"<!--Xcos - ")?..];
    Some(String::from_utf8_lossy(&comment[..memmem::find(head(comment), b"-->")?]).split(" - ").nth(2)?.to_owned())
}

impl Xcos {
    pub fn read(package: &Package, part: usize, name: &str, detail: Detail) -> Result<(Self, ApolomTree)> {
        let bytes = &package.parts[part].bytes;
        let syntax = Syntax::xml(bytes.clone())?;
        let diagram = syntax.root().first(DIAGRAM).ok_or_else(|| damaged("it holds no diagram"))?;
        let dictionary =
            package.get(DICTIONARY_PART).map(|bytes| dictionary::read(bytes)).transpose()?.unwrap_or_default();
        let mut tree = ApolomTree::new(name);
        (tree.release, tree.weigh) = (release(bytes), params::weigh);
        read_settings(diagram, &mut tree);
        if detail == Detail::Everything {
            let others = package
                .parts
                .iter()
                .filter(|other| !["", CONTENT_PART, DICTIONARY_PART].contains(&other.name.as_str()));
            tree.opaque.extend(
                others.filter(|other| !other.bytes.is_empty()).map(|other| (other.name.clone(), digest(&other.bytes))),
            );
            let is_known = |child: &Node| {
                matches!(child.attribute("as").as_deref(), Some("model" | "context" | "defaultParent" | "origin"))
            };
            tree.opaque.extend(
                diagram
                    .sections()
                    .filter(|child| !is_known(child))
                    .map(|child| (child.tag().into(), digest(child.raw()))),
            );
        }
        let mut reader = read::Reader { tree, dictionary: &dictionary, detail, diagrams: HashMap::default() };
        reader.system(BlockId::ROOT, diagram, 0)?;
        if detail == Detail::Everything {
            params::count_caches_in_use(&mut reader.tree);
        }
        let format = if package.container == Container::Plain { Format::Xcos } else { Format::Zcos };
        Ok((Self { format, part, syntax, diagrams: reader.diagrams }, reader.tree))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether writing `edited` must cause this change too. A name belongs to one link of a signal, and goes when
    /// that is cut. Whether saved values are in use follows from the expressions.
    pub fn is_side_effect(change: &Change, original: &ApolomTree, edited: &ApolomTree) -> bool {
        let is_cut =
            |wire: Wire| original[wire.to.block].dumper().is_none() && edited.source(wire.to) != Some(wire.from);
        matches!(change, Change::SignalName { blocks, .. } if original.wires_from(blocks.0).any(is_cut))
            || matches!(change, Change::Param { name, .. } if name == params::SAVED_VALUES)
    }
}

fn read_settings(diagram: Node, tree: &mut ApolomTree) {
    SOLVER_DEFAULTS.iter().for_each(|(name, value)| tree.solver.push(*name, value.to_string()));
    for (name, value) in diagram.attributes() {
        match value.parse::<f64>() {
            Ok(number) if tree.solver.get(&name).is_some() => tree.solver.set(&name, &number.to_string()),
            _ if name == "debugLevel" && value == "0" => {}
            _ => tree[BlockId::ROOT].params.push(name, value),
        }
    }
}
