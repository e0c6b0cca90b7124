//! Arithmetic, functions of numbers, and vectors and matrices.

use apolom_diag::Diagnostic;

use super::expression::MAX_ELEMENTS;
use super::value::{Argument, Value};
use super::{Lowered, Lowerer};
use crate::syntax::Place;
use crate::{Binary, Graph, Id, Node, Unary};

/// The median and the matrix product grow faster than their operands.
const MAX_SIDE: usize = 64;

pub const FUNCTIONS: &[(&str, &str)] = &[
    ("abs(x)", "Absolute value"),
    ("sign(x)", "-1, 0 or 1"),
    ("sqrt(x)", "Square root"),
    ("exp(x)", "e to the power x"),
    ("log(x)", "Natural logarithm"),
    ("ln(x)", "Natural logarithm"),
    ("log2(x)", "Logarithm to base 2"),
    ("log10(x)", "Logarithm to base 10"),
    ("sin(x)", "Sine, of radians"),
    ("cos(x)", "Cosine, of radians"),
    ("tan(x)", "Tangent, of radians"),
    ("asin(x)", "Inverse sine, in radians"),
    ("acos(x)", "Inverse cosine, in radians"),
    ("atan(x)", "Inverse tangent, in radians"),
    ("sinh(x)", "Hyperbolic sine"),
    ("cosh(x)", "Hyperbolic cosine"),
    ("tanh(x)", "Hyperbolic tangent"),
    ("floor(x)", "Rounds down"),
    ("ceil(x)", "Rounds up"),
    ("round(x)", "Rounds to the nearest whole number"),
    ("atan2(y, x)", "The angle of the point (x, y), in radians"),
    ("mod(a, b)", "The remainder, with the sign of b"),
    ("pow(a, b)", "a to the power b"),
    ("isnan(x)", "x is NaN, which then is no violation"),
    ("min(a, b, ...) or min(vector)", "The least"),
    ("max(a, b, ...) or max(vector)", "The greatest"),
    ("median(a, b, ...) or median(vector)", "The middle value"),
    ("sum(vector)", "The sum of the elements"),
    ("mean(vector)", "The mean of the elements"),
    ("all(conditions)", "Every element holds"),
    ("any(conditions)", "Some element holds"),
    ("transpose(matrix)", "Rows become columns"),
    ("eye(n)", "The identity matrix"),
    ("reshape(vector, rows, columns)", "A matrix, filled column by column"),
];

fn unary(name: &str) -> Option<Unary> {
    use Unary::*;
    let all =
        [Abs, Sign, Sqrt, Exp, Log, Log2, Log10, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Floor, Ceil, Round];
    all.into_iter()
        .find(|function| format!("{function:?}").eq_ignore_ascii_case(if name == "ln" { "log" } else { name }))
}

/// The rows and columns of a matrix. A log that has lost the shape of a square one still gives it.
fn sides(value: &Value) -> Option<(usize, usize)> {
    match value.shape[..] {
        [rows, columns] => Some((rows, columns)),
        [length] => Some((length.isqrt(), length.isqrt())).filter(|(side, _)| side * side == length),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn arithmetic(&mut self, function: Binary, a: &Value, b: &Value, place: &Place) -> Lowered<Value> {
        let (a, b) = (self.numbers(a), self.numbers(b));
        let in_seconds = match function {
            Binary::Multiply => a.is_seconds() != b.is_seconds(),
            Binary::Divide => a.is_seconds() && !b.is_seconds(),
            Binary::Power | Binary::Atan2 => false,
            _ => a.is_seconds() || b.is_seconds(),
        };
        Ok(self.zip(place, &a, &b, |graph, a, b| graph.binary(function, a, b))?.in_seconds(in_seconds))
    }

    /// `None` if the number of arguments is wrong.
    pub(super) fn function(&mut self, name: &str, arguments: &[Argument], place: &Place) -> Lowered<Option<Value>> {
        let numbers: Vec<_> = arguments.iter().map(|argument| self.numbers(&argument.value)).collect();
        let elements: Vec<_> = numbers.iter().flat_map(|value| value.nodes.iter().copied()).collect();
        let in_seconds = numbers.iter().any(Value::is_seconds);
        let fold = |graph: &mut Graph, function| {
            Value::from(graph.reduce(&elements, &|graph, a, b| graph.binary(function, a, b))).in_seconds(in_seconds)
        };
        let extreme = if name == "min" { Binary::Min } else { Binary::Max };
        Ok(Some(match (name, &numbers[..]) {
            (_, []) => return Ok(None),
            ("atan2", [a, b]) => self.arithmetic(Binary::Atan2, a, b, place)?,
            ("mod", [a, b]) => self.arithmetic(Binary::Modulo, a, b, place)?,
            ("pow", [a, b]) => self.arithmetic(Binary::Power, a, b, place)?,
            ("isnan", [x]) => x.map(|node| self.graph.add(Node::IsNan(node))).in_seconds(false),
            ("min" | "max", [_]) => fold(&mut self.graph, extreme),
            ("min" | "max", [first, rest @ ..]) => {
                rest.iter().try_fold(first.clone(), |a, b| self.arithmetic(extreme, &a, b, place))?
            }
            ("sum", _) => fold(&mut self.graph, Binary::Add),
            ("mean", _) => {
                let (sum, count) = (fold(&mut self.graph, Binary::Add), self.graph.number(elements.len() as f64));
                self.arithmetic(Binary::Divide, &sum, &count.into(), place)?
            }
            ("median", _) if elements.len() > MAX_SIDE => {
                return self.fail(place, Diagnostic::error(format!("median takes at most {MAX_SIDE} numbers")));
            }
            ("median", _) => Value::from(self.median(elements)).in_seconds(in_seconds),
            ("all" | "any", [_]) => {
                let conditions = self.conditions(&arguments[0])?;
                self.graph.reduce(&conditions.nodes, &if name == "all" { Graph::and } else { Graph::or }).into()
            }
            ("transpose", [x]) => match x.shape[..] {
                [rows, columns] => Value::shaped(
                    (0..rows * columns).map(|at| x.nodes[at % columns * rows + at / columns]).collect(),
                    vec![columns, rows],
                ),
                _ => x.clone(),
            },
            ("eye", [_]) => {
                let side = self.whole_number(&arguments[0], MAX_SIDE)?;
                Value::shaped(
                    (0..side * side).map(|at| self.graph.number(f64::from(at % (side + 1) == 0))).collect(),
                    vec![side, side],
                )
            }
            ("reshape", [x, _, _]) => {
                match (self.whole_number(&arguments[1], MAX_ELEMENTS)?, self.whole_number(&arguments[2], MAX_ELEMENTS)?)
                {
                    (rows, columns) if rows * columns == x.nodes.len() => {
                        Value::shaped(x.nodes.clone(), vec![rows, columns])
                    }
                    (rows, columns) => self.misfit(
                        place,
                        Diagnostic::error(format!("a value of size {} cannot be {rows}x{columns}", x.size())),
                        x,
                    )?,
                }
            }
            (_, [x]) => match unary(name) {
                Some(function) => x.map(|node| self.graph.add(Node::Unary(function, node))),
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn median(&mut self, mut sorted: Vec<Id>) -> Id {
        for round in 0..sorted.len() {
            for pair in sorted[round % 2..].chunks_exact_mut(2) {
                [pair[0], pair[1]] =
                    [Binary::Min, Binary::Max].map(|extreme| self.graph.binary(extreme, pair[0], pair[1]));
            }
        }
        let (low, high) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]);
        let (sum, two) = (self.graph.binary(Binary::Add, low, high), self.graph.number(2.0));
        if low == high { low } else { self.graph.binary(Binary::Divide, sum, two) }
    }

    pub(super) fn product(&mut self, a: &Value, b: &Value, place: &Place) -> Lowered<Value> {
        let (a, b) = (self.numbers(a), self.numbers(b));
        let (rows, inner, columns) = match (&a.shape[..], &b.shape[..]) {
            (&[rows, inner], &[same, columns]) if inner == same => (rows, inner, columns),
            (&[rows, inner], &[same]) if inner == same => (rows, inner, 1),
            (&[inner], &[same, columns]) if inner == same => (1, inner, columns),
            _ => (usize::MAX, 0, 0),
        };
        if rows.max(inner).max(columns) > MAX_SIDE {
            let problem = Diagnostic::error(format!(
                "`*` is the matrix product, which sizes {} and {} do not have",
                a.size(),
                b.size()
            ));
            return self.misfit(
                place,
                problem
                    .help("use `.*` or dot(a, b), or reshape(m, rows, columns) if the log has lost a matrix's shape"),
                &a,
            );
        }
        let element = |at: usize| {
            let terms: Vec<_> = (0..inner)
                .map(|k| {
                    self.graph.binary(Binary::Multiply, a.nodes[at % rows + k * rows], b.nodes[k + at / rows * inner])
                })
                .collect();
            self.graph.reduce(&terms, &|graph, a, b| graph.binary(Binary::Add, a, b))
        };
        Ok(Value::shaped((0..rows * columns).map(element).collect(), vec![rows, columns]))
    }

    pub(super) fn index(&mut self, whole: &Argument, indices: &[Argument], place: &Place) -> Lowered<Value> {
        let value = &whole.value;
        let indices =
            indices.iter().map(|index| self.whole_number(index, MAX_ELEMENTS)).collect::<Lowered<Vec<_>>>()?;
        let shape =
            match (indices.len(), sides(value)) {
                (1, _) => vec![value.nodes.len()],
                (2, _) if value.shape.len() < 2 && indices.contains(&1) && sides(value).is_none() => {
                    if indices[0] == 1 { vec![1, value.nodes.len()] } else { vec![value.nodes.len(), 1] }
                }
                (2, Some((rows, columns))) => vec![rows, columns],
                _ => value.shape.clone(),
            };
        if indices.is_empty()
            || shape.len() != indices.len()
            || indices.iter().zip(&shape).any(|(index, length)| index > length)
        {
            let problem = Diagnostic::error(format!(
                "`{}` has size {}, and so no element {indices:?}",
                whole.place.text(),
                value.size()
            ));
            return self.misfit(
                place,
                problem.help("use reshape(m, rows, columns) if the log has lost a matrix's shape"),
                value,
            );
        }
        let element = indices.iter().zip(&shape).rev().fold(0, |element, (index, length)| element * length + index - 1);
        Ok(Value { flavour: value.flavour.clone(), ..value.nodes[element].into() })
    }

    pub(super) fn matrix(&mut self, rows: &[Vec<Argument>], place: &Place) -> Lowered<Value> {
        let rows: Vec<Vec<_>> =
            rows.iter().map(|row| row.iter().flat_map(|item| self.numbers(&item.value).nodes).collect()).collect();
        let columns = rows[0].len();
        if columns == 0 || columns * rows.len() > MAX_ELEMENTS || rows.iter().any(|row| row.len() != columns) {
            return self.fail(
                place,
                Diagnostic::error(format!("a matrix needs rows of one length, and 1 to {MAX_ELEMENTS} elements")),
            );
        }
        Ok(Value::shaped(
            (0..columns).flat_map(|column| rows.iter().map(move |row| row[column])).collect(),
            vec![rows.len(), columns],
        ))
    }
}
