//! Logs in, verdicts out.

mod automata;
mod bindings;
mod compiled;
mod deadlines;
mod describe;
mod follow;
mod judging;
mod model_signals;
mod plot_layout;
mod plot_request;
mod plots;
mod session;
mod signals;
pub mod survey;
mod time_checks;
mod warnings;

use std::ops::RangeInclusive;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_instrument::Mapping;
use apolom_oracle::Watcher;
use apolom_report::check::CheckReport;
use apolom_report::html::Plot;
use apolom_spec::{Options, Program, Spec, compile};

use crate::context::{Context, Progress};
use crate::run_logs::{RunLogs, Sources};
use compiled::ProgramCache;
pub use follow::Follower;
pub use judging::{Checked, Judging, PLOT_BYTES};
pub use model_signals::TappedModel;
use session::Session;
pub use session::describe_log;
use signals::MappedSignals;

const TASK: &str = "checking";

/// A spec with its options, for the logs of any number of runs. It is compiled once for all that have the same signals.
pub struct Judge {
    pub spec: Arc<Spec>,
    pub judging: Judging,
    programs: ProgramCache,
}

impl Judge {
    pub fn new(spec: Arc<Spec>, judging: Judging) -> Self {
        Self { spec, judging, programs: ProgramCache::default() }
    }

    pub fn check(&self, sources: &Sources, context: &Context) -> Result<Checked<CheckReport>> {
        self.check_opened(sources.open(&context.cancellation)?, context)
    }

    pub fn check_opened(&self, logs: RunLogs, context: &Context) -> Result<Checked<CheckReport>> {
        // Logs with no signal at all get an error of their own.
        let must_be_whole = !self.judging.is_prefix && !logs.catalog.signals().is_empty();
        if must_be_whole && let Some(problem) = logs.unfinished() {
            return problem
                .help("run the simulation to its end, or pass --prefix to judge it as far as it goes")
                .into();
        }
        let checked = self.session(logs)?.judge(None, &mut ProgressWatcher(&*context.progress));
        context.progress.done(TASK, None);
        checked
    }

    /// One requirement's signals and conditions between two times.
    pub fn plot(&self, logs: RunLogs, id: &str, times: RangeInclusive<f64>) -> Result<Plot> {
        self.session(logs)?.zoom(id, times)
    }

    /// Reports the errors in the spec that show without any log.
    pub fn check_text(&self) -> Result<()> {
        compile_without_logs(&self.spec, None, &self.judging.spec).map(drop)
    }

    fn session(&self, logs: RunLogs) -> Result<Session<'_>> {
        if logs.catalog.signals().is_empty() {
            return logs.why_empty().into();
        }
        let (program, labels) = self.programs.program_for(&self.spec, &self.judging.spec, &logs)?;
        Session::new(&self.spec, &self.judging, program, labels, logs)
    }
}

/// Finds every mistake that needs no log. With a mapping, that includes a signal which it does not name.
pub fn compile_without_logs(spec: &Spec, mapping: Option<&Mapping>, options: &Options) -> Result<Program> {
    compile(spec, &MappedSignals::new(mapping), options)
}

struct ProgressWatcher<'a>(&'a dyn Progress);

impl Watcher for ProgressWatcher<'_> {
    fn progress(&mut self, done: u64, total: Option<u64>) {
        self.0.working(TASK, total.map(|total| done as f64 / total as f64));
    }
}
