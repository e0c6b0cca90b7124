//! `merge`: the reports of a campaign's shards, joined into the one that a single run would give.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_report::Shard;
use apolom_report::mutate::MutationReport;
use apolom_report::run::RunReport;
use apolom_report::search::{Incident, SearchReport};
use serde::de::DeserializeOwned;

use crate::store::json;
use crate::verdict;

pub enum Merged {
    Run(RunReport),
    Mutation(MutationReport),
    Search(SearchReport),
}

/// What one shard's report adds to the whole: its cases, mutants or targets.
struct Part<'a, T> {
    path: &'a Path,
    shard: Shard,
    items: Vec<T>,
}

pub fn run(paths: &[PathBuf]) -> Result<Merged> {
    let first: serde_json::Value = read(&paths[0], "a report")?;
    if first.get("mutants").is_some() {
        merge_mutations(paths).map(Merged::Mutation)
    } else if first.get("targets").is_some() {
        merge_searches(paths).map(Merged::Search)
    } else {
        merge_runs(paths).map(Merged::Run)
    }
}

fn merge_runs(paths: &[PathBuf]) -> Result<RunReport> {
    let mut reports: Vec<RunReport> = read_all(paths, "a report of `run`")?;
    let mut parts = Vec::new();
    for (path, report) in paths.iter().zip(&mut reports) {
        parts.push(Part::new(path, report.shard.take(), std::mem::take(&mut report.cases))?);
    }
    // A shard that has simulated nothing knows less of where its results came from.
    reports.sort_by_key(|report| report.origin.simulator.is_none());
    let mut report = RunReport { cases: join(parts)?, ..reports.remove(0) };
    report.left_out.other_shards.clear();
    verdict::conclude_run(&mut report);
    Ok(report)
}

fn merge_mutations(paths: &[PathBuf]) -> Result<MutationReport> {
    let mut reports: Vec<MutationReport> = read_all(paths, "a report of `mutate`")?;
    let mut parts = Vec::new();
    for (path, report) in paths.iter().zip(&mut reports) {
        parts.push(Part::new(path, report.shard.take(), std::mem::take(&mut report.mutants))?);
    }
    let mut report = MutationReport { mutants: join(parts)?, ..reports.remove(0) };
    report.left_out.other_shards.clear();
    verdict::conclude_mutation(&mut report);
    Ok(report)
}

fn merge_searches(paths: &[PathBuf]) -> Result<SearchReport> {
    let mut reports: Vec<SearchReport> = read_all(paths, "a report of `search`")?;
    let mut parts = Vec::new();
    for (path, report) in paths.iter().zip(&mut reports) {
        parts.push(Part::new(path, report.shard.take(), std::mem::take(&mut report.targets))?);
    }
    let mut merged = SearchReport { targets: join(parts)?, ..reports.remove(0) };
    merged.left_out.other_shards.clear();
    for report in reports {
        merged.simulations += report.simulations;
        merged.failed_simulations += report.failed_simulations;
        for (all, more) in [(&mut merged.failures, report.failures), (&mut merged.violations, report.violations)] {
            let is_new = |incident: &Incident| all.iter().all(|earlier| earlier.what != incident.what);
            all.extend(Vec::from_iter(more.into_iter().filter(is_new)));
        }
    }
    Ok(merged)
}

fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    json::read(path, what, "name the JSON reports of one campaign's shards")
}

fn read_all<T: DeserializeOwned>(paths: &[PathBuf], what: &str) -> Result<Vec<T>> {
    paths.iter().map(|path| read(path, what)).collect()
}

impl<'a, T> Part<'a, T> {
    fn new(path: &'a Path, shard: Option<Shard>, items: Vec<T>) -> Result<Self> {
        match shard {
            Some(shard) => Ok(Self { path, shard, items }),
            None => Diagnostic::error("this report is no shard")
                .in_file(path.display())
                .help("merge the JSON of runs with --shard")
                .into(),
        }
    }

    fn refusal(&self, cause: String) -> Diagnostic {
        Diagnostic::error(cause).in_file(self.path.display())
    }
}

/// The items in the order that they had before they were dealt out.
fn join<T>(mut parts: Vec<Part<T>>) -> Result<Vec<T>> {
    parts.sort_by_key(|part| part.shard.index);
    check_one_campaign(&parts)?;
    check_each_shard_once(&parts)?;
    let Shard { count, items, .. } = parts[0].shard;
    let mut items_by_shard: Vec<_> = parts.into_iter().map(|part| part.items.into_iter()).collect();
    Ok((0..items).filter_map(|item| items_by_shard[item % count].next()).collect())
}

fn check_one_campaign<T>(parts: &[Part<T>]) -> Result<()> {
    let first = &parts[0];
    for part in parts {
        let same_but_for_index = Shard { index: first.shard.index, ..part.shard.clone() } == first.shard;
        if !same_but_for_index {
            return part
                .refusal(format!("this shard is of another campaign than {}", first.path.display()))
                .help("run every shard with the same files, options and count")
                .into();
        }
    }
    Ok(())
}

/// Refuses a shard that is missing, incomplete or given twice. `parts` must be sorted by their shard's index.
fn check_each_shard_once<T>(parts: &[Part<T>]) -> Result<()> {
    let Shard { count, items, .. } = parts[0].shard;
    for index in 1..=count.max(parts.len()) {
        let part = parts.get(index - 1);
        if let Some(part) = part
            && (part.shard.index < index || part.shard.index > count)
        {
            let cause = format!("shard {} is given twice", part.shard.index);
            return part.refusal(cause).help("name each report once").into();
        }
        let has_its_share = |part: &Part<T>| part.items.len() == (index - 1..items).step_by(count).len();
        if !part.is_some_and(|part| part.shard.index == index && has_its_share(part)) {
            let cause = format!("shard {index} of {count} is missing or incomplete");
            return parts[0].refusal(cause).help("run it, and name its report too").into();
        }
    }
    Ok(())
}
