//! The matrix from a list of system requirements to rules and cases.

use crate::support::judged::csv;
use crate::support::{Scratch, column, shared, table};

const WAIVER: &str = "[[waiver]]\nrequirement = 'lower'\ncase = 'gust'\nreason = 'Known'\nexpires = 2999-01-01";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("s.trio", "/// traces: S-1, S-2\nrequirement low: x < 5\n/// traces: S-2\nrequirement lower: x < 2\n")
        .write("list.csv", "ID,Text\nS-1,Stays low\nS-2,Stays lower\nS-3,Never tested\n")
        .write("calm.csv", csv("x: 0 1 0"))
        .write("gust.csv", csv("x: 0 3 0"))
        .write(
            "apolom.toml",
            "specs = 's.trio'\n[[case]]\nname = 'calm'\nlogs = 'calm.csv'\n[[case]]\nname = 'gust'\nlogs = 'gust.csv'",
        );
    scratch
}

#[test]
fn an_id_has_the_worst_verdict_of_its_rules_and_cases() {
    let scratch = project();
    for command in ["check s.trio gust.csv", "run"] {
        let report = scratch.apolom(&format!("{command} --requirements list.csv --format=json")).exits(1).json();
        assert_eq!(column(&report["traceability"], "id"), ["S-1", "S-2", "S-3"]);
        assert_eq!(column(&report["traceability"], "verdict"), ["pass", "fail", "uncovered"]);
        assert_eq!(column(&report["traceability"][1]["rules"], "id"), ["low", "lower"]);
    }
}

#[test]
fn strict_does_not_pass_an_uncovered_id() {
    let scratch = project();
    scratch.write("apolom.toml", "specs = 's.trio'\n[[case]]\nname = 'calm'\nlogs = 'calm.csv'");
    for command in ["check s.trio calm.csv", "run"] {
        scratch.apolom(&format!("{command} --requirements list.csv")).exits(0);
        scratch.apolom(&format!("{command} --strict")).exits(0);
        scratch.apolom(&format!("{command} --requirements list.csv --strict --junit j.xml")).exits(3);
        assert!(scratch.text("j.xml").contains("no rule traces it"), "{command}");
    }
}

#[test]
fn nothing_that_was_left_out_vouches_for_an_id() {
    let scratch = project();
    scratch.replace("apolom.toml", "specs = 's.trio'", &format!("specs = 's.trio'\n{WAIVER}"));
    for line in [
        "check s.trio gust.csv --only low",
        "check s.trio gust.csv --max-instants 1",
        "run --case calm",
        "run --case gust",
    ] {
        let report = scratch.apolom(&format!("{line} --requirements list.csv --format=json")).json();
        assert_eq!(report["traceability"][1]["verdict"], "inconclusive", "{line}");
    }
}

#[test]
fn merged_shards_give_the_whole_runs_matrix() {
    let scratch = project();
    for index in [1, 2] {
        let shard = scratch.apolom(&format!("run --shard {index}/2 --requirements list.csv --format=json")).json();
        scratch.write(&format!("{index}.json"), shard.to_string());
    }
    let whole = scratch.apolom("run --requirements list.csv --format=json").json();
    assert_eq!(
        scratch.apolom("merge 1.json 2.json --format=json").exits(1).json()["traceability"],
        whole["traceability"]
    );
}

#[test]
fn an_id_that_the_list_lacks_is_an_error() {
    let scratch = project();
    scratch.replace("s.trio", "S-1", "S-11");
    for command in ["check s.trio calm.csv", "run"] {
        let message = scratch.refusal(&format!("{command} --requirements list.csv"));
        assert!(message.contains("S-11") && message.contains("s.trio"), "{message}");
    }
}

#[test]
fn lists_of_real_tools_give_their_ids() {
    let (Some(folder), scratch) = (shared("corpus/reqif"), project()) else { return };
    let rows = table(&folder.join("MANIFEST.tsv"));
    assert_eq!(rows.len(), 6);
    for row in rows {
        scratch.write("s.trio", format!("/// traces: {}\nrequirement low: x < 5", row["first_id"]));
        let list = folder.join(&row["path"]);
        let arguments = ["check", "s.trio", "calm.csv", "--format=json", "--requirements", list.to_str().unwrap()];
        let report = scratch.apolom_with(&arguments).exits(0).json();
        let matrix = &report["traceability"];
        assert_eq!(column(matrix, "id").len().to_string(), row["requirements"], "{list:?}");
        assert_eq!((column(matrix, "id")[0], column(matrix, "verdict")[0]), (row["first_id"].as_str(), "pass"));
        assert!(column(matrix, "text").iter().all(|text| !text.is_empty()), "{list:?}");
    }
}
