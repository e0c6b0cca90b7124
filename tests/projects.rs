//! Ways in which a project could pass on something else than it says.

use apolom_formats::{Detail, Document};
use apolom_model::Edits;

use crate::simulate::wait_until;
use crate::support::judged::csv;
use crate::support::{Run, Scratch, column, scilab};

const TOP: &str = "model = 'boiler.zcos'\nspecs = 's.trio'\nstop_time = 2\n";

/// The boiler with this context. It passes where `heat` is 2, and fails where it is 40.
pub fn boiler(context: &str, cases: &str) -> Scratch {
    let scratch = Scratch::with_example("boiler-xcos");
    let mut content = String::new();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(scratch.path("boiler.zcos")).unwrap()).unwrap();
    std::io::Read::read_to_string(&mut archive.by_name("content.xml").unwrap(), &mut content).unwrap();
    assert!(content.contains("heat = 2"));
    let mut copy = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        if part.name_raw() != b"content.xml" {
            copy.raw_copy_file(part).unwrap();
        }
    }
    copy.start_file("content.xml", zip::write::SimpleFileOptions::DEFAULT).unwrap();
    std::io::Write::write_all(&mut copy, content.replace("heat = 2", context).as_bytes()).unwrap();
    scratch.write("boiler.zcos", copy.finish().unwrap().into_inner());
    scratch.write("apolom.toml", format!("{TOP}{cases}")).write("s.trio", "requirement limit: level <= 12");
    scratch
}

#[test]
fn no_statement_or_script_undoes_a_variable() {
    let Some(_) = scilab() else { return };
    let hot = "variables = { power = 20 }";
    for (context, script) in [
        ("exec('p.sce', -1); heat = 2 * power", "power = 1;"),
        ("function f(), end, [power, spare] = (1, 5), heat = 2 * power // not 'p.sce'", "power = 1; heat = power;"),
        ("exec('p.sce', -1)", "if ~exists('power') then power = 1; end\nheat = 2 * power; mputl('ran', 'runs.log');"),
    ] {
        boiler(context, hot).write("p.sce", script).write("runs.log", "").apolom("run").exits(1);
    }
    for script in ["power = 1; heat = 2 * power;", "[power, b] = (1, 2); heat = evstr('2 * power');"] {
        let said = boiler("exec('p.sce', -1)", hot).write("p.sce", script).apolom("run").exits(2).err;
        assert!(said.contains("p.sce gives it another value"), "{said}");
    }
}

#[test]
fn a_word_that_nothing_reads_is_no_variable() {
    for name in ["relief", "level", "spare", "remark"] {
        let scratch = boiler("heat = 2, spare = 1 // remark", &format!("variables.{name} = 1"));
        assert!(scratch.apolom("run").exits(2).err.contains("the model does not use it"), "{name}");
    }
}

#[test]
fn a_change_to_a_file_that_the_model_names_in_any_way_is_noticed() {
    let elsewhere = Scratch::new();
    let far = elsewhere.path("far.sce").display().to_string();
    for (context, file) in [
        ("exec p.sce;", "p.sce"),
        ("getd('functions')", "functions/f.sci"),
        ("exec('outer.sce', -1)", "p.sce"),
        ("heat = read('amount', 1, 1)", "amount"),
        (&format!("exec('{far}', -1)"), &far),
    ] {
        let scratch = boiler(context, "[[case]]\nname = 'a'\nlogs = 'recorded'\n");
        scratch.write("outer.sce", "exec('p.sce', -1);").write(file, "2");
        scratch.apolom("instrument boiler.zcos --map mapping.toml -o copy.zcos").exits(0);
        let record = scratch.apolom("simulate copy.zcos --out logs --script-only --format json").exits(0).json();
        let name = file.rsplit('/').next().unwrap();
        assert!(column(&record["inputs"], "path").iter().any(|path| path.ends_with(name)), "{context}: {record}");
    }
}

#[test]
fn shards_of_different_inputs_do_not_merge() {
    let cases = "[[case]]\nname = 'a'\nlogs = 'run'\nbaseline = 'golden'\n[[case]]\nname = 'b'\nlogs = 'run'";
    for changed in ["p.sce", "run/l.csv", "golden/l.csv"] {
        let scratch = boiler("exec('p.sce', -1)", cases);
        ["p.sce", "run/l.csv", "golden/l.csv"].iter().for_each(|name| _ = scratch.write(name, csv("level: 1 2")));
        scratch.apolom("run --shard 1/2 --json 1.json").exits(0);
        scratch.write(changed, csv("level: 1 3")).apolom("run --shard 2/2 --json 2.json").exits(0);
        assert!(scratch.refusal("merge 1.json 2.json").contains("another campaign"), "{changed}");
    }
}

#[test]
fn a_change_to_any_clock_may_change_every_log() {
    let scratch = boiler("heat = 2", "");
    let document = Document::open(&scratch.path("boiler.zcos"), Detail::Everything).unwrap();
    let (tree, mut edits) = (document.tree(), Edits::new(document.tree()));
    edits.remove_block(tree.blocks().find(|&block| tree[block].traits.is_clock).unwrap());
    scratch.write("mapping.toml", "[signals]\nheat = 'Burner'");
    let changed = scratch.write("new.zcos", document.write(&edits).unwrap());
    let report = changed.apolom("diff new.zcos boiler.zcos --map mapping.toml --format json").exits(1).json();
    let added = report["changes"].as_array().unwrap().iter().find(|change| change["kind"] == "added").unwrap();
    assert!(added["signals"].as_array().unwrap().contains(&"heat".into()), "{report}");
}

#[test]
fn a_saved_value_is_design_where_scilab_would_run_with_it() {
    for (context, is_used) in [("heat = 2", false), ("haet = 2", true)] {
        assert_eq!(boiler(context, "").apolom("textconv boiler.zcos").exits(0).out.contains("saved values"), is_used);
    }
}

#[test]
fn runs_take_turns_at_a_build_folder() {
    let scratch = boiler("heat = 2", "");
    let lock = std::fs::File::create(scratch.write("build/.lock", "").path("build/.lock")).unwrap();
    lock.lock().unwrap();
    let mut command = scratch.command(env!("CARGO_BIN_EXE_apolom"), &["run", "--simulator", "none"]);
    let mut child = command.stderr(std::fs::File::create(scratch.path("said")).unwrap()).spawn().unwrap();
    wait_until(|| scratch.text("said").contains("must end first"));
    assert!(!scratch.path("build/boiler_instrumented.zcos").exists());
    drop(lock);
    child.wait().unwrap();
    assert!(scratch.path("build/boiler_instrumented.zcos").exists());
}

#[test]
fn a_case_with_only_a_baseline_keeps_the_warnings_of_its_run() {
    let (Some(_), scratch) = (scilab(), boiler("haet = 2", "[[case]]\nname = 'a'\nbaseline = 'golden'")) else {
        return;
    };
    scratch.replace("apolom.toml", "specs = 's.trio'\n", "");
    let Run { err, .. } = scratch.apolom("run --update-baseline --html r.html --junit r.xml").exits(0);
    assert!([err, scratch.text("r.html"), scratch.text("r.xml")].iter().all(|text| text.contains("cannot evaluate")));
}

#[test]
fn a_fault_that_never_begins_is_idle_beside_one_that_works() {
    let faults = "[[case]]\nname = 'a'\nfaults = [{ signal = 'level', kind = 'offset', value = 0.01 },\n\
                  { signal = 'level', kind = 'stuck_at', value = 100, start = 50 }]";
    let (Some(_), scratch) = (scilab(), boiler("heat = 2", faults)) else { return };
    let report = scratch.apolom("run --format json").exits(3).json();
    assert_eq!(report["cases"][0]["faults"]["idle"], serde_json::json!(["stuck_at 100 on `level` from 50 s"]));
}

#[test]
fn a_baseline_is_kept_apart_from_logs_and_other_baselines() {
    let case = |name: &str, logs: &str, baseline: &str| {
        format!("[[case]]\nname = '{name}'\nlogs = '{logs}'\nbaseline = '{baseline}'\n")
    };
    for (cases, said) in [
        (case("a", "one/l.csv", "one"), "compared with themselves"),
        (case("a", "one", "two") + &case("b", "two", "golden"), "recorded logs of a case"),
        (case("a", "one", "golden") + &case("b", "two", "golden"), "would both write it"),
    ] {
        let scratch = Scratch::new();
        scratch.write("apolom.toml", cases).write("one/l.csv", csv("x: 1")).write("two/l.csv", csv("x: 2"));
        assert!(scratch.refusal("run --update-baseline").contains(said), "{said}");
        assert_eq!(scratch.text("two/l.csv"), csv("x: 2"));
    }
}
