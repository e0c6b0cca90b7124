//! What the common Simulink blocks look like.

use apolom_model::{ApolomTree, BlockId, Face, Icon, PortKind};

pub fn face(tree: &ApolomTree, block: BlockId) -> Face {
    let param_or = |name, fallback: &str| tree.param(block, name).unwrap_or(fallback).to_owned();
    let fraction = |above: &str, below: &str| Face::Fraction(above.into(), below.into());
    let kind = tree.param(block, "SourceType").filter(|kind| !kind.is_empty()).unwrap_or(&tree[block].kind);
    match kind {
        "Gain" => Face::Triangle(param_or("Gain", "1")),
        "Sum" => Face::Signs { signs: signs(tree, block, "+"), is_round: param_or("IconShape", "") == "round" },
        "Product" => Face::Signs { signs: signs(tree, block, "*"), is_round: false },
        "Mux" | "Demux" | "BusCreator" | "BusSelector" => Face::Bar,
        "Integrator" => fraction("1", "s"),
        "UnitDelay" => fraction("1", "z"),
        "DiscreteIntegrator" => fraction("K Ts", "z-1"),
        "Derivative" => fraction("Δu", "Δt"),
        "TransferFcn" | "DiscreteTransferFcn" | "DiscreteFilter" => {
            Face::Fraction(param_or("Numerator", "[1]"), param_or("Denominator", "den"))
        }
        _ if let Some(icon) = icon(kind) => Face::Icon(icon),
        _ => Face::Text(caption(tree, block, kind)),
    }
}

/// The signs in the `Inputs` parameter. If that is only a count, each input gets the `usual` sign.
fn signs(tree: &ApolomTree, block: BlockId, usual: &str) -> String {
    match tree.param(block, "Inputs") {
        Some(signs) if signs.contains(['+', '-', '*', '/']) => signs.to_owned(),
        _ => usual.repeat(tree[block].ports.get(PortKind::In) as usize),
    }
}

fn icon(kind: &str) -> Option<Icon> {
    Some(match kind {
        "Scope" | "XY scope." => Icon::Scope,
        "Step" | "EnablePort" | "TriggerPort" | "Signum" | "Relay" => Icon::Step,
        "Ramp" | "RateLimiter" => Icon::Ramp,
        "Sin" | "SignalGenerator" => Icon::Sine,
        "DiscretePulseGenerator" | "ZeroOrderHold" | "Quantizer" => Icon::Pulse,
        "RandomNumber" | "UniformRandomNumber" | "Band-Limited White Noise." => Icon::Noise,
        "Clock" | "DigitalClock" => Icon::Clock,
        "Saturate" => Icon::Saturation,
        "DeadZone" => Icon::DeadZone,
        "Lookup" | "Lookup2D" | "Lookup_n-D" | "Interpolation_n-D" => Icon::Curve,
        "Switch" | "ManualSwitch" | "MultiPortSwitch" | "Manual Switch" => Icon::Switch,
        "Terminator" => Icon::Terminator,
        "Ground" => Icon::Ground,
        _ => return None,
    })
}

fn caption(tree: &ApolomTree, block: BlockId, kind: &str) -> String {
    let param_or = |name, fallback: &str| tree.param(block, name).unwrap_or(fallback).to_owned();
    match kind {
        "Constant" => param_or("Value", "1"),
        "Abs" => "|u|".into(),
        "Sqrt" => "√u".into(),
        "UnaryMinus" => "-u".into(),
        "Delay" => "z⁻ⁿ".into(),
        "StateSpace" => "x' = Ax+Bu".into(),
        "Bias" => format!("u+{}", param_or("Bias", "0")),
        "Fcn" => param_or("Expr", "f(u)"),
        "MinMax" => param_or("Function", "min"),
        "Trigonometry" => param_or("Operator", "sin"),
        "Math" => param_or("Operator", "exp"),
        "Logic" | "RelationalOperator" | "Rounding" => param_or("Operator", "floor"),
        "Compare To Constant" | "Compare To Zero" => format!("{} {}", param_or("relop", "?"), param_or("const", "0")),
        "DataTypeConversion" => match tree.param(block, "OutDataTypeStr") {
            Some(data_type) if !data_type.starts_with("Inherit") => data_type.into(),
            _ => "convert".into(),
        },
        "ToWorkspace" | "FromWorkspace" => param_or("VariableName", "simout"),
        "ToFile" | "FromFile" => tree[block].traits.data_file.as_deref().unwrap_or_default().into(),
        "S-Function" | "M-S-Function" => param_or("FunctionName", "system"),
        "DataStoreMemory" | "DataStoreRead" | "DataStoreWrite" => param_or("DataStoreName", "A"),
        "ModelReference" => param_or("ModelNameDialog", "Model"),
        other => other.into(),
    }
}
