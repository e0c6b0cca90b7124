//! A spec as it was written.

use apolom_diag::{Diagnostic, Source, Span};

use crate::Spurious;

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

    /// On one line, without comments.
    pub fn text(&self) -> String {
        let lines = self.source.text()[self.span.clone()].lines();
        let words = lines.flat_map(|line| {
            line.split(" //").next().filter(|_| !line.starts_with("//")).unwrap_or_default().split_whitespace()
        });
        words.collect::<Vec<_>>().join(" ")
    }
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
    pub height: usize,
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    Number(f64),
    Seconds(f64),
    Text(String),
    /// With its dots.
    Name(String),
    Freeze(Name, Box<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// Its rows.
    Matrix(Vec<Vec<Expr>>),
    Prefix(Prefix, Box<Expr>),
    Infix(Infix, Box<[Expr; 2]>),
    /// `a < b <= c`.
    Comparisons(Box<Expr>, Vec<(Relation, Expr)>),
    If(Box<[Expr; 3]>),
    /// Already reported.
    Invalid,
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
    /// Between matrices, the matrix product.
    Times,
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
    pub matching: Option<Place>,
}

#[derive(Debug)]
pub enum ItemKind {
    /// Without a value, it must be set from outside.
    Const(Option<Expr>),
    Let(Expr),
    Enum(Vec<(Name, f64)>),
    /// Each parameter may have a default.
    Behavior(Vec<(Name, Option<Expr>)>, Expr),
    Module(Vec<Item>),
    Requirement(Box<Clauses>),
    Cover(Expr),
    Machine(Box<Machine>),
    Scenario(Box<Scenario>),
    /// The item's name is the path.
    Import,
    /// Its error is reported, and uses of its name need none of their own.
    Invalid,
}

#[derive(Debug)]
pub struct Item {
    pub name: Name,
    pub description: String,
    pub kind: ItemKind,
}

#[derive(Debug)]
pub struct Transition {
    pub from: Name,
    pub to: Name,
    /// It leads to the final state, which the logs have no name for.
    pub is_final: bool,
    pub priority: crate::automaton::Priority,
    /// All must hold.
    pub guards: Vec<Expr>,
    /// Each output, and the value that it must have.
    pub effects: Vec<(Expr, Expr)>,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Machine {
    /// A PlantUML file with the states and transitions.
    pub diagram: Option<Name>,
    pub step: Option<Expr>,
    /// What the logs say that the state is.
    pub state: Option<Expr>,
    pub tolerance: Option<Expr>,
    pub initial: Option<Name>,
    pub transitions: Vec<Transition>,
    pub invariants: Vec<(Name, Expr)>,
}

#[derive(Debug)]
pub enum Step {
    /// Text in the column of events, or else a condition. With its deadline.
    Event(Expr, Option<Expr>),
    Choice(Vec<Vec<Step>>),
    /// At least and at most so many times.
    Loop(u32, Option<u32>, Vec<Step>),
    Call(Name),
}

#[derive(Debug, Default)]
pub struct Scenario {
    pub diagram: Option<Name>,
    /// It is only there to be called.
    pub is_fragment: bool,
    pub events: Option<Expr>,
    /// Text that the scenario never names is no event.
    pub ignores_others: bool,
    pub steps: Vec<Step>,
}
