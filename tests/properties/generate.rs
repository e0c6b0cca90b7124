//! Random rules and logs.

use proptest::prelude::*;
use proptest::sample::select;

use super::rule::{Condition, Distance, Number, Relation, Row, TIME_SPELLINGS};

const LABELS: [&str; 3] = ["IDLE", "RUN", "PARK"];

fn value() -> impl Strategy<Value = f64> + Clone {
    select(&[-1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 3.0, f64::INFINITY, f64::NEG_INFINITY][..])
}

/// Some repeat the stamp before them.
pub fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (select(&[0, 2, 2, 2, 4, 6][..]), value(), [value(), value()], [value(), value()], select(&LABELS[..]));
    prop::collection::vec(row, 1..14).prop_map(|rows| {
        let mut half_ticks = -rows[0].0;
        let row = |(step, x, v, w, mode)| {
            half_ticks += step;
            Row { half_ticks, x, v, w, mode }
        };
        rows.into_iter().map(row).collect()
    })
}

/// Both ends in one unit, the earlier first.
fn window(least: i64) -> impl Strategy<Value = [Distance; 2]> + Clone {
    let spellings = [select(&TIME_SPELLINGS[..]), select(&TIME_SPELLINGS[..])];
    (least..5, 0..7i64, spellings, prop::bool::weighted(0.75)).prop_map(|(from, length, spellings, is_time)| {
        match is_time {
            true => [Distance::HalfTicks(from, spellings[0]), Distance::HalfTicks(from + length, spellings[1])],
            false => [Distance::Instants(from / 2), Distance::Instants((from + length) / 2)],
        }
    })
}

fn number() -> impl Strategy<Value = Number> + Clone {
    let signals = select(vec![
        Number::X,
        Number::X,
        Number::V,
        Number::V,
        Number::W,
        Number::ElementOfV(0),
        Number::ElementOfV(1),
    ]);
    prop_oneof![2 => signals, 1 => value().prop_map(Number::Constant)].prop_recursive(2, 3, 2, |inner| {
        let one = inner.clone().prop_map(Box::new);
        let two = [inner.clone(), inner].prop_map(Box::new);
        prop_oneof![
            one.clone().prop_map(Number::Abs),
            two.clone().prop_map(Number::Difference),
            two.prop_map(Number::Quotient),
            one.clone().prop_map(Number::Previous),
            (one, window(-5)).prop_map(|(a, ends)| Number::MaxOver(a, ends)),
        ]
    })
}

pub fn rule() -> impl Strategy<Value = Condition> {
    let relation = || select(&[Relation::Below, Relation::AtLeast, Relation::Equal, Relation::Differs][..]);
    let atom = prop_oneof![
        8 => (relation(), [number(), number()]).prop_map(|(relation, pair)| Condition::Compare(relation, pair)),
        1 => [number(), number()].prop_map(Condition::Approx),
        1 => (window(-5), -2..9i64).prop_map(|(ends, limit)| Condition::IntegralBelow(ends, limit)),
        1 => Just(Condition::SlopeBelow),
        2 => (relation(), 0..20i64, any::<bool>())
            .prop_map(|(relation, half_ticks, is_since_start)| Condition::Time { relation, half_ticks, is_since_start }),
        2 => (select(&LABELS[..]), any::<bool>()).prop_map(|(label, is_quoted)| Condition::Mode { label, is_quoted }),
    ];
    atom.prop_recursive(4, 8, 2, |inner| {
        let one = inner.clone().prop_map(Box::new);
        let two = [inner.clone(), inner].prop_map(Box::new);
        prop_oneof![
            4 => one.clone().prop_map(Condition::Not),
            2 => two.clone().prop_map(Condition::And),
            3 => two.clone().prop_map(Condition::Or),
            2 => two.clone().prop_map(Condition::Implies),
            1 => one.clone().prop_map(Condition::Any),
            1 => one.clone().prop_map(Condition::All),
            1 => one.clone().prop_map(Condition::Starts),
            1 => (one.clone(), window(0), any::<bool>())
                .prop_map(|(a, [_, by], is_back)| Condition::Dist(a, if is_back { by.negated() } else { by })),
            3 => (one.clone(), window(-5)).prop_map(|(a, ends)| Condition::Exists(a, ends)),
            1 => (one.clone(), window(-5)).prop_map(|(a, ends)| Condition::Twice(a, ends)),
            2 => (one, window(-5)).prop_map(|(a, ends)| Condition::Lasting(a, ends)),
            1 => (two, window(0)).prop_map(|(pair, ends)| Condition::Until(pair, ends)),
        ]
    })
}
