//! How Xcos blocks state their operators and the signs of their inputs.

use apolom_model::{ApolomTree, BlockId, PortKind};

/// The relational operators. A block's `operator` parameter is an index into this list.
pub const RELATIONS: [&str; 6] = ["==", "~=", "<", "<=", ">", ">="];
/// The logical operators, indexed in the same way.
pub const CONNECTIVES: [&str; 6] = ["AND", "OR", "NAND", "NOR", "XOR", "NOT"];

/// Whether an input is added or subtracted, or whether it multiplies or divides.
#[derive(Clone, Copy)]
pub enum Sign {
    Plain,
    Inverted,
}

impl Sign {
    pub fn flipped(self) -> Self {
        match self {
            Self::Plain => Self::Inverted,
            Self::Inverted => Self::Plain,
        }
    }

    fn number(self) -> &'static str {
        match self {
            Self::Plain => "1",
            Self::Inverted => "-1",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Operation {
    Sum,
    Product,
}

impl Operation {
    /// A character for each sign, such as `+-`.
    pub fn symbols(self, signs: &[Sign]) -> String {
        let symbol = |sign: &Sign| match (self, sign) {
            (Self::Sum, Sign::Plain) => '+',
            (Self::Sum, Sign::Inverted) => '-',
            (Self::Product, Sign::Plain) => '*',
            (Self::Product, Sign::Inverted) => '/',
        };
        signs.iter().map(symbol).collect()
    }
}

/// The sign of each input of a sum or product, from a list such as `[1;-1]` or from a count. `None` if the parameter is
/// anything else, such as an expression.
pub fn input_signs(tree: &ApolomTree, block: BlockId) -> Option<Vec<Sign>> {
    let input_count = tree[block].ports.get(PortKind::In) as usize;
    let words = tree.param(block, "signs")?.split(['[', ']', ';', ',', ' ']).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    if numbers == [input_count as f64] {
        return Some(vec![Sign::Plain; input_count]);
    }
    if numbers.len() != input_count || !numbers.iter().all(|number| number.abs() == 1.0) {
        return None;
    }
    Some(numbers.iter().map(|&number| if number < 0.0 { Sign::Inverted } else { Sign::Plain }).collect())
}

/// The signs as a block's parameter, such as `[1;-1]`.
pub fn print_signs(signs: &[Sign]) -> String {
    let numbers: Vec<_> = signs.iter().map(|sign| sign.number()).collect();
    format!("[{}]", numbers.join(";"))
}
