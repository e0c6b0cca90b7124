//! Tables as tools and people save them: each gives the clean file's numbers, or a message.

use insta::assert_snapshot;
use proptest::prelude::*;

use crate::bad_models::seeded;
use crate::logs_mat::samples;
use crate::support::Scratch;

#[test]
fn every_dialect_gives_the_same_signal() {
    let utf16: Vec<u8> =
        "\u{feff}time\tx\r\n0\t1.5\r\n0.5\t-2\r\n60\t1000\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dialects: [&[u8]; 28] = [
        b"temps,t,x\n20,0,1.5\n21,0.5,-2\n22,60,1000\n",
        b"# time,x\nms,seconds\n0,1.5\n500,-2\n60000,1000\n",
        b"note,time,x\n\"two\nlines\",0,1.5\na,0.5,-2\nb,60,1000\n",
        b"run,time,x\n1,0,1.5\n# 1,0.2,99\n1,0.5,-2\n1,60,1000\n",
        b"Tempo;Zeit;x\n0;0;1,5\n50;0,5;-2\n80;60;1000\n",
        b"timestamp,time,x\n7,0,1.5\n8,0.5,-2\n9,60,1000\n",
        b"t,T,x\n0,20,1.5\n0.5,21,-2\n60,22,1000\n",
        b"# time, x are logged\ntime,x\n# by the rig\n0,1.5\n0.5,-2\n60,1000\n",
        b"# time,x\n# ms,V\n0,1.5\n500,-2\n60000,1000\n",
        b"Time (UTC),x\n2024-03-31 01:59:30+01:00,1.5\n2024-03-31 01:59:30.5+01:00,-2\n2024-03-31 03:00:30+02:00,1000\n",
        b"Zeit;x\n31.05.2024 23:59:30;1,5\n31.05.2024 23:59:30,5;-2\n01.06.2024 00:00:30;1000\n",
        b"time,x,v\n0 days 00:00:00,1.5,\"[1, 2,\n 3, 4]\"\n0 days 00:00:00.5,-2,a\n0 days 00:01:00,1000,b\n",
        b"time,0,x\n00:00.0,7,1.5\n00:00.5,7,-2\n01:00.0,7,1000\n",
        b"time,x\n0,1.5\n0.5,-2\n60,1000",
        b"\xef\xbb\xbfTime;x\r\n0;1,5\r\n0,5;-2\r\n60;1000\r\n",
        b"sep=;\nZeit [s];x [m/s];\n0;1,5;\n0,5;-2;\n60;1E+03;\n",
        b"Run 7\nExported on Monday,\n\ntime,x\ns,m\n0,1.5\n\n,\n0.5,-2\n60,1000\n\n",
        b"Time,x\n0 sec,1.5\n0.5 sec,-2\n1 min,1000\n",
        b"When,x\n00:00:00,1.5\n00:00:00.5,-2\n00:01:00,1000\n",
        b"Time,x\n31-May-2024 23:59:30,1.5\n31-May-2024 23:59:30.5,-2\n01-Jun-2024 00:00:30,1000\n",
        b"time,y,time,x\n,Type: int8,,Unit: m\n,Interp: zoh,,Interp: linear\n0,1,0,1.5\n1,1,0.5,-2\n2,1,60,1000\n3,1,,\n",
        b"x\ttime (ms)\n1,5\t0\n-2\t500\n1000\t60000\n",
        b"\"time\",\"x\",\"remark\"\n\"0\",\"1,5\",\"a,\nb\"\n\"0,5\",\"-2\",\"\"\n60,1000,c\n",
        b"# time, x\n0, 1.5\n 0.5 ,-2\n# a remark\n60, 1000\n",
        b"time,x\r0,1.5\r0.5,-2\r60,1000\r",
        b"time   x\n0      1.5\n0.5    -2\n60     1000\n",
        b"time,x,Gr\xf6\xdfe\n0,1.5,1\n0.5,-2,1\n60,1000,1\n",
        &utf16,
    ];
    let scratch = Scratch::new();
    for dialect in dialects {
        scratch.write("log.csv", dialect);
        println!("{}", String::from_utf8_lossy(dialect));
        assert_eq!(samples(&scratch.path("log.csv"), "x"), (vec![0.0, 0.5, 60.0], vec![1.5, -2.0, 1000.0]));
    }
}

#[test]
fn a_listing_shows_text_truth_gaps_and_units() {
    let log = "time,mode,on,v_1,v_2,slow [K]\n0,IDLE,true,1,2,\n1,RUN,FALSE,3,NaN,7\n2,RUN,true,5,6,\n";
    let scratch = Scratch::new();
    assert_snapshot!(scratch.write("log.csv", log).apolom("logs log.csv").exits(0).out);
    assert_eq!(samples(&scratch.path("log.csv"), "v").1[..3], [1.0, 2.0, 3.0]);
}

#[test]
fn doubtful_tables_are_refused_by_line() {
    let long: String = (0..50_000).map(|row| format!("{row},1.25\n")).collect();
    let logs = [
        "time,x\n0,1\n1,#DIV/0!\n",
        "time,x,y\n0,1,2\n1,2,3\n2,4",
        "time,x\n0,1\n1,2\n2,2,5\n",
        "time,x\n0,1\n1,2\nTotal,3\n",
        "time,x\n0,1\n,2\n",
        "time,x\n0,1\n2,1\n1,1\n",
        "time,x\n0,1\n1,1\ntime,x\n0,1\n",
        "time,x\n0,\"1,234\"\n1,\"2,000\"\n",
        "time;x\n0;1,5\n1;1.234\n",
        "time [fortnights],x\n0,1\n",
        "time,x,note\n0,1,a\n1,2,\"left open\n2,50,b\n",
        "x\n1\n\"5",
        "time,x,note\n1,2,\"\n2,50,\"\n3,1,done\n",
        "x\n#DIV/0!\n1\n2\n",
        "time,mode\n,FAULT\n1,OK\n",
        "Date,Time,x\n2024-01-01,10:00:00,1\n2024-01-02,10:00:01,0\n",
        &format!("time,x\n{long}50000,oops\n"),
        "Zeit;n\n0;950\n1;7.400\n",
        "timestamp,x\n1700000000000,1\n",
        "time,x\n0,\"1,234.5\"\n",
        "time,x,y,note\n0,1,1,\"\n1,99,n/a,\"\n2,1,1,ok\n",
        "count\n999\n\"1,500\"\n",
        "e,time,x\nOK,0,1\n# OK,1,50\nOK,2,1\n",
        "time [hh:mm],x\n12:30.5,1\n",
        "time,x\n0,1\n1,1:2.5\n",
    ];
    let scratch = Scratch::new();
    assert_snapshot!(logs.map(|log| scratch.write("log.csv", log).refusal("logs log.csv")).concat());
}

#[test]
fn no_way_of_writing_a_sample_hides_it_from_a_requirement() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement r: e != \"Störung\" AND x < 10");
    for log in [
        "time, e, x\n0, \"OK\", 1\n1, \"Störung\", 1\n",
        "time,e,x\n0,OK,1\n1,Störung\u{a0},1\n",
        "e,x,y\nStörung,,\nOK,1,2\nOK,1,2\n",
        "time,x,e\n0,50,Unit: 3 starts\n1,1,OK\n",
        "time,e,x\n0,OK,1\n1,NaN,1\n2,OK,1\n",
        "e,time,x\nOK,0,1\n\"# 1 failed\",1,50\nOK,2,1\n",
        "time,e,x\n0,2D,1\n1,1.2.3,1\n2,1st,50\n",
        &format!("time,e,x\n{}1,Störung,1\n", "0,,1\n".repeat(300_000)),
        "time,e,x\n0,OK,1\n1,TRUE,1\n2,Störung,1\n",
    ] {
        assert_eq!(scratch.write("l.csv", log).apolom("check s.trio l.csv").code, 1, "{log}");
    }
    assert!(scratch.write("l.csv", b"e,x\nSt\xf6rung,1\n").refusal("check s.trio l.csv").contains("not UTF-8"));
    let said = scratch.write("l.csv", "e,x\nSTÖRUNG,1\n").apolom("check s.trio l.csv").err;
    assert!(said.contains("differ only in letter case"), "{said}");
    scratch.write("s.trio", "requirement r: v < 10").write("l.csv", "v_0,v_1,v_2\n50,1,2\n");
    assert!(scratch.refusal("check s.trio l.csv").contains("count from 0"));
}

#[test]
fn odd_headings_are_no_samples() {
    let scratch = Scratch::new();
    for (log, name) in [("x\n1,5\n2,25\n", "x"), (",0,1\n0,1.5,7\n1,2.25,8\n", "0"), ("time,0\n0,1.5\n1,2.25\n", "0")] {
        assert_eq!(samples(&scratch.write("log.csv", log).path("log.csv"), name).1, [1.5, 2.25], "{log}");
    }
}

#[test]
fn a_choice_between_columns_of_time_is_pointed_out() {
    let scratch = Scratch::new();
    scratch.write("s.trio", "requirement r: x > 0").write("l.csv", "timestamp,time,x\n2024-05-31 12:00:00,0,1\n");
    scratch.apolom("logs l.csv").exits(0);
    assert!(
        scratch.apolom("check s.trio l.csv").exits(0).err.contains("`time` is taken for the time, and not `timestamp`")
    );
    assert_eq!(scratch.apolom("check s.trio l.csv --time timestamp").exits(0).err, "");
}

#[test]
fn an_export_to_mat_changes_no_meaning() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "time,a.b,a_b\n0,1,2\n1,1,2\n").apolom("logs log.csv -o out.mat").exits(0);
    assert_eq!(samples(&scratch.path("out.mat"), "a_b").1, [2.0, 2.0]);
    assert!(scratch.write("log.csv", "x\n1\n2\n").refusal("logs log.csv -o out.mat").contains("has no time"));
}

#[test]
fn exported_text_cannot_run_in_a_spreadsheet() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "time,=cmd\n0,@x\n").apolom("logs log.csv -o out.csv").exits(0);
    assert_eq!(scratch.text("out.csv"), "time,'=cmd\n0.0,'@x\n");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn labels_that_begin_alike_are_told_apart(
        labels in prop::collection::vec("x{1,40}y?", 1..30),
        picks in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..300),
        line_end in "\r?\n",
    ) {
        let row = |(at, [a, b]): (usize, &[prop::sample::Index; 2])| format!("{at}.0,{},{}\n", a.get(&labels), b.get(&labels));
        let log = format!("time,a,b\n{}", picks.iter().enumerate().map(row).collect::<String>());
        let scratch = Scratch::new();
        scratch.write("log.csv", log.replace('\n', &line_end)).apolom("logs log.csv -o out.csv").exits(0);
        prop_assert_eq!(scratch.text("out.csv"), log);
    }
}

#[test]
fn a_heading_with_no_name_is_refused() {
    assert!(Scratch::new().write("l.csv", "#\n1\n2\n").refusal("logs l.csv --separator blank").contains("no table"));
}
