//! MAT logs: the corpus against values that other readers gave, and files that other writers made.

use std::path::Path;
use std::process::Command;

use apolom::run_logs::Sources;
use apolom_trace::{Block, Growth, Progress, Reading, open};
use insta::assert_snapshot;
use proptest::prelude::*;

use crate::bad_models::seeded;
use crate::support::{Run, Scratch, available, python, repository, shared, table};

/// A signal's time stamps, and its values sample by sample.
pub fn samples(path: &Path, name: &str) -> (Vec<f64>, Vec<f64>) {
    let catalog = Sources { paths: vec![path.into()], ..Sources::default() }
        .open(&Default::default())
        .unwrap_or_else(|error| panic!("{error}"))
        .catalog;
    let signal = catalog.find(name).unwrap_or_else(|error| panic!("{path:?}: {}", error.message));
    let mut stream =
        open(&*catalog.tables[signal.table], &Reading { columns: signal.columns, ..Reading::default() }).unwrap();
    let (mut block, mut time, mut values) = (Block::default(), Vec::new(), Vec::new());
    while stream.read(&mut block).unwrap() == Progress::Rows {
        time.extend(&block.time);
        values.extend((0..block.len()).flat_map(|row| block.columns.iter().map(move |column| column[row])));
    }
    (time, values)
}

/// A MAT v4 matrix whose header declares this many columns.
pub fn v4(name: &str, rows: u32, columns: u32, values: &[f64]) -> Vec<u8> {
    let header = [0, rows, columns, 0, name.len() as u32 + 1].map(u32::to_le_bytes);
    let data = values.iter().flat_map(|value| value.to_le_bytes());
    [header.as_flattened(), name.as_bytes(), &[0]].concat().into_iter().chain(data).collect()
}

#[test]
fn every_timed_row_of_the_corpus_matches() {
    let Some(corpus) = shared("corpus/mat") else { return };
    let rows = table(&corpus.join("EXPECTED.tsv"));
    let timed: Vec<_> =
        rows.iter().filter(|row| !matches!(row["layout"].as_str(), "numeric" | "struct-no-time")).collect();
    assert_eq!(timed.len(), 186);
    for row in timed {
        let (time, values) = samples(&corpus.join(&row["path"]), &row["variable"]);
        let finite = values.iter().filter(|value| value.is_finite());
        let found = [
            ("samples", Some(time.len() as f64)),
            ("width", Some(values.len() as f64 / time.len() as f64).filter(|_| !time.is_empty())),
            ("first_time", time.first().copied()),
            ("last_time", time.last().copied()),
            ("first_value", values.first().copied()),
            ("last_value", values.last().copied()),
            ("non_finite", Some((values.len() - finite.clone().count()) as f64)),
        ];
        for (key, found) in found.into_iter().filter_map(|(key, found)| Some((key, found?))) {
            let expected: f64 = row[key].parse().unwrap();
            assert!(
                found.total_cmp(&expected).is_eq()
                    || !found.is_finite() && !expected.is_finite()
                    || (found - expected).abs() <= 1e-12 * expected.abs(),
                "{key} {found} in {row:?}"
            );
        }
        let error = (finite.clone().sum::<f64>() - row["sum"].parse::<f64>().unwrap()).abs();
        assert!(error <= 1e-10 * finite.map(|value| value.abs()).sum::<f64>(), "{row:?}");
    }
}

#[test]
fn every_corpus_file_gives_a_listing_or_a_message() {
    let Some(corpus) = shared("corpus/mat") else { return };
    let mut refused = Vec::new();
    for row in table(&corpus.join("MANIFEST.tsv")) {
        let run = Scratch::new().apolom_with(&["logs", corpus.join(&row["path"]).to_str().unwrap()]);
        if run.code != 0 {
            let message = run.exits(2).err;
            assert!(message.contains("help:") && message.contains(&row["path"]), "{message}");
            assert_eq!(message.contains("unfinished"), row["path"].contains("never_flushed"), "{message}");
            refused.push(row["path"].clone());
        }
    }
    refused.retain(|path| !path.starts_with("no-signals"));
    assert_eq!(refused, ["format/scipy_testhdf5_7.4_GLNX86.mat"]);
}

#[test]
fn numeric_arrays_agree_with_matfile() {
    let Some(folder) = shared("corpus/mat/format") else { return };
    let mut compared = 0;
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(file) = matfile::MatFile::parse(std::fs::File::open(&path).unwrap()) else { continue };
        for array in file.arrays().iter().filter(|array| array.size()[0] == 1 || array.size()[1..] == [1]) {
            if let (matfile::NumericData::Double { real, .. }, false) =
                (array.data(), path.to_str().unwrap().contains("multi"))
            {
                compared += usize::from(!real.is_empty());
                assert!(real.is_empty() || samples(&path, array.name()).1 == *real, "{path:?}");
            }
        }
    }
    assert!(compared >= 6, "{compared}");
}

#[test]
fn logs_from_scilab() {
    let Some(folder) = shared("corpus/xcos-logs") else { return };
    assert_eq!(samples(&folder.join("discrete.mat"), "sig"), (vec![0.0, 0.25, 0.5, 0.75], vec![0.0, 2.0, 4.0, 6.0]));
    assert_eq!(samples(&folder.join("matrix.mat"), "matrix").1[..5], [1.0, 4.0, 2.0, 5.0, 3.0]);
    let listing = Scratch::new().apolom_with(&["logs", folder.to_str().unwrap(), "--format", "json"]).exits(0).json();
    let found = listing["signals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|signal| format!("{} {}", signal["name"].as_str().unwrap(), signal["samples"]));
    assert_eq!(
        found.collect::<Vec<_>>(),
        ["aborted 3", "continuous 7", "discrete 4", "matrix 2", "savematfile-v5 105"]
    );
    assert_eq!(listing["unfinished"], true);
}

fn assert_all_hold_the_known_run(scratch: &Scratch, count: usize) {
    let expected =
        ((0..20_000).map(|row| f64::from(row) * 0.25).collect(), (0..60_000).map(|at| f64::from(at % 101)).collect());
    assert_eq!(scratch.files().len(), count);
    for file in scratch.files() {
        assert!(samples(&scratch.path(&file), "x") == expected, "{file}");
    }
}

#[test]
fn files_from_scipy_and_h5py_read_back_exactly() {
    let Some(mut python) = python("scipy, h5py") else { return };
    let scratch = Scratch::new();
    Run::of(python.arg(repository("tests/write_logs.py")).current_dir(scratch.path(""))).exits(0);
    assert_all_hold_the_known_run(&scratch, 42);
    scratch.write("s.trio", "requirement r: x[1] == 7 -> Next(x[2]) < 9");
    let verdicts =
        |log| scratch.apolom(&format!("check s.trio {log} --format json")).exits(1).json()["requirements"].take();
    for log in ["array_v73.mat", "array_packed_v73.mat", "plain_v73.mat"] {
        assert_eq!(verdicts(log), verdicts("array_v4.mat"), "{log}");
    }
}

#[test]
fn a_short_and_wide_array_of_to_file_is_not_transposed() {
    let Some(mut python) = python("h5py") else { return };
    let (scratch, sizes) = (Scratch::new(), [(1, 100), (3, 7), (3, 63), (11, 200), (50, 1000)]);
    let script = format!(
        "import h5py\nfor n, w in {sizes:?}:\n with h5py.File(f'{{w}}.mat', 'w', userblock_size=512) as file: \
         file.create_dataset('x', data=[[k / 4, *range(1, w + 1)] for k in range(n)], chunks=(8192 // (w + 1), w + 1), maxshape=(None, w + 1))"
    );
    Run::of(python.args(["-c", &script]).current_dir(scratch.path(""))).exits(0);
    for (count, width) in sizes {
        let time: Vec<_> = (0..count).map(|row| f64::from(row) / 4.0).collect();
        let values = time.iter().flat_map(|_| 1..=width).map(f64::from).collect();
        assert_eq!(samples(&scratch.path(&format!("{width}.mat")), "x"), (time, values));
    }
}

#[test]
fn no_guess_turns_a_signal_into_the_time() {
    let (scratch, [time, warmth]) = (Scratch::new(), [[0.0, 1.0, 2.0], [20.0, 30.0, 40.0]]);
    for clock in ["t", "time"] {
        scratch.write("l.mat", [v4("T", 3, 1, &warmth), v4(clock, 3, 1, &time)].concat());
        assert_eq!(samples(&scratch.path("l.mat"), "T"), (time.into(), warmth.into()));
    }
    scratch
        .write("l.mat", [v4("T", 3, 1, &time), v4("x", 3, 1, &warmth)].concat())
        .write("s.trio", "requirement r: x > 0");
    assert!(scratch.apolom("check s.trio l.mat").exits(0).err.contains("`T` is taken for the time"));
    let tall: Vec<_> = (0..20).map(f64::from).chain([99.0; 20]).collect();
    assert!(
        scratch.write("l.mat", v4("M", 20, 2, &tall)).refusal("logs l.mat").contains("first row or the first column")
    );
}

#[test]
fn a_long_log_is_summed_up_and_its_time_checked_across_its_parts() {
    let (scratch, rows) = (Scratch::new(), 2_500_000);
    let mut values: Vec<_> = (0..rows).flat_map(|row| [f64::from(row), f64::from(row % 1000 - row / 1000)]).collect();
    let mut listing =
        scratch.write("l.mat", v4("x", 2, rows as _, &values)).apolom("logs l.mat --format json").exits(0).json();
    let found =
        ["samples", "first_time", "last_time", "min", "max", "mean"].map(|key| listing["signals"][0][key].take());
    assert_eq!(found.map(|statistic| statistic.as_f64().unwrap()), [2.5e6, 0.0, 2_499_999.0, -2499.0, 999.0, -750.0]);
    values[2 << 20] -= 1.5;
    let refusal = scratch.write("l.mat", v4("x", 2, rows as _, &values)).refusal("logs l.mat");
    assert!(refusal.contains("sample 1048577 is at 1048574.5 s, after 1048575 s"), "{refusal}");
}

pub fn octave() -> Option<()> {
    available("Octave", Command::new("octave-cli").arg("--version").output().ok().map(drop))
}

#[test]
fn files_from_octave_read_back_exactly() {
    let Some(()) = octave() else { return };
    let scratch = Scratch::new();
    let script = "t = (0:19999)' / 4; x = mod(reshape(0:59999, 3, []), 101)'; \
        for v = {'-v4', '-v6', '-v7', '-hdf5'}; save(v{1}, ['plain' v{1} '.mat'], 't', 'x'); end; x = [t x]'; \
        for v = {'-v4', '-v6', '-v7', '-hdf5'}; save(v{1}, ['array' v{1} '.mat'], 'x'); end";
    Run::of(&mut scratch.command("octave-cli", &["--no-history", "--eval", script])).exits(0);
    assert_all_hold_the_known_run(&scratch, 8);
}

#[test]
fn names_come_from_the_manifest_the_file_or_the_user() {
    let scratch = Scratch::with_example("boiler");
    let names = |line: &str| -> Vec<_> {
        let listing = scratch.apolom(&format!("logs {line} --format json")).exits(0).json();
        listing["signals"]
            .as_array()
            .unwrap()
            .iter()
            .map(|signal| signal["name"].as_str().unwrap().to_owned())
            .collect()
    };
    let log = |variable: &str| v4(variable, 2, 3, &[0.0, 5.0, 1.0, 6.0, 2.0, 7.0]);
    scratch
        .write("mapping.toml", "[signals]\n\"AP Eng\" = \"Alarm\"")
        .apolom("instrument boiler.slx --map mapping.toml")
        .exits(0);
    scratch.write("apolom_AP_Eng.mat", log("AP_Eng")).write("a/left.mat", log("ans")).write("a/right.mat", log("ans"));
    assert_eq!(names("boiler_instrumented.slx.manifest.json"), ["AP Eng"]);
    assert_eq!(names("a"), ["left", "right"]);
    scratch.write("b/1.mat", log("speed")).write("b/2.mat", log("speed"));
    assert_snapshot!(scratch.refusal("logs b").replace('\\', "/"));
    assert_eq!(names("b/1.mat other=b/2.mat"), ["speed", "other"]);
}

#[test]
fn damaged_logs_are_named() {
    let scratch = Scratch::new();
    let level5 = [&[b' '; 124][..], b"\x00\x01IM", &[14, 0, 0, 0, 0xff, 0xff, 0xff, 0x7f]].concat();
    let files = [
        ("empty.mat", Vec::new()),
        ("text.mat", b"hello, this is no MAT file at all".to_vec()),
        ("huge.mat", v4("x", 2, 2_000_000_000, &[0.0, 1.0])),
        ("huge5.mat", level5),
        ("backwards.mat", v4("x", 2, 3, &[0.0, 1.0, 2.0, 1.0, 1.0, 1.0])),
        ("nan.mat", v4("x", 2, 3, &[0.0, 1.0, f64::NAN, 1.0, 1.0, 1.0])),
    ];
    assert_snapshot!(files.map(|(name, bytes)| scratch.write(name, bytes).refusal(&format!("logs {name}"))).concat());
}

#[test]
fn exports_read_back_exactly() {
    let scratch = Scratch::new();
    scratch.write("in/a.mat", v4("a", 3, 3, &[0.0, 0.1, 1e-300, 0.3, 1.0 / 3.0, 2.0, 0.3, 7.0, f64::INFINITY]));
    scratch.write("in/b.mat", v4("b", 2, 3, &[0.0, 1.0, 0.2, 2.0, 0.4, 3.0]));
    scratch.apolom("logs in -o out.mat").exits(0);
    scratch.apolom("logs in -o out.csv").exits(0);
    assert_eq!(samples(&scratch.path("out.mat"), "a"), samples(&scratch.path("in/a.mat"), "a"));
    let expected =
        "time,a(1),a(2),b\n0.0,0.1,1e-300,1.0\n0.2,,,2.0\n0.3,0.3333333333333333,2.0,\n0.3,7.0,inf,\n0.4,,,3.0\n";
    assert_eq!(scratch.text("out.csv"), expected);
}

/// Writes a log in pieces while reading it, and returns the values that arrive.
pub fn followed(name: &str, content: &[u8], cuts: &[usize], finished: &[u8]) -> Vec<f64> {
    let (scratch, growth) = (Scratch::new(), Growth::default());
    scratch.write(name, &content[..cuts[0]]);
    let catalog =
        Sources { paths: vec![scratch.path(name)], ..Sources::default() }.open(&Default::default()).unwrap().catalog;
    let reading =
        Reading { columns: catalog.find("x").unwrap().columns, growth: Some(growth.clone()), ..Reading::default() };
    let (mut stream, mut block, mut values) =
        (open(&*catalog.tables[0], &reading).unwrap(), Block::default(), Vec::new());
    let mut drain = |expected: Progress| loop {
        match stream.read(&mut block).unwrap() {
            Progress::Rows => values.extend(&block.columns[0]),
            progress => return assert_eq!(progress, expected),
        }
    };
    for &cut in cuts {
        scratch.write(name, &content[..cut]);
        drain(Progress::Waiting);
    }
    scratch.write(name, finished);
    growth.stop();
    drain(Progress::Ended);
    values
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_growing_log_gives_every_sample_once(mut cuts in prop::collection::vec(22..180usize, 1..8)) {
        cuts.sort_unstable();
        let values: Vec<_> = (0..20).map(f64::from).collect();
        let expected: Vec<_> = values.iter().copied().skip(1).step_by(2).collect();
        prop_assert_eq!(&followed("x.mat", &v4("x", 2, 0, &values), &cuts, &v4("x", 2, 10, &values)), &expected);
        let csv: String = values.chunks(2).map(|row| format!("{:.6},{:.6}\r\n", row[0], row[1])).collect();
        let csv = format!("time,x\r\n{csv}").into_bytes();
        prop_assert_eq!(followed("x.csv", &csv, &cuts, &csv), expected);
    }
}

#[test]
fn corrupted_real_logs_never_panic() {
    let Some(corpus) = shared("corpus/mat") else { return };
    let files = [
        "format/matio_cases_be_v6.mat",
        "timeseries/in_struct_v7.mat",
        "modelica/ball_dymola.mat",
        "tofile-timeseries/powergrid_untitled.mat",
    ];
    let (files, scratch) = (files.map(|file| std::fs::read(corpus.join(file)).unwrap()), Scratch::new());
    let request = apolom::commands::logs::Request {
        sources: Sources { paths: vec![scratch.path("x.mat")], ..Sources::default() },
        ..Default::default()
    };
    proptest!(seeded(600), |(file in 0..files.len(), damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6))| {
        let mut bytes = files[file].clone();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        scratch.write("x.mat", bytes);
        if let Err(error) = apolom::commands::logs::run(&request, &Default::default()) {
            prop_assert!(error.to_string().contains("x.mat"), "{error}");
        }
    });
}
