//! Logs that are judged while they are written.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::{Scratch, scilab, shared};

const SPEC: &str = "requirement now: x < 3
requirement soon: x == 2 -> Exists(y == 0, 1, 3)
requirement past: Since(x > 0, y == 1, 0, 2s)
requirement ever: y == 3 -> SomF(x == 3)
requirement frozen: h = x AND Lasts(abs(y - h) < 3, 2)";

fn start(scratch: &Scratch, line: &str) -> Child {
    let mut command = scratch.command(env!("CARGO_BIN_EXE_apolom"), &line.split(' ').collect::<Vec<_>>());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn as_csv(rows: &[(u8, u8)]) -> Vec<u8> {
    let rows: String =
        rows.iter().enumerate().map(|(at, (x, y))| format!("{},{x}.0,{y}\r\n", at as f64 / 4.0)).collect();
    format!("\u{feff}time,x,y\r\n{rows}").into()
}

fn as_v4(rows: &[(u8, u8)], columns: usize) -> Vec<u8> {
    let header = [0, 3, columns as u32, 0, 2].into_iter().flat_map(u32::to_le_bytes).chain(*b"v\0");
    header
        .chain(
            rows.iter()
                .enumerate()
                .flat_map(|(at, &(x, y))| [at as f64 / 4.0, x.into(), y.into()])
                .flat_map(f64::to_le_bytes),
        )
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_log_cut_at_any_bytes_ends_with_the_same_report(rows in prop::collection::vec((0..4u8, 0..4u8), 4..150), cuts in prop::collection::vec(any::<Index>(), 1..8), way in 0..4) {
        let scratch = Scratch::new();
        let (name, whole) = if way < 2 { ("l.csv", as_csv(&rows)) } else { ("l.mat", as_v4(&rows, rows.len())) };
        scratch.write("s.trio", if way < 2 { SPEC.into() } else { format!("let x = v[1]\nlet y = v[2]\n{SPEC}") });
        let bytes = if way == 3 { as_v4(&rows, 0) } else { whole.clone() };
        let mut child = start(&scratch, &format!("check s.trio {} --follow --format json", ["-", "l.csv --idle-timeout 1.5", name, name][way as usize]));
        let mut sink: Box<dyn Write> = if way == 0 { Box::new(child.stdin.take().unwrap()) } else { Box::new(std::fs::File::create(scratch.path(name)).unwrap()) };
        let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(bytes.len())).chain([0, bytes.len()]).collect();
        ends.sort();
        for piece in ends.windows(2) {
            sink.write_all(&bytes[piece[0]..piece[1]]).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
        drop(sink);
        std::fs::File::options().write(true).create(true).truncate(false).open(scratch.path(name)).unwrap().write_all(&whole).unwrap();
        let output = child.wait_with_output().unwrap();
        let mut events: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        let (last, expected) = (events.pop().unwrap(), scratch.apolom(&format!("check s.trio {name} --format json")));
        prop_assert_eq!((output.status.code(), &last["requirements"]), (Some(expected.code), &expected.json()["requirements"]));
        for requirement in last["requirements"].as_array().unwrap() {
            let range = |violation: &Value| violation["first"].as_u64().unwrap()..=violation["last"].as_u64().unwrap();
            let told: Vec<_> = events.iter().filter(|event| event["id"] == requirement["id"]).map(range).collect();
            let real: Vec<_> = requirement["violations"].as_array().unwrap().iter().map(range).collect();
            let lies_in = |inner: &std::ops::RangeInclusive<u64>, outer: &std::ops::RangeInclusive<u64>| outer.contains(inner.start()) && outer.contains(inner.end());
            prop_assert!(told.iter().all(|told| real.iter().any(|real| lies_in(told, real))), "{told:?} {real:?}");
            prop_assert!(real.iter().all(|real| told.iter().any(|told| lies_in(told, real))), "{told:?} {real:?}");
        }
    }
}

#[test]
fn a_violation_is_told_before_the_next_row_comes() {
    for (log, first_rows) in [
        ("-", b"time,v\n0,1\n1,3\n".to_vec()),
        ("l.csv", b"\xef\xbb\xbftime,v\n0,1\n1,3\n2,".to_vec()),
        ("l.mat", as_v4(&[(1, 1), (3, 3)], 0)),
    ] {
        let scratch = Scratch::new();
        scratch.write("s.trio", "requirement low: v < 2").write(log, &first_rows);
        let mut child = start(&scratch, &format!("check s.trio {log} --follow"));
        child.stdin.as_ref().unwrap().write_all(&first_rows).unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.starts_with("violated low: non_critical from instant 1"), "{line}");
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}

#[test]
fn a_log_that_stops_unfinished_never_passes() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement low: v < 9").write("l.mat", as_v4(&[(1, 1), (3, 3)], 0));
    assert!(scratch.refusal("check s.trio l.mat --follow --idle-timeout 0.1").contains("unfinished"));
}

#[test]
fn v73_cannot_be_followed() {
    let (Some(corpus), scratch) = (shared("corpus/mat"), Scratch::new()) else { return };
    let logs = apolom_logs::files_in(&corpus).unwrap();
    let bytes =
        logs.iter().map(|log| std::fs::read(log).unwrap()).find(|bytes| bytes.starts_with(b"MATLAB 7.3")).unwrap();
    assert!(
        scratch
            .write("s.trio", SPEC)
            .write("l.mat", bytes)
            .refusal("check s.trio l.mat --follow")
            .contains("v7.3 log cannot be followed")
    );
}

#[test]
fn fail_fast_stops_a_real_simulation() {
    let (Some(_), scratch) = (scilab(), Scratch::with_example("lorenz")) else { return };
    scratch.replace("apolom.toml", "stop_time = 1\n", "stop_time = 1e6\nvariables = { sigma = 11 }\n");
    let report = scratch.apolom("run --fail-fast --timeout 200 --format json").exits(1).json();
    let [stopped, whole] = [0, 1].map(|case| &report["cases"][case]);
    assert_eq!(
        [&stopped["simulation"]["status"], &stopped["check"]["requirements"][0]["verdict"], &whole["verdict"]],
        ["stopped", "fail", "pass"]
    );
    assert!(scratch.refusal("check spec.trio build/cases/chaotic").contains("partial"));
}

#[test]
fn a_violation_is_not_forgotten_when_the_log_is_rewritten() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement low: v < 2").write("l.csv", "time,v\n0,1\n1,3\n");
    let mut child = start(&scratch, "check s.trio l.csv --follow --idle-timeout 3");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("violated"));
    scratch.write("l.csv", "time,v\n0,1\n");
    assert_eq!(child.wait().unwrap().code(), Some(2));
}
