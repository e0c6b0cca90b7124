//! `check` and `lint` as users and pipelines meet them.

use insta::assert_snapshot;

use crate::logs_mat::v4;
use crate::support::judged::{csv, judge};
use crate::support::{Run, Scratch, python, repository};

const SPEC: &str = "const limit = 5
/// Keeps <the> plant & crew safe.
module safety {
  /// The level stays low.
  requirement level {
    main: x >= 0 AND x <= limit
    /// It never doubles.
    safeguard small: x < 2 * limit
  }
  requirement answer: x > 100 -> y
}
requirement late: AtStart() -> Lasts(y == 0, 60s)
requirement calm: y == 0
cover high: x > 6
cover low: x < 0
";

fn plant() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("s.trio", SPEC).write("l.csv", csv("x: 0 1 6*3 11 1 1; y: 0*8"));
    scratch
}

#[test]
fn the_report_in_each_form() {
    let scratch = plant();
    assert_snapshot!(scratch.apolom("check s.trio l.csv --margin --junit r.xml --json r.json").exits(1).out);
    assert_snapshot!(scratch.text("r.xml"));
    let report: serde_json::Value = serde_json::from_slice(&scratch.read("r.json")).unwrap();
    assert_eq!(report["logs"][0]["sha256"], apolom_formats::digest(&scratch.read("l.csv")));
    let Some(mut python) = python("jsonschema") else { return };
    let validate =
        "import json, sys, jsonschema; jsonschema.validate(*(json.load(open(path)) for path in sys.argv[1:]))";
    Run::of(python.args(["-c", validate]).arg(scratch.path("r.json")).arg(repository("schemas/check.schema.json")))
        .exits(0);
}

#[test]
fn flags_decide_the_exit_code() {
    let scratch = plant();
    for (flags, code) in [
        ("--only safety", 1),
        ("--only safety --set limit=20", 0),
        ("--only safety --set limit=20 --strict", 3),
        ("--only level --set limit=6 --fail-on critical", 0),
        ("--only level --fail-on critical", 1),
        ("--only level --max-instants 2", 0),
        ("--only late", 3),
        ("--only late --end-time 60", 0),
        ("--only calm,low --strict", 3),
        ("--only nothing", 2),
        ("--set limt=3", 2),
        ("--set limit=3s", 2),
        ("--json l.csv", 2),
    ] {
        assert_eq!(scratch.apolom(&format!("check s.trio l.csv {flags}")).code, code, "{flags}");
    }
    let capped = judge("requirement r: x", &format!("x: {}", "0 1 ".repeat(200)), "--max-violations 3");
    assert_eq!((capped["violations"].as_array().unwrap().len(), &capped["violation_count"]), (3, &200.into()));
}

#[test]
fn logs_that_prove_nothing_never_pass() {
    let scratch = Scratch::new();
    scratch
        .write("s.trio", "requirement r: Lasts(speed < 5, 1s)")
        .write("cut.mat", v4("speed", 2, 0, &[0.0, 1.0, 1.0, 1.0]));
    scratch
        .write("other.csv", "time,sped\n0,1\n")
        .write("empty.csv", "time,speed\n")
        .write("blank.csv", "time,speed,y\n0,,1\n")
        .write("rows.csv", "speed,y\n1,1\n");
    assert_snapshot!(
        ["cut.mat", "other.csv", "empty.csv", "blank.csv", "rows.csv"]
            .map(|log| scratch.refusal(&format!("check s.trio {log}")))
            .concat()
    );
    scratch.apolom("check s.trio cut.mat --prefix").exits(0);
}

#[test]
fn every_mistake_is_reported_in_one_pass() {
    let spec = "import \"missing.trio\"
const wait = 0.5
let loop = loop + 1
requirment a: speed > 0
requirement b: gear = 2 -> speed > 0
requirement c: Lasts(speed > 0, wait)
requirement d: Exist(speed > 0, 0, 1) AND eventually(speed > 0)
requirement e: speed >
requirement f: sped < 50km
requirement g { main: speed > 0 safegaurd s: speed > 1 }
requirement h: Lasts(speed > 0) AND loop > 0 AND speeed > 0
requirement h: speed + 1 = 2
requirement i { main: speed > 0 assume: successive }
";
    let scratch = Scratch::new();
    scratch.write("s.trio", spec).write("m.toml", "[signals]\nspeed = \"A\"\ngear = \"B\"");
    assert_snapshot!(scratch.refusal("lint s.trio --map m.toml"));
}

#[test]
fn specs_past_the_limits_are_refused() {
    let doubling: String =
        (1..60).map(|n| format!("behavior b{n}(x) = b{0}(x + 1) AND b{0}(x * 2)\n", n - 1)).collect();
    for spec in [
        format!("requirement r: {}x{}", "(".repeat(100_000), ")".repeat(100_000)),
        format!("requirement r: x{} > 0", " + x".repeat(100_000)),
        format!("behavior b0(x) = x > 0\n{doubling}requirement r: b59(x)"),
    ] {
        assert!(Scratch::new().write("s.trio", spec).refusal("lint s.trio").contains("over the limit"));
    }
}

#[test]
fn imports_and_modules_scope_their_names() {
    let scratch = Scratch::new();
    scratch
        .write("lib/limits.trio", "import \"../s.trio\"\nconst most = 1\nbehavior small(v) = v <= most")
        .write("l.csv", csv("x: 1 2"));
    scratch.write("s.trio", "\u{feff}import \"lib/limits.trio\"\r\nMODULE m { const most = 2\r\n requirement own: x <= most requirement outer: small(x) }");
    let report = scratch.apolom("check s.trio l.csv --format json").exits(1).json();
    assert_eq!([0, 1].map(|index| &report["requirements"][index]["verdict"]), ["pass", "fail"]);
}

#[test]
fn every_spec_on_the_command_line_is_judged() {
    let scratch = Scratch::new();
    scratch.write("a.trio", "requirement a: x < 9").write("b.trio", "requirement b: x < 1").write("l.csv", "x\n5\n");
    scratch.apolom("check a.trio b.trio l.csv").exits(1);
    assert!(scratch.refusal("check a.trio b.trio").contains("no log"));
}

#[test]
fn a_run_that_would_judge_nothing_is_refused() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement a: x < 9\nrequirement b: x < 1").write("l.csv", "x\n5\n").write(
        "apolom.toml",
        "specs = 's.trio'\n[[case]]\nname = 'one'\nlogs = 'l.csv'\n[[case]]\nname = 'two'\nlogs = 'l.csv'\nrequirements = ['b']",
    );
    assert!(scratch.refusal("run --case one --only b").contains("none of the chosen"));
}

#[test]
fn rules_that_can_hardly_fail_are_warned_of() {
    let scratch = Scratch::new();
    for (rule, warning) in [
        ("Lasted(y > 100, -5s)", "always true"),
        ("Lasts(y > 100, -1)", "always true"),
        ("abs(y - 5 < 0.1)", "misplaced bracket"),
        ("y - 5", "not zero"),
        ("Lasts(y < 1, 5.0)", "counts instants"),
        ("Always(y > 1 -> z > 1)", "vacuous"),
    ] {
        let said = scratch.write("s.trio", format!("requirement r: {rule}")).apolom("lint s.trio").exits(0).err;
        assert!(said.contains(warning), "{rule}: {said}");
    }
}

#[test]
fn a_signal_that_stops_while_the_others_go_on_is_pointed_out() {
    let warnings = |columns: &str| {
        let scratch = Scratch::new();
        scratch.write("s.trio", "requirement a: x <= y\nrequirement b: x < y + 1").write("l.csv", csv(columns));
        scratch.apolom("check s.trio l.csv --format json").exits(0).json()["warnings"].to_string()
    };
    let stopped = warnings("x: 1*30 _*70; y: 2*100");
    assert_eq!(stopped.matches("`x` stops at 29 s while other signals go on").count(), 1, "{stopped}");
    let slow = format!("x: {}; y: 2*1000", "1 _*39 ".repeat(25));
    for whole in ["x: 1 _*99; y: 2*100", "x: 1*90 _*10; y: 2*100", &slow] {
        assert_eq!(warnings(whole), "[]");
    }
}

#[test]
fn an_end_time_inside_the_log_cuts_nothing_off() {
    let scratch = plant();
    let run = scratch.apolom("check s.trio l.csv --end-time 1");
    assert!(run.exits(1).err.contains("said to end at 1 s, but its logs go on to 7 s"));
    assert!(!scratch.apolom("check s.trio l.csv --end-time 7").err.contains("said to end"));
}

#[test]
fn slashes_in_quotes_start_no_comment() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement r: url == \"a // b\"// why\n  AND x > 0").write("l.csv", "url,x\na // b,1\n");
    let report = scratch.apolom("check s.trio l.csv --format json").exits(0).json();
    assert_eq!(report["requirements"][0]["rules"][0]["text"], "url == \"a // b\" AND x > 0");
}
