//! A full disk, a read-only folder, a closed pipe and a kill: nothing is lost or left half-written.
#![cfg(unix)]

use std::process::Stdio;

use crate::support::{Run, Scratch};

const APOLOM: &str = env!("CARGO_BIN_EXE_apolom");

/// An example, a command, and the file that it writes.
const WRITERS: [(&str, &str, &str); 5] = [
    ("boiler", "instrument boiler.mdl --map mapping.toml -o copy.mdl", "copy.mdl"),
    ("boiler", "draw boiler.slx -o top.svg", "top.svg"),
    ("uav", "logs flight.mat -o flight.csv", "flight.csv"),
    ("library", "check spec.trio correct.csv --json r.json", "r.json"),
    ("library", "check spec.trio correct.csv --html r.html", "r.html"),
];

/// Writes fail past 512 bytes. Unless the signal is ignored, the system kills the writer right there.
fn with_little_room(scratch: &Scratch, line: &str, survives: bool) -> Run {
    let trap = if survives { "trap '' XFSZ;" } else { "" };
    Run::of(
        &mut scratch.command("sh", &["-c", &format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" {line}"), APOLOM]),
    )
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_earlier_file() {
    for (example, line, output) in WRITERS {
        let scratch = Scratch::with_example(example);
        let before = scratch.files();
        assert!(with_little_room(&scratch, line, true).exits(2).err.contains(output), "{line}");
        assert_eq!(scratch.files(), before, "{line}");

        scratch.apolom(line).exits(0);
        let whole = scratch.read(output);
        with_little_room(&scratch, line, false).exits(-1);
        assert_eq!(scratch.read(output), whole, "{line}");
        scratch.apolom(line).exits(0);
    }
}

/// Not even root can write in /proc.
#[test]
#[cfg(target_os = "linux")]
fn a_read_only_folder_or_a_full_device_is_named() {
    for (example, line, output) in WRITERS {
        let path = format!("/proc/{output}");
        assert!(Scratch::with_example(example).refusal(&line.replace(output, &path)).contains(&path), "{line}");
    }
    let scratch = Scratch::with_example("library");
    let full = std::fs::File::create("/dev/full").unwrap();
    let run = Run::of(scratch.command(APOLOM, &["check", "spec.trio", "correct.csv"]).stdout(full)).exits(2);
    assert!(run.err.contains("No space"), "{}", run.err);
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_the_reports() {
    let scratch = Scratch::with_example("library");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = scratch.command(APOLOM, &["check", "spec.trio", "faulty.csv", "--junit", "r.xml"]);
    assert_eq!(Run::of(command.stdout(Stdio::from(writer))).exits(1).err, "");
    assert!(scratch.text("r.xml").contains("<failure"));
}

#[test]
fn a_slip_in_the_name_of_an_output_costs_no_file() {
    let scratch = Scratch::with_example("boiler");
    scratch.write("s.trio", "requirement r: x < 1").write("good.csv", "x\n0\n");
    scratch.write("bad.csv", "x\n5\n").write("bad.txt", "x\n5\n").write("other.xcos", "<XcosDiagram/>");
    scratch.apolom("instrument boiler.slx --map mapping.toml -o copy.slx").exits(0);
    Run::of(&mut scratch.command("mkfifo", &["pipe"])).exits(0);
    scratch.write("other.slx", "a design");
    let reports = ["check s.trio good.csv --junit", "draw boiler.mdl -o", "diff boiler.mdl boiler.mdl --json"];
    let others = ["strip copy.slx -o", "instrument boiler.mdl --map mapping.toml --depfile"];
    for (line, victim) in reports
        .into_iter()
        .flat_map(|line| {
            ["other.slx", "other.xcos", "bad.csv", "bad.txt", "copy.slx.manifest.json"].map(|victim| (line, victim))
        })
        .chain(others.map(|line| (line, "other.slx")))
        .chain([(others[1], "bad.txt")])
    {
        let before = scratch.read(victim);
        assert!(scratch.refusal(&format!("{line} {victim}")).contains(victim), "{line}");
        assert_eq!(scratch.read(victim), before, "{line} {victim}");
    }
    assert!(scratch.refusal("check s.trio good.csv --json pipe").contains("device or a pipe"));
    assert!(scratch.refusal("check s.trio good.csv --json -").contains("--format"));
}
