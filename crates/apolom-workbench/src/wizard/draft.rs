//! What the user has filled in so far, as the page sends it.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    /// Each signal in turn is the behavior's first argument, and the behavior must hold for all of them.
    pub(super) signals: Vec<String>,
    pub(super) behavior: String,
    /// The behavior's further arguments: numbers, or other signals.
    pub(super) arguments: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub name: String,
    pub(super) description: String,
    pub(super) when: Condition,
    /// The name of a `Moment`, or empty before the form has been drawn.
    moment: String,
    pub(super) then: Condition,
    pub(super) within: String,
    pub(super) during: String,
    pub(super) as_long_as: bool,
    pub(super) times: String,
    /// Of a time that is typed without one: `s`, or empty for instants.
    pub(super) unit: String,
    /// What the list of signals is narrowed down to.
    pub(super) filter: String,
}

/// Which instants of the When trigger the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Holds,
    Starts,
    Ends,
}

impl Moment {
    pub const ALL: [Self; 3] = [Self::Holds, Self::Starts, Self::Ends];

    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Starts => "starts",
            Self::Ends => "ends",
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Holds => "at every instant of that",
            Self::Starts => "as that starts",
            Self::Ends => "as that ends",
        }
    }
}

impl Draft {
    pub(super) fn chosen_moment(&self) -> Option<Moment> {
        Moment::ALL.into_iter().find(|moment| moment.name() == self.moment)
    }
}
