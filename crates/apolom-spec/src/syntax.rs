//! A spec as it was written.

use std::iter::once;

use apolom_diag::{Diagnostic, Source, Span};

use crate::Spurious;
use crate::automaton::Priority;

/// A stretch of a file.
#[derive(Debug, Clone)]
pub struct Place {
    pub source: Source,
    pub span: Span,
}

impl Place {
    pub fn mark(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(&self.source, self.span.clone())
    }

    pub fn mark_if_unplaced(&self, diagnostic: Diagnostic) -> Diagnostic {
        if diagnostic.location().is_some() { diagnostic } else { self.mark(diagnostic) }
    }

    /// The source text at this place, joined into one line and without comments.
    pub fn text(&self) -> String {
        let lines = self.source.text()[self.span.clone()].lines();
        let words: Vec<_> = lines.map(without_comment).flat_map(str::split_whitespace).collect();
        words.join(" ")
    }

    /// The number of the line that this place starts on, from 1.
    pub fn line(&self) -> usize {
        let (line, _column) = self.source.line_and_column(self.span.start);
        line
    }
}

fn without_comment(line: &str) -> &str {
    let mut open_quote = None;
    for (at, character) in line.char_indices() {
        match open_quote {
            Some(quote) if character == quote => open_quote = None,
            None if matches!(character, '"' | '`') => open_quote = Some(character),
            None if line[at..].starts_with("//") => return &line[..at],
            _ => {}
        }
    }
    line
}

#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub place: Place,
    /// The height of this expression's tree, which the parser limits.
    pub height: usize,
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    Number(f64),
    Seconds(f64),
    Text(String),
    /// A name, including any dots, such as `bus.leaf`.
    Name(String),
    /// `name = value`.
    Freeze(Name, Box<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// A vector or matrix literal, row by row.
    Matrix(Vec<Vec<Expr>>),
    Prefix(Prefix, Box<Expr>),
    Infix(Infix, Box<[Expr; 2]>),
    /// `a < b <= c`.
    Comparisons(Box<Expr>, Vec<(Relation, Expr)>),
    /// The test, and the values after `then` and `else`.
    If(Box<[Expr; 3]>),
    /// An expression with a syntax error, which is already reported.
    Invalid,
}

impl ExprKind {
    /// The direct subexpressions, in the order of the text.
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Number(_) | Self::Seconds(_) | Self::Text(_) | Self::Name(_) | Self::Invalid => Vec::new(),
            Self::Freeze(_, inner) | Self::Prefix(_, inner) => vec![inner],
            Self::Index(whole, indices) => once(&**whole).chain(indices).collect(),
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Matrix(rows) => rows.iter().flatten().collect(),
            Self::Infix(_, operands) => operands.iter().collect(),
            Self::Comparisons(first, rest) => once(&**first).chain(rest.iter().map(|(_, operand)| operand)).collect(),
            Self::If(parts) => parts.iter().collect(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Minus,
    Plus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Infix {
    Implies,
    Or,
    And,
    Add,
    Subtract,
    /// `*`, which is the matrix product if both operands have several elements.
    Times,
    /// `.*`, which multiplies element by element.
    EachTimes,
    Divide,
    Power,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Differs,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Relation {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Differs)
    }
}

#[derive(Debug)]
pub struct Rule {
    pub name: Option<Name>,
    pub description: String,
    pub expr: Expr,
}

#[derive(Debug, Default)]
pub struct Clauses {
    pub main: Option<Rule>,
    pub constraints: Vec<Rule>,
    pub safeguards: Vec<Rule>,
    pub is_successive: bool,
    pub spurious: Spurious,
    /// Where `assume` or `spurious` was set.
    pub pairing_place: Option<Place>,
}

/// A value of an enumeration.
#[derive(Debug)]
pub struct Variant {
    pub name: Name,
    pub value: f64,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub enum ItemKind {
    /// `None` for a constant that has no value in the spec, and must be set from outside.
    Const(Option<Expr>),
    Let(Expr),
    Enum(Vec<Variant>),
    Behavior(Vec<Parameter>, Expr),
    Module(Vec<Item>),
    Requirement(Box<Clauses>),
    Cover(Expr),
    Measure(Expr),
    Machine(Box<Machine>),
    Scenario(Box<Scenario>),
    /// `import "FILE"`. The item's name holds the file's path.
    Import,
    /// An item with a syntax error. It still defines its name, so that uses of the name raise no further errors.
    Invalid,
}

#[derive(Debug)]
pub struct Item {
    pub name: Name,
    pub description: String,
    pub traces: Vec<String>,
    pub kind: ItemKind,
}

/// The value that an output must have when a transition is taken.
#[derive(Debug)]
pub struct Effect {
    pub output: Expr,
    pub value: Expr,
}

/// What must hold whenever a machine is in a state.
#[derive(Debug)]
pub struct Invariant {
    pub state: Name,
    pub condition: Expr,
}

#[derive(Debug)]
pub struct Transition {
    pub from: Name,
    pub to: Name,
    /// Whether the transition leads to the final state, which the logs have no name for.
    pub is_final: bool,
    pub priority: Priority,
    /// The transition can be taken only where all of these hold.
    pub guards: Vec<Expr>,
    pub effects: Vec<Effect>,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Machine {
    /// A PlantUML file with the states and transitions.
    pub diagram: Option<Name>,
    /// `step:`, a condition that every transition needs besides its own guards.
    pub step: Option<Expr>,
    /// `state:`, the logged value that must match the machine's state.
    pub state: Option<Expr>,
    /// `tolerance:`, how far an output may be from the value that an effect gives it.
    pub tolerance: Option<Expr>,
    pub initial: Option<Name>,
    pub transitions: Vec<Transition>,
    pub invariants: Vec<Invariant>,
}

/// How many times a loop runs.
#[derive(Debug, Clone, Copy)]
pub struct Repetitions {
    pub least: u32,
    /// `None` if there is no limit.
    pub most: Option<u32>,
}

impl Repetitions {
    pub const OPTIONAL: Self = Self { least: 0, most: Some(1) };
    pub const ANY: Self = Self { least: 0, most: None };
}

#[derive(Debug)]
pub enum Step {
    /// `event` is text in the column of events, or else a condition.
    Event {
        event: Expr,
        deadline: Option<Expr>,
    },
    Choice(Vec<Vec<Step>>),
    Loop(Repetitions, Vec<Step>),
    Call(Name),
}

#[derive(Debug, Default)]
pub struct Scenario {
    pub diagram: Option<Name>,
    /// A fragment is only called by scenarios, and is not judged by itself.
    pub is_fragment: bool,
    /// `events:`, the log's text column that holds the events.
    pub events: Option<Expr>,
    /// `others: ignore`: text in that column which the scenario never names is skipped, instead of failing.
    pub ignores_others: bool,
    pub steps: Vec<Step>,
}
