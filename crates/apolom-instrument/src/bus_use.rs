//! Finding buses by how they are used: whatever a block picks elements from is a bus, even if it comes out of another
//! file.

use apolom_model::{Activity, ApolomTree, BlockId, Port, PortKind, Role, Routing, SignalKind};
use foldhash::{HashMap, HashSet};

pub(crate) fn mark_buses(tree: &ApolomTree, routing: &Routing, kinds: &mut HashMap<Port, SignalKind>) {
    let marked = mark_upstream(tree, routing, kinds);
    if !marked.is_empty() {
        mark_downstream(tree, routing, kinds, marked);
    }
}

/// The input at which a block needs a bus, if it does.
fn bus_input(tree: &ApolomTree, block: BlockId) -> Option<Port> {
    let role = &tree[block].role;
    let declares_bus = tree[block].declared_kind(1) == Some(SignalKind::Bus);
    if let Role::Input { port, element } = role {
        return (element.is_some() || declares_bus).then(|| tree.system_of(block).input(*port));
    }
    let handles_elements = matches!(role, Role::BusSelector(_) | Role::BusAssignment);
    let is_bus_outport = matches!(role, Role::Output { .. }) && declares_bus;
    (handles_elements || is_bus_outport).then(|| block.input(1))
}

/// Marks the outputs that feed an input that needs a bus, and returns them.
fn mark_upstream(tree: &ApolomTree, routing: &Routing, kinds: &mut HashMap<Port, SignalKind>) -> Vec<Port> {
    let active = tree.blocks().filter(|&block| tree[block].traits.activity == Activity::Active);
    let mut inputs: Vec<_> = active.filter_map(|block| bus_input(tree, block)).collect();
    let mut seen = HashSet::default();
    let mut marked = Vec::new();
    while let Some(input) = inputs.pop() {
        for source in routing.sources(input) {
            if !seen.insert(source) {
                continue;
            }
            if kinds.get(&source).is_none_or(|kind| matches!(kind, SignalKind::Numeric | SignalKind::Unknown)) {
                kinds.insert(source, SignalKind::Bus);
                marked.push(source);
                inputs.extend(same_signal_as(tree, routing, source));
            }
        }
    }
    marked
}

/// Marks every other output that one of these buses reaches.
fn mark_downstream(tree: &ApolomTree, routing: &Routing, kinds: &mut HashMap<Port, SignalKind>, mut buses: Vec<Port>) {
    let mut continuations: HashMap<Port, Vec<Port>> = HashMap::default();
    for &output in kinds.keys() {
        for source in same_signal_as(tree, routing, output).into_iter().flat_map(|input| routing.sources(input)) {
            continuations.entry(source).or_default().push(output);
        }
    }
    while let Some(bus) = buses.pop() {
        for output in continuations.remove(&bus).unwrap_or_default() {
            kinds.insert(output, SignalKind::Bus);
            buses.push(output);
        }
    }
}

/// The inputs that are a bus exactly when `output` is.
fn same_signal_as(tree: &ApolomTree, routing: &Routing, output: Port) -> Vec<Port> {
    let is_element = |block: BlockId| {
        matches!(tree[block].role, Role::Input { element: Some(_), .. } | Role::Output { element: Some(_), .. })
    };
    let role = &tree[output.block].role;
    if is_element(output.block) {
        Vec::new()
    } else if let Role::Carrier(inputs) = role {
        inputs.iter().map(|&index| output.block.input(index)).collect()
    } else if *role == Role::Merge {
        tree.ports(output.block, PortKind::In).collect()
    } else {
        routing.continues(output).into_iter().filter(|input| !is_element(input.block)).collect()
    }
}
