//! The commands and specs in the manual, the recipes in `pipelines/`, and the help files.

use std::path::Path;
use std::process::Command;

use crate::support::{Run, Scratch, available, is_installed, python, repository, scilab, shared};

/// Runs a script with our programs on the path.
/// Plain Scilab now and then hangs as it starts, so a line that runs it is tried again.
const PATIENT_SCILAB: &str =
    r#"scilab-adv-cli() { for _ in 1 2 3; do timeout -s KILL 90 scilab-adv-cli "$@" && return; done; }"#;

fn shell(scratch: &Scratch, script: &str) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_apolom")).parent().unwrap();
    let script = format!("{PATIENT_SCILAB}\n{script}");
    let mut command = scratch.command("bash", &["-euo", "pipefail", "-c", &script]);
    command.env("PATH", format!("{}:{}", ours.display(), std::env::var("PATH").unwrap()));
    command
}

/// The words after each fence of this language, and the block.
fn blocks(language: &str) -> Vec<(String, String)> {
    let pages = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([repository("README.md")]);
    let text: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let fenced =
        text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.split_once('\n'));
    fenced.map(|(words, block)| (words.into(), block.into())).collect()
}

/// Returns how many blocks ran.
fn run_blocks(need: Option<&str>) -> usize {
    let mut count = 0;
    for (words, script) in blocks("sh") {
        let option = |name: &str| words.split(' ').find_map(|word| word.strip_prefix(name));
        if option("needs=") == need {
            let scratch = option("in=").map_or_else(Scratch::new, Scratch::with_example);
            if need == Some("bench-logs") {
                let flight = shared("corpus/bench-logs/ulog/sitl_flight.ulg").unwrap();
                scratch.write("flight.ulg", std::fs::read(flight).unwrap());
            }
            Run::of(&mut shell(&scratch, "git init -q")).exits(0);
            let run = Run::of(&mut shell(&scratch, &script));
            assert_eq!(run.code.to_string(), option("exits=").unwrap_or("0"), "{script}{}{}", run.out, run.err);
            count += 1;
        }
    }
    count
}

#[test]
fn the_commands_of_the_manual_work() {
    assert!(run_blocks(None) >= 10);
}

#[test]
fn the_commands_of_the_manual_that_simulate_work() {
    let Some(_) = scilab() else { return };
    assert!(run_blocks(Some("scilab")) >= 4);
}

#[test]
fn the_commands_of_the_manual_for_flight_logs_work() {
    let Some(_) = shared("corpus/bench-logs") else { return };
    assert!(run_blocks(Some("bench-logs")) >= 1);
}

#[test]
fn the_python_of_the_manual_works() {
    let scripts = blocks("python");
    assert!(scripts.len() >= 2);
    for (words, script) in scripts {
        let Some(mut python) = python("apolom, numpy") else { return };
        let scratch = words.trim().strip_prefix("in=").map_or_else(Scratch::new, Scratch::with_example);
        Run::of(python.args(["-c", &script]).current_dir(scratch.path(""))).exits(0);
    }
}

#[test]
fn the_manual_shows_what_import_writes() {
    let (_, script) = blocks("sh").into_iter().find(|(_, script)| script.contains("apolom import")).unwrap();
    let (_, shown) = blocks("text").into_iter().find(|(_, text)| text.contains("In Breach")).unwrap();
    let scratch = Scratch::with_example("lorenz");
    Run::of(&mut shell(&scratch, &script)).exits(0);
    assert!(scratch.text("limits.trio").ends_with(&shown));
}

/// The tutorial as one script: it writes each block that has `file=NAME` or `append=NAME`, and runs each `sh` block.
fn tutorial_script() -> String {
    let page = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let mut script = String::new();
    for (words, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        let option = |name: &str| words.split(' ').find_map(|word| word.strip_prefix(name));
        script += &match (option("file="), option("append="), option("exits=")) {
            (Some(file), ..) => format!("cat > {file} <<'END'\n{block}END\n"),
            (_, Some(file), _) => format!("cat >> {file} <<'END'\n{block}END\n"),
            (.., Some(code)) => format!("{{ {block} }} > printed && code=0 || code=$?; test $code = {code}\n"),
            // Each line of a `text` block must be in what the last command printed.
            _ if words == "text" => {
                format!("while read -r line; do grep -qF \"$line\" printed; done <<'END'\n{block}END\n")
            }
            _ => block.into(),
        };
    }
    script
}

#[test]
fn the_tutorial_leads_to_its_report() {
    let (Some(_), scratch) = (scilab(), Scratch::with_example("cruise")) else { return };
    Run::of(&mut shell(&scratch, &format!("set -x\n{}", tutorial_script()))).exits(0);
    assert!(scratch.text("mine/report.html").contains("load[mass=2400]"));
}

#[test]
fn the_readmes_requirement_is_met_by_the_example() {
    let (Some(_), scratch) = (scilab(), Scratch::with_example("cruise")) else { return };
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let spec = readme.split("```trio\n").nth(1).unwrap().split("```").next().unwrap();
    let project =
        "model = 'cruise.zcos'\nsetup = 'params.sce'\nspecs = 's.trio'\n[[case]]\nname = 'a'\nstimuli.target = 25";
    scratch.write("s.trio", spec).write("apolom.toml", project).apolom("run --strict").exits(0);
}

#[test]
fn the_readmes_main_job_works_as_cargo_would_run_it() {
    let (_, script) = blocks("sh").into_iter().find(|(words, _)| words.contains("needs=cargo")).unwrap();
    let line =
        script.lines().find_map(|line| line.strip_prefix("cargo run --release --no-default-features --bin ")).unwrap();
    let scratch = Scratch::with_example("boiler");
    Run::of(&mut shell(&scratch, &line.replace(" -- ", " ").replace("models/boiler/", ""))).exits(0);
    scratch.apolom("verify boiler.slx boiler_instrumented.slx").exits(0);
}

#[test]
fn the_designs_of_the_manual_lint() {
    let designs =
        blocks("trio").into_iter().filter(|(_, text)| text.contains("machine ") || text.contains("scenario "));
    let spec: String = designs.map(|(_, text)| text).collect();
    let found = Scratch::new().write("s.trio", spec).apolom("lint s.trio --format json").exits(0).json();
    assert_eq!(found["requirements"], serde_json::json!(["lamp", "talk", "valve"]));
}

#[test]
fn the_makefile_redoes_what_is_out_of_date() {
    let (Some(_), Some(())) = (scilab(), available("make", is_installed("make").then_some(()))) else { return };
    let scratch = Scratch::with_example("boiler-xcos");
    scratch.write("Makefile", std::fs::read(repository("pipelines/Makefile")).unwrap());
    let make = |script| Run::of(&mut shell(&scratch, script));
    make("make").exits(0);
    assert!(scratch.text("report.xml").contains("<testcase"));
    scratch.write("spec.trio", "requirement never: level < level");
    assert!(!make("make").exits(2).out.contains("simulate"));
    assert!(scratch.text("report.xml").contains("<failure"));
    assert!(make("make --dry-run --what-if mapping.toml").exits(0).out.starts_with("instrument"));
}

#[test]
fn make_reads_a_depfile_whatever_the_names() {
    let Some(()) = available("make", is_installed("make").then_some(())) else { return };
    let scratch = Scratch::with_example("boiler");
    scratch.write("Makefile", "copy.slx:\n\ttouch $@\ninclude copy.d");
    for mapping in ["a b#$:.toml", "k=1.toml", "50%.toml"] {
        scratch.write(mapping, scratch.read("mapping.toml"));
        scratch
            .apolom_with(&["instrument", "boiler.slx", "--map", mapping, "-o", "copy.slx", "--depfile", "copy.d"])
            .exits(0);
        Run::of(&mut scratch.command("make", &["--question"])).exits(0);
        Run::of(&mut scratch.command("make", &["--question", "--what-if", mapping])).exits(1);
    }
}

#[test]
fn the_slurm_script_makes_shards_that_merge() {
    let scratch = Scratch::with_example("library");
    let cases = ["correct", "faulty"].map(|name| format!("[[case]]\nname = '{name}'\nlogs = '{name}.csv'\n"));
    scratch.write("apolom.toml", format!("specs = 'spec.trio'\n{}", cases.concat()));
    let codes = ["1", "2"].map(|task| {
        let slurm = [("SLURM_ARRAY_TASK_ID", task), ("SLURM_ARRAY_TASK_COUNT", "2"), ("SLURM_CPUS_PER_TASK", "1")];
        Run::of(shell(&scratch, "\"$0\" run").arg(repository("pipelines/slurm.sh")).envs(slurm)).code
    });
    assert_eq!(codes, [0, 1]);
    assert_eq!(scratch.apolom("merge shards/1.json shards/2.json").exits(1).out, scratch.apolom("run").out);

    let repeated =
        [("SLURM_ARRAY_TASK_ID", "2"), ("SLURM_ARRAY_TASK_COUNT", "1"), ("SLURM_CPUS_PER_TASK", "1"), ("SHARDS", "2")];
    let repeat = |script| Run::of(shell(&scratch, script).arg(repository("pipelines/slurm.sh")).envs(repeated));
    repeat("\"$0\" run --case absent").exits(2);
    assert!(!scratch.path("shards/2.json").exists());
    repeat("\"$0\" run").exits(1);
    scratch.apolom("merge shards/1.json shards/2.json").exits(1);
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let scratch = Scratch::new();
    scratch.apolom("man .").exits(0);
    let completions = scratch.apolom("completions bash").exits(0).out;
    let commands: Vec<_> =
        scratch.files().iter().filter_map(|name| Some(name.strip_prefix("apolom-")?.replace(".1", ""))).collect();
    assert!(commands.len() >= 20 && scratch.text("instrument.1").contains(r"\-\-map"));
    for command in commands {
        assert!(scratch.apolom(&format!("{command} --help")).exits(0).out.contains("Example"), "{command}");
        assert!(completions.contains(&format!("apolom,{command})")), "{command}");
    }
    Run::of(&mut shell(scratch.write("script", completions), "source ./script && complete -p apolom")).exits(0);
}
