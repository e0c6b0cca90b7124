//! Outcomes as a report that stands on its own: it holds the texts of the rules as they were judged.

use apolom_diag::plural;
use apolom_oracle::{Interval, Kind, Outcome};
use apolom_report::check::{
    CheckReport, Cover, FailedRule, Nearby, Range, RequirementResult, RuleText, Verdict, Violation, ViolationKind,
};
use apolom_spec::{Program, Requirement, is_unknown};
use apolom_trace::Labels;

use super::Judging;
use crate::jobs::run_logs::RunLogs;

fn kind_of(kind: Kind) -> ViolationKind {
    match kind {
        Kind::NonCritical => ViolationKind::NonCritical,
        Kind::Critical => ViolationKind::Critical,
        Kind::Constraint => ViolationKind::Constraint,
        Kind::ConstraintCritical => ViolationKind::ConstraintCritical,
        Kind::NotANumber => ViolationKind::NotANumber,
        Kind::Spurious => ViolationKind::Spurious,
    }
}

fn range_of(interval: &Interval) -> Range {
    Range { first: interval.first, last: interval.last, start_time: interval.start_time, end_time: interval.end_time }
}

struct Describer<'a> {
    program: &'a Program,
    labels: &'a Labels,
    logs: &'a RunLogs,
    judging: &'a Judging,
}

pub fn report(
    program: &Program,
    outcomes: &[Outcome],
    labels: &Labels,
    logs: &RunLogs,
    judging: &Judging,
) -> CheckReport {
    let describer = Describer { program, labels, logs, judging };
    let (covers, requirements): (Vec<_>, Vec<_>) =
        program.requirements.iter().zip(outcomes).partition(|(requirement, _)| requirement.is_cover);
    let cover = |(cover, outcome): (&Requirement, &Outcome)| Cover {
        id: cover.id.clone(),
        description: cover.description.clone(),
        rule: cover.main.text.clone(),
        hit: outcome.confirmed > 0,
        instants: outcome.confirmed,
        first_time: outcome.first_confirmed.map(|(_, time)| time),
    };
    let mut report = CheckReport {
        requirements: requirements
            .into_iter()
            .map(|(requirement, outcome)| describer.requirement(requirement, outcome))
            .collect(),
        covers: covers.into_iter().map(cover).collect(),
        constants: program.constants.iter().cloned().collect(),
        modules: program.modules.iter().cloned().collect(),
        prefix: judging.is_prefix || outcomes.iter().any(|outcome| outcome.is_cut_short),
        strict: judging.is_strict,
        ..CheckReport::default()
    };
    super::waivers::apply(&judging.waivers, &mut report, !judging.spec.only.is_empty(), |kind| judging.fails_on(kind));
    report.conclude();
    report
}

impl Describer<'_> {
    fn requirement(&self, requirement: &Requirement, outcome: &Outcome) -> RequirementResult {
        let signals: Vec<_> = requirement.inputs.iter().map(|&input| &self.program.inputs[input].0).collect();
        let mut intervals: Vec<_> = outcome.violating().flat_map(|(_, tally)| &tally.kept).collect();
        intervals.sort_by_key(|interval| (interval.first, interval.kind));
        intervals.truncate(self.judging.most_violations);
        let is_text: Vec<_> = signals
            .iter()
            .map(|input| {
                !intervals.is_empty() && self.logs.catalog.find(&input.signal).is_ok_and(|signal| signal.is_text)
            })
            .collect();
        let margin = outcome.margin.filter(|(margin, _)| margin.is_finite());
        let story = super::story::Story::of(self.program, requirement, outcome, self.labels);
        RequirementResult {
            id: requirement.id.clone(),
            description: requirement.description.clone(),
            file: requirement.file.clone(),
            line: requirement.line,
            verdict: match outcome.verdict() {
                apolom_oracle::Verdict::Fail => Verdict::Fail,
                _ if story.is_open => Verdict::Inconclusive,
                apolom_oracle::Verdict::Inconclusive => Verdict::Inconclusive,
                apolom_oracle::Verdict::Vacuous => Verdict::Vacuous,
                apolom_oracle::Verdict::Pass => Verdict::Pass,
            },
            fails_run: outcome.violating().any(|(kind, _)| self.judging.fails_on(kind_of(kind))),
            rules: requirement
                .rules()
                .map(|rule| RuleText {
                    name: rule.name.clone(),
                    description: rule.description.clone(),
                    text: rule.text.clone(),
                })
                .collect(),
            signals: signals.iter().map(|input| input.label.clone()).collect(),
            instants: outcome.instants,
            triggered: outcome.triggered,
            undecided: outcome.undecided,
            violated: outcome.violating().map(|(_, tally)| tally.instants).sum(),
            violation_count: outcome.violating().map(|(_, tally)| tally.intervals).sum(),
            violations: intervals.into_iter().map(|interval| self.violation(requirement, interval, &is_text)).collect(),
            spurious_count: outcome.tally(Kind::Spurious).intervals,
            spurious: outcome.tally(Kind::Spurious).kept.iter().map(range_of).collect(),
            margin: margin.map(|(margin, _)| margin + 0.0),
            margin_time: margin.map(|(_, time)| time),
            warnings: warnings(outcome),
            overview: None,
            is_partial: story.is_partial,
            finding: story.finding,
            never_taken: story.never_taken,
        }
    }

    fn violation(&self, requirement: &Requirement, interval: &Interval, is_text: &[bool]) -> Violation {
        let rules: Vec<_> = requirement.rules().collect();
        let failed = |&(rule, part): &(usize, Option<usize>)| FailedRule {
            rule: rules[rule].name.clone(),
            part: part.map(|part| rules[rule].parts[part].0.clone()),
        };
        let shown = |(&value, &is_text): (&f64, &bool)| match self.labels.text(value).filter(|_| is_text) {
            _ if is_unknown(value) => serde_json::Value::Null,
            Some(text) => text.into(),
            None if value.is_finite() => value.into(),
            None => value.to_string().into(),
        };
        let nearby = |(instant, time, values): &(u64, f64, Vec<f64>)| Nearby {
            instant: *instant,
            time: *time,
            values: values.iter().zip(is_text).map(shown).collect(),
        };
        Violation {
            kind: kind_of(interval.kind),
            range: range_of(interval),
            failed: interval.failed.iter().map(failed).collect(),
            nearby: interval.nearby.iter().map(nearby).collect(),
            plot: None,
            waived: false,
        }
    }
}

fn warnings(outcome: &Outcome) -> Vec<String> {
    let passed_over = || {
        format!(
            "its signals have different time stamps, so {} gave way to a later one at the same stamp",
            plural(outcome.passed_over, "value")
        )
    };
    let constraints = || format!("a constraint is undecided at {}", plural(outcome.undecided_constraints, "instant"));
    let nan = || "a computation gave NaN, as 0/0 or sqrt(-1) do, which decides nothing".to_owned();
    let has_own_nan =
        outcome.has_compared_nan && outcome.undecided > 0 && outcome.tally(Kind::NotANumber).instants == 0;
    [
        (outcome.passed_over > 0).then(passed_over),
        (outcome.undecided_constraints > 0).then(constraints),
        has_own_nan.then(nan),
    ]
    .into_iter()
    .flatten()
    .collect()
}
