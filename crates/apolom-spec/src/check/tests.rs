//! What checking makes of units, text and vectors, and what it says of them.

use apolom_diag::{Diagnostic, Source};

use crate::{Options, Program, SignalInfo, Signals, Spec, compile};

/// `v` and `w` have two elements, `u` has three, and `mode` is text.
struct Logged;

impl Signals for Logged {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        let shape = match name {
            "v" | "w" => vec![2],
            "u" => vec![3],
            _ => Vec::new(),
        };
        Ok(Some(SignalInfo { shape, is_text: name == "mode" }))
    }

    fn has(&self, _: &str) -> bool {
        false
    }

    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        same_as.unwrap_or(1e15 + text.bytes().fold(0.0, |code, byte| code * 3.0 + f64::from(byte)))
    }
}

fn compiled(text: &str) -> Result<Program, String> {
    let compiled = compile(&Spec::parse(Source::new("s.trio", text)), &Logged, &Options::default());
    compiled.map_err(|error| error.diagnostics()[0].message.clone())
}

/// Equal rules share their nodes.
#[track_caller]
fn assert_same(definitions: &str, rule: &str, meaning: &str) {
    let program = compiled(&format!("{definitions}\nrequirement a: {rule}\nrequirement b: {meaning}")).unwrap();
    assert_eq!(program.requirements[0].main.node, program.requirements[1].main.node, "{rule}");
}

fn warnings(rule: &str) -> Vec<String> {
    compiled(&format!("requirement r: {rule}")).unwrap().warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn no_function_drops_a_unit() {
    for time in [
        "[4s, 8s][1]",
        "[0, 4s]'[2]",
        "sum([1s, 3s])",
        "mean([3s, 5s])",
        "median(1s, 4s, 9s)",
        "max([1s, 4s])",
        "clamp(9s; 0, 4s)",
        "sqrt(2s * 8s)",
        "(2s)^2 / 1s",
        "hypot(4s, 0s)",
        "norm([0, 4s])",
        "dot([1s, 1s], [1, 3])",
        "([1s, 1s; 0, 0] * [1, 3])[1]",
        "reshape([1s, 4s], 1, 2)[2]",
        "1 / (0.25 / 1s)",
        "sign(-2s) * -4s",
        "mod(9s, 5s)",
        "(4 / 1s) * 1s",
    ] {
        assert_same("", &format!("Lasts(x, {time})"), "Lasts(x, 4s)");
    }
    assert_same("", "Lasts(x, 8s / 2s)", "Lasts(x, 4)");
    assert_same("", "Lasts(x, Integral(y, -1, 0))", "Lasts(x, Integral(y, -1, 0) / 1s * 1s)");
}

#[test]
fn a_distance_of_a_doubtful_unit_is_refused() {
    for distance in ["2s * 2s", "8 / 2s", "[4s, 8][2]", "exp(1s)", "(50 / 1s) * 2s", "2 ^ 2s", "Derivative(y)"] {
        let refusal = compiled(&format!("requirement r: Lasts(x, {distance})")).unwrap_err();
        assert!(refusal.starts_with("a distance is a time or a count of instants"), "{distance}: {refusal}");
    }
    assert_eq!(warnings("Lasts(x, 2s + 1)"), ["beside a time, this number is taken for seconds"]);
}

#[test]
fn text_is_a_number_only_through_an_enumeration() {
    for rule in ["mode > 5", "mode == 1", "mode + 1 > 0", "abs(mode) < 1", "MaxOver(mode, 0, 1) < 1", "[mode, 1] > 0"] {
        assert_eq!(compiled(&format!("requirement r: {rule}")).unwrap_err(), "`mode` is text, and is used as a number");
        let program = compiled(&format!("enum M {{ A }}\nrequirement r: mode == \"B\" OR {rule}")).unwrap();
        assert!(program.enumerated.contains("mode"), "{rule}");
    }
    for rule in ["Changes(mode)", "mode == \"B\" OR mode == A", "m = mode AND Next(mode) == m", "NOT isnan(mode)"] {
        assert!(compiled(&format!("enum M {{ A }}\nrequirement r: {rule}")).unwrap().enumerated.is_empty(), "{rule}");
    }
}

#[test]
fn under_not_a_rule_is_asked_of_each_element() {
    let definitions = "behavior never(A) = NOT A\nlet high = x AND v > 1";
    for (rule, meaning) in [
        ("NOT (v > 1)", "NOT (v[1] > 1) AND NOT (v[2] > 1)"),
        ("never(high)", "NOT (x AND v[1] > 1) AND NOT (x AND v[2] > 1)"),
        ("NOT Lasts(v > 1, 2)", "NOT Lasts(v[1] > 1, 2) AND NOT Lasts(v[2] > 1, 2)"),
        ("NOT (NowOn(v > 1) > 2)", "NOT (NowOn(v[1] > 1) > 2) AND NOT (NowOn(v[2] > 1) > 2)"),
        ("NOT (v > 1 OR u > 1)", "NOT (any(v > 1) OR any(u > 1))"),
        ("any(high)", "x AND v[1] > 1 OR x AND v[2] > 1"),
        ("NOT NOT (v > 1)", "v > 1"),
        ("v > 1 OR w > 1", "all(v > 1) OR all(w > 1)"),
        ("NOT (v > 1) -> x", "NOT all(v > 1) -> x"),
        ("NOT (v != w)", "NOT any(v != w)"),
    ] {
        assert_same(definitions, rule, meaning);
    }
    let program = compiled("requirement r: x -> NOT (v > 1) AND y").unwrap();
    let parts: Vec<_> = program.requirements[0].main.parts.iter().map(|(text, _)| text).collect();
    assert_eq!(parts, ["NOT (v > 1)", "y"]);
    assert!(program.requirements[0].trigger.is_some());
}

#[test]
fn a_vector_that_decides_whether_a_rule_applies_gets_a_warning() {
    for rule in ["v > 1 -> x", "NOT (v > 1) -> x", "if v > 1 then x > 0 else true", "NowOn(v > 1) < 3"] {
        assert_eq!(
            warnings(rule),
            ["this condition on a vector is true only where it holds of every element"],
            "{rule}"
        );
    }
    for rule in ["any(v > 1) -> x", "x -> v > 1", "v != w -> x", "Changes(v) -> x", "Lasts(v > 1, 2)"] {
        assert_eq!(warnings(rule), [""; 0], "{rule}");
    }
}

#[test]
fn what_cannot_be_asked_of_each_element_needs_any_or_all() {
    let refusal = compiled("requirement r: NOT Lasts(x, NowOn(v > 1))").unwrap_err();
    assert_eq!(refusal, "this condition on a vector could be meant of every element, or of any");
    let paired = "requirement r { main: x -> Exists(NOT (v > 1), 0, 2) assume: successive }";
    assert!(compiled(paired).unwrap_err().contains("one for each element"));
}

#[test]
fn a_count_of_instants_is_no_time() {
    for rule in [
        "NowOn(x > 0) >= 5s",
        "5s < ExistsQ(x > 0, 0s, 10s) - 1",
        "h = NowOn(x > 0) > 0 -> h >= 5s",
        "Previous(NowOnTimes(x > 0, 2)) < Clock()",
        "Lasts(x > 0, min(NowOn(x > 0), 1s))",
    ] {
        let message = compiled(&format!("requirement r: {rule}")).unwrap_err();
        assert!(message.starts_with("this counts instants"), "{rule}: {message}");
    }
    for rule in ["NowOn(x > 0) * 10ms >= 5s", "Futr(x, NowOn(x > 0)) < 5s", "(NowOn(x > 0) > 2) + x < 5s"] {
        assert!(compiled(&format!("requirement r: {rule}")).is_ok(), "{rule}");
    }
}
