//! Pairing triggers with responses, as `assume` and `spurious` ask.

use apolom_diag::Diagnostic;

use super::rule::Implication;
use super::{Lowered, Lowerer};
use crate::checked::Pairing;
use crate::rewrite::RewrittenNodes;
use crate::{Bound, Id, Match, Node, Reach, Requirement, Spurious, Way, Window};

const HERE: Window = Window { from: Bound::NOW, to: Bound::NOW };

/// A conclusion `Exists(Lasts(response, length), window)`, where either operator may be missing.
struct ExpectedResponse {
    response: Id,
    window: Window,
    length: Bound,
}

impl Lowerer {
    pub(super) fn pair_triggers(
        &mut self,
        asked: &Pairing,
        implication: Option<Implication>,
        requirement: &mut Requirement,
    ) -> Lowered<()> {
        let Some(Implication { trigger, conclusion }) = implication else { return Err(cannot_pair(asked)) };
        let Some(ExpectedResponse { response, window, length }) = self.expected_response(conclusion) else {
            return Err(cannot_pair(asked));
        };
        let pairing =
            Match { trigger, response, window, length, is_successive: asked.is_successive, gives_spurious: false };
        if asked.is_successive {
            let is_paired = self.graph.add(Node::Match(pairing));
            requirement.main.node = self.graph.implies(trigger, is_paired);
            requirement.main.parts.truncate(1);
            if let Some((_, part)) = requirement.main.parts.first_mut() {
                *part = is_paired;
            }
        }
        if asked.spurious != Spurious::Ignore {
            let is_spurious = self.graph.add(Node::Match(Match { gives_spurious: true, ..pairing }));
            requirement.spurious = Some((asked.spurious, is_spurious));
        }
        Ok(())
    }

    /// `None` if the response uses a frozen value, or if its length could differ between the stretches that are tried.
    fn expected_response(&mut self, mut conclusion: Id) -> Option<ExpectedResponse> {
        let mut scope = None;
        if let Node::Scope(number, body) = self.graph.node(conclusion) {
            scope = Some(number);
            conclusion = body;
        }
        let (goal, window) = self.strip_exists(conclusion);
        let (response, mut length) = self.strip_lasts(goal);
        if let Bound::Computed { value, .. } = &mut length {
            // Inside Exists, only a frozen length is the same for every stretch that is tried.
            match scope {
                Some(scope) => *value = self.graph.close_scope(scope, *value, &mut RewrittenNodes::new()),
                None if window != HERE => return None,
                None => {}
            }
        }
        let uses_frozen_value = !self.graph.free_scopes(response).is_empty();
        if uses_frozen_value { None } else { Some(ExpectedResponse { response, window, length }) }
    }

    /// Splits `Exists(B, a, b)`, or a shift of `B`, into `B` and its window. Any other condition gets the window
    /// [`HERE`].
    fn strip_exists(&self, condition: Id) -> (Id, Window) {
        let node = self.graph.node(condition);
        if let Node::Reach(Reach { goal, way: Way::Any, window, is_clipped: false }) = node {
            return (goal, window);
        }
        if let Node::Shift(goal, by, _) = node {
            return (goal, Window { from: by, to: by });
        }
        (condition, HERE)
    }

    /// Splits `Lasts(B, n)`, which lowers to `NOT Exists(NOT B, 0, n)`, into `B` and `n`. Any other condition gets the
    /// length 0.
    fn strip_lasts(&mut self, condition: Id) -> (Id, Bound) {
        if let Node::Not(is_broken) = self.graph.node(condition)
            && let Node::Reach(Reach { goal, way: Way::Any, window, .. }) = self.graph.node(is_broken)
            && window.from == Bound::NOW
        {
            return (self.graph.not(goal), window.to);
        }
        (condition, Bound::NOW)
    }
}

fn cannot_pair(asked: &Pairing) -> Diagnostic {
    let problem = Diagnostic::error("`assume` and `spurious` need a main rule that pairs triggers with responses")
        .help("write A -> Exists(Lasts(B, n), a, b), or leave out Exists or Lasts; B must use no frozen value");
    asked.place.mark(problem)
}
