//! The HTML reports, the drawings and the workbench.

use crate::support::judged::csv;
use crate::support::{Run, Scratch, available, is_installed, python, repository, scilab, shared};

const MARKUP: &str = "</text><script>alert(1)</script> & <b>";

fn in_the_workbench(file: &str) {
    let chromium = available("Chromium", is_installed("chromium").then_some(()));
    let (Some(_), Some(_), Some(corpus), Some(mut python)) =
        (scilab(), chromium, shared("corpus"), python("playwright, pytest"))
    else {
        return;
    };
    let scratch = Scratch::new();
    python.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(repository("tests/workbench").join(file));
    python.env("APOLOM", env!("CARGO_BIN_EXE_apolom")).env("APOLOM_CORPUS", corpus);
    Run::of(python.current_dir(scratch.path(""))).exits(0);
}

#[test]
fn the_thesis_example_plays_in_the_workbench() {
    in_the_workbench("test_thesis.py");
}

#[test]
fn the_workbench_shows_no_wrong_or_stale_verdict() {
    in_the_workbench("test_verdicts.py");
}

#[test]
fn the_workbench_loses_no_work() {
    in_the_workbench("test_lost_work.py");
}

#[test]
fn the_workbench_has_no_dead_end() {
    in_the_workbench("test_dead_ends.py");
}

#[test]
fn the_workbench_shows_references_cases_and_searches() {
    in_the_workbench("test_features.py");
}

#[test]
fn a_long_run_makes_a_small_page_that_shows_one_sample() {
    let scratch = Scratch::new();
    scratch
        .write("l.csv", csv("x: 0*123456 7 0*200000"))
        .write("s.trio", "requirement fine: x < 9\nrequirement low: x < 5\nrequirement often: mod(Instant(), 2) == x");
    scratch.apolom("check s.trio l.csv --html r.html").exits(1);
    let page = scratch.text("r.html");
    assert!(page.len() < 2_000_000, "{}", page.len());
    // The passing requirement's only plot is of the whole run, and its line leaves the floor once.
    let line = page.rsplit("class=\"series0\" d=\"").next().unwrap().split('"').next().unwrap();
    let heights: Vec<_> = line.split('V').skip(1).map(|step| step.split('H').next().unwrap()).collect();
    assert_eq!(heights, ["76", "23.1", "76"]);
}

#[test]
fn markup_in_names_stays_text() {
    let scratch = Scratch::with_example("boiler");
    scratch.write("new.mdl", scratch.read("boiler.mdl")).replace(
        "new.mdl",
        "\"Critical level\"",
        &format!("\"{MARKUP}\""),
    );
    scratch.write(
        "s.trio",
        format!("/// {MARKUP}\nmodule `{MARKUP}` {{\n/// {MARKUP}\nrequirement `<b>`: `{MARKUP}` == \"<b>\"\n}}"),
    );
    scratch
        .write("a.csv", format!("time,{MARKUP}\n0,<b>\n1,<script>"))
        .write("b.csv", format!("time,{MARKUP}\n0,<b>\n1,<b>"));
    scratch.write("apolom.toml", format!("specs = 's.trio'\n[[case]]\nname = '{MARKUP}'\nlogs = 'a.csv'"));
    for line in [
        "check s.trio a.csv --html out",
        "run --html out",
        "compare a.csv b.csv --html out",
        "diff boiler.mdl new.mdl --html out",
        "draw new.mdl -o out",
    ] {
        assert!(scratch.apolom(line).code < 2, "{line}");
        let page = scratch.text("out");
        assert!(
            page.contains("&lt;script&gt;")
                && page.contains("<svg")
                && !page.contains("<script")
                && !page.contains("<b>"),
            "{line}"
        );
    }
}

#[test]
fn every_real_model_draws_as_well_formed_svg_with_all_its_blocks() {
    let (Some(models), Some(mut python), scratch) = (crate::diff_corpus::every_model(), python("xml"), Scratch::new())
    else {
        return;
    };
    for (index, model) in models.iter().enumerate() {
        let svg = apolom::commands::draw::run(model, &Default::default(), None, None).unwrap();
        let document = apolom_formats::Document::open(model, apolom_formats::Detail::Wiring).unwrap();
        assert_eq!(
            svg.matches("<g class=\"block").count(),
            document.tree().children(apolom_model::BlockId::ROOT).len(),
            "{model:?}"
        );
        scratch.write(&format!("{index}.svg"), svg);
    }
    let parse = "import glob, xml.etree.ElementTree as tree; [tree.parse(name) for name in glob.glob('*.svg')]";
    Run::of(python.args(["-c", parse]).current_dir(scratch.path(""))).exits(0);
}
