//! Known violations.

use crate::support::Scratch;
use crate::support::judged::csv;

fn project(waiver: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement low: x < 5").write("a.csv", csv("x: 0 9 9 0 0")).write("b.csv", csv("x: 0 0"));
    let cases = "specs = 's.trio'\n[[case]]\nname = 'a'\nlogs = 'a.csv'\n[[case]]\nname = 'b'\nlogs = 'b.csv'";
    scratch.write(
        "apolom.toml",
        format!("{cases}\n[[waiver]]\nrequirement = 'low'\nreason = 'sensor <glitch>'\n{waiver}"),
    );
    scratch
}

#[test]
fn a_waiver_holds_only_in_its_case_window_and_time() {
    for (waiver, code) in [
        ("expires = 2999-01-01", 0),
        ("expires = '2999-01-01'\ncase = 'a'\nfrom = 1\nto = 2", 0),
        ("expires = 2999-01-01\nfrom = 1\nto = 1.5", 1),
        ("expires = 2999-01-01\ncase = 'b'", 1),
        ("expires = 2020-01-01", 1),
        ("expires = 'soon'", 2),
        ("expires = 2999-01-01\ncase = 'c'", 2),
        ("", 2),
    ] {
        assert_eq!(project(waiver).apolom("run").code, code, "{waiver}");
    }
    project("expires = 2999-01-01").apolom("run --max-violations 0").exits(1);
}

#[test]
fn a_waiver_names_one_requirement_and_no_module() {
    let scratch = project("expires = 2999-01-01");
    scratch.write("s.trio", "module low { requirement r: x < 5 }");
    assert!(scratch.refusal("run").contains("`low`, which is no requirement"));
}

#[test]
fn a_waiver_for_a_case_that_never_judges_its_requirement_is_refused() {
    let scratch = project("expires = 2020-01-01\ncase = 'b'");
    scratch.write("s.trio", "requirement low: x < 5\nrequirement other: x < 99");
    scratch.replace("apolom.toml", "name = 'a'", "name = 'a'\nrequirements = 'low'");
    assert!(scratch.refusal("run").contains("no requirement of the case `b`"));
}

#[test]
fn it_shows_in_every_report_and_fails_once_unused() {
    let scratch = project("expires = 2999-01-01");
    for command in ["run", "check s.trio a.csv --waivers apolom.toml"] {
        let text = scratch.apolom(&format!("{command} --json j --junit u --html h")).exits(0).out;
        assert!(
            [text, scratch.text("j"), scratch.text("u"), scratch.text("h")]
                .iter()
                .all(|report| report.contains("glitch"))
        );
    }
    scratch.apolom("run --case b").exits(0);
    scratch.write("a.csv", csv("x: 0 NaN")).apolom("run").exits(1);
    assert!(
        scratch
            .write("a.csv", csv("x: 0 0"))
            .apolom("run")
            .exits(1)
            .out
            .contains("waives nothing, which fails the run")
    );
    scratch.apolom("check s.trio a.csv --waivers apolom.toml").exits(1);
}

#[test]
fn a_window_stays_narrow_where_time_counts_from_1970() {
    let scratch = project("expires = 2999-01-01\nfrom = 1700000001\nto = 1700000001.1");
    for (values, code) in [("0 9 0", 0), ("0 9 9", 1)] {
        let log = csv(&format!("time: 1700000000 1700000001.1 1700000001.2; x: {values}"));
        scratch.write("a.csv", log).apolom("run").exits(code);
    }
}
