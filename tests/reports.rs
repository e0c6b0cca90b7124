//! What a reviewer signs. Each test writes pages with their JSON, and `reports.py` reads them in Chromium.

use crate::support::judged::csv;
use crate::support::{Run, Scratch, available, is_installed, python, repository, scilab, shared};

/// Writes `NAME.html` and `NAME.json`, and gives the page.
fn page(scratch: &Scratch, name: &str, line: &str) -> String {
    let report = scratch.apolom(&format!("{line} --format=json --html {name}.html")).json();
    scratch.write(&format!("{name}.json"), report.to_string());
    scratch.text(&format!("{name}.html"))
}

fn says(page: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(page.contains(phrase), "no `{phrase}` in {}", page.split("</style>").last().unwrap());
    }
}

fn summary(page: &str) -> &str {
    page.split("id=\"summary\"").nth(1).unwrap().split("</section>").next().unwrap()
}

fn read_in_chromium(scratch: &Scratch) {
    let (Some(_), Some(mut python)) =
        (available("Chromium", is_installed("chromium").then_some(())), python("playwright"))
    else {
        return;
    };
    python.arg(repository("tests/reports.py")).args(std::env::var_os("APOLOM_SCREENSHOTS"));
    Run::of(python.current_dir(scratch.path(""))).exits(0);
}

fn twelve_cases() -> Scratch {
    let scratch = Scratch::new();
    let mut project = String::from("specs = 's.trio'\n");
    for index in 0..12 {
        let log = if index == 9 { "gust" } else { "calm" };
        project += &format!("[[case]]\nname = 'approach {index}'\nlogs = '{log}.csv'\n");
        if index == 3 {
            project += "baseline = 'gust.csv'\n";
        }
    }
    project += "[[waiver]]\nrequirement = 'low'\ncase = 'approach 5'\nreason = 'Old'\nexpires = 2999-01-01\n";
    scratch
        .write("apolom.toml", project)
        .write("s.trio", "/// traces: S-1\nrequirement low: x < 2\nrequirement sane: x < 50")
        .write("list.csv", "ID,Text\nS-1,Stays low\nS-2,Never tested\n")
        .write("calm.csv", csv("x: 0 1 0"))
        .write("gust.csv", csv("x: 0 3 0"));
    scratch
}

#[test]
fn pages_of_logs_open_with_what_matters() {
    let scratch = twelve_cases();
    let run = page(&scratch, "run", "run --requirements list.csv");
    says(summary(&run), &["off its baseline in x", "approach 9", "approach 5", "uncovered", "apolom.toml"]);
    says(summary(&page(&scratch, "shard", "run --shard 1/2")), &["6 of 12 cases", "shard 1 of 2"]);
    says(summary(&page(&scratch, "only", "check s.trio gust.csv --only sane")), &["pass in part", "not judged: low"]);
    says(summary(&page(&scratch, "excused", "check s.trio gust.csv --fail-on critical")), &["pass with excuses"]);

    scratch.write("many.csv", csv(&format!("x: {}", "0 3 ".repeat(2500))));
    scratch.write("w.toml", "[[waiver]]\nrequirement = 'low'\nto = 4502\nreason = 'Known'\nexpires = 2999-01-01");
    let many = page(&scratch, "many", "check s.trio many.csv --waivers w.toml --max-violations 5000");
    says(summary(&many), &["4503"]);

    let healthy: String = (1..9).map(|limit| format!("level < {limit}00 AND ")).collect();
    scratch.write(
        "late.trio",
        format!("requirement answer: Starts(alarm) -> Exists(valve, 0, 5s)\nrequirement nine: {healthy}level < 7"),
    );
    scratch.write("late.csv", csv("alarm: 0*20 1*40; valve: 0*28 1*32; level: 1*30 7.00000001 1*29"));
    let late = page(&scratch, "late", "check late.trio late.csv --margin");
    says(&late, &["deadline", "level &lt; 7", "7.00000001"]);
    assert!(!late.contains("non_critical"));

    scratch.write("old.csv", "time,mode,x\n0,idle,0\n1,idle,0\n2,run,0\n3,run,0\n4,run,0\n");
    scratch.write("new.csv", "time,mode,x\n0,idle,1\n1,idle,0\n2,stop,1\n3,run,0\n4,run,1\n");
    let compared = page(&scratch, "compare", "compare old.csv new.csv");
    says(summary(&compared), &["Baseline", "old.csv"]);
    assert!(summary(&compared).find(">x<").unwrap() < summary(&compared).find(">mode<").unwrap());
    says(&compared, &["stop"]);
    read_in_chromium(&scratch);
}

#[test]
fn pages_of_simulations_say_what_ran() {
    let (Some(_), scratch) = (scilab(), Scratch::with_example("boiler-xcos")) else { return };
    let mutants = page(&scratch, "mutate", "mutate");
    says(summary(&mutants), &["boiler.zcos", "Simulator"]);
    assert!(!summary(&mutants).contains("badge pass"));
    says(&page(&scratch, "search", "search --budget 20"), &["burner"]);
    let sweep = "[[case]]\nname = 'load'\nsweep.heat = { from = 1, to = 10.8, count = 50 }\n";
    let fault = "[[case]]\nname = 'stuck'\n[[case.fault]]\nsignal = 'level'\nkind = 'offset'\nvalue = 0.1\nstart = 5\nduration = 4\n";
    scratch.write("apolom.toml", format!("model = 'boiler.zcos'\nspecs = 'spec.trio'\n{sweep}{fault}"));
    says(&page(&scratch, "sweep", "run --case load --margin"), &["50 of 51 cases", "heat"]);
    says(&page(&scratch, "fault", "run --case stuck"), &["What the faults did", "class=\"plot"]);
    read_in_chromium(&scratch);
}

#[test]
fn a_real_diff_with_physical_lines_is_drawn_at_its_own_size() {
    let (Some(history), scratch) = (shared("corpus/simulink-history/logging-added-mdl"), Scratch::new()) else {
        return;
    };
    for version in ["01", "02"] {
        let model = std::fs::read(history.join(version).join("integrated_campus.mdl")).unwrap();
        scratch.write(&format!("v{version}.mdl"), model);
    }
    let drawn = page(&scratch, "diff", "diff v01.mdl v02.mdl");
    for view_box in drawn.split("viewBox=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        let width: f64 = view_box.split(' ').nth(2).unwrap().parse().unwrap();
        assert!(width < 10_000.0, "{view_box}");
    }
    read_in_chromium(&scratch);
}

#[test]
fn a_pinned_date_gives_the_same_page() {
    let scratch = twelve_cases();
    for name in ["a.html", "b.html"] {
        let mut run = scratch.command(env!("CARGO_BIN_EXE_apolom"), &["run", "--html", name]);
        Run::of(run.env("SOURCE_DATE_EPOCH", "86400")).exits(1);
    }
    assert_eq!(scratch.text("a.html"), scratch.text("b.html"));
    says(&scratch.text("a.html"), &["1970-01-02 00:00 UTC"]);
}

#[test]
fn markdown_has_the_summary() {
    let scratch = twelve_cases();
    says(&scratch.apolom("run --format markdown").exits(1).out, &["### Test cases: fail", "| approach 9 | fail |"]);
    says(&scratch.apolom("check s.trio gust.csv --format markdown").exits(1).out, &["| low | fail |"]);
    scratch.write("s.trio", "const most = 2\nrequirement low: x < most\nrequirement idle: x > 9 -> x > 10");
    let eased = scratch.apolom("run --set most=999 --format markdown");
    says(&eased.out, &["most = 999", "gust.csv", "Old"]);
    says(&scratch.apolom("check s.trio calm.csv --format markdown").exits(0).out, &["pass in part"]);
}
