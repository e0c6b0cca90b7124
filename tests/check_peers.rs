//! Verdicts and margins against published traces and against other monitors.

use crate::support::{Run, Scratch, python, repository, shared};

fn against_peers(arguments: &[&std::ffi::OsStr]) {
    let (Some(mut python), scratch) = (python("sentil, rtamt"), Scratch::new()) else { return };
    let command = python.arg(repository("tests/peers.py")).arg(env!("CARGO_BIN_EXE_apolom")).args(arguments);
    assert!(Run::of(command.current_dir(scratch.path(""))).exits(0).out.contains("agree"));
}

#[test]
fn random_formulas_agree_with_sentil_and_rtamt() {
    against_peers(&[]);
}

#[test]
fn recorded_results_of_breach_and_s_taliro() {
    if let Some(folder) = shared("corpus/traces/matlab-tools") {
        against_peers(&[folder.as_os_str()]);
    }
}

fn judge_file(trace: &std::path::Path, rule: &str, flags: &[&str]) -> serde_json::Value {
    let scratch = Scratch::new();
    let arguments =
        ["check", "s.trio", trace.to_str().unwrap(), "--format", "json", "--margin", "--max-violations", "99999"];
    scratch.write("s.trio", format!("requirement r: {rule}")).apolom_with(&[&arguments, flags].concat()).json()["requirements"][0].clone()
}

#[test]
fn simulink_runs_that_violate_the_arch_comp_rules() {
    let Some(folder) = shared("corpus/traces") else { return };
    let shift = |gear: u8| {
        let engaged = format!("abs(gear - {gear}) < 0.5");
        format!(
            "Lasts(NOT {engaged} AND Exists({engaged}, 1ms, 0.1s) -> Exists(Lasts({engaged}, 2.5s), 1ms, 0.1s), 30s)"
        )
    };
    for (file, rule, margin) in [
        ("arch/AT1.csv", "Lasts(speed < 120, 20s)", -0.022620000000003415),
        ("arch/AT2.csv", "Lasts(rpm < 4750, 10s)", -4.4012000000002445),
        ("arch/AT51.csv", &shift(1), -0.5),
        ("arch/AT53.csv", &shift(3), -0.5),
        ("arch/AT6a.csv", "Lasts(rpm < 3000, 30s) -> Lasts(speed < 35, 4s)", -0.9605809999999977),
        ("arch/CC2.csv", "Lasts(Exists(y5 - y4 >= 15, 0, 30s), 70s)", -5.0),
        (
            "arch/CC5.csv",
            "Lasts(Exists(Lasts(y2 - y1 >= 9, 5s) -> Lasting(y5 - y4 >= 9, 5s, 20s), 0, 8s), 72s)",
            -1.001059999999999,
        ),
        (
            "psy-taliro/trajectory.csv",
            "NOT (Lasts(240 <= x1 <= 250, 4s) AND Exists(240 <= x1 <= 240.1, 3.5s, 4s))",
            -0.0160623609618824,
        ),
    ] {
        let result = judge_file(&folder.join(file), &format!("AtStart() -> ({rule})"), &[]);
        assert!(
            result["verdict"] == "fail" && (result["margin"].as_f64().unwrap() - margin).abs() < 1e-12,
            "{file}: {result}"
        );
    }
}

#[test]
fn r2u2_traces() {
    let Some(folder) = shared("corpus/traces/r2u2") else { return };
    let rocket = |rule| judge_file(&folder.join("rocket.csv"), rule, &["--time", "none"]);
    let speed = rocket("vert_velocity < 536");
    assert_eq!([&speed["violated"], &speed["instants"], &speed["violations"][0]["first"]], [63, 1453, 5]);
    assert!((speed["margin"].as_f64().unwrap() + 707.23).abs() < 1e-9);
    let stages = rocket("0.5 < rocket_state < 1.5 -> Exists(1.5 < rocket_state < 2.5, 0, 140)");
    assert_eq!((&stages["verdict"], &stages["margin"]), (&"pass".into(), &0.5.into()));
    let future = ["Exists(a0, 0, 3)", "Exists(a1, 2, 4)", "Lasting(a1, 1, 2)", "Lasting(a0, 4, 7)"];
    let past = ["Exists(a0, -3, 0)", "Exists(a1, -4, -2)", "Lasting(a1, -2, -1)", "Lasting(a0, -7, -4)"];
    for (direction, rules) in [("future", future), ("past", past)] {
        let published = std::fs::read_to_string(folder.join(format!("long_trace.{direction}.expected"))).unwrap();
        for (number, rule) in rules.into_iter().enumerate() {
            let (mut expected, mut found) = (Vec::new(), vec![true; 10_000]);
            for (last, verdict) in
                published.lines().filter_map(|line| line.strip_prefix(&format!("{number}:"))?.split_once(','))
            {
                expected.resize(last.parse::<usize>().unwrap() + 1, verdict == "T");
            }
            for violation in judge_file(&folder.join("long_trace.csv"), rule, &[])["violations"].as_array().unwrap() {
                found[violation["first"].as_u64().unwrap() as usize..=violation["last"].as_u64().unwrap() as usize]
                    .fill(false);
            }
            // Near the ends a window leaves the trace, which R2U2 decides and we do not.
            assert!(found[7..9_990] == expected[7..9_990], "{rule}");
        }
    }
}
