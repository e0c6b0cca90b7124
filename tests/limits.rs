//! Input past each stated limit is refused by that limit, under a cap on memory and processor time.
#![cfg(unix)]

use crate::support::{Run, Scratch};

#[track_caller]
fn refuses(scratch: &Scratch, line: &str, limit: &str) {
    let capped = format!("ulimit -d 2000000; ulimit -t 60; exec \"$0\" {line}");
    let run = Run::of(&mut scratch.command("sh", &["-c", &capped, env!("CARGO_BIN_EXE_apolom")])).exits(2);
    assert!(run.err.contains(limit), "{limit}: {}", run.err);
}

#[test]
fn specs() {
    let numbered = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let doubling = numbered(40, |n| format!("behavior f{}(a) = f{n}(f{n}(a))\n", n + 1));
    let chained = numbered(5000, |n| format!("let a{} = a{n} + 1\n", n + 1));
    let transitions = numbered(6000, |n| format!("s{n} -> s{}\n", n + 1));
    for (spec, limit) in [
        ("// x\n".repeat(4_000_000), "16 MB"),
        (format!("requirement r: {}x > 0{}", "(".repeat(100_000), ")".repeat(100_000)), "500 levels"),
        (format!("requirement r: x{} > 0", " + x".repeat(100_000)), "500 levels"),
        (format!("behavior f0(a) = a + Next(a)\n{doubling}requirement r: f40(x) > 0"), "1000000 operations"),
        (format!("let a0 = x\n{chained}requirement r: a5000 > 0"), "limit of 100"),
        ("module m {".repeat(10_000) + &"}".repeat(10_000), "limit of 50"),
        (format!("machine m {{ initial s0\n{transitions}}}"), "5000 transitions"),
        ("scenario s { loop 1000000 { loop 1000000 { x > 0 } } }".into(), "20000 states"),
        (format!("scenario s {{ {} x > 0 {} }}", "opt {".repeat(10_000), "}".repeat(10_000)), "limit of 100"),
        ("scenario s from \"deep.puml\"".into(), "limit of 100"),
    ] {
        refuses(
            Scratch::new().write("s.trio", spec).write("deep.puml", "opt\n".repeat(101) + &"end\n".repeat(101)),
            "lint s.trio",
            limit,
        );
    }
}

#[test]
fn models_and_logs() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("huge.mdl")).unwrap().set_len(600 << 20).unwrap();
    refuses(&scratch, "inspect huge.mdl", "512 MB");
    for (line, text, limit) in [
        ("inspect m.mdl", format!("Model {{\n{}", "A {\n".repeat(1_000_000)), "1000 levels"),
        ("inspect m.xcos", format!("<?xml version=\"1.0\"?><XcosDiagram>{}", "<a>".repeat(1_000_000)), "1000 levels"),
        (
            "inspect m.mdl",
            "Model {\nSystem {\nBlock {\nBlockType Mux\nName m\nPorts [4e9, 1]\n}\n}\n}".into(),
            "10000 ports",
        ),
        ("logs l.csv", format!("time{}\n0{}\n", ",c".repeat(150_000), ",1".repeat(150_000)), "100000 columns"),
        ("logs l.csv", format!("time{}\n", ",column".repeat(200_000)), "1 MB"),
        ("logs l.csv", format!("time,x\n0,1\n1,{}\n", "1".repeat(40 << 20)), "16 MB"),
    ] {
        refuses(scratch.write(line.split(' ').nth(1).unwrap(), text), line, limit);
    }
}
