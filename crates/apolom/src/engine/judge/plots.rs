//! Reading the logs once more, to record plots.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use apolom_diag::{Diagnostic, Result};
use apolom_oracle::View;
use apolom_report::check::{CheckReport, Range, RequirementResult, Timing, Violation};
use apolom_report::html::{Axis, Lane, Marker, MarkerKind, Plot, Shade, ShadeKind, Strip, names_in};
use apolom_trace::Envelope;

use super::deadlines::blamed_condition;
use super::plot_layout::{LaneLayout, Layout};
use super::plot_request::{self, PlotRequest};
use super::session::Session;

impl Session<'_> {
    pub(super) fn add_plots(&self, report: &mut CheckReport) -> Result<()> {
        self.add_timings(&mut report.requirements)?;
        let requests = self.requests_that_fit(&report.requirements);
        let plots = self.record(&requests, &report.requirements)?;
        for (request, plot) in requests.iter().zip(plots) {
            let result = &mut report.requirements[request.result];
            match request.violation {
                Some(index) => {
                    let violation = &mut result.violations[index];
                    violation.plot = Some(Plot { markers: markers(violation), ..plot });
                }
                None => result.overview = Some(plot),
            }
        }
        Ok(())
    }

    pub fn zoom(&self, id: &str, times: RangeInclusive<f64>) -> Result<Plot> {
        let outcomes = self.run(None).judge(&mut ())?;
        let results = self.verdicts(&outcomes).requirements;
        let Some(result) = results.iter().position(|result| result.id == id) else {
            return Diagnostic::error(format!("there is no requirement `{id}`")).into();
        };
        let between = |times| PlotRequest { times, ..PlotRequest::overview(result) };
        // The plot reaches to the next sample on each side, so it is not empty even between two samples.
        let sides = [between(f64::NEG_INFINITY..=*times.start()), between(*times.end()..=f64::INFINITY)];
        let sides = self.record(&sides, &results)?;
        let start = sides[0].span().map_or(f64::NEG_INFINITY, |(_, last)| last);
        let end = sides[1].span().map_or(f64::INFINITY, |(first, _)| first);
        let plot = self.record(&[between(start..=end)], &results)?.remove(0);
        let has_length = plot.span().is_some_and(|(first, last)| first < last);
        Ok(if has_length { plot } else { self.record(&[PlotRequest::overview(result)], &results)?.remove(0) })
    }

    /// The plots that fit in `plot_bytes`, by priority. One that is too large is left out, and a smaller one may still
    /// follow.
    fn requests_that_fit(&self, results: &[RequirementResult]) -> Vec<PlotRequest> {
        let node_counts: Vec<_> = results.iter().map(|result| self.layout_of(result, None).nodes().len()).collect();
        let mut room = self.judging.plot_bytes;
        let mut fitting = Vec::new();
        for request in plot_request::by_priority(results) {
            let bytes = request.bytes(node_counts[request.result], results[request.result].instants);
            if bytes <= room {
                room -= bytes;
                fitting.push(request);
            }
        }
        fitting
    }

    /// The index of a result's requirement in the program. It differs from the index in the report, which lists covers
    /// apart.
    pub(super) fn place_in_program(&self, result: &RequirementResult) -> usize {
        self.program.requirements.iter().position(|requirement| requirement.id == result.id).unwrap_or_default()
    }

    /// The layout for one violation, or for all.
    fn layout_of(&self, result: &RequirementResult, violation: Option<usize>) -> Layout {
        let requirement = &self.program.requirements[self.place_in_program(result)];
        let violations = violation.map_or(&result.violations[..], |index| &result.violations[index..=index]);
        let blamed: BTreeSet<_> =
            violations.iter().filter_map(|violation| blamed_condition(requirement, violation)).collect();
        Layout::of(&self.program, requirement, &Vec::from_iter(blamed))
    }

    /// One plot for each request, all from one pass over the logs.
    fn record(&self, requests: &[PlotRequest], results: &[RequirementResult]) -> Result<Vec<Plot>> {
        let mut run = self.run(None);
        let mut layouts = Vec::new();
        for request in requests {
            let result = &results[request.result];
            let layout = self.layout_of(result, request.violation);
            run.settings.views.push(View {
                requirement: self.place_in_program(result),
                instants: request.instants.clone(),
                times: request.times.clone(),
                nodes: layout.nodes(),
                seeks_truth: false,
            });
            layouts.push(layout);
        }
        let outcomes = run.judge(&mut ())?;

        // The recordings of each requirement are in the order of its views.
        let mut recordings: Vec<_> = outcomes.into_iter().map(|outcome| outcome.recordings.into_iter()).collect();
        let mut plots = Vec::new();
        for (request, layout) in requests.iter().zip(layouts) {
            let result = &results[request.result];
            let envelopes = recordings[self.place_in_program(result)].next().unwrap_or_default();
            plots.push(self.fill_layout(layout, envelopes, result));
        }
        Ok(plots)
    }

    /// `envelopes` has one for each of the layout's nodes.
    fn fill_layout(&self, layout: Layout, envelopes: Vec<Envelope>, result: &RequirementResult) -> Plot {
        let mut envelopes = envelopes.into_iter();
        let mut lanes = Vec::new();
        for LaneLayout { lane, nodes } in layout.lanes {
            let series: Vec<_> = envelopes.by_ref().take(nodes.len()).collect();
            let names = if self.is_text(&lane.label) { names_in(&series, &self.labels) } else { BTreeMap::new() };
            lanes.push(Lane { names, series, ..lane });
        }
        let mut strips = Vec::new();
        for (strip, truth) in layout.strips.into_iter().zip(envelopes) {
            strips.push(Strip { label: strip.label, truth, must_hold: strip.must_hold });
        }
        let axis = Axis::of_log(result.untimed);
        Plot { lanes, strips, shades: shades(result), axis, omissions: layout.omissions, markers: Vec::new() }
    }
}

fn shades(result: &RequirementResult) -> Vec<Shade> {
    let shade = |range: &Range, kind| Shade { from: range.start_time, to: range.end_time, kind };
    let kind_of =
        |violation: &Violation| if violation.is_excused() { ShadeKind::Excused } else { ShadeKind::Violation };
    let violated = result.violations.iter().map(|violation| shade(&violation.range, kind_of(violation)));
    violated.chain(result.spurious.iter().map(|range| shade(range, ShadeKind::Unasked))).collect()
}

fn markers(violation: &Violation) -> Vec<Marker> {
    let mut markers =
        Vec::from_iter(violation.cause.as_ref().map(|cause| Marker { time: cause.time, kind: MarkerKind::Cause }));
    if let Some(Timing { due, answered }) = violation.timing {
        markers.push(Marker { time: violation.range.start_time, kind: MarkerKind::Trigger });
        markers.push(Marker { time: due, kind: MarkerKind::Deadline });
        markers.extend(answered.map(|time| Marker { time, kind: MarkerKind::Answer }));
    }
    markers
}
