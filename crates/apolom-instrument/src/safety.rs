//! Whether an output can be tapped without damaging the model.

use std::collections::VecDeque;

use apolom_model::{
    Activity, ApolomTree, BlockId, Dialect, Execution, FileKind, LogFormat, Port, PortKind, Role, Routing, Seal,
    SignalKind,
};
use foldhash::{HashMap, HashSet};

use crate::spread::Spread;
use crate::{Caution, Refusal, kinds};

/// How many outputs the search for a safe neighbour looks at.
const NEIGHBOURS_SEARCHED: usize = 200;

#[derive(Debug, Clone)]
pub struct Assessment {
    pub format: LogFormat,
    pub cautions: Vec<Caution>,
}

/// What follows for a signal from the subsystems around it.
#[derive(Clone, Default)]
struct Surroundings {
    refusal: Option<Refusal>,
    cautions: Vec<Caution>,
    is_exported_root: bool,
}

pub struct Safety<'a> {
    tree: &'a ApolomTree,
    routing: Routing<'a>,
    structured_format: Option<LogFormat>,
    surroundings: HashMap<BlockId, Surroundings>,
    kinds: HashMap<Port, SignalKind>,
    /// Outputs that are unsafe because of what they feed.
    refused: HashMap<Port, Refusal>,
    /// For each output that only passes a signal on, the output that computes it.
    origins: HashMap<Port, Port>,
    before_opaque_merge_feed: HashMap<Port, BlockId>,
    /// Set where the simulator drops blocks that nothing uses.
    used: Option<HashSet<Port>>,
    continuous: HashMap<Port, BlockId>,
}

impl<'a> Safety<'a> {
    pub fn new(tree: &'a ApolomTree, dialect: &dyn Dialect) -> Self {
        let (routing, habits) = (Routing::new(tree), dialect.habits());
        let mut safety = Self {
            tree,
            kinds: kinds::trace(tree, &routing),
            routing,
            structured_format: dialect.structured_format(),
            surroundings: surroundings(tree),
            refused: HashMap::default(),
            origins: HashMap::default(),
            before_opaque_merge_feed: HashMap::default(),
            used: habits.drops_unused_blocks.then(|| {
                tree.wires().filter(|wire| tree[wire.to.block].role != Role::Terminator).map(|wire| wire.from).collect()
            }),
            continuous: HashMap::default(),
        };
        if habits.drops_unfed_blocks {
            let unfed = Spread::new(tree, &safety.routing).unfed(&safety.routing);
            safety.refused.extend(unfed.into_iter().map(|(output, block)| (output, Refusal::Unfed(block))));
        }
        if habits.logs_only_at_events {
            safety.continuous = Spread::new(tree, &safety.routing).continuous();
        }
        safety.refuse_by_consumer();
        safety.find_origins();
        safety
    }

    fn refuse_by_consumer(&mut self) {
        let tree = self.tree;
        for block in tree.blocks().filter(|&block| tree[block].traits.activity != Activity::CommentedOut) {
            if tree[block].role == Role::Merge {
                self.refuse_upstream(tree.ports(block, PortKind::In).collect(), Refusal::FeedsMerge(block));
            }
            if let Some(kind) = tree[block].traits.call_port {
                self.refuse_upstream(vec![block.port(kind, 1)], Refusal::Carries(SignalKind::FunctionCall));
            }
            self.refuse_upstream(tree.ports(block, PortKind::Action).collect(), Refusal::Carries(SignalKind::Action));
        }
        for block in tree.blocks().filter(|&block| matches!(tree[block].role, Role::External(..))) {
            let trigger = block.port(PortKind::Trigger, 1);
            if self.upstream(vec![trigger]).iter().any(|source| self.kinds.get(source) == Some(&SignalKind::Unknown)) {
                self.refuse_upstream(vec![trigger], Refusal::MayBeCall(block));
            }
            // Several conditional subsystems that feed one link are how a Merge inside it would be used.
            let feeds = tree.ports(block, PortKind::In).filter_map(|input| tree.source(input));
            let conditional: Vec<_> =
                feeds.filter(|feed| tree[feed.block].traits.execution == Execution::Conditional).collect();
            if conditional.iter().any(|feed| feed.block != conditional[0].block) {
                self.before_opaque_merge_feed.extend(conditional.into_iter().map(|feed| (feed, block)));
            }
        }
    }

    /// Every output that is the same memory as one of these inputs.
    fn upstream(&self, mut inputs: Vec<Port>) -> HashSet<Port> {
        let mut found = HashSet::default();
        while let Some(input) = inputs.pop() {
            let sources = self.routing.sources(input).into_iter().filter(|&source| found.insert(source));
            inputs.extend(sources.flat_map(|source| self.routing.shares_memory_with(source)));
        }
        found
    }

    /// Refuses every output that is the same memory as one of these inputs.
    fn refuse_upstream(&mut self, mut inputs: Vec<Port>, refusal: Refusal) {
        let tree = self.tree;
        while let Some(input) = inputs.pop() {
            for source in self.routing.sources(input) {
                if self.refused.contains_key(&source) {
                    continue;
                }
                self.refused.insert(source, refusal);
                let block = &tree[source.block];
                let is_merge = matches!(refusal, Refusal::FeedsMerge(_));
                let is_plain = PortKind::CONTROLS.iter().all(|&kind| block.ports.get(kind) == 0);
                if is_merge && is_plain && matches!(block.role, Role::External(..)) {
                    let feeds = self.upstream(tree.ports(source.block, PortKind::In).collect()).into_iter();
                    self.before_opaque_merge_feed.extend(feeds.map(|feed| (feed, source.block)));
                }
                // A conditional subsystem copies what it passes on, so the signal outside it is another.
                let is_entry = matches!(block.role, Role::Input { .. })
                    && tree[tree.system_of(source.block)].traits.execution == Execution::Conditional;
                if !(is_merge && is_entry) {
                    inputs.extend(self.routing.shares_memory_with(source));
                }
            }
        }
    }

    fn find_origins(&mut self) {
        for output in self.tree.blocks().flat_map(|block| self.tree.ports(block, PortKind::Out)) {
            let (mut chain, mut at) = (Vec::new(), output);
            while !self.origins.contains_key(&at) {
                self.origins.insert(at, at);
                chain.push(at);
                at = self.routing.continues(at).first().and_then(|&input| self.tree.source(input)).unwrap_or(at);
            }
            let origin = self.origins[&at];
            self.origins.extend(chain.into_iter().map(|link| (link, origin)));
        }
    }

    /// How to log an output, or why not to. `wanted` is the format that the mapping asks for.
    pub fn assess(&self, output: Port, wanted: Option<LogFormat>) -> Result<Assessment, Refusal> {
        let tree = self.tree;
        let (block, system) = (&tree[output.block], tree.system_of(output.block));
        let around = &self.surroundings[&system];
        let kind = self.kinds.get(&output).copied().unwrap_or(SignalKind::Numeric);
        let is_writable = !matches!(
            kind,
            SignalKind::FunctionCall
                | SignalKind::Action
                | SignalKind::String
                | SignalKind::Message
                | SignalKind::VariableSize
        );
        let origin = self.origins.get(&output).map_or(output.block, |origin| origin.block);
        let refusals = [
            around.refusal,
            output.kind.is_physical().then_some(Refusal::Physical),
            (output.kind == PortKind::EventOut).then_some(Refusal::Event),
            (output.kind == PortKind::State).then_some(Refusal::StatePort),
            around.is_exported_root.then_some(Refusal::File(FileKind::ExportedFunctions)),
            tree[system].traits.has_variants.then_some(Refusal::AmongVariants(system)),
            (block.traits.activity != Activity::Active).then_some(Refusal::Commented(output.block)),
            [origin]
                .into_iter()
                .chain(tree.ancestors(origin))
                .find(|&block| tree[block].traits.activity == Activity::CommentedOut)
                .map(Refusal::Commented),
            self.refused.get(&output).copied(),
            (!is_writable).then_some(Refusal::Carries(kind)),
        ];
        if let Some(refusal) = refusals.into_iter().flatten().next() {
            return Err(refusal);
        }
        let is_structured = matches!(kind, SignalKind::Bus | SignalKind::Matrix | SignalKind::Complex);
        let format = match (wanted, is_structured) {
            (Some(LogFormat::Array), true) => return Err(Refusal::NoArray(kind)),
            (_, true) => self.structured_format.ok_or(Refusal::NoArray(kind))?,
            (Some(LogFormat::Timeseries), _) if matches!(kind, SignalKind::WideInteger(_)) => {
                return Err(Refusal::Carries(kind));
            }
            (Some(LogFormat::Timeseries), false) => self.structured_format.ok_or(Refusal::NoTimeseries)?,
            (_, false) => LogFormat::Array,
        };
        let traits = &tree[origin].traits;
        let own = [
            traits.is_variant_switch.then_some(Caution::Variant(origin)),
            traits.is_constant.then_some(Caution::Constant),
            traits.takes_type_from_consumers.then_some(Caution::TypeFromConsumers),
            traits.takes_rate_from_consumers.then_some(Caution::RateFromConsumers),
            (kind == SignalKind::Unknown && format == LogFormat::Array).then_some(Caution::KindUnknown),
            matches!(kind, SignalKind::WideInteger(bits) if bits > f64::MANTISSA_DIGITS)
                .then_some(Caution::LosesPrecision),
            self.used.as_ref().is_some_and(|used| !used.contains(&output)).then_some(Caution::DeadCode),
            self.continuous.contains_key(&output).then_some(Caution::Continuous),
            self.before_opaque_merge_feed.get(&output).map(|&link| Caution::MayFeedMerge(link)),
        ];
        Ok(Assessment { format, cautions: around.cautions.iter().copied().chain(own.into_iter().flatten()).collect() })
    }

    /// The safe output that best stands in for a refused one: downstream if there is one, since that is where a
    /// Merge or a sealed subsystem delivers its result.
    pub fn nearest_safe(&self, refused: Port, refusal: Refusal) -> Option<Port> {
        let tree = self.tree;
        let outputs = |block| tree.ports(block, PortKind::Out);
        let start = match refusal {
            Refusal::File(FileKind::Library | FileKind::SharedSubsystem) => return None,
            Refusal::FeedsMerge(merge) => merge.output(1),
            Refusal::Sealed(owner, Seal::Generated) => owner.output(1),
            _ => refused,
        };
        let downstream = |port: Port| -> Vec<Port> {
            let consumers = tree.wires_from(port.block).filter(|wire| wire.from == port).map(|wire| wire.to.block);
            let onward = |block: BlockId| match tree[block].role {
                Role::Output { port, .. } if tree.system_of(block) != BlockId::ROOT => {
                    vec![tree.system_of(block).output(port)]
                }
                _ => outputs(block).collect(),
            };
            consumers.flat_map(onward).collect()
        };
        let around = |port: Port| -> Vec<Port> {
            let feeds = tree.wires_into(port.block).map(|wire| wire.from);
            outputs(port.block)
                .chain(feeds)
                .chain(outputs(tree.system_of(port.block)))
                .chain(downstream(port))
                .collect()
        };
        self.search(start, &downstream).or_else(|| self.search(start, &around))
    }

    fn search(&self, start: Port, next: &dyn Fn(Port) -> Vec<Port>) -> Option<Port> {
        let (mut queue, mut seen) = (VecDeque::from([start]), HashSet::from_iter([start]));
        for _ in 0..NEIGHBOURS_SEARCHED {
            let port = queue.pop_front()?;
            if port.index <= self.tree[port.block].ports.get(port.kind) && self.assess(port, None).is_ok() {
                return Some(port);
            }
            queue.extend(next(port).into_iter().filter(|&port| port.block != BlockId::ROOT && seen.insert(port)));
        }
        None
    }
}

fn surroundings(tree: &ApolomTree) -> HashMap<BlockId, Surroundings> {
    let root = Surroundings {
        refusal: matches!(tree.file_kind, FileKind::Library | FileKind::SharedSubsystem)
            .then_some(Refusal::File(tree.file_kind)),
        is_exported_root: tree.file_kind == FileKind::ExportedFunctions,
        cautions: Vec::from_iter(
            (tree[BlockId::ROOT].traits.execution == Execution::Conditional)
                .then_some(Caution::Conditional(BlockId::ROOT)),
        ),
    };
    let mut all = HashMap::from_iter([(BlockId::ROOT, root)]);
    for system in tree.blocks().filter(|&block| !tree.children(block).is_empty()) {
        let (traits, parent) = (&tree[system].traits, tree.system_of(system));
        let mut inside = all[&parent].clone();
        inside.refusal = (inside.refusal)
            .or((traits.activity != Activity::Active).then_some(Refusal::Commented(system)))
            .or(traits.seal.map(|seal| Refusal::Sealed(system, seal)))
            .or(tree[system].dumper().map(|_| Refusal::InDumper));
        inside.is_exported_root &= traits.execution == Execution::Virtual;
        inside.cautions.extend(tree[parent].traits.has_variants.then_some(Caution::Variant(system)));
        match traits.execution {
            Execution::Conditional => inside.cautions.push(Caution::Conditional(system)),
            Execution::Iterated => inside.cautions.push(Caution::Iterated(system)),
            Execution::Virtual | Execution::Atomic => {}
        }
        all.insert(system, inside);
    }
    all
}
