//! `init`: a first project for a model, with the requirements that the model itself declares.

use std::collections::HashMap;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{Resolver, Safety, UniqueNames, suggested_name, to_identifier};
use apolom_model::{Activity, ApolomTree, BlockId, Claim, LogFormat, Port, PortKind, Role, Term};
use apolom_report::init::NewProject;
use apolom_spec::as_name;

use crate::project;
use crate::store::outputs::Outputs;
use crate::store::paths::{create_folder, folder_of, relative_to};

/// Where a model has no ports and no named lines, this many other signals are mapped.
const OTHER_SIGNALS: usize = 12;

struct Starter<'a> {
    tree: &'a ApolomTree,
    safety: Safety<'a>,
    /// Signals and constants share these.
    names: UniqueNames,
    ids: UniqueNames,
    mapped: HashMap<Port, String>,
    signals: Vec<(Port, LogFormat)>,
    constants: HashMap<String, String>,
    spec: String,
    report: NewProject,
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A number, or a vector of them, as a spec writes it.
fn literal(expression: &str) -> Option<String> {
    let cells = expression.trim_matches(['[', ']']).split([' ', ',', ';']).filter(|cell| !cell.is_empty());
    let numbers = cells.map(|cell| {
        cell.parse::<f64>()
            .ok()
            .filter(|own| !own.is_nan())
            .map(|own| format!("{own:?}").trim_end_matches(".0").to_owned())
    });
    let is_matrix = expression.contains(';')
        && expression.split(';').any(|row| row.trim_matches(['[', ']', ' ']).contains([' ', ',']));
    match &numbers.collect::<Option<Vec<_>>>()?[..] {
        [one] => Some(one.clone()),
        many => {
            (!many.is_empty() && expression.starts_with('[') && !is_matrix).then(|| format!("[{}]", many.join(", ")))
        }
    }
}

impl Starter<'_> {
    /// Returns the signal's name, or why it cannot be tapped.
    fn map(&mut self, source: Port) -> std::result::Result<String, String> {
        if !self.mapped.contains_key(&source) {
            let format = self.safety.assess(source, None).map_err(|refusal| refusal.explain(self.tree))?.format;
            self.mapped.insert(source, self.names.claim(&suggested_name(self.tree, source)));
            self.signals.push((source, format));
        }
        Ok(as_name(&self.mapped[&source]))
    }

    fn constant(&mut self, expression: &str) -> String {
        if !self.constants.contains_key(expression) {
            let name = self.names.claim(&to_identifier(&expression.replace('-', "minus_")));
            self.spec += &format!(
                "\n/// Set this to the value of `{}` in the model's workspace.\nconst {}\n",
                one_line(expression),
                as_name(&name)
            );
            self.constants.insert(expression.into(), as_name(&name));
            self.report.unset.push(name);
        }
        self.constants[expression].clone()
    }

    fn require(&mut self, name: &str, description: &str, rule: &str) {
        let id = self.ids.claim(&to_identifier(name));
        self.spec += &format!("\n/// {}\nrequirement {}: {rule}\n", one_line(description), as_name(&id));
        self.report.requirements.push(id);
    }

    fn adopt(&mut self, claim: &Claim) {
        let origin = format!("{} of `{}`", claim.origin, self.tree.path(claim.block));
        let signals =
            claim.terms.iter().filter_map(|term| if let Term::Signal(port) = term { Some(*port) } else { None });
        if let Some(why) = signals.filter_map(|port| self.map(port).err()).next() {
            return self.report.skipped.push(format!("{origin}: {why}"));
        }
        let text = |term: &Term| match term {
            Term::Text(text) => (*text).into(),
            Term::Signal(port) => as_name(&self.mapped[port]),
            Term::Expression(expression) => literal(expression).unwrap_or_else(|| self.constant(expression)),
        };
        let rule: String = claim.terms.iter().map(text).collect();
        self.require(
            &format!("{}_{}", self.tree.path(claim.block), claim.aspect),
            &format!("From the {origin}."),
            &rule,
        );
    }

    fn choose_signals(&mut self) {
        let (tree, top) = (self.tree, self.tree.children(BlockId::ROOT));
        for &block in top {
            let source = match tree[block].role {
                Role::Input { .. } => Some(block.output(1)),
                Role::Output { .. } => tree.source(block.input(1)),
                _ => None,
            };
            _ = source.map(|source| self.map(source));
        }
        for block in tree.blocks() {
            tree[block].signal_names.iter().for_each(|(port, _)| _ = self.map(block.output(*port)));
        }
        let sinks = top
            .iter()
            .filter(|&&block| tree[block].ports.get(PortKind::Out) == 0)
            .flat_map(|&block| tree.ports(block, PortKind::In));
        let shown: Vec<_> = sinks.filter_map(|input| tree.source(input)).collect();
        for others in [shown, tree.blocks().flat_map(|block| tree.ports(block, PortKind::Out)).collect()] {
            if self.signals.is_empty() {
                others.into_iter().filter(|&source| self.map(source).is_ok()).take(OTHER_SIGNALS).for_each(drop);
            }
        }
    }
}

pub fn run(model: &Path, folder: Option<&Path>) -> Result<NewProject> {
    let (document, folder) = (Document::open(model, Detail::Everything)?, folder.unwrap_or(folder_of(model)));
    let (tree, paths) = (document.tree(), [project::FILE, "mapping.toml", "spec.trio"].map(|name| folder.join(name)));
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Diagnostic::error(format!("{} exists, and `init` overwrites nothing", path.display()))
            .help("name another folder with --out")
            .into();
    } else if tree.dumpers().next().is_some() {
        return Diagnostic::error("the model is instrumented already")
            .in_file(model.display())
            .help("start from the original")
            .into();
    }
    let (safety, spec) = (
        Safety::new(tree, document.dialect()),
        "// Made by `apolom init` from what the model declares. Add your own requirements.\n".into(),
    );
    let mut starter = Starter {
        tree,
        safety,
        spec,
        names: <_>::default(),
        ids: <_>::default(),
        mapped: <_>::default(),
        signals: Vec::new(),
        constants: <_>::default(),
        report: <_>::default(),
    };
    ["pi", "inf", "nan", "true", "false"].iter().for_each(|name| starter.names.reserve(name));
    starter.choose_signals();
    let is_live = |&block: &BlockId| {
        tree.ancestors(block).chain([block]).all(|own| tree[own].traits.activity == Activity::Active)
    };
    tree.blocks()
        .filter(is_live)
        .flat_map(|block| document.dialect().claims(tree, block))
        .for_each(|claim| starter.adopt(&claim));
    let plain =
        starter.signals.iter().filter(|(_, format)| *format == LogFormat::Array).map(|own| own.0).take(OTHER_SIGNALS);
    let plain: Vec<_> = Some(plain.collect::<Vec<_>>())
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| starter.signals.iter().map(|own| own.0).take(1).collect());
    if plain.is_empty() {
        return Diagnostic::error("the model has no signal that can be tapped")
            .in_file(model.display())
            .help("`apolom signals MODEL` says why, for each")
            .into();
    }
    for name in plain
        .iter()
        .filter(|_| starter.report.requirements.is_empty())
        .map(|source| starter.mapped[source].clone())
        .collect::<Vec<_>>()
    {
        starter.require(
            &format!("{name}_is_finite"),
            "The model declares no limit, so this only asks for finite numbers.",
            &format!("abs({}) < inf", as_name(&name)),
        );
    }
    let resolver = Resolver::new(tree, document.file_name());
    let mapping: String = starter
        .signals
        .iter()
        .map(|(source, _)| format!("{} = {}\n", starter.mapped[source], resolver.selector_for(*source)))
        .collect();
    // Xcos diagrams mostly keep the default of 100,000 s.
    let stop_time = if tree.solver.get("finalIntegrationTime") == Some("100000") { "stop_time = 10\n" } else { "" };
    create_folder(folder)?;
    let model_name = toml::Value::from(relative_to(folder, model));
    let project = format!(
        "model = {model_name}\nmapping = \"mapping.toml\"\nspecs = [\"spec.trio\"]\n\n[[case]]\nname = \"nominal\"\n{stop_time}"
    );
    let mut outputs = Outputs::sparing([model]);
    paths
        .iter()
        .zip([project, format!("[signals]\n{mapping}"), starter.spec])
        .try_for_each(|(path, text)| outputs.add(path, text.as_bytes()))?;
    outputs.commit()?;
    let signals = starter.signals.iter().map(|(source, _)| starter.mapped[source].clone()).collect();
    Ok(NewProject { files: paths.map(|path| path.display().to_string()).into(), signals, ..starter.report })
}
