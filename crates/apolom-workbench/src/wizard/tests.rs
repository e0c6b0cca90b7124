//! Every phrase, against waveforms whose answers were worked out beforehand.

use apolom::{Check, Table};
use apolom_diag::Source;
use apolom_spec::Spec;
use serde_json::{Value, json};

use super::Draft;
use super::phrases::{Group, offered_phrases};

const BEHAVIOR: &str = "behavior on(v; factor = 2) = v * factor == 6\n";

/// Ten samples, half a second apart.
fn log() -> Table {
    Table::new(Vec::from_iter((0..10).map(|row| f64::from(row) / 2.0)))
        .numbers("x", [3., 0., 0., 1., 3., 3., 2., 0., 5., 5.])
        .numbers("never", [0.; 10])
        .numbers("alarm", [0., 1., 1., 0., 0., 0., 0., 0., 0., 0.])
        .numbers("valve", [0., 0., 0., 1., 1., 0., 1., 0., 0., 0.])
        .numbers("target", [0., 0., 10., 10., 10., 10., 10., 10., 10., 10.])
        .numbers("y", [0., 0., 0., 2., 6., 12., 10.5, 10.1, 10.1, 10.125])
}

fn formula(draft: &Value) -> Result<String, String> {
    let draft: Draft = serde_json::from_value(draft.clone()).unwrap();
    draft.formula(&offered_phrases(&Spec::parse(Source::new("", BEHAVIOR))))
}

/// The instants at which the draft's rule is broken.
fn broken_at(draft: &Value) -> Vec<u64> {
    let spec = format!("{BEHAVIOR}requirement r: {}", formula(draft).unwrap());
    let report: Value = serde_json::from_str(&Check::from_text(&spec).table(log()).run().unwrap().to_json()).unwrap();
    let result = &report["requirements"][0];
    assert!(["pass", "fail"].contains(&result["verdict"].as_str().unwrap()), "{spec}");
    let instant = |violation: &Value, end: &str| violation[end].as_u64().unwrap();
    let violations = result["violations"].as_array().unwrap().iter();
    violations.flat_map(|violation| instant(violation, "first")..=instant(violation, "last")).collect()
}

fn says(signal: &str, phrase: &str, arguments: &[&str]) -> Value {
    json!({ "signals": [signal], "behavior": phrase, "arguments": arguments })
}

#[test]
fn each_phrase_holds_where_it_should() {
    let table: [(&str, &[&str], &[u64]); 16] = [
        ("on", &[], &[0, 3, 4, 5, 6, 8, 9]),
        ("off", &[], &[1, 2, 7]),
        ("greaterthan", &["3"], &[8, 9]),
        ("lessthan", &["1 + 1"], &[1, 2, 3, 7]),
        ("greaterequalsthan", &["3"], &[0, 4, 5, 8, 9]),
        ("lessequalsthan", &["2"], &[1, 2, 3, 6, 7]),
        ("equals", &["valve"], &[1, 2, 3, 7]),
        ("betweenC", &["3", "1"], &[0, 3, 4, 5, 6]),
        ("compares", &["5 - 1", "1"], &[0, 4, 5, 8, 9]),
        ("diffG", &["2", "1"], &[1, 2, 7, 8, 9]),
        ("ascendant", &[], &[3, 4, 8]),
        ("descendant", &[], &[1, 6, 7]),
        ("rises_above", &["2"], &[4, 8]),
        ("falls_below", &["4"], &[]),
        ("Changes", &[], &[1, 3, 4, 6, 7, 8]),
        ("spec on", &[], &[0, 4, 5]),
    ];
    let offered = offered_phrases(&Spec::parse(Source::new("", BEHAVIOR)));
    let keys = offered.iter().filter(|phrase| phrase.group != Group::Step).map(|phrase| phrase.key.as_str());
    assert!(keys.eq(table.iter().map(|(key, ..)| *key)));
    let further: (&str, &[&str], &[u64]) = ("falls_below", &["3"], &[1, 6]);
    for (key, arguments, holds_at) in table.into_iter().chain([further]) {
        let condition = says("x", key, arguments);
        let fails_at: Vec<_> = (0..10).filter(|instant| !holds_at.contains(instant)).collect();
        assert_eq!(broken_at(&json!({ "then": condition })), fails_at, "{key}");
        if !holds_at.is_empty() {
            assert_eq!(broken_at(&json!({ "when": condition, "then": says("never", "on", &[]) })), holds_at, "{key}");
        }
    }
}

#[test]
fn each_step_metric_turns_at_its_value() {
    for (key, enough, too_little) in [
        ("Overshoot", "20.1", "19.9"),
        ("RiseTime", "1", "999ms"),
        ("SettlingTime", "2.5 s", "2.4"),
        ("SteadyStateError", "0.125", "0.12"),
    ] {
        let passes = |limit| broken_at(&json!({ "then": says("y", key, &["target", limit]) })).is_empty();
        assert_eq!((passes(enough), passes(too_little)), (true, false), "{key}");
    }
}

#[test]
fn each_timing_turns_where_it_should() {
    let rises = says("alarm", "ascendant", &[]);
    let on = says("alarm", "on", &[]);
    let opens = says("valve", "ascendant", &[]);
    let is_open = says("valve", "on", &[]);
    let table: [(Value, &[u64]); 17] = [
        (json!({ "when": rises, "then": opens, "within": "1", "unit": "s" }), &[]),
        (json!({ "when": rises, "then": opens, "within": "0.5", "unit": "s" }), &[1]),
        (json!({ "when": on, "moment": "starts", "then": opens, "within": "999 ms" }), &[1]),
        (json!({ "when": on, "moment": "starts", "then": opens, "within": "2" }), &[]),
        (json!({ "when": on, "moment": "starts", "then": opens, "within": "1 instant", "unit": "s" }), &[1]),
        (json!({ "when": on, "moment": "holds", "then": is_open }), &[1, 2]),
        (json!({ "when": on, "moment": "ends", "then": is_open, "during": "0.5s" }), &[]),
        (json!({ "when": on, "moment": "ends", "then": is_open, "during": "1s" }), &[3]),
        (json!({ "when": rises, "then": is_open, "within": "1s", "during": "0.5s" }), &[]),
        (json!({ "when": rises, "then": is_open, "within": "3s", "during": "1s" }), &[1]),
        (json!({ "then": is_open, "within": "1.5s" }), &[]),
        (json!({ "then": is_open, "within": "1s" }), &[0]),
        (json!({ "then": is_open, "times": "2" }), &[]),
        (json!({ "then": is_open, "times": "2", "within": "2s" }), &[0]),
        (json!({ "when": on, "then": is_open, "as_long_as": true, "within": "1s" }), &[]),
        (json!({ "when": on, "then": is_open, "as_long_as": true, "within": "0.5s" }), &[1]),
        (json!({ "when": says("valve", "on", &[]), "then": opens, "as_long_as": true }), &[3]),
    ];
    for (draft, expected) in table {
        assert_eq!(broken_at(&draft), expected, "{draft}");
    }
}

#[test]
fn what_is_typed_wrong_is_named() {
    let on = says("x", "on", &[]);
    for (draft, complaint) in [
        (json!({ "then": on, "within": "0.5" }), "no whole number of instants"),
        (json!({ "then": on, "within": "0,5", "unit": "s" }), "no length of time"),
        (json!({ "then": on, "within": "2 weeks" }), "no length of time"),
        (json!({ "then": on, "during": "-1s" }), "no length of time"),
        (json!({ "then": on, "times": "2.5" }), "no whole number"),
        (json!({ "then": says("x", "equals", &["1,5"]) }), "decimal point"),
        (json!({ "then": says("x", "equals", &[]) }), "Fill in `value`"),
        (json!({ "then": says("x", "gone", &[]) }), "no behavior `gone`"),
        (json!({ "then": says("y", "Overshoot", &["target", "5"]), "within": "1s" }), "its own timing"),
    ] {
        assert!(formula(&draft).unwrap_err().contains(complaint), "{draft}");
    }
}
