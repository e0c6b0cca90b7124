//! Choosing what to plot, and reading the logs once more to record it.

use std::ops::RangeInclusive;

use apolom_diag::{Diagnostic, Result};
use apolom_oracle::View;
use apolom_report::check::{CheckReport, RequirementResult, Violation};
use apolom_report::html::{Lane, Plot, Shade};
use apolom_spec::{Comparison, Id, Node, Program, Requirement, Unary};
use apolom_trace::Envelope;

use super::session::Session;

const SIGNALS_SHOWN: usize = 6;
const COMPARISONS_SHOWN: usize = 2;
const PARTS_SHOWN: usize = 8;
/// A violation is shown with half its length on each side, and at least this many instants.
const LEAST_CONTEXT: u64 = 25;
const BYTES_PER_BUCKET: usize = 24;
const BYTES_PER_NODE: usize = 900;

/// Lanes and strips, with nodes in place of their samples.
struct Layout {
    lanes: Vec<(Lane, Vec<Id>)>,
    strips: Vec<(String, Id)>,
}

impl Layout {
    fn of(program: &Program, requirement: &Requirement) -> Self {
        let (graph, rules) = (&program.graph, || requirement.rules());
        let input = |&input: &usize| {
            (Lane { label: program.inputs[input].0.label.clone(), ..Lane::default() }, vec![program.inputs[input].1])
        };
        let mut lanes: Vec<_> = requirement.inputs.iter().take(SIGNALS_SHOWN).map(input).collect();
        let most = lanes.len() + COMPARISONS_SHOWN;
        let parts =
            rules().flat_map(|rule| rule.parts.iter().map(|(text, id)| (text, *id)).chain([(&rule.text, rule.node)]));
        for (text, id) in parts.flat_map(|(text, part)| graph.needed_by([part]).into_iter().map(move |id| (text, id))) {
            let Node::Compare(Comparison::Less | Comparison::LessOrEqual, a, b) = graph.node(id) else { continue };
            let [a, b] = [a, b].map(|side| if let Node::Snap(time, _) = graph.node(side) { time } else { side });
            if [a, b].iter().any(|&side| graph.constant(side).is_some_and(f64::is_infinite)) {
                continue;
            }
            let (limit, mut nodes) = (graph.constant(a).or(graph.constant(b)), vec![a, b]);
            nodes.retain(|&side| graph.constant(side).is_none());
            let mut limits = Vec::from_iter(limit);
            if let [only] = nodes[..]
                && let Node::Unary(Unary::Abs, inner) = graph.node(only)
                && matches!(graph.node(inner), Node::Input(_))
            {
                (nodes, limits) = (vec![inner], limits.iter().flat_map(|&limit| [limit, -limit]).collect());
            }
            let is_counting = nodes.iter().any(|&side| {
                graph
                    .needed_by([side])
                    .into_iter()
                    .any(|id| graph.is_direct(id) || matches!(graph.node(id), Node::Nth(_) | Node::Automaton(..)))
            });
            if let Some((lane, _)) = lanes.iter_mut().find(|(_, own)| *own == nodes) {
                lane.limits.extend(limits);
            } else if lanes.len() < most && graph.reads_signal(id) && graph.free_scopes(id).is_empty() && !is_counting {
                lanes.push((Lane { label: format!("compared in {text}"), limits, ..Lane::default() }, nodes));
            }
        }
        let trigger = requirement.trigger.map(|id| ("the trigger".to_owned(), id));
        let parts =
            requirement.main.parts.iter().filter(|part| part.1 != requirement.main.node).take(PARTS_SHOWN).cloned();
        let whole = rules().map(|rule| {
            (
                if rule.name == "main" { "the main rule".into() } else { format!("{}: {}", rule.name, rule.text) },
                rule.node,
            )
        });
        Self { lanes, strips: trigger.into_iter().chain(parts).chain(whole).collect() }
    }

    fn nodes(&self) -> Vec<Id> {
        self.lanes.iter().flat_map(|(_, nodes)| nodes.clone()).chain(self.strips.iter().map(|strip| strip.1)).collect()
    }
}

/// A plot to make: of which requirement of the report, and of which violation unless it is the overview.
struct Wish {
    result: usize,
    violation: Option<usize>,
    instants: RangeInclusive<u64>,
    times: RangeInclusive<f64>,
}

impl Session<'_> {
    /// Failures come first, and take turns, until the room is used up.
    pub(super) fn add_plots(&self, report: &mut CheckReport) -> Result<()> {
        let (results, ever) = (&report.requirements, f64::NEG_INFINITY..=f64::INFINITY);
        let overview = |result: usize| Wish { result, violation: None, instants: 0..=u64::MAX, times: ever.clone() };
        let close_up = |result: usize, violation: usize| {
            let Violation { range, cause, .. } = results[result].violations.get(violation)?;
            let cause = cause.as_ref().map_or(range.first, |cause| cause.instant);
            let first = range.first.min(cause);
            let last = range.last.max(cause);
            let context = LEAST_CONTEXT.max((last - first) / 2);
            Some(Wish {
                violation: Some(violation),
                instants: first.saturating_sub(context)..=last + context,
                ..overview(result)
            })
        };
        let (failed, others): (Vec<_>, Vec<_>) =
            (0..results.len()).partition(|&result| !results[result].violations.is_empty());
        let round = |violation: usize| failed.iter().filter_map(move |&result| close_up(result, violation));
        let rounds = results.iter().map(|result| result.violations.len()).max().unwrap_or(0);
        let first = round(0).chain(failed.iter().map(|&result| overview(result))).chain(round(1)).chain(round(2));
        let wishes = first.chain(others.iter().map(|&result| overview(result))).chain((3..rounds).flat_map(round));
        let widths: Vec<_> = results
            .iter()
            .map(|result| Layout::of(&self.program, &self.program.requirements[self.place_of(result)]).nodes().len())
            .collect();
        let mut room = self.judging.plot_bytes;
        let fits = |wish: &Wish| {
            let instants = (wish.instants.end() - wish.instants.start()).min(results[wish.result].instants) as usize;
            let bytes =
                (widths[wish.result] + 1) * (BYTES_PER_NODE + BYTES_PER_BUCKET * instants.min(Envelope::MOST_BUCKETS));
            room.checked_sub(bytes).map(|left| room = left).is_some()
        };
        let wishes: Vec<_> = wishes.filter(fits).collect();
        for (wish, plot) in wishes.iter().zip(self.record(&wishes, results)?) {
            let result = &mut report.requirements[wish.result];
            *wish.violation.map_or(&mut result.overview, |violation| &mut result.violations[violation].plot) =
                Some(plot);
        }
        Ok(())
    }

    pub fn zoom(&self, id: &str, times: RangeInclusive<f64>) -> Result<Plot> {
        let results = self.verdicts(&self.run(None).judge(&mut ())?).requirements;
        let result = results
            .iter()
            .position(|result| result.id == id)
            .ok_or_else(|| Diagnostic::error(format!("there is no requirement `{id}`")))?;
        Ok(self.record(&[Wish { result, violation: None, instants: 0..=u64::MAX, times }], &results)?.remove(0))
    }

    fn place_of(&self, result: &RequirementResult) -> usize {
        self.program.requirements.iter().position(|own| own.id == result.id).unwrap_or_default()
    }

    fn record(&self, wishes: &[Wish], results: &[RequirementResult]) -> Result<Vec<Plot>> {
        let places: Vec<_> = wishes.iter().map(|wish| self.place_of(&results[wish.result])).collect();
        let layouts: Vec<_> =
            places.iter().map(|&place| Layout::of(&self.program, &self.program.requirements[place])).collect();
        let mut run = self.run(None);
        for ((wish, layout), &requirement) in wishes.iter().zip(&layouts).zip(&places) {
            run.settings.views.push(View {
                requirement,
                instants: wish.instants.clone(),
                times: wish.times.clone(),
                nodes: layout.nodes(),
            });
        }
        let mut recordings: Vec<_> =
            run.judge(&mut ())?.into_iter().map(|outcome| outcome.recordings.into_iter()).collect();
        let plot = |((wish, layout), place): ((&Wish, Layout), usize)| {
            let (result, mut envelopes) =
                (&results[wish.result], recordings[place].next().unwrap_or_default().into_iter());
            let lane = |(lane, nodes): (Lane, Vec<Id>)| {
                let series: Vec<_> = envelopes.by_ref().take(nodes.len()).collect();
                let is_text = self.logs.catalog.find(&lane.label).is_ok_and(|signal| signal.is_text);
                let values = series.iter().flat_map(|own| &own.buckets).map(|bucket| bucket.last).filter(|_| is_text);
                Lane {
                    names: values.filter_map(|code| Some((self.labels.text(code)?, code))).collect(),
                    series,
                    ..lane
                }
            };
            let lanes = layout.lanes.into_iter().map(lane).collect();
            let violations = result.violations.iter().map(|own| (&own.range, false));
            let shades = violations.chain(result.spurious.iter().map(|range| (range, true)));
            Plot {
                lanes,
                is_untimed: result.untimed,
                strips: layout.strips.into_iter().map(|strip| strip.0).zip(envelopes).collect(),
                shades: shades
                    .map(|(range, is_spurious)| Shade { from: range.start_time, to: range.end_time, is_spurious })
                    .collect(),
            }
        };
        Ok(wishes.iter().zip(layouts).zip(places).map(plot).collect())
    }
}
