//! Known violations that do not fail a run, until a given day.

use std::path::Path;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::check::{CheckReport, RequirementResult, Violation, ViolationKind, WaiverStatus, WaiverUse};
use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::Deserialize;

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

    /// A NaN is never waived.
    fn covers(&self, violation: &Violation) -> bool {
        violation.kind != ViolationKind::NotANumber
            && [violation.range.start_time, violation.range.end_time].iter().all(|time| self.window().contains(time))
    }
}

/// `fails` says whether a kind of violation fails the run. With `is_partial`, some requirements were left out.
pub(super) fn apply(
    waivers: &[Waiver],
    report: &mut CheckReport,
    is_partial: bool,
    fails: impl Fn(ViolationKind) -> bool,
) {
    let today = DateTime::<Utc>::from(std::time::SystemTime::now()).date_naive();
    for waiver in waivers {
        let (result, is_expired) =
            (report.requirements.iter_mut().find(|own| own.id == waiver.requirement), waiver.last_day() < Some(today));
        if result.is_none() && is_partial && !is_expired {
            continue;
        }
        let violations = result
            // What was not judged may hide more violations, up to the end of the run.
            .filter(|result| !result.is_partial || waiver.to.is_none())
            .into_iter()
            .flat_map(|result| &mut result.violations)
            .filter(|violation| !is_expired && waiver.covers(violation));
        let violations = violations.map(|violation| violation.waived = true).count();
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
    // Violations that were only counted may lie anywhere.
    let is_excused = |own: &RequirementResult| {
        own.violations.len() as u64 == own.violation_count
            && own.violations.iter().all(|violation| violation.waived || !fails(violation.kind))
    };
    report.requirements.iter_mut().for_each(|result| result.fails_run &= !is_excused(result));
}
