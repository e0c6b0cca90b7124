//! However many cores share the work, the report is the same.

use apolom::commands::Judging;
use apolom::commands::check::{self, Request};
use apolom::context::Context;
use apolom::run_logs::Sources;
use apolom_spec::Spec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::Scratch;

const BOUNDED: &str = "let x = v[1]\nlet y = v[2]
requirement now: x < 3
requirement soon: x == 2 -> Exists(Lasted(y > 0, 3), 1, 70)
requirement held { main: Until(x > 0, y == 1, 0, 9)  constraint: MaxOver(x, -5, 5) < 3  safeguard: Next(y) < 2 }
cover late: Past(x, 100) == 3";

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn stretches_and_relays_agree_with_one_core(
        runs in prop::collection::vec((0..41u8, 0..4u8, prop_oneof![1..4usize, 1..900usize]), 20..200),
        repeat in prop::option::weighted(0.2, 0..9000usize),
        most_violations in prop::sample::select(vec![0, 1, 7, 1000]),
        is_bounded in prop::bool::weighted(0.7),
    ) {
        let rows = runs.iter().flat_map(|&(x, y, length)| std::iter::repeat_n([if x == 40 { f64::NAN } else { (x % 4).into() }, y.into()], length));
        let rows: Vec<_> = rows.enumerate().map(|(at, [x, y])| [(at - usize::from(repeat.is_some_and(|repeat| at > repeat))) as f64, x, y]).collect();
        let header = [0, 3, rows.len() as u32, 0, 2].into_iter().flat_map(u32::to_le_bytes).chain(*b"v\0");
        let scratch = Scratch::new();
        scratch.write("l.mat", header.chain(rows.iter().flatten().flat_map(|value| value.to_le_bytes())).collect::<Vec<_>>());
        scratch.write("s.trio", format!("{BOUNDED}\n{}", if is_bounded { "" } else { "requirement ever: y == 3 -> SomF(y == 0)" }));
        let report = |cores| {
            let mut judging = Judging { cores: Some(cores), most_violations, ..Judging::default() };
            judging.spec.with_margins = true;
            let sources = Sources { paths: vec![scratch.path("l.mat")], ..Sources::default() };
            let spec = Spec::read(&[scratch.path("s.trio")]).unwrap();
            apolom_report::to_json(&check::run(Request { spec, sources, judging }, &Context::default()).unwrap().report)
        };
        let expected = report(1);
        prop_assert!(report(2) == expected && report(5) == expected);
    }
}
