//! The mutations of Simulink's blocks, and the limits that they declare.

use apolom_model::MutationOperator::{Arithmetic, Constant, Gain, Logical, Relational};
use apolom_model::{ApolomTree, BlockId, Claim, Mutation, PortKind, Term};

const RELATIONS: [&str; 6] = ["==", "~=", "<", "<=", ">", ">="];
const CONNECTIVES: [&str; 5] = ["AND", "OR", "NAND", "NOR", "XOR"];

pub fn mutations(tree: &ApolomTree, block: BlockId) -> Vec<Mutation> {
    let param = |name: &str| tree.param(block, name).unwrap_or_default();
    let others = |operator, name: &str, all: &[&str]| {
        let others = all.iter().filter(|&&other| all.contains(&param(name)) && other != param(name));
        others.map(|other| Mutation::of_param(operator, name, other, [param(name), other])).collect()
    };
    let flips = |[plain, inverse]: [&str; 2]| {
        let count =
            param("Inputs").trim().parse::<u32>().ok().filter(|&count| count == tree[block].ports.get(PortKind::In));
        let signs = count.map_or_else(|| param("Inputs").to_owned(), |count| plain.repeat(count as usize));
        let flip = |(at, sign): (usize, &str)| {
            let value = format!("{}{}{}", &signs[..at], if sign == plain { inverse } else { plain }, &signs[at + 1..]);
            Mutation::of_param(Arithmetic, "Inputs", &value, [&signs, &value])
        };
        let is_signs = signs.chars().all(|sign| "| ".contains(sign) || plain.contains(sign) || inverse.contains(sign));
        signs.match_indices(['+', '-', '*', '/']).filter(|_| is_signs).map(flip).collect()
    };
    match tree[block].kind.as_str() {
        "Constant" => Mutation::of_value(Constant, "Value", param("Value")),
        "Gain" => Mutation::of_value(Gain, "Gain", param("Gain")),
        "Sum" => flips(["+", "-"]),
        "Product" => flips(["*", "/"]),
        "Switch" => vec![Mutation::swap(1, 3)],
        "RelationalOperator" => others(Relational, "Operator", &RELATIONS),
        "Logic" => others(Logical, "Operator", &CONNECTIVES),
        "Reference" if param("SourceType").starts_with("Compare To ") => others(Relational, "relop", &RELATIONS),
        _ => Vec::new(),
    }
}

pub fn claims(tree: &ApolomTree, block: BlockId) -> Vec<Claim> {
    let (param, kind) = (|name: &str| tree.param(block, name).map(str::trim), tree[block].kind.as_str());
    let value = |name: &str| {
        param(name)
            .filter(|own| !["", "[]", "inf", "-inf"].contains(&&*own.to_lowercase()))
            .map(|own| Term::Expression(own.into()))
    };
    let input = |index| tree.source(block.input(index)).map(Term::Signal);
    let own = if tree[block].ports.get(PortKind::Out) > 0 { Some(Term::Signal(block.output(1))) } else { input(1) };
    let text = |text| Some(Term::Text(text));
    let below = |included: &str| text(if param(included) == Some("off") { " < " } else { " <= " });
    let mut found = vec![
        ("min", "OutMin", vec![value("OutMin"), text(" <= "), own.clone()]),
        ("max", "OutMax", vec![own.clone(), text(" <= "), value("OutMax")]),
    ];
    let limits = match kind {
        "Saturate" => Some(["LowerLimit", "UpperLimit"]),
        _ => (param("LimitOutput") == Some("on")).then_some(["LowerSaturationLimit", "UpperSaturationLimit"]),
    };
    if let Some([lower, upper]) = limits {
        found.push(("lower", lower, vec![value(lower), text(" <= "), own.clone()]));
        found.push(("upper", upper, vec![own, text(" <= "), value(upper)]));
    }
    let check = param("SourceType").or(param("MaskType")).unwrap_or(kind);
    let terms = match check {
        _ if param("enabled").or(param("Enabled")) == Some("off") => vec![None],
        "Assertion" => vec![text("all("), input(1), text(")")],
        "Checks_SMin" => vec![value("min"), below("min_included"), input(1)],
        "Checks_SMax" => vec![input(1), below("max_included"), value("max")],
        "Checks_SRange" => {
            found.push(("min", check, vec![value("min"), below("min_included"), input(1)]));
            vec![input(1), below("max_included"), value("max")]
        }
        "Checks_SGap" => vec![
            input(1),
            below("min_included"),
            value("min"),
            text(" OR "),
            value("max"),
            below("max_included"),
            input(1),
        ],
        // The dynamic checks have their ports in the order maximum, minimum, signal.
        "Checks_DMin" => vec![input(1), text(" < "), input(2)],
        "Checks_DMax" => vec![input(2), text(" < "), input(1)],
        "Checks_DRange" => vec![input(2), text(" < "), input(3), text(" < "), input(1)],
        "Checks_DGap" => vec![input(3), text(" < "), input(2), text(" OR "), input(1), text(" < "), input(3)],
        "Checks_Gradient" => vec![text("gradient("), input(1), text("; "), value("gradient"), text(")")],
        // A list of values is another check than a step.
        "Checks_Resolution" => vec![
            text("resolution("),
            input(1),
            text("; "),
            value("resolution").filter(|_| !param("resolution").unwrap_or_default().contains('[')),
            text(")"),
        ],
        _ => vec![None],
    };
    found.push(("check", check, terms));
    let claim = |(aspect, origin, terms): (_, &str, Vec<_>)| {
        Some(Claim { block, aspect, origin: origin.into(), terms: terms.into_iter().collect::<Option<_>>()? })
    };
    found.into_iter().filter_map(claim).collect()
}
