//! Splitting a campaign for a scheduler, and `merge`, which joins the reports again.

use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document, digest};
use apolom_report::Shard;
use apolom_report::mutate::MutationReport;
use apolom_report::run::RunReport;

use super::files::{digest_of, folder_of};
use super::manifest::read_stored;
use super::project::Project;
use super::run::Request;
use super::simulate::inputs::files_read;
use crate::verdict::{self, Policy};

/// Shard `index` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl std::str::FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let share = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        share.filter(|share| (1..=share.count).contains(&share.index)).ok_or("expected I/N, with I from 1 to N")
    }
}

/// Shards take turns, so that each gets its part of the slow and the quick.
pub(crate) fn take<T>(items: Vec<T>, share: Option<Share>) -> Vec<T> {
    let Share { index, count } = share.unwrap_or(Share { index: 1, count: 1 });
    items.into_iter().skip(index - 1).step_by(count).collect()
}

impl Share {
    pub(crate) fn identify(self, project: &Project, request: &Request, items: &[String]) -> Result<Shard> {
        let imports = project
            .cases
            .iter()
            .map(|case| apolom_spec::Spec::read(&project.specs(case)))
            .collect::<Result<Vec<_>>>()?;
        let (files, judging) = (files_judged(project, !request.updates_baselines)?, &request.judging);
        let mut facts: Vec<_> = files.iter().map(|path| digest_of(path)).collect::<Result<_>>()?;
        facts.extend(imports.iter().flat_map(|spec| &spec.sources).map(|source| digest(source.text().as_bytes())));
        let Policy { fail_on, is_strict, requires_decided, .. } = &judging.policy;
        let options =
            (&judging.spec.settings, &judging.spec.only, fail_on, is_strict, requires_decided, judging.most_violations);
        let campaign = digest(format!("{} {facts:?} {options:?} {items:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        Ok(Shard { index: self.index, count: self.count, items: items.len(), campaign })
    }
}

/// Every file that a verdict can depend on, apart from what specs import.
fn files_judged(project: &Project, with_baselines: bool) -> Result<Vec<PathBuf>> {
    let baselines = project.cases.iter().filter_map(|case| project.baseline(case)).filter(|_| with_baselines);
    let mut files = Vec::new();
    for path in project.sources().into_iter().chain(baselines) {
        files.extend(if path.is_dir() { apolom_logs::files_in(&path)? } else { vec![path] });
    }
    if let Some(model) = project.model().ok().filter(|model| model.is_file()) {
        let variables = project.cases.iter().flat_map(|case| project.setup(case).variables.into_values());
        files.extend(files_read(Document::open(&model, Detail::Everything)?.tree(), folder_of(&model), variables));
    }
    files.retain(|path| path.is_file());
    Ok(files)
}

pub enum Merged {
    Run(RunReport),
    Mutation(MutationReport),
}

/// Each part has its file, its shard and its items.
fn interleaved<T>(mut parts: Vec<(&PathBuf, Option<Shard>, Vec<T>)>) -> Result<Vec<T>> {
    let refuse =
        |path: &PathBuf, cause: String, cure: &str| Diagnostic::error(cause).in_file(path.display()).help(cure).into();
    parts.sort_by_key(|part| part.1.as_ref().map(|shard| shard.index));
    let Some(first) = parts[0].1.clone() else {
        return refuse(parts[0].0, "this report is no shard".into(), "merge the JSON of runs with --shard");
    };
    if let Some((path, ..)) = parts
        .iter()
        .find(|part| part.1.as_ref().is_some_and(|own| Shard { index: first.index, ..own.clone() } != first))
    {
        return refuse(
            path,
            format!("this shard is of another campaign than {}", parts[0].0.display()),
            "run every shard with the same files, options and count",
        );
    }
    for index in 1..=first.count.max(parts.len()) {
        match parts
            .get(index - 1)
            .map(|(path, shard, items)| (path, shard.as_ref().map_or(0, |own| own.index), items.len()))
        {
            Some((path, own, _)) if own < index || own > first.count => {
                return refuse(path, format!("shard {own} is given twice"), "name each report once");
            }
            Some((_, own, items)) if own == index && items == (index - 1..first.items).step_by(first.count).len() => {}
            _ => {
                return refuse(
                    parts[0].0,
                    format!("shard {index} of {} is missing or incomplete", first.count),
                    "run it, and name its report too",
                );
            }
        }
    }
    let mut parts: Vec<_> = parts.into_iter().map(|part| part.2.into_iter()).collect();
    Ok((0..first.items).filter_map(|item| parts[item % first.count].next()).collect())
}

pub fn merge(paths: &[PathBuf]) -> Result<Merged> {
    fn read_all<T: serde::de::DeserializeOwned>(paths: &[PathBuf], what: &str) -> Result<Vec<T>> {
        paths.iter().map(|path| read_stored(path, what, "name the JSON reports of one campaign's shards")).collect()
    }
    if read_all::<serde_json::Value>(&paths[..1], "a report")?[0].get("mutants").is_some() {
        let mut reports = read_all::<MutationReport>(paths, "a report of `mutate`")?;
        let mutants = interleaved(
            paths
                .iter()
                .zip(&mut reports)
                .map(|(path, own)| (path, own.shard.take(), std::mem::take(&mut own.mutants)))
                .collect(),
        )?;
        let mut report = MutationReport { mutants, ..reports.remove(0) };
        verdict::conclude_mutation(&mut report);
        return Ok(Merged::Mutation(report));
    }
    let mut reports = read_all::<RunReport>(paths, "a report of `run`")?;
    let cases = interleaved(
        paths
            .iter()
            .zip(&mut reports)
            .map(|(path, own)| (path, own.shard.take(), std::mem::take(&mut own.cases)))
            .collect(),
    )?;
    let mut report = RunReport { cases, ..reports.remove(0) };
    verdict::conclude_run(&mut report);
    Ok(Merged::Run(report))
}
