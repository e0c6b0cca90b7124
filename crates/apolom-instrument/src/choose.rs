//! Which outputs a mapping selects, what they are called, and which of them must be skipped.

use apolom_diag::Diagnostic;
use apolom_model::{ApolomTree, BlockId, Dialect, LogFormat, PathPattern, Port, PortKind};
use foldhash::HashSet;
use toml::Spanned;

use crate::hazard::Refusal;
use crate::mapping::{Mapping, NamedSignal, Select};
use crate::names::UniqueNames;
use crate::resolve::{Resolver, Unresolved};
use crate::safety::{Assessment, Safety};
use crate::signals::{name_from_path, signals_of};
use crate::text_or::TextOr;

pub(crate) struct Chosen {
    pub name: String,
    pub source: Port,
    pub assessment: Assessment,
}

pub struct Skipped {
    pub source: Port,
    pub refusal: Refusal,
}

#[derive(Default)]
pub(crate) struct Choices {
    pub chosen: Vec<Chosen>,
    pub skipped: Vec<Skipped>,
    /// An error for each entry that does not fit the model. The other entries are chosen all the same.
    pub problems: Vec<Diagnostic>,
    pub warnings: Vec<String>,
}

/// What a name of a mapping stands for.
pub struct Meaning {
    pub name: String,
    pub source: Port,
}

/// The names that a mapping gives, and an error for each of its entries that does not fit the model.
pub fn meanings(
    tree: &ApolomTree,
    model: &str,
    dialect: &dyn Dialect,
    mapping: &Mapping,
) -> (Vec<Meaning>, Vec<Diagnostic>) {
    let choices = choose_signals(tree, model, &Safety::new(tree, dialect), mapping, &|_| None);
    let meanings = choices.chosen.into_iter().map(|Chosen { name, source, .. }| Meaning { name, source });
    (meanings.collect(), choices.problems)
}

/// The outputs that a mapping selects. One that cannot be tapped is an error if the mapping names it, and is only
/// skipped if a pattern matches it.
pub(crate) fn choose_signals(
    tree: &ApolomTree,
    model: &str,
    safety: &Safety,
    mapping: &Mapping,
    earlier_id: &dyn Fn(&str) -> Option<String>,
) -> Choices {
    let mut chooser = Chooser {
        tree,
        mapping,
        earlier_id,
        resolver: Resolver::new(tree, model),
        safety,
        names: UniqueNames::default(),
        seen: HashSet::default(),
        choices: Choices::default(),
    };
    for signal in &mapping.signals {
        if let Err(problem) = chooser.choose_named(signal) {
            chooser.choices.problems.push(problem.at(&mapping.source, signal.span.clone()));
        }
    }
    for selection in &mapping.selections {
        chooser.choose_matching(selection);
    }
    chooser.choices
}

struct Chooser<'a> {
    tree: &'a ApolomTree,
    mapping: &'a Mapping,
    earlier_id: &'a dyn Fn(&str) -> Option<String>,
    resolver: Resolver<'a>,
    safety: &'a Safety<'a>,
    names: UniqueNames,
    /// The outputs that are chosen or skipped already.
    seen: HashSet<Port>,
    choices: Choices,
}

impl Chooser<'_> {
    fn choose_named(&mut self, signal: &NamedSignal) -> Result<(), Diagnostic> {
        self.names.reserve(&signal.name);
        let source = match self.resolver.resolve(&signal.selector) {
            Ok(source) => source,
            Err(Unresolved::NoBlock(problem)) => return Err(self.explain_rename(&signal.name, problem)),
            Err(unresolved) => return Err(unresolved.into_diagnostic()),
        };
        let assessment =
            self.safety.assess(source, signal.format).map_err(|refusal| self.explain_refusal(source, refusal))?;
        self.seen.insert(source);
        self.choices.chosen.push(Chosen { name: signal.name.clone(), source, assessment });
        Ok(())
    }

    /// Adds where the signal's block went, if its earlier id still finds it.
    fn explain_rename(&self, signal: &str, problem: Diagnostic) -> Diagnostic {
        let Some(id) = (self.earlier_id)(signal) else { return problem };
        let [block] = self.resolver.blocks_with_id(&id)[..] else { return problem };
        problem.help(format!("the block that `{signal}` was last taken from is now `{}`", self.tree.path(block)))
    }

    fn explain_refusal(&self, source: Port, refusal: Refusal) -> Diagnostic {
        let problem =
            Diagnostic::error(format!("cannot tap {}: {}", self.tree.describe(source), refusal.explain(self.tree)));
        match self.safety.nearest_safe(source, refusal) {
            Some(safe) if safe == source => problem.help("leave out `format`"),
            Some(safe) => problem.help(format!("the nearest safe signal is {}", self.resolver.selector_for(safe))),
            None if matches!(refusal, Refusal::File(_)) => problem.help("tap its ports in a model that uses it"),
            None => problem.help("no signal nearby is safe; `apolom signals MODEL` lists those that are"),
        }
    }

    /// Takes the outputs of the matching blocks, and then what feeds the sinks among them.
    fn choose_matching(&mut self, selection: &Select) {
        let tree = self.tree;
        let mut blocks = self.matching_blocks(&selection.blocks, selection.deep);
        let mut excluded = HashSet::default();
        if let Some(patterns) = &selection.exclude {
            excluded.extend(self.matching_blocks(patterns, selection.deep));
        }
        blocks.retain(|block| !excluded.contains(block));
        for output in blocks.iter().flat_map(|&block| signals_of(tree, block)) {
            self.choose_or_skip(output, output, selection);
        }
        let sinks = blocks.iter().filter(|&&block| tree[block].ports.get(PortKind::Out) == 0);
        for input in sinks.flat_map(|&sink| tree.ports(sink, PortKind::In)) {
            if let Some(source) = tree.source(input)
                && !excluded.contains(&source.block)
            {
                self.choose_or_skip(source, input, selection);
            }
        }
    }

    fn choose_or_skip(&mut self, source: Port, named_after: Port, selection: &Select) {
        let is_new = self.seen.insert(source);
        if !is_new {
            return;
        }
        let assessed = match self.safety.ban_on_blocks(source) {
            Some(refusal) if !selection.deep => Err(refusal),
            _ => self.safety.assess(source, selection.format.map(LogFormat::from)),
        };
        match assessed {
            Ok(assessment) => {
                let wanted = name_from_path(self.tree, named_after);
                let name = self.names.claim(&wanted);
                if name != wanted {
                    self.warn_if_displaced(source, &wanted, &name);
                }
                self.choices.chosen.push(Chosen { name, source, assessment });
            }
            Err(refusal) => self.choices.skipped.push(Skipped { source, refusal }),
        }
    }

    /// A spec that was written for the selected signal would now read another.
    fn warn_if_displaced(&mut self, source: Port, wanted: &str, name: &str) {
        if let Some(taken) = self.mapping.names().find(|taken| taken.eq_ignore_ascii_case(wanted)) {
            self.choices.warnings.push(format!(
                "[[select]] would call {} `{wanted}`, but [signals] gives `{taken}` to another signal, so it is `{name}`; \
                 rename that entry, or give this signal an entry too",
                self.tree.describe(source)
            ));
        }
    }

    /// The blocks that match any of the patterns. Records a problem for each pattern that matches nothing.
    fn matching_blocks(&mut self, patterns: &Spanned<TextOr<Vec<String>>>, is_deep: bool) -> Vec<BlockId> {
        let mut blocks = Vec::new();
        for pattern in patterns.get_ref().as_slice() {
            let mut found = PathPattern::new(pattern).matches(self.tree);
            found.retain(|&block| is_deep || self.tree.is_in_top_file(block));
            if found.is_empty() {
                let problem = self.explain_no_match(pattern, is_deep);
                self.choices.problems.push(problem.at(&self.mapping.source, patterns.span()));
            }
            blocks.extend(found);
        }
        blocks
    }

    fn explain_no_match(&self, pattern: &str, is_deep: bool) -> Diagnostic {
        let mut problem = Diagnostic::error(format!("the pattern `{pattern}` matches no block"));
        let is_reference = |&block: &BlockId| self.tree[block].reference().is_some();
        let reference = PathPattern::new(pattern).leads_into(self.tree).into_iter().find(is_reference);
        if let Some(reference) = reference.filter(|_| !is_deep) {
            let path = self.tree.path(reference);
            problem = problem.help(format!("to select in other files too, as that of `{path}`, add `deep = true`"));
            if !pattern.starts_with(['*', '?']) {
                return problem;
            }
        }
        let before_wildcards = pattern.split(['*', '?']).next().unwrap_or_default().trim_end_matches('/');
        if !before_wildcards.is_empty()
            && let Err(bad_path) = self.resolver.block(before_wildcards)
        {
            problem.help.extend(bad_path.help);
        }
        problem.help("`*` stays within a name; `**` crosses levels")
    }
}
