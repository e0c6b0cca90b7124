//! What an editor shows about a spec: its outline, and a line of help on each operator and behavior.

use apolom_diag::Source;

use crate::Spec;
use crate::built_in::{self, BEHAVIORS, FUNCTIONS, OPERATORS};
use crate::syntax::{Item, ItemKind};

#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The keyword of an item, or `operator` or `function`.
    pub kind: &'static str,
    /// With its modules.
    pub name: String,
    pub depth: usize,
    pub line: usize,
    pub description: String,
    /// How to write it, and for a behavior what it stands for.
    pub usage: String,
    /// For a behavior: each parameter, and its default.
    pub parameters: Vec<(String, Option<String>)>,
}

fn list(items: &[Item], module: &str, depth: usize, entries: &mut Vec<Entry>) {
    for item in items {
        let (name, place) = (format!("{module}{}", item.name.text), &item.name.place);
        let line = place.source.line_and_column(place.span.start).0;
        let entry = |kind| Entry {
            kind,
            name: name.clone(),
            depth,
            line,
            description: item.description.clone(),
            ..Entry::default()
        };
        match &item.kind {
            ItemKind::Module(inner) => {
                entries.push(entry("module"));
                list(inner, &format!("{name}."), depth + 1, entries);
            }
            ItemKind::Behavior(parameters, body) => {
                let parameters: Vec<_> = parameters
                    .iter()
                    .map(|(name, usual)| (name.text.clone(), usual.as_ref().map(|own| own.place.text())))
                    .collect();
                let names: Vec<_> = parameters.iter().map(|(name, _)| name.as_str()).collect();
                entries.push(Entry {
                    usage: format!("{name}({}) = {}", names.join(", "), body.place.text()),
                    parameters,
                    ..entry("behavior")
                });
            }
            ItemKind::Requirement(_) => entries.push(entry("requirement")),
            ItemKind::Machine(_) => entries.push(entry("machine")),
            ItemKind::Scenario(_) => entries.push(entry("scenario")),
            ItemKind::Cover(_) => entries.push(entry("cover")),
            ItemKind::Const(_) => entries.push(entry("const")),
            _ => {}
        }
    }
}

impl Spec {
    /// What could be parsed, even if the text has errors.
    pub fn outline(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        list(&self.items, "", 0, &mut entries);
        entries
    }

    pub fn has_constant(&self, name: &str) -> bool {
        self.outline()
            .iter()
            .any(|entry| entry.kind == "const" && format!(".{}", entry.name).ends_with(&format!(".{name}")))
    }
}

fn describe<T>(kind: &'static str, entry: &built_in::Entry<T>) -> Entry {
    let [name, usage, description] = [entry.name(), entry.usage(), entry.description()].map(String::from);
    Entry { kind, name, usage, description, ..Entry::default() }
}

pub fn built_in() -> Vec<Entry> {
    let operators = OPERATORS.iter().map(|entry| describe("operator", entry));
    let functions = FUNCTIONS.iter().map(|entry| describe("function", entry));
    operators.chain(functions).chain(Spec::parse(Source::new("", BEHAVIORS)).outline()).collect()
}
