//! Real simulators that stay alive from one trial to the next.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Scratch, available, is_installed, repository, scilab};

/// Writes `./simulator`, which notes each of its starts and then runs `command`.
fn count_starts(scratch: &Scratch, command: &str) {
    let script = format!("#!/bin/sh\necho start >> '{}'\nexec {command}\n", scratch.path("starts").display());
    let path = scratch.write("simulator", script).path("simulator");
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn cases(variable: &str, values: &[i32]) -> String {
    let case = |(index, value)| format!("[[case]]\nname = 'c{index}'\nvariables.{variable} = {value}\n");
    values.iter().enumerate().map(case).collect()
}

fn statuses(report: &Value) -> Vec<&str> {
    report["cases"].as_array().unwrap().iter().map(|case| case["simulation"]["status"].as_str().unwrap()).collect()
}

#[test]
fn a_crash_or_a_time_out_in_scilab_costs_one_case() {
    let Some(_) = scilab() else { return };
    let context = "heat = 2, if heat == 3 then exit(9); end, while heat == 5, sleep(100); end";
    let scratch = crate::projects::boiler(context, &cases("heat", &[2, 3, 4, 5, 40, 1]));
    count_starts(&scratch, "scilab-adv-cli \"$@\"");
    let report = scratch.apolom("run -j 1 --simulator ./simulator --timeout 25 --format json").exits(4).json();
    assert_eq!(statuses(&report), ["finished", "failed", "finished", "timed_out", "finished", "finished"]);
    assert_eq!(crate::support::column(&report["cases"], "verdict")[4..], ["fail", "pass"]);
    // Scilab now and then has to be started twice.
    assert!((3..6).contains(&scratch.text("starts").lines().count()));
    let mut left = scratch.path("build").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!left.any(|name| name.to_string_lossy().starts_with(".apolom_worker")));
}

/// Octave runs the script, with stand-ins for Simulink's functions. MATLAB itself has not run it.
#[test]
fn the_matlab_script_takes_one_case_after_another() {
    let Some(_) = available("Octave", is_installed("octave-cli").then_some(())) else { return };
    let scratch = Scratch::with_example("boiler");
    let stand_ins = repository("tests/simulink_stand_ins");
    count_starts(&scratch, &format!("octave-cli --no-history --path '{}' --eval \"$2\"", stand_ins.display()));
    scratch.replace("boiler.mdl", "\"10\"", "\"critical\"").write("s.trio", "requirement r: level < 8");
    scratch.replace("boiler.mdl", "  Version ", "  InitFcn \"assert(critical > 0)\"\n  Version ");
    scratch.write("apolom.toml", format!("model = 'boiler.mdl'\nspecs = 's.trio'\n{}", cases("critical", &[7, -1, 9])));
    let report = scratch.apolom("run -j 1 --simulator ./simulator --format json").exits(4).json();
    assert_eq!(statuses(&report), ["finished", "failed", "finished"]);
    assert_eq!(crate::support::column(&report["cases"], "verdict"), ["pass", "inconclusive", "fail"]);
    assert_eq!(scratch.text("starts"), "start\n");
}

#[test]
fn what_one_case_leaves_in_scilab_does_not_reach_the_next() {
    let Some(_) = scilab() else { return };
    let context = "heat = 2, if heat == 3 then setenv('COOL', '1'); end, if heat == 4 then mputl('', TMPDIR + '/cool'); end, \
                   cool = getenv('COOL', '') == '1' | isfile(TMPDIR + '/cool'), if cool then error('left over'); end";
    let scratch = crate::projects::boiler(context, &cases("heat", &[3, 2, 4, 2]));
    let report = scratch.apolom("run -j 1 --format json").exits(4).json();
    assert_eq!(statuses(&report), ["failed", "finished", "failed", "finished"]);
}

/// Each case's folder with a digest of its logs.
fn logs_of_cases(scratch: &Scratch, line: &str) -> Vec<(String, Value)> {
    let report = scratch.apolom(&format!("run --force -j 1 --format json {line}")).json();
    let logs = |case: &Value| {
        assert_eq!(case["simulation"]["status"], "finished", "{case}");
        (case["name"].as_str().unwrap().to_owned(), case["simulation"]["logs"].clone())
    };
    let mut cases: Vec<_> = report["cases"].as_array().unwrap().iter().map(logs).collect();
    cases.sort_by(|left, right| left.0.cmp(&right.0));
    cases
}

/// A project with a set-up never reuses a compiled diagram, so it gives the logs that each case must have.
#[test]
fn a_compiled_diagram_carries_nothing_from_one_case_to_the_next() {
    let Some(_) = scilab() else { return };
    let cases = [
        "name = 'a'",
        "name = 'b'\nvariables = { rho = 0.5, x0 = -3 }",
        "name = 'c'\nvariables.dt = 0.002\nstop_time = 0.3",
        "name = 'd'\nstimuli.x = { points = [[0, 1], [0.1, 4]] }",
        "name = 'e'\nstimuli.x = { points = [[0, 2], [0.05, 3], [0.15, -1]] }\nvariables.rho = 3",
        "name = 'f'\nstimuli.x = { points = [[0, 7], [0.02, 1]] }",
        "name = 'g'\nvariables.x0 = 2",
    ];
    let scratch = Scratch::with_example("lorenz");
    scratch.write("s.trio", "requirement r: x + y + z < 1000").write("nothing.sce", "");
    let logs_in_order = |top: &str, order: [usize; 7]| {
        let cases: String = order.iter().map(|&index| format!("[[case]]\n{}\n", cases[index])).collect();
        scratch
            .write("apolom.toml", format!("model = 'lorenz.zcos'\nspecs = 's.trio'\nstop_time = 0.2\n{top}\n{cases}"));
        logs_of_cases(&scratch, "")
    };
    let expected = logs_in_order("setup = 'nothing.sce'", [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(expected[0].1, expected[6].1);
    assert!(expected[..6].windows(2).all(|pair| pair[0].1 != pair[1].1));
    assert_eq!(logs_in_order("", [0, 1, 2, 6, 3, 4, 5]), expected);
    assert_eq!(logs_in_order("", [4, 5, 3, 2, 1, 6, 0]), expected);
}

#[test]
fn mutants_fare_alike_whether_or_not_the_compiled_diagram_is_reused() {
    let Some(_) = scilab() else { return };
    let scratch = Scratch::with_example("lorenz");
    let fates = |top: &str| {
        scratch.write("apolom.toml", format!("model = 'lorenz.zcos'\nspecs = 'spec.trio'\nstop_time = 0.05\n{top}"));
        scratch.write("nothing.sce", "").write("spec.trio", "requirement r: x < 2.2 AND y < 3.7 AND z > 0.95");
        scratch.apolom("mutate --force -j 1 --format json").exits(0).json()["mutants"].take()
    };
    assert_eq!(fates(""), fates("setup = 'nothing.sce'"));
}
