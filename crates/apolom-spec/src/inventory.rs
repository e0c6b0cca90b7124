//! What a spec has to be judged, and which ids of a list of requirements it says that this tests.

use apolom_diag::Diagnostic;

use crate::load::Spec;
use crate::syntax::{Item, ItemKind};

#[derive(Default)]
pub struct Inventory<'a> {
    /// The requirements, machines, scenarios and covers, in order.
    pub rules: Vec<ListedRule<'a>>,
    /// Every id under `traces`, even above an item that is not judged.
    pub traced: Vec<TracedId<'a>>,
}

pub struct ListedRule<'a> {
    pub id: String,
    /// Its own, and those of its modules.
    pub traces: Vec<&'a str>,
}

pub struct TracedId<'a> {
    pub id: &'a str,
    item: &'a Item,
}

impl TracedId<'_> {
    /// Points the problem at the item that names the id.
    pub fn mark(&self, problem: Diagnostic) -> Diagnostic {
        self.item.name.place.mark(problem)
    }
}

impl Spec {
    pub fn inventory(&self) -> Inventory<'_> {
        let mut inventory = Inventory::default();
        inventory.add(&self.items, "", &[]);
        inventory
    }
}

impl<'a> Inventory<'a> {
    fn add(&mut self, items: &'a [Item], prefix: &str, inherited: &[&'a str]) {
        for item in items {
            self.traced.extend(item.traces.iter().map(|id| TracedId { id, item }));
            let id = format!("{prefix}{}", item.name.text);
            let traces: Vec<_> = inherited.iter().copied().chain(item.traces.iter().map(String::as_str)).collect();
            match &item.kind {
                ItemKind::Module(inner) => self.add(inner, &format!("{id}."), &traces),
                ItemKind::Scenario(scenario) if scenario.is_fragment => {}
                ItemKind::Requirement(_) | ItemKind::Cover(_) | ItemKind::Machine(_) | ItemKind::Scenario(_) => {
                    self.rules.push(ListedRule { id, traces });
                }
                ItemKind::Measure(_)
                | ItemKind::Const(_)
                | ItemKind::Let(_)
                | ItemKind::Enum(_)
                | ItemKind::Behavior(..)
                | ItemKind::Import
                | ItemKind::Invalid => {}
            }
        }
    }
}
