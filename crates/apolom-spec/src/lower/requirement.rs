//! Requirements and test purposes.

use std::collections::{BTreeSet, HashMap, HashSet};

use apolom_diag::Diagnostic;

use super::value::Value;
use super::{Lowered, Lowerer, Reported};
use crate::rewrite::Memo;
use crate::syntax::{self, Expr, ExprKind, Item, ItemKind, Unit};
use crate::{Bound, Graph, Id, Match, Node, Reach, Requirement, Rule, Spurious, Way, Window};

impl<'a> Lowerer<'a> {
    fn rule(&mut self, name: String, description: &str, expr: &'a Expr) -> Lowered<(Rule, Option<(Id, Id)>)> {
        let argument = self.scoped(expr)?;
        let node = self.condition(&argument)?;
        let Value { implication, parts, .. } = argument.value;
        let (always, mut memo) = (self.graph.add(Node::Truth(true)), HashMap::new());
        let implication =
            implication.map(|(trigger, response)| (self.graph.guard(trigger, always, &mut memo), response));
        let needed = implication.map_or(always, |(trigger, _)| trigger);
        // Parts are only looked at where the rule fails, so one that is costly everywhere is left out.
        let is_cheap = |graph: &Graph, part: Id| {
            implication.is_some() || !graph.needed_by([part]).into_iter().any(|id| graph.is_direct(id))
        };
        let parts: Vec<_> = parts.into_iter().filter(|part| is_cheap(&self.graph, part.1)).collect();
        let parts = parts.into_iter().map(|(text, part)| (text, self.graph.guard(part, needed, &mut memo))).collect();
        let node = self.graph.guard(node, always, &mut memo);
        Ok((Rule { name, description: description.into(), text: expr.place.text(), node, parts }, implication))
    }

    fn rules(&mut self, role: &str, rules: &'a [syntax::Rule]) -> Lowered<Vec<Rule>> {
        let lower = |(rule, number): (&'a syntax::Rule, usize)| {
            let name = rule.name.as_ref().map_or(number.to_string(), |name| name.text.clone());
            self.rule(format!("{role} {name}"), &rule.description, &rule.expr).map(|(rule, _)| rule)
        };
        rules.iter().zip(1..).map(lower).collect::<Vec<_>>().into_iter().collect()
    }

    pub(super) fn requirement(&mut self, id: String, item: &'a Item) -> Lowered<Requirement> {
        self.mentioned.clear();
        let design = match &item.kind {
            ItemKind::Machine(machine) => Some(self.machine(item, machine)?),
            ItemKind::Scenario(scenario) => Some(self.scenario(item, scenario)?),
            _ => None,
        };
        let (main, unit) = match &item.kind {
            ItemKind::Requirement(unit) => {
                let main = unit.main.as_ref().ok_or(Reported);
                (main.and_then(|main| self.rule("main".into(), &main.description, &main.expr)), Some(&**unit))
            }
            ItemKind::Cover(expr) => (self.rule("main".into(), "", expr), None),
            _ => (Ok((design.as_ref().ok_or(Reported)?.main.clone(), None)), None),
        };
        let constraints = self.rules("constraint", unit.map_or(&[], |unit| &unit.constraints));
        let safeguards = self.rules("safeguard", unit.map_or(&[], |unit| &unit.safeguards));
        let ((main, implication), constraints, safeguards) = (main?, constraints?, safeguards?);
        let place = &item.name.place;
        let mut requirement = Requirement {
            id,
            description: item.description.clone(),
            file: place.source.name().into(),
            line: place.source.line_and_column(place.span.start).0,
            is_cover: matches!(item.kind, ItemKind::Cover(_)),
            trigger: implication.map(|(trigger, _)| trigger).or(design.as_ref().and_then(|own| own.trigger)),
            automaton: design.as_ref().map(|own| own.automaton),
            events: design.and_then(|own| own.events),
            spurious: None,
            has_nan: main.node,
            margin: None,
            inputs: Vec::new(),
            uses_time: false,
            main,
            constraints,
            safeguards,
        };
        if self.options.with_margins && unit.is_some() {
            let all =
                requirement.constraints.iter().fold(requirement.main.node, |all, rule| self.graph.and(all, rule.node));
            requirement.margin = Some((all, self.graph.robustness(all, &mut Memo::new())));
        }
        if let Some(main) = unit.and_then(|unit| unit.main.as_ref())
            && let ExprKind::Call(name, arguments) = &main.expr.kind
            && name.text.eq_ignore_ascii_case("Always")
            && let [Expr { kind: ExprKind::Infix("->", _), .. }] = arguments[..]
        {
            let problem = Diagnostic::warning("inside Always, a trigger that never comes is not reported as vacuous");
            self.problems.push(name.place.mark(problem.help("leave it out: a requirement is judged at every instant")));
        }
        if let Some(unit) = unit.filter(|unit| unit.is_successive || unit.spurious != Spurious::Ignore) {
            self.pair_triggers(unit, implication, &mut requirement)?;
        }
        self.find_inputs(&mut requirement);
        if requirement.inputs.is_empty() {
            let problem = Diagnostic::warning(format!(
                "`{}` reads no signal, so it is judged at the time stamps of all the logs",
                requirement.id
            ));
            self.problems.push(place.mark(problem));
        }
        Ok(requirement)
    }

    fn find_inputs(&mut self, requirement: &mut Requirement) {
        let graph = &self.graph;
        let input = |id: Id| if let Node::Input(index) = graph.node(id) { Some(index) } else { None };
        let signal = |index: &usize| self.program.inputs[*index].0.signal.as_str();
        let nodes = graph.needed_by(requirement.roots());
        let mut inputs: BTreeSet<_> = nodes.iter().filter_map(|&id| input(id)).collect();
        let read: HashSet<_> = inputs.iter().map(signal).collect();
        inputs.extend(self.mentioned.iter().filter_map(|&id| input(id)).filter(|index| !read.contains(signal(index))));
        let tests =
            nodes.iter().filter_map(|&id| if let Node::IsNan(tested) = graph.node(id) { Some(tested) } else { None });
        let tested: HashSet<_> = graph.needed_by(tests).into_iter().filter_map(input).collect();
        requirement.uses_time = nodes.iter().any(|&id| graph.needs_time(id));
        let untested = inputs.iter().filter(|index| !tested.contains(index)).map(|&index| self.program.inputs[index].1);
        let mut tests: Vec<_> = untested.map(|node| self.graph.add(Node::IsNan(node))).collect();
        tests.push(self.graph.add(Node::Truth(false)));
        requirement.has_nan = self.graph.reduce(&tests, &Graph::or);
        requirement.inputs = inputs.into_iter().collect();
        // A report shows the first few, and must be able to name an event that does not fit.
        requirement.inputs.sort_by_key(|&input| Some(input) != requirement.events);
    }

    /// Reads a conclusion as `Exists(Lasts(B, length), from, to)`, where either operator may be missing.
    fn stretch(&mut self, conclusion: Id) -> Option<(Id, Window, Bound)> {
        let (scope, inner) = if let Node::Scope(scope, inner) = self.graph.node(conclusion) {
            (Some(scope), inner)
        } else {
            (None, conclusion)
        };
        let (inner, window) = match self.graph.node(inner) {
            Node::Reach(Reach { goal, way: Way::Any, window, is_clipped: false }) => (goal, window),
            Node::Shift(goal, by, _) => (goal, Window { from: by, to: by }),
            _ => (inner, Window { from: Bound::NOW, to: Bound::NOW }),
        };
        let (response, mut length) = match self.graph.node(inner) {
            Node::Not(broken)
                if let Node::Reach(Reach { goal, way: Way::Any, window: Window { from: Bound::NOW, to }, .. }) =
                    self.graph.node(broken) =>
            {
                (self.graph.not(goal), to)
            }
            _ => (inner, Bound::NOW),
        };
        if let Bound::Computed { value, .. } = &mut length {
            // Inside Exists, only a frozen length is the same for every stretch that is tried.
            let is_own = window == Window { from: Bound::NOW, to: Bound::NOW };
            *value =
                scope.map(|scope| self.graph.close(scope, *value, &mut Memo::new())).or(is_own.then_some(*value))?;
        }
        self.graph.free_scopes(response).is_empty().then_some((response, window, length))
    }

    fn pair_triggers(
        &mut self,
        unit: &Unit,
        implication: Option<(Id, Id)>,
        requirement: &mut Requirement,
    ) -> Lowered<()> {
        let Some((trigger, (response, window, length))) =
            implication.and_then(|(trigger, conclusion)| Some((trigger, self.stretch(conclusion)?)))
        else {
            let problem = Diagnostic::error(
                "`assume` and `spurious` need a main rule that pairs triggers with responses",
            )
            .help("write A -> Exists(Lasts(B, n), a, b), or leave out Exists or Lasts; B must use no frozen value");
            return self.fail(unit.matching.as_ref().ok_or(Reported)?, problem);
        };
        let pairing =
            Match { trigger, response, window, length, is_successive: unit.is_successive, gives_spurious: false };
        if unit.is_successive {
            let (idle, is_paired) = (self.graph.not(trigger), self.graph.add(Node::Match(pairing)));
            requirement.main.node = self.graph.or(idle, is_paired);
            requirement.main.parts.truncate(1);
            requirement.main.parts.iter_mut().for_each(|part| part.1 = is_paired);
        }
        if unit.spurious != Spurious::Ignore {
            requirement.spurious =
                Some((unit.spurious, self.graph.add(Node::Match(Match { gives_spurious: true, ..pairing }))));
        }
        Ok(())
    }
}
