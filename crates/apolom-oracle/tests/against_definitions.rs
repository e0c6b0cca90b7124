//! The streaming operators must give what the definitions give: for any rule, any steps, any unknowns and any cuts.

use apolom_diag::{Diagnostic, Source};
use apolom_oracle::{Ending, by_definition, evaluate_in_blocks};
use apolom_spec::{Options, Program, SignalInfo, Signals, Spec, UNKNOWN};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

struct Scalars;

impl Signals for Scalars {
    fn signal(&self, _: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        Ok(Some(SignalInfo { shape: Vec::new(), is_text: false }))
    }

    fn has(&self, _: &str) -> bool {
        false
    }

    fn label(&self, _: &str, _: Option<f64>) -> f64 {
        0.0
    }
}

fn compile(rule: &str) -> Program {
    let spec = Spec::parse(Source::new("rule", &format!("requirement r: {rule}")));
    apolom_spec::compile(&spec, &Scalars, &Options { with_margins: true, ..Options::default() })
        .unwrap_or_else(|error| panic!("{error}"))
}

fn distance() -> impl Strategy<Value = &'static str> + Clone {
    select(&["0", "1", "2", "3", "7", "70", "0.25s", "0.5s", "0.6s", "1s", "2s", "20s"][..])
}

/// Fills `A` and `B` with conditions, `d` and `e` with distances, and `h` with a name that no outer rule has frozen.
const SHAPES: &[&str] = &[
    "NOT (@A)",
    "(@A) AND (@B)",
    "(@A) OR (@B)",
    "(@A) -> (@B)",
    "Starts(@A)",
    "Ends(@A)",
    "Futr(@A, @d)",
    "Past(@A, @d)",
    "Lasts(@A, @d)",
    "Lasted(@A, @d)",
    "Exists(@A, @d, @e)",
    "Exists(@A, -@d, @e)",
    "Lasting(@A, -@d, -@e)",
    "Exists(@A, @d, inf)",
    "Always(@A)",
    "SomF(@A)",
    "SomP(@A)",
    "Until(@A, @B)",
    "Since(@A, @B)",
    "Until(@A, @B, @d, @e)",
    "Since(@A, @B, @d, @e)",
    "Since(@A, @B, @d, inf)",
    "Unless(@A, @B)",
    "UntilW(@A, @d, @B)",
    "NowOn(@A) > 2",
    "NowOn(@A) + x == 3",
    "NowOnTimes(@A, 2) - Instant() < 4",
    "ExistsQ(@A, -@d, @e) >= 2",
    "ValueWhen(@A, y) > 0",
    "(if @A then x else y) > 0",
    "MaxOver(x, -@d, @e) > 0 AND (@A)",
    "MinOver(x, -inf, @e) < y",
    "Integral(x, -@d, @e) > 0",
    "Previous(x, @d, 1) < Next(y, @e)",
    "Lasts(@A, abs(x))",
    "Exists(@A, y * 0.5s, 2s)",
    "(@A) AND @h = x -> Exists(y > @h AND (@B), 0, @d)",
    "@h = y AND Lasting(abs(x - @h) <= 1, -@d, @e)",
    "Starts(@A) AND @h = NowOn(@A) > 0 -> Exists(Lasts(@B, @h - 1), 0, @d)",
];

/// A window may not open after a time and close after a count.
fn window((d, e): (&'static str, &'static str)) -> (&'static str, &'static str) {
    if d.ends_with('s') && !e.ends_with('s') { (e, d) } else { (d, e) }
}

fn rule() -> impl Strategy<Value = String> {
    let atoms =
        select(&["x > 0", "y >= 1", "x == y", "x != -2", "y < 2", "AtEnd()", "Instants() > 9", "Clock() < 3"][..])
            .prop_map(String::from);
    atoms.prop_recursive(3, 8, 2, |inner| {
        (select(SHAPES), inner.clone(), inner, distance(), distance()).prop_map(|(shape, a, b, d, e)| {
            let (d, e) = window((d, e));
            let frozen = format!("h{}", a.len() + b.len());
            // Each rule is an argument of its own, so that its frozen values end with it.
            format!(
                "Current({})",
                shape.replace("@d", d).replace("@e", e).replace("@h", &frozen).replace("@A", &a).replace("@B", &b)
            )
        })
    })
}

#[derive(Debug, Clone)]
struct Trace {
    time: Vec<f64>,
    x: Vec<f64>,
    y: Vec<f64>,
}

/// Runs of equal values, over steps that may be zero.
fn trace(most_runs: usize) -> impl Strategy<Value = Trace> {
    let value = || select(&[-2.0, -1.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, UNKNOWN][..]);
    let run = (value(), value(), select(&[0.0, 0.25, 0.25, 0.5, 1.5][..]), select(&[1, 1, 1, 2, 5, 40][..]));
    prop::collection::vec(run, 1..most_runs).prop_map(|runs| {
        let rows = || runs.iter().flat_map(|&(x, y, step, length)| std::iter::repeat_n((x, y, step), length));
        let time = rows().scan(0.0, |time, row| Some(std::mem::replace(time, *time + row.2))).collect();
        Trace { time, x: rows().map(|row| row.0).collect(), y: rows().map(|row| row.1).collect() }
    })
}

fn columns(program: &Program, trace: &Trace) -> Vec<Vec<f64>> {
    program
        .inputs
        .iter()
        .map(|(input, _)| if input.signal == "x" { trace.x.clone() } else { trace.y.clone() })
        .collect()
}

fn same(a: &[f64], b: &[f64]) -> Result<(), TestCaseError> {
    prop_assert_eq!(a.len(), b.len());
    let differing = (0..a.len()).find(|&at| a[at] != b[at] && !(a[at].is_nan() && b[at].is_nan()));
    prop_assert!(differing.is_none(), "differ at {differing:?}:\n{a:?}\n{b:?}");
    Ok(())
}

fn config(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2014), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn streaming_equals_the_definitions(rule in rule(), trace in trace(12), sizes in prop::collection::vec(1..40usize, 1..4), ending in 0..4usize) {
        let ending = [Ending::Closed(None), Ending::Closed(Some(trace.time[trace.time.len() - 1] + 1.0)), Ending::Prefix, Ending::Paused][ending];
        let program = compile(&rule);
        let (requirement, columns) = (&program.requirements[0], columns(&program, &trace));
        for node in [requirement.main.node, requirement.margin.unwrap().1] {
            let streamed = evaluate_in_blocks(&program.graph, node, &trace.time, &columns, ending, &sizes);
            same(&streamed, &by_definition(&program.graph, node, &trace.time, &columns, ending))?;
        }
    }

    #[test]
    fn what_a_prefix_decides_stays_decided(rule in rule(), trace in trace(12), cut: prop::sample::Index) {
        let program = compile(&rule);
        let (node, columns, length) = (program.requirements[0].main.node, columns(&program, &trace), cut.index(trace.time.len()) + 1);
        let early = evaluate_in_blocks(&program.graph, node, &trace.time[..length], &columns, Ending::Paused, &[64]);
        let whole = evaluate_in_blocks(&program.graph, node, &trace.time, &columns, Ending::Closed(None), &[64]);
        prop_assert!(early.iter().zip(&whole).all(|(early, whole)| *early == 0.5 || early == whole), "\n{early:?}\n{whole:?}");
    }

    #[test]
    fn frozen_ranges_mean_the_same_through_extremes(trace in trace(12), d in distance(), e in distance(), test in select(&["abs(@ - h) <= 1", "@ < h", "@ == h", "h - @ >= 1"][..])) {
        // Multiplying by one changes nothing, but keeps the rule from being rewritten.
        let [fast, slow] = ["x", "(x * (h - h + 1))"].map(|x| {
            let program = compile(&format!("h = y AND Lasting({}, -{d}, {e})", test.replace('@', x)));
            by_definition(&program.graph, program.requirements[0].main.node, &trace.time, &columns(&program, &trace), Ending::Closed(None))
        });
        same(&fast, &slow)?;
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn long_runs_do_not_depend_on_their_blocks(rule in rule(), trace in trace(500), sizes in prop::collection::vec(1..3000usize, 1..4)) {
        let program = compile(&rule);
        let (node, columns) = (program.requirements[0].main.node, columns(&program, &trace));
        prop_assume!(!rule.contains("= x ->") && !rule.contains("abs(x))"));
        let [cut, whole] = [&sizes[..], &[usize::MAX / 2]].map(|sizes| evaluate_in_blocks(&program.graph, node, &trace.time, &columns, Ending::Closed(None), sizes));
        prop_assert_eq!(whole.len(), trace.time.len());
        same(&cut, &whole)?;
    }
}
