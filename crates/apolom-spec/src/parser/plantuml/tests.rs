//! Diagrams in, designs and diagnostics out.

use apolom_diag::{Diagnostic, Source};
use insta::assert_snapshot;

use super::{read_sequence, read_states};
use crate::parser::{parse_expression, printing};
use crate::syntax::{Machine, Scenario};
use crate::testing::{joined, rendered, source, table, unindented};

/// A design as text, and the errors in its diagram.
struct Outcome {
    design: String,
    problems: Vec<Diagnostic>,
}

impl Outcome {
    fn in_full(self) -> String {
        format!("{}\n\n{}", self.design, rendered(&self.problems)).trim().into()
    }

    fn in_short(self) -> String {
        if !self.problems.is_empty() {
            joined(self.problems, "; ", |problem| format!("refused: {}", problem.message))
        } else if self.design.is_empty() {
            "passed over".into()
        } else {
            self.design
        }
    }
}

fn diagram(text: &str) -> Source {
    Source::new("d.puml", &unindented(text))
}

fn states(text: &str) -> Outcome {
    let mut machine = Machine::default();
    let mut problems = Vec::new();
    read_states(&diagram(text), &mut machine, &mut problems);
    Outcome { design: printing::machine(&machine), problems }
}

fn sequence(text: &str, mut scenario: Scenario) -> Outcome {
    let mut problems = Vec::new();
    read_sequence(&diagram(text), &mut scenario, &mut problems);
    Outcome { design: printing::steps(&scenario.steps), problems }
}

fn text_sequence(text: &str) -> Outcome {
    let events = Some(parse_expression(&source("message"), &mut Vec::new()));
    sequence(text, Scenario { events, ..Scenario::default() })
}

#[test]
fn each_part_of_a_transition_is_optional() {
    let inputs = [
        "[*] --> a",
        "a --> b",
        "a --> [*]",
        "a --> b : <<1>> go [x / 2 > 1] / y = 1, z = 2",
        "a --> b : [else] / y = 1; z = 2;",
        r"a --> b : go\n[x > 1]",
    ];
    assert_snapshot!(table(&inputs, |line| states(line).in_short()), @r"
    [*] --> a                                      =>  initial a
    a --> b                                        =>  a -> b
    a --> [*]                                      =>  a -> [*] (final)
    a --> b : <<1>> go [x / 2 > 1] / y = 1, z = 2  =>  a -> b priority 1 when go when ((x / 2) > 1) do y = 1 do z = 2
    a --> b : [else] / y = 1; z = 2;               =>  a -> b otherwise do y = 1 do z = 2
    a --> b : go\n[x > 1]                          =>  a -> b when go when (x > 1)
    ");
}

#[test]
fn an_arrow_may_have_any_direction_and_style() {
    let inputs =
        ["a -> b", "a <-- b", "a -up-> b", "a -[#red,dashed]-> b", r#""a: 1" --> b"#, "title --> b", "a -[hidden]-> b"];
    assert_snapshot!(table(&inputs, |line| states(line).in_short()), @r#"
    a -> b                =>  a -> b
    a <-- b               =>  b -> a
    a -up-> b             =>  a -> b
    a -[#red,dashed]-> b  =>  a -> b
    "a: 1" --> b          =>  a: 1 -> b
    title --> b           =>  title -> b
    a -[hidden]-> b       =>  passed over
    "#);
}

#[test]
fn a_state_line_that_could_change_the_meaning_is_refused() {
    let inputs = [
        "state a",
        "a : at most 50 km/h",
        "a : <b>see</b> https://example.org/a",
        "N .. a",
        "a : entry / x = 1",
        "a : du: count",
        "state a {",
        "state c <<choice>>",
        "a --> b[H]",
        "!include other.puml",
        "[*] --> a : go",
        "a --> b : <<high>>",
        "a --> b : <<1>> [else]",
    ];
    assert_snapshot!(table(&inputs, |line| states(line).in_short()), @"
    state a                               =>  passed over
    a : at most 50 km/h                   =>  passed over
    a : <b>see</b> https://example.org/a  =>  passed over
    N .. a                                =>  passed over
    a : entry / x = 1                     =>  refused: the actions of a state are not read
    a : du: count                         =>  refused: the actions of a state are not read
    state a {                             =>  refused: nested states, forks and choices are not read
    state c <<choice>>                    =>  refused: nested states, forks and choices are not read
    a --> b[H]                            =>  refused: this is no line of a state diagram that Apolom reads
    !include other.puml                   =>  refused: this is no line of a state diagram that Apolom reads
    [*] --> a : go                        =>  refused: a machine has one initial transition, with no label
    a --> b : <<high>>                    =>  refused: a priority is a whole number
    a --> b : <<1>> [else]                =>  refused: `[else]` yields to every other transition, so it takes no priority
    ");
}

#[test]
fn comments_notes_and_styling_are_passed_over() {
    let text = "
        @startuml
        title Lamp
        ' a --> comment
        /' a --> comment
           a --> comment '/
        skinparam state {
          BackgroundColor red
        }
        <style>
          a --> style
        </style>
        note left of a
          a --> note
        end note
        note right of a : short
        left to right direction
        /' first '/ [*] --> a /' last '/
        a --> b
        @enduml";
    assert_snapshot!(states(text).in_full(), @"
    initial a
    a -> b
    ");
}

#[test]
fn an_error_points_into_the_diagram_and_the_other_lines_are_read() {
    let text = "
        [*] --> a
        a --> b : [x >]
        b --> a
        note as never_closed
        b --> c
        @enduml";
    assert_snapshot!(states(text).in_full(), @"
    initial a
    b -> a

    error: this is never closed, so the rest of the diagram would not be read
     --> d.puml:4:1
      |
    4 | note as never_closed
      | ^^^^^^^^^^^^^^^^^^^^
      |
      = help: docs/designs.md states the subset of PlantUML that Apolom reads
    error: expected a signal, a number or a condition, found `]`
     --> d.puml:2:15
      |
    2 | a --> b : [x >]
      |               ^
    ");
}

#[test]
fn a_sequence() {
    let text = r#"
        participant A
        A -> B ++ : req
        == Answer ==
        alt accepted
          A <-- B : "ack\nnow" {within 2s}
        else refused
          opt
            ref over A : retry
          end
        end
        deactivate B"#;
    assert_snapshot!(text_sequence(text).in_full(), @r#"
    "req"
    one of
      choice
        "ack now" within 2s
      choice
        loop 0 to 1
          call retry
    "#);
}

#[test]
fn without_a_column_of_events_a_message_is_a_condition() {
    assert_snapshot!(sequence("A -> B : x > 1 {within 3}", Scenario::default()).in_full(), @"(x > 1) within 3");
}

#[test]
fn the_bounds_of_a_loop() {
    let with_label = |label: &str| text_sequence(&format!("loop {label}\nend")).in_short();
    let inputs = ["3 times", "2..5", "(2, 5)", "1..*", "until done", "twice", "5..2"];
    assert_snapshot!(table(&inputs, with_label), @"
    3 times     =>  loop 3 to 3
    2..5        =>  loop 2 to 5
    (2, 5)      =>  loop 2 to 5
    1..*        =>  loop 1 to inf
    until done  =>  loop 0 to inf
    twice       =>  refused: write a loop's bounds as `3 times`, `2..5` or `1..*`
    5..2        =>  refused: write a loop's bounds as `3 times`, `2..5` or `1..*`
    ");
}

#[test]
fn a_sequence_line_that_could_change_the_meaning_is_refused() {
    let inputs = [
        "...",
        "... later ...",
        "... 5 s ...",
        "end box",
        "par",
        "break",
        "critical",
        "group g",
        "return x",
        "A -> B",
        "end",
        "alt",
    ];
    assert_snapshot!(table(&inputs, |line| text_sequence(line).in_short()), @"
    ...            =>  passed over
    ... later ...  =>  passed over
    ... 5 s ...    =>  refused: a delay is not read; write a deadline after its message, as `{within 2s}`
    end box        =>  passed over
    par            =>  refused: this is no line of a sequence diagram that Apolom reads
    break          =>  refused: this is no line of a sequence diagram that Apolom reads
    critical       =>  refused: this is no line of a sequence diagram that Apolom reads
    group g        =>  refused: this is no line of a sequence diagram that Apolom reads
    return x       =>  refused: this is no line of a sequence diagram that Apolom reads
    A -> B         =>  refused: this is no line of a sequence diagram that Apolom reads
    end            =>  refused: this is no line of a sequence diagram that Apolom reads
    alt            =>  refused: this has no `end`
    ");
    let text = "
        opt
        else";
    assert_snapshot!(text_sequence(text).in_full(), @"
    error: `else` belongs to `alt`
     --> d.puml:2:1
      |
    2 | else
      | ^^^^
      |
      = help: docs/designs.md states the subset of PlantUML that Apolom reads
    ");
}

#[test]
fn what_is_never_closed_is_refused_where_it_opens() {
    for opening in ["note as N", "/' later", "title", "<style>", "skinparam state {"] {
        let text = format!("[*] --> a\n{opening}\na --> b\na --> c");
        for outcome in [states(&text), text_sequence(&text)] {
            assert_eq!(outcome.problems[0].location(), Some(("d.puml", Some((2, 1)))), "{opening}");
        }
    }
}
