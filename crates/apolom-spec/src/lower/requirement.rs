//! Requirements and test purposes.

use std::collections::{BTreeSet, HashMap, HashSet};

use apolom_diag::Diagnostic;

use super::{Lowered, Lowerer};
use crate::checked::{self, Body, Op, Operand, Pairing, Rules, TermId, Terms};
use crate::rewrite::Memo;
use crate::{Bound, Graph, Id, Match, Node, Reach, Requirement, Rule, Spurious, Way, Window};

/// A term that is part of a rule, and the scopes of frozen values that it stands in, from the outermost.
#[derive(Clone)]
struct Part<'a> {
    operand: Operand<'a>,
    scopes: Vec<u32>,
}

/// A main rule `A -> B`.
#[derive(Clone, Copy)]
struct Implication {
    trigger: Id,
    conclusion: Id,
}

impl<'a> Part<'a> {
    fn inner(&self, terms: &Terms<'a>, position: usize) -> Self {
        let term = &terms[self.operand.term];
        let mut scopes = self.scopes.clone();
        if let Op::Scope(scope) = term.op {
            scopes.push(scope);
        }
        Self { operand: term.operands[position], scopes }
    }

    /// The two sides of `A -> B`, and whether the spec shows them. A behavior hides them.
    fn sides(&self, terms: &Terms<'a>) -> Option<([Self; 2], bool)> {
        match terms[self.operand.term].op {
            Op::Implies => Some(([self.inner(terms, 0), self.inner(terms, 1)], true)),
            Op::Scope(_) => self.inner(terms, 0).sides(terms),
            Op::Whole => self.inner(terms, 0).sides(terms).map(|(sides, _)| (sides, false)),
            _ => None,
        }
    }

    fn is_conjunction(&self, terms: &Terms<'a>) -> bool {
        match terms[self.operand.term].op {
            Op::Scope(_) => self.inner(terms, 0).is_conjunction(terms),
            ref op => *op == Op::And,
        }
    }

    fn conjuncts(self, terms: &Terms<'a>, seen: &mut HashSet<TermId>, found: &mut Vec<Self>) {
        if !seen.insert(self.operand.term) {
            return;
        }
        if !self.is_conjunction(terms) {
            return found.push(self);
        }
        for position in 0..terms[self.operand.term].operands.len() {
            self.inner(terms, position).conjuncts(terms, seen, found);
        }
    }
}

impl Lowerer {
    pub(super) fn requirement(
        &mut self,
        terms: &Terms,
        checked: &checked::Requirement,
        problems: &mut Vec<Diagnostic>,
    ) -> Lowered<Requirement> {
        let body = match &checked.body {
            Body::Rules(rules) => self.rules(terms, rules)?,
            Body::Cover(rule) => {
                let (main, implication) = self.rule(terms, rule)?;
                Requirement { is_cover: true, trigger: implication.map(|sides| sides.trigger), ..Requirement::of(main) }
            }
            Body::Machine(machine) => self.machine(terms, machine)?,
            Body::Scenario(scenario) => self.scenario(terms, scenario)?,
        };
        let place = &checked.item.name.place;
        let mut requirement = Requirement {
            id: checked.id.clone(),
            description: checked.item.description.clone(),
            file: place.source.name().into(),
            line: place.source.line_and_column(place.span.start).0,
            counted: checked.counted.iter().copied().collect(),
            ..body
        };
        let named: Vec<_> = checked.signals.iter().map(|&signal| self.signal(terms, signal)[0]).collect();
        self.find_inputs(&mut requirement, &named);
        if requirement.inputs.is_empty() {
            let message =
                format!("`{}` reads no signal, so it is judged at the time stamps of all the logs", checked.id);
            problems.push(place.mark(Diagnostic::warning(message)));
        }
        Ok(requirement)
    }

    fn rules(&mut self, terms: &Terms, rules: &Rules) -> Lowered<Requirement> {
        let (main, implication) = self.rule(terms, &rules.main)?;
        let mut requirement = Requirement { trigger: implication.map(|sides| sides.trigger), ..Requirement::of(main) };
        for rule in &rules.constraints {
            requirement.constraints.push(self.rule(terms, rule)?.0);
        }
        for rule in &rules.safeguards {
            requirement.safeguards.push(self.rule(terms, rule)?.0);
        }
        if self.with_margins {
            let constraints = requirement.constraints.iter();
            let all = constraints.fold(requirement.main.node, |all, rule| self.graph.and(all, rule.node));
            requirement.margin = Some((all, self.graph.robustness(all, &mut Memo::new())));
        }
        if let Some(pairing) = &rules.pairing {
            self.pair_triggers(pairing, implication, &mut requirement)?;
        }
        Ok(requirement)
    }

    fn part(&mut self, terms: &Terms, part: &Part) -> Lowered<Id> {
        let node = self.node(terms, part.operand.term)?;
        Ok(part.scopes.iter().rev().fold(node, |node, &scope| self.graph.close(scope, node, &mut Memo::new())))
    }

    fn rule(&mut self, terms: &Terms, rule: &checked::Rule) -> Lowered<(Rule, Option<Implication>)> {
        let whole = Part { operand: rule.condition, scopes: Vec::new() };
        let node = self.part(terms, &whole)?;
        let always = self.graph.add(Node::Truth(true));
        let mut memo = HashMap::new();
        let mut implication = None;
        let mut shown = Some(whole.clone()).filter(|whole| whole.is_conjunction(terms));
        if let Some(([trigger, conclusion], is_shown)) = whole.sides(terms) {
            let trigger = self.part(terms, &trigger)?;
            let trigger = self.graph.guard(trigger, always, &mut memo);
            implication = Some(Implication { trigger, conclusion: self.part(terms, &conclusion)? });
            shown = is_shown.then_some(conclusion);
        }
        let mut conjuncts = Vec::new();
        if let Some(shown) = shown {
            shown.conjuncts(terms, &mut HashSet::new(), &mut conjuncts);
        }
        let needed = implication.map_or(always, |sides| sides.trigger);
        let mut any_trigger = implication.map(|sides| sides.trigger);
        let mut parts = Vec::new();
        for conjunct in conjuncts {
            if let (None, Some(([trigger, _], _))) = (implication, conjunct.sides(terms)) {
                let trigger = self.part(terms, &trigger)?;
                let trigger = self.graph.guard(trigger, always, &mut memo);
                any_trigger = Some(any_trigger.map_or(trigger, |earlier| self.graph.or(earlier, trigger)));
            }
            let part = self.part(terms, &conjunct)?;
            // Parts are only looked at where the rule fails, so one that is costly everywhere is left out.
            if implication.is_some() || !self.graph.needed_by([part]).into_iter().any(|id| self.graph.is_direct(id)) {
                parts.push((conjunct.operand.place.text(), self.graph.guard(part, needed, &mut memo)));
            }
        }
        let node = self.graph.guard(node, always, &mut memo);
        let text = rule.condition.place.text();
        Ok((
            Rule { name: rule.name.clone(), description: rule.description.into(), text, node, parts, any_trigger },
            implication,
        ))
    }

    /// A condition of a machine or a scenario, which is needed at every instant.
    pub(super) fn everywhere(&mut self, terms: &Terms, condition: TermId) -> Lowered<Id> {
        let node = self.node(terms, condition)?;
        let always = self.graph.add(Node::Truth(true));
        Ok(self.graph.guard(node, always, &mut HashMap::new()))
    }

    /// `named` has the first element of each signal that the requirement names. Its stamps count even if its values do not.
    fn find_inputs(&mut self, requirement: &mut Requirement, named: &[Id]) {
        let graph = &self.graph;
        let signal = |input: &usize| self.inputs[*input].0.signal.as_str();
        let nodes = graph.needed_by(requirement.roots());
        let mut inputs: BTreeSet<_> = nodes.iter().filter_map(|&id| graph.input(id)).collect();
        let read: HashSet<_> = inputs.iter().map(signal).collect();
        inputs.extend(named.iter().filter_map(|&id| graph.input(id)).filter(|input| !read.contains(signal(input))));
        requirement.uses_time = nodes.iter().any(|&id| graph.needs_time(id));

        let tests =
            nodes.iter().filter_map(|&id| if let Node::IsNan(tested) = graph.node(id) { Some(tested) } else { None });
        let tested: HashSet<_> = graph.needed_by(tests).into_iter().filter_map(|id| graph.input(id)).collect();
        let untested = inputs.iter().filter(|input| !tested.contains(input)).map(|&input| self.inputs[input].1);
        let mut is_nan: Vec<_> = untested.map(|node| self.graph.add(Node::IsNan(node))).collect();
        is_nan.push(self.graph.add(Node::Truth(false)));
        requirement.has_nan = self.graph.reduce(&is_nan, &Graph::or);

        requirement.inputs = inputs.into_iter().collect();
        // A report shows the first few, and must be able to name an event that does not fit.
        requirement.inputs.sort_by_key(|&input| Some(input) != requirement.events);
    }

    /// Reads a conclusion as `Exists(Lasts(B, length), from, to)`, where either operator may be missing.
    fn stretch(&mut self, conclusion: Id) -> Option<(Id, Window, Bound)> {
        const HERE: Window = Window { from: Bound::NOW, to: Bound::NOW };
        let (scope, inner) = match self.graph.node(conclusion) {
            Node::Scope(scope, inner) => (Some(scope), inner),
            _ => (None, conclusion),
        };
        let (inner, window) = match self.graph.node(inner) {
            Node::Reach(Reach { goal, way: Way::Any, window, is_clipped: false }) => (goal, window),
            Node::Shift(goal, by, _) => (goal, Window { from: by, to: by }),
            _ => (inner, HERE),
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
            match scope {
                Some(scope) => *value = self.graph.close(scope, *value, &mut Memo::new()),
                None if window != HERE => return None,
                None => {}
            }
        }
        self.graph.free_scopes(response).is_empty().then_some((response, window, length))
    }

    fn pair_triggers(
        &mut self,
        asked: &Pairing,
        implication: Option<Implication>,
        requirement: &mut Requirement,
    ) -> Lowered<()> {
        let stretch = implication.and_then(|sides| self.stretch(sides.conclusion));
        let Some((Implication { trigger, .. }, (response, window, length))) = implication.zip(stretch) else {
            let problem = Diagnostic::error(
                "`assume` and `spurious` need a main rule that pairs triggers with responses",
            )
            .help("write A -> Exists(Lasts(B, n), a, b), or leave out Exists or Lasts; B must use no frozen value");
            return Err(asked.place.mark(problem));
        };
        let pairing =
            Match { trigger, response, window, length, is_successive: asked.is_successive, gives_spurious: false };
        if asked.is_successive {
            let is_paired = self.graph.add(Node::Match(pairing));
            requirement.main.node = self.graph.implies(trigger, is_paired);
            requirement.main.parts.truncate(1);
            if let Some(part) = requirement.main.parts.first_mut() {
                part.1 = is_paired;
            }
        }
        if asked.spurious != Spurious::Ignore {
            let is_spurious = self.graph.add(Node::Match(Match { gives_spurious: true, ..pairing }));
            requirement.spurious = Some((asked.spurious, is_spurious));
        }
        Ok(())
    }
}
