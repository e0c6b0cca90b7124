//! What Simulink's blocks mean, in the terms that the tree shares between dialects.

use apolom_model::{
    Activity, ApolomTree, Block, BlockId, Execution, External, FileKind, Params, PortCounts, PortKind, Role, Seal,
    SignalKind, TagScope, Text,
};

use super::{nested, ports};
use crate::syntax::{Node, Notation};

/// Blocks with one output and no input, for which files store no port count.
const SOURCES: &str = "Inport InportShadow From Constant Ground Clock DigitalClock Step Sin SignalGenerator \
    DiscretePulseGenerator RandomNumber UniformRandomNumber FromWorkspace FromFile DataStoreRead StringConstant ArgIn";
/// Blocks with one input and one output, for which files store no port count.
const FILTERS: &str = "Gain Abs Bias Signum Saturate DeadZone Backlash Quantizer RateLimiter Relay Rounding Sqrt \
    UnaryMinus Reciprocal Fcn MATLABFcn Lookup Memory UnitDelay ZeroOrderHold RateTransition TransferFcn ZeroPole \
    StateSpace DescriptorStateSpace DiscreteTransferFcn DiscreteZeroPole DiscreteStateSpace DiscreteFilter Derivative \
    TransportDelay InitialCondition DataTypeConversion SignalConversion SignalSpecification UnitConversion Width \
    CombinatorialLogic BusToVector Polyval SampleTimeMath Switch ManualSwitch Lookup2D DotProduct VariableTransportDelay";
const SINKS: &str = "Outport Goto Terminator ToFile ToWorkspace DataStoreWrite Stop Assertion ArgOut";
const ELEMENTWISE: &str = "Gain Sum Product Bias UnaryMinus Abs Saturate DeadZone Quantizer Signum Sqrt Rounding \
    Trigonometry DataTypeConversion Integrator DiscreteIntegrator RateLimiter";
/// They stop the run, run the user's own code, or act on other blocks with no line between.
const FAR_REACHING: &str = "Stop Assertion S-Function M-S-Function MATLABFcn MATLABSystem CCaller CFunction \
    FunctionCaller ArgIn ArgOut StateWriter StateReader ParameterWriter EventListener";
/// Calls in a mask's initialisation code that rebuild its contents.
const REBUILDING_CALLS: [&str; 5] = ["add_block", "delete_block", "replace_block", "add_line", "delete_line"];

fn among(list: &str, kind: &str) -> bool {
    list.contains(kind) && list.split_ascii_whitespace().any(|listed| listed == kind)
}

/// A block's parameters, with the file's defaults behind them.
#[derive(Clone, Copy)]
struct Lookup<'a>(&'a Params, Option<&'a Params>);

impl<'a> Lookup<'a> {
    fn get(self, name: &str) -> &'a str {
        self.0.get(name).or_else(|| self.1?.get(name)).unwrap_or_default()
    }

    fn or(self, name: &str, fallback: &'a str) -> &'a str {
        Some(self.get(name)).filter(|value| !value.is_empty()).unwrap_or(fallback)
    }

    fn on(self, name: &str) -> bool {
        self.get(name) == "on"
    }
}

pub(super) fn of_block(block: &mut Block, node: Node, tree: &ApolomTree, has_contents: bool) {
    let params = Lookup(&block.params, tree.defaults.get(&block.kind));
    let kind = block.kind.as_str();
    if block.ports == PortCounts::default() {
        block.ports = match kind {
            _ if among(SOURCES, kind) => PortCounts::new(0, 1),
            _ if among(SINKS, kind) => PortCounts::new(1, 0),
            "Switch" => PortCounts::new(3, 1),
            _ if among(FILTERS, kind) => PortCounts::new(1, 1),
            _ => block.ports,
        };
    }
    block.role = role(kind, params, node, has_contents);
    let traits = &mut block.traits;
    traits.activity = match params.get("Commented") {
        "on" => Activity::CommentedOut,
        "through" => Activity::CommentedThrough,
        _ => Activity::Active,
    };
    traits.declared.extend(declared_kind(kind, params).map(|kind| (None, kind)));
    let data_type = params.or("OutDataTypeStr", params.get("OutDataTypeMode"));
    traits.takes_type_from_consumers = data_type.contains("via back propagation");
    let computes_from_nothing = block.role == Role::Other && block.ports.get(PortKind::In) == 0;
    traits.takes_rate_from_consumers = computes_from_nothing && params.get("SampleTime") == "-1";
    traits.is_constant =
        kind == "Ground" || kind == "Constant" && params.or("SampleTime", "inf").eq_ignore_ascii_case("inf");
    traits.reaches_far = match &block.role {
        Role::External(_, target) => !target.starts_with("simulink/") || target.contains("Verification"),
        _ => among(FAR_REACHING, kind),
    };
    if kind == "Sum" && params.get("IconShape") == "round" && params.get("Inputs").len() > 1 {
        let places = params.get("Inputs").trim();
        traits.round_inputs =
            places.match_indices(['+', '-']).map(|(at, _)| (180 * at / (places.len() - 1).max(1)) as u8).collect();
    }
    traits.keeps_buses = matches!(kind, "Concatenate" | "Selector" | "Reshape");
    traits.is_variant_switch = matches!(kind, "VariantSource" | "VariantSink" | "VariantStart" | "VariantEnd");
    traits.call_port =
        (kind == "FunctionCallSplit" || params.get("SourceType") == "Function-Call Split").then_some(PortKind::In);
    if matches!(kind, "ToFile" | "FromFile") {
        traits.data_file = Some(params.or("Filename", params.or("FileName", "untitled.mat")).into());
    }
    if has_contents {
        traits.reaches_far = false;
        traits.has_variants = params.on("Variant") || !params.get("BlockChoice").is_empty();
        traits.execution = if params.on("TreatAsAtomicUnit") { Execution::Atomic } else { Execution::Virtual };
        traits.seal = seal(params, node);
    }
}

fn names(list: &str) -> Vec<Text> {
    list.split(',').map(|name| name.trim().trim_matches('\'').into()).collect()
}

fn role(kind: &str, params: Lookup, node: Node, has_contents: bool) -> Role {
    let tag = || Text::from(params.or("GotoTag", "A"));
    let port = || {
        // Several bus element ports can share one port of the subsystem.
        let interface = node.all("List").find(|list| list.get("ListType").as_deref() == Some("InterfaceData"));
        let field = |name| interface.and_then(|list| list.param(name));
        let number = field("PortNumber").map_or_else(|| params.get("Port").parse(), |number| number.parse());
        (number.unwrap_or(1), field("Element").filter(|element| !element.is_empty()).map(Text::from))
    };
    match kind {
        _ if has_contents => Role::Subsystem,
        "Reference" => Role::External(External::LibraryLink, params.get("SourceBlock").into()),
        "ModelReference" => {
            Role::External(External::ModelReference, params.or("ModelNameDialog", params.get("ModelName")).into())
        }
        "SubSystem" => Role::External(External::SubsystemReference, params.get("ReferencedSubsystem").into()),
        "Inport" | "InportShadow" => {
            let (port, element) = port();
            Role::Input { port, element }
        }
        "Outport" => {
            let (port, element) = port();
            Role::Output { port, element }
        }
        "Goto" => match params.get("TagVisibility") {
            "global" => Role::Goto(tag(), TagScope::Global),
            "scoped" => Role::Goto(tag(), TagScope::Scoped),
            _ => Role::Goto(tag(), TagScope::Local),
        },
        "From" => Role::From(tag()),
        "GotoTagVisibility" => Role::TagVisibility(tag()),
        "Merge" => Role::Merge,
        "Mux" | "Demux" | "Selector" | "Reshape" | "BusToVector" | "Concatenate" => Role::Regroup,
        "SignalSpecification" | "VariantSource" | "VariantSink" | "VariantStart" | "VariantEnd" => Role::Passthrough,
        "Switch" => Role::Carrier(vec![1, 3]),
        "UnitDelay" | "Delay" | "Memory" | "ZeroOrderHold" | "RateTransition" | "SignalConversion" | "Assignment" => {
            Role::Carrier(vec![1])
        }
        "MultiPortSwitch" | "ManualSwitch" => Role::Carrier(Vec::new()),
        _ if among(ELEMENTWISE, kind) => Role::Elementwise,
        "DataStoreMemory" | "DataStoreRead" | "DataStoreWrite" => Role::Store(params.or("DataStoreName", "A").into()),
        "BusCreator" if params.get("Inputs").trim().parse::<u32>().is_ok() => Role::BusCreator(Vec::new()),
        "BusCreator" => Role::BusCreator(names(params.get("Inputs"))),
        "BusSelector" if params.on("OutputAsBus") || params.on("MuxedOutput") => Role::BusSelector(Vec::new()),
        "BusSelector" => Role::BusSelector(names(params.or("OutputSignals", "signal1,signal2"))),
        "BusAssignment" => Role::BusAssignment,
        "Terminator" => Role::Terminator,
        _ => Role::Other,
    }
}

/// The kind of signal that a type such as `Bus: Engine` or `fixdt(1,64,8)` stands for, where it is special.
pub(super) fn kind_of_type(data_type: &str) -> Option<SignalKind> {
    let word_length =
        data_type.strip_prefix("fixdt(").and_then(|rest| rest.split([',', ')']).nth(1)?.trim().parse().ok());
    match data_type {
        _ if data_type.starts_with("Bus:") => Some(SignalKind::Bus),
        _ if data_type.starts_with("string") => Some(SignalKind::String),
        "int64" | "uint64" => Some(SignalKind::WideInteger(64)),
        _ if word_length > Some(32) => word_length.map(SignalKind::WideInteger),
        _ => None,
    }
}

/// Whether a size such as `[3 3]` has two dimensions.
pub(super) fn is_matrix_size(size: &str) -> bool {
    ports::numbers(size).filter(|&length| length > 1.0).count() > 1
}

fn is_matrix_literal(value: &str) -> bool {
    if let Some((function @ ("eye" | "zeros" | "ones"), size)) = value.trim_end_matches(')').split_once('(') {
        return is_matrix_size(size) || function == "eye" && size.parse().is_ok_and(|side: u32| side > 1);
    }
    value.split_once(';').is_some_and(|(row, rest)| ports::numbers(row).count() > 1 && ports::numbers(rest).count() > 1)
}

fn declared_kind(kind: &str, params: Lookup) -> Option<SignalKind> {
    let library_block = params.get("SourceType");
    let is_call_generator = matches!(library_block, "Function-Call Generator" | "Function-Call Split")
        || params.get("SourceBlock").replace('\n', " ").contains("/Function-Call Generator")
        || params.get("FunctionName") == "fcncallgen";
    let by_type = kind_of_type(params.get("OutDataTypeStr"));
    Some(match kind {
        "If" | "SwitchCase" => SignalKind::Action,
        "FunctionCallSplit" | "FunctionCallGenerator" => SignalKind::FunctionCall,
        _ if is_call_generator || params.on("OutputFunctionCall") => SignalKind::FunctionCall,
        "StringConstant" | "ToString" | "ASCIIToString" | "ComposeString" | "StringConcatenate" | "Substring" => {
            SignalKind::String
        }
        "Send" | "Queue" | "MessageMerge" => SignalKind::Message,
        _ if kind.starts_with("Entity") || params.get("DataMode") == "message" => SignalKind::Message,
        _ if params.get("VarSizeSig") == "Yes" || params.on("AllowDiffInputSizes") => SignalKind::VariableSize,
        _ if by_type.is_some() => by_type?,
        _ if params.on("UseBusObject") => SignalKind::Bus,
        "RealImagToComplex" | "MagnitudeAngleToComplex" => SignalKind::Complex,
        _ if params.get("SignalType") == "complex" => SignalKind::Complex,
        "Angle2Dcm" | "IdentityMatrix" => SignalKind::Matrix,
        _ if is_matrix_size(params.get("PortDimensions")) => SignalKind::Matrix,
        "Constant" if is_matrix_literal(params.get("Value")) => SignalKind::Matrix,
        "Constant"
            if params.get("Value").strip_suffix(['i', 'j']).is_some_and(|rest| {
                rest.ends_with(|c: char| c.is_ascii_digit()) && !rest.contains(char::is_alphabetic)
            }) =>
        {
            SignalKind::Complex
        }
        "Concatenate"
            if params.get("Mode") == "Multidimensional array" && params.get("ConcatenateDimension") != "1" =>
        {
            SignalKind::Matrix
        }
        "Reshape"
            if params.get("OutputDimensionality") == "Customize" && is_matrix_size(params.get("OutputDimensions")) =>
        {
            SignalKind::Matrix
        }
        // A product with a matrix may well be a vector.
        "Gain" | "Product" if params.get("Multiplication").starts_with("Matrix") => SignalKind::Unknown,
        "S-Function" | "M-S-Function" | "MATLABSystem" | "FromWorkspace" | "FromFile" | "CCaller" | "CFunction"
        | "FunctionCaller" | "ArgIn" => SignalKind::Unknown,
        _ => return None,
    })
}

fn rebuilds(code: &[u8]) -> bool {
    !code.is_empty() && REBUILDING_CALLS.iter().any(|call| memchr::memmem::find(code, call.as_bytes()).is_some())
}

fn seal(params: Lookup, node: Node) -> Option<Seal> {
    let mask = nested::mask_of(node);
    let of_mask = |name: &str| {
        let own = mask.and_then(|mask| mask.get(name).or_else(|| Some(mask.first(name)?.text())));
        own.unwrap_or_else(|| params.get(&format!("Mask{name}")).into())
    };
    // Most of a large model can be this code, so XML, which never wraps it, is searched as it is stored.
    let code = mask.and_then(|mask| mask.param_node("Initialization").or_else(|| mask.first("Initialization")));
    let joined = code.filter(|code| code.syntax.notation == Notation::Braces).map(Node::text);
    let code = joined
        .as_deref()
        .map(str::as_bytes)
        .or(code.map(Node::raw_body))
        .unwrap_or(params.get("MaskInitialization").as_bytes());
    if !matches!(params.get("SFBlockType"), "" | "NONE")
        || matches!(&*of_mask("Type"), "Stateflow" | "Sigbuilder block")
    {
        Some(Seal::Generated)
    } else if of_mask("SelfModifiable") == "on" || rebuilds(code) {
        Some(Seal::SelfModifying)
    } else {
        matches!(params.get("Permissions"), "ReadOnly" | "NoReadOrWrite").then_some(Seal::ReadOnly)
    }
}

/// What a subsystem is shows in the special blocks that it holds.
pub(super) fn of_subsystems(tree: &mut ApolomTree) {
    let has_functions = tree.blocks().any(|block| tree[block].params.get("IsSimulinkFunction") == Some("on"));
    for block in tree.blocks().collect::<Vec<_>>() {
        let system = tree.system_of(block);
        if tree[block].traits.seal == Some(Seal::Generated) {
            let calls_out = |(_, text): (&str, &str)| {
                ["global ", "extrinsic", "ceval", "ml.", "exportChartFunctions"].iter().any(|word| text.contains(word))
            };
            tree[block].traits.reaches_far = has_functions || tree[block].params.iter().any(calls_out);
        }
        let is_called = tree[block].kind == "TriggerPort" && tree.param(block, "TriggerType") == Some("function-call");
        let exports = system == BlockId::ROOT && tree[block].declared_kind(1) == Some(SignalKind::FunctionCall);
        let (execution, seal) = match tree[block].kind.as_str() {
            _ if tree[block].traits.activity != Activity::Active => continue,
            "EnablePort" | "TriggerPort" | "ActionPort" => (Execution::Conditional, None),
            "ResetPort" => (Execution::Atomic, None),
            "ForIterator" | "WhileIterator" => (Execution::Iterated, None),
            "ForEach" | "Neighborhood" => (Execution::Iterated, Some(Seal::ForEach)),
            "EventListener" => (Execution::Conditional, Some(Seal::LifeCycle)),
            "Inport" if exports && tree.file_kind == FileKind::Model => {
                tree.file_kind = FileKind::ExportedFunctions;
                continue;
            }
            _ => continue,
        };
        tree[block].traits.governs_parent = true;
        let traits = &mut tree[system].traits;
        if execution != Execution::Atomic || traits.execution == Execution::Virtual {
            traits.execution = execution;
        }
        traits.seal = traits.seal.or(seal);
        traits.call_port = traits.call_port.or(is_called.then_some(PortKind::Trigger));
    }
}
