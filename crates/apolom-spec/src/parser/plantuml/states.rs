//! State diagrams.

use apolom_diag::{Diagnostic, Source};

use super::arrows::{ArrowEnds, PSEUDO_STATE, arrow_ends};
use super::free_text::may_be_action;
use super::lines::{first_word, split_label};
use super::{DiagramReader, LINE_BREAK};
use crate::automaton::Priority;
use crate::parser::{Parsed, Parser};
use crate::syntax::{Effect, Machine, Transition};

pub fn read_states(source: &Source, machine: &mut Machine, problems: &mut Vec<Diagnostic>) {
    let mut reader = DiagramReader { source, problems };
    for line in reader.statements() {
        // An error in one line does not keep the others from being read.
        _ = reader.state_line(line, machine);
    }
}

fn without_blanks(text: &str) -> String {
    text.replace(LINE_BREAK, "").split_whitespace().collect()
}

/// Splits a label at the slash before its effects, if it has any. A slash inside brackets is a division.
fn split_effects(label: &str) -> (&str, Option<&str>) {
    let mut open_brackets = 0;
    for (offset, character) in label.char_indices() {
        match character {
            '[' | '(' => open_brackets += 1,
            ']' | ')' => open_brackets -= 1,
            '/' if open_brackets == 0 => return (&label[..offset], Some(&label[offset + 1..])),
            _ => {}
        }
    }
    (label, None)
}

/// In UML, a semicolon may stand between effects, and after the last.
fn effects_in_label(parser: &mut Parser) -> Parsed<Vec<Effect>> {
    let mut effects = parser.effects()?;
    while parser.eat(";") && !parser.is_at_end() {
        effects.extend(parser.effects()?);
    }
    Ok(effects)
}

impl DiagramReader<'_> {
    fn state_line(&mut self, line: &str, machine: &mut Machine) -> Parsed<()> {
        let (head, label) = split_label(line).unwrap_or((line, &line[line.len()..]));
        let Some(ends) = arrow_ends(head).filter(|ends| !ends.from.is_empty() && !ends.to.is_empty()) else {
            return self.check_is_only_descriptive(line, head, label);
        };
        if ends.from != PSEUDO_STATE {
            machine.transitions.push(self.transition(line, ends, label)?);
        } else if label.is_empty() && machine.initial.is_none() {
            machine.initial = Some(self.name(ends.to));
        } else {
            return self.refuse(line, "a machine has one initial transition, with no label");
        }
        Ok(())
    }

    /// Refuses a line that is not a transition, unless it cannot change what the machine does.
    fn check_is_only_descriptive(&mut self, line: &str, head: &str, label: &str) -> Parsed<()> {
        let has_action_below_name = head.split_once(LINE_BREAK).is_some_and(|(_, below)| may_be_action(below));
        if may_be_action(label) || has_action_below_name {
            return self.refuse(line, "the actions of a state are not read");
        }
        if line.contains(['{', '<']) && !line.contains(':') {
            return self.refuse(line, "nested states, forks and choices are not read");
        }
        let words: Vec<_> = line.split_whitespace().collect();
        let ties_note_to_state = matches!(words[..], [_, "..", _]);
        let (keyword, _) = first_word(line);
        let describes_state = line.contains(':') && !head.contains([' ', '-']);
        if ties_note_to_state || keyword == "state" || describes_state {
            return Ok(());
        }
        self.refuse(line, "this is no line of a state diagram that Apolom reads")
    }

    /// The label is `<<priority>> event [guard] / effects`, where each part may be missing.
    fn transition(&mut self, line: &str, ends: ArrowEnds, label: &str) -> Parsed<Transition> {
        let (mut priority, label) = self.split_priority(label)?;
        let (conditions, effects_text) = split_effects(label);
        let (event, mut guard) = conditions.split_at(conditions.find('[').unwrap_or(conditions.len()));
        if without_blanks(guard).eq_ignore_ascii_case("[else]") {
            if priority != Priority::Usual {
                return self.refuse(line, "`[else]` yields to every other transition, so it takes no priority");
            }
            priority = Priority::Last;
            guard = "";
        }
        let mut guards = Vec::new();
        for condition in [event, guard] {
            if !without_blanks(condition).is_empty() {
                guards.push(self.expression(condition)?);
            }
        }
        let effects = match effects_text {
            Some(text) => self.parse(text, effects_in_label)?,
            None => Vec::new(),
        };
        let effects_length = label.len() - conditions.len();
        let before_effects = line[..line.len() - effects_length].trim_end();
        Ok(Transition {
            from: self.name(ends.from),
            to: self.name(ends.to),
            is_final: ends.to == PSEUDO_STATE,
            priority,
            guards,
            effects,
            place: self.place(before_effects),
        })
    }

    /// Splits a leading `<<2>>` off a label. A label without one has the usual priority.
    fn split_priority<'t>(&mut self, label: &'t str) -> Parsed<(Priority, &'t str)> {
        let Some((digits, rest)) = label.strip_prefix("<<").and_then(|rest| rest.split_once(">>")) else {
            return Ok((Priority::Usual, label));
        };
        match digits.trim().parse() {
            Ok(number) => Ok((Priority::Given(number), rest)),
            Err(_) => self.refuse(digits, "a priority is a whole number"),
        }
    }
}
