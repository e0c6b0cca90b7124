//! Known violations that do not fail a run, until a given day.

use std::ops::RangeInclusive;
use std::path::Path;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::check::{CheckReport, RequirementResult, Violation, ViolationKind, WaiverStatus, WaiverUse};
use apolom_trace::drift;
use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::Deserialize;

use super::evidence::Evidence;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The whole id of the requirement, with its modules.
    pub requirement: String,
    /// The case that the waiver is for. By default, every case.
    pub case: Option<String>,
    /// A waived violation must not start before this time, in seconds. By default, the start of the run.
    pub from: Option<f64>,
    /// A waived violation must not end after this time, in seconds. By default, the end of the run.
    pub to: Option<f64>,
    pub reason: String,
    /// The last day on which the waiver holds, in UTC, as 2027-03-31.
    #[schemars(with = "String")]
    pub expires: toml::Value,
    /// The waiver applies to several cases, so one case alone cannot show it to be unused.
    #[serde(skip)]
    pub is_shared: bool,
}

/// The file that `check --waivers` reads. A project file will do, since other keys are passed over.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "waivers.toml")]
pub struct WaiverFile {
    #[serde(rename = "waiver", alias = "waivers")]
    waivers: Vec<Waiver>,
}

impl Waiver {
    /// Reads the waivers of a file, and drops those that name a case.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let mut waivers = Source::read(path)?.parse_toml::<WaiverFile>()?.waivers;
        for waiver in &waivers {
            waiver.check().map_err(|error| error.in_file(path.display()))?;
        }
        waivers.retain(|waiver| waiver.case.is_none());
        Ok(waivers)
    }

    /// The date in `expires`, which may be a TOML date or a string. `None` if it is no date.
    fn last_day(&self) -> Option<NaiveDate> {
        match self.expires.as_datetime() {
            Some(date) => date.to_string().parse().ok(),
            None => self.expires.as_str()?.parse().ok(),
        }
    }

    pub(super) fn is_expired_on(&self, day: NaiveDate) -> bool {
        self.last_day().is_none_or(|last_day| last_day < day)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |cause: &str, cure: &str| -> Result<()> {
            Diagnostic::error(format!("the waiver for `{}` {cause}", self.requirement)).help(cure).into()
        };
        if self.reason.trim().is_empty() {
            return refuse("has no reason", "say why the violation is accepted");
        }
        if self.last_day().is_none() {
            return refuse("has no date under `expires`", "write it as 2027-03-31");
        }
        if self.window().is_empty() {
            return refuse("ends before it starts", "put `from` before `to`");
        }
        Ok(())
    }

    /// The times that the waiver covers. They are a little wider than written, since stamps are sums of steps.
    fn window(&self) -> RangeInclusive<f64> {
        let slack = |time: f64| drift(time, 1e-9);
        let start = self.from.map_or(f64::MIN, |from| from - slack(from));
        let end = self.to.map_or(f64::MAX, |to| to + slack(to));
        start..=end
    }

    pub(crate) fn has_window(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// A NaN is never waived.
    fn covers(&self, violation: &Violation) -> bool {
        let window = self.window();
        violation.kind != ViolationKind::NotANumber
            && window.contains(&violation.range.start_time)
            && window.contains(&violation.range.end_time)
    }
}

/// Marks the violations that are waived, and lists what became of each waiver.
pub(super) fn apply(
    waivers: &[Waiver],
    report: &mut CheckReport,
    evidence: &[Evidence],
    is_judged: impl Fn(&str) -> bool,
) {
    let today = DateTime::<Utc>::from(std::time::SystemTime::now()).date_naive();
    for waiver in waivers {
        let is_expired = waiver.is_expired_on(today);
        if !is_expired && !is_judged(&waiver.requirement) {
            continue;
        }
        let violations = if is_expired { 0 } else { waive_in_report(waiver, report, evidence) };
        let status = if is_expired {
            WaiverStatus::Expired
        } else if violations > 0 {
            WaiverStatus::Used
        } else if waiver.is_shared || report.prefix {
            WaiverStatus::UnusedHere
        } else {
            WaiverStatus::Unused
        };
        report.waivers.push(WaiverUse {
            requirement: waiver.requirement.clone(),
            case: waiver.case.clone(),
            from: waiver.from,
            to: waiver.to,
            reason: waiver.reason.clone(),
            expires: waiver.last_day().unwrap_or_default().to_string(),
            status,
            violations,
        });
    }
}

/// Returns how many violations it waives.
fn waive_in_report(waiver: &Waiver, report: &mut CheckReport, evidence: &[Evidence]) -> usize {
    let mut results = report.requirements.iter_mut().zip(evidence);
    let Some((result, evidence)) = results.find(|(result, _)| result.id == waiver.requirement) else { return 0 };
    // A machine or scenario that left part of the run unjudged may hide more violations there, so a waiver with a `to`
    // waives nothing.
    if evidence.is_partial && waiver.to.is_some() {
        return 0;
    }
    waive(waiver, result)
}

/// Returns how many violations it waives, and warns where it accepts more than its window says.
fn waive(waiver: &Waiver, result: &mut RequirementResult) -> usize {
    let mut waived = 0;
    let mut held_until = f64::MIN;
    let mut broken_outside = None;
    for violation in result.violations.iter_mut().filter(|violation| waiver.covers(violation)) {
        violation.waived = true;
        waived += 1;
        held_until = held_until.max(violation.held_until.unwrap_or(f64::MIN));
        if broken_outside.is_none()
            && let Some(cause) = &violation.cause
            && !waiver.window().contains(&cause.time)
        {
            broken_outside = Some(cause.time);
        }
    }
    if !result.untimed
        && let Some(time) = broken_outside
    {
        result.warnings.push(format!(
            "the waiver covers the instant at which the rule is judged, and so also what breaks it at {time} s and later"
        ));
    }
    if result.untimed && waived > 0 && waiver.has_window() {
        result.warnings.push("its log has no time, so the waiver's `from` and `to` are taken for instants".into());
    } else if let Some(to) = waiver.to
        && held_until > *waiver.window().end()
    {
        result.warnings.push(format!(
            "the waiver ends at {to} s, but the values that it waives are held until {held_until} s; if that is accepted too, raise its `to`"
        ));
    }
    waived
}
