//! The mutations of Simulink's blocks.

use apolom_model::MutationOperator::{self, Arithmetic, Constant, Gain, Logical, Relational};
use apolom_model::{ApolomTree, BlockId, Mutation, PortKind};

const RELATIONS: [&str; 6] = ["==", "~=", "<", "<=", ">", ">="];
const CONNECTIVES: [&str; 5] = ["AND", "OR", "NAND", "NOR", "XOR"];

pub fn mutations(tree: &ApolomTree, block: BlockId) -> Vec<Mutation> {
    let param = |name: &str| tree.param(block, name).unwrap_or_default();
    let input_count = tree[block].ports.get(PortKind::In);
    match tree[block].kind.as_str() {
        "Constant" => Mutation::of_value(Constant, "Value", param("Value")),
        "Gain" => Mutation::of_value(Gain, "Gain", param("Gain")),
        "Sum" => flip_each_sign(param("Inputs"), input_count, '+', '-'),
        "Product" => flip_each_sign(param("Inputs"), input_count, '*', '/'),
        "Switch" => vec![Mutation::swap(1, 3)],
        "RelationalOperator" => other_choices(Relational, "Operator", param("Operator"), &RELATIONS),
        "Logic" => other_choices(Logical, "Operator", param("Operator"), &CONNECTIVES),
        "Reference" if is_library_comparison(param("SourceType")) => {
            other_choices(Relational, "relop", param("relop"), &RELATIONS)
        }
        _ => Vec::new(),
    }
}

/// Whether it is a library block such as `Compare To Constant` or `Compare To Zero`.
fn is_library_comparison(source_type: &str) -> bool {
    source_type.starts_with("Compare To ")
}

fn other_choices(operator: MutationOperator, name: &str, current: &str, choices: &[&str]) -> Vec<Mutation> {
    if !choices.contains(&current) {
        return Vec::new();
    }
    let others = choices.iter().filter(|&&choice| choice != current);
    others.map(|other| Mutation::of_param(operator, name, other, [current, other])).collect()
}

/// A mutation for each input, with that input's sign flipped. `inputs` is a sign for each input, or their count.
fn flip_each_sign(inputs: &str, input_count: u32, plain: char, inverse: char) -> Vec<Mutation> {
    let is_count = inputs.trim().parse() == Ok(input_count);
    let signs = if is_count { plain.to_string().repeat(input_count as usize) } else { inputs.to_owned() };
    if !signs.chars().all(|sign| ['|', ' ', plain, inverse].contains(&sign)) {
        return Vec::new();
    }
    let mut mutations = Vec::new();
    for (at, sign) in signs.char_indices().filter(|&(_, sign)| sign == plain || sign == inverse) {
        let opposite = if sign == plain { inverse } else { plain };
        let flipped = format!("{}{opposite}{}", &signs[..at], &signs[at + 1..]);
        mutations.push(Mutation::of_param(Arithmetic, "Inputs", &flipped, [&signs, &flipped]));
    }
    mutations
}
