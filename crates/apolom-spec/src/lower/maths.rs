//! Functions of whole vectors and matrices.

use super::{Elements, Lowerer};
use crate::checked::{Fold, Shape, Term, Terms};
use crate::{Binary, Id};

pub(super) fn transposed(shape: &Shape, elements: &[Id]) -> Vec<Id> {
    match *shape.lengths() {
        [rows, columns] => (0..rows * columns).map(|at| elements[at % columns * rows + at / columns]).collect(),
        _ => elements.to_vec(),
    }
}

impl Lowerer {
    fn combined(&mut self, function: Binary, elements: &[Id]) -> Id {
        self.graph.reduce(elements, &|graph, a, b| graph.binary(function, a, b))
    }

    pub(super) fn fold(&mut self, fold: Fold, elements: &[Id]) -> Id {
        match fold {
            Fold::Min => self.combined(Binary::Min, elements),
            Fold::Max => self.combined(Binary::Max, elements),
            Fold::Sum => self.combined(Binary::Add, elements),
            Fold::Mean => {
                let sum = self.combined(Binary::Add, elements);
                let count = self.graph.number(elements.len() as f64);
                self.graph.binary(Binary::Divide, sum, count)
            }
            Fold::Median => self.median(elements.to_vec()),
        }
    }

    /// By a network that sorts whatever the values are.
    fn median(&mut self, mut sorted: Vec<Id>) -> Id {
        for round in 0..sorted.len() {
            for pair in sorted[round % 2..].chunks_exact_mut(2) {
                [pair[0], pair[1]] =
                    [Binary::Min, Binary::Max].map(|extreme| self.graph.binary(extreme, pair[0], pair[1]));
            }
        }
        let low = sorted[(sorted.len() - 1) / 2];
        let high = sorted[sorted.len() / 2];
        if low == high { low } else { self.fold(Fold::Mean, &[low, high]) }
    }

    pub(super) fn product(&mut self, terms: &Terms, term: &Term, operands: &[Elements]) -> Vec<Id> {
        let [left, right] = [0, 1].map(|side| &terms[term.operands[side].term].ty.shape);
        let [rows, inner, columns] = left.product_with(right).expect("the sizes have been checked");
        let mut nodes = Vec::new();
        for column in 0..columns {
            for row in 0..rows {
                let factors = (0..inner).map(|k| (operands[0][row + k * rows], operands[1][k + column * inner]));
                let products: Vec<_> = factors.map(|(a, b)| self.graph.binary(Binary::Multiply, a, b)).collect();
                nodes.push(self.combined(Binary::Add, &products));
            }
        }
        nodes
    }

    pub(super) fn element(&mut self, terms: &Terms, term: &Term, indices: &[usize], whole: &[Id]) -> Id {
        match &terms[term.operands[0].term].ty.shape {
            // Any node will do, as long as different elements stay different events.
            Shape::Unknown => indices.iter().fold(whole[0], |node, &index| {
                let index = self.graph.number(index as f64);
                self.graph.binary(Binary::Max, node, index)
            }),
            shape => whole[shape.position_of(indices).expect("the indices have been checked")],
        }
    }

    /// `counts` says how many operands each row has.
    pub(super) fn matrix(&mut self, term: &Term, counts: &[usize], operands: &[Elements]) -> Vec<Id> {
        let row_by_row = operands.concat();
        if term.ty.shape == Shape::Unknown {
            return vec![self.combined(Binary::Max, &row_by_row)];
        }
        transposed(&Shape::Known(vec![row_by_row.len() / counts.len(), counts.len()]), &row_by_row)
    }
}
