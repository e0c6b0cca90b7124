//! The keyword arguments of the Python functions, which arrive as JSON.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use apolom::commands::{Judging, Launch, PLOT_BYTES, RequirementList, run};
use apolom::verdict::{Policy, Waiver};
use apolom_diag::{Diagnostic, Result};
use apolom_logs::{DecimalMark, Hints, Renamings, Separator, TimeUnit};
use apolom_report::check::ViolationKind;
use apolom_report::search::Goal;
use serde::Deserialize;

/// The options of all the functions. Python sees to it that each gets only its own.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    time: Option<String>,
    time_unit: Option<TimeUnit>,
    time_format: Option<String>,
    header_line: Option<NonZeroUsize>,
    separator: Option<Separator>,
    decimal_mark: Option<DecimalMark>,
    signals: Renamings,

    constants: BTreeMap<String, String>,
    pub only: Vec<String>,
    margin: bool,
    strict: bool,
    require_decided: bool,
    fail_on: Vec<ViolationKind>,
    max_violations: Option<usize>,
    plots: bool,
    requirements: Vec<PathBuf>,
    waivers: Option<PathBuf>,
    pub prefix: bool,
    end_time: Option<f64>,

    cases: Vec<String>,
    jobs: Option<NonZeroUsize>,
    force: bool,
    simulator: Option<PathBuf>,
    timeout: Option<f64>,

    pub goal: Goal,
    pub budget: Option<NonZeroUsize>,
    pub seed: u64,
    pub save: Option<PathBuf>,
}

impl Options {
    pub fn parse(json: &str) -> Result<Self> {
        // Read from a value, the error has no place in a text that the user never saw.
        let options: Self = serde_json::from_str(json)
            .and_then(serde_json::from_value)
            .map_err(|error| Diagnostic::error(format!("an option is not valid: {error}")))?;
        if options.timeout.is_some_and(|seconds| seconds <= 0.0) {
            return Diagnostic::error("`timeout` must be above 0").into();
        }
        if options.prefix && options.end_time.is_some() {
            return Diagnostic::error("a prefix has no end time").help("leave out `prefix` or `end_time`").into();
        }
        Ok(options)
    }

    pub fn hints(&self) -> Hints {
        Hints {
            time: self.time.clone(),
            time_unit: self.time_unit,
            time_format: self.time_format.clone(),
            header_line: self.header_line,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
            signals: self.signals.clone(),
        }
    }

    pub fn judging(&self) -> Result<Judging> {
        let mut judging = Judging {
            is_prefix: self.prefix,
            end_time: self.end_time,
            policy: Policy {
                fail_on: self.fail_on.clone(),
                is_strict: self.strict,
                requires_decided: self.require_decided,
                waivers: self.waivers.as_deref().map(Waiver::read_all).transpose()?.unwrap_or_default(),
            },
            plot_bytes: if self.plots { PLOT_BYTES } else { 0 },
            list: Arc::new(RequirementList::read(&self.requirements, None)?),
            ..Judging::default()
        };
        judging.most_violations = self.max_violations.unwrap_or(judging.most_violations);
        judging.spec.settings = self.constants.clone().into_iter().collect();
        judging.spec.only.clone_from(&self.only);
        judging.spec.with_margins = self.margin || self.plots;
        Ok(judging)
    }

    pub fn run_request(&self) -> Result<run::Request> {
        Ok(run::Request {
            cases: self.cases.clone(),
            judging: self.judging()?,
            launch: Launch {
                program: self.simulator.clone(),
                time_limit: self.timeout,
                processes: self.jobs.map(usize::from),
                ..Launch::default()
            },
            reuse: if self.force { run::Reuse::Never } else { run::Reuse::IfUpToDate },
            ..run::Request::default()
        })
    }
}
