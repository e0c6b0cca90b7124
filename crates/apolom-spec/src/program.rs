//! A checked spec, ready to evaluate.

use std::collections::HashSet;

use apolom_diag::Diagnostic;

use crate::{Graph, Id};

/// What to do about a response that no trigger asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spurious {
    #[default]
    Ignore,
    Report,
    Fail,
}

/// One element of a signal.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub signal: String,
    /// From 0, column by column.
    pub element: usize,
    /// As a rule would write it, such as `v[2]`.
    pub label: String,
}

#[derive(Debug, Clone)]
pub struct Rule {
    /// `main`, or `constraint quiet` and the like.
    pub name: String,
    pub description: String,
    pub text: String,
    pub node: Id,
    /// The conjuncts of the rule or of its conclusion, to say which failed.
    pub parts: Vec<(String, Id)>,
    /// Where the rule is `A -> B`, or has such conjuncts: true where some `A` is.
    pub any_trigger: Option<Id>,
}

impl Rule {
    /// The main rule of a machine or a scenario.
    pub(crate) fn main(text: String, node: Id, parts: Vec<(String, Id)>) -> Self {
        Self { name: "main".into(), description: String::new(), text, node, parts, any_trigger: None }
    }
}

#[derive(Debug, Clone)]
pub struct Requirement {
    /// Its modules and its name, joined by dots.
    pub id: String,
    pub description: String,
    pub file: String,
    pub line: usize,
    /// A test purpose, which is hit or missed.
    pub is_cover: bool,
    pub main: Rule,
    /// Where the main rule is `A -> B`: `A`.
    pub trigger: Option<Id>,
    pub constraints: Vec<Rule>,
    pub safeguards: Vec<Rule>,
    pub spurious: Option<(Spurious, Id)>,
    /// True where a signal that it reads, and does not test, is NaN.
    pub has_nan: Id,
    /// The condition that the margin is of, and the margin.
    pub margin: Option<(Id, Id)>,
    /// Its instants are the time stamps of these.
    pub inputs: Vec<usize>,
    /// For a machine or a scenario: its [`crate::Node::Automaton`].
    pub automaton: Option<Id>,
    /// For a scenario over a text column: that input. Each of its rows is an event, even one that repeats the last.
    pub events: Option<usize>,
    /// Whether it needs time stamps, and not only the order of the rows.
    pub uses_time: bool,
    /// For a machine: the logs say what its state is.
    pub compares_state: bool,
    /// The distances that it counts in instants, from the shortest.
    pub counted: Vec<u64>,
}

impl Requirement {
    /// With nothing but its main rule.
    pub(crate) fn with_main(main: Rule) -> Self {
        Self {
            id: String::new(),
            description: String::new(),
            file: String::new(),
            line: 0,
            is_cover: false,
            trigger: None,
            constraints: Vec::new(),
            safeguards: Vec::new(),
            spurious: None,
            has_nan: main.node,
            margin: None,
            inputs: Vec::new(),
            automaton: None,
            events: None,
            uses_time: false,
            compares_state: false,
            counted: Vec::new(),
            main,
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        [&self.main].into_iter().chain(&self.constraints).chain(&self.safeguards)
    }

    /// Every node that judging it reads.
    pub fn roots(&self) -> Vec<Id> {
        let mut roots = Vec::new();
        for rule in self.rules() {
            roots.extend(rule.parts.iter().map(|&(_, part)| part));
            roots.push(rule.node);
            roots.extend(rule.any_trigger);
        }
        roots.extend(self.trigger);
        if let Some((_, is_spurious)) = self.spurious {
            roots.push(is_spurious);
        }
        roots.push(self.has_nan);
        roots.extend(self.automaton);
        if let Some((condition, margin)) = self.margin {
            roots.extend([condition, margin]);
        }
        roots
    }

    /// True where the main rule and every constraint hold.
    pub(crate) fn main_and_constraints(&self, graph: &mut Graph) -> Id {
        let mut conjunction = self.main.node;
        for constraint in &self.constraints {
            conjunction = graph.and(conjunction, constraint.node);
        }
        conjunction
    }
}

#[derive(Debug, Clone, Default)]
pub struct Program {
    pub graph: Graph,
    /// Each with its node.
    pub inputs: Vec<(Input, Id)>,
    pub requirements: Vec<Requirement>,
    /// Each constant, with its value as text.
    pub constants: Vec<(String, String)>,
    /// Each module that has a description.
    pub modules: Vec<(String, String)>,
    /// Text signals that may hold only the labels of enumerations.
    pub enumerated: HashSet<String>,
    pub warnings: Vec<Diagnostic>,
}
