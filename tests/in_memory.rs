//! A spec and signals that were never files get the verdicts of the same ones on disk.

use std::sync::Arc;

use apolom::commands::check::{self, Request};
use apolom::commands::{Judging, PLOT_BYTES};
use apolom::context::Context;
use apolom::run_logs::{Column, MemoryLog, MemoryTime, Sources};
use apolom_diag::{Result, Source};
use apolom_report::check::{CheckReport, Verdict};
use apolom_spec::Spec;

use crate::support::Scratch;

const SPEC: &str = "requirement slow: speed < 900
requirement brakes: mode == \"stop\" -> Exists(speed == 0, 0, 2s)
requirement level: v[2] > v[1]";
/// More than one block of rows.
const ROWS: usize = 40_000;

fn numbers(value_at: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..ROWS).map(value_at).collect()
}

fn check(spec: &str, log: MemoryLog, context: &Context) -> Result<CheckReport> {
    let request = Request {
        spec: Spec::parse(Source::new("s.trio", spec)),
        sources: Sources { in_memory: vec![log], ..Sources::default() },
        judging: Judging { plot_bytes: PLOT_BYTES, ..Judging::default() },
    };
    Ok(check::run(request, context)?.report)
}

fn one_column(values: Vec<f64>, time: Vec<f64>) -> MemoryLog {
    let columns = vec![("x".into(), Column::Numbers(Arc::new(values)))];
    MemoryLog { name: "bench".into(), time: MemoryTime::Seconds(Arc::new(time)), columns }
}

#[test]
fn columns_in_memory_are_judged_as_a_csv_file_is() {
    let time = numbers(|row| row as f64 / 4.0);
    let speed = numbers(|row| (row % 1000) as f64);
    let mode: Vec<String> = (0..ROWS).map(|row| if row % 1000 > 995 { "stop" } else { "go" }.into()).collect();
    let rows: String = (0..ROWS).map(|row| format!("{},{},{},1,2\n", time[row], speed[row], mode[row])).collect();
    let scratch = Scratch::new();
    scratch.write("s.trio", SPEC).write("l.csv", format!("time,speed,mode,v_1,v_2\n{rows}"));
    let from_files = scratch.apolom("check s.trio l.csv --format json").exits(1).json();

    let columns = vec![
        ("speed".into(), Column::Numbers(Arc::new(speed))),
        ("mode".into(), Column::of_texts(&mode)),
        ("v_1".into(), Column::Numbers(Arc::new(numbers(|_| 1.0)))),
        ("v_2".into(), Column::Numbers(Arc::new(numbers(|_| 2.0)))),
    ];
    let log = MemoryLog { name: "bench".into(), time: MemoryTime::Seconds(Arc::new(time)), columns };
    let report = check(SPEC, log, &Context::default()).unwrap();
    let verdicts: Vec<_> = report.requirements.iter().map(|requirement| requirement.verdict).collect();
    assert_eq!(verdicts, [Verdict::Fail, Verdict::Pass, Verdict::Pass]);
    assert_eq!(serde_json::to_value(&report.requirements).unwrap(), from_files["requirements"]);
    assert!(report.requirements[0].overview.is_some());
}

#[test]
fn errors_come_as_values_with_their_place() {
    let first_problem = |spec, log| check(spec, log, &Context::default()).err().unwrap().diagnostics()[0].clone();
    let typo = first_problem("\nrequirement r: xx < 1", one_column(vec![0.0], vec![0.0]));
    assert_eq!(typo.location(), Some(("s.trio", Some((2, 16)))));

    let ragged = first_problem("requirement r: x < 1", one_column(vec![0.0], vec![0.0, 1.0]));
    assert_eq!(ragged.message, "`x` has 1 sample, and the log 2");
    let backwards = first_problem("requirement r: x < 1", one_column(vec![0.0, 0.0], vec![1.0, 0.0]));
    assert!(backwards.message.starts_with("time runs backwards"), "{}", backwards.message);
}

#[test]
fn a_cancelled_check_gives_no_verdict() {
    let context = Context::default();
    context.cancellation.cancel();
    let error = check("requirement r: x < 1", one_column(vec![0.0], vec![0.0]), &context).err().unwrap();
    assert_eq!(error.diagnostics()[0].message, "interrupted");
}
