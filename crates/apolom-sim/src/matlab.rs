//! The script that MATLAB runs. MATLAB itself has not run it: see `docs/running.md`.

use crate::value::quoted;
use crate::{Job, Simulator::Matlab};

const DRIVER: &str = include_str!("simulate.m");

pub fn script(jobs: &[&Job]) -> String {
    let call = |job: &&Job| {
        let paths = [&job.model, &job.home, &job.logs].map(|path| quoted(&path.to_string_lossy(), Matlab)).join(", ");
        let stop_time = job.stop_time.map(|time| format!("{time:?}")).unwrap_or_default();
        let variables: Vec<_> = job
            .variables
            .iter()
            .map(|(name, value)| format!("{}, {}", quoted(name, Matlab), value.literal(Matlab)))
            .collect();
        format!("simulate({paths}, '{stop_time}', {}, {{{}}});\n", job.records_outputs, variables.join("; "))
    };
    format!(
        "function apolom_simulate\n% Written by Apolom. In its folder, run: matlab -batch apolom_simulate\n{}end\n\n{DRIVER}",
        jobs.iter().map(call).collect::<String>()
    )
}
