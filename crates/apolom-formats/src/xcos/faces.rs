//! What the common Xcos blocks look like.

use apolom_model::{ApolomTree, BlockId, Face, Icon, PortKind};

/// In the order of their numbers in a block's parameters.
pub const RELATIONS: [&str; 6] = ["==", "~=", "<", "<=", ">", ">="];
pub const CONNECTIVES: [&str; 6] = ["AND", "OR", "NAND", "NOR", "XOR", "NOT"];

/// For each input of a sum or product, whether it is subtracted or divides. They are written as `[1;-1]`, or counted.
pub fn inverted_inputs(tree: &ApolomTree, block: BlockId) -> Option<Vec<bool>> {
    let (text, inputs) = (tree.param(block, "signs")?, tree[block].ports.get(PortKind::In) as usize);
    let signs = text
        .split(['[', ']', ';', ',', ' '])
        .filter(|sign| !sign.is_empty())
        .map(|sign| sign.parse::<f64>().ok())
        .collect::<Option<Vec<_>>>()?;
    match signs[..] {
        [count] if count == inputs as f64 => Some(vec![false; inputs]),
        _ => (signs.len() == inputs && signs.iter().all(|sign| sign.abs() == 1.0))
            .then(|| signs.iter().map(|&sign| sign < 0.0).collect()),
    }
}

pub fn face(tree: &ApolomTree, block: BlockId) -> Face {
    let param = |name| tree.param(block, name).unwrap_or_default().trim().to_owned();
    let signs = |[plain, inverted]: [char; 2]| {
        let inputs =
            inverted_inputs(tree, block).unwrap_or_else(|| vec![false; tree[block].ports.get(PortKind::In) as usize]);
        Face::Signs {
            signs: inputs.into_iter().map(|is_inverted| if is_inverted { inverted } else { plain }).collect(),
            is_round: false,
        }
    };
    let operator = |names: [&str; 6]| {
        param("operator").parse().ok().and_then(|index: usize| names.get(index).copied()).unwrap_or("?").to_owned()
    };
    let kind = tree[block].kind.as_str();
    Face::Text(match kind.trim_end_matches("_f").trim_end_matches("_m").trim_end_matches("_c") {
        "GAINBLK" | "GAIN" => return Face::Triangle(param("gain")),
        "SUMMATION" | "BIGSOM" | "SUM" => return signs(['+', '-']),
        "PRODUCT" | "PROD" => return signs(['*', '/']),
        "MUX" | "DEMUX" => return Face::Bar,
        "INTEGRAL" => return Face::Fraction("1".into(), "s".into()),
        "DOLLAR" => return Face::Fraction("1".into(), "z".into()),
        "DERIV" => return Face::Fraction("du".into(), "dt".into()),
        "CLR" | "DLR" => return Face::Fraction(param("numerator"), param("denominator")),
        "CSCOPE" | "CMSCOPE" | "CSCOPXY" | "CSCOPXY3D" | "CANIMXY" | "CEVENTSCOPE" | "CFSCOPE" => {
            return Face::Icon(Icon::Scope);
        }
        "STEP" | "STEP_FUNCTION" | "SIGNUM" => return Face::Icon(Icon::Step),
        "RAMP" | "SAWTOOTH" | "RATELIMITER" => return Face::Icon(Icon::Ramp),
        "GENSIN" => return Face::Icon(Icon::Sine),
        "GENSQR" | "PULSE_SC" | "SAMPHOLD" | "QUANT" => return Face::Icon(Icon::Pulse),
        "RAND" => return Face::Icon(Icon::Noise),
        "CLOCK" | "SampleCLK" | "TIME" => return Face::Icon(Icon::Clock),
        "SATURATION" | "SAT" => return Face::Icon(Icon::Saturation),
        "DEADBAND" => return Face::Icon(Icon::DeadZone),
        "LOOKUP" | "INTRPLBLK" | "CURVE" | "CURV" => return Face::Icon(Icon::Curve),
        "SWITCH" | "SWITCH2" | "M_SWITCH" | "SELF_SWITCH" => return Face::Icon(Icon::Switch),
        "TRASH" => return Face::Icon(Icon::Terminator),
        "Ground" => return Face::Icon(Icon::Ground),
        "CONST" => param("value"),
        "EXPRESSION" => param("exprs(2)"),
        "ABS_VALUE" | "ABSBLK" => "|u|".into(),
        "RELATIONALOP" => operator(RELATIONS),
        "LOGICAL_OP" => operator(CONNECTIVES),
        other => other.into(),
    })
}
