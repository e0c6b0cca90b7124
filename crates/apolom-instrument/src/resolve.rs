//! From a selector to the output that it means, and back.

use std::collections::BTreeSet;

use apolom_diag::{Diagnostic, plural};
use apolom_model::{ApolomTree, BlockId, External, PathIndex, Port, PortKind, Role, escape_name};

use crate::mapping::{Selector, Side};

const CANDIDATES_SHOWN: usize = 6;

type Resolved<T> = Result<T, Diagnostic>;

pub struct Resolver<'a> {
    tree: &'a ApolomTree,
    model: &'a str,
    paths: PathIndex<'a>,
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\t', "\\t").replace('\n', "\\n"))
}

impl<'a> Resolver<'a> {
    /// `model` is what messages call the file.
    pub fn new(tree: &'a ApolomTree, model: &'a str) -> Self {
        Self { tree, model, paths: PathIndex::new(tree) }
    }

    /// The TOML that selects this output.
    pub fn selector_for(&self, output: Port) -> String {
        let mut path = self.tree.path(output.block);
        if self.paths.find(&path) != [output.block] {
            let name = &self.tree[output.block].name;
            path = format!("{}{}", &path[..path.len() - escape_name(name).len()], name.replace('/', "//"));
        }
        let port = if output.index == 1 { String::new() } else { format!(", port = {}", output.index) };
        match &self.tree[output.block].id {
            Some(id) if self.paths.find(&path) != [output.block] => format!("{{ id = {}{port} }}", quoted(id)),
            _ if port.is_empty() => quoted(&path),
            _ => format!("{{ block = {}{port} }}", quoted(&path)),
        }
    }

    pub(crate) fn resolve(&self, selector: &Selector) -> Resolved<Port> {
        let tree = self.tree;
        match selector {
            Selector::Block(path, side) => self.port(self.block(path)?, *side),
            Selector::Id(id, side) => match self.with_id(id)[..] {
                [block] => self.port(block, *side),
                [] => Err(Diagnostic::error(format!("no block has the id `{id}` in {}", self.model))
                    .help("the block may have been removed; `apolom inspect MODEL --all` lists the ids")),
                ref many => Err(self.ambiguous(&format!("the id `{id}`"), many.iter().map(|block| block.output(1)))),
            },
            Selector::Line { name, within } => {
                let outputs = |block: BlockId| {
                    tree[block].signal_names.iter().map(move |(port, name)| (name.as_str(), block.output(*port)))
                };
                // A Bus Selector labels its lines with the names of the elements, in angle brackets.
                let picked = |block: BlockId| match &tree[block].role {
                    Role::BusSelector(paths) => paths
                        .iter()
                        .zip(1..)
                        .filter_map(|(path, port)| Some((path.rsplit('.').next()?, block.output(port))))
                        .collect(),
                    _ => Vec::new(),
                };
                let own = self.named("line", name, within.as_deref(), tree.blocks().flat_map(outputs));
                let shown = || self.named("line", name, within.as_deref(), tree.blocks().flat_map(picked));
                match own {
                    Ok(port) if name.starts_with('<') => shown().or(Ok(port)),
                    Err(problem) if problem.message.starts_with("no ") => {
                        shown().map_err(|other| if other.message.starts_with("no ") { problem } else { other })
                    }
                    own => own,
                }
            }
            Selector::Goto { tag, within } => {
                let gotos = tree.blocks().filter_map(|block| match &tree[block].role {
                    Role::Goto(tag, _) => Some((tag.as_str(), block.input(1))),
                    _ => None,
                });
                self.feed(self.named("Goto tag", tag, within.as_deref(), gotos)?)
            }
        }
    }

    pub(crate) fn with_id(&self, id: &str) -> Vec<BlockId> {
        self.tree.blocks().filter(|&block| self.tree[block].id.as_deref() == Some(id)).collect()
    }

    pub fn block(&self, path: &str) -> Resolved<BlockId> {
        match self.paths.find(path)[..] {
            [block] => return Ok(block),
            [] => {}
            ref many => return Err(self.ambiguous(&format!("`{path}`"), many.iter().map(|block| block.output(1)))),
        }
        let last = self.paths.deepest_on(path);
        if let Role::External(kind, target) = &self.tree[last].role {
            let kind = match kind {
                External::LibraryLink => "library link",
                External::ModelReference => "referenced model",
                External::SubsystemReference => "referenced subsystem",
            };
            let (owner, target) = (self.tree.path(last), target.replace('\n', " "));
            let refusal = Diagnostic::error(format!(
                "`{path}` would be inside the {kind} `{owner}`, whose contents are in `{target}`"
            ));
            let port = self.port(last, Side::Usual).ok().map(|port| format!(", such as {}", self.selector_for(port)));
            return Err(refusal.help(format!("tap the ports of the {kind}{}", port.unwrap_or_default())));
        }
        let missing = Diagnostic::error(format!("no block `{path}` in {}", self.model));
        Err(match self.paths.nearest(path) {
            Some(block) => missing.help(format!("did you mean `{}`?", self.tree.path(block))),
            None => missing.help("it may have been renamed or removed; `apolom signals MODEL` lists what is there"),
        })
    }

    fn port(&self, block: BlockId, side: Side) -> Resolved<Port> {
        let ports = self.tree[block].ports;
        let port = match side {
            Side::Output(1) | Side::Usual if ports.get(PortKind::Out) == 0 && ports.get(PortKind::In) == 1 => {
                block.input(1)
            }
            Side::Usual if ports.get(PortKind::Out) == 0 && ports.get(PortKind::In) > 1 => {
                let message = format!("`{}` is a sink with {} inputs", self.tree.path(block), ports.get(PortKind::In));
                return Err(Diagnostic::error(message).help("choose one, as in { block = \"...\", input = 1 }"));
            }
            // These lead to a refusal that says why.
            Side::Usual => [PortKind::Out, PortKind::PhysicalRight, PortKind::PhysicalLeft, PortKind::EventOut]
                .into_iter()
                .find(|&kind| ports.get(kind) > 0)
                .map_or(block.output(1), |kind| block.port(kind, 1)),
            Side::Output(index) => block.output(index),
            Side::Input(index) => block.input(index),
        };
        let count = ports.get(port.kind);
        if port.index > count {
            let side = if port.kind == PortKind::In { "input" } else { "output" };
            return Err(Diagnostic::error(format!("`{}` has no {port}", self.tree.path(block)))
                .help(format!("it has {}; `apolom signals MODEL` lists the signals", plural(count, side))));
        }
        self.feed(port)
    }

    /// An output itself, or the output that feeds an input.
    fn feed(&self, port: Port) -> Resolved<Port> {
        if port.kind != PortKind::In {
            return Ok(port);
        }
        self.tree.source(port).ok_or_else(|| {
            Diagnostic::error(format!("no line feeds {}", self.tree.describe(port)))
                .help("connect it, or map another signal")
        })
    }

    /// A name right in `within` outranks the same name further down.
    fn named(
        &self,
        what: &str,
        name: &str,
        within: Option<&str>,
        all: impl Iterator<Item = (&'a str, Port)>,
    ) -> Resolved<Port> {
        let tree = self.tree;
        let scope = match within {
            Some(path) if !["", "/", tree.name()].contains(&path) || !self.paths.find(path).is_empty() => {
                self.block(path)?
            }
            _ => BlockId::ROOT,
        };
        let visible: Vec<_> =
            all.filter(|(_, port)| tree.ancestors(port.block).any(|system| system == scope)).collect();
        let wanted = escape_name(name.trim_matches(['<', '>']));
        let mut found: BTreeSet<_> =
            visible.iter().filter(|(own, _)| escape_name(own) == wanted).map(|&(_, port)| port).collect();
        if within.is_some() && found.iter().any(|port| tree.system_of(port.block) == scope) {
            found.retain(|port| tree.system_of(port.block) == scope);
        }
        match (found.first(), found.len()) {
            (Some(&port), 1) => Ok(port),
            (None, _) => {
                let place = within.map_or_else(|| self.model.to_owned(), |path| format!("`{path}`"));
                Err(Diagnostic::error(format!("no {what} `{name}` in {place}"))
                    .suggest(name, visible.iter().map(|(own, _)| *own))
                    .help("`apolom signals MODEL` lists the signals and their names"))
            }
            _ => Err(self
                .ambiguous(&format!("the {what} `{name}`"), found.into_iter().filter_map(|port| self.feed(port).ok()))
                .help("or add `within = \"Subsystem\"`")),
        }
    }

    fn ambiguous(&self, what: &str, outputs: impl Iterator<Item = Port>) -> Diagnostic {
        let choices: Vec<_> = outputs.take(CANDIDATES_SHOWN).map(|port| self.selector_for(port)).collect();
        Diagnostic::error(format!("{what} is ambiguous in {}", self.model))
            .help(format!("choose one: {}", choices.join(" or ")))
    }
}
