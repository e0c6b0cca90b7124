//! `apolom import`, on published files and against the tools that they are for.

use crate::support::{Run, Scratch, python, repository, shared, table};

#[test]
fn each_published_file_imports_and_lints_or_is_refused_by_line() {
    let (Some(folder), scratch) = (shared("corpus/stl"), Scratch::new()) else { return };
    let mut refused = Vec::new();
    for row in table(&folder.join("MANIFEST.tsv")) {
        let file = folder.join(&row["path"]);
        let tool = row["path"].split('/').next().unwrap();
        let run = scratch.apolom_with(&[
            "import",
            file.to_str().unwrap(),
            "--from",
            tool,
            "-o",
            "s.trio",
            "--force",
            "--format=json",
        ]);
        if run.code == 0 {
            let count = |key: &str| run.json()[key].as_array().unwrap().len();
            assert!(count("requirements") + count("helpers") >= row["formulas"].parse().unwrap(), "{row:?}");
            assert_eq!(
                scratch.apolom("lint s.trio --format json").exits(0).json()["requirements"],
                run.json()["requirements"]
            );
        } else {
            assert!(run.exits(2).err.contains(&format!("{}:", row["path"])));
            refused.push(row["path"].clone());
        }
    }
    refused.sort();
    assert_eq!(refused, ["moonlight/parametric.mls", "moonlight/sensor_network.mls"]);
}

#[test]
fn imported_rules_keep_the_published_margins() {
    let (Some(folder), scratch) = (shared("corpus/traces"), Scratch::new()) else { return };
    let in_breach = "param g = 1
        engaged := abs(gear[t] - g) < 0.5
        f := alw_[0,30] (not engaged and ev_[0.001,0.1] engaged => ev_[0.001,0.1] alw_[0,2.5] engaged)";
    let in_moonlight = "signal { real y1; real y2; real y4; real y5; } domain minmax;
        formula f = globally [0,72] eventually [0,8] {{globally [0,5] ((y2 - y1) >= 9)} -> {globally [5,20] ((y5 - y4) >= 9)}};";
    for (log, tool, text, margin) in [
        ("arch/AT1.csv", "breach", "f := alw_[0,20] (speed[t] < 120)", -0.022620000000003415),
        ("arch/AT2.csv", "rtamt", "always[0:10000ms](rpm < 4750)", -4.4012000000002445),
        ("arch/AT51.csv", "breach", in_breach, -0.5),
        ("arch/AT53.csv", "breach", &in_breach.replace("g = 1", "g = 3"), -0.5),
        ("arch/AT6a.csv", "rtamt", "G[0,30] rpm < 3000 -> G[0,4] speed < 35", -0.9605809999999977),
        ("arch/CC2.csv", "breach", "f := alw_[0,70] ev_[0,30] y5[t] - y4[t] >= 15", -5.0),
        ("arch/CC5.csv", "moonlight", in_moonlight, -1.001059999999999),
        (
            "psy-taliro/trajectory.csv",
            "rtamt",
            "not (always[0,4](x1 >= 240 and x1 <= 250) and eventually[3.5,4](x1 >= 240 and x1 <= 240.1))",
            -0.0160623609618824,
        ),
    ] {
        scratch.write("f.stl", text).apolom(&format!("import f.stl --from {tool} --force")).exits(0);
        let log = folder.join(log);
        let report = scratch
            .apolom_with(&["check", "f.trio", log.to_str().unwrap(), "--margin", "--format=json"])
            .exits(1)
            .json();
        assert!((report["requirements"][0]["margin"].as_f64().unwrap() - margin).abs() < 1e-12, "{text}");
    }
}

#[test]
fn imported_formulas_agree_with_rtamt_and_with_recorded_results_of_breach() {
    let (Some(mut python), Some(recorded)) = (python("rtamt"), shared("corpus/traces/matlab-tools/breach.jsonl"))
    else {
        return;
    };
    let scratch = Scratch::new();
    python.arg(repository("tests/imported.py")).arg(env!("CARGO_BIN_EXE_apolom")).arg(recorded);
    assert!(Run::of(python.current_dir(scratch.path(""))).exits(0).out.contains("agree"));
}

#[test]
fn the_spec_states_its_differences_and_replaces_no_work() {
    let scratch = Scratch::new();
    let file = "# Limits\nparam top = 120, hold = 2\nfast := speed[t] > top\n\n# No long bursts\nbrief := alw (fast =>\n ev_[0, hold] not fast)\nnow := gear[t] == least\n";
    let run = scratch.write("f.stl", file).apolom("import f.stl --from breach").exits(0);
    insta::assert_snapshot!([run.err, run.out, scratch.text("f.trio")].join("\n"));
    scratch.apolom("import f.stl --from breach").exits(0);
    assert!(scratch.write("f.trio", "// mine").refusal("import f.stl --from breach").contains("--force"));
    assert!(scratch.refusal("import f.stl --from breach -o log.csv").contains(".trio"));
    assert!(scratch.refusal("import f.stl --from rtamt -o other.trio").contains("--from"));
}

#[test]
fn formulas_beyond_the_limits_are_refused() {
    let scratch = Scratch::new();
    let doubling = format!("f := {}x[t] > 0{}", "(".repeat(60), " until x[t] > 1)".repeat(60));
    for text in [format!("f := {}", "(".repeat(100_000)), format!("f := x[t]{} > 0", " + 1".repeat(100_000)), doubling]
    {
        assert!(scratch.write("f.stl", text).refusal("import f.stl --from breach").contains("over the limit"));
    }
}
