//! `schemas/` is current, and real files fit it. Run with `INSTA_UPDATE=always` to rewrite it.

use std::collections::BTreeSet;

use crate::support::{Run, Scratch, python, repository, scilab};

#[test]
fn schema_files_match_the_types() {
    for (name, text) in apolom::commands::schemas::all() {
        let path = repository(&format!("schemas/{name}.schema.json"));
        if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text, "{name}");
    }
}

const WAIVER: &str = "[[waiver]]\nrequirement = 'low'\nreason = 'known'\nexpires = 2999-01-01\n";
const MORE_CASES: &str = "
[[case]]
name = 'stuck'
stop_time = 5
specs = 'low.trio'
fault = [{ signal = 'level', kind = 'offset', value = 0.5, start = 1 }]
[[case]]
name = 'driven'
stop_time = 5
stimuli.pressure = { step = 1, at = 1 }
sweep.heat = { from = 1, to = 2, count = 2 }
[[case]]
name = 'recorded'
logs = 'recorded'
baseline = 'logs'
tolerance = { absolute = 0.1, signals.level.relative = 0.01 }
";

/// A schema, and a command that prints what it describes. Together they reach failures, waivers, faults and shards.
const COMMANDS: [(&str, &str); 21] = [
    ("import", "import formula.stl --from rtamt"),
    ("inspect", "inspect boiler.zcos --all"),
    ("signals", "signals boiler.zcos"),
    ("init", "init boiler.zcos --out new"),
    ("instrument", "instrument boiler.zcos --map mapping.toml -o copy.zcos"),
    ("strip", "strip copy.zcos -o stripped.zcos"),
    ("diff", "diff boiler.zcos changed.zcos --map mapping.toml --spec spec.trio"),
    ("verify", "verify boiler.zcos copy.zcos --simulate --stop-time 2"),
    ("verify", "verify changed.zcos copy.zcos"),
    ("simulate", "simulate copy.zcos --out logs --var heat=3"),
    ("logs", "logs logs"),
    ("compare", "compare recorded logs"),
    ("lint", "lint spec.trio --map mapping.toml"),
    ("check", "check spec.trio low.trio logs --margin --waivers waivers.toml"),
    ("run", "run"),
    ("run", "run --shard 1/2"),
    ("script", "run --script-only"),
    ("doctor", "doctor"),
    ("search", "search --budget 6 --only limit"),
    ("mutants", "mutate --list"),
    ("mutate", "mutate --case nominal --path Critical* --min-score 1"),
];

#[test]
fn real_files_fit_every_schema() {
    let (Some(_), Some(mut python)) = (scilab(), python("jsonschema, tomllib")) else { return };
    let project = Scratch::with_example("boiler-xcos");
    project
        .write("low.trio", "requirement low: level < 1\ncover hot: level > 99\nmeasure last: level")
        .write("formula.stl", "x > 0")
        .write("waivers.toml", WAIVER);
    project.write("apolom.toml", project.text("apolom.toml") + MORE_CASES + WAIVER);
    project.write("changed.zcos", project.read("boiler.zcos")).set_param("changed.zcos", "Valve", "gain", "7");

    let samples = Scratch::new();
    for (index, (schema, line)) in COMMANDS.into_iter().enumerate() {
        let printed = project.apolom(&format!("{line} --format json")).json();
        samples.write(&format!("{schema}.{index}.json"), printed.to_string());
    }
    let events = project.apolom("check low.trio logs --follow --format json").exits(1).out;
    assert!(events.lines().count() > 1);
    for (index, event) in events.lines().enumerate() {
        samples.write(&format!("follow.{index}.json"), event);
    }
    for (sample, file) in [
        ("manifest.json", "copy.zcos.manifest.json"),
        ("simulate.json", "logs/apolom_run.json"),
        ("project.toml", "apolom.toml"),
        ("project.new.toml", "new/apolom.toml"),
        ("mapping.toml", "mapping.toml"),
        ("mapping.new.toml", "new/mapping.toml"),
        ("waivers.toml", "waivers.toml"),
    ] {
        samples.write(sample, project.read(file));
    }

    let schemas_of =
        |names: Vec<String>| BTreeSet::from_iter(names.iter().map(|name| name.split('.').next().unwrap().to_owned()));
    let published =
        repository("schemas").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(schemas_of(samples.files()), schemas_of(published.collect()));
    Run::of(python.arg(repository("tests/validate.py")).arg(repository("schemas")).current_dir(samples.path("")))
        .exits(0);
}
