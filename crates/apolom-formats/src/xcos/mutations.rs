//! The mutations of Xcos blocks.

use apolom_model::MutationOperator::{self, Arithmetic, Constant, Gain, Logical, Relational};
use apolom_model::{ApolomTree, BlockId, Mutation, PortKind};

use super::operators::{CONNECTIVES, Operation, RELATIONS, input_signs, print_signs};

/// How many of [`CONNECTIVES`] take several inputs: all but the last, `NOT`.
const BINARY_CONNECTIVES: usize = 5;

pub fn mutations(tree: &ApolomTree, block: BlockId) -> Vec<Mutation> {
    let param = |name| tree.param(block, name).unwrap_or_default().trim();
    match tree[block].kind.as_str() {
        "CONST" | "CONST_f" | "CONST_m" => other_values(Constant, "value", param("value")),
        "GAINBLK" | "GAINBLK_f" | "GAIN_f" => other_values(Gain, "gain", param("gain")),
        "SUMMATION" | "BIGSOM_f" => flip_each_sign(tree, block, Operation::Sum),
        "PRODUCT" => flip_each_sign(tree, block, Operation::Product),
        "SWITCH2" | "SWITCH2_m" => vec![Mutation::swap(1, 3)],
        "RELATIONALOP" => other_operators(Relational, param("operator"), &RELATIONS),
        "LOGICAL_OP" if tree[block].ports.get(PortKind::In) > 1 => {
            other_operators(Logical, param("operator"), &CONNECTIVES[..BINARY_CONNECTIVES])
        }
        _ => Vec::new(),
    }
}

fn other_values(operator: MutationOperator, name: &str, value: &str) -> Vec<Mutation> {
    if value.is_empty() { Vec::new() } else { Mutation::of_value(operator, name, value) }
}

/// A mutation to each of the other operators in `names`. `number` is the index there of the block's own.
fn other_operators(operator: MutationOperator, number: &str, names: &[&str]) -> Vec<Mutation> {
    let current = match number.parse::<usize>() {
        Ok(index) if index < names.len() => index,
        _ => return Vec::new(),
    };
    let others = (0..names.len()).filter(|&other| other != current);
    others
        .map(|other| Mutation::of_param(operator, "operator", &other.to_string(), [names[current], names[other]]))
        .collect()
}

fn flip_each_sign(tree: &ApolomTree, block: BlockId, operation: Operation) -> Vec<Mutation> {
    let Some(signs) = input_signs(tree, block).filter(|signs| signs.len() > 1) else { return Vec::new() };
    let before = operation.symbols(&signs);
    let mut mutations = Vec::new();
    for (input, sign) in signs.iter().enumerate() {
        let mut flipped = signs.clone();
        flipped[input] = sign.flipped();
        let after = operation.symbols(&flipped);
        mutations.push(Mutation::of_param(Arithmetic, "signs", &print_signs(&flipped), [&before, &after]));
    }
    mutations
}
