//! Machines and scenarios.

use apolom_diag::Diagnostic;

use super::{Parsed, Parser};
use crate::automaton::Priority;
use crate::lexer::Kind;
use crate::syntax::{Expr, ExprKind, Machine, Name, Scenario, Step, Transition};

pub(super) const MAX_STEP_DEPTH: usize = 100;

impl Parser<'_> {
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.keyword(&[keyword]).is_some();
        self.at += usize::from(found);
        found
    }

    fn setting(&mut self, keyword: &str) -> bool {
        self.peek(1).kind == Kind::Symbol(":") && self.eat_keyword(keyword) && self.eat(":")
    }

    fn fresh_expression(&mut self) -> Parsed<Expr> {
        self.depth = 0;
        self.expression()
    }

    fn count(&mut self) -> Parsed<u32> {
        match self.peek(0).kind {
            Kind::Number(count @ 0.0..=1e9) if count.fract() == 0.0 => {
                self.at += 1;
                Ok(count as u32)
            }
            _ => self.report(self.expected("a whole number")),
        }
    }

    fn diagram(&mut self) -> Parsed<Option<Name>> {
        let (true, Kind::Text(text)) = (self.eat_keyword("from"), self.peek(0).kind.clone()) else { return Ok(None) };
        self.at += 1;
        Ok(Some(Name { text, place: self.since(self.tokens[self.at - 1].span.start) }))
    }

    /// Calls `entry` until the closing brace. After an error, it goes on behind that brace.
    fn block(&mut self, mut entry: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect("{")?;
        while !self.eat("}") {
            if !self.eat(";") && entry(self).is_err() {
                self.skip_to_boundary();
                self.eat("}");
                return Err(super::Reported);
            }
        }
        Ok(())
    }

    /// `a = 1, b = 2`.
    pub(super) fn effects(&mut self) -> Parsed<Vec<(Expr, Expr)>> {
        let mut effects = Vec::new();
        loop {
            let (start, mut name) = (self.peek(0).span.start, self.name()?.text);
            while self.eat(".") {
                name = format!("{name}.{}", self.name()?.text);
            }
            let output = Expr { kind: ExprKind::Name(name), place: self.since(start), height: 1 };
            self.expect("=")?;
            effects.push((output, self.fresh_expression()?));
            if !self.eat(",") {
                return Ok(effects);
            }
        }
    }

    fn transition(&mut self) -> Parsed<Transition> {
        let (start, from) = (self.peek(0).span.start, self.name()?);
        if !self.eat("->") {
            return self.report(
                self.expected("`->`").help(
                    "a machine holds `initial NAME`, `step:`, `state:`, `tolerance:`, `in NAME:` and transitions",
                ),
            );
        }
        let to = self.name()?;
        let priority = if self.eat_keyword("priority") { Priority::Given(self.count()?) } else { Priority::Usual };
        let guards = Vec::from_iter(self.eat_keyword("when").then(|| self.fresh_expression()).transpose()?);
        let place = self.since(start);
        let effects = self.eat_keyword("do").then(|| self.effects()).transpose()?.unwrap_or_default();
        Ok(Transition { from, to, is_final: false, priority, guards, effects, place })
    }

    pub(super) fn machine(&mut self) -> Parsed<Machine> {
        let mut machine = Machine { diagram: self.diagram()?, ..Machine::default() };
        if machine.diagram.is_some() && !self.is("{") {
            return Ok(machine);
        }
        self.block(|parser| {
            let settings =
                [("step", &mut machine.step), ("state", &mut machine.state), ("tolerance", &mut machine.tolerance)];
            let is_keyword = parser.peek(1).kind != Kind::Symbol("->");
            if let Some((name, setting)) = settings.into_iter().find(|(name, _)| parser.setting(name)) {
                if setting.replace(parser.fresh_expression()?).is_some() {
                    return parser.report(Diagnostic::error(format!("`{name}` is set twice")).help("keep one"));
                }
            } else if is_keyword && machine.initial.is_none() && parser.eat_keyword("initial") {
                parser.eat(":");
                machine.initial = Some(parser.name()?);
            } else if is_keyword && parser.eat_keyword("in") {
                machine.invariants.push((parser.name()?, parser.expect(":").and_then(|()| parser.fresh_expression())?));
            } else {
                machine.transitions.push(parser.transition()?);
            }
            Ok(())
        })?;
        Ok(machine)
    }

    fn steps(&mut self, depth: usize) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        self.block(|parser| parser.step(depth + 1).map(|step| steps.push(step))).map(|()| steps)
    }

    fn step(&mut self, depth: usize) -> Parsed<Step> {
        if depth > MAX_STEP_DEPTH {
            return self.report(Diagnostic::error(format!("steps nest deeper than the limit of {MAX_STEP_DEPTH}")));
        }
        Ok(if self.eat_keyword("alt") {
            let mut choices = vec![self.steps(depth)?];
            while self.eat_keyword("else") {
                choices.push(self.steps(depth)?);
            }
            Step::Choice(choices)
        } else if self.eat_keyword("opt") {
            Step::Loop(0, Some(1), self.steps(depth)?)
        } else if self.eat_keyword("loop") {
            let least = (!self.is("{")).then(|| self.count()).transpose()?;
            let most = match self.eat_keyword("to") {
                true => (!self.eat_keyword("inf")).then(|| self.count()).transpose()?,
                false => least,
            };
            if most.is_some_and(|most| Some(most) < least) {
                return self.report(
                    Diagnostic::error("the loop's upper bound is below its lower").help("write `loop 2 to 5`"),
                );
            }
            Step::Loop(least.unwrap_or(0), most, self.steps(depth)?)
        } else if self.eat_keyword("call") {
            Step::Call(self.name()?)
        } else {
            Step::Event(
                self.fresh_expression()?,
                self.eat_keyword("within").then(|| self.fresh_expression()).transpose()?,
            )
        })
    }

    pub(super) fn scenario(&mut self, is_fragment: bool) -> Parsed<Scenario> {
        let mut scenario = Scenario { diagram: self.diagram()?, is_fragment, ..Scenario::default() };
        if scenario.diagram.is_some() && !self.is("{") {
            return Ok(scenario);
        }
        self.block(|parser| {
            if parser.setting("events") {
                scenario.events = Some(parser.fresh_expression()?);
            } else if parser.setting("others") {
                scenario.ignores_others = parser.choice(&["fail", "ignore"])? == 1;
            } else {
                scenario.steps.push(parser.step(0)?);
            }
            Ok(())
        })?;
        Ok(scenario)
    }
}
