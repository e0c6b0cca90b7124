//! Plots that need no spec: a logged signal, and the stimuli of a case.

use apolom_diag::{Result, plural};
use apolom_formats::Assembly;
use apolom_report::html::{Axis, Lane, Plot, names_in};
use apolom_trace::{Block, Catalog, Envelope, Progress, Reading, Signal, is_missing};

use super::latest_logs::LatestLogs;
use crate::dotted::is_within;
use crate::engine::{Freshness, Launch, stimuli};
use crate::project::{Case, Project};

const MOST_LANES: usize = 6;

pub struct SignalPlot {
    pub plot: Plot,
    /// What has changed since the logs were made, as a clause.
    pub change: Option<String>,
}

/// A signal in the latest logs of a case, with a lane for each of its first elements.
pub fn signal_plot(project: &Project, case: &Case, name: &str) -> Result<SignalPlot> {
    let LatestLogs { logs, change } = LatestLogs::open(project, case, &mut Freshness::new(project))?;
    let catalog = &logs.catalog;
    let mut signals: Vec<_> =
        catalog.signals().iter().filter(|signal| is_within(&signal.name, name)).cloned().collect();
    if signals.is_empty() {
        signals.push(catalog.find(name)?);
    }
    let mut elements = signals.iter().flat_map(|signal| (0..signal.columns.len()).map(move |index| (signal, index)));
    let lanes = elements.by_ref().take(MOST_LANES).map(|(signal, index)| lane_of(catalog, signal, index));
    let lanes = lanes.collect::<Result<_>>()?;
    let left_out = elements.count();
    let omissions = Vec::from_iter((left_out > 0).then(|| plural(left_out, "other element")));
    let axis = Axis::of_log(!catalog.tables[signals[0].table].info().is_timed());
    Ok(SignalPlot { plot: Plot { lanes, axis, omissions, ..Plot::default() }, change })
}

fn lane_of(catalog: &Catalog, signal: &Signal, element: usize) -> Result<Lane> {
    let reading = Reading { columns: vec![signal.columns[element]], ..Reading::default() };
    let mut stream = apolom_trace::open(&*catalog.tables[signal.table], &reading)?;
    let mut block = Block::default();
    let mut envelope = Envelope::default();
    while stream.read(&mut block)? == Progress::Rows {
        for (&time, &value) in block.time.iter().zip(&block.columns[0]).filter(|(_, value)| !is_missing(**value)) {
            envelope.add(time, value);
        }
    }
    let series = vec![envelope];
    let names = if signal.is_text { names_in(&series, &reading.labels) } else { Default::default() };
    let label =
        if signal.columns.len() > 1 { format!("{}({})", signal.name, element + 1) } else { signal.name.clone() };
    Ok(Lane { label, series, names, ..Lane::default() })
}

/// The stimuli of a case, until its run ends. Where that is not known, until a little after their last change.
pub fn stimulus_plot(project: &Project, case: &Case, model: Option<&Assembly>) -> Result<Plot> {
    let own_stop_time = |model: &Assembly| Launch::default().backend_for(model.format()).stop_time_of(model.tree());
    let stop_time = project.stop_time(case).or_else(|| own_stop_time(model?));
    let mut waveforms = Vec::new();
    for (signal, stimulus) in &case.stimuli {
        waveforms.push((signal, stimuli::waveform(project, signal, stimulus, stop_time, &mut Vec::new())?));
    }
    let corners = waveforms.iter().flat_map(|(_, waveform)| waveform.corners());
    let end = stop_time.unwrap_or_else(|| corners.map(|corner| corner.time * 1.25).fold(1.0, f64::max));
    let mut lanes = Vec::new();
    for (signal, waveform) in &waveforms {
        let mut envelope = Envelope::default();
        for corner in waveform.corners().iter().filter(|corner| corner.time < end) {
            envelope.add(corner.time, corner.value);
        }
        envelope.add(end, waveform.around(end)[0]);
        lanes.push(Lane { label: signal.to_string(), series: vec![envelope], is_linear: true, ..Lane::default() });
    }
    Ok(Plot { lanes, ..Plot::default() })
}
