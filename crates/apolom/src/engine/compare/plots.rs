//! Plots of a signal in the run and in the baseline, with the band of its tolerance.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use apolom_diag::Result;
use apolom_report::compare::ComparedSignal;
use apolom_report::html::{Axis, Lane, Plot, Shade, ShadeKind, names_in};
use apolom_report::run::FaultWindow;
use apolom_trace::{Block, Envelope, Progress, Signal, Tube, is_missing};

use super::Request;
use super::pair::{LogPair, LoggedSignal, SignalPair};
use crate::project::Tolerances;

/// About how much SVG one compared signal takes: two plots, each with two curves and a band.
const BYTES_PER_SIGNAL: usize = 70_000;
/// With this much room, the signals that have a fault are plotted even if they take more.
const LEAST_BYTES_FOR_FAULTS: usize = 5_000;
/// A close-up shows about this many samples on each side of a divergence.
const SAMPLES_AROUND: f64 = 40.0;
/// A close-up also reaches at least this many times the tolerance in time to each side.
const TOLERANCES_AROUND: f64 = 3.0;

/// Adds plots to `results`, which has an entry for each of `signals`, until the request's bytes are used up. Signals
/// with a fault come first, and then those that differ, from the earliest.
pub fn add_plots(
    results: &mut [ComparedSignal],
    signals: &[Signal],
    logs: &LogPair,
    tolerances: &Tolerances,
    request: &Request,
) -> Result<()> {
    let has_fault = |result: &ComparedSignal| request.faults.iter().any(|fault| fault.signal == result.name);
    let mut candidates: Vec<_> = results.iter_mut().zip(signals).filter(|(result, _)| result.compared > 0).collect();
    candidates.sort_by(|(left, _), (right, _)| has_fault(right).cmp(&has_fault(left)).then(left.order(right)));
    let room = request.plot_bytes / BYTES_PER_SIGNAL;
    let disturbed = candidates.iter().filter(|(result, _)| has_fault(result)).count();
    let count = if request.plot_bytes >= LEAST_BYTES_FOR_FAULTS { room.max(disturbed) } else { room };
    for (result, signal) in candidates.into_iter().take(count) {
        let in_run = logs.run.catalog.find(&signal.name)?;
        let plotter = Plotter {
            result,
            pair: logs.signal_pair(signal, &in_run),
            element: result.first.as_ref().map_or(0, |first| first.element - 1),
            tube: tolerances.tube(signal),
            faults: &request.faults,
        };
        result.plots = plotter.plots()?;
    }
    Ok(())
}

struct Plotter<'a> {
    result: &'a ComparedSignal,
    pair: SignalPair<'a>,
    /// The element that is shown, from 0: the one that diverges first.
    element: usize,
    tube: Tube,
    faults: &'a [FaultWindow],
}

impl Plotter<'_> {
    /// The whole run and, if that is long, its first divergence from close by.
    fn plots(&self) -> Result<Vec<Plot>> {
        let overview = self.plot(f64::MIN..=f64::MAX)?;
        let is_long = self.result.compared > Envelope::MOST_BUCKETS as u64;
        if is_long
            && self.faults.is_empty()
            && let Some(first) = &self.result.first
        {
            let reach = self.reach_of_close_up(&overview.lanes[0].series[0]);
            let close_up = self.plot(first.time - reach..=first.time + reach)?;
            return Ok(vec![overview, close_up]);
        }
        Ok(vec![overview])
    }

    /// How many seconds a close-up shows on each side of the divergence.
    fn reach_of_close_up(&self, whole_baseline: &Envelope) -> f64 {
        let buckets = &whole_baseline.buckets;
        let duration = buckets.last().map_or(0.0, |last| last.end - buckets[0].start);
        let time_per_value = duration / self.result.compared as f64;
        let values_per_sample = self.pair.baseline.signal.columns.len() as f64;
        (SAMPLES_AROUND * time_per_value * values_per_sample).max(TOLERANCES_AROUND * self.tube.seconds)
    }

    fn plot(&self, times: RangeInclusive<f64>) -> Result<Plot> {
        let SignalPair { baseline, run } = &self.pair;
        let series = vec![self.envelope(baseline, &times)?, self.envelope(run, &times)?];
        let name = &self.result.name;
        let is_vector = baseline.signal.columns.len() > 1;
        let label = if is_vector { format!("{name}[{}]", self.element + 1) } else { name.clone() };
        let names = if baseline.signal.is_text { names_in(&series, baseline.labels) } else { BTreeMap::new() };
        let mut lane = Lane { label, series, names, ..Lane::default() };
        let shades = if self.faults.is_empty() {
            lane.series_names = vec!["baseline", "run"];
            lane.tube = Some(self.tube).filter(|tube| !tube.is_text);
            self.result.intervals.iter().map(|&[from, to]| Shade { from, to, kind: ShadeKind::Difference }).collect()
        } else {
            lane.series_names = vec!["without faults", "with faults"];
            let shade = |fault: &FaultWindow| Shade {
                from: fault.from,
                to: fault.to.unwrap_or(f64::MAX),
                kind: ShadeKind::Fault,
            };
            self.faults.iter().map(shade).collect()
        };
        Ok(Plot { lanes: vec![lane], shades, axis: Axis::of_log(!baseline.is_timed()), ..Plot::default() })
    }

    fn envelope(&self, side: &LoggedSignal, times: &RangeInclusive<f64>) -> Result<Envelope> {
        let column = side.columns()[self.element];
        let mut stream = side.read(vec![column])?;
        let mut envelope = Envelope::default();
        let mut block = Block::default();
        while stream.read(&mut block)? == Progress::Rows {
            for (&time, &value) in block.time.iter().zip(&block.columns[0]) {
                if times.contains(&time) && !is_missing(value) {
                    envelope.add(time, value);
                }
            }
        }
        Ok(envelope)
    }
}
