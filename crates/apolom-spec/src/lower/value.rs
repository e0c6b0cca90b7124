//! What an expression gives: nodes for its elements, and what is known about them.

use apolom_diag::Diagnostic;

use super::{Lowered, Lowerer};
use crate::syntax::Place;
use crate::{Binary, Graph, Id, Node, Unary};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Flavour {
    #[default]
    Plain,
    Seconds,
    /// Text in quotes.
    Label,
    /// A text column of a log.
    TextSignal(String),
    /// `name = number`, which alone is true.
    Binding,
    /// From `!=`, which holds of vectors if it holds of any element.
    Difference,
}

#[derive(Debug, Clone, Default)]
pub struct Value {
    /// Column by column.
    pub nodes: Vec<Id>,
    /// Empty for a scalar, and one length for a vector.
    pub shape: Vec<usize>,
    pub flavour: Flavour,
    /// For a count: the least and the most that it can be.
    pub bounds: Option<(Id, Id)>,
    /// For `A -> B`: `A` and `B`.
    pub implication: Option<(Id, Id)>,
    /// The conjuncts of a condition or of its conclusion, as written.
    pub parts: Vec<(String, Id)>,
}

impl From<Id> for Value {
    fn from(node: Id) -> Self {
        Self { nodes: vec![node], ..Self::default() }
    }
}

impl Value {
    pub fn shaped(nodes: Vec<Id>, mut shape: Vec<usize>) -> Self {
        shape.retain(|&length| length != 1);
        Self { nodes, shape, ..Self::default() }
    }

    pub fn in_seconds(mut self, in_seconds: bool) -> Self {
        self.flavour = if in_seconds { Flavour::Seconds } else { Flavour::Plain };
        self
    }

    pub fn is_text(&self) -> bool {
        matches!(self.flavour, Flavour::Label | Flavour::TextSignal(_))
    }

    pub fn is_seconds(&self) -> bool {
        self.flavour == Flavour::Seconds
    }

    pub fn map(&self, change: impl FnMut(Id) -> Id) -> Self {
        Self {
            flavour: self.flavour.clone(),
            ..Self::shaped(self.nodes.iter().copied().map(change).collect(), self.shape.clone())
        }
    }

    pub fn size(&self) -> String {
        self.shape.iter().map(usize::to_string).reduce(|a, b| format!("{a}x{b}")).unwrap_or("1".into())
    }

    /// The text of a constant.
    pub fn describe(&self, graph: &Graph) -> String {
        let element = |&node: &Id| match graph.constant(node) {
            Some(number) => format!("{number}{}", if self.is_seconds() { "s" } else { "" }),
            None => (graph.node(node) == crate::Node::Truth(true)).to_string(),
        };
        let elements: Vec<_> = self.nodes.iter().map(element).collect();
        if self.shape.is_empty() { elements.concat() } else { format!("[{}]", elements.join(", ")) }
    }
}

/// A value, and where it was written.
#[derive(Clone)]
pub struct Argument<'a> {
    pub value: Value,
    pub place: &'a Place,
}

impl Lowerer<'_> {
    pub(super) fn label(&mut self, text: &str) -> Value {
        Value { flavour: Flavour::Label, ..self.graph.number(self.signals.label(text, None)).into() }
    }

    /// Conditions count as 0 and 1.
    pub(super) fn numbers(&mut self, value: &Value) -> Value {
        let numbers =
            value.map(|node| if self.graph.is_condition(node) { self.graph.level(node, 0.0, 1.0) } else { node });
        Value { bounds: value.bounds, ..numbers }
    }

    pub(super) fn conditions(&mut self, argument: &Argument) -> Lowered<Value> {
        match &argument.value.flavour {
            Flavour::Binding => Ok(self.graph.add(crate::Node::Truth(true)).into()),
            Flavour::Label | Flavour::TextSignal(_) => self.fail(
                argument.place,
                Diagnostic::error("text is no condition")
                    .help("compare it with `==`; names with blanks go in `backticks`"),
            ),
            _ => {
                if let Node::Binary(Binary::Subtract | Binary::Divide, ..) | Node::Unary(Unary::Abs, _) =
                    self.graph.node(argument.value.nodes[0])
                {
                    let problem =
                        Diagnostic::warning("this is a number, so as a condition it means that it is not zero");
                    self.problems
                        .push(argument.place.mark(problem.help("compare it, or look for a misplaced bracket")));
                }
                Ok(argument
                    .value
                    .map(|node| if self.graph.is_condition(node) { node } else { self.graph.is_not_zero(node) }))
            }
        }
    }

    /// A condition on a vector must hold for every element.
    pub(super) fn condition(&mut self, argument: &Argument) -> Lowered<Id> {
        let elements = self.conditions(argument)?;
        Ok(self
            .graph
            .reduce(&elements.nodes, &if elements.flavour == Flavour::Difference { Graph::or } else { Graph::and }))
    }

    /// Reports sizes that do not fit, unless some size is not known yet.
    pub(super) fn misfit(&mut self, place: &Place, problem: Diagnostic, stand_in: &Value) -> Lowered<Value> {
        if self.has_any_size { Ok(stand_in.nodes[0].into()) } else { self.fail(place, problem) }
    }

    pub(super) fn scalar(&mut self, argument: &Argument) -> Lowered<Id> {
        let mut value = self.numbers(&argument.value);
        if value.nodes.len() != 1 {
            value = self.misfit(
                argument.place,
                Diagnostic::error(format!("expected one number, but this has size {}", value.size())),
                &value,
            )?;
        }
        Ok(value.nodes[0])
    }

    pub(super) fn whole_number(&mut self, argument: &Argument, most: usize) -> Lowered<usize> {
        let node = self.scalar(argument)?;
        match self.graph.constant(node).filter(|&value| value.fract() == 0.0 && (1.0..=most as f64).contains(&value)) {
            Some(value) => Ok(value as usize),
            None => self.fail(
                argument.place,
                Diagnostic::error(format!("expected a constant whole number from 1 to {most}"))
                    .help("elements count from 1"),
            ),
        }
    }

    /// Combines element by element. A scalar goes with every element.
    pub(super) fn zip(
        &mut self,
        place: &Place,
        a: &Value,
        b: &Value,
        mut combine: impl FnMut(&mut Graph, Id, Id) -> Id,
    ) -> Lowered<Value> {
        let larger = if a.nodes.len() == 1 { b } else { a };
        if a.nodes.len() != 1
            && b.nodes.len() != 1
            && (a.nodes.len() != b.nodes.len() || a.shape.len() == b.shape.len() && a.shape != b.shape)
        {
            let stand_in = combine(&mut self.graph, a.nodes[0], b.nodes[0]).into();
            return self.misfit(
                place,
                Diagnostic::error(format!("the sizes {} and {} do not agree", a.size(), b.size())),
                &stand_in,
            );
        }
        let element =
            |index: usize| combine(&mut self.graph, a.nodes[index % a.nodes.len()], b.nodes[index % b.nodes.len()]);
        Ok(Value::shaped((0..larger.nodes.len()).map(element).collect(), larger.shape.clone()))
    }
}
