//! The behaviors that the wizard offers.

use apolom_spec::Spec;
use apolom_spec::help::{self, Entry};

/// The built-in behaviors that are offered, in everyday words.
const PHRASES: [(&str, &str); 13] = [
    ("on", "is on"),
    ("off", "is off"),
    ("greaterthan", "is above"),
    ("lessthan", "is below"),
    ("greaterequalsthan", "is at least"),
    ("lessequalsthan", "is at most"),
    ("equals", "equals"),
    ("betweenC", "is between"),
    ("compares", "is close to"),
    ("diffG", "is far from"),
    ("ascendant", "rises"),
    ("descendant", "falls"),
    ("Changes", "changes"),
];

pub struct OfferedBehavior {
    /// What the list shows.
    pub phrase: String,
    pub entry: Entry,
}

/// The built-in behaviors under their phrases, and then those of the spec under their names.
pub fn offered_behaviors(spec: &Spec) -> Vec<OfferedBehavior> {
    let built_in = help::built_in();
    let mut offered = Vec::new();
    for (name, phrase) in PHRASES {
        if let Some(entry) = built_in.iter().find(|entry| entry.name == name) {
            offered.push(OfferedBehavior { phrase: phrase.into(), entry: entry.clone() });
        }
    }
    for entry in spec.outline() {
        // The first parameter takes the signal.
        if !entry.parameters.is_empty() {
            offered.push(OfferedBehavior { phrase: entry.name.clone(), entry });
        }
    }
    offered
}

/// A behavior of the spec outranks a built-in one of the same name. An unknown name gives the first on offer.
pub fn behavior_named<'a>(behaviors: &'a [OfferedBehavior], name: &str) -> &'a Entry {
    let found = behaviors.iter().rfind(|behavior| behavior.entry.name == name);
    &found.unwrap_or(&behaviors[0]).entry
}
