//! What the common Simulink blocks look like.

use apolom_model::{ApolomTree, BlockId, Face, Icon, PortKind};

pub fn face(tree: &ApolomTree, block: BlockId) -> Face {
    let or = |name, fallback: &str| tree.param(block, name).unwrap_or(fallback).to_owned();
    let fraction = |above: &str, below: &str| Face::Fraction(above.into(), below.into());
    let signs = |usual: &str| {
        Some(or("Inputs", ""))
            .filter(|own| own.contains(['+', '-', '*', '/']))
            .unwrap_or_else(|| usual.repeat(tree[block].ports.get(PortKind::In) as usize))
    };
    let kind = tree.param(block, "SourceType").filter(|kind| !kind.is_empty()).unwrap_or(&tree[block].kind);
    Face::Text(match kind {
        "Gain" => return Face::Triangle(or("Gain", "1")),
        "Sum" => return Face::Signs { signs: signs("+"), is_round: or("IconShape", "") == "round" },
        "Product" => return Face::Signs { signs: signs("*"), is_round: false },
        "Mux" | "Demux" | "BusCreator" | "BusSelector" => return Face::Bar,
        "Integrator" => return fraction("1", "s"),
        "UnitDelay" => return fraction("1", "z"),
        "DiscreteIntegrator" => return fraction("K Ts", "z-1"),
        "Derivative" => return fraction("Δu", "Δt"),
        "TransferFcn" | "DiscreteTransferFcn" | "DiscreteFilter" => {
            return Face::Fraction(or("Numerator", "[1]"), or("Denominator", "den"));
        }
        "Scope" | "XY scope." => return Face::Icon(Icon::Scope),
        "Step" | "EnablePort" | "TriggerPort" | "Signum" | "Relay" => return Face::Icon(Icon::Step),
        "Ramp" | "RateLimiter" => return Face::Icon(Icon::Ramp),
        "Sin" | "SignalGenerator" => return Face::Icon(Icon::Sine),
        "DiscretePulseGenerator" | "ZeroOrderHold" | "Quantizer" => return Face::Icon(Icon::Pulse),
        "RandomNumber" | "UniformRandomNumber" | "Band-Limited White Noise." => return Face::Icon(Icon::Noise),
        "Clock" | "DigitalClock" => return Face::Icon(Icon::Clock),
        "Saturate" => return Face::Icon(Icon::Saturation),
        "DeadZone" => return Face::Icon(Icon::DeadZone),
        "Lookup" | "Lookup2D" | "Lookup_n-D" | "Interpolation_n-D" => return Face::Icon(Icon::Curve),
        "Switch" | "ManualSwitch" | "MultiPortSwitch" | "Manual Switch" => return Face::Icon(Icon::Switch),
        "Terminator" => return Face::Icon(Icon::Terminator),
        "Ground" => return Face::Icon(Icon::Ground),
        "Constant" => or("Value", "1"),
        "Abs" => "|u|".into(),
        "Sqrt" => "√u".into(),
        "UnaryMinus" => "-u".into(),
        "Delay" => "z⁻ⁿ".into(),
        "StateSpace" => "x' = Ax+Bu".into(),
        "Bias" => format!("u+{}", or("Bias", "0")),
        "Fcn" => or("Expr", "f(u)"),
        "MinMax" => or("Function", "min"),
        "Trigonometry" => or("Operator", "sin"),
        "Math" => or("Operator", "exp"),
        "Logic" | "RelationalOperator" | "Rounding" => or("Operator", "floor"),
        "Compare To Constant" | "Compare To Zero" => format!("{} {}", or("relop", "?"), or("const", "0")),
        "DataTypeConversion" => {
            Some(or("OutDataTypeStr", "Inherit")).filter(|own| !own.starts_with("Inherit")).unwrap_or("convert".into())
        }
        "ToWorkspace" | "FromWorkspace" => or("VariableName", "simout"),
        "ToFile" | "FromFile" => tree[block].traits.data_file.as_deref().unwrap_or_default().into(),
        "S-Function" | "M-S-Function" => or("FunctionName", "system"),
        "DataStoreMemory" | "DataStoreRead" | "DataStoreWrite" => or("DataStoreName", "A"),
        "ModelReference" => or("ModelNameDialog", "Model"),
        other => other.into(),
    })
}
