//! The commands that read a spec.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use apolom::commands::check::{self, Follower, Request};
use apolom::commands::{Checked, Judging, lint};
use apolom::context::{Cancellation, Context};
use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use apolom::verdict::{Policy, Waiver};
use apolom_diag::{Diagnostic, Result, Source};
use apolom_instrument::Mapping;
use apolom_report::check::{CheckReport, Event, Verdict, ViolationKind};
use apolom_spec::Spec;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::interrupt::cancel_on_ctrl_c;
use crate::logs::LogArguments;
use crate::output::{Exit, Output, ReportOutput, diagnose, print};
use crate::values::{assignment, duration, seconds};

fn kinds() -> impl TypedValueParser<Value = ViolationKind> {
    let named = |name: String| ViolationKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no such kind");
    PossibleValuesParser::new(ViolationKind::ALL.map(ViolationKind::name)).try_map(named)
}

/// What `check` and the commands built on it share.
#[derive(Args)]
pub struct JudgingArguments {
    /// Give a constant of the spec another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Judge only these requirements or modules
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Also give each requirement's distance from a change of verdict
    #[arg(long)]
    margin: bool,
    /// Exit 3 also for a vacuous requirement or a missed cover
    #[arg(long)]
    strict: bool,
    /// Make a requirement inconclusive if the logs leave one of its triggers open
    #[arg(long)]
    require_decided: bool,
    /// Let only these kinds of violation fail the run; a NaN always does
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    fail_on: Vec<ViolationKind>,
    /// Keep at most this many violations of each requirement; all are still counted
    #[arg(long, value_name = "N", default_value_t = Judging::default().most_violations)]
    max_violations: usize,
    /// Put the hash of every log in the report, also of those over 32 MB
    #[arg(long)]
    hash_logs: bool,
}

impl From<JudgingArguments> for Judging {
    fn from(arguments: JudgingArguments) -> Self {
        let mut judging = Self {
            most_violations: arguments.max_violations,
            policy: Policy {
                fail_on: arguments.fail_on,
                is_strict: arguments.strict,
                requires_decided: arguments.require_decided,
                waivers: Vec::new(),
            },
            hashes_every_log: arguments.hash_logs,
            ..Self::default()
        };
        (judging.spec.settings, judging.spec.only, judging.spec.with_margins) =
            (arguments.set, arguments.only, arguments.margin);
        judging
    }
}

/// Judge logs against the requirements of a spec
#[derive(Args)]
#[command(after_help = "Examples:
  apolom check spec.trio logs/
  apolom check spec.trio run.csv --set max_roll=35 --margin --junit report.xml")]
pub struct Check {
    /// A .trio file; more may follow
    spec: PathBuf,
    #[command(flatten)]
    sources: LogArguments,
    #[command(flatten)]
    judging: JudgingArguments,
    /// The logs are only the beginning of a longer run, and may be unfinished
    #[arg(long)]
    prefix: bool,
    /// A TOML file with a [[waiver]] for each known violation
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// Accept logs whose model has changed since they were simulated
    #[arg(long)]
    allow_stale: bool,
    /// When the run ended, so that values hold until then
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "prefix")]
    end_time: Option<f64>,
    /// Judge only the first N instants, as a prefix
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_instants: Option<u64>,
    /// Read MAT v4 or CSV logs as they grow, and report each violation at once. MAT v7.3 cannot be followed
    #[arg(short, long)]
    follow: bool,
    /// Take the logs to have ended once none has grown for this long; a CSV file has no other end
    #[arg(long, value_name = "SECONDS", value_parser = duration, requires = "follow")]
    idle_timeout: Option<f64>,
    /// Stop following at the first failure
    #[arg(long, requires = "follow")]
    fail_fast: bool,
    #[command(flatten)]
    print: ReportOutput,
}

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut judging = Judging {
            is_prefix: self.prefix,
            end_time: self.end_time,
            most_instants: self.max_instants,
            ..self.judging.into()
        };
        judging.policy.waivers = self.waivers.as_deref().map(Waiver::read_all).transpose()?.unwrap_or_default();
        let trust = match (self.prefix, self.allow_stale) {
            (false, false) => Trust::Current,
            (false, true) => Trust::Finished,
            (true, false) => Trust::Begun,
            (true, true) => Trust::Any,
        };
        let (mut sources, mut specs) = (Sources { trust, ..self.sources.into() }, vec![self.spec]);
        specs.extend(
            sources.paths.extract_if(.., |path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("trio"))),
        );
        if sources.paths.is_empty() {
            return Diagnostic::error("no log is given").help("write `apolom check SPEC... LOG...`").into();
        }
        let mut request = Request { spec: Spec::read(&specs)?, sources, judging };
        self.print.prepare(&mut request.judging);
        let checked = match self.follow {
            true => follow(request, self.idle_timeout, self.fail_fast, &self.print, context)?,
            false => check::run(request, context)?,
        };
        diagnose(&checked.warnings);
        let (report, verdict) = (&checked.report, checked.report.verdict);
        let inputs = report
            .specs
            .iter()
            .map(|spec| &spec.path)
            .chain(report.logs.iter().map(|log| &log.path))
            .map(PathBuf::from)
            .chain(self.waivers);
        if self.follow && self.print.is_json() {
            self.print.write_files(report, inputs)?;
            print(&Event::Report(checked.report).to_line(true))?;
        } else {
            self.print.show(report, inputs)?;
        }
        Ok(if context.cancellation.is_cancelled() && verdict != Verdict::Fail {
            Exit::Interrupted
        } else {
            verdict.into()
        })
    }
}

/// The first Ctrl-C asks for the report so far, and the second for nothing more.
fn follow(
    request: Request,
    idle: Option<f64>,
    fails_fast: bool,
    output: &ReportOutput,
    context: &Context,
) -> Result<Checked<CheckReport>> {
    let ctrl_c = &context.cancellation;
    cancel_on_ctrl_c(ctrl_c);
    let has_failed = AtomicBool::new(false);
    let follower = Follower {
        idle_limit: idle.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        has_seen_enough: &|| ctrl_c.is_cancelled() || fails_fast && has_failed.load(Relaxed),
        violated: &|requirement, violation| {
            has_failed.fetch_or(requirement.fails_run, Relaxed);
            let event = Event::Violation {
                schema: <_>::default(),
                id: requirement.id.clone(),
                untimed: requirement.untimed,
                violation: violation.clone(),
            };
            if output.is_json() || output.is_text() {
                _ = print(&event.to_line(output.is_json()));
            }
        },
    };
    // Cancelling the command itself would leave no report.
    check::follow(request, &follower, &Context { cancellation: Cancellation::default(), ..context.clone() })
}

/// Check a spec before any model or log exists
#[derive(Args)]
#[command(after_help = "Example:\n  apolom lint spec.trio --map mapping.toml")]
pub struct Lint {
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Also check that this mapping names every signal
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Give a constant of the spec another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    print: Output,
}

impl Lint {
    pub fn run(self) -> Result<Exit> {
        let mut options = Judging::default().spec;
        (options.settings, options.allows_unset) = (self.set, true);
        let mapping = match &self.map {
            Some(path) => Some(Mapping::parse(Source::read(path)?)?),
            None => None,
        };
        let checked = lint::run(&Spec::read(&self.specs)?, mapping.as_ref(), &options)?;
        diagnose(&checked.warnings);
        self.print.show(&checked.report)?;
        Ok(Exit::Done)
    }
}
