//! The script that Scilab runs.

use crate::context::context_of;
use crate::value::quoted;
use crate::{Job, Simulator::Scilab};

const DRIVER: &str = include_str!("driver.sci");

pub fn script(jobs: &[&Job]) -> String {
    let column = |code: &str| code.lines().map(|line| quoted(line, Scilab)).collect::<Vec<_>>().join(";\n  ");
    let call = |job: &&Job| {
        let paths = [&job.model, &job.home, &job.logs].map(|path| quoted(&path.to_string_lossy(), Scilab)).join(", ");
        let stop_time = job.stop_time.map_or("[]".into(), |time| format!("{time:?}"));
        let context = if job.variables.is_empty() { String::new() } else { column(&context_of(job)) };
        let records = if job.records_outputs { "%t" } else { "%f" };
        format!("apolom_simulate({paths}, {stop_time}, {records}, [{}], [{context}]);\n", column(&job.support_code))
    };
    format!("{DRIVER}\n{}", jobs.iter().map(call).collect::<String>())
}
