//! From a mapping to the edits that add its dumpers.

use apolom_diag::{Diagnostic, Error, Result, Span};
use apolom_model::{ApolomTree, BlockId, Dialect, Dumper, Edits, LogFormat, PathPattern, Port, PortKind, Role};
use foldhash::{HashMap, HashSet};

use crate::mapping::{NamedSignal, Select};
use crate::names::UniqueNames;
use crate::placement::Placer;
use crate::{Assessment, Caution, Mapping, Refusal, Resolver, Safety, to_identifier};

/// Starts the names of dumpers and their logs, so that they cannot be taken for the user's own.
const PREFIX: &str = "apolom_";

pub struct Tap {
    /// What specs call the signal.
    pub name: String,
    pub source: Port,
    pub dumper: Dumper,
    pub cautions: Vec<Caution>,
}

pub struct Skipped {
    pub source: Port,
    pub refusal: Refusal,
}

pub struct Plan {
    pub taps: Vec<Tap>,
    pub skipped: Vec<Skipped>,
    pub edits: Edits,
    pub warnings: Vec<String>,
}

/// Every port of a block that a line can leave from, including those that cannot be tapped.
pub fn signals_of(tree: &ApolomTree, block: BlockId) -> impl Iterator<Item = Port> {
    use PortKind::*;
    [Out, State, EventOut, PhysicalLeft, PhysicalRight].into_iter().flat_map(move |kind| tree.ports(block, kind))
}

/// `earlier_id` gives the id that a signal's block had when it was last instrumented, to explain a rename.
pub fn plan(
    tree: &ApolomTree,
    model: &str,
    dialect: &dyn Dialect,
    mapping: &Mapping,
    earlier_id: &dyn Fn(&str) -> Option<String>,
) -> Result<Plan> {
    if let Some(dumper) = tree.dumpers().next() {
        return Diagnostic::error(format!("the model is instrumented already: `{}` is a dumper", tree.path(dumper)))
            .in_file(model)
            .help("instrument the original, or take the dumpers out with `apolom strip`")
            .into();
    }
    let mut chooser = Chooser {
        tree,
        mapping,
        resolver: Resolver::new(tree, model),
        safety: Safety::new(tree, dialect),
        names: UniqueNames::default(),
        seen: HashSet::default(),
        chosen: Vec::new(),
        skipped: Vec::new(),
        problems: Vec::new(),
    };
    mapping.signals.iter().for_each(|signal| chooser.choose_named(signal, earlier_id));
    mapping.selections.iter().for_each(|selection| chooser.choose_matching(selection));
    Error::check(chooser.problems)?;
    if chooser.chosen.is_empty() {
        let nothing = Diagnostic::error(format!("the mapping selects no signal of {model} that can be tapped"));
        return match chooser.skipped.first() {
            Some(first) => {
                nothing.help(format!("{} is skipped: {}", tree.describe(first.source), first.refusal.explain(tree)))
            }
            None => nothing.help("add signals under [signals]; `apolom signals MODEL` prints a line to paste for each"),
        }
        .in_file(mapping.source.name())
        .into();
    }
    let (mut edits, mut placer) = (Edits::new(tree), Placer::default());
    let taps = add_dumpers(tree, dialect, chooser.chosen, &mut edits, &mut placer);
    let mut warnings = dialect.cautions(tree);
    if let Some(period) = &mapping.sample_period {
        let bounds = placer.place_below(tree, BlockId::ROOT);
        dialect.add_sampling_clock(&mut edits, bounds, &period.get_ref().to_string()).ok_or_else(|| {
            Diagnostic::error("`sample_period` is for Xcos models")
                .at(&mapping.source, period.span())
                .help("Simulink logs at every solver step; set the model's largest step size")
        })?;
        warnings.push(
            "the sampling clock restarts the solver at each tick, so the copy's results differ from the model's".into(),
        );
    } else if !tree.blocks().any(|block| tree[block].traits.is_clock) {
        let sparse = taps.iter().filter(|tap| tap.cautions.contains(&Caution::Continuous));
        warnings.extend(sparse.map(|tap| format!(
        "`{}` is continuous and the model has no clock, so its log may hold only the first and last values; set `sample_period` in the mapping", tap.name)));
    }
    for tap in &taps {
        let risks = tap.cautions.iter().filter(|caution| caution.may_change_results());
        warnings.extend(risks.map(|caution| format!("`{}`: {}", tap.name, caution.explain(tree))));
    }
    Ok(Plan { taps, skipped: chooser.skipped, edits, warnings })
}

type Chosen = (String, Port, Assessment);

struct Chooser<'a> {
    tree: &'a ApolomTree,
    mapping: &'a Mapping,
    resolver: Resolver<'a>,
    safety: Safety<'a>,
    names: UniqueNames,
    seen: HashSet<Port>,
    chosen: Vec<Chosen>,
    skipped: Vec<Skipped>,
    problems: Vec<Diagnostic>,
}

impl Chooser<'_> {
    fn choose_named(&mut self, signal: &NamedSignal, earlier_id: &dyn Fn(&str) -> Option<String>) {
        self.names.reserve(&signal.name);
        let explain_rename =
            |problem: Diagnostic| match earlier_id(&signal.name).map(|id| self.resolver.with_id(&id)).as_deref() {
                Some(&[block]) if problem.message.starts_with("no block") => problem.help(format!(
                    "the block that `{}` was last taken from is now `{}`",
                    signal.name,
                    self.tree.path(block)
                )),
                _ => problem,
            };
        let outcome = self.resolver.resolve(&signal.selector).map_err(explain_rename).and_then(|source| {
            let assessment =
                self.safety.assess(source, signal.format).map_err(|refusal| self.refuse(source, refusal))?;
            Ok((signal.name.clone(), source, assessment))
        });
        match outcome {
            Ok(chosen) => {
                self.seen.insert(chosen.1);
                self.chosen.push(chosen);
            }
            Err(problem) => self.problems.push(problem.at(&self.mapping.source, signal.span.clone())),
        }
    }

    fn refuse(&self, source: Port, refusal: Refusal) -> Diagnostic {
        let problem =
            Diagnostic::error(format!("cannot tap {}: {}", self.tree.describe(source), refusal.explain(self.tree)));
        match self.safety.nearest_safe(source, refusal) {
            Some(safe) if safe == source => problem.help("leave out `format`"),
            Some(safe) => problem.help(format!("the nearest safe signal is {}", self.resolver.selector_for(safe))),
            None if matches!(refusal, Refusal::File(_)) => problem.help("tap its ports in a model that uses it"),
            None => problem.help("no signal nearby is safe; `apolom signals MODEL` lists those that are"),
        }
    }

    fn matching(&mut self, patterns: &[String], span: &Span) -> Vec<BlockId> {
        let mut blocks = Vec::new();
        for pattern in patterns {
            let found = PathPattern::new(pattern).matches(self.tree);
            if found.is_empty() {
                let fixed = pattern.split(['*', '?']).next().unwrap_or_default().trim_end_matches('/');
                let mut problem = Diagnostic::error(format!("the pattern `{pattern}` matches no block"));
                problem.help = self
                    .resolver
                    .block(fixed)
                    .err()
                    .filter(|_| !fixed.is_empty())
                    .map(|error| error.help)
                    .unwrap_or_default();
                self.problems.push(
                    problem.help("`*` stays within a name; `**` crosses levels").at(&self.mapping.source, span.clone()),
                );
            }
            blocks.extend(found);
        }
        blocks
    }

    fn choose_matching(&mut self, selection: &Select) {
        let tree = self.tree;
        let mut blocks = self.matching(selection.blocks.get_ref().as_slice(), &selection.blocks.span());
        let excluded =
            selection.exclude.as_ref().map(|exclude| self.matching(exclude.get_ref().as_slice(), &exclude.span()));
        let excluded: HashSet<_> = excluded.into_iter().flatten().collect();
        blocks.retain(|block| !excluded.contains(block));
        let outputs = blocks.iter().flat_map(|&block| signals_of(tree, block)).map(|output| (output, output));
        let sinks = blocks.iter().filter(|&&block| tree[block].ports.get(PortKind::Out) == 0);
        let inputs = sinks.flat_map(|&sink| tree.ports(sink, PortKind::In));
        let feeds = inputs
            .filter_map(|input| Some((input, tree.source(input).filter(|source| !excluded.contains(&source.block))?)));
        for (named_after, source) in outputs.chain(feeds) {
            if !self.seen.insert(source) {
                continue;
            }
            match self.safety.assess(source, selection.format.map(LogFormat::from)) {
                Ok(assessment) => {
                    self.chosen.push((self.names.claim(&name_after(tree, named_after)), source, assessment))
                }
                Err(refusal) => self.skipped.push(Skipped { source, refusal }),
            }
        }
    }
}

/// The block's path as an identifier, with the port's number where there are several.
fn name_after(tree: &ApolomTree, port: Port) -> String {
    let path = tree.path(port.block);
    to_identifier(&if tree[port.block].ports.get(port.kind) > 1 { format!("{path}_{}", port.index) } else { path })
}

/// The name to offer for a signal: that of its line, of its port at the root, or else of its block.
pub fn suggested_name(tree: &ApolomTree, source: Port) -> String {
    let is_root_port = |&block: &BlockId| {
        matches!(tree[block].role, Role::Input { .. } | Role::Output { .. }) && tree.system_of(block) == BlockId::ROOT
    };
    let fed = tree.wires_from(source.block).filter(|wire| wire.from == source).map(|wire| wire.to.block);
    let port = Some(source.block).filter(is_root_port).or_else(|| fed.filter(is_root_port).min());
    let name = tree[source.block].signal_name(source.index).or(port.map(|port| tree[port].name.as_str()));
    name.map_or_else(|| name_after(tree, source), to_identifier)
}

fn add_dumpers(
    tree: &ApolomTree,
    dialect: &dyn Dialect,
    chosen: Vec<Chosen>,
    edits: &mut Edits,
    placer: &mut Placer,
) -> Vec<Tap> {
    let mut files = UniqueNames::default();
    for file in tree.blocks().filter_map(|block| tree[block].traits.data_file.as_deref()) {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file).trim_matches('\'').to_lowercase();
        files.reserve(name.trim_end_matches(".mat"));
    }
    let mut taps = Vec::new();
    let mut block_names: HashMap<BlockId, UniqueNames> = HashMap::default();
    for (name, source, Assessment { format, cautions }) in chosen {
        let (variable, system) = (to_identifier(&name), tree.system_of(source.block));
        let stem = files.claim(&format!("{PREFIX}{variable}"));
        let siblings = block_names.entry(system).or_insert_with(|| {
            let mut names = UniqueNames::default();
            tree.children(system).iter().for_each(|&block| names.reserve(&tree[block].name));
            names
        });
        let dumper = Dumper { variable: variable.into(), file: format!("{stem}.mat").into(), format };
        let block = dialect.add_dumper(edits, system, &siblings.claim(&stem), placer.place_near(tree, source), &dumper);
        edits.connect(source, block.input(1));
        taps.push(Tap { name, source, dumper, cautions });
    }
    taps
}
