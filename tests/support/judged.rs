//! Judging small traces that can be checked by eye.

use serde_json::Value;

use super::Scratch;

/// `csv("time: 0 0.5; x: 1 2")`. Time is 0, 1, 2 and so on unless given, `_` is no sample, and `7*3` is 7 7 7.
pub fn csv(columns: &str) -> String {
    let cells = |cell: &str| {
        let (value, count) = cell.split_once('*').unwrap_or((cell, "1"));
        vec![if value == "_" { String::new() } else { value.to_owned() }; count.parse().unwrap()]
    };
    let column = |text: &str| {
        let (name, values) = text.split_once(": ").unwrap();
        [format!("\"{name}\"")].into_iter().chain(values.split_whitespace().flat_map(cells)).collect::<Vec<_>>()
    };
    let mut columns: Vec<_> = columns.split("; ").map(column).collect();
    let rows = columns[0].len();
    if columns[0][0] != "\"time\"" {
        columns.insert(0, ["time".into()].into_iter().chain((0..rows - 1).map(|row| row.to_string())).collect());
    }
    (0..rows)
        .map(|row| columns.iter().map(|column| column[row].as_str()).collect::<Vec<_>>().join(",") + "\n")
        .collect()
}

/// The first requirement of the report.
pub fn judge(spec: &str, columns: &str, flags: &str) -> Value {
    let scratch = Scratch::new();
    let run = scratch
        .write("s.trio", spec)
        .write("l.csv", csv(columns))
        .apolom(&format!("check s.trio l.csv --format json {flags}"));
    run.json()["requirements"][0].clone()
}

/// Intervals as `0, 4-8`.
pub fn ranges(intervals: &Value) -> String {
    let range = |range: &Value| {
        if range["first"] == range["last"] {
            range["first"].to_string()
        } else {
            format!("{}-{}", range["first"], range["last"])
        }
    };
    intervals.as_array().unwrap().iter().map(range).collect::<Vec<_>>().join(", ")
}

/// A rule at each instant: `1`, `0` or `?`.
pub fn waveform(rule: &str, columns: &str, flags: &str) -> String {
    let scratch = Scratch::new();
    scratch
        .write("s.trio", format!("requirement holds: {rule}\nrequirement fails: NOT ({rule})"))
        .write("l.csv", csv(columns));
    let report = scratch.apolom(&format!("check s.trio l.csv --format json {flags}")).json();
    let mut marks = vec!['?'; report["requirements"][0]["instants"].as_u64().unwrap() as usize];
    for (index, mark) in ['0', '1'].into_iter().enumerate() {
        for violation in report["requirements"][index]["violations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|violation| violation["kind"] == "non_critical")
        {
            marks[violation["first"].as_u64().unwrap() as usize..=violation["last"].as_u64().unwrap() as usize]
                .fill(mark);
        }
    }
    marks.into_iter().collect()
}
