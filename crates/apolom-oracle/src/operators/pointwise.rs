//! Operators that read their operands at the current instant only. These plain loops are compiled for each kind of
//! processor, and the best is chosen at run time.

use apolom_spec::{Binary, Comparison, Graph, Id, Node, UNKNOWN, Unary, is_unknown};
use multiversion::multiversion;

use super::masks::{compare_lanes, mask};
use super::{Context, Operator, TURN};
use crate::buffer::{Buffer, Instant, Truths, low_bits, words};

#[derive(Clone)]
pub struct Pointwise {
    node: Node,
    /// Those with buffers. A constant beside a column needs none.
    operands: Vec<Id>,
    pub has_met_nan: bool,
}

#[derive(Clone, Copy)]
enum Operands<'a> {
    Columns(&'a [f64], &'a [f64]),
    ConstantLeft(f64, &'a [f64]),
    ConstantRight(&'a [f64], f64),
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn unary(function: Unary, a: &[f64], out: &mut Vec<f64>) {
    match function {
        Unary::Negate => out.extend(a.iter().map(|a| -a)),
        Unary::Abs => out.extend(a.iter().map(|a| a.abs())),
        Unary::Sqrt => out.extend(a.iter().map(|a| a.sqrt())),
        _ => out.extend(a.iter().map(|&a| function.apply(a))),
    }
}

#[inline(always)]
fn combine(operands: Operands, out: &mut Vec<f64>, function: impl Fn(f64, f64) -> f64) {
    match operands {
        Operands::Columns(a, b) => out.extend(a.iter().zip(b).map(|(&a, &b)| function(a, b))),
        Operands::ConstantLeft(a, b) => out.extend(b.iter().map(|&b| function(a, b))),
        Operands::ConstantRight(a, b) => out.extend(a.iter().map(|&a| function(a, b))),
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn binary(function: Binary, operands: Operands<'_>, out: &mut Vec<f64>) {
    // One loop for each function, so that each is vectorised.
    macro_rules! each {
        ($($name:ident)*) => {
            match function {
                $(Binary::$name => combine(operands, out, |a, b| Binary::$name.apply(a, b)),)*
                _ => combine(operands, out, |a, b| function.apply(a, b)),
            }
        };
    }
    each!(Add Subtract Multiply Divide Modulo Min Max Least Greatest Same);
}

#[inline(always)]
fn has_nan(values: &[f64]) -> bool {
    values.iter().fold(false, |found, value| found | value.is_nan())
}

/// Says whether it met a NaN that is no mere unknown.
fn compare(comparison: Comparison, operands: Operands<'_>, out: &mut Truths) -> bool {
    let (constant, column) = match operands {
        Operands::Columns(a, _) => ([0.0; 64], a),
        Operands::ConstantLeft(constant, column) | Operands::ConstantRight(column, constant) => {
            ([constant; 64], column)
        }
    };
    let (lanes, mut words) = (column.as_chunks().0, [0; TURN as usize / 64]);
    let is_tainted = match operands {
        Operands::Columns(_, b) => compare_lanes(comparison, lanes.iter().zip(b.as_chunks().0), &mut words),
        Operands::ConstantLeft(..) => compare_lanes(comparison, lanes.iter().map(|b| (&constant, b)), &mut words),
        Operands::ConstantRight(..) => compare_lanes(comparison, lanes.iter().map(|a| (a, &constant)), &mut words),
    };
    let (settled, mut has_met_nan) = (if is_tainted { 0 } else { lanes.len() }, false);
    [&mut out.sure, &mut out.possible].into_iter().for_each(|plane| plane.extend(&words[..settled]));
    for start in (settled * 64..column.len()).step_by(64) {
        let end = column.len().min(start + 64);
        let (a, b) = match operands {
            Operands::Columns(a, b) => (&a[start..end], &b[start..end]),
            Operands::ConstantLeft(_, b) => (&constant[..end - start], &b[start..end]),
            Operands::ConstantRight(a, _) => (&a[start..end], &constant[..end - start]),
        };
        let (holds, unknown) = (mask(a, b, |a, b| comparison.holds(a, b)), mask(a, b, |a, b| a.is_nan() || b.is_nan()));
        has_met_nan |= unknown != 0 && a.iter().chain(b).any(|&value| value.is_nan() && !is_unknown(value));
        out.push((holds, holds | unknown), (end - start) as Instant);
    }
    has_met_nan
}

#[inline]
fn logic(
    out: &mut Truths,
    [a, b]: [&Truths; 2],
    to: Instant,
    sure: impl Fn(u64, u64) -> u64,
    possible: impl Fn(u64, u64) -> u64,
) {
    out.sure.combine(&a.sure, &b.sure, to, sure);
    out.possible.combine(&a.possible, &b.possible, to, possible);
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn is_nan(a: &[f64], out: &mut Truths) {
    if !has_nan(a) {
        return out.fill_to(out.end() + a.len() as Instant, 0);
    }
    for a in a.chunks(64) {
        out.push((mask(a, a, |a, _| a.is_nan() && !is_unknown(a)), mask(a, a, |a, _| a.is_nan())), a.len() as Instant);
    }
}

impl Pointwise {
    pub fn operator(graph: &Graph, node: Node, mut operands: Vec<Id>) -> (Operator, Vec<Id>) {
        if let Node::Binary(_, a, b) | Node::Compare(_, a, b) = node
            && let Some(constant) = [b, a].into_iter().position(|id| graph.constant(id).is_some())
        {
            operands = vec![[a, b][constant]];
        }
        (Operator::Pointwise(Self { node, operands: operands.clone(), has_met_nan: false }), operands)
    }

    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        let (timeline, from) = (context.timeline, out.end());
        let available = match self.node {
            Node::Instants if timeline.ending.is_none() => 0,
            Node::AtEnd if timeline.ending.is_none() => timeline.count() - 1,
            _ => context.ready(self.operands.iter().copied()),
        };
        let to = available.min(from + TURN);
        if from >= to {
            return from;
        }
        let column = |id: Id| context.numbers(id).slice(from, to);
        let operands = |a: Id, b: Id| match (context.graph.constant(a), context.graph.constant(b)) {
            (_, Some(b)) => Operands::ConstantRight(column(a), b),
            (Some(a), _) => Operands::ConstantLeft(a, column(b)),
            _ => Operands::Columns(column(a), column(b)),
        };
        let (numbers, truths) = (&mut out.numbers.values, &mut out.truths);
        let (both, and, or) = (|a: Id, b: Id| [a, b].map(|id| context.truths(id)), |a, b| a & b, |a, b| a | b);
        match self.node {
            Node::Not(a) => {
                let Truths { sure, possible } = context.truths(a);
                truths.sure.combine(possible, possible, to, |word, _| !word);
                truths.possible.combine(sure, sure, to, |word, _| !word);
            }
            Node::And(a, b) => logic(truths, both(a, b), to, and, and),
            Node::Or(a, b) => logic(truths, both(a, b), to, or, or),
            Node::Agree(a, b) => logic(truths, both(a, b), to, and, or),
            Node::Compare(comparison, a, b) => self.has_met_nan |= compare(comparison, operands(a, b), truths),
            Node::IsNan(a) => is_nan(column(a), truths),
            Node::Truth(value) => truths.fill_to(to, 2 * usize::from(value)),
            Node::AtStart => {
                truths.fill_to(1, 2);
                truths.fill_to(to, 0);
            }
            Node::AtEnd => {
                truths.fill_to(to.min(timeline.count() - 1), 0);
                truths.fill_to(to, 1 + usize::from(timeline.is_closed()));
            }
            Node::Unary(function, a) => unary(function, column(a), numbers),
            Node::Binary(function, a, b) => binary(function, operands(a, b), numbers),
            Node::Decode(table, a) => {
                let table = &context.graph.tables[table as usize];
                numbers.extend(column(a).iter().map(|&code| table.decode(code)));
            }
            Node::Snap(a, b) => {
                let pairs = (from..to).zip(column(a).iter().zip(column(b)));
                numbers.extend(pairs.map(|(at, (&a, &b))| if timeline.is_same_time(at, a, b) { b } else { a }));
            }
            Node::Clock => numbers.extend_from_slice(timeline.time.slice(from, to)),
            Node::Instant => numbers.extend((0..(to - from) as u32).map(|offset| from as f64 + f64::from(offset))),
            Node::Level(a, levels) => {
                for (at, count) in words(from, to) {
                    match context.truths(a).word(at) {
                        (sure, possible) if (possible | sure) & low_bits(count) == 0 => {
                            numbers.extend(std::iter::repeat_n(levels[0].0, count as usize))
                        }
                        (sure, possible) => numbers.extend(
                            (0..count).map(|bit| levels[(sure >> bit & 1) as usize + (possible >> bit & 1) as usize].0),
                        ),
                    }
                }
            }
            Node::Select(test, yes, no) => {
                let (test, values) = (context.truths(test), column(yes).iter().zip(column(no)));
                numbers.extend(
                    (from..to)
                        .zip(values)
                        .map(|(at, (&yes, &no))| [no, Binary::Same.apply(yes, no), yes][test.level(at)]),
                );
            }
            constant => {
                let value = match constant {
                    Node::Number(value) => value.0,
                    Node::Instants if timeline.is_closed() => timeline.count() as f64,
                    _ => UNKNOWN,
                };
                numbers.extend(std::iter::repeat_n(value, (to - from) as usize));
            }
        }
        to
    }
}
