//! The mutations of Xcos blocks, and the limits that they declare.

use apolom_model::MutationOperator::{Arithmetic, Constant, Gain, Logical, Relational};
use apolom_model::{ApolomTree, BlockId, Claim, Mutation, PortKind, Term};

use super::faces::{CONNECTIVES, RELATIONS, inverted_inputs};

pub fn mutations(tree: &ApolomTree, block: BlockId) -> Vec<Mutation> {
    let param = |name| tree.param(block, name).map(str::trim).filter(|own| !own.is_empty());
    let others = |operator, names: &[&str]| {
        let own = param("operator")?.parse().ok().filter(|&own: &usize| own < names.len())?;
        let others = (0..names.len()).filter(|&other| other != own);
        Some(
            others
                .map(|other| Mutation::of_param(operator, "operator", &other.to_string(), [names[own], names[other]]))
                .collect(),
        )
    };
    let flips = |symbols: [char; 2]| {
        let inverted = inverted_inputs(tree, block).filter(|inputs| inputs.len() > 1)?;
        let with = |flipped: usize| {
            inverted.iter().enumerate().map(move |(input, &own)| usize::from(own != (input == flipped)))
        };
        let shown = |flipped| with(flipped).map(|sign| symbols[sign]).collect::<String>();
        let flip = |input| {
            let value = format!("[{}]", with(input).map(|sign| ["1", "-1"][sign]).collect::<Vec<_>>().join(";"));
            Mutation::of_param(Arithmetic, "signs", &value, [&shown(usize::MAX), &shown(input)])
        };
        Some((0..inverted.len()).map(flip).collect())
    };
    let found = match tree[block].kind.as_str() {
        "CONST" | "CONST_f" | "CONST_m" => param("value").map(|value| Mutation::of_value(Constant, "value", value)),
        "GAINBLK" | "GAINBLK_f" | "GAIN_f" => param("gain").map(|gain| Mutation::of_value(Gain, "gain", gain)),
        "SUMMATION" | "BIGSOM_f" => flips(['+', '-']),
        "PRODUCT" => flips(['*', '/']),
        "SWITCH2" | "SWITCH2_m" => Some(vec![Mutation::swap(1, 3)]),
        "RELATIONALOP" => others(Relational, &RELATIONS),
        "LOGICAL_OP" if tree[block].ports.get(PortKind::In) > 1 => others(Logical, &CONNECTIVES[..5]),
        _ => None,
    };
    found.unwrap_or_default()
}

pub fn claims(tree: &ApolomTree, block: BlockId) -> Vec<Claim> {
    let (output, below) = (Term::Signal(block.output(1)), Term::Text(" <= "));
    let claim = |aspect: &'static str| {
        let limit = Term::Expression(tree.param(block, aspect).filter(|own| !own.contains("%inf"))?.trim().into());
        let terms = if aspect == "lower" {
            vec![limit, below.clone(), output.clone()]
        } else {
            vec![output.clone(), below.clone(), limit]
        };
        Some(Claim { block, aspect, origin: format!("{aspect} limit"), terms })
    };
    ["lower", "upper"].into_iter().filter(|_| tree[block].kind == "SATURATION").filter_map(claim).collect()
}
