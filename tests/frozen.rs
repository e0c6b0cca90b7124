//! What users stored with a release opens whole in every later one. Never rewrite `frozen/`.

use crate::support::{Scratch, column};

#[test]
fn copies_and_manifests_of_version_1_verify_and_strip() {
    let scratch = Scratch::with_copy_of("tests/frozen/1");
    for (kind, mapping) in [("slx", "simulink.toml"), ("mdl", "simulink.toml"), ("zcos", "xcos.toml")] {
        scratch.apolom(&format!("verify boiler.{kind} copy.{kind}")).exits(0);
        scratch.apolom(&format!("strip copy.{kind} -o stripped.{kind}")).exits(0);
        scratch.apolom(&format!("diff boiler.{kind} stripped.{kind}")).exits(0);
        scratch.apolom(&format!("instrument boiler.{kind} --map {mapping} -o copy.{kind}")).exits(0);
    }
}

#[test]
fn a_project_with_its_logs_and_records_of_version_1_is_judged() {
    let scratch = Scratch::with_copy_of("tests/frozen/1");
    let report = scratch.apolom("run --case recorded --case strict --format json").exits(0).json();
    assert_eq!(column(&report["cases"], "name"), ["recorded", "strict"]);
    let listing = scratch.apolom("logs copy.zcos.manifest.json logs --format json").exits(0).json();
    assert!(column(&listing["signals"], "name").contains(&"pressure"));
    // The record is understood, not just passed over.
    scratch.set_param("boiler.zcos", "Valve", "gain", "7");
    assert!(scratch.refusal("check spec.trio logs").contains("boiler.zcos"));
}

#[test]
fn reports_of_version_1_merge() {
    let scratch = Scratch::with_copy_of("tests/frozen/1");
    let run = scratch.apolom("merge run-1.json run-2.json --format json").exits(0).json();
    assert_eq!(column(&run["cases"], "name"), ["recorded", "strict", "faulty"]);
    let mutation = scratch.apolom("merge mutate-1.json mutate-2.json --format json").exits(0).json();
    assert_eq!(column(&mutation["mutants"], "operator"), ["gain", "gain"]);
}
