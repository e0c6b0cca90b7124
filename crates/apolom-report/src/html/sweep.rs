//! Margins and measures, against each variable of a sweep.

use apolom_diag::plural;
use maud::{Markup, html};

use crate::check::Verdict;
use crate::plot::{Axis, Dot, Lane, Plot};
use crate::run::CaseResult;

const MOST_LANES: usize = 12;

fn sweep_of(case: &CaseResult) -> Option<&str> {
    case.sweep.as_ref().map(|place| place.case.as_str())
}

fn add_dot(lanes: &mut Vec<Lane>, label: String, limit: Option<f64>, dot: Dot) {
    match lanes.iter_mut().find(|lane| lane.label == label) {
        Some(lane) => lane.dots.push(dot),
        None => lanes.push(Lane { label, dots: vec![dot], limits: Vec::from_iter(limit), ..Lane::default() }),
    }
}

/// `None` unless the variable's values are numbers.
fn plot(cases: &[CaseResult], variable: &str) -> Option<Plot> {
    let mut lanes = Vec::new();
    let mut without_values = 0;
    for case in cases {
        let x = case.sweep.as_ref()?.values.get(variable)?.as_f64()?;
        let Some(check) = &case.check else {
            without_values += 1;
            continue;
        };
        for result in &check.requirements {
            // Where there is no margin, a failure must still show.
            if let Some(y) = result.margin.or(result.fails_run.then_some(f64::NEG_INFINITY)) {
                add_dot(
                    &mut lanes,
                    format!("the margin of {}", result.id),
                    Some(0.0),
                    Dot { x, y, fails: result.fails_run },
                );
            }
        }
        for measure in &check.measures {
            let y = measure.value.as_f64().or_else(|| measure.value.as_str()?.parse().ok()).unwrap_or(f64::NAN);
            add_dot(&mut lanes, measure.id.clone(), None, Dot { x, y, fails: case.verdict == Verdict::Fail });
        }
    }
    lanes.sort_by_key(|lane| !lane.dots.iter().any(|dot| dot.fails));
    let mut omissions =
        Vec::from_iter((without_values > 0).then(|| format!("{} without results", plural(without_values, "case"))));
    if lanes.len() > MOST_LANES {
        omissions.push(format!("{} more margins and measures", lanes.len() - MOST_LANES));
        lanes.truncate(MOST_LANES);
    }
    (!lanes.is_empty()).then(|| Plot { lanes, omissions, axis: Axis::Named(variable.into()), ..Plot::default() })
}

pub fn sections(cases: &[CaseResult]) -> Markup {
    html! {
        @for sweep in cases.chunk_by(|left, right| sweep_of(left) == sweep_of(right)) {
            @if let Some(place) = &sweep[0].sweep {
                h2 { "Sweep " (place.case) }
                @for variable in place.values.keys() {
                    @match plot(sweep, variable) {
                        Some(plot) => figure.sweep { (plot.to_markup()) },
                        None => p.soft { "There are no numbers to plot against " (variable) "." },
                    }
                }
            }
        }
    }
}
