//! What the plots of one requirement show: lanes for numbers, and strips for conditions.

use apolom_report::html::Lane;
use apolom_spec::{Comparison, Graph, Id, Node, Program, Requirement, Unary};

const SIGNALS_SHOWN: usize = 6;
const COMPARISONS_SHOWN: usize = 2;
const PARTS_SHOWN: usize = 8;

/// Lanes and strips, with nodes in place of their samples.
pub struct Layout {
    pub lanes: Vec<LaneLayout>,
    pub strips: Vec<StripLayout>,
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
    pub is_main_rule: bool,
}

impl Layout {
    pub fn of(program: &Program, requirement: &Requirement) -> Self {
        let mut lanes = signal_lanes(program, requirement);
        add_comparisons(&mut lanes, &program.graph, requirement);
        Self { lanes, strips: strips(requirement) }
    }

    /// The nodes of the lanes, and then those of the strips.
    pub fn nodes(&self) -> Vec<Id> {
        let of_lanes = self.lanes.iter().flat_map(|lane| lane.nodes.iter().copied());
        of_lanes.chain(self.strips.iter().map(|strip| strip.node)).collect()
    }
}

fn signal_lanes(program: &Program, requirement: &Requirement) -> Vec<LaneLayout> {
    let mut lanes = Vec::new();
    for &index in requirement.inputs.iter().take(SIGNALS_SHOWN) {
        let (input, node) = &program.inputs[index];
        lanes.push(LaneLayout { lane: Lane { label: input.label.clone(), ..Lane::default() }, nodes: vec![*node] });
    }
    lanes
}

/// A comparison adds its limits to the lane that shows its values. If there is none, it may get a lane of its own.
fn add_comparisons(lanes: &mut Vec<LaneLayout>, graph: &Graph, requirement: &Requirement) {
    let most_lanes = lanes.len() + COMPARISONS_SHOWN;
    for (text, condition) in conditions(requirement) {
        for id in graph.needed_by([condition]) {
            let Some(Inequality { nodes, limits }) = Inequality::at(graph, id) else { continue };
            if let Some(existing) = lanes.iter_mut().find(|lane| lane.nodes == nodes) {
                existing.lane.limits.extend(limits);
            } else if lanes.len() < most_lanes && deserves_lane(graph, id, &nodes) {
                let lane = Lane { label: format!("compared in {text}"), limits, ..Lane::default() };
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

/// The trigger, the parts of the main rule, and then each rule as a whole.
fn strips(requirement: &Requirement) -> Vec<StripLayout> {
    let main = &requirement.main;
    let mut strips = Vec::new();
    if let Some(node) = requirement.trigger {
        strips.push(StripLayout { label: "the trigger".into(), node, is_main_rule: false });
    }
    for (text, node) in main.parts.iter().filter(|(_, node)| *node != main.node).take(PARTS_SHOWN) {
        strips.push(StripLayout { label: text.clone(), node: *node, is_main_rule: false });
    }
    strips.push(StripLayout { label: "the main rule".into(), node: main.node, is_main_rule: true });
    for rule in requirement.constraints.iter().chain(&requirement.safeguards) {
        let label = format!("{}: {}", rule.name, rule.text);
        strips.push(StripLayout { label, node: rule.node, is_main_rule: false });
    }
    strips
}
