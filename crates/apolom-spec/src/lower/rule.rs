//! One rule, with the trigger and the conjuncts that a report speaks of.

use std::collections::HashSet;

use super::{Lowered, Lowerer};
use crate::checked::{self, Op, Operand, TermId, Terms};
use crate::rewrite::{GuardedNodes, RewrittenNodes};
use crate::{Id, Node, Rule};

pub(super) struct LoweredRule {
    pub rule: Rule,
    pub implication: Option<Implication>,
}

/// The nodes of a rule `A -> B`.
#[derive(Clone, Copy)]
pub(super) struct Implication {
    pub trigger: Id,
    pub conclusion: Id,
}

/// A term that is part of a rule, and the scopes of frozen values that it stands in, from the outermost.
#[derive(Clone)]
struct Part<'a> {
    operand: Operand<'a>,
    scopes: Vec<u32>,
}

/// The terms of `A -> B`.
struct ImplicationParts<'a> {
    trigger: Part<'a>,
    conclusion: Part<'a>,
    /// The implication is inside a behavior, so a report does not take the conclusion apart.
    is_in_behavior: bool,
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

    fn as_implication(&self, terms: &Terms<'a>) -> Option<ImplicationParts<'a>> {
        let op = &terms[self.operand.term].op;
        if *op == Op::Implies {
            let trigger = self.inner(terms, 0);
            let conclusion = self.inner(terms, 1);
            return Some(ImplicationParts { trigger, conclusion, is_in_behavior: false });
        }
        if !matches!(op, Op::Scope(_) | Op::Whole) {
            return None;
        }
        let mut parts = self.inner(terms, 0).as_implication(terms)?;
        parts.is_in_behavior |= *op == Op::Whole;
        Some(parts)
    }

    fn is_conjunction(&self, terms: &Terms<'a>) -> bool {
        let op = &terms[self.operand.term].op;
        if let Op::Scope(_) = op { self.inner(terms, 0).is_conjunction(terms) } else { *op == Op::And }
    }

    /// The conjuncts, without repeats. A part that is not a conjunction is its own only conjunct.
    fn conjuncts(&self, terms: &Terms<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        self.collect_conjuncts(terms, &mut HashSet::new(), &mut found);
        found
    }

    fn collect_conjuncts(&self, terms: &Terms<'a>, seen: &mut HashSet<TermId>, found: &mut Vec<Self>) {
        if !seen.insert(self.operand.term) {
            return;
        }
        if !self.is_conjunction(terms) {
            found.push(self.clone());
            return;
        }
        for position in 0..terms[self.operand.term].operands.len() {
            self.inner(terms, position).collect_conjuncts(terms, seen, found);
        }
    }
}

/// Lowers one rule. The methods fill in the fields as they take the rule apart.
struct RuleBuilder<'l, 'a> {
    lowerer: &'l mut Lowerer,
    terms: &'l Terms<'a>,
    always: Id,
    guarded: GuardedNodes,
    /// Becomes [`Rule::parts`].
    parts: Vec<(String, Id)>,
    /// Becomes [`Rule::any_trigger`].
    any_trigger: Option<Id>,
}

impl Lowerer {
    pub(super) fn rule(&mut self, terms: &Terms, rule: &checked::Rule) -> Lowered<LoweredRule> {
        let whole = Part { operand: rule.condition, scopes: Vec::new() };
        let unguarded = self.part(terms, &whole)?;
        let always = self.graph.add(Node::Truth(true));
        let mut builder = RuleBuilder {
            lowerer: self,
            terms,
            always,
            guarded: GuardedNodes::new(),
            parts: Vec::new(),
            any_trigger: None,
        };
        let mut implication = None;
        if let Some(sides) = whole.as_implication(terms) {
            implication = Some(builder.split_implication(&sides)?);
        } else if whole.is_conjunction(terms) {
            builder.split_conjunction(&whole)?;
        }
        let node = builder.guard(unguarded, always);
        let rule = Rule {
            name: rule.name.clone(),
            description: rule.description.into(),
            text: rule.condition.place.text(),
            node,
            parts: builder.parts,
            any_trigger: builder.any_trigger,
        };
        Ok(LoweredRule { rule, implication })
    }

    fn part(&mut self, terms: &Terms, part: &Part) -> Lowered<Id> {
        let mut node = self.node(terms, part.operand.term)?;
        for &scope in part.scopes.iter().rev() {
            node = self.graph.close_scope(scope, node, &mut RewrittenNodes::new());
        }
        Ok(node)
    }
}

impl<'a> RuleBuilder<'_, 'a> {
    fn guard(&mut self, node: Id, needed: Id) -> Id {
        self.lowerer.graph.guard(node, needed, &mut self.guarded)
    }

    /// Lowers a trigger, and adds it to `any_trigger`.
    fn add_trigger(&mut self, trigger: &Part) -> Lowered<Id> {
        let unguarded = self.lowerer.part(self.terms, trigger)?;
        let trigger = self.guard(unguarded, self.always);
        self.any_trigger = Some(match self.any_trigger {
            Some(earlier) => self.lowerer.graph.or(earlier, trigger),
            None => trigger,
        });
        Ok(trigger)
    }

    fn add_part(&mut self, conjunct: &Part, node: Id, needed: Id) {
        let guarded = self.guard(node, needed);
        self.parts.push((conjunct.operand.place.text(), guarded));
    }

    fn split_implication(&mut self, sides: &ImplicationParts<'a>) -> Lowered<Implication> {
        let trigger = self.add_trigger(&sides.trigger)?;
        let conclusion = self.lowerer.part(self.terms, &sides.conclusion)?;
        if !sides.is_in_behavior {
            for conjunct in sides.conclusion.conjuncts(self.terms) {
                let node = self.lowerer.part(self.terms, &conjunct)?;
                self.add_part(&conjunct, node, trigger);
            }
        }
        Ok(Implication { trigger, conclusion })
    }

    fn split_conjunction(&mut self, whole: &Part<'a>) -> Lowered<()> {
        for conjunct in whole.conjuncts(self.terms) {
            if let Some(sides) = conjunct.as_implication(self.terms) {
                self.add_trigger(&sides.trigger)?;
            }
            let node = self.lowerer.part(self.terms, &conjunct)?;
            // Parts are only looked at where the rule fails, so one that is costly everywhere is left out.
            let graph = &self.lowerer.graph;
            let is_costly = graph.needed_by([node]).into_iter().any(|id| graph.is_direct(id));
            if !is_costly {
                self.add_part(&conjunct, node, self.always);
            }
        }
        Ok(())
    }
}
