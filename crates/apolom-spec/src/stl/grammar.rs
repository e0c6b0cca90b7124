//! Each tool's operators, and how tightly they bind.
//!
//! RTAMT's order is that of its parser 0.4.10. Breach's and MoonLight's were taken from their source.

use super::Dialect;
use super::operators::{Infix, Prefix};
use super::term::Level;

/// Operators that bind alike, each with its spellings.
pub enum Rank {
    Left(&'static [(&'static [&'static str], Infix)]),
    Right(&'static [(&'static [&'static str], Infix)]),
    Prefixes(&'static [(&'static [&'static str], Prefix)]),
}

/// From the loosest rank to the tightest.
#[derive(Clone, Copy)]
pub struct Grammar(&'static [Rank]);

use Rank::{Left, Prefixes, Right};

const ADD: (&[&str], Infix) = (&["+"], Infix::Plain("+", Level::Sum));
const SUBTRACT: (&[&str], Infix) = (&["-"], Infix::Plain("-", Level::Sum));
const MULTIPLY: (&[&str], Infix) = (&["*", ".*"], Infix::Plain("*", Level::Product));
const DIVIDE: (&[&str], Infix) = (&["/", "./"], Infix::Plain("/", Level::Product));
const OR: Infix = Infix::Plain("OR", Level::Or);
const AND: Infix = Infix::Plain("AND", Level::And);
const IMPLIES: Infix = Infix::Plain("->", Level::Implies);
const SIGNS: Rank = Prefixes(&[(&["-"], Prefix::Minus), (&["+"], Prefix::Plus)]);
const SUMS: Rank = Left(&[ADD, SUBTRACT]);
const PRODUCTS: Rank = Left(&[MULTIPLY, DIVIDE]);
const COMPARISONS: Rank = Left(&[
    (&["<"], Infix::Plain("<", Level::Comparison)),
    (&["<=", "=<"], Infix::Plain("<=", Level::Comparison)),
    (&[">"], Infix::Plain(">", Level::Comparison)),
    // Breach has `=>` at a looser rank, where it is found first.
    (&[">=", "=>"], Infix::Plain(">=", Level::Comparison)),
    (&["=="], Infix::Plain("==", Level::Comparison)),
    (&["~=", "!=", "!=="], Infix::Plain("!=", Level::Comparison)),
]);

mod breach {
    use super::*;

    pub const DISJUNCTION: Rank = Right(&[(&["or"], OR)]);
    pub const IMPLICATION: Rank = Right(&[(&["=>"], IMPLIES)]);
    pub const CONJUNCTION: Rank = Right(&[(&["and"], AND)]);
    pub const UNTIL: Rank = Right(&[(&["until"], Infix::ClosedUntil)]);
    pub const BOUNDED_UNTIL: Rank = Right(&[(&["until_"], Infix::ClosedUntil)]);
    pub const POWERS: Rank = Left(&[(&["^", ".^"], Infix::Function("pow"))]);
    pub const PREFIXES: Rank = Prefixes(&[
        (&["not"], Prefix::Not),
        (&["alw", "alw_", "always", "always_"], Prefix::Always),
        (&["ev", "ev_", "eventually", "eventually_"], Prefix::Eventually),
        (&["once", "once_"], Prefix::Once),
        (&["hist", "hist_"], Prefix::Historically),
        (&["av_ev_"], Prefix::Refused("it averages robustness over time", "use `ev_` for the verdict")),
    ]);
}

mod rtamt {
    use super::*;

    pub const EQUIVALENCE: Rank = Left(&[(
        &["iff", "<->", "xor"],
        Infix::Refused(
            "RTAMT takes the distance between two margins for it, whose sign is no verdict",
            "write it with `->`, `and` and `not`",
        ),
    )]);
    pub const IMPLICATION: &[(&[&str], Infix)] = &[(&["->", "implies"], IMPLIES)];
    pub const DISJUNCTION: Rank = Left(&[(&["or", "|"], OR)]);
    pub const CONJUNCTION: Rank = Left(&[(&["and", "&"], AND)]);
    pub const SINCE: Rank = Left(&[(&["since", "S"], Infix::Since)]);
    pub const UNLESS: Rank = Left(&[(&["unless", "W"], Infix::Unless)]);
    pub const UNTIL: Rank = Left(&[(&["until", "U"], Infix::Until)]);
    pub const PREFIXES: Rank = Prefixes(&[
        (&["not", "!"], Prefix::Not),
        (&["always", "G"], Prefix::Always),
        (&["eventually", "F"], Prefix::Eventually),
        (&["once", "O"], Prefix::Once),
        (&["historically", "H"], Prefix::Historically),
        (&["next", "X", "s_next", "sX"], Prefix::Shift("Next")),
        (&["prev", "Y", "s_prev", "sY"], Prefix::Shift("Previous")),
    ]);
}

mod moonlight {
    use super::*;

    const SPATIAL: &str = "it ranges over the places of a network, and a log has none";
    const SPATIAL_CURE: &str = "leave the formula out, or write it over the signals of each place";
    pub const IMPLICATION: &[(&[&str], Infix)] = &[(&["->"], IMPLIES)];
    pub const DISJUNCTION: Rank = Left(&[(&["|"], OR)]);
    pub const CONJUNCTION: Rank = Left(&[(&["&"], AND)]);
    pub const UNTIL: Rank = Left(&[(&["until"], Infix::Until)]);
    pub const SINCE: Rank = Left(&[
        (&["since"], Infix::Since),
        (&["reach"], Infix::Refused(SPATIAL, SPATIAL_CURE)),
        (&["%"], Infix::Refused("its sign follows the left side", "write it with `floor`")),
    ]);
    pub const NOT: Rank = Prefixes(&[(&["!"], Prefix::Not)]);
    pub const TEMPORAL: Rank = Prefixes(&[
        (&["globally"], Prefix::Always),
        (&["eventually"], Prefix::Eventually),
        (&["once"], Prefix::Once),
        (&["historically"], Prefix::Historically),
        (&["somewhere", "everywhere", "escape", "next"], Prefix::Refused(SPATIAL, SPATIAL_CURE)),
    ]);
}

impl Grammar {
    /// The order in which the tool groups operators.
    pub fn of(dialect: Dialect) -> Self {
        Self(match dialect {
            Dialect::Breach => {
                use breach::*;
                &[
                    DISJUNCTION,
                    IMPLICATION,
                    CONJUNCTION,
                    UNTIL,
                    BOUNDED_UNTIL,
                    PREFIXES,
                    COMPARISONS,
                    SUMS,
                    PRODUCTS,
                    SIGNS,
                    POWERS,
                ]
            }
            Dialect::Rtamt => {
                use rtamt::*;
                &[
                    EQUIVALENCE,
                    Left(IMPLICATION),
                    DISJUNCTION,
                    CONJUNCTION,
                    SINCE,
                    UNLESS,
                    UNTIL,
                    PREFIXES,
                    COMPARISONS,
                    Left(&[SUBTRACT]),
                    Left(&[ADD]),
                    Left(&[DIVIDE]),
                    Left(&[MULTIPLY]),
                    SIGNS,
                ]
            }
            Dialect::MoonLight => {
                use moonlight::*;
                &[
                    SIGNS,
                    NOT,
                    PRODUCTS,
                    SUMS,
                    COMPARISONS,
                    TEMPORAL,
                    SINCE,
                    UNTIL,
                    CONJUNCTION,
                    DISJUNCTION,
                    Left(IMPLICATION),
                ]
            }
        })
    }

    /// The same operators in the order that a reader expects.
    pub fn usual(dialect: Dialect) -> Self {
        Self(match dialect {
            Dialect::Breach => {
                use breach::*;
                &[
                    IMPLICATION,
                    DISJUNCTION,
                    CONJUNCTION,
                    UNTIL,
                    BOUNDED_UNTIL,
                    PREFIXES,
                    COMPARISONS,
                    SUMS,
                    PRODUCTS,
                    SIGNS,
                    POWERS,
                ]
            }
            Dialect::Rtamt => {
                use rtamt::*;
                &[
                    EQUIVALENCE,
                    Right(IMPLICATION),
                    DISJUNCTION,
                    CONJUNCTION,
                    SINCE,
                    UNLESS,
                    UNTIL,
                    PREFIXES,
                    COMPARISONS,
                    SUMS,
                    PRODUCTS,
                    SIGNS,
                ]
            }
            Dialect::MoonLight => {
                use moonlight::*;
                &[
                    Right(IMPLICATION),
                    DISJUNCTION,
                    CONJUNCTION,
                    SINCE,
                    UNTIL,
                    NOT,
                    TEMPORAL,
                    COMPARISONS,
                    SUMS,
                    PRODUCTS,
                    SIGNS,
                ]
            }
        })
    }

    /// The operator with its rank, and the loosest rank that its right side may have.
    pub fn infix(self, text: &str) -> Option<(Infix, usize, usize)> {
        self.0.iter().enumerate().find_map(|(index, rank)| match rank {
            Left(operators) => Some((spelt(operators, text)?, index, index + 1)),
            Right(operators) => Some((spelt(operators, text)?, index, index)),
            Prefixes(_) => None,
        })
    }

    /// The operator, and the loosest rank that its operand may have.
    pub fn prefix(self, text: &str) -> Option<(Prefix, usize)> {
        self.0.iter().enumerate().find_map(|(index, rank)| match rank {
            Prefixes(operators) => Some((spelt(operators, text)?, index)),
            Left(_) | Right(_) => None,
        })
    }
}

fn spelt<T: Copy>(operators: &[(&[&str], T)], text: &str) -> Option<T> {
    operators.iter().find(|(spellings, _)| spellings.contains(&text)).map(|&(_, operator)| operator)
}
