//! The Simulink dialect. MathWorks publishes no specification: `docs/simulink.md` lists what real files show.

mod charts;
mod faces;
mod meaning;
mod nested;
mod ports;
mod read;
mod recipes;
mod release;
mod saboteur;
mod settings;
mod sids;
mod variations;
mod weights;
mod write;
mod write_lines;
mod write_parts;

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId};
use rayon::prelude::*;

use crate::package::{Container, Package, damaged};
use crate::syntax::{Node, Syntax, without_bom};
use crate::{Detail, Format};
use release::Release;

const DIAGRAM_PART: &str = "simulink/blockdiagram.xml";
const JSON_DIAGRAM_PART: &str = "simulink/blockDiagram.json";
const SYSTEMS_FOLDER: &str = "simulink/systems/";
const ROOT_SYSTEM: &str = "system_root";
const ROOT_TAGS: [&str; 3] = ["Model", "Library", "Subsystem"];

/// Where a node is in the package.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    part: usize,
    node: u32,
}

/// A node, with the part that it is in.
#[derive(Clone, Copy)]
struct Located<'a> {
    part: usize,
    node: Node<'a>,
}

impl<'a> Located<'a> {
    fn place(self) -> Place {
        Place { part: self.part, node: self.node.index }
    }

    fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }
}

/// Where the text of a block is.
#[derive(Debug, Clone, Copy, Default)]
struct Origin {
    block: Option<Place>,
    system: Option<Place>,
}

/// The syntax trees of a package's parts, for those that the reader looks into.
struct Parts(Vec<Option<Arc<Syntax>>>);

impl Parts {
    /// A part whose very bytes were parsed for `earlier` is not parsed again.
    fn parse(package: &Package, detail: Detail, earlier: Option<&Self>) -> Result<Self> {
        let parsed_before = earlier.iter().flat_map(|parts| parts.0.iter().flatten());
        let parsed_before: foldhash::HashMap<_, _> = parsed_before.map(|syntax| (syntax.identity(), syntax)).collect();
        let parsed = package.parts.par_iter().map(|part| {
            let name = part.name.as_str();
            let needed = name == DIAGRAM_PART
                || [
                    SYSTEMS_FOLDER,
                    "simulink/bddefaults",
                    "simulink/configSet",
                    "simulink/stateflow",
                    "metadata/core",
                    "metadata/mwcoreProperties.",
                ]
                .iter()
                .any(|start| name.starts_with(start));
            let parse = || match parsed_before.get(&part.bytes.identity()) {
                Some(&syntax) => Ok(syntax.clone()),
                None => Syntax::xml(part.bytes.clone()).map(Arc::new).map_err(|error| in_part(error, name)),
            };
            match package.container {
                Container::Plain => Syntax::braces(part.bytes.clone()).map(Arc::new).map(Some),
                _ if !name.ends_with(".xml") => Ok(None),
                _ if needed => parse().map(Some),
                _ => Ok((detail == Detail::Everything).then(parse).and_then(|syntax| syntax.ok())),
            }
        });
        Ok(Self(parsed.collect::<Vec<_>>().into_iter().collect::<std::result::Result<_, _>>()?))
    }

    /// The top element of a part.
    fn top(&self, package: &Package, name: &str) -> Option<Located<'_>> {
        let part = package.find(name)?;
        Some(Located { part, node: self.0[part].as_ref()?.root().sections().next()? })
    }

    fn get(&self, place: Option<Place>) -> Result<Located<'_>> {
        let located =
            place.and_then(|Place { part, node }| Some(Located { part, node: self.0[part].as_ref()?.node(node) }));
        located.ok_or_else(|| Diagnostic::error("an edit names a block that has no text in the file").into())
    }
}

fn in_part(mut diagnostic: Diagnostic, part: &str) -> Diagnostic {
    if !part.is_empty() {
        diagnostic.message += &format!(" of {part}");
    }
    diagnostic
}

pub struct Simulink {
    format: Format,
    release: Release,
    parts: Parts,
    origins: Vec<Origin>,
}

/// The sections that everything else hangs from.
#[derive(Clone, Copy)]
struct Outline<'a> {
    package: &'a Package,
    parts: &'a Parts,
    /// Holds the model section, and in older files Stateflow's too.
    file: Option<Node<'a>>,
    /// Absent where the top part is JSON.
    model: Option<Node<'a>>,
    root_system: Located<'a>,
}

impl<'a> Outline<'a> {
    fn find(package: &'a Package, parts: &'a Parts) -> Result<Self> {
        let file = match package.container {
            Container::Plain => parts.0[0].as_ref().map(|syntax| Located { part: 0, node: syntax.root() }),
            _ => parts.top(package, DIAGRAM_PART),
        };
        let model = file.and_then(|file| file.node.sections().find(|section| ROOT_TAGS.contains(&section.tag())));
        let root_system = match (file, model.and_then(|model| model.first("System"))) {
            (Some(file), Some(system)) => follow(package, parts, file.at(system))?,
            (None, _) if package.find(JSON_DIAGRAM_PART).is_some() => system_part(package, parts, ROOT_SYSTEM)?,
            (None, _) if package.parts.iter().any(|part| part.name.to_lowercase().contains("protected")) => {
                return protected_model().into();
            }
            _ => return not_simulink("it holds no block diagram").into(),
        };
        Ok(Self { package, parts, file: file.map(|file| file.node), model, root_system })
    }

    fn part(self, name: &str) -> Option<Node<'a>> {
        self.parts.top(self.package, name).map(|top| top.node)
    }
}

fn system_part<'a>(package: &Package, parts: &'a Parts, reference: &str) -> Result<Located<'a>> {
    let name = format!("{SYSTEMS_FOLDER}{reference}.xml");
    parts.top(package, &name).ok_or_else(|| damaged(format!("its part {name} is missing or empty")).into())
}

/// A `System` element itself, or the part that it refers to.
fn follow<'a>(package: &Package, parts: &'a Parts, system: Located<'a>) -> Result<Located<'a>> {
    system.node.attribute("Ref").map_or(Ok(system), |reference| system_part(package, parts, &reference))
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

impl Simulink {
    pub fn read(package: &Package, name: &str, detail: Detail, earlier: Option<&Self>) -> Result<(Self, ApolomTree)> {
        if package.container == Container::Plain && !starts_like_a_classic_model(&package.parts[0].bytes) {
            return not_simulink("it is no zip archive, and does not start with `Model {`").into();
        }
        let parts = Parts::parse(package, detail, earlier.map(|earlier| &earlier.parts))?;
        let outline = Outline::find(package, &parts)?;
        let release = Release::of(outline);
        let mut tree = ApolomTree::new(name);
        tree.release = release.name();
        tree.weigh = weights::weigh;
        settings::read(outline, &mut tree, detail)?;
        let origins = read::systems(outline, &mut tree, detail)?;
        charts::read(outline, &mut tree, detail);
        meaning::of_subsystems(&mut tree);
        recipes::recognise_dumpers(&mut tree);
        if detail == Detail::Everything {
            nested::digest_the_rest(outline, &origins, &mut tree);
        }
        let is_split = package.parts[outline.root_system.part].name.starts_with(SYSTEMS_FOLDER);
        let format = match package.container {
            Container::Plain => Format::ClassicMdl,
            Container::Text => Format::TextPackageMdl,
            Container::Zip if is_split => Format::SplitSlx,
            Container::Zip => Format::SingleSlx,
        };
        Ok((Self { format, release, parts, origins }, tree))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    fn block_text(&self, block: BlockId) -> Result<Located<'_>> {
        self.parts.get(self.origins.get(block.index()).and_then(|origin| origin.block))
    }

    fn system_text(&self, block: BlockId) -> Result<Located<'_>> {
        self.parts.get(self.origins.get(block.index()).and_then(|origin| origin.system))
    }
}
