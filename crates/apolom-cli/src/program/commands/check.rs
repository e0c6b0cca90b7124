//! `apolom check`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::terminal::{diagnose, print};
use apolom::commands::check::{self, Follower, Request};
use apolom::commands::{Checked, Judging};
use apolom::context::{Cancellation, Context};
use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use apolom::verdict::{Exit, Waiver};
use apolom_diag::{Diagnostic, Result};
use apolom_report::check::{CheckReport, Event, Verdict};
use apolom_spec::Spec;
use clap::Args;

use crate::program::arguments::judging::JudgingArguments;
use crate::program::arguments::list::ListArguments;
use crate::program::arguments::logs::LogArguments;
use crate::program::arguments::output::ReportOutput;
use crate::program::arguments::values::{duration, seconds};
use crate::program::interrupt::cancel_on_ctrl_c;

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
    #[command(flatten)]
    list: ListArguments,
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
        let trust = self.trust();
        let mut judging = Judging {
            is_prefix: self.prefix,
            end_time: self.end_time,
            most_instants: self.max_instants,
            list: self.list.read()?,
            ..self.judging.into()
        };
        if let Some(path) = &self.waivers {
            judging.policy.waivers = Waiver::read_all(path)?;
        }
        self.print.request_page_data(&mut judging);
        let sources = Sources { trust, ..self.sources.into() };
        let request = read_request(self.spec, sources, judging)?;

        let checked = if self.follow {
            let limits = FollowLimits { idle_seconds: self.idle_timeout, fails_fast: self.fail_fast };
            follow(request, limits, &self.print, context)?
        } else {
            check::run(request, context)?
        };
        diagnose(&checked.warnings);

        let report = checked.report;
        let verdict = report.verdict;
        let inputs = specs_and_logs(&report).chain(self.waivers).chain(self.list.lists);
        if self.follow && self.print.is_json() {
            self.print.write_files(&report, inputs)?;
            print(&Event::Report(report).to_json_line())?;
        } else {
            self.print.show(&report, inputs)?;
        }
        let is_interrupted = context.cancellation.is_cancelled() && verdict != Verdict::Fail;
        Ok(if is_interrupted { Exit::Interrupted } else { Exit::from(verdict) })
    }

    fn trust(&self) -> Trust {
        match (self.prefix, self.allow_stale) {
            (false, false) => Trust::Current,
            (false, true) => Trust::Finished,
            (true, false) => Trust::Begun,
            (true, true) => Trust::Any,
        }
    }
}

fn is_spec(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("trio"))
}

/// Reads the specs. Clap parses every spec but the first as a log, so the `.trio` files are taken out of `sources`
/// here.
fn read_request(first_spec: PathBuf, mut sources: Sources, judging: Judging) -> Result<Request> {
    let mut specs = vec![first_spec];
    specs.extend(sources.paths.extract_if(.., |path| is_spec(path)));
    if sources.paths.is_empty() {
        return Diagnostic::error("no log is given").help("write `apolom check SPEC... LOG...`").into();
    }
    Ok(Request { spec: Spec::read(&specs)?, sources, judging })
}

fn specs_and_logs(report: &CheckReport) -> impl Iterator<Item = PathBuf> {
    let specs = report.specs.iter().map(|spec| &spec.path);
    let logs = report.logs.iter().map(|log| &log.path);
    specs.chain(logs).map(PathBuf::from)
}

/// When to stop following logs that have not ended.
struct FollowLimits {
    idle_seconds: Option<f64>,
    fails_fast: bool,
}

/// The first Ctrl-C asks for the report so far, and the second ends the program.
fn follow(
    request: Request,
    limits: FollowLimits,
    output: &ReportOutput,
    context: &Context,
) -> Result<Checked<CheckReport>> {
    let ctrl_c = &context.cancellation;
    cancel_on_ctrl_c(ctrl_c);
    let has_failed = AtomicBool::new(false);
    let follower = Follower {
        idle_limit: limits.idle_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        has_seen_enough: &|| ctrl_c.is_cancelled() || (limits.fails_fast && has_failed.load(Relaxed)),
        violated: &|requirement, violation| {
            has_failed.fetch_or(requirement.fails_run, Relaxed);
            let event = Event::Violation {
                schema: Default::default(),
                id: requirement.id.clone(),
                untimed: requirement.untimed,
                violation: violation.clone(),
            };
            // A callback cannot fail. If stdout is broken, printing the final report gives the error.
            if output.is_json() {
                _ = print(&event.to_json_line());
            } else if output.is_text() {
                _ = print(&event.to_text());
            }
        },
    };
    // Ctrl-C acts through `has_seen_enough` only, since cancelling the command would leave no report.
    let uncancellable = Context { cancellation: Cancellation::default(), ..context.clone() };
    check::follow(request, &follower, &uncancellable)
}
