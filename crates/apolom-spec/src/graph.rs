//! Nodes, each stored once however often it is written, with constants folded.

use std::collections::HashMap;

use crate::{Binary, Bound, Comparison, Id, Node, Reach, Real, UNKNOWN, Way, Window};

#[derive(Debug, Clone, Default)]
struct Facts {
    is_condition: bool,
    reads_signal: bool,
    /// The scopes whose frozen values it uses, but that are entered outside it.
    free_scopes: Vec<u32>,
    height: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Graph {
    nodes: Vec<(Node, Facts)>,
    ids: HashMap<Node, Id>,
    /// For nodes that stand in for a slower one of the same value: that one.
    pub(crate) replaced: HashMap<Id, Id>,
    pub automata: Vec<crate::Automaton>,
    /// The first has the labels of every enumeration.
    pub tables: Vec<crate::LabelTable>,
}

impl Graph {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id.index()].0
    }

    fn facts(&self, id: Id) -> &Facts {
        &self.nodes[id.index()].1
    }

    pub fn is_condition(&self, id: Id) -> bool {
        self.facts(id).is_condition
    }

    pub fn reads_signal(&self, id: Id) -> bool {
        self.facts(id).reads_signal
    }

    pub fn free_scopes(&self, id: Id) -> &[u32] {
        &self.facts(id).free_scopes
    }

    /// Whether the node reads the time stamps.
    pub fn needs_time(&self, id: Id) -> bool {
        match self.node(id) {
            Node::Automaton(index, _) => {
                self.automata[index as usize].edges.iter().any(|edge| matches!(edge.deadline, Some(Bound::Seconds(_))))
            }
            Node::Clock | Node::Snap(..) | Node::Integral(..) => true,
            node => node.measures_seconds(),
        }
    }

    /// The conditions of a list, in order.
    pub fn listed(&self, id: Id) -> Vec<Id> {
        if let Node::List(a, b) = self.node(id) { [self.listed(a), self.listed(b)].concat() } else { vec![id] }
    }

    pub fn height(&self, id: Id) -> usize {
        self.facts(id).height
    }

    pub fn constant(&self, id: Id) -> Option<f64> {
        if let Node::Number(value) = self.node(id) { Some(value.0) } else { None }
    }

    /// The node as the spec has it, before any rewriting for speed.
    pub fn as_written(&self, id: Id) -> Id {
        self.replaced.get(&id).copied().unwrap_or(id)
    }

    pub fn input(&self, id: Id) -> Option<usize> {
        if let Node::Input(index) = self.node(id) { Some(index) } else { None }
    }

    /// Whether what the node looks at differs from instant to instant, so that it must be worked out for each alone.
    pub fn is_direct(&self, id: Id) -> bool {
        match self.node(id) {
            Node::Scope(..) | Node::Guarded(..) => true,
            Node::Nth(nth) => self.constant(nth.count).is_none(),
            node @ (Node::Shift(..) | Node::Reach(_) | Node::Best(_) | Node::Aggregate(..) | Node::Integral(..)) => {
                node.operands().iter().any(|operand| !operand.1)
            }
            _ => false,
        }
    }

    /// The nodes that `roots` need, in the order of evaluation.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let (mut stack, mut seen) = (Vec::from_iter(roots), std::collections::BTreeSet::new());
        while let Some(id) = stack.pop() {
            if seen.insert(id) {
                stack.extend(self.node(id).operands().into_iter().map(|(operand, _)| operand));
            }
        }
        seen.into_iter().collect()
    }

    pub fn add(&mut self, node: Node) -> Id {
        if let Some(id) = self.ids.get(&node).copied().or_else(|| self.simplify(node)) {
            return id;
        }
        let mut facts = Facts { reads_signal: matches!(node, Node::Input(_)), ..Facts::default() };
        for (operand, _) in node.operands() {
            let own = self.facts(operand);
            facts.reads_signal |= own.reads_signal;
            facts.height = facts.height.max(own.height + 1);
            facts.free_scopes.extend(&own.free_scopes);
        }
        match node {
            Node::Frozen(scope, _) => facts.free_scopes.push(scope),
            Node::Scope(scope, _) => facts.free_scopes.retain(|&free| free != scope),
            _ => {}
        }
        facts.free_scopes.sort_unstable();
        facts.free_scopes.dedup();
        use Node::*;
        facts.is_condition = match node {
            Shift(inner, ..) | Frozen(_, inner) | Scope(_, inner) | Guarded(_, inner) => self.is_condition(inner),
            _ => matches!(
                node,
                Truth(_)
                    | AtStart
                    | AtEnd
                    | Compare(..)
                    | IsNan(_)
                    | Not(_)
                    | And(..)
                    | Or(..)
                    | Agree(..)
                    | Reach(_)
                    | Match(_)
            ),
        };
        let id = Id(self.nodes.len() as u32);
        self.nodes.push((node, facts));
        self.ids.insert(node, id);
        id
    }

    fn simplify(&mut self, node: Node) -> Option<Id> {
        let truth = |id: Id| if let Node::Truth(value) = self.node(id) { Some(value) } else { None };
        let both = |a: Id, b: Id| self.constant(a).zip(self.constant(b));
        let folded = match node {
            Node::Unary(function, a) => Node::Number(Real(function.apply(self.constant(a)?))),
            Node::Binary(Binary::Power, a, b) if self.constant(b) == Some(2.0) => Node::Binary(Binary::Multiply, a, a),
            Node::Binary(Binary::Multiply | Binary::Divide, a, b) if self.constant(b) == Some(1.0) => return Some(a),
            Node::Binary(function, a, b) => both(a, b).map(|(a, b)| Node::Number(Real(function.apply(a, b))))?,
            Node::Compare(comparison, a, b) => both(a, b)
                .filter(|(a, b)| !a.is_nan() && !b.is_nan())
                .map(|(a, b)| Node::Truth(comparison.holds(a, b)))?,
            Node::Level(a, levels) => Node::Number(levels[2 * usize::from(truth(a)?)]),
            Node::Select(a, yes, no) => return Some(if truth(a)? { yes } else { no }),
            Node::Not(a) => match self.node(a) {
                Node::Not(inner) => return Some(inner),
                _ => Node::Truth(!truth(a)?),
            },
            Node::And(a, b) | Node::Or(a, b) => {
                let neutral = Some(matches!(node, Node::And(..)));
                return [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(one, _)| truth(one) == neutral || a == b)
                    .map(|(_, other)| other);
            }
            Node::Shift(a, Bound::NOW, _) => return Some(a),
            Node::Reach(reach) if reach.window.is_always_empty() => Node::Truth(false),
            _ => return None,
        };
        Some(self.add(folded))
    }

    pub fn number(&mut self, value: f64) -> Id {
        self.add(Node::Number(Real(value)))
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.add(Node::Not(a))
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.add(Node::And(a, b))
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.add(Node::Or(a, b))
    }

    pub fn implies(&mut self, trigger: Id, conclusion: Id) -> Id {
        let is_idle = self.not(trigger);
        self.or(is_idle, conclusion)
    }

    pub fn against(&mut self, comparison: Comparison, id: Id, number: f64) -> Id {
        let number = self.number(number);
        self.add(Node::Compare(comparison, id, number))
    }

    pub fn binary(&mut self, function: Binary, a: Id, b: Id) -> Id {
        self.add(Node::Binary(function, a, b))
    }

    pub fn is_not_zero(&mut self, a: Id) -> Id {
        let is_zero = self.against(Comparison::Equal, a, 0.0);
        self.not(is_zero)
    }

    pub fn level(&mut self, condition: Id, no: f64, yes: f64) -> Id {
        self.add(Node::Level(condition, [no, UNKNOWN, yes].map(Real)))
    }

    pub fn exists(&mut self, goal: Id, window: Window, is_clipped: bool) -> Id {
        self.add(Node::Reach(Reach { goal, way: Way::Any, window, is_clipped }))
    }

    pub fn lasting(&mut self, condition: Id, window: Window) -> Id {
        let broken = self.not(condition);
        let is_broken = self.exists(broken, window, false);
        self.not(is_broken)
    }

    /// Combines pairwise, so that a long vector makes a shallow tree.
    pub fn reduce(&mut self, ids: &[Id], combine: &impl Fn(&mut Self, Id, Id) -> Id) -> Id {
        match ids {
            [] => self.number(UNKNOWN),
            [only] => *only,
            _ => {
                let (left, right) = ids.split_at(ids.len().div_ceil(2));
                let (left, right) = (self.reduce(left, combine), self.reduce(right, combine));
                combine(self, left, right)
            }
        }
    }
}
