//! Sequence diagrams.

use apolom_diag::{Diagnostic, Source};

use super::arrows::arrow_ends;
use super::free_text::may_state_amount;
use super::lines::{first_word, split_label};
use super::{DiagramReader, LINE_BREAK};
use crate::parser::Parsed;
use crate::parser::designs::MAX_STEP_DEPTH;
use crate::syntax::{Expr, ExprKind, Repetitions, Scenario, Step};

/// Lines that start with these words only draw the participants.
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

/// How the lines that draw a divider, a delay and a space start.
const SPACERS: [&str; 3] = ["==", "...", "||"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Alt,
    Opt,
    Loop,
}

/// What a line of the diagram is.
#[derive(Clone, Copy)]
enum LineKind<'a> {
    Message {
        label: &'a str,
    },
    Opens {
        group: Group,
        label: &'a str,
    },
    Else,
    End,
    Reference {
        name: &'a str,
    },
    /// A delay such as `...5 s...`. It is refused, since it looks like a deadline and would not be checked.
    DelayWithAmount,
    Layout,
    Unknown,
}

/// What ends a run of steps.
enum Closer<'a> {
    Else { line: &'a str },
    End,
    EndOfDiagram,
}

struct SequenceReader<'a> {
    diagram: DiagramReader<'a>,
    lines: std::vec::IntoIter<&'a str>,
    messages_are_text: bool,
}

/// Messages are text if the scenario names a column of events, and conditions otherwise.
pub fn read_sequence(source: &Source, scenario: &mut Scenario, problems: &mut Vec<Diagnostic>) {
    let mut diagram = DiagramReader { source, problems };
    let lines = diagram.statements().into_iter();
    let mut reader = SequenceReader { diagram, lines, messages_are_text: scenario.events.is_some() };
    // At depth 0, only the end of the diagram ends the steps.
    let (steps, _) = reader.steps(0);
    scenario.steps.extend(steps);
}

fn message_label(line: &str) -> Option<&str> {
    let (head, label) = split_label(line)?;
    if arrow_ends(head).is_some() && !label.is_empty() { Some(label) } else { None }
}

fn classify(line: &str) -> LineKind<'_> {
    let (word, rest) = first_word(line);
    match word.as_str() {
        "alt" => LineKind::Opens { group: Group::Alt, label: rest },
        "opt" => LineKind::Opens { group: Group::Opt, label: rest },
        "loop" => LineKind::Opens { group: Group::Loop, label: rest },
        "else" => LineKind::Else,
        // The other keywords may also be the names of participants.
        _ if let Some(label) = message_label(line) => LineKind::Message { label },
        "end" if rest.eq_ignore_ascii_case("box") => LineKind::Layout,
        "end" => LineKind::End,
        "ref" if let Some((_, name)) = line.split_once(':') => LineKind::Reference { name: name.trim() },
        _ if line.starts_with("...") && may_state_amount(line) => LineKind::DelayWithAmount,
        _ if SPACERS.iter().any(|spacer| line.starts_with(spacer)) => LineKind::Layout,
        word if LIFELINES.contains(&word) => LineKind::Layout,
        _ => LineKind::Unknown,
    }
}

/// Splits `event {within 2s}` into `event` and `2s`. The deadline is `None` if the label has none.
fn split_deadline(label: &str) -> (&str, Option<&str>) {
    if let Some(unclosed) = label.strip_suffix('}')
        && let Some((event, constraint)) = unclosed.rsplit_once('{')
        && let Some(deadline) = constraint.trim_start().strip_prefix("within")
    {
        return (event.trim(), Some(deadline));
    }
    (label, None)
}

/// The two ends of `2..5`, `2, 5` or `2 to 5`. Other text, such as `3`, is returned as both ends.
fn split_range(text: &str) -> (&str, &str) {
    match ["..", ",", " to "].iter().find_map(|separator| text.split_once(separator)) {
        Some((least, most)) => (least.trim(), most.trim()),
        None => (text, text),
    }
}

impl<'a> SequenceReader<'a> {
    /// Reads steps up to the `else` or `end` of the current group, or to the end of the diagram, and also returns which
    /// of these it met. `depth` is the nesting depth of groups, and 0 outside any.
    fn steps(&mut self, depth: usize) -> (Vec<Step>, Closer<'a>) {
        let mut steps = Vec::new();
        while let Some(line) = self.lines.next() {
            let step = match classify(line) {
                LineKind::Layout => continue,
                LineKind::Else if depth > 0 => return (steps, Closer::Else { line }),
                LineKind::End if depth > 0 => return (steps, Closer::End),
                LineKind::Message { label } => self.message(label),
                LineKind::Opens { group, label } => self.group(group, line, label, depth),
                LineKind::Reference { name } => Ok(Step::Call(self.diagram.name(name))),
                LineKind::DelayWithAmount => {
                    let cause = "a delay is not read; write a deadline after its message, as `{within 2s}`";
                    self.diagram.refuse(line, cause)
                }
                LineKind::Else | LineKind::End | LineKind::Unknown => {
                    self.diagram.refuse(line, "this is no line of a sequence diagram that Apolom reads")
                }
            };
            // The error is reported already. The step is dropped, so that later lines can report theirs too.
            if let Ok(step) = step {
                steps.push(step);
            }
        }
        (steps, Closer::EndOfDiagram)
    }

    fn message(&mut self, label: &str) -> Parsed<Step> {
        let (event, deadline) = split_deadline(label);
        let event = if self.messages_are_text { self.text_event(event) } else { self.diagram.expression(event)? };
        let deadline = match deadline {
            Some(text) => Some(self.diagram.expression(text)?),
            None => None,
        };
        Ok(Step::Event { event, deadline })
    }

    fn text_event(&self, written: &str) -> Expr {
        let lines: Vec<_> = written.split(LINE_BREAK).map(str::trim).filter(|line| !line.is_empty()).collect();
        let text = lines.join(" ").trim_matches('"').into();
        Expr { kind: ExprKind::Text(text), place: self.diagram.place(written), height: 1 }
    }

    /// Reads up to the `end` of the group that `line` opens.
    fn group(&mut self, group: Group, line: &str, label: &str, depth: usize) -> Parsed<Step> {
        if depth >= MAX_STEP_DEPTH {
            return self.diagram.refuse(line, &format!("groups nest deeper than the limit of {MAX_STEP_DEPTH}"));
        }
        let mut branches = Vec::new();
        loop {
            let (steps, closer) = self.steps(depth + 1);
            branches.push(steps);
            match closer {
                Closer::End => break,
                Closer::Else { .. } if group == Group::Alt => {}
                Closer::Else { line } => return self.diagram.refuse(line, "`else` belongs to `alt`"),
                Closer::EndOfDiagram => return self.diagram.refuse(line, "this has no `end`"),
            }
        }
        // Only `alt` accepts `else`, so `opt` and `loop` have exactly one branch.
        Ok(match group {
            Group::Alt => Step::Choice(branches),
            Group::Opt => Step::Loop(Repetitions::OPTIONAL, branches.remove(0)),
            Group::Loop => Step::Loop(self.repetitions(label)?, branches.remove(0)),
        })
    }

    /// Reads a loop's bounds. A label that states no amount, such as `until done`, allows any number of rounds.
    fn repetitions(&mut self, label: &str) -> Parsed<Repetitions> {
        let range = label.trim_end_matches("times").trim_matches(['(', ')', '[', ']', ' ']);
        let (least_text, most_text) = split_range(range);
        match (least_text.parse(), most_text.parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok(Repetitions { least, most: Some(most) }),
            (Ok(least), _) if most_text == "*" => Ok(Repetitions { least, most: None }),
            _ if !may_state_amount(label) => Ok(Repetitions::ANY),
            _ => self.diagram.refuse(label, "write a loop's bounds as `3 times`, `2..5` or `1..*`"),
        }
    }
}
