//! The command that compares two runs.

use std::path::PathBuf;

use apolom::commands::compare::{self, Request};
use apolom::context::Context;
use apolom::project::{Interpolation, Tolerances};
use apolom::run_logs::Sources;
use apolom::store::record::Trust;
use apolom_diag::Result;
use apolom_logs::Hints;
use clap::Args;

use crate::logs::HintArguments;
use crate::output::{Exit, ReportOutput, warn};

/// An amount, and the signal that it is for unless it is for all.
type Amount = (Option<String>, f64);

fn amount(text: &str) -> std::result::Result<Amount, String> {
    let (signal, number) =
        text.rsplit_once('=').map_or((None, text), |(signal, number)| (Some(signal.trim().into()), number));
    let (number, scale) =
        number.strip_suffix('%').map_or((number.trim_end_matches('s'), 1.0), |percent| (percent, 0.01));
    let value = number.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
    Ok((signal, scale * value.ok_or("expected a number that is not negative, or SIGNAL=NUMBER")?))
}

#[derive(Args)]
pub struct ToleranceArguments {
    /// Absolute tolerance, for all signals or for one; may be repeated
    #[arg(long = "abs", aliases = ["absolute", "abs-tol", "atol"], value_name = "[SIGNAL=]X", value_parser = amount)]
    absolute: Vec<Amount>,
    /// Relative tolerance, as a share of the baseline or with %; the larger of the two applies
    #[arg(long = "rel", aliases = ["relative", "rel-tol", "rtol"], value_name = "[SIGNAL=]X", value_parser = amount)]
    relative: Vec<Amount>,
    /// How much earlier or later a value may come
    #[arg(long = "time-tol", alias = "time-tolerance", value_name = "[SIGNAL=]SECONDS", value_parser = amount)]
    lag: Vec<Amount>,
    /// What a signal is between its samples [default: either will do]
    #[arg(long, value_name = "HOW", value_parser = ["hold", "linear"])]
    interpolation: Option<String>,
}

impl From<ToleranceArguments> for Tolerances {
    fn from(arguments: ToleranceArguments) -> Self {
        let interpolation =
            arguments.interpolation.map(|how| if how == "hold" { Interpolation::Hold } else { Interpolation::Linear });
        let mut all = Self { interpolation, ..Self::default() };
        for (kind, amounts) in [arguments.absolute, arguments.relative, arguments.lag].into_iter().enumerate() {
            for (signal, amount) in amounts {
                let fields = match signal.map(|signal| all.signals.entry(signal).or_default()) {
                    Some(own) => [&mut own.absolute, &mut own.relative, &mut own.time],
                    None => [&mut all.absolute, &mut all.relative, &mut all.time],
                };
                *fields[kind] = Some(amount);
            }
        }
        all
    }
}

/// Compare a run with a baseline, within tolerances
#[derive(Args)]
#[command(after_help = "Examples:
  apolom compare golden/ logs/
  apolom compare golden.mat run.csv --abs 1e-6 --rel speed=2% --time-tol 0.01")]
pub struct Compare {
    /// A log, a folder of logs, or a manifest
    baseline: PathBuf,
    run: PathBuf,
    #[command(flatten)]
    tolerances: ToleranceArguments,
    /// Only this signal; may be repeated
    #[arg(short, long = "signal", value_name = "NAME")]
    signals: Vec<String>,
    #[command(flatten)]
    hints: HintArguments,
    #[command(flatten)]
    print: ReportOutput,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let hints = Hints::from(self.hints);
        let sources = |path| Sources { hints: hints.clone(), ..Sources::folder(path, Trust::Finished) };
        let request = Request {
            baseline: sources(&self.baseline),
            run: sources(&self.run),
            tolerances: self.tolerances.into(),
            signals: self.signals,
            plot_bytes: self.print.plot_bytes(),
        };
        let report = compare::run(&request, &context.cancellation)?;
        warn(&report.warnings);
        self.print.show(&report, report.baseline.iter().chain(&report.run))?;
        Ok(report.verdict.into())
    }
}
