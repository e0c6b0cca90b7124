//! Outcomes as a report that stands on its own: it holds the texts of the rules as they were judged.

use apolom_diag::plural;
use apolom_oracle::{Interval, Kind, Outcome, Sample};
use apolom_report::check::{
    CheckReport, Cover, FailedRule, Measure, Moment, Nearby, Range, RequirementResult, RuleText, Verdict, Violation,
    ViolationKind,
};
use apolom_report::number;
use apolom_spec::{Purpose, Requirement, Rule, UNKNOWN, is_unknown};

use super::automata::AutomatonSummary;
use super::session::Session;
use super::time_checks::mean_step;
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
            match requirement.purpose {
                Purpose::Cover => report.covers.push(self.cover(requirement, outcome)),
                Purpose::Measure { is_time, .. } => report.measures.push(self.measure(requirement, outcome, is_time)),
                Purpose::Verdict => {
                    let automaton = AutomatonSummary::of(&self.program, requirement, outcome, &self.labels);
                    evidence.push(Evidence {
                        outcome,
                        kinds: outcome.violating().map(|(kind, _)| kind_of(kind)).collect(),
                        unsampled: outcome.unsampled.iter().map(|&input| self.input(input).label.as_str()).collect(),
                        open_end: automaton.open_end.clone(),
                        is_partial: automaton.is_partial,
                    });
                    report.requirements.push(self.result(requirement, outcome, automaton));
                }
            }
        }
        self.judging.policy.conclude(&mut report, &evidence, |id| self.judging.spec.selects(id));
        report
    }

    fn measure(&self, measure: &Requirement, outcome: &Outcome, is_time: bool) -> Measure {
        Measure {
            id: measure.id.clone(),
            description: measure.description.clone(),
            expression: measure.main.text.clone(),
            value: self.json_value(outcome.last_value.unwrap_or(UNKNOWN), false),
            is_time,
        }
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

    /// A requirement's result without its verdict, which the policy fills in later.
    fn result(&self, requirement: &Requirement, outcome: &Outcome, automaton: AutomatonSummary) -> RequirementResult {
        let margin = outcome.margin.filter(|(margin, _)| margin.is_finite());
        let untimed = self.bindings.is_untimed(requirement);
        let note = if untimed { None } else { distances_in_seconds(requirement, outcome) };
        let mut warnings = warnings(outcome);
        warnings.extend(automaton.warning);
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
            rules: requirement.rules().map(rule_text).collect(),
            signals: requirement.inputs.iter().map(|&input| self.input(input).label.clone()).collect(),
            instants: outcome.instants,
            triggered: outcome.triggered,
            undecided: outcome.undecided,
            open_triggers: outcome.open_triggers,
            first_open_trigger: outcome.first_open_trigger.map(|(instant, time)| Moment { instant, time }),
            violated: outcome.violating().map(|(_, tally)| tally.instants).sum(),
            violation_count: outcome.violating().map(|(_, tally)| tally.intervals).sum(),
            violations: self.violations(requirement, outcome),
            spurious_count: outcome.tally(Kind::Spurious).intervals,
            spurious: outcome.tally(Kind::Spurious).kept.iter().map(range_of).collect(),
            // Adding 0 turns -0 into 0.
            margin: margin.map(|(margin, _)| margin + 0.0),
            margin_time: margin.map(|(_, time)| time),
            warnings,
            notes: Vec::from_iter(note),
            overview: None,
            finding: automaton.finding,
            never_taken: automaton.never_taken,
        }
    }

    /// The earliest `most_violations` violations, of whatever kind.
    fn violations(&self, requirement: &Requirement, outcome: &Outcome) -> Vec<Violation> {
        let mut intervals: Vec<_> = outcome.violating().flat_map(|(_, tally)| &tally.kept).collect();
        intervals.sort_by_key(|interval| (interval.first, interval.kind));
        intervals.truncate(self.judging.most_violations);

        let first_sample = intervals.first().and_then(|interval| interval.nearby.first());
        let inputs_shown = requirement.inputs.iter().take(first_sample.map_or(0, |sample| sample.values.len()));
        let is_text: Vec<_> = inputs_shown.map(|&input| self.is_text(&self.input(input).signal)).collect();
        intervals.into_iter().map(|interval| self.violation(requirement, interval, &is_text)).collect()
    }

    /// `is_text` has an entry for each value of a sample.
    fn violation(&self, requirement: &Requirement, interval: &Interval, is_text: &[bool]) -> Violation {
        let rules: Vec<_> = requirement.rules().collect();
        Violation {
            kind: kind_of(interval.kind),
            range: range_of(interval),
            failed: interval.failed.iter().map(|&(rule, part)| failed_rule(rules[rule], part)).collect(),
            nearby: interval.nearby.iter().map(|sample| self.nearby(sample, is_text)).collect(),
            cause: interval.cause.as_ref().map(|sample| self.nearby(sample, is_text)),
            held_until: interval.next_time.or(self.end_time()),
            plot: None,
            waived: false,
            excused: false,
            timing: None,
        }
    }

    fn nearby(&self, sample: &Sample, is_text: &[bool]) -> Nearby {
        let values = sample.values.iter().zip(is_text).map(|(&value, &is_text)| self.json_value(value, is_text));
        Nearby { instant: sample.instant, time: sample.time, values: values.collect() }
    }

    fn json_value(&self, value: f64, is_text: bool) -> serde_json::Value {
        if is_unknown(value) {
            serde_json::Value::Null
        } else if is_text && let Some(text) = self.labels.text(value) {
            text.into()
        } else if value.is_finite() {
            value.into()
        } else {
            value.to_string().into()
        }
    }
}

fn rule_text(rule: &Rule) -> RuleText {
    RuleText { name: rule.name.clone(), description: rule.description.clone(), text: rule.text.clone() }
}

fn failed_rule(rule: &Rule, failed_part: Option<usize>) -> FailedRule {
    let part = failed_part.map(|index| &rule.parts[index]);
    FailedRule { rule: rule.name.clone(), part: part.map(|(text, _)| text.clone()) }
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

/// A note that converts the requirement's distances in instants to seconds, since a bare number is easily taken for a
/// time. `None` if it has no such distance, or the run has no step.
fn distances_in_seconds(requirement: &Requirement, outcome: &Outcome) -> Option<String> {
    if requirement.counted.is_empty() {
        return None;
    }
    let step = mean_step(outcome)?;
    let longest = &requirement.counted[requirement.counted.len().saturating_sub(DISTANCES_CONVERTED)..];
    let convert = |&count: &u64| format!("{} = {} s", plural(count, "instant"), number(count as f64 * step));
    let converted: Vec<_> = longest.iter().map(convert).collect();
    Some(format!("at this log's mean step, {}", converted.join(" and ")))
}
