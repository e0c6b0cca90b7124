//! Evidence and reports, made up without logs.

use apolom_oracle::Outcome;
use apolom_report::SchemaVersion;
use apolom_report::check::{CheckReport, Cover, Range, RequirementResult, Verdict, Violation, ViolationKind};
use apolom_report::simulation::{RunRecord, RunStatus};

use crate::verdict::{Evidence, Policy, Waiver};

/// The id of the one requirement.
pub const ID: &str = "limit";

/// What was seen of the requirement in a run of 100 instants.
#[derive(Default)]
pub struct Observed {
    pub outcome: Outcome,
    pub violations: Vec<Violation>,
    /// Violations past `--max-violations`.
    pub only_counted: u64,
    pub unsampled: Vec<&'static str>,
    pub open_end: Option<String>,
    pub is_partial: bool,
    pub is_prefix: bool,
    pub covers: Vec<Cover>,
}

impl Observed {
    pub fn never_triggered() -> Self {
        let mut observed = Self::default();
        observed.outcome.instants = 100;
        observed
    }

    pub fn confirmed() -> Self {
        let mut observed = Self::never_triggered();
        observed.outcome.confirmed = 10;
        observed
    }

    pub fn with(mut self, violation: Violation) -> Self {
        self.violations.push(violation);
        self
    }

    pub fn with_cover(mut self, hit: bool) -> Self {
        self.covers.push(Cover {
            id: "purpose".into(),
            description: String::new(),
            rule: String::new(),
            hit,
            instants: hit.into(),
            first_time: None,
            untimed: false,
        });
        self
    }

    pub fn judge(&self, policy: &Policy) -> CheckReport {
        self.judge_only(policy, |_| true)
    }

    pub fn judge_only(&self, policy: &Policy, is_judged: impl Fn(&str) -> bool) -> CheckReport {
        let occurs = |kind: &ViolationKind| self.violations.iter().any(|violation| violation.kind == *kind);
        let evidence = Evidence {
            outcome: &self.outcome,
            kinds: ViolationKind::ALL.into_iter().filter(occurs).collect(),
            unsampled: self.unsampled.clone(),
            open_end: self.open_end.clone(),
            is_partial: self.is_partial,
        };
        let mut report = CheckReport {
            requirements: vec![self.result_without_verdict()],
            covers: self.covers.clone(),
            prefix: self.is_prefix,
            ..CheckReport::default()
        };
        policy.conclude(&mut report, &[evidence], is_judged);
        report
    }

    fn result_without_verdict(&self) -> RequirementResult {
        let violation_count = self.violations.len() as u64 + self.only_counted;
        RequirementResult {
            id: ID.into(),
            verdict: Verdict::default(),
            fails_run: false,
            remainder: None,
            undecided_because: None,
            untimed: false,
            description: String::new(),
            file: String::new(),
            line: 1,
            rules: Vec::new(),
            signals: Vec::new(),
            instants: self.outcome.instants,
            triggered: self.outcome.triggered,
            undecided: self.outcome.undecided,
            open_triggers: self.outcome.open_triggers,
            first_open_trigger: None,
            violated: violation_count,
            violation_count,
            violations: self.violations.clone(),
            spurious_count: 0,
            spurious: Vec::new(),
            margin: None,
            margin_time: None,
            finding: None,
            never_taken: Vec::new(),
            overview: None,
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// From 2 s to 3 s.
pub fn violation(kind: ViolationKind) -> Violation {
    Violation { kind, ..violation_between(2.0, 3.0) }
}

pub fn violation_between(start_time: f64, end_time: f64) -> Violation {
    Violation {
        kind: ViolationKind::NonCritical,
        range: Range { first: (start_time * 10.0) as u64, last: (end_time * 10.0) as u64, start_time, end_time },
        failed: Vec::new(),
        nearby: Vec::new(),
        cause: None,
        held_until: None,
        waived: false,
        excused: false,
        timing: None,
        plot: None,
    }
}

/// For the whole run, and far from expiring.
pub fn waiver() -> Waiver {
    Waiver {
        requirement: ID.into(),
        case: None,
        from: None,
        to: None,
        reason: "accepted".into(),
        expires: "9999-12-31".into(),
        is_shared: false,
    }
}

pub fn waiving(waiver: Waiver) -> Policy {
    Policy { waivers: vec![waiver], ..Policy::default() }
}

pub fn failing_on(kind: ViolationKind) -> Policy {
    Policy { fail_on: vec![kind], ..Policy::default() }
}

pub fn simulation(status: RunStatus) -> RunRecord {
    RunRecord {
        schema: SchemaVersion::default(),
        status,
        simulator: "Scilab".into(),
        inputs: Vec::new(),
        packed: Vec::new(),
        ticket: None,
        setup: Vec::new(),
        hidden_read: None,
        stop_time: None,
        variables: Default::default(),
        end_time: None,
        error: None,
        signals: Vec::new(),
        logs: Vec::new(),
        warnings: Vec::new(),
        unevaluated: None,
    }
}

pub fn shard() -> apolom_report::Shard {
    apolom_report::Shard { index: 1, count: 2, items: 2, campaign: String::new() }
}
