//! Outcomes as a report that stands on its own: it holds the texts of the rules as they were judged.

use apolom_diag::plural;
use apolom_oracle::{Interval, Kind, Outcome, Sample};
use apolom_report::check::{
    CheckReport, Cover, FailedRule, Moment, Nearby, Range, RequirementResult, RuleText, Verdict, Violation,
    ViolationKind,
};
use apolom_report::number;
use apolom_spec::{Requirement, is_unknown};

use super::automata::Course;
use super::bindings::mean_step;
use super::session::Session;
use crate::verdict::Evidence;

/// Of a requirement's distances in instants, this many of the longest are also given in seconds.
const DISTANCES_CONVERTED: usize = 4;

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

impl Session<'_> {
    pub fn verdicts(&self, outcomes: &[Outcome]) -> CheckReport {
        let mut report = CheckReport {
            constants: self.program.constants.iter().cloned().collect(),
            modules: self.program.modules.iter().cloned().collect(),
            prefix: self.judging.is_prefix || outcomes.iter().any(|outcome| outcome.is_cut_short),
            ..CheckReport::default()
        };
        let mut evidence = Vec::new();
        for (requirement, outcome) in self.program.requirements.iter().zip(outcomes) {
            if requirement.is_cover {
                report.covers.push(self.cover(requirement, outcome));
                continue;
            }
            let course = Course::of(&self.program, requirement, outcome, &self.labels);
            evidence.push(Evidence {
                outcome,
                kinds: outcome.violating().map(|(kind, _)| kind_of(kind)).collect(),
                unsampled: outcome.unsampled.iter().map(|&input| self.program.inputs[input].0.label.as_str()).collect(),
                open_end: course.open_end.clone(),
                is_partial: course.is_partial,
            });
            report.requirements.push(self.result(requirement, outcome, course));
        }
        self.judging.policy.conclude(&mut report, &evidence, |id| self.judging.spec.selects(id));
        report
    }

    fn cover(&self, cover: &Requirement, outcome: &Outcome) -> Cover {
        Cover {
            id: cover.id.clone(),
            description: cover.description.clone(),
            rule: cover.main.text.clone(),
            hit: outcome.confirmed > 0,
            instants: outcome.confirmed,
            first_time: outcome.first_confirmed.map(|(_, time)| time),
            untimed: self.bindings.is_untimed(cover),
        }
    }

    /// All but its verdict.
    fn result(&self, requirement: &Requirement, outcome: &Outcome, course: Course) -> RequirementResult {
        let inputs: Vec<_> = requirement.inputs.iter().map(|&input| &self.program.inputs[input].0).collect();
        let mut intervals: Vec<_> = outcome.violating().flat_map(|(_, tally)| &tally.kept).collect();
        intervals.sort_by_key(|interval| (interval.first, interval.kind));
        intervals.truncate(self.judging.most_violations);
        let shown = intervals.first().and_then(|interval| interval.nearby.first()).map_or(0, |row| row.values.len());
        let is_text = |name: &str| self.logs.catalog.find(name).is_ok_and(|signal| signal.is_text);
        let is_text: Vec<_> = inputs.iter().take(shown).map(|input| is_text(&input.signal)).collect();
        let margin = outcome.margin.filter(|(margin, _)| margin.is_finite());
        let untimed = self.bindings.is_untimed(requirement);
        let rules = requirement.rules().map(|rule| RuleText {
            name: rule.name.clone(),
            description: rule.description.clone(),
            text: rule.text.clone(),
        });
        RequirementResult {
            id: requirement.id.clone(),
            description: requirement.description.clone(),
            file: requirement.file.clone(),
            line: requirement.line,
            verdict: Verdict::default(),
            fails_run: false,
            remainder: None,
            undecided_because: None,
            untimed,
            rules: rules.collect(),
            signals: inputs.iter().map(|input| input.label.clone()).collect(),
            instants: outcome.instants,
            triggered: outcome.triggered,
            undecided: outcome.undecided,
            open_triggers: outcome.open_triggers,
            first_open_trigger: outcome.first_open_trigger.map(|(instant, time)| Moment { instant, time }),
            violated: outcome.violating().map(|(_, tally)| tally.instants).sum(),
            violation_count: outcome.violating().map(|(_, tally)| tally.intervals).sum(),
            violations: intervals.into_iter().map(|interval| self.violation(requirement, interval, &is_text)).collect(),
            spurious_count: outcome.tally(Kind::Spurious).intervals,
            spurious: outcome.tally(Kind::Spurious).kept.iter().map(range_of).collect(),
            margin: margin.map(|(margin, _)| margin + 0.0),
            margin_time: margin.map(|(_, time)| time),
            warnings: warnings(outcome).into_iter().chain(course.warning).collect(),
            notes: distances_in_seconds(requirement, outcome).filter(|_| !untimed).into_iter().collect(),
            overview: None,
            finding: course.finding,
            never_taken: course.never_taken,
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
        let row = |sample: &Sample| Nearby {
            instant: sample.instant,
            time: sample.time,
            values: sample.values.iter().zip(is_text).map(shown).collect(),
        };
        Violation {
            kind: kind_of(interval.kind),
            range: range_of(interval),
            failed: interval.failed.iter().map(failed).collect(),
            nearby: interval.nearby.iter().map(row).collect(),
            cause: interval.cause.as_ref().map(row),
            held_until: interval.next_time.or(self.end_time()),
            plot: None,
            waived: false,
        }
    }
}

fn warnings(outcome: &Outcome) -> Vec<String> {
    let mut warnings = Vec::new();
    if outcome.passed_over > 0 {
        let values = plural(outcome.passed_over, "value");
        warnings.push(format!(
            "its signals have different time stamps, so {values} gave way to a later one at the same stamp"
        ));
    }
    if outcome.undecided_constraints > 0 {
        warnings.push(format!("a constraint is undecided at {}", plural(outcome.undecided_constraints, "instant")));
    }
    warnings
}

/// A bare distance is easily taken for a time.
fn distances_in_seconds(requirement: &Requirement, outcome: &Outcome) -> Option<String> {
    let step = mean_step(outcome).filter(|_| !requirement.counted.is_empty())?;
    let longest = &requirement.counted[requirement.counted.len().saturating_sub(DISTANCES_CONVERTED)..];
    let convert = |&count: &u64| format!("{} = {} s", plural(count, "instant"), number(count as f64 * step));
    let converted: Vec<_> = longest.iter().map(convert).collect();
    Some(format!("at this log's mean step, {}", converted.join(" and ")))
}
