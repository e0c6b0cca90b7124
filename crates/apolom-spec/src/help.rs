//! What an editor shows about a spec: its outline, and a line of help on each operator and behavior.

use apolom_diag::Source;

use crate::Spec;
use crate::built_in::{BEHAVIORS, BuiltIn, FUNCTIONS, OPERATORS, warning_for_behavior};
use crate::syntax::{Item, ItemKind, Parameter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Module,
    Behavior,
    Requirement,
    Machine,
    Scenario,
    Cover,
    Measure,
    Const,
    Operator,
    Function,
}

impl EntryKind {
    /// The keyword of an item, or `operator` or `function`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Behavior => "behavior",
            Self::Requirement => "requirement",
            Self::Machine => "machine",
            Self::Scenario => "scenario",
            Self::Cover => "cover",
            Self::Measure => "measure",
            Self::Const => "const",
            Self::Operator => "operator",
            Self::Function => "function",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: EntryKind,
    /// The name, after those of any enclosing modules, joined by dots.
    pub name: String,
    /// The nesting depth of modules.
    pub depth: usize,
    pub file: String,
    pub line: usize,
    pub description: String,
    /// How to call a built-in or a behavior, and a behavior's body. Empty for other entries.
    pub usage: String,
    /// A behavior's parameters, each with its default if it has one.
    pub parameters: Vec<(String, Option<String>)>,
}

/// `None` for the items that an outline leaves out.
fn outline_kind(kind: &ItemKind) -> Option<EntryKind> {
    match kind {
        ItemKind::Module(_) => Some(EntryKind::Module),
        ItemKind::Behavior(..) => Some(EntryKind::Behavior),
        ItemKind::Requirement(_) => Some(EntryKind::Requirement),
        ItemKind::Machine(_) => Some(EntryKind::Machine),
        ItemKind::Scenario(_) => Some(EntryKind::Scenario),
        ItemKind::Cover(_) => Some(EntryKind::Cover),
        ItemKind::Measure(_) => Some(EntryKind::Measure),
        ItemKind::Const(_) => Some(EntryKind::Const),
        ItemKind::Let(_) | ItemKind::Enum(_) | ItemKind::Import | ItemKind::Invalid => None,
    }
}

/// An item, and where it stands among the modules.
struct NestedItem<'a> {
    item: &'a Item,
    /// The enclosing modules and the item's name, joined by dots.
    path: String,
    depth: usize,
}

/// `prefix` has the names of the modules that enclose `items`, each followed by a dot.
fn collect_items<'a>(items: &'a [Item], prefix: &str, depth: usize, found: &mut Vec<NestedItem<'a>>) {
    for item in items {
        let path = format!("{prefix}{}", item.name.text);
        found.push(NestedItem { item, path: path.clone(), depth });
        if let ItemKind::Module(inner) = &item.kind {
            collect_items(inner, &format!("{path}."), depth + 1, found);
        }
    }
}

fn name_and_default(parameter: &Parameter) -> (String, Option<String>) {
    let default = parameter.default.as_ref().map(|default| default.place.text());
    (parameter.name.text.clone(), default)
}

fn outline_entry(NestedItem { item, path, depth }: NestedItem) -> Option<Entry> {
    let mut entry = Entry {
        kind: outline_kind(&item.kind)?,
        name: path,
        depth,
        file: item.name.place.source.name().into(),
        line: item.name.place.line(),
        description: item.description.clone(),
        usage: String::new(),
        parameters: Vec::new(),
    };
    if let ItemKind::Behavior(parameters, body) = &item.kind {
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
        entry.usage = format!("{}({}) = {}", entry.name, names.join(", "), body.place.text());
        entry.parameters = parameters.iter().map(name_and_default).collect();
    }
    Some(entry)
}

impl Spec {
    fn nested_items(&self) -> Vec<NestedItem<'_>> {
        let mut found = Vec::new();
        collect_items(&self.items, "", 0, &mut found);
        found
    }

    /// An entry for each item that could be parsed, even if the text has errors.
    pub fn outline(&self) -> Vec<Entry> {
        self.nested_items().into_iter().filter_map(outline_entry).collect()
    }

    /// Whether a formula may use one of the spec's constants, `let`s or behaviors. It errs on the side of yes.
    pub fn may_be_used_by(&self, formula: &str) -> bool {
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_mentioned = |name: &str| {
            formula.match_indices(name).any(|(start, _)| {
                !formula[..start].ends_with(is_in_name) && !formula[start + name.len()..].starts_with(is_in_name)
            })
        };
        self.nested_items().iter().any(|NestedItem { item, .. }| {
            matches!(item.kind, ItemKind::Const(_) | ItemKind::Let(_) | ItemKind::Behavior(..) | ItemKind::Enum(_))
                && is_mentioned(&item.name.text)
        })
    }

    /// `name` may leave out the outer modules.
    pub fn has_constant(&self, name: &str) -> bool {
        let last_names = format!(".{name}");
        let is_named = |path: &str| path == name || path.ends_with(&last_names);
        self.nested_items()
            .iter()
            .any(|nested| matches!(nested.item.kind, ItemKind::Const(_)) && is_named(&nested.path))
    }
}

fn built_in_entry<T>(kind: EntryKind, built_in: &BuiltIn<T>) -> Entry {
    Entry {
        kind,
        name: built_in.name.into(),
        depth: 0,
        file: String::new(),
        line: 0,
        description: built_in.description.into(),
        usage: built_in.usage.into(),
        parameters: Vec::new(),
    }
}

pub fn built_in() -> Vec<Entry> {
    let operators = OPERATORS.iter().map(|operator| built_in_entry(EntryKind::Operator, operator));
    let functions = FUNCTIONS.iter().map(|function| built_in_entry(EntryKind::Function, function));
    let mut behaviors = Spec::parse(Source::new("", BEHAVIORS)).outline();
    for behavior in &mut behaviors {
        if let Some(warning) = warning_for_behavior(&behavior.name) {
            behavior.description = format!("Warning: {warning}");
        }
    }
    operators.chain(functions).chain(behaviors).collect()
}
