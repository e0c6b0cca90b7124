//! The subset of PlantUML's state and sequence diagrams that `docs/designs.md` states. Any other line is an error,
//! since passing over it could change what the design means.

mod lines;
mod prose;

use apolom_diag::{Diagnostic, Source};

use super::designs::MAX_STEP_DEPTH;
use super::{Parsed, Parser, Reported};
use crate::automaton::Priority;
use crate::lexer::{Kind, tokens_in};
use crate::syntax::{Expr, ExprKind, Machine, Name, Place, Scenario, Step, Transition};
use lines::{PSEUDO_STATE, ends, first_word, split_label, statements};
use prose::{has_amount, is_action};

const LIFELINES: [&str; 15] = [
    "autoactivate",
    "participant",
    "actor",
    "boundary",
    "control",
    "entity",
    "database",
    "collections",
    "queue",
    "activate",
    "deactivate",
    "autonumber",
    "box",
    "create",
    "destroy",
];

/// Every `&str` here is a slice of the source, which gives it its place.
struct Diagram<'a> {
    source: &'a Source,
    problems: &'a mut Vec<Diagnostic>,
}

fn without_blanks(text: &str) -> String {
    text.replace("\\n", "").split_whitespace().collect()
}

/// In UML, a semicolon may stand between effects, and after the last.
fn effects_in_label(parser: &mut Parser) -> Parsed<Vec<(Expr, Expr)>> {
    let mut effects = parser.effects()?;
    while parser.eat(";") && parser.peek(0).kind != Kind::End {
        effects.extend(parser.effects()?);
    }
    Ok(effects)
}

impl<'a> Diagram<'a> {
    fn place(&self, text: &str) -> Place {
        let start = text.as_ptr().addr() - self.source.text().as_ptr().addr();
        Place { source: self.source.clone(), span: start..start + text.len() }
    }

    fn name(&self, text: &str) -> Name {
        Name { text: text.into(), place: self.place(text) }
    }

    fn refuse<T>(&mut self, text: &str, cause: &str) -> Parsed<T> {
        self.problems
            .push(self.place(text).mark(
                Diagnostic::error(cause).help("docs/designs.md states the subset of PlantUML that Apolom reads"),
            ));
        Err(Reported)
    }

    fn parse<T>(&mut self, text: &str, rule: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
        // `\n` breaks a label into lines, and means no more than a blank.
        let mut tokens = Vec::new();
        for part in text.split("\\n") {
            tokens.pop();
            tokens.extend(tokens_in(self.source, self.place(part).span, self.problems));
        }
        let mut parser = Parser { source: self.source, tokens, at: 0, depth: 0, problems: self.problems };
        let parsed = rule(&mut parser)?;
        if parser.peek(0).kind == Kind::End { Ok(parsed) } else { parser.report(parser.expected("an operator")) }
    }

    /// `<<priority>> event [guard] / effects`, where each part may be missing.
    fn transition(&mut self, line: &str, [from, to]: [&str; 2], mut label: &str) -> Parsed<Transition> {
        let mut priority = Priority::Usual;
        if let Some((number, rest)) = label.strip_prefix("<<").and_then(|rest| rest.split_once(">>")) {
            let number = number.trim().parse().or_else(|_| self.refuse(number, "a priority is a whole number"))?;
            (priority, label) = (Priority::Given(number), rest);
        }
        let mut depth = 0;
        let slash = label.find(|c| {
            depth += i32::from(c == '[' || c == '(') - i32::from(c == ']' || c == ')');
            c == '/' && depth == 0
        });
        let (head, effects) = slash.map_or((label, None), |at| (&label[..at], Some(&label[at + 1..])));
        let (event, mut guard) = head.split_at(head.find('[').unwrap_or(head.len()));
        if without_blanks(guard).eq_ignore_ascii_case("[else]") {
            if priority != Priority::Usual {
                return self.refuse(line, "`[else]` yields to every other transition, so it takes no priority");
            }
            (priority, guard) = (Priority::Last, "");
        }
        let guards = [event, guard]
            .into_iter()
            .filter(|own| !without_blanks(own).is_empty())
            .map(|own| self.parse(own, |parser| parser.expression()))
            .collect::<Parsed<_>>()?;
        let effects = effects.map(|own| self.parse(own, effects_in_label)).transpose()?.unwrap_or_default();
        let is_final = to == PSEUDO_STATE;
        let place = self.place(line[..line.len() - slash.map_or(0, |at| label.len() - at)].trim_end());
        Ok(Transition { from: self.name(from), to: self.name(to), is_final, priority, guards, effects, place })
    }

    fn state_line(&mut self, line: &str, machine: &mut Machine) -> Parsed<()> {
        let (head, label) = split_label(line).unwrap_or((line, &line[line.len()..]));
        match ends(head).filter(|ends| !ends.contains(&"")) {
            Some([PSEUDO_STATE, to]) if label.is_empty() && machine.initial.is_none() => {
                machine.initial = Some(self.name(to))
            }
            Some([PSEUDO_STATE, _]) => return self.refuse(line, "a machine has one initial transition, with no label"),
            Some(ends) => machine.transitions.push(self.transition(line, ends, label)?),
            // Below a state's name may stand its actions.
            None if is_action(label) || head.split_once("\\n").is_some_and(|(_, below)| is_action(below)) => {
                return self.refuse(line, "the actions of a state are not read");
            }
            None if line.contains(['{', '<']) && !line.contains(':') => {
                return self.refuse(line, "nested states, forks and choices are not read");
            }
            // It ties a note to a state.
            None if matches!(line.split_whitespace().collect::<Vec<_>>()[..], [_, "..", _]) => {}
            None if first_word(line).0 == "state" || line.contains(':') && !head.contains([' ', '-']) => {}
            None => return self.refuse(line, "this is no line of a state diagram that Apolom reads"),
        }
        Ok(())
    }

    fn message(&mut self, label: &str, is_text: bool) -> Parsed<Step> {
        let (text, deadline) = label
            .strip_suffix('}')
            .and_then(|own| own.rsplit_once('{'))
            .and_then(|(text, constraint)| Some((text, constraint.trim_start().strip_prefix("within")?)))
            .map_or((label, None), |(text, deadline)| (text.trim(), Some(deadline)));
        let words: Vec<_> = text.split("\\n").map(str::trim).filter(|part| !part.is_empty()).collect();
        let event = match is_text {
            true => Expr {
                kind: ExprKind::Text(words.join(" ").trim_matches('"').into()),
                place: self.place(text),
                height: 1,
            },
            false => self.parse(text, |parser| parser.expression())?,
        };
        Ok(Step::Event(event, deadline.map(|own| self.parse(own, |parser| parser.expression())).transpose()?))
    }

    fn bounds(&mut self, label: &str) -> Parsed<(u32, Option<u32>)> {
        let bare = label.trim_end_matches("times").trim_matches(['(', ')', '[', ']', ' ']);
        let (least, most) = bare
            .split_once("..")
            .or(bare.split_once(','))
            .or(bare.split_once(" to "))
            .map_or((bare, bare), |(a, b)| (a.trim(), b.trim()));
        match (least.parse(), most.parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok((least, Some(most))),
            (Ok(least), _) if most == "*" => Ok((least, None)),
            _ if !has_amount(label) => Ok((0, None)),
            _ => self.refuse(label, "write a loop's bounds as `3 times`, `2..5` or `1..*`"),
        }
    }

    /// The steps up to an `else` or `end`, which is returned, or to the last line.
    fn steps(
        &mut self,
        lines: &mut std::vec::IntoIter<&'a str>,
        depth: usize,
        is_text: bool,
    ) -> (Vec<Step>, Option<&'a str>) {
        let mut steps = Vec::new();
        while let Some(line) = lines.next() {
            let ((word, rest), message) =
                (first_word(line), split_label(line).filter(|(head, _)| ends(head).is_some()));
            let step = match (word.as_str(), message) {
                (_, Some((_, label)))
                    if !label.trim().is_empty() && !matches!(&*word, "alt" | "else" | "opt" | "loop") =>
                {
                    self.message(label.trim(), is_text)
                }
                ("end", _) if rest.eq_ignore_ascii_case("box") => continue,
                ("else" | "end", _) if depth > 0 => return (steps, Some(line)),
                ("alt" | "opt" | "loop", _) if depth < MAX_STEP_DEPTH => self.group(line, lines, depth, is_text),
                ("alt" | "opt" | "loop", _) => {
                    self.refuse(line, &format!("groups nest deeper than the limit of {MAX_STEP_DEPTH}"))
                }
                ("ref", _) if let Some((_, name)) = line.split_once(':') => Ok(Step::Call(self.name(name.trim()))),
                _ if line.starts_with("...") && has_amount(line) => {
                    self.refuse(line, "a delay is not read; write a deadline after its message, as `{within 2s}`")
                }
                (word, _)
                    if LIFELINES.contains(&word) || ["==", "...", "||"].iter().any(|start| line.starts_with(start)) =>
                {
                    continue;
                }
                _ => self.refuse(line, "this is no line of a sequence diagram that Apolom reads"),
            };
            steps.extend(step);
        }
        (steps, None)
    }

    fn group(
        &mut self,
        line: &str,
        lines: &mut std::vec::IntoIter<&'a str>,
        depth: usize,
        is_text: bool,
    ) -> Parsed<Step> {
        let ((word, label), mut choices) = (first_word(line), Vec::new());
        loop {
            let (steps, closer) = self.steps(lines, depth + 1, is_text);
            choices.push(steps);
            match closer.map(|closer| (first_word(closer).0 == "else", closer)) {
                Some((false, _)) => break,
                Some((true, _)) if word == "alt" => {}
                Some((true, closer)) => return self.refuse(closer, "`else` belongs to `alt`"),
                None => return self.refuse(line, "this has no `end`"),
            }
        }
        let (least, most) = if word == "loop" { self.bounds(label)? } else { (0, Some(1)) };
        Ok(if word == "alt" { Step::Choice(choices) } else { Step::Loop(least, most, choices.remove(0)) })
    }
}

pub fn read_states(source: &Source, machine: &mut Machine, problems: &mut Vec<Diagnostic>) {
    let mut diagram = Diagram { source, problems };
    statements(source.text()).into_iter().for_each(|line| _ = diagram.state_line(line, machine));
}

/// Messages are text if the scenario names a column of events, and conditions otherwise.
pub fn read_sequence(source: &Source, scenario: &mut Scenario, problems: &mut Vec<Diagnostic>) {
    let steps =
        Diagram { source, problems }.steps(&mut statements(source.text()).into_iter(), 0, scenario.events.is_some()).0;
    scenario.steps.extend(steps);
}
