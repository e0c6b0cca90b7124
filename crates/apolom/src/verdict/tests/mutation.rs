use apolom_report::check::Verdict::{Fail, Inconclusive, Pass};
use apolom_report::mutate::{Fate, MutantResult, MutantSummary, MutationReport};

use super::fixtures::shard;
use crate::verdict::{MutantRun, conclude_mutation, of_mutant};

fn summary() -> MutantSummary {
    MutantSummary {
        id: "m".into(),
        operator: "gain".into(),
        block: "Gain".into(),
        description: String::new(),
        observed: true,
        file: None,
    }
}

fn caught_by(ids: &[&str]) -> MutantRun {
    MutantRun {
        has_effect: true,
        changed_signals: Vec::new(),
        killers: Ok(ids.iter().map(ToString::to_string).collect()),
    }
}

fn unchanged() -> MutantRun {
    MutantRun { has_effect: false, changed_signals: Vec::new(), killers: Ok(Vec::new()) }
}

fn crashed() -> MutantRun {
    MutantRun { has_effect: false, changed_signals: Vec::new(), killers: Err("it crashed".into()) }
}

fn mutant(runs: impl IntoIterator<Item = MutantRun>) -> MutantResult {
    of_mutant(summary(), runs.into_iter().collect())
}

/// With one mutant for each run.
fn campaign(runs: impl IntoIterator<Item = MutantRun>) -> MutationReport {
    MutationReport { mutants: runs.into_iter().map(|run| mutant([run])).collect(), ..MutationReport::default() }
}

fn concluded(mut report: MutationReport) -> MutationReport {
    conclude_mutation(&mut report);
    report
}

#[test]
fn one_case_is_enough_to_kill_a_mutant_and_each_killer_is_named_once() {
    let killed = mutant([unchanged(), crashed(), caught_by(&["roll"]), caught_by(&["baseline", "roll"])]);
    assert_eq!(killed.outcome, Fate::Killed);
    assert_eq!(killed.killed_by, ["baseline", "roll"]);
}

#[test]
fn a_survivor_says_whether_any_log_changed() {
    let with_effect = mutant([unchanged(), caught_by(&[])]);
    assert_eq!(with_effect.outcome, Fate::Survived);
    assert!(with_effect.has_effect);
    assert!(!mutant([unchanged()]).has_effect);
}

#[test]
fn a_mutant_is_invalid_only_if_it_runs_in_no_case() {
    let invalid = mutant([crashed(), crashed()]);
    assert_eq!(invalid.outcome, Fate::Invalid);
    assert_eq!(invalid.reason.as_deref(), Some("it crashed"));
    assert_eq!(mutant([crashed(), unchanged()]).outcome, Fate::Survived);
}

#[test]
fn the_score_leaves_out_the_invalid_and_counts_the_unobserved_as_not_killed() {
    let mut report = campaign([caught_by(&["roll"]), unchanged(), crashed()]);
    assert_eq!(concluded(report.clone()).score, Some(0.5));
    report.unobserved = vec![summary(), summary()];
    assert_eq!(concluded(report).score, Some(0.25));
}

#[test]
fn only_a_score_below_the_minimum_fails() {
    for (min_score, expected) in [(None, Pass), (Some(0.5), Pass), (Some(0.51), Fail)] {
        let report = MutationReport { min_score, ..campaign([caught_by(&["roll"]), unchanged()]) };
        assert_eq!(concluded(report).verdict, expected, "{min_score:?}");
    }
}

#[test]
fn a_campaign_without_a_valid_mutant_is_inconclusive() {
    let report = concluded(campaign([crashed()]));
    assert_eq!(report.score, None);
    assert_eq!(report.verdict, Inconclusive);
}

#[test]
fn the_requirements_that_killed_nothing_are_listed() {
    let requirements = vec!["pitch".into(), "roll".into()];
    let report = MutationReport { requirements, ..campaign([caught_by(&["roll"])]) };
    assert_eq!(concluded(report).killed_nothing, ["pitch"]);
}

#[test]
fn one_shard_has_no_score_to_fall_short() {
    let report = concluded(MutationReport { shard: Some(shard()), min_score: Some(1.0), ..campaign([unchanged()]) });
    assert_eq!(report.score, None);
    assert_eq!(report.verdict, Pass);
}
