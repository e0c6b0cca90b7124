//! What each output carries, traced from the blocks that say so. Above all, which signals are buses.

use std::rc::Rc;

use apolom_model::{Activity, ApolomTree, BlockId, Port, PortKind, Role, Routing, SignalKind, Text};
use foldhash::{HashMap, HashSet};

#[derive(Clone)]
struct Carried {
    kind: SignalKind,
    /// The label that a Bus Creator would give it.
    name: Option<Text>,
    /// For a bus whose layout the file shows: the outputs that its elements come from.
    elements: Option<Rc<[(Text, Port)]>>,
}

impl Carried {
    fn of(kind: SignalKind) -> Self {
        Self { kind, name: None, elements: None }
    }
}

struct Tracer<'a> {
    tree: &'a ApolomTree,
    routing: &'a Routing<'a>,
    known: HashMap<Port, Carried>,
    /// What the data stores that declare a type hold.
    stores: HashMap<&'a str, SignalKind>,
}

/// The kind of every output.
pub(crate) fn trace(tree: &ApolomTree, routing: &Routing) -> HashMap<Port, SignalKind> {
    let store = |block: BlockId| match &tree[block].role {
        Role::Store(name) => Some((name.as_str(), tree[block].declared_kind(1)?)),
        _ => None,
    };
    let mut tracer =
        Tracer { tree, routing, known: HashMap::default(), stores: tree.blocks().filter_map(store).collect() };
    let mut entered = HashSet::default();
    // Depth first with a stack of our own, since chains can be as long as the model.
    let mut stack: Vec<_> =
        tree.blocks().rev().flat_map(|block| tree.ports(block, PortKind::Out)).map(|port| (port, false)).collect();
    while let Some((output, is_ready)) = stack.pop() {
        if is_ready {
            let mut carried = tracer.work_out(output);
            carried.name = tree[output.block].signal_name(output.index).map(Text::from).or(carried.name);
            tracer.known.insert(output, carried);
        } else if entered.insert(output) {
            stack.push((output, true));
            stack.extend(
                tracer
                    .inputs_behind(output)
                    .into_iter()
                    .flat_map(|input| routing.sources(input))
                    .map(|port| (port, false)),
            );
        }
    }
    let mut kinds: HashMap<_, _> = tracer.known.into_iter().map(|(port, carried)| (port, carried.kind)).collect();
    mark_what_is_used_as_a_bus(tree, routing, &mut kinds);
    kinds
}

impl Tracer<'_> {
    /// The inputs that decide what an output carries.
    fn inputs_behind(&self, output: Port) -> Vec<Port> {
        let (block, tree) = (output.block, self.tree);
        match &tree[block].role {
            _ if tree[block].traits.activity == Activity::CommentedThrough => self.routing.continues(output),
            Role::Carrier(inputs) if !inputs.is_empty() => inputs.iter().map(|&index| block.input(index)).collect(),
            Role::Carrier(_) | Role::Merge | Role::Elementwise => tree.ports(block, PortKind::In).collect(),
            _ => self.routing.shares_memory_with(output),
        }
    }

    /// What arrives at these inputs. A loop contributes nothing.
    fn arriving(&self, inputs: &[Port]) -> impl Iterator<Item = &Carried> {
        inputs.iter().flat_map(|&input| self.routing.sources(input)).filter_map(|source| self.known.get(&source))
    }

    fn work_out(&self, output: Port) -> Carried {
        let block = &self.tree[output.block];
        let inputs = self.inputs_behind(output);
        let telling = |carried: &&Carried| match carried.kind {
            SignalKind::Numeric => 2,
            SignalKind::Unknown => 1,
            _ => 0,
        };
        let through = self.arriving(&inputs).min_by_key(telling).cloned().unwrap_or(Carried::of(SignalKind::Numeric));
        let only = |kinds: &[SignalKind]| {
            let kind = self.arriving(&inputs).map(|carried| carried.kind).find(|kind| kinds.contains(kind));
            Carried::of(kind.unwrap_or(SignalKind::Numeric))
        };
        let traced = match &block.role {
            _ if block.traits.activity == Activity::CommentedThrough => through,
            Role::External(..) => Carried::of(SignalKind::Unknown),
            Role::Input { element: Some(path), .. } => self.element(&through, path),
            Role::Subsystem if self.has_elements(self.routing.inner_ends(output)) => self.bus_of_element_ports(output),
            Role::BusCreator(names) => {
                match only(&[SignalKind::String, SignalKind::VariableSize, SignalKind::Message]).kind {
                    SignalKind::Numeric => self.bus(output.block, names),
                    unwritable => Carried { kind: unwritable, ..self.bus(output.block, names) },
                }
            }
            Role::BusSelector(paths) if paths.is_empty() => Carried::of(SignalKind::Bus),
            Role::BusSelector(paths) => {
                self.element(&through, paths.get(output.index as usize - 1).map_or("", Text::as_str))
            }
            Role::BusAssignment => {
                let bus = self.arriving(&[output.block.input(1)]).next().cloned();
                Carried { kind: SignalKind::Bus, ..bus.unwrap_or(through) }
            }
            Role::Regroup if self.is_array_of_buses(output, &inputs) => Carried { name: None, ..through },
            Role::Regroup => only(&[SignalKind::FunctionCall, SignalKind::Complex, SignalKind::VariableSize]),
            Role::Store(name) => Carried::of(self.stores.get(name.as_str()).copied().unwrap_or(SignalKind::Unknown)),
            Role::Elementwise => only(&[SignalKind::Matrix, SignalKind::Complex, SignalKind::VariableSize]),
            Role::Carrier(_) | Role::Merge => Carried { name: None, ..through },
            _ => through,
        };
        match block.declared_kind(output.index).filter(|_| block.traits.activity == Activity::Active) {
            Some(kind) if kind != traced.kind => Carried { kind, elements: None, ..traced },
            _ => traced,
        }
    }

    /// Concatenating and selecting keep buses whole, while a Mux or Demux flattens them.
    fn is_array_of_buses(&self, output: Port, inputs: &[Port]) -> bool {
        self.tree[output.block].traits.keeps_buses
            && self.arriving(inputs).any(|carried| carried.kind == SignalKind::Bus)
    }

    fn has_elements(&self, ends: &[BlockId]) -> bool {
        ends.iter().any(|&end| matches!(self.tree[end].role, Role::Output { element: Some(_), .. }))
    }

    fn bus_of_element_ports(&self, output: Port) -> Carried {
        let element = |&end: &BlockId| match &self.tree[end].role {
            Role::Output { element, .. } => Some((element.clone()?, self.tree.source(end.input(1))?)),
            _ => None,
        };
        Carried {
            elements: Some(self.routing.inner_ends(output).iter().filter_map(element).collect()),
            ..Carried::of(SignalKind::Bus)
        }
    }

    fn bus(&self, creator: BlockId, names: &[Text]) -> Carried {
        let element = |input: Port| {
            let source = self.tree.source(input)?;
            let own = names.get(input.index as usize - 1).filter(|name| !name.is_empty()).cloned();
            let name = own.or_else(|| self.known.get(&source)?.name.clone());
            Some((name.unwrap_or_else(|| format!("signal{}", input.index).into()), source))
        };
        Carried {
            elements: Some(self.tree.ports(creator, PortKind::In).filter_map(element).collect()),
            ..Carried::of(SignalKind::Bus)
        }
    }

    fn element(&self, bus: &Carried, path: &str) -> Carried {
        let name = path.rsplit('.').next().map(Text::from);
        let (mut bus, mut rest) = (bus, path);
        loop {
            let elements = bus.elements.as_deref().unwrap_or_default();
            let below = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|after| after.starts_with('.'));
            let step = elements
                .iter()
                .find(|(own, _)| own == rest)
                .or_else(|| elements.iter().find(|(own, _)| below(rest, own)));
            match step.and_then(|(own, source)| Some((own, self.known.get(source)?))) {
                Some((own, found)) if own == rest => return Carried { name, ..found.clone() },
                Some((own, found)) => (bus, rest) = (found, &rest[own.len() + 1..]),
                // Element ports give dotted names, and each level above their leaves is a bus.
                None if elements.iter().any(|(own, _)| below(own, rest)) => {
                    return Carried { name, ..Carried::of(SignalKind::Bus) };
                }
                None => return Carried { name, ..Carried::of(SignalKind::Unknown) },
            }
        }
    }
}

/// Whatever a block picks elements from is a bus, even if it comes out of another file.
fn mark_what_is_used_as_a_bus(tree: &ApolomTree, routing: &Routing, kinds: &mut HashMap<Port, SignalKind>) {
    let mut inputs: Vec<_> = (tree.blocks().filter(|&block| tree[block].traits.activity == Activity::Active))
        .filter_map(|block| match &tree[block].role {
            Role::BusSelector(_) | Role::BusAssignment => Some(block.input(1)),
            Role::Input { port, element: Some(_) } => Some(tree.system_of(block).input(*port)),
            Role::Input { port, .. } if tree[block].declared_kind(1) == Some(SignalKind::Bus) => {
                Some(tree.system_of(block).input(*port))
            }
            Role::Output { .. } if tree[block].declared_kind(1) == Some(SignalKind::Bus) => Some(block.input(1)),
            _ => None,
        })
        .collect();
    let mut seen = HashSet::default();
    let mut marked = Vec::new();
    while let Some(input) = inputs.pop() {
        for source in routing.sources(input).into_iter().filter(|&source| seen.insert(source)) {
            if kinds.get(&source).is_none_or(|kind| matches!(kind, SignalKind::Numeric | SignalKind::Unknown)) {
                kinds.insert(source, SignalKind::Bus);
                marked.push(source);
                inputs.extend(same_signal_as(tree, routing, source));
            }
        }
    }
    // Every other place that such a signal reaches carries the bus too.
    let mut continuations: HashMap<Port, Vec<Port>> = HashMap::default();
    for &output in kinds.keys().filter(|_| !marked.is_empty()) {
        for source in same_signal_as(tree, routing, output).into_iter().flat_map(|input| routing.sources(input)) {
            continuations.entry(source).or_default().push(output);
        }
    }
    while let Some(bus) = marked.pop() {
        for output in continuations.remove(&bus).unwrap_or_default() {
            kinds.insert(output, SignalKind::Bus);
            marked.push(output);
        }
    }
}

/// The inputs that are a bus exactly when `output` is.
fn same_signal_as(tree: &ApolomTree, routing: &Routing, output: Port) -> Vec<Port> {
    let is_element = |block: BlockId| {
        matches!(tree[block].role, Role::Input { element: Some(_), .. } | Role::Output { element: Some(_), .. })
    };
    match &tree[output.block].role {
        _ if is_element(output.block) => Vec::new(),
        Role::Carrier(inputs) => inputs.iter().map(|&index| output.block.input(index)).collect(),
        Role::Merge => tree.ports(output.block, PortKind::In).collect(),
        _ => routing.continues(output).into_iter().filter(|input| !is_element(input.block)).collect(),
    }
}
