//! Checking and lowering: resolves names, works out sizes, and turns every operator into core nodes.

mod expression;
mod machine;
mod maths;
mod requirement;
mod scenario;
mod temporal;
mod value;

use std::collections::HashMap;

use apolom_diag::{Diagnostic, Error, Result, Severity, Source};

use crate::load::{Spec, with_deep_stack};
use crate::parser::{parse, parse_expression};
use crate::syntax::{Expr, Item, ItemKind, Name, Place};
use crate::{Graph, Id, Input, Program};
use value::Value;

pub(crate) use {maths::FUNCTIONS, temporal::OPERATORS};

pub(crate) const BUILT_IN_BEHAVIORS: &str = include_str!("behaviors.trio");

pub struct SignalInfo {
    /// Empty for a scalar.
    pub shape: Vec<usize>,
    pub is_text: bool,
}

/// What lowering may ask about the data.
pub trait Signals: Sync {
    /// `None` where any size will do, since there are no logs yet.
    fn signal(&self, name: &str) -> std::result::Result<Option<SignalInfo>, Diagnostic>;

    /// Whether there is known to be a signal of exactly this name.
    fn has(&self, name: &str) -> bool;

    /// The number that stands for a piece of text. An enumeration gives its own.
    fn label(&self, text: &str, code: Option<f64>) -> f64;
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Constants, and the text of their new values.
    pub settings: Vec<(String, String)>,
    /// The requirements and modules to keep. None means all.
    pub only: Vec<String>,
    pub with_margins: bool,
    /// The spec is only checked, so a constant may still lack its value.
    pub allows_unset: bool,
}

/// The error is in `problems` already.
struct Reported;

type Lowered<T> = std::result::Result<T, Reported>;

#[derive(Clone, Copy)]
enum Definition<'a> {
    Item(&'a Item),
    Variant(f64),
    /// Variants of several enumerations have this name.
    Ambiguous,
}

/// A name inside a rule: a behavior's parameter, or a frozen value.
struct Local<'a> {
    name: &'a Name,
    value: Value,
    is_used: bool,
}

/// What names mean at the place that is being lowered.
#[derive(Default)]
struct Frame<'a> {
    module: String,
    locals: Vec<Local<'a>>,
    scope: u32,
}

struct Lowerer<'a> {
    graph: Graph,
    program: Program,
    signals: &'a dyn Signals,
    options: &'a Options,
    definitions: HashMap<String, Definition<'a>>,
    built_in: &'a [Item],
    settings: HashMap<String, &'a Expr>,
    inputs: HashMap<Input, Id>,
    frame: Frame<'a>,
    /// The definitions that are being expanded, to catch one that uses itself.
    expanding: Vec<String>,
    /// Each `const` and `let` that has been lowered, and the inputs that it names.
    known: HashMap<String, Option<(Value, Vec<Id>)>>,
    /// The inputs that the current requirement names, even if they fold away.
    mentioned: Vec<Id>,
    /// Some signal's size is not known, so sizes cannot be checked.
    has_any_size: bool,
    scopes: u32,
    steps: usize,
    problems: Vec<Diagnostic>,
}

pub fn lower(spec: &Spec, signals: &dyn Signals, options: &Options) -> Result<Program> {
    with_deep_stack(|| {
        let mut problems = spec.problems.clone();
        let built_in = parse(&Source::new("built-in behaviors", BUILT_IN_BEHAVIORS), &mut problems);
        let value_of = |(name, text): &(String, String)| {
            parse_expression(&Source::new(format!("--set {name}"), text), &mut problems)
        };
        let values: Vec<_> = options.settings.iter().map(value_of).collect();
        let mut lowerer = Lowerer {
            graph: Graph::default(),
            program: Program::default(),
            signals,
            options,
            definitions: HashMap::new(),
            built_in: &built_in,
            settings: HashMap::new(),
            inputs: HashMap::new(),
            frame: Frame::default(),
            expanding: Vec::new(),
            known: HashMap::new(),
            mentioned: Vec::new(),
            has_any_size: false,
            scopes: 0,
            steps: 0,
            problems,
        };
        let mut items = Vec::new();
        lowerer.declare("", &spec.items, &mut items);
        options.settings.iter().zip(&values).for_each(|((name, _), value)| lowerer.set(name, value, &items));
        lowerer.items(spec, &items);
        lowerer.finish()
    })
}

fn qualified(module: &str, name: &str) -> String {
    if module.is_empty() { name.into() } else { format!("{module}.{name}") }
}

/// Whether `wanted` names this requirement, by its last names, or one of its modules.
pub fn is_chosen(id: &str, wanted: &str) -> bool {
    format!(".{id}.").contains(&format!(".{wanted}."))
}

impl<'a> Lowerer<'a> {
    fn fail<T>(&mut self, place: &Place, problem: Diagnostic) -> Lowered<T> {
        self.problems.push(place.mark(problem));
        Err(Reported)
    }

    /// Lists every item with its module, and makes its name known.
    fn declare(&mut self, module: &str, items: &'a [Item], all: &mut Vec<(String, &'a Item)>) {
        for item in items {
            let path = qualified(module, &item.name.text);
            // Requirements have names of their own, so one may be called after the signal or behavior that it checks.
            let key = match &item.kind {
                ItemKind::Module(inner) => {
                    self.program
                        .modules
                        .extend((!item.description.is_empty()).then(|| (path.clone(), item.description.clone())));
                    self.declare(&path, inner, all);
                    continue;
                }
                ItemKind::Requirement(_) | ItemKind::Cover(_) | ItemKind::Machine(_) | ItemKind::Scenario(_) => {
                    format!("requirement {path}")
                }
                ItemKind::Behavior(..) => format!("{path}()"),
                _ => path.clone(),
            };
            if let Some(Definition::Item(earlier)) = self.definitions.insert(key, Definition::Item(item)) {
                let Place { source, span } = &earlier.name.place;
                let first =
                    format!("the first is at {}:{}; rename one", source.name(), source.line_and_column(span.start).0);
                _ = self
                    .fail::<()>(&item.name.place, Diagnostic::error(format!("`{path}` is defined twice")).help(first));
            }
            if let ItemKind::Enum(variants) = &item.kind {
                variants
                    .iter()
                    .for_each(|(variant, value)| self.declare_variant(module, &item.name.text, &variant.text, *value));
            }
            all.push((module.to_owned(), item));
        }
    }

    fn declare_variant(&mut self, module: &str, enumeration: &str, variant: &str, value: f64) {
        for name in [format!("{enumeration}.{variant}"), variant.to_owned()] {
            let definition = self.definitions.entry(qualified(module, &name)).or_insert(Definition::Variant(value));
            if matches!(*definition, Definition::Variant(earlier) if earlier != value) {
                *definition = Definition::Ambiguous;
            }
            // Text that could mean two numbers stands for neither.
            self.signals.label(&name, Some(if matches!(definition, Definition::Ambiguous) { f64::NAN } else { value }));
        }
    }

    fn set(&mut self, name: &str, value: &'a Expr, items: &[(String, &'a Item)]) {
        let constants = items.iter().filter(|(_, item)| matches!(item.kind, ItemKind::Const(_)));
        let paths: Vec<_> = constants.map(|(module, item)| qualified(module, &item.name.text)).collect();
        let mut found: Vec<_> = paths.iter().filter(|path| format!(".{path}").ends_with(&format!(".{name}"))).collect();
        found.retain(|path| *path == name || !paths.iter().any(|path| path == name));
        match found[..] {
            [path] => _ = self.settings.insert(path.clone(), value),
            [] => self.problems.push(
                Diagnostic::error(format!("cannot set `{name}`: the spec has no such constant"))
                    .suggest(name, paths.iter().map(String::as_str))
                    .help("a variable of the model goes under `variables` in apolom.toml"),
            ),
            [first, ..] => self.problems.push(
                Diagnostic::error(format!("several constants are called `{name}`")).help(format!("write `{first}`")),
            ),
        }
    }

    /// The innermost definition of a name, seen from the current module.
    fn definition(&self, name: &str) -> Option<(String, Definition<'a>)> {
        self.visible(|module| qualified(module, name))
    }

    fn visible(&self, key: impl Fn(&str) -> String) -> Option<(String, Definition<'a>)> {
        let mut modules = std::iter::successors(Some(self.frame.module.as_str()), |module| {
            (!module.is_empty()).then(|| module.rsplit_once('.').map_or("", |(outer, _)| outer))
        });
        modules
            .find_map(|module| self.definitions.get_key_value(&key(module)))
            .map(|(path, found)| (path.clone(), *found))
    }

    fn items(&mut self, spec: &Spec, items: &[(String, &'a Item)]) {
        let only = &self.options.only;
        let is_judged = |item: &Item| match &item.kind {
            ItemKind::Scenario(scenario) => !scenario.is_fragment,
            kind => matches!(kind, ItemKind::Requirement(_) | ItemKind::Cover(_) | ItemKind::Machine(_)),
        };
        let ids: Vec<_> = items
            .iter()
            .filter(|(_, item)| is_judged(item))
            .map(|(module, item)| qualified(module, &item.name.text))
            .collect();
        for wanted in only.iter().filter(|wanted| !ids.iter().any(|id| is_chosen(id, wanted))) {
            let names = ids.iter().flat_map(|id| id.split('.').chain([id.as_str()]));
            self.problems.push(
                Diagnostic::error(format!("the spec has no requirement or module `{wanted}`")).suggest(wanted, names),
            );
        }
        if ids.is_empty() && self.problems.is_empty() {
            let empty = Diagnostic::error("the spec has no requirement")
                .help("add one, such as `requirement limit: speed < 120`");
            self.problems.push(empty.in_file(spec.sources.first().map_or("", Source::name)));
        }
        for (module, item) in items {
            let path = qualified(module, &item.name.text);
            self.frame = Frame { module: module.clone(), ..Frame::default() };
            match &item.kind {
                ItemKind::Const(_) => {
                    let text =
                        self.named(&item.name.text, &item.name.place).ok().map(|value| value.describe(&self.graph));
                    self.program.constants.extend(text.map(|text| (path, text)));
                }
                _ if is_judged(item) && (only.is_empty() || only.iter().any(|wanted| is_chosen(&path, wanted))) => {
                    let requirement = self.requirement(path, item);
                    self.program.requirements.extend(requirement);
                }
                _ => {}
            }
        }
    }

    fn finish(mut self) -> Result<Program> {
        let mut seen = std::collections::HashSet::new();
        let place = |problem: &Diagnostic| problem.location().map(|(file, at)| (file.to_owned(), at));
        self.problems.retain(|problem| seen.insert((problem.message.clone(), place(problem))));
        self.problems.sort_by_cached_key(place);
        let warnings = self.problems.iter().filter(|problem| problem.severity != Severity::Error).cloned().collect();
        Error::check(self.problems)?;
        Ok(Program { graph: self.graph, warnings, ..self.program })
    }
}
