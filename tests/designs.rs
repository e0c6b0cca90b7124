//! Machines and scenarios, written out and read from PlantUML.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::Scratch;
use crate::support::judged::{csv, judge};

#[test]
fn the_papers_examples_pass_and_fail_where_they_should() {
    let mut said = String::new();
    for name in ["library", "filter"] {
        let scratch = Scratch::with_example(name);
        scratch.apolom("check spec.trio correct.csv").exits(0);
        said += &scratch.apolom("check spec.trio faulty.csv --html page.html").exits(1).out;
        assert!(
            scratch
                .apolom("check spec.trio faulty.csv --follow --idle-timeout 0.1")
                .exits(1)
                .out
                .starts_with("violated")
        );
    }
    let scratch = Scratch::with_example("library");
    insta::assert_snapshot!(
        said + &scratch.replace("borrower.puml", "<<1>> ", "").refusal("check spec.trio correct.csv")
    );
}

#[test]
fn a_machine_steps_on_its_trigger_and_names_what_it_never_did() {
    let spec = "enum Light { off = 0, on = 1, broken = 2 }
        machine lamp { step: Starts(press)  state: light  tolerance: 0.1
          initial off
          off -> on when power > 0 do glow = 2 * power
          on -> off
          off -> broken when power < 0
          in off: glow == 0 }";
    let found = judge(spec, "press: 0 1 1 0 1; power: 1*5; light: 0 1 1 1 0; glow: 0 2.05 9 9 0", "");
    assert_eq!(
        (&found["verdict"], &found["never_taken"]),
        (&"pass".into(), &serde_json::json!(["off -> broken when power < 0"]))
    );
    for (columns, expected) in [
        ("press: 0 1 0; power: 1*3; light: 0 1 0; glow: 0 2 0", "instant 2, where it expects the state `on`"),
        ("press: 0 1; power: 1*2; light: 0 1; glow: 0 2.2", "glow = 2 * power on `off -> on`"),
        ("press: 0 0; power: 1*2; light: 0 0; glow: 0 1", "glow == 0 in `off`"),
    ] {
        assert!(judge(spec, columns, "")["finding"].as_str().unwrap().contains(expected), "{columns}");
    }
    assert_eq!(
        judge("machine m { initial a  a -> a when Previous(x) > 0 do y = 1 }", "x: 1 1; y: 1 1", "")["verdict"],
        "inconclusive"
    );
}

#[test]
fn scenarios_have_bounds_calls_and_deadlines() {
    let spec = r#"fragment retry { "nak" "req" within 2s }
        scenario talk { events: e  "req" loop 0 to 2 { call retry } alt { "ack" within 2s } else { "abort" within 2s } }"#;
    for (columns, verdict, finding) in [
        ("e: req nak req ack", "pass", ""),
        ("time: 0 0 0 0; e: req nak req abort", "pass", ""),
        ("e: req nak", "inconclusive", "allowed next: `req` within 2 s"),
        (
            "e: req nak req nak req nak",
            "fail",
            "event 6, `nak` at instant 5, does not fit; allowed there: `ack` within 2 s, `abort` within 2 s",
        ),
        ("time: 0 0; e: req req", "fail", "event 2, `req`"),
        ("time: 0 2.5; e: req ack", "fail", "event 2, `ack`"),
        ("e: req hello ack", "fail", "event 2, `hello`"),
        ("e: req ack ack", "fail", "nothing more"),
    ] {
        let found = judge(spec, columns, "");
        assert!(
            found["verdict"] == verdict && found["finding"].as_str().unwrap_or_default().contains(finding),
            "{columns}: {found}"
        );
    }
    let spec = "scenario valve { loop { Starts(a) Starts(b) within 2 } }";
    let verdicts = ["a: 1 0 0 1; b: 0 0 1 0", "a: 0 1; b: 0 1", "a: 1 0 0 0 0; b: 0*5", "a: 0 0; b: 0 0"]
        .map(|columns| judge(spec, columns, "")["verdict"].clone());
    assert_eq!(verdicts, ["inconclusive", "pass", "fail", "vacuous"]);
    let scratch = Scratch::new();
    scratch.write("s.trio", "scenario s { events: e  \"a\"  x > 1 }").write("l.csv", csv("e: a _ a; x: 0 2 0"));
    assert!(scratch.refusal("check s.trio l.csv").contains("not in the same rows"));
}

#[test]
fn plantuml_outside_the_subset_is_refused_by_line() {
    let scratch = Scratch::new();
    scratch.write(
        "s.trio",
        "machine m from \"m.puml\" { state: s }\nscenario s from \"s.puml\" { events: e }\nscenario self { call self }",
    );
    scratch.write("m.puml", "@startuml\r\nhide empty description\r\n[*] -> a\r\nnote left of a\r\n  x --> y\r\nend note\r\na -up-> b : go [x > 1] / y = 2\r\nstate c {\r\nb : entry / y = 1\r\nb --> a : [x >]\r\n!include other.puml\r\n@enduml");
    scratch.write(
        "s.puml",
        "participant A\nA -> B : one {within 2s}\npar\nloop at most 3\nB <-- A : two\nend\nref over A : nowhere\nopt\n",
    );
    insta::assert_snapshot!(scratch.refusal("lint s.trio"));
}

#[test]
fn plantuml_text_that_may_demand_something_is_never_passed_over() {
    let scratch = Scratch::new();
    let machine = ("machine m from \"d.puml\" { state: s }", "[*] --> a\na --> b : [x > 0]\n#\n");
    let scenario = ("scenario s from \"d.puml\" { events: e }", "A -> B : a\n#\nB -> A : b\n");
    for ((spec, diagram), line) in [
        (machine, "b : Entry: y = 1"),
        (machine, "b : en: light()"),
        (machine, "b --> a : <<2>> [else]"),
        (machine, "b : lamp lit\\nentry / light()"),
        (machine, "b : **entry** / light()"),
        (machine, "b : [x > 1] / y = 3"),
        (machine, "b : stop / motorOff()"),
        (machine, "b : stop/halt"),
        (machine, "b : when idle, entry: beep"),
        (machine, "b : <b>entry</b>: beep"),
        (machine, "state \"b\\nentry: y = 9\" as b"),
        (scenario, "loop max3\nA -> B : c\nend"),
        (scenario, "Scale -/ B : stop"),
        (scenario, "loop x3\nA -> B : c\nend"),
        (scenario, "loop twice\nA -> B : c\nend"),
        (scenario, "loop three times\nA -> B : c\nend"),
        (scenario, "... within 2s ..."),
    ] {
        let said = scratch.write("s.trio", spec).write("d.puml", diagram.replace('#', line)).refusal("lint s.trio");
        assert!(said.contains(line.lines().next().unwrap()), "{said}");
    }
    scratch.write("s.trio", machine.0).write("l.csv", csv("x: 0 1 1; s: a b b"));
    for (line, code) in [("b : speed in m/s", 0), ("b -[hidden]-> a", 0), ("b --> [*]", 0), ("a --> [*] : [x < 1]", 3)]
    {
        scratch.write("d.puml", machine.1.replace('#', line)).apolom("check s.trio l.csv").exits(code);
    }
}

#[test]
fn plantuml_styling_neither_hides_a_line_nor_is_refused() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "machine m from \"d.puml\" { state: s }").write("l.csv", csv("x: 0 1; s: a hidden"));
    for drawn in [
        "a -[#red]-> hidden : x",
        "hidden <-up- a : x",
        "note as N\ntext\nend note /' one '/\na --> hidden : x\nnote as M\ntext\nend note",
        "a : <color:red>Idle</color> at 10 km/hour, see https://example.com/a?b=c\na --> hidden : x",
        "hidden <[#red]- a : x",
        "/' one '/ a --> hidden : x /' two '/",
        "note right of a\n  end of the note\nEnd Note\na --> hidden : x\nnote as N\ntext\nend note\nN .. a",
        "<style>\nstate {\n}\n</style>\ntitle\nMy machine\nend title\ncenter footer page 1\na --> hidden : x",
        "skinparam state\n{\nFontSize 9\n}\na : motor on, 50 km/h\na --> hidden : x",
    ] {
        scratch.write("d.puml", format!("[*] --> a\n{drawn}\n")).apolom("check s.trio l.csv").exits(0);
    }
    scratch.write("s.trio", "scenario s from \"d.puml\" { events: e }").write("l.csv", csv("e: req ack"));
    for (drawn, code) in [
        ("B -[#red]> hiddenLayer : ack", 0),
        ("autoactivate on\n\"Web-UI\" -> \":Server\" ++ #gold : ack", 0),
        ("B --> A : ack\\n{ within 2s }", 0),
        ("B --> A : ack\\n{ within 0.5s }", 1),
        ("loop for each CAN2 frame\nalt#Gold ok\nB -> A : ack\nend\nend", 0),
    ] {
        scratch.write("d.puml", format!("A -> B : req\n{drawn}\n")).apolom("check s.trio l.csv").exits(code);
    }
}

#[test]
fn plantuml_labels_may_have_else_semicolons_and_line_breaks() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "machine m from \"d.puml\" { state: s }").write(
        "d.puml",
        "[*] --> a\na --> a : [else] / y = 0\na --> b : go\\n[x > 0 and\\nx < 9]\\n/ y = 1;\\nz = max([1; 2]);\nb --> a\n",
    );
    for (columns, code) in [
        ("s: a b a a; y: 0 1 5 0; z: 0 2 0 0", 0),
        ("s: a b a a; y: 0 1 5 1; z: 0 2 0 0", 1),
        ("s: a b a a; y: 0 1 5 0; z: 0 3 0 0", 1),
        ("s: a a a a; y: 0 0 0 0; z: 0 2 0 0", 1),
    ] {
        scratch
            .write("l.csv", csv(&format!("go: 0 1 0 1; x: 1 1 1 9; {columns}")))
            .apolom("check s.trio l.csv")
            .exits(code);
    }
}

#[test]
fn a_deadline_that_could_never_be_missed_is_refused() {
    let scratch = Scratch::new();
    for steps in [r#""a" within 1s "b""#, r#"alt { "b" } else { "a" within 1s }"#] {
        scratch.write("s.trio", format!("scenario s {{ events: e  {steps} }}"));
        assert!(scratch.refusal("lint s.trio").contains("no event comes before `a` within 1 s"));
    }
    assert_eq!(
        judge(r#"scenario s { events: e  loop { "a" within 1s } }"#, "time: 0 5; e: a a", "")["verdict"],
        "fail"
    );
    assert_eq!(judge("scenario s { x > 0 within 1s }", "time: 0 5; x: 0 1", "")["verdict"], "fail");
}

#[test]
fn an_output_that_cannot_be_compared_is_no_pass() {
    for (effect, y) in [("1", "_ _ 7"), ("sqrt(-x)", "0 7 7")] {
        let spec = format!("machine m {{ state: s  initial a  a -> b when x > 0 do y = {effect} }}");
        assert_eq!(judge(&spec, &format!("x: 0 1 0; s: a b b; y: {y}"), "")["verdict"], "inconclusive");
    }
}

#[test]
fn a_waiver_with_an_end_does_not_excuse_what_a_scenario_left_unjudged() {
    let scratch = Scratch::new();
    scratch.write("s.trio", r#"scenario s { events: e  loop { "req" "ack" } }"#);
    scratch.write("l.csv", csv("time: 0 1 2 50; e: req req ack boom"));
    for (window, code) in [("from = 0.5\nto = 1.5", 1), ("from = 0.5", 0)] {
        scratch.write("w.toml", format!("[[waiver]]\nrequirement = 's'\nreason = 'r'\nexpires = 2999-01-01\n{window}"));
        scratch.apolom("check s.trio l.csv --waivers w.toml").exits(code);
    }
}

/// A scenario's text, and a matcher that says where in a word it can end.
#[derive(Clone, Debug)]
enum Pattern {
    Event(u8),
    Then(Box<[Pattern; 2]>),
    Either(Box<[Pattern; 2]>),
    Loop(usize, Option<usize>, Box<Pattern>),
}

impl Pattern {
    fn text(&self) -> String {
        match self {
            Self::Event(event) => format!("\"e{event}\""),
            Self::Then(pair) => format!("{} {}", pair[0].text(), pair[1].text()),
            Self::Either(pair) => format!("alt {{ {} }} else {{ {} }}", pair[0].text(), pair[1].text()),
            Self::Loop(least, more, body) => format!(
                "loop {least} to {} {{ {} }}",
                more.map_or("inf".into(), |more| (least + more).to_string()),
                body.text()
            ),
        }
    }

    /// Bit `n` is a match up to event `n`. The bit after the last stands for wanting more than the word has.
    fn ends(&self, word: &[u8], starts: u32) -> u32 {
        match self {
            Self::Event(event) => (0..word.len())
                .filter(|&at| starts >> at & 1 == 1 && word[at] == *event)
                .fold(u32::from(starts >> word.len() != 0) << (word.len() + 1), |ends, at| ends | 2 << at),
            Self::Then(pair) => pair[1].ends(word, pair[0].ends(word, starts)),
            Self::Either(pair) => pair[0].ends(word, starts) | pair[1].ends(word, starts),
            Self::Loop(least, more, body) => (0..more.unwrap_or(8))
                .fold((0..*least).fold(starts, |at, _| body.ends(word, at)), |all, _| all | body.ends(word, all)),
        }
    }
}

fn patterns() -> impl Strategy<Value = Pattern> {
    (0..2u8).prop_map(Pattern::Event).prop_recursive(3, 10, 2, |inner| {
        let pair = [inner.clone(), inner.clone()].prop_map(Box::new);
        prop_oneof![
            pair.clone().prop_map(Pattern::Then),
            pair.prop_map(Pattern::Either),
            (0..3usize, prop::option::of(1..3usize), inner).prop_map(|(least, more, body)| Pattern::Loop(
                least,
                more,
                Box::new(body)
            )),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 250, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_scenario_accepts_what_a_plain_matcher_does(pattern in patterns(), word in prop::collection::vec(0..2u8, 1..6)) {
        let column: Vec<_> = word.iter().map(|event| format!("e{event}")).collect();
        let found = judge(&format!("scenario s {{ events: e {} }}", pattern.text()), &format!("e: {}", column.join(" ")), "");
        let expected = ["fail", "pass", "inconclusive", "pass"][pattern.ends(&word, 1) as usize >> word.len()];
        prop_assert_eq!(&found["verdict"], expected);
    }
}
