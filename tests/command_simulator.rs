//! `simulator.command`: any program as the simulator.
#![cfg(unix)]

use crate::support::{Run, Scratch, column, python};

/// A project whose simulator is this shell script. It gets the stimuli, the variables, the logs and the stop time.
pub fn scripted(script: &str, spec: &str, rest: &str) -> Scratch {
    let command = "['sh', 'plant.sh', '{stimuli}', '{variables}', '{logs}', '{stop_time}']";
    let scratch = Scratch::new();
    scratch.write("apolom.toml", format!("simulator.command = {command}\nspecs = 's.trio'\nstop_time = 4\n{rest}"));
    scratch.write("plant.sh", script).write("s.trio", spec);
    scratch
}

#[test]
fn the_command_gets_its_files_as_plain_arguments() {
    let case = "[[case]]\nname = 'a b; $(touch x)'\nvariables = { k = 2, 'c.name' = '$HOME' }\n\
                stimuli.u = { from = 1, step = 3, at = 2 }";
    let script = "test -z \"$(ls -A \"$3\")\" && cp \"$1\" \"$3/out.csv\" && cp \"$1\" \"$2\" . && echo \"$4\" > stop";
    let scratch = scripted(script, "requirement r: u < 3", case);
    let report = scratch.apolom("run --format json").exits(1).json();
    assert_eq!(report["cases"][0]["check"]["requirements"][0]["violations"][0]["start_time"], 2.0);
    assert_eq!(scratch.text("stimuli.csv"), "time,u\n0,1\n2,1\n2,3\n4,3\n");
    assert_eq!(scratch.text("variables.json"), r#"{"c.name":"$HOME","k":2.0}"#);
    assert_eq!(scratch.text("stop"), "4\n");
}

#[test]
fn a_command_that_leaves_too_little_never_passes() {
    let whole = "printf 'time,y\\n0,0\\n2,0\\n4,0\\n' > \"$3/out.csv\"";
    let scratch = scripted(whole, "requirement r: y < 1", "");
    scratch.apolom("run").exits(0);
    for (script, words) in [
        ("true", "it left no log"),
        (&format!("{whole}; echo diverged >&2; exit 3"), "diverged"),
        ("printf 'time,y\\n0,0\\n2,0\\n' > \"$3/out.csv\"", "its logs end at 2 s, before the stop time of 4 s"),
        (&format!("{whole}; sleep 60"), "ran past its time limit"),
    ] {
        let run = scratch.write("plant.sh", script).apolom("run --timeout 2").exits(4);
        assert!(run.out.contains(words), "{}", run.out);
        scratch.apolom("check s.trio build/cases/default").exits(2);
    }
}

#[test]
fn a_run_is_reused_only_on_the_users_word_and_until_a_named_file_changes() {
    let script = "echo >> starts; cp \"$1\" \"$3/out.csv\"";
    let scratch = scripted(script, "requirement r: u < 3", "[[case]]\nname = 'a'\nstimuli.u = 1\nsweep.k = [1, 2]");
    let starts_after_run = || {
        scratch.apolom("run").exits(0);
        scratch.text("starts").len()
    };
    assert_eq!([starts_after_run(), starts_after_run()], [2, 4]);
    scratch.replace("apolom.toml", "specs", "inputs_complete = true\nspecs");
    assert_eq!(starts_after_run(), 4);
    scratch.replace("apolom.toml", "u = 1", "u = 2");
    assert_eq!(starts_after_run(), 6);
    scratch.replace("plant.sh", "cp", "cp -f");
    assert_eq!(starts_after_run(), 8);
}

#[test]
fn what_a_command_would_ignore_is_refused() {
    for (arguments, case, line, words) in [
        ("'{logs}'", "stimuli.u = 1", "run", "is not given the stimuli"),
        ("'{logs}'", "variables.k = 1", "run", "is not given `k`"),
        ("'{logs}', '{variables.k}'", "", "run", "takes `k`, which has no value"),
        ("'{logs}', '{stop_time}'", "", "run", "needs a stop time"),
        ("'{log}'", "", "run", "did you mean `logs`"),
        ("'out.csv'", "", "run", "does not say where the logs go"),
        ("'{logs}'", "fault = [{ signal = 'y', kind = 'offset', value = 1 }]", "run", "takes no fault"),
        ("'{logs}'", "", "mutate", "nothing can be mutated"),
        ("'{logs}'", "", "run --script-only", "no script can play it"),
        ("'{logs}'", "", "run --simulator ./absent", "there is no program `./absent`"),
    ] {
        let project =
            format!("simulator.command = ['true', {arguments}]\nspecs = 's.trio'\n[[case]]\nname = 'a'\n{case}");
        let scratch = Scratch::new();
        let run = scratch.write("s.trio", "requirement r: y < 1").write("apolom.toml", project).apolom(line).exits(2);
        assert!(run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn an_fmu_runs_through_fmpy_in_a_sweep_and_a_search() {
    let Some(mut python) = python("fmpy") else { return };
    let scratch = Scratch::with_copy_of("tests/fmu");
    Run::of(python.arg("build.py").current_dir(scratch.path(""))).exits(0);
    scratch.write("s.trio", "requirement low: y < 2.5\nmeasure last: y").write(
        "apolom.toml",
        "simulator.command = ['fmpy', 'simulate', 'lag.fmu', '--input-file', '{stimuli}', '--stop-time', '{stop_time}',
           '--output-file', '{logs}/out.csv', '--start-values', 'gain', '{variables.gain}']
         specs = 's.trio'\nstop_time = 2\nvariables.gain = 1
         [[case]]\nname = 'step'\nstimuli.u = { step = 1, at = 1 }\nsweep.gain = [2, 3]
         [[search]]\nname = 'level'\nstimuli.u = [0, 4.8]",
    );
    let report = scratch.apolom("run --format json").exits(1).json();
    assert_eq!(column(&report["cases"], "verdict"), ["pass", "fail"]);
    let last = report["cases"][0]["check"]["measures"][0]["value"].as_f64().unwrap();
    assert!((last - 2.0 * (1.0 - (-2f64).exp())).abs() < 0.01, "{last}");
    let report = scratch.apolom("search --format json").exits(1).json();
    assert_eq!(report["targets"][0]["find"]["stimuli"]["u"]["points"][0][1], 4.8);
}
