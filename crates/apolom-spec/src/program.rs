//! A checked spec, ready to evaluate.

use std::collections::HashSet;

use apolom_diag::Diagnostic;

use crate::{Graph, Id, Node};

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
    /// The element's index in the signal, from 0 and column by column.
    pub element: usize,
    /// The element's name as a rule would write it, such as `v[2]`.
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
    /// True where some trigger `A` is true. `None` unless the rule is `A -> B` or has conjuncts of that form.
    pub any_trigger: Option<Id>,
}

impl Rule {
    /// The main rule of a machine, a scenario or a measure.
    pub(crate) fn main(text: String, node: Id, parts: Vec<(String, Id)>) -> Self {
        Self { name: "main".into(), description: String::new(), text, node, parts, any_trigger: None }
    }
}

/// What is asked of an item of the spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Verdict,
    /// Whether the main rule ever holds.
    Cover,
    /// The value of `node` at the last instant. The main rule is always true, and has the measure's text.
    Measure {
        node: Id,
        is_time: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Requirement {
    /// The enclosing modules and the requirement's name, joined by dots.
    pub id: String,
    pub description: String,
    pub file: String,
    pub line: usize,
    pub purpose: Purpose,
    pub main: Rule,
    /// The `A` of a main rule `A -> B`. For a scenario, or a machine that expects only effects, it is true where the
    /// automaton takes an edge or fails.
    pub trigger: Option<Id>,
    pub constraints: Vec<Rule>,
    pub safeguards: Vec<Rule>,
    /// What to do about unpaired responses, and the node that is true at them. `None` if they are ignored.
    pub spurious: Option<(Spurious, Id)>,
    /// True where an input is NaN, leaving out the inputs that the requirement tests with `isnan`.
    pub has_nan: Id,
    /// The conjunction of the main rule and the constraints, and its robustness. `None` if margins were not asked for,
    /// or if this is a cover, a machine or a scenario.
    pub margin: Option<(Id, Id)>,
    /// Indices into [`Program::inputs`]. The requirement is judged at the time stamps of these inputs.
    pub inputs: Vec<usize>,
    /// The [`crate::Node::Automaton`] of a machine or a scenario.
    pub automaton: Option<Id>,
    /// The input that is a scenario's text column of events. Each row is an event, even one that repeats the last.
    pub events: Option<usize>,
    /// Whether judging needs the time stamps, and not only the order of the rows.
    pub uses_time: bool,
    /// Whether this is a machine whose state is compared with a logged one.
    pub compares_state: bool,
    /// The fixed distances that are given in instants and not in seconds, from the shortest.
    pub counted: Vec<u64>,
}

impl Requirement {
    /// A requirement with only a main rule. The other fields are placeholders for the caller to fill in.
    pub(crate) fn with_main(main: Rule) -> Self {
        Self {
            id: String::new(),
            description: String::new(),
            file: String::new(),
            line: 0,
            purpose: Purpose::Verdict,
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

    pub fn has_verdict(&self) -> bool {
        self.purpose == Purpose::Verdict
    }

    /// The node whose value is asked for, if this is a measure.
    pub fn measured(&self) -> Option<Id> {
        match self.purpose {
            Purpose::Measure { node, .. } => Some(node),
            Purpose::Verdict | Purpose::Cover => None,
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        [&self.main].into_iter().chain(&self.constraints).chain(&self.safeguards)
    }

    /// Every node that is read to judge the requirement.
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
        roots.extend(self.measured());
        if let Some((condition, margin)) = self.margin {
            roots.extend([condition, margin]);
        }
        roots
    }

    /// Whether this is `AtStart() -> B` and no more, which holds at every later instant whatever `B` does.
    pub fn is_only_about_start(&self, graph: &Graph) -> bool {
        let is_after_start = |id| matches!(graph.node(id), Node::Not(operand) if graph.node(operand) == Node::AtStart);
        let Node::Or(left, right) = graph.node(self.main.node) else { return false };
        let is_triggered_at_start = self.trigger.is_some_and(|trigger| graph.node(trigger) == Node::AtStart);
        let is_plain = self.rules().count() == 1 && self.spurious.is_none() && self.margin.is_none();
        self.has_verdict() && is_plain && is_triggered_at_start && (is_after_start(left) || is_after_start(right))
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
    /// Each input, with its [`crate::Node::Input`].
    pub inputs: Vec<(Input, Id)>,
    pub requirements: Vec<Requirement>,
    /// Each constant, with its value as text.
    pub constants: Vec<(String, String)>,
    /// The path and the description of each module that has a description.
    pub modules: Vec<(String, String)>,
    /// Text signals that may hold only the labels of enumerations.
    pub enumerated: HashSet<String>,
    pub warnings: Vec<Diagnostic>,
}
