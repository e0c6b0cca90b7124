//! Functions of whole vectors and matrices.

use super::{Elements, Lowerer};
use crate::checked::{Fold, ProductSizes, Shape, Term, Terms};
use crate::{Binary, Id};

pub(super) fn transposed(shape: &Shape, elements: &[Id]) -> Vec<Id> {
    let [rows, columns] = *shape.lengths() else { return elements.to_vec() };
    let mut row_by_row = Vec::with_capacity(elements.len());
    for row in 0..rows {
        for column in 0..columns {
            row_by_row.push(elements[row + column * rows]);
        }
    }
    row_by_row
}

impl Lowerer {
    fn combined(&mut self, function: Binary, elements: &[Id]) -> Id {
        self.graph.reduce(elements, &|graph, left, right| graph.binary(function, left, right))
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

    /// Builds a sorting network of `Min` and `Max` nodes, since the values are not known yet, and takes its middle.
    fn median(&mut self, mut sorted: Vec<Id>) -> Id {
        for round in 0..sorted.len() {
            for pair in sorted[round % 2..].chunks_exact_mut(2) {
                let smaller = self.graph.binary(Binary::Min, pair[0], pair[1]);
                let larger = self.graph.binary(Binary::Max, pair[0], pair[1]);
                pair[0] = smaller;
                pair[1] = larger;
            }
        }
        let low = sorted[(sorted.len() - 1) / 2];
        let high = sorted[sorted.len() / 2];
        if low == high { low } else { self.fold(Fold::Mean, &[low, high]) }
    }

    pub(super) fn product(&mut self, terms: &Terms, term: &Term, operands: &[Elements]) -> Vec<Id> {
        let left_shape = &terms[term.operands[0].term].ty.shape;
        let right_shape = &terms[term.operands[1].term].ty.shape;
        let ProductSizes { rows, inner, columns } =
            left_shape.product_with(right_shape).expect("the sizes have been checked");
        let mut nodes = Vec::new();
        for column in 0..columns {
            for row in 0..rows {
                let mut products = Vec::new();
                for k in 0..inner {
                    let left = operands[0][row + k * rows];
                    let right = operands[1][k + column * inner];
                    products.push(self.graph.binary(Binary::Multiply, left, right));
                }
                nodes.push(self.combined(Binary::Add, &products));
            }
        }
        nodes
    }

    pub(super) fn element(&mut self, terms: &Terms, term: &Term, indices: &[usize], whole: &[Id]) -> Id {
        let shape = &terms[term.operands[0].term].ty.shape;
        if *shape != Shape::Unknown {
            return whole[shape.position_of(indices).expect("the indices have been checked")];
        }
        // With no logs the shape is unknown, so this makes a stand-in. It depends on the indices, so that a scenario
        // does not take different elements for the same event.
        let mut stand_in = whole[0];
        for &index in indices {
            let index = self.graph.number(index as f64);
            stand_in = self.graph.binary(Binary::Max, stand_in, index);
        }
        stand_in
    }

    pub(super) fn identity(&mut self, side: usize) -> Vec<Id> {
        let mut nodes = Vec::new();
        for column in 0..side {
            for row in 0..side {
                nodes.push(self.graph.number(if row == column { 1.0 } else { 0.0 }));
            }
        }
        nodes
    }

    /// `counts` says how many operands each row has.
    pub(super) fn matrix(&mut self, term: &Term, counts: &[usize], operands: &[Elements]) -> Vec<Id> {
        let row_by_row = operands.concat();
        if term.ty.shape == Shape::Unknown {
            return vec![self.combined(Binary::Max, &row_by_row)];
        }
        let rows = counts.len();
        let columns = row_by_row.len() / rows;
        transposed(&Shape::Known(vec![columns, rows]), &row_by_row)
    }
}
