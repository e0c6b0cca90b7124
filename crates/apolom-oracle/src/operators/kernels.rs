//! The loops over columns behind the pointwise operators. They are plain so that they vectorise. Some are compiled for
//! each kind of processor, and the best is chosen at run time.

use apolom_spec::{Binary, Comparison, Unary, is_unknown};
use multiversion::multiversion;

use super::masks::{compare_lanes, mask};
use crate::buffer::{TruthWord, Truths, low_bits, word_spans};
use crate::context::MOST_PER_TURN;
use crate::instant::Instant;
use crate::level;

#[derive(Clone, Copy)]
pub enum Operands<'a> {
    Columns(&'a [f64], &'a [f64]),
    ConstantLeft(f64, &'a [f64]),
    ConstantRight(&'a [f64], f64),
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn unary(function: Unary, column: &[f64], out: &mut Vec<f64>) {
    match function {
        Unary::Negate => out.extend(column.iter().map(|value| -value)),
        Unary::Abs => out.extend(column.iter().map(|value| value.abs())),
        Unary::Sqrt => out.extend(column.iter().map(|value| value.sqrt())),
        Unary::Sign
        | Unary::Exp
        | Unary::Log
        | Unary::Log2
        | Unary::Log10
        | Unary::Sin
        | Unary::Cos
        | Unary::Tan
        | Unary::Asin
        | Unary::Acos
        | Unary::Atan
        | Unary::Sinh
        | Unary::Cosh
        | Unary::Tanh
        | Unary::Floor
        | Unary::Ceil
        | Unary::Round => out.extend(column.iter().map(|&value| function.apply(value))),
    }
}

#[inline(always)]
fn combine(operands: Operands, out: &mut Vec<f64>, function: impl Fn(f64, f64) -> f64) {
    match operands {
        Operands::Columns(left, right) => {
            out.extend(left.iter().zip(right).map(|(&left, &right)| function(left, right)))
        }
        Operands::ConstantLeft(left, right) => out.extend(right.iter().map(|&right| function(left, right))),
        Operands::ConstantRight(left, right) => out.extend(left.iter().map(|&left| function(left, right))),
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn binary(function: Binary, operands: Operands<'_>, out: &mut Vec<f64>) {
    // One loop for each function, so that each is vectorised.
    match function {
        Binary::Add => combine(operands, out, |a, b| Binary::Add.apply(a, b)),
        Binary::Subtract => combine(operands, out, |a, b| Binary::Subtract.apply(a, b)),
        Binary::Multiply => combine(operands, out, |a, b| Binary::Multiply.apply(a, b)),
        Binary::Divide => combine(operands, out, |a, b| Binary::Divide.apply(a, b)),
        Binary::Modulo => combine(operands, out, |a, b| Binary::Modulo.apply(a, b)),
        Binary::Min => combine(operands, out, |a, b| Binary::Min.apply(a, b)),
        Binary::Max => combine(operands, out, |a, b| Binary::Max.apply(a, b)),
        Binary::Least => combine(operands, out, |a, b| Binary::Least.apply(a, b)),
        Binary::Greatest => combine(operands, out, |a, b| Binary::Greatest.apply(a, b)),
        Binary::Same => combine(operands, out, |a, b| Binary::Same.apply(a, b)),
        // These call the maths library, which no loop could vectorise.
        Binary::Power | Binary::Atan2 => combine(operands, out, |a, b| function.apply(a, b)),
    }
}

/// Does not stop at the first NaN, so that the loop vectorises.
#[inline(always)]
fn has_nan(values: &[f64]) -> bool {
    values.iter().fold(false, |found, value| found | value.is_nan())
}

/// Whether the value is a logged or computed NaN, and not the NaN that stands for unknown.
#[inline(always)]
fn is_real_nan(value: f64) -> bool {
    value.is_nan() && !is_unknown(value)
}

/// Appends the comparison's results to `out`, and returns whether any operand was a logged or computed NaN.
pub fn compare(comparison: Comparison, operands: Operands<'_>, out: &mut Truths) -> bool {
    let (constant, column) = match operands {
        Operands::Columns(left, _) => ([0.0; 64], left),
        Operands::ConstantLeft(constant, column) | Operands::ConstantRight(column, constant) => {
            ([constant; 64], column)
        }
    };

    // Whole lanes go the fast way, whose result counts only if none holds a NaN.
    let (lanes, _) = column.as_chunks();
    let mut words = [0; MOST_PER_TURN as usize / 64];
    let lanes_have_nan = match operands {
        Operands::Columns(_, right) => compare_lanes(comparison, lanes.iter().zip(right.as_chunks().0), &mut words),
        Operands::ConstantLeft(..) => compare_lanes(comparison, lanes.iter().map(|lane| (&constant, lane)), &mut words),
        Operands::ConstantRight(..) => {
            compare_lanes(comparison, lanes.iter().map(|lane| (lane, &constant)), &mut words)
        }
    };
    let settled_lanes = if lanes_have_nan { 0 } else { lanes.len() };
    out.sure.extend(&words[..settled_lanes]);
    out.possible.extend(&words[..settled_lanes]);

    let mut has_met_nan = false;
    for start in (settled_lanes * 64..column.len()).step_by(64) {
        let end = column.len().min(start + 64);
        let (left, right) = match operands {
            Operands::Columns(left, right) => (&left[start..end], &right[start..end]),
            Operands::ConstantLeft(_, right) => (&constant[..end - start], &right[start..end]),
            Operands::ConstantRight(left, _) => (&left[start..end], &constant[..end - start]),
        };
        let holds = mask(left, right, |a, b| comparison.holds(a, b));
        let unknown = mask(left, right, |a, b| a.is_nan() || b.is_nan());
        has_met_nan |= unknown != 0 && left.iter().chain(right).any(|&value| is_real_nan(value));
        out.push(TruthWord { sure: holds, possible: holds | unknown }, (end - start) as Instant);
    }
    has_met_nan
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn is_nan(column: &[f64], out: &mut Truths) {
    if !has_nan(column) {
        out.fill_to(out.end() + column.len() as Instant, level::FALSE);
        return;
    }
    for lane in column.chunks(64) {
        let sure = mask(lane, lane, |value, _| is_real_nan(value));
        let possible = mask(lane, lane, |value, _| value.is_nan());
        out.push(TruthWord { sure, possible }, lane.len() as Instant);
    }
}

/// Appends, for each instant of `from..to`, the number that stands for the level of a condition.
#[inline]
pub fn levels_as_numbers(condition: &Truths, by_level: [f64; 3], from: Instant, to: Instant, out: &mut Vec<f64>) {
    for (at, count) in word_spans(from, to) {
        let word = condition.word(at);
        let is_all_false = (word.possible | word.sure) & low_bits(count) == 0;
        if is_all_false {
            out.extend(std::iter::repeat_n(by_level[level::FALSE], count as usize));
        } else {
            out.extend((0..count).map(|bit| by_level[word.level(bit)]));
        }
    }
}

/// `yes` and `no` hold the instants `from..to`.
#[inline]
pub fn select(test: &Truths, yes: &[f64], no: &[f64], from: Instant, to: Instant, out: &mut Vec<f64>) {
    out.extend((from..to).zip(yes.iter().zip(no)).map(|(at, (&yes, &no))| {
        // A table, because `match` would branch at each instant.
        let by_level = [no, Binary::Same.apply(yes, no), yes];
        by_level[test.level(at)]
    }));
}
