//! Faults: their values in real Scilab, and their shapes against real Simulink files.

use std::collections::HashSet;

use apolom_formats::{Detail, Document};
use apolom_instrument::fault_edits;
use apolom_model::{Effect, Fault, Weight};

use crate::support::{Scratch, column, scilab};

#[test]
fn each_kind_shows_in_the_values_logged() {
    let (Some(_), scratch) = (scilab(), Scratch::with_example("boiler-xcos")) else { return };
    let kinds = [
        ("stuck_at", "value = 3"),
        ("hold", ""),
        ("offset", "value = -1"),
        ("gain", "value = 0.5"),
        ("delay", "value = 0.4"),
        ("noise", "value = 0.1\nseed = 7"),
        ("bit_flip", "value = 3"),
    ];
    let case = |(kind, fields): (&str, &str)| {
        format!(
            "[[case]]\nname = '{kind}'\n[[case.fault]]\nsignal = 'level'\nkind = '{kind}'\nstart = 0.6\nduration = 0.4\n{fields}\n"
        )
    };
    let constant =
        "[[case]]\nname = 'constant'\nfaults = [{ signal = 'heat', kind = 'stuck_at', value = 30, start = 0.6 }]";
    scratch.write(
        "apolom.toml",
        format!("model = 'boiler.zcos'\nspecs = 's.trio'\nstop_time = 1.3\n{}{constant}", kinds.map(case).concat()),
    );
    scratch
        .write("mapping.toml", "[signals]\nlevel = 'Boiler'\nheat = 'Burner'")
        .write("s.trio", "requirement limit: level < 11");
    let report = scratch.apolom("run --format json --html page.html").exits(1).json();
    assert_eq!(column(&report["cases"], "verdict"), ["pass", "pass", "pass", "pass", "pass", "pass", "pass", "fail"]);
    assert_eq!(report["cases"][7]["faults"]["without"]["limit"], "pass");
    let values = |case: &str| -> Vec<f64> {
        scratch.apolom(&format!("logs build/cases/{case} -s level -o level.csv")).exits(0);
        let rows: Vec<_> = scratch
            .text("level.csv")
            .lines()
            .skip(1)
            .map(|row| {
                row.split_once(',').map(|(time, value)| [time, value].map(|cell| cell.parse::<f64>().unwrap())).unwrap()
            })
            .collect();
        (2..6).map(|step| rows.iter().rfind(|row| row[0] < f64::from(step) * 0.2 + 0.01).unwrap()[1]).collect()
    };
    // At 0.4 s to 1 s. The fault is on at the middle two.
    let [before, first, second, after] = values("gain.fault-free")[..] else { panic!() };
    let expected = [
        [3.0; 2],
        [before; 2],
        [first - 1.0, second - 1.0],
        [first / 2.0, second / 2.0],
        [first - 0.4, before],
        [first, second],
        [first - 8.0, second - 8.0],
    ];
    for ((kind, _), [one, two]) in kinds.into_iter().zip(expected) {
        let errors: Vec<_> =
            values(kind).iter().zip([before, one, two, after]).map(|(found, wanted)| (found - wanted).abs()).collect();
        let is_right = |(at, &error): (usize, &f64)| {
            if kind == "noise" && (1..3).contains(&at) { error > 0.0 && error <= 0.1 } else { error < 1e-9 }
        };
        assert!(errors.iter().enumerate().all(is_right), "{kind}: {:?}", values(kind));
    }
    let noisy = values("noise");
    scratch.apolom("run --case noise --force").exits(0);
    assert_eq!(values("noise"), noisy);
    let idle = scratch.replace("apolom.toml", "value = 0.5", "value = 1").apolom("run --case gain").exits(3).out;
    assert!(idle.contains("which changed nothing"), "{idle}");
}

#[test]
fn simulink_faults_use_only_blocks_and_parameters_that_real_files_show() {
    let Some(models) = crate::simulink_corpus::models() else { return };
    let (mut real, mut ours, mut refusals) = (HashSet::new(), HashSet::new(), HashSet::new());
    let effects = [
        Effect::StuckAt(1.0),
        Effect::Hold,
        Effect::Offset(1.0),
        Effect::Gain(2.0),
        Effect::Delay(0.1),
        Effect::Noise { amplitude: 1.0, seed: 1, period: 0.1 },
        Effect::BitFlip(0),
    ];
    let shapes = |document: &Document, keep: &dyn Fn(&str) -> bool| -> Vec<(String, String)> {
        let tree = document.tree();
        let blocks = tree
            .blocks()
            .filter(|&block| keep(&tree.path(block)))
            .map(|block| (&tree[block].kind, &tree[block].params));
        let params = blocks
            .chain(tree.defaults.iter().filter(|_| keep("")))
            .flat_map(|(kind, params)| params.iter().map(move |(name, _)| (kind.to_string(), name.to_owned())));
        params.filter(|(_, name)| (tree.weigh)("", name) == Weight::Design).collect()
    };

    for ((model, _), effect) in
        models.iter().filter(|(model, _)| model.metadata().unwrap().len() < 1_000_000).zip(effects.into_iter().cycle())
    {
        real.extend(shapes(&Document::open(model, Detail::Wiring).unwrap(), &|_| true));
        let scratch = Scratch::new();
        let Some((copy, _)) = crate::simulink_corpus::tap_everything(&scratch, model) else { continue };
        let copy = Document::open(&scratch.path(&copy), Detail::Wiring).unwrap();
        match fault_edits(
            copy.tree(),
            copy.dialect(),
            copy.tree().dumpers().next().unwrap(),
            Fault { effect, start: 1.0, end: 2.0 },
            1,
        ) {
            Ok(edits) => ours.extend(shapes(
                &Document::parse(
                    copy.file_name(),
                    copy.write(&edits).unwrap_or_else(|error| panic!("{model:?}: {error}")),
                    Detail::Wiring,
                )
                .unwrap(),
                &|path| path.contains("apolom_fault"),
            )),
            Err(error) => _ = refusals.insert(error.diagnostics()[0].message.clone()),
        }
    }
    assert!(ours.len() > 18 && ours.is_subset(&real), "{} {:?}", ours.len(), ours.difference(&real));
    assert!(
        ["bit flip", "before R2013b"].iter().all(|cause| refusals.iter().any(|refusal| refusal.contains(cause))),
        "{refusals:?}"
    );
}
