//! What the plots of one requirement show: lanes for numbers, and strips for conditions.

use apolom_diag::plural;
use apolom_report::html::Lane;
use apolom_spec::{Comparison, Graph, Id, Node, Program, Requirement, Unary};

use super::deadlines::Deadline;

const SIGNALS_SHOWN: usize = 6;
const COMPARISONS_SHOWN: usize = 2;
const PARTS_SHOWN: usize = 8;
/// Of a rule with more parts, only those that fail are shown, if any do.
const FEW_PARTS: usize = 4;

/// Lanes and strips, with nodes in place of their samples.
pub struct Layout {
    pub lanes: Vec<LaneLayout>,
    pub strips: Vec<StripLayout>,
    /// What there is no room for.
    pub omissions: Vec<String>,
}

pub struct LaneLayout {
    /// The lane, with its `series` still empty.
    pub lane: Lane,
    /// The node for each of the lane's series.
    pub nodes: Vec<Id>,
}

pub struct StripLayout {
    pub label: String,
    pub node: Id,
    pub must_hold: bool,
}

impl Layout {
    /// `blamed` are the parts and rules that fail. They and their signals come first.
    pub fn of(program: &Program, requirement: &Requirement, blamed: &[Id]) -> Self {
        let graph = &program.graph;
        let mut omissions = Vec::new();
        let mut parts: Vec<_> =
            requirement.main.parts.iter().filter(|(_, node)| *node != requirement.main.node).collect();
        let part_count = parts.len();
        let is_narrowed = part_count > FEW_PARTS && parts.iter().any(|(_, node)| blamed.contains(node));
        parts.retain(|(_, node)| !is_narrowed || blamed.contains(node));
        parts.truncate(PARTS_SHOWN);
        if parts.len() < part_count {
            omissions.push(plural(part_count - parts.len(), "other part"));
        }

        let in_focus = graph.needed_by(blamed.iter().copied().chain(requirement.trigger));
        let is_in_focus = |&input: &usize| in_focus.binary_search(&program.inputs[input].1).is_ok();
        let mut inputs = requirement.inputs.clone();
        inputs.retain(|input| !is_narrowed || is_in_focus(input));
        if inputs.len() > SIGNALS_SHOWN {
            inputs.sort_by_key(|input| !is_in_focus(input));
            inputs.truncate(SIGNALS_SHOWN);
        }
        if inputs.len() < requirement.inputs.len() {
            omissions.push(plural(requirement.inputs.len() - inputs.len(), "other signal"));
        }

        let mut lanes = signal_lanes(program, &inputs);
        let mut conditions = conditions(requirement);
        conditions.retain(|(_, node)| !is_narrowed || blamed.contains(node));
        conditions.sort_by_key(|(_, node)| !blamed.contains(node));
        add_comparisons(&mut lanes, graph, &conditions);
        let answer =
            blamed.first().and_then(|&condition| Deadline::in_condition(graph, condition)).map(|found| found.answer);
        Self { lanes, strips: strips(requirement, &parts, answer), omissions }
    }

    /// The nodes of the lanes, and then those of the strips.
    pub fn nodes(&self) -> Vec<Id> {
        let of_lanes = self.lanes.iter().flat_map(|lane| lane.nodes.iter().copied());
        of_lanes.chain(self.strips.iter().map(|strip| strip.node)).collect()
    }
}

fn signal_lanes(program: &Program, inputs: &[usize]) -> Vec<LaneLayout> {
    let mut lanes = Vec::new();
    for &index in inputs {
        let (input, node) = &program.inputs[index];
        lanes.push(LaneLayout { lane: Lane { label: input.label.clone(), ..Lane::default() }, nodes: vec![*node] });
    }
    lanes
}

/// A comparison adds its limits to the lane that shows its values. If there is none, it may get a lane of its own.
fn add_comparisons(lanes: &mut Vec<LaneLayout>, graph: &Graph, conditions: &[(&str, Id)]) {
    let most_lanes = lanes.len() + COMPARISONS_SHOWN;
    for &(text, condition) in conditions {
        for id in graph.needed_by([condition]) {
            let Some(Inequality { nodes, limits }) = Inequality::at(graph, id) else { continue };
            if let Some(existing) = lanes.iter_mut().find(|lane| lane.nodes == nodes) {
                existing.lane.limits.extend(limits);
            } else if lanes.len() < most_lanes && deserves_lane(graph, id, &nodes) {
                let series_names = if nodes.len() > 1 {
                    vec!["the lower side of the comparison", "the upper side"]
                } else {
                    Vec::new()
                };
                let lane =
                    Lane { label: format!("what is compared in {text}"), limits, series_names, ..Lane::default() };
                lanes.push(LaneLayout { lane, nodes });
            }
        }
    }
}

/// The parts of each rule and then the rule itself, each with its text.
fn conditions(requirement: &Requirement) -> Vec<(&str, Id)> {
    let mut conditions = Vec::new();
    for rule in requirement.rules() {
        conditions.extend(rule.parts.iter().map(|(text, node)| (text.as_str(), *node)));
        conditions.push((rule.text.as_str(), rule.node));
    }
    conditions
}

/// The sides of a `<` or a `<=`.
struct Inequality {
    /// The sides that vary.
    nodes: Vec<Id>,
    /// The lines to draw for a side that is constant.
    limits: Vec<f64>,
}

impl Inequality {
    /// The inequality at a node. `None` for any other kind of node, and for a comparison with infinity.
    fn at(graph: &Graph, id: Id) -> Option<Self> {
        let Node::Compare(Comparison::Less | Comparison::LessOrEqual, left, right) = graph.node(id) else {
            return None;
        };
        let sides = [without_snap(graph, left), without_snap(graph, right)];
        if sides.iter().any(|&side| graph.constant(side).is_some_and(f64::is_infinite)) {
            return None;
        }
        let limit = sides.iter().find_map(|&side| graph.constant(side));
        let nodes: Vec<_> = sides.into_iter().filter(|&side| graph.constant(side).is_none()).collect();
        // `abs(x) < 2` is shown as `x` between 2 and -2.
        if let [only] = nodes[..]
            && let Node::Unary(Unary::Abs, signal) = graph.node(only)
            && matches!(graph.node(signal), Node::Input(_))
        {
            let limits = limit.map_or(Vec::new(), |limit| vec![limit, -limit]);
            return Some(Self { nodes: vec![signal], limits });
        }
        Some(Self { nodes, limits: Vec::from_iter(limit) })
    }
}

fn without_snap(graph: &Graph, id: Id) -> Id {
    if let Node::Snap(time, _) = graph.node(id) { time } else { id }
}

/// Whether a comparison reads a signal, and its sides are plain series of numbers.
fn deserves_lane(graph: &Graph, comparison: Id, sides: &[Id]) -> bool {
    let is_plain = |id: Id| !graph.is_direct(id) && !matches!(graph.node(id), Node::Nth(_) | Node::Automaton(..));
    let has_plain_sides = sides.iter().all(|&side| graph.needed_by([side]).into_iter().all(is_plain));
    graph.reads_signal(comparison) && graph.free_scopes(comparison).is_empty() && has_plain_sides
}

/// The trigger, what would answer it, some parts of the main rule, and then each rule as a whole.
fn strips(requirement: &Requirement, parts: &[&(String, Id)], answer: Option<Id>) -> Vec<StripLayout> {
    let strip = |label: &str, node, must_hold| StripLayout { label: label.into(), node, must_hold };
    let mut strips = Vec::from_iter(requirement.trigger.map(|node| strip("the trigger", node, false)));
    strips.extend(answer.map(|node| strip("the answer", node, false)));
    strips.extend(parts.iter().map(|(text, node)| strip(text, *node, requirement.trigger.is_none())));
    strips.push(strip("the main rule", requirement.main.node, true));
    for rule in requirement.constraints.iter().chain(&requirement.safeguards) {
        strips.push(strip(&format!("{}: {}", rule.name, rule.text), rule.node, false));
    }
    strips
}
