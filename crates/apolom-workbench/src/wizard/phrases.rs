//! What the wizard can say of a signal.

use apolom_spec::Spec;

/// What is typed into a phrase's field.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Value,
    Time,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    pub default: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// It can hold for a while.
    State,
    /// It holds at single instants.
    Event,
    /// It is about a whole step response.
    Step,
    OfSpec,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::State, Self::Event, Self::Step, Self::OfSpec];

    pub fn heading(self) -> &'static str {
        match self {
            Self::State => "Levels",
            Self::Event => "Changes",
            Self::Step => "After each step of a target",
            Self::OfSpec => "Behaviors of the spec",
        }
    }
}

#[derive(Clone)]
pub struct Phrase {
    /// What requests call it.
    pub key: String,
    pub words: String,
    pub group: Group,
    /// The condition, with `$0` for the signal and `$1` and so on for the fields.
    template: String,
    pub fields: Vec<Field>,
}

/// The key, words, group and template of each phrase, and its fields.
type Row = (&'static str, &'static str, Group, &'static str, &'static [(&'static str, FieldKind)]);

const LIMIT: (&str, FieldKind) = ("limit", FieldKind::Value);
const VALUE: (&str, FieldKind) = ("value", FieldKind::Value);
const TARGET: (&str, FieldKind) = ("target", FieldKind::Value);
const TIME: (&str, FieldKind) = ("time", FieldKind::Time);
const DISTANCE: (&str, FieldKind) = ("distance", FieldKind::Value);

/// A change is seen at the sample that has the new value, and never at the first.
const BUILT_IN: [Row; 19] = [
    ("on", "is on", Group::State, "$0 != 0", &[]),
    ("off", "is off", Group::State, "$0 == 0", &[]),
    ("greaterthan", "is above", Group::State, "$0 > $1", &[LIMIT]),
    ("lessthan", "is below", Group::State, "$0 < $1", &[LIMIT]),
    ("greaterequalsthan", "is at least", Group::State, "$0 >= $1", &[LIMIT]),
    ("lessequalsthan", "is at most", Group::State, "$0 <= $1", &[LIMIT]),
    ("equals", "equals", Group::State, "$0 == $1", &[VALUE]),
    (
        "betweenC",
        "is between",
        Group::State,
        "betweenC($0; $1, $2)",
        &[("from", FieldKind::Value), ("to", FieldKind::Value)],
    ),
    ("compares", "is close to", Group::State, "abs($0 - $1) <= $2", &[VALUE, DISTANCE]),
    ("diffG", "is far from", Group::State, "abs($0 - $1) > $2", &[VALUE, DISTANCE]),
    ("ascendant", "rises", Group::Event, "NOT AtStart() AND $0 > Previous($0)", &[]),
    ("descendant", "falls", Group::Event, "NOT AtStart() AND $0 < Previous($0)", &[]),
    ("rises_above", "rises above", Group::Event, "NOT AtStart() AND Starts($0 > $1)", &[LIMIT]),
    ("falls_below", "falls below", Group::Event, "NOT AtStart() AND Starts($0 < $1)", &[LIMIT]),
    ("Changes", "changes", Group::Event, "Changes($0)", &[]),
    (
        "Overshoot",
        "overshoots by at most",
        Group::Step,
        "Overshoot($0, $1) <= $2",
        &[TARGET, ("per cent", FieldKind::Value)],
    ),
    ("RiseTime", "has a rise time of at most", Group::Step, "RiseTime($0, $1) <= $2", &[TARGET, TIME]),
    ("SettlingTime", "settles to 2 % within", Group::Step, "SettlingTime($0, $1) <= $2", &[TARGET, TIME]),
    (
        "SteadyStateError",
        "ends no further off than",
        Group::Step,
        "SteadyStateError($0, $1) <= $2",
        &[TARGET, DISTANCE],
    ),
];

impl Phrase {
    /// `operands` are the signal, and then the fields.
    pub fn filled_with(&self, operands: &[String]) -> String {
        let mut pieces = self.template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let index = piece[..piece.len() - rest.len()].parse::<usize>();
            text += index.ok().and_then(|index| operands.get(index)).map_or("$", String::as_str);
            text += rest;
        }
        text
    }
}

/// The built-in phrases, and then the behaviors of the spec.
pub fn offered_phrases(spec: &Spec) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for (key, words, group, template, fields) in BUILT_IN {
        let fields = fields.iter().map(|&(name, kind)| Field { name: name.into(), kind, default: None }).collect();
        phrases.push(Phrase { key: key.into(), words: words.into(), group, template: template.into(), fields });
    }
    // The first parameter takes the signal.
    for entry in spec.outline().into_iter().filter(|entry| !entry.parameters.is_empty()) {
        let places: Vec<_> = (0..entry.parameters.len()).map(|index| format!("${index}")).collect();
        let field = |(name, default)| Field { name, kind: FieldKind::Value, default };
        let is_taken = BUILT_IN.iter().any(|(key, ..)| *key == entry.name);
        phrases.push(Phrase {
            key: if is_taken { format!("spec {}", entry.name) } else { entry.name.clone() },
            group: Group::OfSpec,
            template: format!("{}({})", entry.name, places.join(", ")),
            words: entry.name,
            fields: entry.parameters.into_iter().skip(1).map(field).collect(),
        });
    }
    phrases
}

/// An empty key means the first on offer.
pub fn phrase_for<'a>(phrases: &'a [Phrase], key: &str) -> Option<&'a Phrase> {
    phrases.iter().find(|phrase| key.is_empty() || phrase.key == key)
}
