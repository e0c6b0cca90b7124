//! `diff`, `textconv`, `verify` and `strip` on the boiler, and inside git.

use crate::support::mdl::{block, lines, model, subsystem};
use crate::support::{Run, Scratch, column, repository, zipped};

fn edited_boiler() -> Scratch {
    let scratch = Scratch::with_example("boiler");
    scratch.write("new.mdl", scratch.read("boiler.mdl"));
    scratch.replace("new.mdl", "\"Valve lag\"", "\"Valve `<b>` lag\"").set_param(
        "new.mdl",
        "Critical level",
        "Value",
        "11",
    );
    scratch
}

#[test]
fn changes_are_shown_as_text_and_as_markdown() {
    let scratch = edited_boiler();
    let shown = ["text", "markdown"].map(|format| {
        scratch
            .apolom(&format!("diff boiler.mdl new.mdl --map mapping.toml --spec spec.trio --format {format}"))
            .exits(1)
            .out
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn dumpers_are_no_change_to_the_design() {
    let scratch = Scratch::with_example("boiler");
    scratch.write("other.toml", "[signals]\npressure = \"Controller\"\nheat = \"Burner\"");
    scratch.apolom("instrument boiler.slx --map mapping.toml -o a.slx").exits(0);
    scratch.apolom("instrument boiler.slx --map other.toml -o b.slx").exits(0);
    insta::assert_snapshot!(scratch.apolom("diff a.slx b.slx").exits(0).out);
}

#[test]
fn a_part_that_is_not_understood_is_never_dropped() {
    let scratch = Scratch::with_example("boiler");
    let mut parts = zipped::unpack(&scratch.read("boiler.slx"));
    zipped::set(&mut parts, "simulink/novel.bin", "1");
    let changes =
        &scratch.write("new.slx", zipped::pack(&parts)).apolom("diff boiler.slx new.slx --format json").exits(1).json()
            ["changes"];
    assert_eq!((column(changes, "kind"), column(changes, "path")), (vec!["opaque"], vec!["simulink/novel.bin"]));
    scratch.apolom("verify boiler.slx new.slx").exits(1);
}

#[test]
fn a_change_reaches_through_tags_stores_and_whatever_cannot_be_traced() {
    let scratch = Scratch::new();
    scratch.write("map.toml", "[signals]\nheard = \"F\"\nread = \"R\"\nown = \"K\"");
    let sinks = [
        ("Goto", "GotoTag=T"),
        ("DataStoreWrite", "DataStoreName=D"),
        ("Stop", ""),
        ("Scope", ""),
        ("Reference", "SourceBlock=mine/Thing"),
    ];
    let reached = sinks.map(|(kind, params)| {
        let blocks = [
            block("Constant", "C", "Value=1"),
            block(kind, "S", params),
            block("From", "F", "GotoTag=T"),
            block("DataStoreRead", "R", "DataStoreName=D"),
            block("Clock", "K", ""),
            lines("C > S"),
        ];
        scratch
            .write("old.mdl", model(&blocks))
            .write("new.mdl", model(&blocks))
            .set_param("new.mdl", "C", "Value", "2");
        scratch.apolom("diff old.mdl new.mdl --map map.toml --format json").exits(1).json()["changes"][0]["signals"]
            .to_string()
    });
    assert_eq!(
        reached,
        [r#"["heard"]"#, r#"["read"]"#, r#"["heard","read","own"]"#, "[]", r#"["heard","read","own"]"#]
    );
}

#[test]
fn verify_rejects_a_dumper_that_was_tampered_with() {
    let scratch = Scratch::with_example("boiler");
    scratch.apolom("instrument boiler.mdl --map mapping.toml -o copy.mdl").exits(0);
    let copy = scratch.text("copy.mdl");
    for (old, new) in [
        ("\"double\"", "\"int8\""),
        ("\"apolom_level.mat\"", "\"data.mat\""),
        ("\"Floor\"", "\"Floor\"\nStopFcn \"quit\""),
        ("DataTypeConversion", "Gain"),
    ] {
        scratch.write("copy.mdl", &copy).replace("copy.mdl", old, new).apolom("verify boiler.mdl copy.mdl").exits(1);
    }
    assert!(scratch.refusal("verify copy.mdl boiler.mdl").contains("name the original first"));
}

#[test]
fn strip_keeps_later_edits_and_spares_the_original() {
    let scratch = Scratch::with_example("boiler");
    scratch.apolom("instrument boiler.mdl --map mapping.toml -o copy.mdl").exits(0);
    scratch.replace("copy.mdl", "\"apolom_level\"", "\"renamed\"").set_param(
        "copy.mdl",
        "Critical level",
        "Value",
        "11",
    );
    assert!(scratch.refusal("strip copy.mdl -o boiler.mdl").contains("--force"));
    scratch.apolom("strip copy.mdl -o bare.mdl").exits(0);
    let report = scratch.apolom("diff boiler.mdl bare.mdl --format json").exits(1).json();
    assert_eq!(
        (column(&report["changes"], "path"), column(&report["dumpers"], "path")),
        (vec!["Critical level"], vec![])
    );
    scratch.replace("copy.mdl", "\"To double\"", "\"My filter\"");
    assert!(scratch.refusal("strip copy.mdl -o lossy.mdl").contains("would be lost"));
}

#[test]
fn strip_spares_a_log_of_the_users_inside_a_dumper() {
    let inside = [block("Inport", "In1", ""), block("ToFile", "apolom_log", ""), block("ToFile", "Mine", "")];
    let scratch = Scratch::new();
    scratch.write("copy.mdl", model(&[subsystem("Dumper", "", &inside)]));
    assert!(scratch.refusal("strip copy.mdl -o bare.mdl").contains("would be lost"));
}

#[test]
fn instrumenting_again_keeps_an_edited_copy() {
    let (scratch, command) = (Scratch::with_example("boiler"), "instrument boiler.mdl --map mapping.toml -o copy.mdl");
    scratch.apolom(command).exits(0);
    assert!(!scratch.apolom(command).exits(0).err.contains("kept as"));
    let edited = scratch.set_param("copy.mdl", "Critical level", "Value", "11").text("copy.mdl");
    let said = scratch.apolom(command).exits(0).err;
    let backup = said.split_whitespace().find(|word| word.ends_with(".bak")).expect(&said);
    assert_eq!(scratch.text(backup), edited);
}

#[test]
fn no_name_or_default_hides_a_change_of_design() {
    let chart = |kind: &str, target: u32| {
        let end = |id| {
            format!("{kind} {{\nid {id}\nchart 1\n{}}}\n", if kind == "state" { "labelString \"On\"\n" } else { "" })
        };
        let transition = format!("transition {{\nid 4\nchart 1\nsrc {{\nid 2\n}}\ndst {{\nid {target}\n}}\n}}\n");
        format!("{}Stateflow {{\nchart {{\nid 1\nname \"C\"\n}}\n{}{}{transition}}}\n", model(&[]), end(2), end(3))
    };
    let link = |params: &str| model(&[block("Reference", "R", &format!("SourceBlock=mine/Thing; {params}"))]);
    let plain = model(&[block("Abs", "A", "")]);
    let defaults = "BlockParameterDefaults {\nBlock {\nBlockType Abs\nSampleTime \"5\"\n}\n}\nSystem {";
    for [old, new] in [
        [chart("state", 2), chart("state", 3)],
        [chart("junction", 2), chart("junction", 3)],
        [link("PaperSpeed=1"), link("PaperSpeed=2")],
        [link("Version=1"), link("Version=2")],
        [plain.clone(), plain.replace("System {", defaults)],
    ] {
        let scratch = Scratch::new();
        assert_eq!(
            scratch.write("old.mdl", old).write("new.mdl", &new).apolom("diff old.mdl new.mdl").code,
            1,
            "{new}"
        );
    }
}

#[test]
fn the_git_set_up_in_the_docs_works() {
    let (scratch, docs) = (edited_boiler(), std::fs::read_to_string(repository("docs/regression.md")).unwrap());
    let set_up = docs.split("```sh\n").find(|block| block.contains("git config")).unwrap().split("```").next().unwrap();
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_apolom")).parent().unwrap();
    let shell = |script: &str| {
        let mut command = scratch.command("sh", &["-ec", script]);
        Run::of(command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))).exits(0).out
    };
    shell(&format!(
        "git init -q; git config user.name a; git config user.email a@example.com\n{set_up}\ngit add boiler.*; git commit -qm one"
    ));
    let changed = shell("cp new.mdl boiler.mdl; git diff");
    assert!(
        changed.starts_with("diff --apolom a/boiler.mdl b/boiler.mdl") && changed.contains("Value: 10 -> 11"),
        "{changed}"
    );
    assert!(shell("git diff --no-ext-diff").contains("\n-  Value = 10\n+  Value = 11\n"));
    assert!(shell("git log -p").contains("+block Controller/Valve lag (UnitDelay)"));
    assert!(shell("git show --ext-diff").contains("added        Controller"));
    assert!(shell("git mv boiler.slx b.slx; git diff --cached").contains("a/boiler.slx b/b.slx\nno change"));
    assert!(shell("git rm -qf b.slx; git diff --cached").contains("removed      Controller"));
    let history = shell("echo broken > ./-x.mdl; git add .; git diff --cached; git commit -qm two; git log -p");
    assert!(history.contains("cannot compare") && history.contains("+no model that Apolom can read"), "{history}");
}

#[test]
fn a_change_in_the_first_of_two_unknown_sections_is_seen() {
    let scratch = Scratch::with_example("boiler");
    let with_sections = |first: &str| {
        format!("{}Extra {{\n  Key \"{first}\"\n}}\nExtra {{\n  Key \"last\"\n}}\n", scratch.text("boiler.mdl"))
    };
    scratch.write("old/m.mdl", with_sections("a")).write("new/m.mdl", with_sections("b"));
    assert!(scratch.apolom("diff old/m.mdl new/m.mdl").exits(1).out.contains("Extra"));
}
