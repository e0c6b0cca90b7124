//! Which names a spec defines, and in which modules.

use std::collections::{BTreeMap, HashMap};

use apolom_diag::Diagnostic;

use crate::LabelTable;
use crate::compile::Signals;
use crate::syntax::{Item, ItemKind, Name, Place};

/// The table with the labels of every enumeration. Each enumeration's own table follows it.
pub const ALL_LABELS: usize = 0;

/// A requirement may be called after the signal or behavior that it checks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Value,
    Behavior,
    Requirement,
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Item(&'a Item),
    Variant {
        table: usize,
        value: f64,
    },
    /// Several enumerations give this name different values.
    Ambiguous,
}

#[derive(Clone)]
pub struct Declared<'a> {
    pub module: String,
    /// Its modules and its name, joined by dots.
    pub path: String,
    pub item: &'a Item,
}

#[derive(Default)]
pub struct Declarations<'a> {
    /// In the order of the text, without the modules themselves.
    pub items: Vec<Declared<'a>>,
    /// Each module that has a description.
    pub modules: Vec<(String, String)>,
    by_path: HashMap<(Namespace, String), Definition<'a>>,
    enumerations: Vec<(&'a str, &'a [(Name, f64)])>,
}

fn qualified(module: &str, name: &str) -> String {
    if module.is_empty() { name.into() } else { format!("{module}.{name}") }
}

pub fn module_of(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(module, _)| module)
}

impl<'a> Declarations<'a> {
    pub fn of(items: &'a [Item], problems: &mut Vec<Diagnostic>) -> Self {
        let mut declarations = Self::default();
        declarations.declare("", items, problems);
        declarations
    }

    fn declare(&mut self, module: &str, items: &'a [Item], problems: &mut Vec<Diagnostic>) {
        for item in items {
            let path = qualified(module, &item.name.text);
            let namespace = match &item.kind {
                ItemKind::Module(inner) => {
                    if !item.description.is_empty() {
                        self.modules.push((path.clone(), item.description.clone()));
                    }
                    self.declare(&path, inner, problems);
                    continue;
                }
                ItemKind::Requirement(_) | ItemKind::Cover(_) | ItemKind::Machine(_) | ItemKind::Scenario(_) => {
                    Namespace::Requirement
                }
                ItemKind::Behavior(..) => Namespace::Behavior,
                ItemKind::Const(_) | ItemKind::Let(_) | ItemKind::Enum(_) | ItemKind::Import | ItemKind::Invalid => {
                    Namespace::Value
                }
            };
            if let Some(Definition::Item(earlier)) =
                self.by_path.insert((namespace, path.clone()), Definition::Item(item))
            {
                let Place { source, span } = &earlier.name.place;
                let line = source.line_and_column(span.start).0;
                let problem = Diagnostic::error(format!("`{path}` is defined twice"))
                    .help(format!("the first is at {}:{line}; rename one", source.name()));
                problems.push(item.name.place.mark(problem));
            }
            if let ItemKind::Enum(variants) = &item.kind {
                self.declare_enumeration(module, &item.name.text, variants);
            }
            self.items.push(Declared { module: module.into(), path, item });
        }
    }

    fn declare_enumeration(&mut self, module: &str, enumeration: &'a str, variants: &'a [(Name, f64)]) {
        self.enumerations.push((enumeration, variants));
        let table = ALL_LABELS + self.enumerations.len();
        for &(ref variant, value) in variants {
            for name in [qualified(enumeration, &variant.text), variant.text.clone()] {
                let key = (Namespace::Value, qualified(module, &name));
                let definition = self.by_path.entry(key).or_insert(Definition::Variant { table, value });
                if matches!(*definition, Definition::Variant { value: earlier, .. } if earlier != value) {
                    *definition = Definition::Ambiguous;
                }
            }
        }
    }

    /// A log may write a value as `RUN` or as `Mode.RUN`. Text that could mean two numbers stands for neither.
    pub fn label_tables(&self, signals: &dyn Signals) -> Vec<LabelTable> {
        let mut values = BTreeMap::new();
        for &(enumeration, variants) in &self.enumerations {
            for &(ref variant, value) in variants {
                for label in [qualified(enumeration, &variant.text), variant.text.clone()] {
                    let known = values.entry(label).or_insert(value);
                    if *known != value {
                        *known = f64::NAN;
                    }
                }
            }
        }
        let mut tables = vec![LabelTable::default()];
        for &(enumeration, variants) in &self.enumerations {
            let mut entries = Vec::new();
            for &(ref variant, value) in variants {
                let bare = signals.label(&variant.text, None);
                let is_synonym = !values[&variant.text].is_nan();
                let full = signals.label(&qualified(enumeration, &variant.text), is_synonym.then_some(bare));
                entries.extend([(bare, value), (full, value)]);
            }
            tables.push(LabelTable::new(entries));
        }
        tables[ALL_LABELS] =
            LabelTable::new(values.iter().map(|(label, &value)| (signals.label(label, None), value)).collect());
        tables
    }

    /// The innermost definition of a name as seen from a module, with its path.
    pub fn find(&self, namespace: Namespace, mut module: &str, name: &str) -> Option<(String, Definition<'a>)> {
        loop {
            let key = (namespace, qualified(module, name));
            if let Some(&definition) = self.by_path.get(&key) {
                return Some((key.1, definition));
            }
            if module.is_empty() {
                return None;
            }
            module = module_of(module);
        }
    }

    pub fn paths(&self, namespace: Namespace) -> impl Iterator<Item = &str> {
        self.by_path.keys().filter(move |key| key.0 == namespace).map(|key| key.1.as_str())
    }
}
