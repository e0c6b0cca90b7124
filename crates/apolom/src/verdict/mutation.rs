//! The fates of mutants, and the score of a campaign.

use std::collections::BTreeSet;

use apolom_report::check::Verdict;
use apolom_report::mutate::{Fate, MutantResult, MutantSummary, MutationReport};

/// What one case shows of a mutant.
pub struct MutantRun {
    /// The mutant's logs differ from those of the unmutated model.
    pub has_effect: bool,
    pub changed_signals: Vec<String>,
    /// The requirements that fail on the mutant's logs, and `baseline` if they depart from it. `Err` says why the run
    /// is invalid.
    pub killers: Result<Vec<String>, String>,
}

pub fn of_mutant(mutant: MutantSummary, runs: Vec<MutantRun>) -> MutantResult {
    let has_effect = runs.iter().any(|run| run.has_effect);
    // A mutant is invalid only if all its runs are. Otherwise adding a case in which a survivor crashes would raise the
    // score.
    let has_valid_run = runs.iter().any(|run| run.killers.is_ok());
    let changed_signals = BTreeSet::from_iter(runs.iter().flat_map(|run| run.changed_signals.clone()));
    let mut killed_by = BTreeSet::new();
    let mut reason = None;
    for run in runs {
        match run.killers {
            Ok(killers) => killed_by.extend(killers),
            Err(cause) if !has_valid_run && reason.is_none() => reason = Some(cause),
            Err(_) => {}
        }
    }
    let outcome = if !killed_by.is_empty() {
        Fate::Killed
    } else if reason.is_some() {
        Fate::Invalid
    } else {
        Fate::Survived
    };
    MutantResult {
        mutant,
        outcome,
        killed_by: killed_by.into_iter().collect(),
        has_effect,
        changed_signals: changed_signals.into_iter().collect(),
        reason,
    }
}

/// Fills in the score, the verdict and `killed_nothing`. A single shard gets no score, and passes.
pub fn conclude_mutation(report: &mut MutationReport) {
    if report.shard.is_some() {
        report.verdict = Verdict::Pass;
        return;
    }
    let killed = report.count(Fate::Killed);
    let valid = killed + report.count(Fate::Survived) + report.unobserved.len();
    report.score = (valid > 0).then(|| killed as f64 / valid as f64);
    report.verdict = match report.score {
        None => Verdict::Inconclusive,
        Some(score) if report.min_score.is_some_and(|least| score < least) => Verdict::Fail,
        Some(_) => Verdict::Pass,
    };
    let has_killed = |id: &String| report.mutants.iter().any(|mutant| mutant.killed_by.contains(id));
    report.killed_nothing = report.requirements.iter().filter(|id| !has_killed(id)).cloned().collect();
}
