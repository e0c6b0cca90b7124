//! Finding the instants that a NaN leaves unknown, as against those that the ends of the run do.
//!
//! Both are the same unknown to the evaluator, and few runs compare a NaN at all. So this is a second program, which is
//! run only after the first has met one.

use std::collections::HashMap;

use crate::rewrite::Memo;
use crate::{Binary, Bound, Comparison, Graph, Id, Node, Program, Reach, Real, Requirement, Rule, Way, Window};

#[derive(Default)]
struct Blame {
    known: HashMap<(Id, bool), Id>,
    /// The node at hand is an end of a count's range, or a part of one. An unknown instant moves such a number, and
    /// does not make it unknown.
    is_in_range: bool,
    /// The node that uses it compares the two ends of a range.
    is_end_of_range: bool,
}

impl Program {
    /// For each of these requirements, a cover that is hit where a NaN leaves its main rule or a constraint unknown.
    pub fn tracing_nan(&self, requirements: &[usize]) -> Self {
        let mut graph = self.graph.clone();
        let mut blame = Blame::default();
        let mut covers = Vec::new();
        for requirement in requirements.iter().map(|&index| &self.requirements[index]) {
            let rules = requirement.constraints.iter();
            let judged = rules.fold(requirement.main.node, |all, rule| graph.and(all, rule.node));
            let blamed = graph.blamed(judged, &mut blame);
            let always = graph.add(Node::Truth(true));
            let node = graph.guard(blamed, always, &mut HashMap::new());
            let main = Rule { node, parts: Vec::new(), any_trigger: None, ..requirement.main.clone() };
            let inputs = requirement.inputs.clone();
            covers.push(Requirement { is_cover: true, inputs, events: requirement.events, ..Requirement::of(main) });
        }
        Self { graph, inputs: self.inputs.clone(), requirements: covers, ..Self::default() }
    }
}

impl Graph {
    /// Where a condition has one of the chosen levels: false, unknown, true. This is never unknown itself.
    fn has_level(&mut self, condition: Id, chosen: [bool; 3]) -> Id {
        let number = self.add(Node::Level(condition, chosen.map(|is_chosen| Real(f64::from(is_chosen)))));
        self.against(Comparison::Equal, number, 1.0)
    }

    fn is_unknown(&mut self, id: Id) -> Id {
        let condition = if self.is_condition(id) { id } else { self.add(Node::Compare(Comparison::Equal, id, id)) };
        self.has_level(condition, [false, true, false])
    }

    /// Sure where the node is unknown, and a NaN is among the reasons.
    fn blamed(&mut self, id: Id, blame: &mut Blame) -> Id {
        let outer = (blame.is_in_range, blame.is_end_of_range);
        let is_in_range = blame.is_end_of_range || blame.is_in_range && !self.is_condition(id);
        if let Some(&known) = blame.known.get(&(id, is_in_range)) {
            return known;
        }
        blame.is_in_range = is_in_range;
        blame.is_end_of_range = matches!(self.node(id), Node::Agree(..) | Node::Binary(Binary::Same, ..));
        let mut reasons = vec![self.blamed_elsewhere(id, blame)];
        if !matches!(self.node(id), Node::Scope(..) | Node::Guarded(..) | Node::Select(..)) {
            let here = self.node(id).operands().into_iter().filter(|&(_, is_elsewhere)| !is_elsewhere);
            reasons.extend(here.map(|(operand, _)| self.blamed(operand, blame)));
        }
        if !self.is_condition(id) {
            reasons.push(self.add(Node::IsNan(id)));
        }
        let has_reason = self.reduce(&reasons, &Self::or);
        let blamed = if is_in_range || self.node(has_reason) == Node::Truth(false) {
            has_reason
        } else {
            let is_unknown = self.is_unknown(id);
            self.and(is_unknown, has_reason)
        };
        (blame.is_in_range, blame.is_end_of_range) = outer;
        blame.known.insert((id, is_in_range), blamed);
        blamed
    }

    /// The blame that a node takes on from other instants, or from only some of its operands.
    fn blamed_elsewhere(&mut self, id: Id, blame: &mut Blame) -> Id {
        match self.node(id) {
            Node::Select(test, yes, no) => {
                let may_be_yes = self.has_level(test, [false, true, true]);
                let may_be_no = self.has_level(test, [true, true, false]);
                let [test, yes, no] = [test, yes, no].map(|operand| self.blamed(operand, blame));
                let reasons = [test, self.and(may_be_yes, yes), self.and(may_be_no, no)];
                self.reduce(&reasons, &Self::or)
            }
            Node::Guarded(needed, body) => {
                let is_needed = self.has_level(needed, [false, true, true]);
                let body = self.blamed(body, blame);
                self.and(is_needed, body)
            }
            node @ (Node::Shift(..) | Node::Frozen(..)) => {
                let moved =
                    node.map(|operand, is_elsewhere| if is_elsewhere { self.blamed(operand, blame) } else { operand });
                if moved.operands().iter().any(|&(operand, _)| self.node(operand) == Node::Truth(false)) {
                    return self.add(Node::Truth(false));
                }
                self.add(moved)
            }
            Node::Scope(scope, body) => {
                let blamed = self.blamed(body, blame);
                self.close(scope, blamed, &mut Memo::new())
            }
            Node::Reach(reach) | Node::Best(reach) => self.blamed_in_reach(reach, blame),
            Node::Aggregate(_, operand, window, _) | Node::Integral(operand, window) => {
                self.blamed_within([operand], Way::Any, window, blame)
            }
            Node::Nth(nth) if self.constant(nth.count) == Some(1.0) => {
                let has_not_come = self.has_level(nth.operand, [true, true, false]);
                self.blamed_within([nth.operand], Way::Until(has_not_come), Window::FUTURE, blame)
            }
            Node::Nth(nth) => self.blamed_within([nth.operand], Way::Any, Window::FUTURE, blame),
            Node::Latch(when, value) => {
                let may_hold = self.has_level(when, [false, true, true]);
                let [when, value] = [when, value].map(|operand| self.blamed(operand, blame));
                let either = self.or(when, value);
                let as_number = self.add(Node::Level(either, [0.0, 0.0, 1.0].map(Real)));
                let latched = self.add(Node::Latch(may_hold, as_number));
                self.against(Comparison::Equal, latched, 1.0)
            }
            Node::Match(pairing) => {
                let whole_run = Window { from: Bound::RunStart, to: Bound::RunEnd };
                let window = Window { from: pairing.window.from, ..whole_run };
                self.blamed_within([pairing.response], Way::Any, window, blame)
            }
            Node::Automaton(_, list) => self.blamed_within(self.listed(list), Way::Any, Window::PAST, blame),
            Node::Number(_)
            | Node::Truth(_)
            | Node::Input(_)
            | Node::Clock
            | Node::Instant
            | Node::Instants
            | Node::AtStart
            | Node::AtEnd
            | Node::Unary(..)
            | Node::Binary(..)
            | Node::Decode(..)
            | Node::Snap(..)
            | Node::Level(..)
            | Node::Compare(..)
            | Node::IsNan(_)
            | Node::Not(_)
            | Node::And(..)
            | Node::Or(..)
            | Node::Agree(..)
            | Node::List(..) => self.add(Node::Truth(false)),
        }
    }

    fn blamed_in_reach(&mut self, Reach { goal, way, window, .. }: Reach, blame: &mut Blame) -> Id {
        let (hold, on_the_way) = match way {
            Way::Any => return self.blamed_within([goal], Way::Any, window, blame),
            Way::Until(hold) => (hold, Window { from: Bound::NOW, ..window }),
            Way::Since(hold) => (hold, Window { to: Bound::NOW, ..window }),
        };
        let may_hold = self.has_level(hold, [false, true, true]);
        let open_way = if matches!(way, Way::Until(_)) { Way::Until(may_hold) } else { Way::Since(may_hold) };
        let in_goal = self.blamed_within([goal], open_way, window, blame);
        let in_hold = self.blamed_within([hold], open_way, on_the_way, blame);
        self.or(in_goal, in_hold)
    }

    fn blamed_within(
        &mut self,
        operands: impl IntoIterator<Item = Id>,
        way: Way,
        window: Window,
        blame: &mut Blame,
    ) -> Id {
        let each: Vec<_> = operands.into_iter().map(|operand| self.blamed(operand, blame)).collect();
        let goal = self.reduce(&each, &Self::or);
        self.add(Node::Reach(Reach { goal, way, window, is_clipped: true }))
    }
}
