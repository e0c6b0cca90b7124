//! Lowering: turns checked terms into core nodes, one for each element.

mod comparisons;
mod counts;
mod event_paths;
#[cfg(test)]
mod listing;
mod machine;
mod maths;
mod pairing;
mod requirement;
mod rule;
mod scenario;
mod temporal;
mod term;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::rc::Rc;

use apolom_diag::Diagnostic;

use crate::checked::{CheckedSpec, Signal, TermId, Terms};
use crate::{Graph, Id, Input, Node, Program};

const MAX_NODES: usize = 1_000_000;
const MAX_HEIGHT: usize = 1500;
/// Terms that only rearrange elements add no node, but take memory too.
const MAX_ELEMENTS_OF_TERMS: usize = 50_000_000;

pub fn too_large() -> Diagnostic {
    Diagnostic::error(format!(
        "expanded, the spec is over the limit of {MAX_NODES} operations, nested {MAX_HEIGHT} deep"
    ))
    .help("look for behaviors that call each other many times over")
}

/// The nodes of a term's elements, column by column. A term whose shape is not known has one node.
type Elements = Rc<[Id]>;
type Lowered<T> = Result<T, Diagnostic>;

#[derive(Default)]
pub struct Lowerer {
    graph: Graph,
    inputs: Vec<(Input, Id)>,
    signals: HashMap<usize, Elements>,
    lowered: HashMap<TermId, Elements>,
    /// The total count of elements in `lowered`.
    element_count: usize,
    with_margins: bool,
}

/// Requirements that cannot be lowered are left out, and their errors added to `problems`.
pub fn lower(checked: CheckedSpec, with_margins: bool, problems: &mut Vec<Diagnostic>) -> Program {
    let CheckedSpec { terms, requirements, constants, modules } = checked;
    let mut lowerer = Lowerer { with_margins, ..Lowerer::default() };
    let mut program = Program { constants, modules, ..Program::default() };
    // Reports list signals in the order in which the spec first names them.
    for signal in 0..terms.signals.len() {
        if !lowerer.is_too_large() {
            lowerer.signal(&terms, signal);
        }
    }
    for requirement in &requirements {
        match lowerer.requirement(&terms, requirement, problems) {
            Ok(lowered) => program.requirements.push(lowered),
            Err(problem) => problems.push(requirement.item.name.place.mark_if_unplaced(problem)),
        }
        if lowerer.is_too_large() {
            problems.push(requirement.item.name.place.mark(too_large()));
            break;
        }
        let enumerated = requirement.enumerated.iter().map(|&signal| terms.signals[signal].name.clone());
        program.enumerated.extend(enumerated);
    }
    program.graph = lowerer.graph;
    program.graph.tables = terms.tables;
    program.inputs = lowerer.inputs;
    program
}

impl Lowerer {
    /// The values of a term's elements, with a condition as 0 or 1. `Ok(None)` unless they all fold to constants.
    pub fn constant(&mut self, terms: &Terms, term: TermId) -> Lowered<Option<Vec<f64>>> {
        let elements = self.elements(terms, term)?;
        let value = |&node: &Id| self.graph.constant(node).or(self.graph.constant_truth(node).map(f64::from));
        Ok(elements.iter().map(value).collect())
    }

    fn is_too_large(&self) -> bool {
        self.graph.size() > MAX_NODES || self.element_count > MAX_ELEMENTS_OF_TERMS
    }

    fn elements(&mut self, terms: &Terms, term: TermId) -> Lowered<Elements> {
        if let Some(elements) = self.lowered.get(&term) {
            return Ok(elements.clone());
        }
        let mut operands = Vec::new();
        for operand in &terms[term].operands {
            operands.push(self.elements(terms, operand.term)?);
        }
        if self.is_too_large() {
            return Err(too_large());
        }
        let mut nodes = self.term(terms, &terms[term], &operands);
        nodes.truncate(terms[term].ty.shape.elements());
        if nodes.iter().any(|&node| self.graph.height(node) > MAX_HEIGHT) {
            return Err(too_large());
        }
        self.element_count += nodes.len();
        Ok(self.lowered.entry(term).or_insert(nodes.into()).clone())
    }

    /// A condition of a machine or a scenario, which is needed at every instant.
    fn guarded_condition(&mut self, terms: &Terms, condition: TermId) -> Lowered<Id> {
        let node = self.node(terms, condition)?;
        Ok(self.graph.guard_root(node))
    }

    /// The only node of a term that is a single number or condition.
    fn node(&mut self, terms: &Terms, term: TermId) -> Lowered<Id> {
        Ok(self.elements(terms, term)?[0])
    }

    fn signal(&mut self, terms: &Terms, index: usize) -> Elements {
        if let Some(elements) = self.signals.get(&index) {
            return elements.clone();
        }
        let Signal { name, lengths, ty } = &terms.signals[index];
        let mut nodes = Vec::new();
        for element in 0..ty.shape.elements() {
            let label = match lengths[..] {
                [] => name.clone(),
                [rows, _] => format!("{name}[{}, {}]", element % rows + 1, element / rows + 1),
                _ => format!("{name}[{}]", element + 1),
            };
            let node = self.graph.add(Node::Input(self.inputs.len()));
            self.inputs.push((Input { signal: name.clone(), element, label }, node));
            nodes.push(node);
        }
        self.signals.entry(index).or_insert(nodes.into()).clone()
    }

    /// Combines element by element. `combine` gets a row with one node of each operand, and a scalar is in every row.
    fn zip(&mut self, operands: &[Elements], mut combine: impl FnMut(&mut Self, &[Id]) -> Id) -> Vec<Id> {
        let count = operands.iter().map(|elements| elements.len()).max().unwrap_or(1);
        let mut nodes = Vec::with_capacity(count);
        let mut row = Vec::new();
        for element in 0..count {
            row.clear();
            row.extend(operands.iter().map(|elements| elements[element % elements.len()]));
            nodes.push(combine(self, &row));
        }
        nodes
    }

    /// One core node for each element.
    fn zip_nodes(&mut self, operands: &[Elements], node: impl Fn(&[Id]) -> Node) -> Vec<Id> {
        self.zip(operands, |lowerer, row| lowerer.graph.add(node(row)))
    }
}
