//! A block, and what its dialect says that it means.

use crate::{Dumper, Facing, Params, PortCounts, PortKind, Rect, Stroke, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagScope {
    Local,
    Scoped,
    Global,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum External {
    LibraryLink,
    ModelReference,
    SubsystemReference,
}

/// What a block does to the signals that pass it, in terms that every dialect shares.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Role {
    /// Computes its outputs. Blocks of unknown type are this too.
    #[default]
    Other,
    Subsystem,
    /// A block whose contents are in another file, with the name of what it refers to.
    External(External, Text),
    /// Stands inside a subsystem for one of its input ports, or for one element of the bus there.
    Input {
        port: u32,
        element: Option<Text>,
    },
    Output {
        port: u32,
        element: Option<Text>,
    },
    Goto(Text, TagScope),
    From(Text),
    /// Makes a scoped tag visible in its subsystem and below.
    TagVisibility(Text),
    /// A block whose inputs share one buffer with its output.
    Merge,
    /// Joins, splits or picks elements without copying them.
    Regroup,
    /// Hands its input on unchanged, without copying it.
    Passthrough,
    /// Copies one of these inputs to its output, whatever kind of signal it is. An empty list means any of its inputs.
    Carrier(Vec<u32>),
    /// Arithmetic that keeps a matrix a matrix, and a complex signal complex.
    Elementwise,
    /// Makes a bus. The list has the elements' names, or is empty if the block gives none.
    BusCreator(Vec<Text>),
    /// Picks elements of a bus, with a dotted name for each output. An empty list means one output that is a bus.
    BusSelector(Vec<Text>),
    BusAssignment,
    /// Declares, reads or writes the data store of this name.
    Store(Text),
    Terminator,
    /// A fork in a line that the file stores as a block. The wiring passes straight through it.
    Junction,
    Dumper(Dumper),
    /// Ticks with this period, only to make the dumpers of continuous signals take samples.
    SamplingClock(Text),
}

/// What travels on a line, as far as the file shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SignalKind {
    Numeric,
    /// An integer or fixed-point number of this many bits, which are more than 32.
    WideInteger(u32),
    Matrix,
    Complex,
    Bus,
    String,
    Message,
    VariableSize,
    FunctionCall,
    Action,
    /// Decided in another file, or only when the model compiles.
    Unknown,
}

/// Why no block may be added anywhere inside a subsystem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seal {
    /// The tool rebuilds the contents from a chart, a script or a dialog.
    Generated,
    SelfModifying,
    ReadOnly,
    /// Takes marks for signal logging, but no block that writes a file or plays a signal.
    ForEach,
    /// Runs once for each neighbourhood of a matrix.
    Neighborhood,
    /// A setting elsewhere decides what the contents are, and can put others in their place.
    Swappable,
    /// Runs only when the model starts, resets or ends.
    LifeCycle,
}

impl Seal {
    /// Whether even a changed parameter inside would be lost or refused.
    pub fn is_rebuilt(self) -> bool {
        matches!(self, Self::Generated | Self::SelfModifying | Self::ReadOnly | Self::Swappable)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Execution {
    /// Only groups blocks on the screen.
    #[default]
    Virtual,
    Atomic,
    Conditional,
    Iterated,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Active,
    CommentedOut,
    CommentedThrough,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    /// Rows and columns.
    pub matrix: Option<(usize, usize)>,
    pub is_complex: bool,
}

/// A state of a chart, whose activity can be logged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChartState {
    /// The names from the chart down to the state, joined by dots.
    pub path: Text,
    /// The model has logging settings of its own for the state.
    pub has_own_logging: bool,
}

/// Facts about a block that bear on whether its signals can be tapped.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Traits {
    pub activity: Activity,
    pub execution: Execution,
    pub seal: Option<Seal>,
    /// The block's children are alternatives, joined to its ports by name and not by lines.
    pub has_variants: bool,
    /// The block's outputs exist only in some variants.
    pub is_variant_switch: bool,
    /// The input that takes a function call.
    pub call_port: Option<PortKind>,
    /// What the block says that its outputs carry, by output number. `None` stands for all outputs.
    pub declared: Vec<(Option<u32>, SignalKind)>,
    pub takes_type_from_consumers: bool,
    pub takes_rate_from_consumers: bool,
    pub is_constant: bool,
    /// The block regroups arrays of buses without taking them apart.
    pub keeps_buses: bool,
    /// The block's outputs change between events.
    pub is_continuous: bool,
    /// The block causes events again and again.
    pub is_clock: bool,
    /// The block takes a step, or fires an event, each time that its input is computed.
    pub steps_with_input: bool,
    /// The block can act on the model in ways that no line shows.
    pub reaches_far: bool,
    /// The block decides when, or how often, the subsystem around it runs.
    pub governs_parent: bool,
    /// The file gives the block no name, so the reader made one up.
    pub is_unnamed: bool,
    /// The angle of each input from the top, up to 180 degrees. Empty unless the block is round.
    pub round_inputs: Vec<u8>,
    /// How many bytes the reader added to the block's name, to tell it from another block of the same name.
    pub mark_length: usize,
    /// The shape of each output, where the file shows it. A flat log does not record it.
    pub shapes: Vec<(u32, Shape)>,
    /// A file that the block reads or writes.
    pub data_file: Option<Text>,
    /// The entries of a dictionary that would say what the outputs carry, by output number as in `declared`.
    pub type_names: Vec<(Option<u32>, Text)>,
    /// The outputs for which the model has logging settings of its own.
    pub logged_outputs: Vec<u32>,
    /// The states of a chart, one for each port of the kind [`PortKind::Activity`].
    pub states: Vec<ChartState>,
    /// The file has no such block: it stands for a mark for signal logging on the output that feeds it.
    pub is_mark: bool,
    /// What the block refers to, once the contents of that have been included in it.
    pub opened: Option<(External, Text)>,
    /// The name of the referenced model that has been included in the block.
    pub model_name: Option<Text>,
    /// That model's root holds only functions for other code to call.
    pub exports_functions: bool,
    /// A variant condition can put another model in that one's place.
    pub has_other_models: bool,
    /// The parameters that a link sets on blocks inside it, by their paths from the link.
    pub overrides: Vec<(Text, Params)>,
    /// A link around the block sets one of its parameters.
    pub is_overridden: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Block {
    pub name: Text,
    /// The dialect's name for the type of block.
    pub kind: Text,
    /// The file's own id, which survives renaming.
    pub id: Option<Text>,
    pub role: Role,
    pub traits: Traits,
    pub ports: PortCounts,
    pub bounds: Rect,
    pub facing: Facing,
    /// The parameters written on the block. [`crate::ApolomTree::param`] also applies defaults.
    pub params: Params,
    /// The names of the lines that leave the block, by output.
    pub signal_names: Vec<(u32, Text)>,
    /// The lines drawn inside the block. Empty unless the file was read in full detail.
    pub strokes: Vec<Stroke>,
    /// The text that is written among them.
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub text: String,
    pub bounds: Rect,
}

impl Block {
    /// The name that the user gave the block, without what the reader added. Empty if the user gave none.
    pub fn label(&self) -> &str {
        let length = self.name.len() - self.traits.mark_length;
        if self.traits.is_unnamed { "" } else { &self.name[..length] }
    }

    pub fn signal_name(&self, output: u32) -> Option<&str> {
        self.signal_names.iter().find(|(port, _)| *port == output).map(|(_, name)| name.as_str())
    }

    pub fn declared_kind(&self, output: u32) -> Option<SignalKind> {
        self.traits.declared.iter().find(|(port, _)| port.is_none_or(|port| port == output)).map(|&(_, kind)| kind)
    }

    pub fn type_name(&self, output: u32) -> Option<&str> {
        let mut names = self.traits.type_names.iter();
        names.find(|(port, _)| port.is_none_or(|port| port == output)).map(|(_, name)| name.as_str())
    }

    /// What the block refers to in another file, whether or not that has been included.
    pub fn reference(&self) -> Option<(External, &str)> {
        match (&self.traits.opened, &self.role) {
            (Some((kind, target)), _) | (None, Role::External(kind, target)) => Some((*kind, target)),
            (None, _) => None,
        }
    }

    pub fn dumper(&self) -> Option<&Dumper> {
        if let Role::Dumper(dumper) = &self.role { Some(dumper) } else { None }
    }
}
