//! What is no pass although nothing failed, and what a report says of why.

use serde_json::json;

use crate::logs_mat::v4;
use crate::support::judged::{csv, judge};
use crate::support::{Run, Scratch, column, python};

fn with(spec: &str, columns: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("s.trio", spec).write("l.csv", csv(columns));
    scratch
}

/// The text, the JUnit file and the page.
fn reports(scratch: &Scratch, flags: &str, code: i32) -> [String; 3] {
    let run = scratch.apolom(&format!("check s.trio l.csv --junit r.xml --html r.html {flags}")).exits(code);
    [run.out, scratch.text("r.xml"), scratch.text("r.html")]
}

#[test]
fn only_a_nan_that_leaves_an_instant_unknown_spoils_a_pass() {
    let trace = "x: 1 0 1 1 1; y: 1 0 1 1 1";
    for (rule, verdict) in [
        ("Lasts(x / y < 2, 1)", "inconclusive"),
        ("MaxOver(x / y, 0, 1) < 2", "inconclusive"),
        ("ValueWhen(y == 0, x / y) < 2 OR AtEnd()", "inconclusive"),
        ("ExistsQ(x / y < 2, 0, 1) == 2 OR AtEnd()", "inconclusive"),
        ("h = x AND Exists(y / h < 2 AND y == h, 0, 0)", "inconclusive"),
        ("NowOn(x / y < 2) >= 1", "inconclusive"),
        ("NowOn(x / y < 2) + 1 >= 1", "inconclusive"),
        ("Lasts(x >= 0, x / y)", "inconclusive"),
        ("Futr(x >= 0, y - 1)", "inconclusive"),
        ("Previous(x, x / y, 0) < 2", "inconclusive"),
        ("y != 0 -> x / y < 2 AND Next(x) >= 0", "pass"),
        ("(if y == 0 then 0 else x / y) <= Next(x) + 1", "pass"),
        ("Exists(x / y < 2, 0, 1) AND Previous(x) >= 0", "pass"),
    ] {
        assert_eq!(judge(&format!("requirement r: {rule}"), trace, "")["verdict"], verdict, "{rule}");
    }
    assert_eq!(judge("requirement r { main: x >= 0 constraint: x / y < 2 }", trace, "")["verdict"], "inconclusive");
    let scratch = with("requirement r: x / y < 2", trace);
    let mut piped = scratch.command(env!("CARGO_BIN_EXE_apolom"), &["check", "s.trio", "-"]);
    Run::of(piped.stdin(std::fs::File::open(scratch.path("l.csv")).unwrap())).exits(3);
}

#[test]
fn a_constraint_that_is_never_decided_confirms_nothing() {
    assert_eq!(judge("requirement r { main: x constraint: Lasts(x, 9) }", "x: 1 1", "")["verdict"], "inconclusive");
}

#[test]
fn a_huge_value_counts_only_while_it_is_in_the_window() {
    assert_eq!(
        judge("requirement r: Clock() >= 3s -> Integral(x, -1.5s, 0) == 3", "x: 1e300 2 2 2 2", "")["verdict"],
        "pass"
    );
}

#[test]
fn an_open_trigger_shows_in_every_format_and_may_be_forbidden() {
    for rule in ["req -> Exists(ack, 0, 1)", "(req -> Exists(ack, 0, 1)) AND (ack -> true)"] {
        let scratch = with(&format!("requirement r: {rule}"), "req: 1 0 1; ack: 0 1 0");
        for report in reports(&scratch, "", 0) {
            assert!(report.contains("leave 1 trigger open, the first at instant 2 (2 s)"), "{report}");
        }
        let result =
            &scratch.apolom("check s.trio l.csv --require-decided --format json").exits(3).json()["requirements"][0];
        assert_eq!((&result["verdict"], &result["open_triggers"]), (&json!("inconclusive"), &json!(1)));
        scratch
            .write("apolom.toml", "specs = 's.trio'\n[[case]]\nname = 'a'\nlogs = 'l.csv'")
            .apolom("run --require-decided")
            .exits(3);
    }
    with("requirement r: Derivative(x) < 5", "x: 1 2").apolom("check s.trio l.csv --require-decided").exits(0);
}

#[test]
fn an_excused_requirement_counts_as_what_is_left_of_it() {
    let scratch = with("requirement r: req -> ack", "req: 1 0; ack: 0 0");
    scratch.write("w.toml", "[[waiver]]\nrequirement = 'r'\nreason = 'known'\nexpires = 2999-01-01");
    scratch.apolom("check s.trio l.csv --waivers w.toml").exits(0);
    assert!(reports(&scratch, "--waivers w.toml --strict", 3)[1].contains("<error"));
    let guarded = "requirement r { main: x safeguard: NOT Lasts(NOT x, 1) }";
    with(guarded, "x: 1 0 1").apolom("check s.trio l.csv --fail-on critical").exits(0);
    assert!(reports(&with(guarded, "x: 1 1 0"), "--fail-on critical", 3)[1].contains("<error"));
}

#[test]
fn a_waiver_says_when_its_values_are_held_past_its_end() {
    let scratch = with("requirement r: x < 5", "time: 0 1 100; x: 0 9 0");
    for (to, is_warned) in [(1, true), (100, false)] {
        scratch.write(
            "w.toml",
            format!("[[waiver]]\nrequirement = 'r'\nto = {to}\nreason = 'known'\nexpires = 2999-01-01"),
        );
        for report in reports(&scratch, "--waivers w.toml", 0) {
            assert_eq!(report.contains("held until 100 s"), is_warned, "{report}");
        }
    }
}

#[test]
fn a_violation_names_the_sample_that_causes_it() {
    let trace = "x: 0*4 9 0*7; go: 0*8 1 0*3";
    for rule in [
        "AtStart() -> Lasts(x < 5, 10s)",
        "AtStart() -> go >= 0 AND AlwF(x < 5)",
        "AtStart() -> Until(x < 5, go)",
        "AtStart() -> Lasts(Lasts(x < 5, 2), 3s)",
        "AtStart() -> Futr(x < 5, 4s)",
        "AtStart() AND h = x -> Lasts(x * 2 < h + 5, 10s)",
        "AtStart() AND h = x -> Lasts(x * (h + 1) < 5, 10s)",
        "AtStart() -> Lasts(x < 5, go + 6)",
        "NOT Exists(x > 5, 0, 10s)",
        "Always(x < 5)",
        "go -> Lasted(x < 5, 6s)",
        "go -> AlwP(x < 5)",
    ] {
        let cause = &judge(&format!("requirement r: {rule}"), trace, "")["violations"][0]["cause"];
        assert_eq!((&cause["instant"], &cause["time"]), (&json!(4), &json!(4.0)), "{rule}");
        assert!(cause["values"].as_array().unwrap().contains(&json!(9.0)), "{rule}");
    }
    assert_eq!(judge("requirement r: x < 5", trace, "")["violations"][0]["cause"], json!(null));
    for report in reports(&with("requirement r: AtStart() -> Lasts(x < 5, 10s)", trace), "", 1) {
        assert!(report.contains("broken at instant 4 (4 s), where x = 9"), "{report}");
    }
}

#[test]
fn a_distant_cause_is_found_whatever_the_kind_of_log() {
    let spike = |instant: u32| if instant == 30_000 { 9.0 } else { 0.0 };
    let scratch = Scratch::new();
    let rows: Vec<_> = (0..100_000).flat_map(|instant| [f64::from(instant) / 2.0, spike(instant)]).collect();
    let lines: String = rows.chunks(2).map(|row| format!("{},{}\n", row[0], row[1])).collect();
    scratch.write("x.mat", v4("x", 2, 100_000, &rows)).write("x.csv", format!("time,x\n{lines}"));
    let rules =
        ["AtEnd() -> Lasted(x < 5, 40000s)", "AtEnd() -> AlwP(x < 5)", "AtStart() -> AlwF(x < 5)", "Lasts(x < 5, 900)"];
    for (rule, log) in rules.into_iter().flat_map(|rule| [(rule, "x.mat"), (rule, "x.csv")]) {
        let report = scratch
            .write("s.trio", format!("requirement r: {rule}"))
            .apolom(&format!("check s.trio {log} --format json"))
            .exits(1)
            .json();
        let expected = json!({"instant": 30_000, "time": 15_000.0, "values": [9.0]});
        assert_eq!(report["requirements"][0]["violations"][0]["cause"], expected, "{rule} on {log}");
    }
}

#[test]
fn a_window_in_instants_is_also_given_in_seconds() {
    for report in reports(&with("requirement r: Lasts(x, 5)", "time: 0 0.1 0.2 0.3 0.4 0.5; x: 1*6"), "", 0) {
        assert!(report.contains("5 instants = 0.5 s"), "{report}");
    }
}

#[test]
fn rows_are_never_shown_as_seconds() {
    let scratch = Scratch::new();
    scratch
        .write("s.trio", "requirement r: Lasts(x < 5, 2)\ncover c: x > 5")
        .write("l.csv", "x\n0\n0\n0\n9\n")
        .write("m.csv", "x\n0\n1\n");
    let followed = scratch.apolom("check s.trio l.csv --follow --idle-timeout 0.05").exits(1).out;
    let compared = scratch.apolom("compare l.csv m.csv").exits(1).out;
    for report in reports(&scratch, "--margin", 1).into_iter().chain([followed, compared]) {
        let has_seconds = report.match_indices(" s").any(|(at, _)| {
            report[..at].ends_with(|c: char| c.is_ascii_digit()) && !report[at + 2..].starts_with(char::is_alphabetic)
        });
        assert!(!has_seconds, "{report}");
    }
}

#[test]
fn labels_of_two_enumerations_are_not_equal_through_their_numbers() {
    let enumerations = "enum Mode { IDLE, RUN }\nenum Gear { PARK, RUN = 5 }";
    for (rule, label, verdict) in [
        ("mode == IDLE", "PARK", "fail"),
        ("mode == \"IDLE\"", "PARK", "fail"),
        ("mode == \"IDLE\"", "Mode.IDLE", "pass"),
        ("mode == Gear.RUN", "RUN", "pass"),
    ] {
        assert_eq!(
            judge(&format!("{enumerations}\nrequirement r: {rule}"), &format!("mode: {label}"), "")["verdict"],
            verdict,
            "{rule}"
        );
    }
}

#[test]
fn a_machine_says_that_its_final_state_is_not_compared() {
    let scratch = with("machine m from \"m.puml\" { state: mode }", "mode: on on; stop: 0 1");
    let said = scratch.write("m.puml", "[*] --> on\non --> [*] : stop").apolom("check s.trio l.csv").exits(0).out;
    assert!(said.contains("warning: the logged state is not checked where the machine ends"), "{said}");
}

#[test]
fn check_and_run_choose_the_same_requirements() {
    let scratch =
        with("requirement bank: x < 5\nmodule safety { requirement bank: x < 1 requirement pitch: x < 5 }", "x: 2");
    scratch.write("apolom.toml", "specs = 's.trio'\n[[case]]\nname = 'a'\nlogs = 'l.csv'");
    for only in ["bank", "pitch", "safety", "safety.bank"] {
        let checked = scratch.apolom(&format!("check s.trio l.csv --only {only} --format json")).json();
        let run = scratch.apolom(&format!("run --only {only} --format json")).json();
        assert_eq!(column(&run["cases"][0]["check"]["requirements"], "id"), column(&checked["requirements"], "id"));
    }
    let listing = "'l.csv'\n[[case]]\nname = 'b'\nlogs = 'l.csv'\nrequirements = ['safety.bank', 'pitch']";
    let run = scratch.replace("apolom.toml", "'l.csv'", listing).apolom("run --case a --format json").exits(0).json();
    assert_eq!(column(&run["cases"][0]["check"]["requirements"], "id"), ["bank"]);
}

#[test]
fn junit_is_well_formed_for_any_text_and_has_times_to_add_up() {
    let Some(mut python) = python("xml.etree.ElementTree") else { return };
    let odd = "a\u{ffff}\u{fffe}\u{1}]]><&";
    let scratch = with(&format!("/// {odd}\nrequirement `{odd}`: mode == \"ok\""), &format!("mode: {odd}"));
    scratch.apolom("check s.trio l.csv --junit r.xml").exits(1);
    let script = "import sys, xml.etree.ElementTree as T; \
                  print([float(e.get('time')) for e in T.parse(sys.argv[1]).iter() if e.tag.startswith('test')])";
    assert_eq!(Run::of(python.args(["-c", script]).arg(scratch.path("r.xml"))).exits(0).out.trim(), "[0.0, 0.0, 0.0]");
}

#[test]
fn a_false_constraint_fails_also_where_the_main_rule_is_unknown() {
    let result = judge("requirement r { main: Lasts(x, 2) constraint: y }", "x: 1 1 1 1; y: 1 1 1 0", "");
    assert_eq!((&result["verdict"], &result["violations"][0]["kind"]), (&json!("fail"), &json!("constraint")));
}

#[test]
fn what_a_pass_does_not_cover_is_pointed_out() {
    let waiver = "[[waiver]]\nrequirement = 'r'\nto = 0.5\nreason = 'start-up'\nexpires = 2999-01-01";
    for (rule, columns, flags, said) in [
        ("x < 2", "x: 1*30 _*30; y: 1*60", "", "`x` stops at 29 s"),
        ("gear != \"TOP\"", "gear: Gear.LOW Gear.TOP", "", "the log has `Gear.TOP`"),
        ("AtStart() -> Lasts(x < 2, 3s)", "x: 1 1 5 1", "--waivers w.toml", "what breaks it at 2 s"),
    ] {
        let scratch = with(&format!("requirement r: {rule}"), columns);
        let run = scratch.write("w.toml", waiver).apolom(&format!("check s.trio l.csv {flags}")).exits(0);
        assert!(format!("{}{}", run.out, run.err).contains(said), "{rule}: {}{}", run.out, run.err);
    }
}
