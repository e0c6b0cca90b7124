//! What the common Xcos blocks look like.

use apolom_model::{ApolomTree, BlockId, Face, Icon, PortKind};

use super::operators::{CONNECTIVES, Operation, RELATIONS, Sign, input_signs};

/// The parameter that holds the formula of an EXPRESSION block, which is the second field of its dialog.
const FORMULA_PARAM: &str = "exprs(2)";

pub fn face(tree: &ApolomTree, block: BlockId) -> Face {
    let param = |name| tree.param(block, name).unwrap_or_default().trim().to_owned();
    // Versions of one block, such as `CONST`, `CONST_f` and `CONST_m`, share a face.
    let kind = tree[block].kind.trim_end_matches("_f").trim_end_matches("_m").trim_end_matches("_c");
    match kind {
        "GAINBLK" | "GAIN" => Face::Triangle(param("gain")),
        "SUMMATION" | "BIGSOM" | "SUM" => signs(tree, block, Operation::Sum),
        "PRODUCT" | "PROD" => signs(tree, block, Operation::Product),
        "MUX" | "DEMUX" => Face::Bar,
        "INTEGRAL" => Face::Fraction("1".into(), "s".into()),
        "DOLLAR" => Face::Fraction("1".into(), "z".into()),
        "DERIV" => Face::Fraction("du".into(), "dt".into()),
        "CLR" | "DLR" => Face::Fraction(param("numerator"), param("denominator")),
        "CONST" => Face::Text(param("value")),
        "EXPRESSION" => Face::Text(param(FORMULA_PARAM)),
        "ABS_VALUE" | "ABSBLK" => Face::Text("|u|".into()),
        "RELATIONALOP" => operator(&param("operator"), &RELATIONS),
        "LOGICAL_OP" => operator(&param("operator"), &CONNECTIVES),
        _ if let Some(icon) = icon(kind) => Face::Icon(icon),
        _ => Face::Text(kind.into()),
    }
}

fn signs(tree: &ApolomTree, block: BlockId, operation: Operation) -> Face {
    let input_count = tree[block].ports.get(PortKind::In) as usize;
    let signs = input_signs(tree, block).unwrap_or_else(|| vec![Sign::Plain; input_count]);
    Face::Signs { signs: operation.symbols(&signs), is_round: false }
}

fn operator(number: &str, names: &[&str]) -> Face {
    let name = number.parse().ok().and_then(|index: usize| names.get(index).copied());
    Face::Text(name.unwrap_or("?").into())
}

fn icon(kind: &str) -> Option<Icon> {
    Some(match kind {
        "CSCOPE" | "CMSCOPE" | "CSCOPXY" | "CSCOPXY3D" | "CANIMXY" | "CEVENTSCOPE" | "CFSCOPE" => Icon::Scope,
        "STEP" | "STEP_FUNCTION" | "SIGNUM" => Icon::Step,
        "RAMP" | "SAWTOOTH" | "RATELIMITER" => Icon::Ramp,
        "GENSIN" => Icon::Sine,
        "GENSQR" | "PULSE_SC" | "SAMPHOLD" | "QUANT" => Icon::Pulse,
        "RAND" => Icon::Noise,
        "CLOCK" | "SampleCLK" | "TIME" => Icon::Clock,
        "SATURATION" | "SAT" => Icon::Saturation,
        "DEADBAND" => Icon::DeadZone,
        "LOOKUP" | "INTRPLBLK" | "CURVE" | "CURV" => Icon::Curve,
        "SWITCH" | "SWITCH2" | "M_SWITCH" | "SELF_SWITCH" => Icon::Switch,
        "TRASH" => Icon::Terminator,
        "Ground" => Icon::Ground,
        _ => return None,
    })
}
