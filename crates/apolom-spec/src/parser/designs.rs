//! Machines and scenarios.

use apolom_diag::Diagnostic;

use super::{Parsed, Parser, Reported};
use crate::automaton::Priority;
use crate::lexer::TokenKind;
use crate::syntax::{Effect, Expr, ExprKind, Invariant, Machine, Name, Repetitions, Scenario, Step, Transition};

pub(super) const MAX_STEP_DEPTH: usize = 100;
/// The values of `others:`, each with whether text that the scenario never names is skipped.
const OTHERS_VALUES: [(&str, bool); 2] = [("fail", false), ("ignore", true)];

impl Parser<'_> {
    /// Takes `keyword:` if that comes next, and returns whether it did.
    fn eat_setting(&mut self, keyword: &str) -> bool {
        self.peek(1).kind == TokenKind::Symbol(":") && self.eat_keyword(keyword) && self.eat(":")
    }

    fn whole_number(&mut self) -> Parsed<u32> {
        if let TokenKind::Number(number @ 0.0..=1e9) = self.peek(0).kind
            && number.fract() == 0.0
        {
            self.advance();
            return Ok(number as u32);
        }
        self.report(self.expected("a whole number"))
    }

    /// Takes `from "FILE"`, if that comes next.
    fn eat_diagram(&mut self) -> Option<Name> {
        if self.eat_keyword("from") { self.eat_file_name() } else { None }
    }

    /// Calls `parse_entry` until the closing brace. After an error, the rest of the block is skipped.
    fn block(&mut self, mut parse_entry: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat(";") {
                continue;
            }
            if parse_entry(self).is_err() {
                self.skip_to_boundary();
                self.eat("}");
                return Err(Reported);
            }
        }
        Ok(())
    }

    pub(super) fn machine(&mut self) -> Parsed<Machine> {
        let mut machine = Machine { diagram: self.eat_diagram(), ..Machine::default() };
        if machine.diagram.is_none() || self.is_at("{") {
            self.block(|parser| parser.machine_entry(&mut machine))?;
        }
        Ok(machine)
    }

    fn machine_entry(&mut self, machine: &mut Machine) -> Parsed<()> {
        let settings =
            [("step", &mut machine.step), ("state", &mut machine.state), ("tolerance", &mut machine.tolerance)];
        for (keyword, setting) in settings {
            if self.eat_setting(keyword) {
                return self.set_once(keyword, setting);
            }
        }
        // A state may be called `initial` or `in`.
        let is_transition = self.peek(1).kind == TokenKind::Symbol("->");
        if !is_transition && machine.initial.is_none() && self.eat_keyword("initial") {
            self.eat(":");
            machine.initial = Some(self.name()?);
        } else if !is_transition && self.eat_keyword("in") {
            let state = self.name()?;
            self.expect(":")?;
            machine.invariants.push(Invariant { state, condition: self.outermost_expression()? });
        } else {
            machine.transitions.push(self.transition()?);
        }
        Ok(())
    }

    fn set_once(&mut self, keyword: &str, setting: &mut Option<Expr>) -> Parsed<()> {
        let value = self.outermost_expression()?;
        if setting.is_some() {
            return self.report(Diagnostic::error(format!("`{keyword}` is set twice")).help("keep one"));
        }
        *setting = Some(value);
        Ok(())
    }

    fn transition(&mut self) -> Parsed<Transition> {
        let start = self.offset();
        let from = self.name()?;
        if !self.eat("->") {
            let help = "a machine holds `initial NAME`, `step:`, `state:`, `tolerance:`, `in NAME:` and transitions";
            return self.report(self.expected("`->`").help(help));
        }
        let to = self.name()?;
        let priority =
            if self.eat_keyword("priority") { Priority::Given(self.whole_number()?) } else { Priority::Usual };
        let guards = if self.eat_keyword("when") { vec![self.outermost_expression()?] } else { Vec::new() };
        let place = self.place_since(start);
        let effects = if self.eat_keyword("do") { self.effects()? } else { Vec::new() };
        Ok(Transition { from, to, is_final: false, priority, guards, effects, place })
    }

    /// Parses a list of effects, such as `a = 1, b = 2`.
    pub(super) fn effects(&mut self) -> Parsed<Vec<Effect>> {
        let mut effects = Vec::new();
        loop {
            let name = self.dotted_name()?;
            let output = Expr { kind: ExprKind::Name(name.text), place: name.place, height: 1 };
            self.expect("=")?;
            effects.push(Effect { output, value: self.outermost_expression()? });
            if !self.eat(",") {
                return Ok(effects);
            }
        }
    }

    pub(super) fn scenario(&mut self) -> Parsed<Scenario> {
        let mut scenario = Scenario { diagram: self.eat_diagram(), ..Scenario::default() };
        if scenario.diagram.is_none() || self.is_at("{") {
            self.block(|parser| parser.scenario_entry(&mut scenario))?;
        }
        Ok(scenario)
    }

    fn scenario_entry(&mut self, scenario: &mut Scenario) -> Parsed<()> {
        if self.eat_setting("events") {
            scenario.events = Some(self.outermost_expression()?);
        } else if self.eat_setting("others") {
            scenario.ignores_others = self.setting_value(&OTHERS_VALUES)?;
        } else {
            scenario.steps.push(self.step(0)?);
        }
        Ok(())
    }

    fn steps_in_braces(&mut self, depth: usize) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        self.block(|parser| {
            steps.push(parser.step(depth + 1)?);
            Ok(())
        })?;
        Ok(steps)
    }

    fn step(&mut self, depth: usize) -> Parsed<Step> {
        if depth > MAX_STEP_DEPTH {
            return self.report(Diagnostic::error(format!("steps nest deeper than the limit of {MAX_STEP_DEPTH}")));
        }
        if self.eat_keyword("alt") {
            let mut choices = vec![self.steps_in_braces(depth)?];
            while self.eat_keyword("else") {
                choices.push(self.steps_in_braces(depth)?);
            }
            Ok(Step::Choice(choices))
        } else if self.eat_keyword("opt") {
            Ok(Step::Loop(Repetitions::OPTIONAL, self.steps_in_braces(depth)?))
        } else if self.eat_keyword("loop") {
            Ok(Step::Loop(self.repetitions()?, self.steps_in_braces(depth)?))
        } else if self.eat_keyword("call") {
            Ok(Step::Call(self.name()?))
        } else {
            let event = self.outermost_expression()?;
            let deadline = if self.eat_keyword("within") { Some(self.outermost_expression()?) } else { None };
            Ok(Step::Event { event, deadline })
        }
    }

    /// Parses a loop's bounds: `3`, `2 to 5`, `1 to inf`, or nothing for any number of rounds.
    fn repetitions(&mut self) -> Parsed<Repetitions> {
        if self.is_at("{") {
            return Ok(Repetitions::ANY);
        }
        let least = self.whole_number()?;
        if !self.eat_keyword("to") {
            return Ok(Repetitions { least, most: Some(least) });
        }
        if self.eat_keyword("inf") {
            return Ok(Repetitions { least, most: None });
        }
        let most = self.whole_number()?;
        if most < least {
            let problem = Diagnostic::error("the loop's upper bound is below its lower");
            return self.report(problem.help("write `loop 2 to 5`"));
        }
        Ok(Repetitions { least, most: Some(most) })
    }
}
