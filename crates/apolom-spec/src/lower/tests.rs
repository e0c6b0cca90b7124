//! Spec text in, core operators out.

use insta::assert_snapshot;

use super::listing::Listing;
use crate::Options;
use crate::testing::{compile_text, rendered, table};

/// The names `A`, `B` and `C` stand for conditions.
fn with_conditions(rule: &str) -> String {
    format!("let A = a < 0  let B = b < 0  let C = c < 0\nrequirement r: {rule}")
}

fn shorten_conditions(listed: &str) -> String {
    listed.replace("(a < 0)", "A").replace("(b < 0)", "B").replace("(c < 0)", "C")
}

fn core(rule: &str) -> String {
    let program = compile_text(&with_conditions(rule), &Options::default()).unwrap();
    shorten_conditions(&Listing(&program).node(program.requirements[0].main.node))
}

fn core_of_number(number: &str) -> String {
    let tested = core(&format!("isnan({number})"));
    tested.strip_prefix("IsNan(").and_then(|rest| rest.strip_suffix(')')).unwrap().into()
}

fn margin(rule: &str) -> String {
    let options = Options { with_margins: true, ..Options::default() };
    let program = compile_text(&with_conditions(rule), &options).unwrap();
    let (_, margin) = program.requirements[0].margin.unwrap();
    Listing(&program).node(margin)
}

/// The only requirement of a spec, or its errors.
fn listed(text: &str) -> String {
    match compile_text(text, &Options::default()) {
        Ok(program) => Listing(&program).requirement(&program.requirements[0]),
        Err(error) => rendered(error.diagnostics()),
    }
}

#[test]
fn logic_and_comparisons() {
    let inputs = ["x > 1", "x >= 1", "x != 1", "0 <= x < 1", "x", "A -> B", "if A then B else C", "Clock() >= 2s"];
    assert_snapshot!(table(&inputs, core), @"
    x > 1               =>  (1 < x)
    x >= 1              =>  (1 <= x)
    x != 1              =>  !(x == 1)
    0 <= x < 1          =>  ((0 <= x) & (x < 1))
    x                   =>  !(x == 0)
    A -> B              =>  (!A | B)
    if A then B else C  =>  ((!A | B) & (A | C))
    Clock() >= 2s       =>  (2 <= Snap(Clock, 2))
    ");
}

#[test]
fn constants_are_folded() {
    let inputs = [
        "x < 2 * 3 + 1",
        "x ^ 2 < x * 1",
        "NOT NOT A",
        "A AND 1 < 2",
        "A OR A",
        "x < if true then 1 else 2",
        "Next(A, 0)",
    ];
    assert_snapshot!(table(&inputs, core), @"
    x < 2 * 3 + 1              =>  (x < 7)
    x ^ 2 < x * 1              =>  (Multiply(x, x) < x)
    NOT NOT A                  =>  A
    A AND 1 < 2                =>  A
    A OR A                     =>  A
    x < if true then 1 else 2  =>  (x < 1)
    Next(A, 0)                 =>  A
    ");
}

#[test]
fn shifts() {
    let inputs = [
        "Current(A)",
        "Next(A)",
        "Previous(A)",
        "Futr(A, 2s)",
        "Past(A, 2)",
        "Dist(A, -2s)",
        "Dist(A, d * 1s)",
        "Past(A, d)",
    ];
    assert_snapshot!(table(&inputs, core), @"
    Current(A)       =>  A
    Next(A)          =>  Shift[1](A)
    Previous(A)      =>  Shift[-1](A)
    Futr(A, 2s)      =>  Shift[2s](A)
    Past(A, 2)       =>  Shift[-2](A)
    Dist(A, -2s)     =>  Shift[-2s](A)
    Dist(A, d * 1s)  =>  Shift[d seconds](A)
    Past(A, d)       =>  Shift[Negate(Select((0 <= d), d, NaN)) instants](A)
    ");
}

#[test]
fn windows() {
    let inputs = [
        "Exists(A, -1, 2s)",
        "Lasting(A, 1, 2)",
        "Exists(A, 2, 1)",
        "Lasting(A, 2, 1)",
        "Lasts(A, 2s)",
        "Lasted(A, 2s)",
        "Always(A)",
        "AlwF(A)",
        "AlwP(A)",
        "SomF(A)",
        "SomP(A)",
    ];
    assert_snapshot!(table(&inputs, core), @"
    Exists(A, -1, 2s)  =>  Reach[-1, 2s](A)
    Lasting(A, 1, 2)   =>  !Reach[1, 2](!A)
    Exists(A, 2, 1)    =>  false
    Lasting(A, 2, 1)   =>  true
    Lasts(A, 2s)       =>  !Reach[0, 2s](!A)
    Lasted(A, 2s)      =>  !Reach[-2s, 0](!A)
    Always(A)          =>  !Reach[start, end](!A)
    AlwF(A)            =>  !Reach[0, end](!A)
    AlwP(A)            =>  !Reach[start, 0](!A)
    SomF(A)            =>  Reach[0, end](A)
    SomP(A)            =>  Reach[start, 0](A)
    ");
}

#[test]
fn until_and_since() {
    let inputs = [
        "Until(A, B)",
        "Until(A, B, 1, 2)",
        "Since(A, B)",
        "Since(A, B, 1, 2)",
        "Unless(A, B)",
        "UntilW(A, -3, B)",
        "UntilW(A, 2, B)",
    ];
    assert_snapshot!(table(&inputs, core), @"
    Until(A, B)        =>  Reach[0, end](A until B)
    Until(A, B, 1, 2)  =>  Reach[1, 2](A until B)
    Since(A, B)        =>  Reach[start, 0](A since B)
    Since(A, B, 1, 2)  =>  Reach[-2, -1](A since B)
    Unless(A, B)       =>  (Reach[0, end](A until B) | !Reach[0, end](!A))
    UntilW(A, -3, B)   =>  (!Reach[-2, -1](!A) & Reach[0, end](A until B))
    UntilW(A, 2, B)    =>  (ClippedReach[0, 2](B) | ClippedReach[2, 2](ClippedReach[1, 1](Reach[0, end](A until B))))
    ");
}

#[test]
fn edges_at_the_first_instant() {
    let inputs = ["Starts(A)", "Ends(A)", "Changes(x)"];
    assert_snapshot!(table(&inputs, core), @"
    Starts(A)   =>  (A & !(!AtStart & Shift[-1](A)))
    Ends(A)     =>  ((!AtStart & Shift[-1](A)) & !A)
    Changes(x)  =>  (!AtStart & !(x == Shift[-1](x)))
    ");
}

#[test]
fn values_from_other_instants() {
    let inputs = [
        "ValueWhen(A, x)",
        "Initial(x)",
        "Previous(x, 1, 7)",
        "MinOver(x, 0, 2)",
        "MaxOver(x, 0, 2s)",
        "Integral(x, -1s, 0)",
        "MeanOver(x, 0, 2)",
        "MeanOver(x, 0, 2s)",
    ];
    assert_snapshot!(table(&inputs, core_of_number), @"
    ValueWhen(A, x)      =>  Latch(A, x)
    Initial(x)           =>  Latch(AtStart, x)
    Previous(x, 1, 7)    =>  Select(!(Level[0, 0, 1]((Shift[-1](Instant) == Shift[-1](Instant))) == 0), Shift[-1](x), 7)
    MinOver(x, 0, 2)     =>  MinOver[0, 2](x, Unknown)
    MaxOver(x, 0, 2s)    =>  MaxOver[0, 2s](x, Unknown)
    Integral(x, -1s, 0)  =>  Integral[-1s, 0](x)
    MeanOver(x, 0, 2)    =>  Divide(AddOver[0, 2](x, Unknown), AddOver[0, 2](1, Unknown))
    MeanOver(x, 0, 2s)   =>  Divide(Integral[0, 2s](x), Integral[0, 2s](1))
    ");
}

#[test]
fn a_count_is_a_range() {
    let inputs = ["NowOn(A)", "NowOnTimes(A, 2)", "ExistsQ(A, 0, 5)"];
    assert_snapshot!(table(&inputs, core_of_number), @"
    NowOn(A)          =>  Same(Subtract(Nth(1, maybe !A, Recorded), Instant), Subtract(Nth(1, surely !A, UpperBound), Instant))
    NowOnTimes(A, 2)  =>  Same(Nth(2, maybe A, Unknown), Nth(2, surely A, Unknown))
    ExistsQ(A, 0, 5)  =>  Same(AddOver[0, 5](Level[0, 0, 1](A), Recorded), AddOver[0, 5](Level[0, 1, 1](A), UpperBound))
    ");
    assert_snapshot!(core("NowOn(A) > 3"), @"Agree((3 < Subtract(Nth(1, maybe !A, Recorded, cap 5), Instant)), (3 < Subtract(Nth(1, surely !A, UpperBound, cap 5), Instant)))");
}

#[test]
fn vectors_and_matrices() {
    let inputs = ["v < 1", "v != w", "any(v < 1)", "NOT (v < 1)"];
    assert_snapshot!(table(&inputs, core), @"
    v < 1        =>  ((v[1] < 1) & (v[2] < 1))
    v != w       =>  (!(v[1] == w[1]) | !(v[2] == w[2]))
    any(v < 1)   =>  ((v[1] < 1) | (v[2] < 1))
    NOT (v < 1)  =>  (!(v[1] < 1) & !(v[2] < 1))
    ");
    let inputs = [
        "sum(u)",
        "mean(v)",
        "median(v)",
        "m'[1, 2]",
        "[x, y; z, 0][2, 1]",
        "reshape([x, y, z, 0], 2, 2)[2, 1]",
        "(m * v)[2]",
        "(x * eye(2))[2, 2]",
    ];
    assert_snapshot!(table(&inputs, core_of_number), @"
    sum(u)                             =>  Add(Add(u[1], u[2]), u[3])
    mean(v)                            =>  Divide(Add(v[1], v[2]), 2)
    median(v)                          =>  Divide(Add(Min(v[1], v[2]), Max(v[1], v[2])), 2)
    m'[1, 2]                           =>  m[2, 1]
    [x, y; z, 0][2, 1]                 =>  z
    reshape([x, y, z, 0], 2, 2)[2, 1]  =>  y
    (m * v)[2]                         =>  Add(Multiply(m[2, 1], v[1]), Multiply(m[2, 2], v[2]))
    (x * eye(2))[2, 2]                 =>  x
    ");
}

#[test]
fn a_frozen_value_needs_a_scope_only_where_it_is_used_at_other_instants() {
    let inputs = ["h = x AND y < h", "h = x AND Next(x) < h", "h = x AND Exists(y == h, 0, 5)"];
    assert_snapshot!(table(&inputs, core), @"
    h = x AND y < h                 =>  (y < x)
    h = x AND Next(x) < h           =>  (Shift[1](x) < x)
    h = x AND Exists(y == h, 0, 5)  =>  Scope(Reach[0, 5]((y == Frozen(x))))
    ");
}

#[test]
fn a_range_round_a_frozen_value_is_checked_on_the_extremes() {
    assert_snapshot!(core("h = x AND Lasts(y < h, 5)"), @"!((!(LeastOver[0, 5](y, Recorded) < x) | !(GreatestOver[0, 5](y, Recorded) < x)) | Reach[0, 5]((y < y)))");
}

#[test]
fn a_computed_window_is_worked_out_only_where_it_matters() {
    let inputs = ["A -> Exists(B, 0, d)", "A AND Exists(B, 0, d)", "Exists(B, 0, d) AND A"];
    assert_snapshot!(table(&inputs, core), @"
    A -> Exists(B, 0, d)   =>  (!A | Guarded(A, Reach[0, d instants](B)))
    A AND Exists(B, 0, d)  =>  (A & Guarded(A, Reach[0, d instants](B)))
    Exists(B, 0, d) AND A  =>  (Reach[0, d instants](B) & A)
    ");
}

#[test]
fn margins_are_the_robustness_of_stl() {
    let inputs = ["x < 3", "x == 3", "A AND B", "A -> B", "Lasts(A, 2s)", "Until(A, B)", "AtStart() OR A"];
    assert_snapshot!(table(&inputs, margin), @"
    x < 3           =>  Subtract(3, x)
    x == 3          =>  Negate(Abs(Subtract(3, x)))
    A AND B         =>  Least(Subtract(0, a), Subtract(0, b))
    A -> B          =>  Greatest(Negate(Subtract(0, a)), Subtract(0, b))
    Lasts(A, 2s)    =>  Negate(Best[0, 2s](Negate(Subtract(0, a))))
    Until(A, B)     =>  Best[0, end](Subtract(0, a) until Subtract(0, b))
    AtStart() OR A  =>  Greatest(Level[-inf, NaN, inf](AtStart), Subtract(0, a))
    ");
}

#[test]
fn a_requirement_keeps_its_trigger_and_conjuncts() {
    let text = "
        requirement r {
          main: a < 0 -> b < 0 AND c < 0
          constraint quiet: NOT isnan(c)
          safeguard: b < 1
        }";
    assert_snapshot!(listed(text), @"
    inputs: a, b, c
    trigger: (a < 0)
    main: (!(a < 0) | ((b < 0) & (c < 0)))
      part b < 0: (b < 0)
      part c < 0: (c < 0)
    constraint quiet: !IsNan(c)
    safeguard 1: (b < 1)
    has NaN: (IsNan(a) | IsNan(b))
    ");
}

#[test]
fn a_signal_whose_value_does_not_matter_still_gives_its_instants() {
    assert_snapshot!(listed("requirement r: Instant(v) < 5"), @"
    inputs: v[1]
    main: (Instant < 5)
    has NaN: IsNan(v[1])
    ");
}

#[test]
fn close_intervals() {
    let text = "
        requirement r {
          main: a < 0 -> Exists(Lasts(b < 0, 2), 0, 4)
          assume: successive
          spurious: report
        }";
    assert_snapshot!(listed(text), @"
    inputs: a, b
    trigger: (a < 0)
    main: (!(a < 0) | Paired[0, 4] for 2, successive ((a < 0), (b < 0)))
      part Exists(Lasts(b < 0, 2), 0, 4): Paired[0, 4] for 2, successive ((a < 0), (b < 0))
    spurious: Unpaired[0, 4] for 2, successive ((a < 0), (b < 0))
    has NaN: (IsNan(a) | IsNan(b))
    ");
    assert_snapshot!(listed("requirement r { main: a < 0  spurious: fail }"), @"
    error: `assume` and `spurious` need a main rule that pairs triggers with responses
     --> s.trio:1:30
      |
    1 | requirement r { main: a < 0  spurious: fail }
      |                              ^^^^^^^^^^^^^^
      |
      = help: write A -> Exists(Lasts(B, n), a, b), or leave out Exists or Lasts; B must use no frozen value
    ");
}

#[test]
fn a_machine_tries_its_transitions_by_priority() {
    let text = "
        enum Light { off, on }
        machine lamp {
          step: press > 0
          state: light
          initial off
          off -> on when power > 0
          off -> off priority 1 when power > 9
          on -> off do glow = 0
        }";
    assert_snapshot!(listed(text), @"
    inputs: press, power, light, glow
    state 0 off
      to 0 on ((9 < power) & (0 < press))
      to 1 on ((0 < power) & (0 < press))
    state 1 on
      to 0 on (0 < press)
    main: (((!(Modulo(moves, 2) == 0) | (light == 0)) & (!(Modulo(moves, 2) == 1) | (light == 1))) & (!(moves == 8) | (glow == 0)))
      part the state `off`: (!(Modulo(moves, 2) == 0) | (light == 0))
      part the state `on`: (!(Modulo(moves, 2) == 1) | (light == 1))
      part glow = 0 on `on -> off`: (!(moves == 8) | (glow == 0))
    has NaN: (((IsNan(press) | IsNan(power)) | IsNan(light)) | IsNan(glow))
    ");
}

#[test]
fn a_scenario_becomes_deterministic() {
    let text = r#"
        fragment retry { "nak" "req" within 2s }
        scenario talk {
          events: mode
          "req"
          opt { call retry }
          alt { "ack" within 2s } else { "nak" "abort" }
        }"#;
    assert_snapshot!(listed(text), @"
    inputs: mode
    state 0
      to 1 on `req`
    state 1
      to 2 on `nak`
      to 3 on `ack` within 2 s
    state 2
      to 4 on `req` within 2 s
      to 5 on `abort`
    state 3 (final)
    state 4
      to 6 on `nak`
      to 3 on `ack` within 2 s
    state 5 (final)
    state 6
      to 5 on `abort`
    trigger: !(moves < 14)
    main: (moves < 70)
    has NaN: IsNan(mode)
    ");
}

#[test]
fn scenarios_without_a_meaning() {
    let text = r#"
        scenario a { }
        scenario b { p alt { q within 1s } else { q within 2s } }
        scenario c { events: mode  "req" within 1s }
        scenario d { loop 30000 { p } }"#;
    assert_snapshot!(listed(text), @r#"
    error: the scenario has no event
     --> s.trio:1:10
      |
    1 | scenario a { }
      |          ^
      |
      = help: list the events in their order
    error: `q` can come next in two ways, with different deadlines
     --> s.trio:2:10
      |
    2 | scenario b { p alt { q within 1s } else { q within 2s } }
      |          ^
      |
      = help: give both the same, or move the event before the alternatives
    error: no event comes before `req` within 1 s, so that deadline counts from nothing
     --> s.trio:3:10
      |
    3 | scenario c { events: mode  "req" within 1s }
      |          ^
      |
      = help: begin with the event that starts the clock, or make this a `fragment`
    error: written out, the scenario is over the limit of 20000 states
     --> s.trio:4:10
      |
    4 | scenario d { loop 30000 { p } }
      |          ^
      |
      = help: lower the bounds of its loops, or leave them open
    "#);
}
