//! Known violations that do not fail a run, until a given day.

use std::path::Path;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::check::{CheckReport, RequirementResult, Violation, ViolationKind, WaiverStatus, WaiverUse};
use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Evidence;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// Its whole id.
    pub requirement: String,
    /// By default, every case.
    pub case: Option<String>,
    /// A violation must lie wholly between these times, in seconds. By default, the whole run.
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub reason: String,
    /// The last day on which it holds, in UTC, as 2027-03-31.
    #[schemars(with = "String")]
    pub expires: toml::Value,
    /// It is for several cases, so one alone cannot show it to be unused.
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
    /// Those that are for no case in particular.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let mut waivers = Source::read(path)?.parse_toml::<WaiverFile>()?.waivers;
        waivers.iter().try_for_each(Self::check).map_err(|error| error.in_file(path.display()))?;
        waivers.retain(|waiver| waiver.case.is_none());
        Ok(waivers)
    }

    fn last_day(&self) -> Option<NaiveDate> {
        self.expires.as_datetime().map(ToString::to_string).or(self.expires.as_str().map(String::from))?.parse().ok()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (cause, cure) = match self {
            _ if self.reason.trim().is_empty() => ("has no reason", "say why the violation is accepted"),
            _ if self.last_day().is_none() => ("has no date under `expires`", "write it as 2027-03-31"),
            _ if !self.window().contains(self.window().start()) => ("ends before it starts", "put `from` before `to`"),
            _ => return Ok(()),
        };
        Diagnostic::error(format!("the waiver for `{}` {cause}", self.requirement)).help(cure).into()
    }

    /// A little wider than written, since stamps are sums of steps.
    fn window(&self) -> std::ops::RangeInclusive<f64> {
        let widened = |time: f64, sign: f64| time + sign * apolom_trace::drift(time, 1e-9);
        self.from.map_or(f64::MIN, |from| widened(from, -1.0))..=self.to.map_or(f64::MAX, |to| widened(to, 1.0))
    }

    pub(crate) fn has_window(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// A NaN is never waived.
    fn covers(&self, violation: &Violation) -> bool {
        violation.kind != ViolationKind::NotANumber
            && [violation.range.start_time, violation.range.end_time].iter().all(|time| self.window().contains(time))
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
        let is_expired = waiver.last_day() < Some(today);
        if !is_expired && !is_judged(&waiver.requirement) {
            continue;
        }
        let mut results = report.requirements.iter_mut().zip(evidence);
        let violations = match results.find(|(result, _)| result.id == waiver.requirement) {
            // What was not judged may hide more violations, up to the end of the run.
            Some((_, evidence)) if evidence.is_partial && waiver.to.is_some() => 0,
            Some((result, _)) if !is_expired => waive(waiver, result),
            _ => 0,
        };
        report.waivers.push(WaiverUse {
            requirement: waiver.requirement.clone(),
            case: waiver.case.clone(),
            from: waiver.from,
            to: waiver.to,
            reason: waiver.reason.clone(),
            expires: waiver.last_day().unwrap_or_default().to_string(),
            status: match violations {
                _ if is_expired => WaiverStatus::Expired,
                0 if waiver.is_shared || report.prefix => WaiverStatus::UnusedHere,
                0 => WaiverStatus::Unused,
                _ => WaiverStatus::Used,
            },
            violations,
        });
    }
}

/// Returns how many violations it waives.
fn waive(waiver: &Waiver, result: &mut RequirementResult) -> usize {
    let mut waived = 0;
    let mut held_until = f64::MIN;
    let mut broken_outside = None;
    for violation in result.violations.iter_mut().filter(|violation| waiver.covers(violation)) {
        violation.waived = true;
        waived += 1;
        held_until = held_until.max(violation.held_until.unwrap_or(f64::MIN));
        let broken_at = violation.cause.as_ref().map(|cause| cause.time);
        broken_outside = broken_outside.or(broken_at.filter(|time| !waiver.window().contains(time)));
    }
    if let Some(time) = broken_outside.filter(|_| !result.untimed) {
        result.warnings.push(format!(
            "the waiver covers the instant at which the rule is judged, and so also what breaks it at {time} s and later"
        ));
    }
    if result.untimed && waived > 0 && waiver.has_window() {
        result.warnings.push("its log has no time, so the waiver's `from` and `to` are taken for instants".into());
    } else if let Some(to) = waiver.to.filter(|_| held_until > *waiver.window().end()) {
        result.warnings.push(format!(
            "the waiver ends at {to} s, but the values that it waives are held until {held_until} s; if that is accepted too, raise its `to`"
        ));
    }
    waived
}
