//! The Python module, as `.ci/run` installs it.

use crate::support::{Run, Scratch, python, repository, scilab, shared};

fn pytest(file: &str) {
    let Some(mut python) = python("apolom, asammdf, pandas, pyarrow, pytest, pyulog") else { return };
    let scratch = Scratch::new();
    python.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(repository("tests/python").join(file));
    Run::of(python.current_dir(scratch.path(""))).exits(0);
}

#[test]
fn arrays_and_tables_are_judged() {
    pytest("test_tables.py");
}

#[test]
fn logs_read_as_asammdf_pyulog_and_pyarrow_read_them() {
    if shared("corpus/bench-logs").is_some() {
        pytest("test_logs.py");
    }
}

#[test]
fn commands_run_and_can_be_interrupted() {
    pytest("test_commands.py");
}

#[test]
fn one_spec_judges_a_table_a_bench_log_and_a_simulation() {
    if scilab().is_some() {
        pytest("test_one_spec.py");
    }
}
