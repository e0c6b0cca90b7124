//! Random specs, as text, on random logs, as CSV.

mod generate;
mod reference;
mod rule;

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value;

use crate::bad_models::seeded;
use crate::support::Scratch;
use reference::Truth;
use rule::{CLOCKS, Clock, Condition, Row};

/// Two enumerations share a number.
const ENUMERATIONS: &str = "enum Mode { IDLE = 0, RUN = 1 }\nenum Gear { PARK = 0 }";

fn csv(rows: &[Row], clock: Clock) -> String {
    let line = |(number, row): (usize, &Row)| {
        let Row { x, v: [v1, v2], w: [w1, w2], mode, .. } = row;
        format!("{},{number},{x},{v1},{v2},{w1},{w2},{mode}\n", clock.stamp(row.half_ticks))
    };
    format!("time [s],row,x,v(1),v(2),w_1,w_2,mode\n{}", rows.iter().enumerate().map(line).collect::<String>())
}

/// The report on the requirement `r`. It reads `row`, so that no row is an exact repeat of another.
fn judged(rule: &Condition, others: [&[Condition]; 2], rows: &[Row], clock: Clock) -> Value {
    let [before, after] = [0, 1].map(|side| {
        let other =
            |(number, rule): (usize, &Condition)| format!("requirement other{side}_{number}: {}\n", rule.text(clock));
        others[side].iter().enumerate().map(other).collect::<String>()
    });
    let spec = format!("{ENUMERATIONS}\n{before}requirement r: row >= 0 AND {}\n{after}", rule.text(clock));
    let scratch = Scratch::new();
    scratch.write("s.trio", &spec).write("l.csv", csv(rows, clock));
    let report = apolom::Check::new(scratch.path("s.trio")).log(scratch.path("l.csv")).run();
    let report: Value =
        serde_json::from_str(&report.unwrap_or_else(|error| panic!("{error}\n{spec}")).to_json()).unwrap();
    report["requirements"].as_array().unwrap().iter().find(|result| result["id"] == "r").unwrap().clone()
}

/// The verdict, the violating instants, and how many are undecided.
type Summary = (String, BTreeSet<u64>, u64);

fn summary(result: &Value) -> Summary {
    let instants = |violation: &Value| violation["first"].as_u64().unwrap()..=violation["last"].as_u64().unwrap();
    let violated = result["violations"].as_array().unwrap().iter().flat_map(instants).collect();
    (result["verdict"].as_str().unwrap().into(), violated, result["undecided"].as_u64().unwrap())
}

/// `blames_nan` says which reason to give where either may be.
fn expected(truths: &[Truth], blames_nan: bool) -> Summary {
    let violated: BTreeSet<_> =
        (0..).zip(truths).filter(|(_, truth)| **truth == Truth::False).map(|(at, _)| at).collect();
    let verdict = if !violated.is_empty() {
        "fail"
    } else if truths.contains(&Truth::Invalid)
        || blames_nan && truths.contains(&Truth::Either)
        || !truths.contains(&Truth::True)
    {
        "inconclusive"
    } else {
        "pass"
    };
    let undecided = truths.iter().filter(|truth| !matches!(truth, Truth::False | Truth::True)).count();
    (verdict.into(), violated, undecided as u64)
}

fn clock() -> impl Strategy<Value = Clock> {
    proptest::sample::select(&CLOCKS[..])
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn verdicts_are_those_of_a_reference_that_counts_time_in_whole_numbers(rule in generate::rule(), rows in generate::rows(), clock in clock()) {
        let found = summary(&judged(&rule, [&[], &[]], &rows, clock));
        let expected = expected(&reference::truths(&rule, &rows), found.0 == "inconclusive");
        prop_assert_eq!(found, expected, "\n{}\n{}", rule.text(clock), csv(&rows, clock));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn verdicts_survive_a_shift_in_time_de_morgan_and_other_requirements(
        rule in generate::rule(),
        others in [prop::collection::vec(generate::rule(), 0..3), prop::collection::vec(generate::rule(), 0..3)],
        rows in generate::rows(),
        clock in clock(),
    ) {
        let alone = judged(&rule, [&[], &[]], &rows, clock);
        let shown = format!("\n{}\n{}", rule.text(clock), csv(&rows, clock));
        let from_zero = Clock { start_seconds: 0, ..clock };
        prop_assert_eq!(summary(&alone), summary(&judged(&rule, [&[], &[]], &rows, from_zero)), "from zero: {}", shown);
        prop_assert_eq!(summary(&alone), summary(&judged(&rule.by_de_morgan(), [&[], &[]], &rows, clock)), "De Morgan: {}", shown);
        let among_others = judged(&rule, [&others[0], &others[1]], &rows, clock);
        prop_assert_eq!(summary(&alone), summary(&among_others), "among others: {}", shown);
    }
}
