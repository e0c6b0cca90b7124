//! The script for MATLAB, run by Octave with stand-ins for Simulink's functions. MATLAB itself has not run it.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Scratch, available, column, is_installed, repository};

fn boiler() -> Option<Scratch> {
    available("Octave", is_installed("octave-cli").then_some(()))?;
    let (scratch, stand_ins) = (Scratch::with_example("boiler"), repository("tests/simulink_stand_ins"));
    let matlab = format!(
        "#!/bin/sh\n[ \"$1\" = -batch ] && exec octave-cli --no-history --path '{}' --eval \"$2\"\n",
        stand_ins.display()
    );
    scratch.write("matlab", matlab).replace("boiler.mdl", "\"10\"", "\"critical\"");
    std::fs::set_permissions(scratch.path("matlab"), PermissionsExt::from_mode(0o755)).unwrap();
    scratch.apolom("instrument boiler.mdl --map mapping.toml -o copy.mdl").exits(0);
    Some(scratch)
}

#[test]
fn it_sets_the_stop_time_and_variables_and_records_the_end() {
    let Some(scratch) = boiler() else { return };
    let line = [
        "simulate",
        "copy.mdl",
        "--out",
        "it's ünusual",
        "--simulator",
        "./matlab",
        "--stop-time",
        "3",
        "--set",
        "critical=7",
        "--format",
        "json",
    ];
    let record = scratch.apolom_with(&line).exits(0).json();
    assert_eq!((&record["end_time"], column(&record["logs"], "path").len()), (&3.0.into(), 3));
    let level = &scratch.apolom_with(&["logs", "it's ünusual", "-s", "level", "--format", "json"]).json()["signals"][0];
    assert_eq!((&level["max"], &level["last_time"]), (&7.0.into(), &3.0.into()));
}

#[test]
fn errors_and_overwritten_variables_fail_the_run() {
    let Some(scratch) = boiler() else { return };
    for (value, said) in [("", "'critical' undefined"), ("--set critical=-1", "gave critical another value")] {
        assert!(
            scratch
                .apolom(&format!("simulate copy.mdl --out logs --simulator ./matlab {value}"))
                .exits(4)
                .err
                .contains(said)
        );
    }
}

#[test]
fn a_script_that_is_run_later_vouches_for_its_logs() {
    let Some(scratch) = boiler() else { return };
    scratch.apolom("simulate copy.mdl --out logs --script-only --set critical=7").exits(0);
    assert!(scratch.refusal("check spec.trio logs").contains("has not run to its end"));
    crate::support::Run::of(&mut scratch.command("sh", &["-c", "cd logs && ../matlab -batch apolom_simulate"]))
        .exits(0);
    scratch.apolom("check spec.trio logs --only limit").exits(0);
}

#[test]
fn verify_compares_the_root_outputs() {
    let Some(scratch) = boiler() else { return };
    let report = scratch
        .apolom("verify boiler.mdl copy.mdl --simulate --simulator ./matlab --set critical=7 --format json")
        .exits(0)
        .json();
    assert_eq!(column(&report["comparison"]["signals"], "name"), ["own_outputs_1"]);
}

#[test]
fn a_variable_that_a_data_dictionary_hides_fails_the_run() {
    let Some(scratch) = boiler() else { return };
    let line = ["simulate", "copy.mdl", "--out", "logs", "--simulator", "./matlab", "--var", "critical=7"];
    let run = crate::support::Run::of(scratch.command(env!("CARGO_BIN_EXE_apolom"), &line).env("DICTIONARY", "3"));
    assert!(run.exits(4).err.contains("data dictionary"));
}
