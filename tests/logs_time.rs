//! A log's time and its unit come from the file or from the user, and any guess is stated.

use serde_json::{Value, json};

use crate::logs_mat::v4;
use crate::support::{Run, Scratch};

/// The first and last time of a signal, and its greatest value.
#[track_caller]
fn extent(scratch: &Scratch, signal: &str, arguments: &[&str]) -> Value {
    let listing =
        scratch.apolom_with(&[&["logs", "--format", "json", "--signal", signal], arguments].concat()).exits(0).json();
    let signal = &listing["signals"][0];
    json!([signal["first_time"], signal["last_time"], signal["max"]])
}

#[test]
fn layouts_of_other_tools_need_at_most_an_option() {
    let scratch = Scratch::new();
    for (log, options) in [
        ("\"time\" \"mode\" \"x\"\n\"1\" 0 \"on\" NA\n\"2\" 0 \"on\" 1\n\"3\" 2 \"off\" 7\n", &[][..]),
        ("time\tx\n1\t0\t1\n2\t2\t7\n", &[]),
        ("\"\",\"time\",\"x\"\n\"1\",0,1\n\"2\",1,NA\n\"3\",2,7\n", &[]),
        ("; rig 4\n; by day\n;again\ntime,x\n0,1\n; paused, 3\n2,7\n", &[]),
        ("; rig 4\ntime;y;x\n0;0;1\n; paused\n2;0;7\n", &[]),
        ("TimeUS,x\n0,1\n2000000,7\n", &[]),
        ("boot_ms,x\n0,1\n2000,7\n", &["--time", "boot_ms"]),
        ("X,x\nSecond,Volt\n0,1\n2,7\n", &[]),
        ("time,x\n0,1\n2000,7\n", &["--time-unit", "ms"]),
        ("time,x\n12/31/2024 23:59:59,1\n01/01/2025 00:00:01,7\n", &["--time-format", "%m/%d/%Y %H:%M:%S"]),
        ("time,x\n20241231235959,1\n20250101000001,7\n", &["--time-format", "%Y%m%d%H%M%S"]),
        ("time,started\n5,6\ntime,x\n0,1\n2,7\n", &["--header-line", "3"]),
        ("time mode x\n0 on 1\n2 off 7\n", &["--separator", "blank"]),
        ("time;x\n0.000;1.000\n2.000;7.000\n", &["--decimal-mark", "point"]),
        ("time,x\n0,1 2\n1,\n2,7 3\n", &[]),
    ] {
        assert_eq!(
            extent(scratch.write("l.csv", log), "x", &[&["l.csv"], options].concat()),
            json!([0.0, 2.0, 7.0]),
            "{log}"
        );
    }
    assert!(scratch.write("l.csv", "time,x\n0,1 234\n1,2 500\n").refusal("logs l.csv").contains("not a number"));
}

#[test]
fn whole_stamps_far_apart_need_a_unit_before_they_count_as_seconds() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement r: AtStart() -> Lasts(x > 0, 2s)").write("rows.trio", "requirement r: x > -1");
    scratch
        .write("l.csv", "time,x\n0,1\n1000,0\n3000,1\n")
        .write("x.mat", v4("x", 2, 3, &[0.0, 1.0, 1e3, 0.0, 3e3, 1.0]));
    for log in ["l.csv", "x.mat"] {
        assert!(scratch.refusal(&format!("check s.trio {log}")).contains("--time-unit"));
        scratch.apolom(&format!("check s.trio {log} --time-unit ms")).exits(1);
        scratch.apolom(&format!("check s.trio {log} --time-unit s")).exits(0);
        scratch.apolom(&format!("check rows.trio {log}")).exits(0);
    }
    let mut piped = scratch.command(env!("CARGO_BIN_EXE_apolom"), &["check", "s.trio", "-"]);
    Run::of(piped.stdin(std::fs::File::open(scratch.path("l.csv")).unwrap())).exits(2);
    scratch
        .write("apolom.toml", "specs = 's.trio'\n[[case]]\nname = 'a'\nlogs = 'l.csv'\ntime_unit = 'ms'")
        .apolom("run")
        .exits(1);

    let said = scratch.write("l.csv", "time,x\n0,1\n20,0\n").apolom("check s.trio l.csv").exits(0).err;
    assert!(said.contains("taken for seconds; say so, or otherwise, with --time-unit"), "{said}");
    assert!(
        scratch.write("l.csv", "time [s],x\n0,1\n").refusal("logs l.csv --time-unit ms").contains("applies to no log")
    );
}

#[test]
fn dates_that_count_days_need_a_unit_too() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement r: AtStart() -> Exists(x > 0, 0, 5s)");
    for day in [45_443, 739_403] {
        scratch.write("l.csv", format!("time,x\n{day}.5,0\n{day}.5001157,1\n"));
        assert!(scratch.refusal("check s.trio l.csv").contains("look like dates that count days"));
        scratch.apolom("check s.trio l.csv --time-unit d").exits(1);
    }
    let seconds_of_the_day = scratch.write("l.csv", "time,x\n45443.5,0\n45443.51,1\n");
    assert!(seconds_of_the_day.apolom("check s.trio l.csv").exits(0).err.contains("taken for seconds"));
}

#[test]
fn any_row_or_column_of_a_matrix_can_be_named_for_the_time() {
    let scratch = Scratch::new();
    scratch.write("m.mat", v4("m", 3, 2, &[9.0, 4.0, 5.0, 0.0, 1.0, 2.0]));
    assert_eq!(extent(&scratch, "m", &["m.mat", "--time", "m(:,2)"]), json!([0.0, 2.0, 9.0]));
    assert_eq!(extent(&scratch, "m", &["m.mat", "--time", "none"]), json!([null, null, 9.0]));
    for name in ["m", "m(:,3)", "t"] {
        assert!(scratch.refusal(&format!("logs m.mat --time {name}")).contains("no vector of the file"), "{name}");
    }
}

#[test]
fn a_last_cell_that_may_be_cut_gets_a_warning_where_it_is_read() {
    let scratch = Scratch::new();
    for (rule, end, is_warned) in [("x < 5", "", true), ("x < 5", "\n", false), ("y < 5", "", false)] {
        scratch
            .write("s.trio", format!("requirement r: {rule}"))
            .write("l.csv", format!("time,y,x\n0,1,1\n1,1,4{end}"));
        assert_eq!(scratch.apolom("check s.trio l.csv").exits(0).err.contains("may be cut short"), is_warned, "{rule}");
    }
    assert!(scratch.apolom("compare l.csv l.csv").exits(0).err.contains("may be cut short"));
}

#[test]
fn a_name_that_two_files_have_is_refused_only_where_it_is_read() {
    let scratch = Scratch::new();
    scratch.write("run/a.csv", "time,v_1,v_2,v_3\n0,1,1,9\n").write("run/b.csv", "time,v_3,y\n0,1,1\n");
    for rule in ["v_3 < 5", "v < 5"] {
        assert!(
            scratch
                .write("s.trio", format!("requirement r: {rule}"))
                .refusal("check s.trio run")
                .contains("two signals")
        );
    }
    scratch.write("s.trio", "requirement r: a.v_3 > b.v_3").apolom("check s.trio run").exits(0);
}
