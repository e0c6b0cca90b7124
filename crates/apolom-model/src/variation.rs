//! Deliberate changes to a design, and the limits that it declares, in terms that every dialect shares.

use crate::{BlockId, Port, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutationOperator {
    Constant,
    Gain,
    Arithmetic,
    Switch,
    Relational,
    Logical,
}

impl MutationOperator {
    pub const NAMES: [&str; 6] = ["constant", "gain", "arithmetic", "switch", "relational", "logical"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    Param { name: Text, value: Text },
    SwapInputs(u32, u32),
}

/// A small change to one block.
#[derive(Clone, Debug)]
pub struct Mutation {
    pub operator: MutationOperator,
    pub description: String,
    pub alteration: Alteration,
}

impl Mutation {
    /// Sets the parameter `name` to `value`. `before` and `after` are how the description shows the old and new values.
    pub fn of_param(operator: MutationOperator, name: &str, value: &str, [before, after]: [&str; 2]) -> Self {
        let description = format!("{name} {before} becomes {after}");
        Self { operator, description, alteration: Alteration::Param { name: name.into(), value: value.into() } }
    }

    /// The mutations that raise and lower a value: by one for a constant or a zero, and otherwise by a tenth of itself.
    pub fn of_value(operator: MutationOperator, name: &str, text: &str) -> Vec<Self> {
        let number = text.trim().parse::<f64>().ok();
        let is_step = operator == MutationOperator::Constant || number == Some(0.0);
        let changed = |sign: f64| match (number, is_step) {
            (Some(number), true) => (number + sign).to_string(),
            (Some(number), false) => (number * (10.0 + sign) / 10.0).to_string(),
            (None, true) => format!("({text}) {} 1", if sign > 0.0 { '+' } else { '-' }),
            (None, false) => format!("({text}) * {}", (10.0 + sign) / 10.0),
        };
        let mut mutations = Vec::new();
        for sign in [1.0, -1.0] {
            let value = changed(sign);
            // Adding one leaves a huge number as it is.
            let is_unchanged = number.is_some() && value.parse().ok() == number;
            if !is_unchanged {
                mutations.push(Self::of_param(operator, name, &value, [text, &value]));
            }
        }
        mutations
    }

    pub fn swap(first: u32, second: u32) -> Self {
        let description = format!("inputs {first} and {second} change places");
        Self { operator: MutationOperator::Switch, description, alteration: Alteration::SwapInputs(first, second) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    StuckAt(f64),
    Hold,
    Offset(f64),
    Gain(f64),
    /// Delays the signal by this many seconds.
    Delay(f64),
    /// Adds noise that is uniform within the amplitude, and drawn anew each period.
    Noise {
        amplitude: f64,
        seed: u32,
        period: f64,
    },
    /// Flips this bit of the value's whole part. Bit 0 is the lowest.
    BitFlip(u32),
}

/// What happens to a signal from `start` until just before `end`, which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub effect: Effect,
    pub start: f64,
    pub end: f64,
}

/// A piece of a [`Claim`].
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// Text that goes into a spec as it is.
    Text(&'static str),
    Signal(Port),
    /// An expression in the simulator's own language.
    Expression(String),
}

/// A condition that a block declares.
#[derive(Clone, Debug)]
pub struct Claim {
    pub block: BlockId,
    /// A word for the claim's name, such as `max`.
    pub aspect: &'static str,
    /// The parameter or block type that declares the condition.
    pub origin: String,
    pub terms: Vec<Term>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn descriptions(operator: MutationOperator, text: &str) -> Vec<String> {
        Mutation::of_value(operator, "K", text).into_iter().map(|mutation| mutation.description).collect()
    }

    #[test]
    fn constants_move_by_one_and_gains_by_a_tenth() {
        use MutationOperator::{Constant, Gain};
        assert_eq!(descriptions(Constant, "5"), ["K 5 becomes 6", "K 5 becomes 4"]);
        assert_eq!(descriptions(Gain, "20"), ["K 20 becomes 22", "K 20 becomes 18"]);
        assert_eq!(descriptions(Gain, "0"), ["K 0 becomes 1", "K 0 becomes -1"]);
        assert_eq!(descriptions(Gain, "m"), ["K m becomes (m) * 1.1", "K m becomes (m) * 0.9"]);
        assert!(descriptions(Constant, "1e30").is_empty());
    }
}
