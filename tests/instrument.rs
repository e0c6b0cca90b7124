//! The main job as a user and a build system meet it.

use insta::assert_snapshot;

use crate::support::mdl::{block, lines, model, subsystem};
use crate::support::{Run, Scratch};

const INSTRUMENT: &str = "instrument boiler.slx --map mapping.toml";

#[test]
fn the_boiler_is_instrumented_by_either_binary_to_the_same_bytes() {
    let scratch = Scratch::with_example("boiler");
    let run = Run::of(&mut scratch.command(env!("CARGO_BIN_EXE_instrument"), &["boiler.slx", "--map", "mapping.toml"]))
        .exits(0);
    assert_snapshot!(run.out);
    let outputs =
        || ["boiler_instrumented.slx", "boiler_instrumented.slx.manifest.json"].map(|name| scratch.read(name));
    let first = outputs();
    scratch.apolom(INSTRUMENT).exits(0);
    assert!(outputs() == first);
    let manifest: serde_json::Value = serde_json::from_slice(&first[1]).unwrap();
    assert_eq!(manifest["copy"]["sha256"], apolom_formats::digest(&first[0]));
    assert_eq!(manifest["model"]["sha256"], apolom_formats::digest(&scratch.read("boiler.slx")));
    assert_snapshot!(scratch.refusal("instrument boiler_instrumented.slx --map mapping.toml"));
}

#[test]
fn inspect_shows_the_hierarchy() {
    assert_snapshot!(Scratch::with_example("boiler").apolom("inspect boiler.mdl --all").exits(0).out);
}

#[test]
fn what_signals_prints_is_a_mapping() {
    let scratch = Scratch::with_example("boiler");
    scratch.write("all.toml", scratch.apolom("signals boiler.slx").exits(0).out);
    let report = scratch.apolom("instrument boiler.slx --map all.toml --format json").exits(0).json();
    assert_eq!(report["signals"].as_array().unwrap().len(), 14);
}

#[test]
fn check_dry_run_and_depfile_serve_build_systems() {
    let scratch = Scratch::with_example("boiler");
    let before = scratch.files();
    scratch.apolom(&format!("{INSTRUMENT} --dry-run")).exits(0);
    scratch.apolom(&format!("{INSTRUMENT} --check")).exits(1);
    assert_eq!(scratch.files(), before);
    scratch.apolom(&format!("{INSTRUMENT} --depfile copy.d")).exits(0);
    assert_eq!(scratch.text("copy.d"), "boiler_instrumented.slx: boiler.slx mapping.toml\n");
    scratch.apolom(&format!("{INSTRUMENT} --check")).exits(0);
    scratch.write("mapping.toml", scratch.text("mapping.toml") + "heat = \"Burner\"\n");
    scratch.apolom(&format!("{INSTRUMENT} --check")).exits(1);
}

fn car() -> Scratch {
    let named = |list: &str| lines(list).replace("Line {\n", "Line {\nName \"gear\"\n");
    let shift = [block("Clock", "a/b", "SID=7"), block("Outport", "out", "SID=8"), named("a/b > out")];
    let contents = [
        block("Demux", "Two\\nlines", "SID=1; Ports=[1, 2]"),
        block("Sum", "Sum", "SID=2; Ports=[2, 1]"),
        block("Goto", "Goto", "SID=3; GotoTag=MODE"),
        block("Outport", "Result", "SID=4"),
        subsystem("Shift", "SID=5; Ports=[0, 1]", &shift),
        block("Scope", "Scope", "SID=6; Ports=[2]"),
        lines("Two\\nlines:2 > Sum:2, Sum > Goto"),
        named("Shift > Result"),
    ];
    let scratch = Scratch::new();
    scratch.write("m.mdl", model(&contents));
    scratch
}

#[test]
fn every_selector_finds_its_port() {
    let mapping = r#"
        [signals]
        a = "Two lines"
        b = { block = "m/Two\nlines", port = 2 }
        c = { block = "Sum", input = 2 }
        d = { name = "gear", within = "Shift" }
        e = { goto = "MODE" }
        f = { id = "7" }
        g = { id = 1, port = 2 }
        h = "Result"
        i = "Shift/a//b"
    "#;
    let report =
        car().write("map.toml", mapping).apolom("instrument m.mdl --map map.toml --format json").exits(0).json();
    let found =
        report["signals"].as_array().unwrap().iter().map(|s| format!("{}:{}", s["block"].as_str().unwrap(), s["port"]));
    let expected =
        "Two lines:1,Two lines:2,Two lines:2,Shift/a//b:1,Sum:1,Shift/a//b:1,Two lines:2,Shift:1,Shift/a//b:1";
    assert_eq!(found.collect::<Vec<_>>().join(","), expected);
}

#[test]
fn select_names_signals_after_paths() {
    let mapping = "[signals]\ntotal = \"Sum\"\n[[select]]\nblocks = \"**\"\nexclude = [\"Shift\"]\n";
    let report =
        car().write("map.toml", mapping).apolom("instrument m.mdl --map map.toml --format json").exits(0).json();
    let names: Vec<_> =
        report["signals"].as_array().unwrap().iter().map(|signal| signal["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["total", "Two_lines_1", "Two_lines_2", "Shift_a_b"]);
}

#[test]
fn an_entry_that_takes_the_name_of_a_selected_signal_gets_a_warning() {
    let scratch = car();
    let printed = |block: &str| {
        scratch.write("map.toml", format!("[signals]\nSum = '{block}'\n[[select]]\nblocks = 'Sum'\n"));
        let run = scratch.apolom("instrument m.mdl --map map.toml").exits(0);
        run.out + &run.err
    };
    assert!(printed("Shift/a//b").contains("gives `Sum` to another signal, so it is `Sum_2`"));
    assert!(!printed("Sum").contains("another signal"));
}

#[test]
fn mistakes_in_a_mapping() {
    let scratch = car();
    let mappings = [
        "[signals]\na = \"Shft/a//b\"\nb = { name = \"gear\" }\nc = { block = \"Sum\", port = 2 }\nd = \"Scope\"",
        "[signals]\na = { block = \"Sum\", input = 1 }\nb = { goto = \"MOD\" }\nc = { id = \"99\" }",
        "[signals]\na = { blok = \"Sum\" }",
        "[signal]\na = \"Sum\"",
        "[signals]\na = { block = \"Sum\", goto = \"MODE\" }\nb = { name = \"gear\", port = 1 }",
        "[signals]\na = { block = \"Sum\", format = \"timeserie\" }",
        "[signals]\na = \"Shift\\out\"",
        "[signals]\na = \"Sum\"\na = \"Shift\"",
        "[[select]]\nblocks = \"Shif/**\"",
        "[select]\nblocks = \"**\"",
        "",
    ];
    assert_snapshot!(
        mappings.map(|text| scratch.write("map.toml", text).refusal("instrument m.mdl --map map.toml")).concat()
    );
}

#[test]
fn a_renamed_block_is_found_through_the_manifest() {
    let scratch = car();
    scratch.write("map.toml", "[signals]\ntotal = \"Sum\"").apolom("instrument m.mdl --map map.toml").exits(0);
    scratch.write("m.mdl", scratch.text("m.mdl").replace("\"Sum\"", "\"Adder\""));
    assert_snapshot!(scratch.refusal("instrument m.mdl --map map.toml"));
}

#[test]
fn outputs_that_would_do_harm() {
    let scratch = Scratch::with_example("boiler");
    scratch.write("other.slx", scratch.read("boiler.slx"));
    let outputs =
        ["boiler.slx", "other.slx", "boiler-1.slx", "boiler.logged.slx", "end.slx", "copy.mdl", "missing/copy.slx"];
    assert_snapshot!(outputs.map(|output| scratch.refusal(&format!("{INSTRUMENT} -o {output}"))).concat());
}
