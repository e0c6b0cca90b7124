//! What checking makes of names, units, text and vectors, and what it says of them.

use insta::assert_snapshot;

use crate::built_in::{FUNCTIONS, OPERATORS};
use crate::testing::{compile_text, joined, rendered, table};
use crate::{Options, Program, help};

/// An error is the message of the first diagnostic.
fn compiled(text: &str) -> Result<Program, String> {
    compile_text(text, &Options::default()).map_err(|error| error.diagnostics()[0].message.clone())
}

/// Every error and warning, as a user sees it.
fn diagnosed_with(text: &str, options: &Options) -> String {
    match compile_text(text, options) {
        Ok(program) => rendered(&program.warnings),
        Err(error) => rendered(error.diagnostics()),
    }
}

fn diagnosed(text: &str) -> String {
    diagnosed_with(text, &Options::default())
}

/// The diagnostics of a rule, on one line.
fn said_of(rule: &str) -> String {
    match compiled(&format!("requirement r: {rule}")) {
        Ok(program) if program.warnings.is_empty() => "ok".into(),
        Ok(program) => joined(program.warnings, "; ", |warning| format!("warning: {}", warning.message)),
        Err(message) => format!("error: {message}"),
    }
}

fn setting(name: &str, value: &str) -> Options {
    Options { settings: vec![(name.into(), value.into())], ..Options::default() }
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

#[test]
fn every_error_is_reported_in_the_order_of_the_text() {
    let text = "
        requirement a: missing > 1 AND time < 2s
        requirement b: Lsts(x, 2)
        requirement a: Lasts(x)";
    assert_snapshot!(diagnosed(text), @"
    error: no signal `missing`
     --> s.trio:1:16
      |
    1 | requirement a: missing > 1 AND time < 2s
      |                ^^^^^^^
    error: no signal `time`
     --> s.trio:1:32
      |
    1 | requirement a: missing > 1 AND time < 2s
      |                                ^^^^
      |
      = help: for the time, write `Clock()`
    error: there is no operator or behavior `Lsts`
     --> s.trio:2:16
      |
    2 | requirement b: Lsts(x, 2)
      |                ^^^^
      |
      = help: did you mean `Lasts`?
    error: `a` is defined twice
     --> s.trio:3:13
      |
    3 | requirement a: Lasts(x)
      |             ^
      |
      = help: the first is at s.trio:1; rename one
    error: Lasts does not take 1 argument
     --> s.trio:3:16
      |
    3 | requirement a: Lasts(x)
      |                ^^^^^^^^
      |
      = help: write Lasts(A, d)
    ");
}

#[test]
fn a_name_means_its_innermost_definition() {
    let text = "const limit = 1
        module outer { const limit = 2  module inner { requirement near: x < limit } }
        requirement qualified: x < outer.limit
        requirement far: x < limit";
    let program = compiled(text).unwrap();
    let [near, qualified, far] = &program.requirements[..] else { panic!("there are three requirements") };
    assert_eq!(near.id, "outer.inner.near");
    assert_eq!(near.main.node, qualified.main.node);
    assert_ne!(near.main.node, far.main.node);
}

#[test]
fn only_built_in_names_ignore_letter_case() {
    assert_same("", "LASTS(ABS(x) < CLAMP(y; 0, 1), 2)", "Lasts(abs(x) < clamp(y; 0, 1), 2)");
    let refusal = compiled("behavior high(x) = x > 1\nrequirement r: High(x)").unwrap_err();
    assert_eq!(refusal, "there is no operator or behavior `High`");
}

#[test]
fn a_behavior_is_written_out_with_its_defaults() {
    let near = "behavior near(a, b; tolerance = 0.1) = abs(a - b) <= tolerance";
    assert_same(near, "near(x, y)", "abs(x - y) <= 0.1");
    assert_same(near, "near(x, y; 2)", "abs(x - y) <= 2");
}

#[test]
fn the_help_on_each_built_in_shows_its_name() {
    let operators = OPERATORS.iter().map(|operator| (operator.name, operator.usage));
    let functions = FUNCTIONS.iter().map(|function| (function.name, function.usage));
    for (name, usage) in operators.chain(functions) {
        assert!(usage.starts_with(&format!("{name}(")), "{usage}");
    }
}

#[test]
fn the_four_bound_behaviors_warn_in_their_help_and_wherever_they_are_used() {
    let entries = help::built_in();
    let warned = entries.iter().filter(|entry| entry.description.starts_with("Warning: "));
    let names: Vec<_> = warned.map(|entry| entry.name.as_str()).collect();
    assert_eq!(names, ["lessthanC", "lessthanS", "greaterthanC", "greaterthanS"]);
    for name in names {
        assert_eq!(warnings(&format!("{name}(x, 1)")).len(), 1, "{name}");
    }
    assert_snapshot!(diagnosed("requirement r: LessThanC(x; 1)"), @"
    warning: `lessthanC` is Check Static Lower Bound, so the signal must be at least the bound; `>=` says that more clearly
     --> s.trio:1:16
      |
    1 | requirement r: LessThanC(x; 1)
      |                ^^^^^^^^^^^^^^^
    ");
}

#[test]
fn a_setting_replaces_a_constant_of_the_same_unit() {
    let text = "module m { const hold = 2s } requirement r: Lasts(x, m.hold)";
    let program = compile_text(text, &setting("hold", "500ms")).unwrap();
    assert_eq!(program.constants, [("m.hold".into(), "0.5s".into())]);
    assert_snapshot!(diagnosed_with(text, &setting("hold", "5")), @"
    error: `m.hold` must have a unit of time exactly if it has one in the spec
     --> --set hold:1:1
      |
    1 | 5
      | ^
      |
      = help: `5s` is a time, and `5` counts instants
    ");
    assert_snapshot!(diagnosed_with(text, &setting("m.hld", "5s")), @"
    error: cannot set `m.hld`: the spec has no such constant
     |
     = help: did you mean `m.hold`?
     = help: a variable of the model goes under `variables` in apolom.toml
    ");
}

#[test]
fn a_constant_without_a_value_must_be_set_before_a_check() {
    let text = "const limit requirement r: x < limit";
    assert_eq!(diagnosed_with(text, &setting("limit", "3")), "");
    assert_snapshot!(diagnosed(text), @"
    error: `limit` has no value
     --> s.trio:1:7
      |
    1 | const limit requirement r: x < limit
      |       ^^^^^
      |
      = help: write one, or pass --set limit=VALUE
    ");
    assert_snapshot!(diagnosed_with(text, &Options { allows_unset: true, ..Options::default() }), @"
    warning: `limit` has no value yet, and must get one before a check
     --> s.trio:1:7
      |
    1 | const limit requirement r: x < limit
      |       ^^^^^
    ");
}

#[test]
fn doubtful_definitions() {
    let text = "
        let a = Previous(a)
        const c = x
        const speed = 1
        enum A { ON = 1 } enum B { ON = 2 }
        requirement r: a > ON";
    assert_snapshot!(diagnosed(text), @"
    error: `a` is defined in terms of itself
     --> s.trio:1:18
      |
    1 | let a = Previous(a)
      |                  ^
      |
      = help: for an earlier value, use Previous or ValueWhen
    error: `c` is not a constant number
     --> s.trio:2:7
      |
    2 | const c = x
      |       ^
      |
      = help: use `let` for a value that depends on signals
    warning: `speed` is defined in the spec, which hides the signal of that name
     --> s.trio:3:7
      |
    3 | const speed = 1
      |       ^^^^^
      |
      = help: rename it, if the signal is meant
    error: several enumerations have `ON`
     --> s.trio:5:20
      |
    5 | requirement r: a > ON
      |                    ^^
      |
      = help: write `Enumeration.ON`
    ");
}

#[test]
fn calls_that_do_not_fit() {
    let inputs = ["Until(p)", "Until(p, q, 1)", "Unless(p, q, 0, 1)", "abs(x, y) > 0", "min() > 0", "clamp(x; 1) > 0"];
    assert_snapshot!(table(&inputs, said_of), @"
    Until(p)            =>  error: Until does not take 1 argument
    Until(p, q, 1)      =>  error: Until does not take 3 arguments
    Unless(p, q, 0, 1)  =>  error: Unless does not take 4 arguments
    abs(x, y) > 0       =>  error: abs does not take 2 arguments
    min() > 0           =>  error: min does not take 0 arguments
    clamp(x; 1) > 0     =>  error: `clamp` takes 3 arguments, not 2
    ");
    assert_snapshot!(diagnosed("requirement r: eventually(p) AND speed(1)"), @"
    error: there is no operator or behavior `eventually`
     --> s.trio:1:16
      |
    1 | requirement r: eventually(p) AND speed(1)
      |                ^^^^^^^^^^
      |
      = help: write Exists(A, a, b) or SomF(A)
    error: there is no operator or behavior `speed`
     --> s.trio:1:34
      |
    1 | requirement r: eventually(p) AND speed(1)
      |                                  ^^^^^
      |
      = help: for an element of the signal, write `speed[...]`
    ");
}

#[test]
fn a_doubtful_freeze_is_refused() {
    let inputs = [
        "h = x AND Next(x) > h",
        "h = NowOn(p) > 0",
        "gear = 2",
        "speed = x AND speed > 1",
        "h = x AND h = y AND h > 1",
        "h = x AND y > 1",
    ];
    assert_snapshot!(table(&inputs, said_of), @"
    h = x AND Next(x) > h      =>  ok
    h = NowOn(p) > 0           =>  ok
    gear = 2                   =>  error: `=` freezes a value under the new name `gear`, which would be a constant
    speed = x AND speed > 1    =>  error: `=` freezes a value under the new name `speed`, which is in use already
    h = x AND h = y AND h > 1  =>  error: `=` freezes a value under the new name `h`, which is in use already
    h = x AND y > 1            =>  error: `=` freezes a value under the new name `h`, which is never used
    ");
}

#[test]
fn distances_and_windows() {
    let inputs = [
        "Dist(p, -1)",
        "Futr(p, -1)",
        "Past(p, -1s)",
        "Until(p, q, -1, 2)",
        "Next(p, inf)",
        "Lasts(p, 1.5)",
        "Lasts(p, 2.0)",
        "Lasts(p, 0 / 0)",
        "Lasts(p, v)",
        "Lasted(p, -1)",
        "Exists(p, 3, 2)",
        "Exists(p, inf, inf)",
        "Exists(p, 1s, 5)",
    ];
    assert_snapshot!(table(&inputs, said_of), @"
    Dist(p, -1)          =>  ok
    Futr(p, -1)          =>  error: this distance must not be negative
    Past(p, -1s)         =>  error: this distance must not be negative
    Until(p, q, -1, 2)   =>  error: this distance must not be negative
    Next(p, inf)         =>  error: the distance is infinite
    Lasts(p, 1.5)        =>  error: a bare distance counts instants, and 1.5 is no whole number
    Lasts(p, 2.0)        =>  warning: a bare distance counts instants, also with a decimal point
    Lasts(p, 0 / 0)      =>  error: this distance is NaN
    Lasts(p, v)          =>  error: expected one number, but this has size 2
    Lasted(p, -1)        =>  warning: with a negative distance, Lasted is always true
    Exists(p, 3, 2)      =>  warning: the window ends before it starts, so it is empty
    Exists(p, inf, inf)  =>  error: a window cannot start at infinity
    Exists(p, 1s, 5)     =>  error: a window that opens after a time cannot close after a count of instants
    ");
}

#[test]
fn sizes_must_agree() {
    let inputs = [
        "v + 1 > w",
        "v + u > 0",
        "m * v > 0",
        "v * w > 0",
        "v[3] > 0",
        "v[0] > 0",
        "m[1, 3] > 0",
        "[x, 1; 2] > 0",
        "reshape(u, 2, 2) > 0",
    ];
    assert_snapshot!(table(&inputs, said_of), @"
    v + 1 > w             =>  ok
    v + u > 0             =>  error: the sizes 2 and 3 do not agree
    m * v > 0             =>  ok
    v * w > 0             =>  error: `*` is the matrix product, which sizes 2 and 2 do not have
    v[3] > 0              =>  error: `v` has size 2, and so no element [3]
    v[0] > 0              =>  error: expected a constant whole number from 1 to 100000
    m[1, 3] > 0           =>  error: `m` has size 2x2, and so no element [1, 3]
    [x, 1; 2] > 0         =>  error: a matrix needs rows of one length, and 1 to 100000 elements
    reshape(u, 2, 2) > 0  =>  error: a value of size 3 cannot be 2x2
    ");
}

#[test]
fn conditions_that_are_likely_slips() {
    let inputs = ["x == y == z", "x - y", "mode", r#"x > "a""#, "NOT (v == w)", "Always(p -> q)", "1 < 2"];
    assert_snapshot!(table(&inputs, said_of), @r#"
    x == y == z     =>  error: `==` and `!=` cannot be chained
    x - y           =>  warning: this is a number, so as a condition it means that it is not zero
    mode            =>  error: text is no condition
    x > "a"         =>  error: text can only be compared, by `==` or `!=`, with a column of text
    NOT (v == w)    =>  warning: under NOT this is asked of each element, so all of them must differ
    Always(p -> q)  =>  warning: inside Always, a trigger that never comes is not reported as vacuous
    1 < 2           =>  warning: `r` reads no signal, so it is judged at the time stamps of all the logs
    "#);
}

#[test]
fn machines_that_cannot_be_judged() {
    let text = "
        machine a { off -> on }
        machine b { initial off  off -> on }
        machine c { state: mode  initial off  of -> on }
        machine d { state: x  initial off  off -> on }";
    assert_snapshot!(diagnosed(text), @"
    error: the machine has no initial state
     --> s.trio:1:9
      |
    1 | machine a { off -> on }
      |         ^
      |
      = help: add `initial NAME`, or `[*] --> NAME` to its diagram
    error: the machine expects nothing of the logs
     --> s.trio:2:9
      |
    2 | machine b { initial off  off -> on }
      |         ^
      |
      = help: add `state: SIGNAL`, or effects with `do`
    error: no transition leads to the state `of`
     --> s.trio:3:39
      |
    3 | machine c { state: mode  initial off  of -> on }
      |                                       ^^
      |
      = help: did you mean `off`?
    error: the logged state is a number, and `off` has none
     --> s.trio:4:31
      |
    4 | machine d { state: x  initial off  off -> on }
      |                               ^^^
      |
      = help: add `enum State { off = 0, ... }`
    ");
}

#[test]
fn scenarios_that_cannot_be_judged() {
    let text = r#"
        scenario a { "req" }
        scenario b { p call b }
        scenario c { p call nothing }
        scenario d { p q within x }"#;
    assert_snapshot!(diagnosed(text), @r#"
    error: this event is text, and the scenario names no column
     --> s.trio:1:14
      |
    1 | scenario a { "req" }
      |              ^^^^^
      |
      = help: add `events: COLUMN`
    error: `b` calls itself, or calls nest over 50 deep
     --> s.trio:2:21
      |
    2 | scenario b { p call b }
      |                     ^
      |
      = help: use `loop` to repeat
    error: there is no scenario or fragment `nothing`
     --> s.trio:3:21
      |
    3 | scenario c { p call nothing }
      |                     ^^^^^^^
      |
      = help: define it, or import its file
    error: a deadline is a constant time, or a whole number of instants
     --> s.trio:4:25
      |
    4 | scenario d { p q within x }
      |                         ^
      |
      = help: write `within 2s`
    "#);
}
