//! Runs that break their requirements in ways that are easy to miss.

use crate::support::{Scratch, repository, scilab, table};

#[test]
fn each_listed_case_has_its_exit_code_and_says_why() {
    let mut wrong = Vec::new();
    for case in table(&repository("tests/false_passes/CASES.tsv")) {
        let run = Scratch::with_copy_of(&format!("tests/false_passes/{}", case["folder"])).apolom(&case["command"]);
        let said = run.out + &run.err;
        if run.code.to_string() != case["exits"] || !said.contains(&case["prints"]) {
            wrong.push(format!("{}: {} exits {}\n{said}", case["folder"], case["command"], run.code));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_pass_is_not_reused_after_a_file_with_a_computed_name_has_changed() {
    let Some(_) = scilab() else { return };
    for project in ["pwd", "variable"] {
        let scratch = Scratch::with_copy_of(&format!("tests/false_passes/stale-input/{project}"));
        scratch.apolom("run").exits(0);
        scratch.replace(scratch.text("edit").trim(), "2", "9").apolom("run").exits(1);
    }
}
