//! `apolom search`.
#![cfg(unix)]

use serde_json::Value;

use crate::command_simulator::scripted;
use crate::support::{Run, Scratch, column, repository, scilab};

/// Logs the stimuli as they are, and counts its starts.
const ECHO: &str = "echo >> starts; cp \"$1\" \"$3/out.csv\"";
const TWO_LEVELS: &str = "[[search]]\nname = 's'\nstimuli.a = [0, 1000000]\nstimuli.b = [0, 0.001]";
/// Only one point in 2,500 breaks it, and the trigger is a billion times as large as the conclusion.
const NEEDLE: &str = "requirement needle: abs(a - 310000) < 10000 -> abs(b - 0.00077) > 0.00001";

fn search(scratch: &Scratch, flags: &str, code: i32) -> Value {
    scratch.apolom(&format!("search --format json {flags}")).exits(code).json()
}

fn append_saved(scratch: &Scratch) {
    scratch.write("apolom.toml", scratch.text("apolom.toml") + &scratch.text("found.toml"));
}

#[test]
fn a_find_is_simple_and_becomes_a_case_that_fails() {
    let ranges = "[[case]]\nname = 'base'\nconstants.most = 7\nstimuli.b = 3\nrequirements = 'falls'\n\
                  [[search]]\nname = 's'\ncase = 'base'\nstimuli.a = { range = [0, 10], pieces = 8 }";
    let spec = "const most = 99\nrequirement falls: NOT (a > most + b - 2 AND Exists(a < 1, 1s, 2s))\nrequirement safe: a <= 11";
    let scratch = scripted(ECHO, spec, ranges);
    let run = scratch.apolom("search --budget 40 --save found.toml --json r.json").exits(1);
    assert!(run.out.contains("no proof"), "{}", run.out);
    let report: Value = serde_json::from_str(&scratch.text("r.json")).unwrap();
    let [falls, safe] = [0, 1].map(|index| &report["targets"][index]);
    assert_eq!((&safe["found"], &safe["simulations"], &safe["margin"]), (&false.into(), &40.into(), &1.0.into()));
    let points = falls["find"]["stimuli"]["a"]["points"].as_array().unwrap();
    assert!(points.len() <= 3 && points.iter().all(|point| point[1].as_f64().unwrap().fract() == 0.0), "{points:?}");
    assert_eq!(report["simulations"], scratch.text("starts").len());
    assert!(!scratch.path("build/search").exists());

    append_saved(&scratch);
    let run = scratch.apolom_with(&["run", "--case", "breaks falls", "--format", "json"]).exits(1).json();
    assert_eq!(column(&run["cases"][0]["check"]["requirements"], "verdict"), ["fail", "pass"]);
}

#[test]
fn the_guide_sees_past_scales_and_equalities() {
    let scratch = scripted(ECHO, NEEDLE, TWO_LEVELS);
    search(&scratch, "", 1);
    // The margin of this is 0 wherever it holds.
    let ranges = "[[search]]\nname = 's'\nstimuli.mode = { range = [1, 3], resolution = 1, pieces = 4 }\n\
                  stimuli.b = { range = [0, 1], pieces = 4 }";
    let scratch = scripted(ECHO, "requirement r: Changes(mode) AND mode == 3 -> abs(b - 0.37) > 0.002", ranges);
    search(&scratch, "", 1);
}

#[test]
fn the_result_depends_on_the_seed_alone_even_after_a_kill() {
    let scratch =
        scripted(&format!("{ECHO}; test $(wc -l < starts) != 20 || ! rm fuse || kill -KILL $PPID"), NEEDLE, TWO_LEVELS);
    let whole = search(&scratch, "-j 1", 1);
    assert_eq!(search(&scratch, "-j 3", 1), whole);
    assert_ne!(search(&scratch, "--seed 1", 1)["targets"], whole["targets"]);

    scratch.write("starts", "").write("fuse", "").apolom("search -j 1").exits(-1);
    assert_eq!(search(&scratch, "-j 2", 1), whole);
    assert_eq!(whole["simulations"], scratch.text("starts").len() - 1);
}

#[test]
fn shards_share_the_targets_and_merge() {
    let scratch =
        scripted(ECHO, "requirement one: a < 9e5\nrequirement two: b < 1\nrequirement three: b < 9e-4", TWO_LEVELS);
    scratch.apolom("search --budget 20 --shard 1/2 --json 1.json").exits(1);
    scratch.apolom("search --budget 20 --shard 2/2 --json 2.json").exits(0);
    scratch.apolom("merge 2.json").exits(2);
    let merged = scratch.apolom("merge 2.json 1.json --format json --save found.toml").exits(1).json();
    assert!(scratch.text("found.toml").contains("breaks one") && scratch.text("found.toml").contains("breaks three"));
    assert!(scratch.refusal("merge 2.json 1.json --save apolom.toml").contains("project file"));
    assert_eq!(column(&merged["targets"], "id"), ["one", "two", "three"]);
}

#[test]
fn nothing_but_a_confirmed_verdict_is_a_find_and_nothing_untested_passes() {
    let crashes = format!("{ECHO}; ! grep -q ',9[0-9]\\{{5\\}},\\|,1000000,' \"$1\"");
    let report = search(&scripted(&crashes, "requirement r: a < 9e5", TWO_LEVELS), "--budget 30", 4);
    assert_eq!(report["targets"][0]["found"], false);
    assert!(report["failures"][0]["stimuli"]["a"]["points"][0][1].as_f64().unwrap() >= 9e5);
    assert_eq!(search(&scripted("exit 1", NEEDLE, TWO_LEVELS), "", 4)["simulations"], 13);

    let once = "y=0; mkdir once && y=1; printf \"time,y\\n0,$y\\n4,0\\n\" > \"$3/out.csv\"";
    for (script, spec, words) in [
        (once, "requirement r: y < 1", "does not repeat itself"),
        (ECHO, "requirement r: AtStart() -> Lasts(a >= 0, 9s)", "no run has tested it"),
        (ECHO, "requirement r: a < 0 -> b < 0", "its trigger never held"),
    ] {
        let report = search(&scripted(script, spec, TWO_LEVELS), "--budget 20", 3);
        assert!(report["targets"][0]["doubt"].as_str().unwrap().contains(words), "{report}");
    }
    let run = scripted(ECHO, "requirement r: absent < 1", TWO_LEVELS).apolom("search").exits(2);
    assert!(run.err.contains("`absent`"), "{}", run.err);
}

#[test]
fn cover_reaches_what_the_cases_miss() {
    let spec = "cover low: a < 1\ncover narrow: abs(a - 61.3) < 0.2\nrequirement rare: a > 99 -> a > 0\n\
                machine m {\n initial Idle\n Idle -> Armed when abs(a - 20) < 2\n Armed -> Fired when abs(a - 80) < 2\n \
                in Fired: a >= 0\n}";
    let ranges =
        "[[case]]\nname = 'rest'\nstimuli.a = 0\n[[search]]\nname = 's'\nstimuli.a = { range = [0, 100], pieces = 4 }";
    let scratch = scripted(ECHO, spec, ranges);
    scratch.apolom("run --strict").exits(3);
    let report = search(&scratch, "--goal cover --save found.toml", 0);
    assert_eq!(column(&report["targets"], "kind"), ["cover", "trigger", "transition", "transition"]);
    assert!(report["targets"].as_array().unwrap().iter().all(|target| target["found"] == true), "{report}");
    append_saved(&scratch);
    scratch.apolom("run --strict").exits(0);
    assert_eq!(search(&scratch, "--goal cover", 0)["simulations"], 0);
}

#[test]
fn mistakes_in_a_search_are_named() {
    for (keys, flags, words) in [
        ("", "", "varies nothing"),
        ("stimuli.a = [3, 1]", "", "not two finite numbers that rise"),
        ("stimuli.a = { range = [0, 1], peices = 3 }", "", "unknown field `peices`"),
        ("stimuli.a = { range = [0, 1], pieces = 5000 }", "", "limit of 1000"),
        ("variables.k = 4", "", "needs a range"),
        ("stimuli.a = [0, 1]\ncase = 'absent'", "", "there is no case `absent`"),
        ("stimuli.a = [0, 1]", "--save apolom.toml", "is an input"),
        ("stimuli.a = [0, 1]", "--only absent", "no requirement or module `absent`"),
    ] {
        let scratch = scripted(ECHO, "requirement r: a < 2", &format!("[[search]]\nname = 's'\n{keys}"));
        let run = scratch.apolom(&format!("search {flags}")).exits(2);
        assert!(run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn saved_kills_raise_the_boilers_score() {
    let Some(_) = scilab() else { return };
    let scratch = Scratch::with_example("boiler-xcos");
    let killed = || {
        let report = scratch.apolom("mutate --path Valve --format json").exits(0).json();
        column(&report["mutants"], "outcome").into_iter().filter(|&outcome| outcome == "killed").count()
    };
    assert_eq!(killed(), 0);
    // Some of the range breaks the model itself.
    let report = search(&scratch, "--goal kill --only gain-f1efee0986 --budget 100 --save found.toml", 1);
    assert_eq!(column(&report["violations"], "what"), ["limit"]);
    append_saved(&scratch);
    assert!(killed() > 0);
}

/// The benchmark's quick program stands for the Xcos example, so it must do the same.
#[test]
fn the_cars_break_alike_in_xcos_and_in_the_benchmarks_program() {
    let Some(_) = scilab() else { return };
    let scratch = Scratch::with_example("cars");
    let report = search(&scratch, "--only CC3 --save found.toml", 1);
    let source = repository("benches/arch/plants.rs");
    Run::of(&mut scratch.command("rustc", &["--edition=2024", source.to_str().unwrap()])).exits(0);
    let command = "simulator.command = ['./plants', 'cars', '{stimuli}', '{logs}/log.csv']";
    scratch.write(
        "quick.toml",
        format!("{command}\nspecs = 'spec.trio'\nstop_time = 100\n{}", scratch.text("found.toml")),
    );
    let quick = scratch.apolom("run quick.toml --only CC3 --margin --format json").exits(1).json();
    let margins = [&report["targets"][0]["find"], &quick["cases"][0]]
        .map(|run| run["check"]["requirements"][0]["margin"].as_f64().unwrap());
    assert!((margins[0] - margins[1]).abs() < 0.5, "{margins:?}");
}
