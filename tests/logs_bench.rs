//! MDF, ULog and timetables, from the tools of others, and the renaming of a log's signals.

use std::path::Path;

use apolom::commands::read::{self, LoadedSignal};
use apolom::context::Cancellation;
use apolom::run_logs::Sources;

use crate::support::{Scratch, shared, table};

fn load(file: &Path, accepts_unfinished: bool) -> apolom_diag::Result<Vec<LoadedSignal>> {
    let sources = Sources { paths: vec![file.into()], ..Sources::default() };
    let request = read::Request { sources, signals: Vec::new(), accepts_unfinished };
    Ok(read::run(&request, &Cancellation::default())?.report)
}

fn is_close(found: f64, expected: &str, scale: f64) -> bool {
    (found - expected.parse::<f64>().unwrap()).abs() <= 1e-12 * scale.max(1.0)
}

#[test]
fn every_published_signal_reads_as_its_own_tool_reads_it() {
    let Some(folder) = shared("corpus/bench-logs") else { return };
    let mut rows = table(&folder.join("EXPECTED.tsv"));
    rows.retain(|row| !row["path"].starts_with("parquet"));
    assert_eq!(rows.len(), 89);
    for row in rows {
        let name = &row["signal"];
        let group = &row["group"];
        let variable = match row["path"].split('/').next().unwrap() {
            "mdf" => format!("group{group}.{name}{}", if row["note"].starts_with("to text") { ".raw" } else { "" }),
            "ulog" => name.replacen('.', &format!("_{group}."), 1),
            _ => name.clone(),
        };
        let signals = load(&folder.join(&row["path"]), true).unwrap();
        let found = signals.iter().find(|loaded| loaded.signal.variable == variable).expect(&variable);
        let time = found.time.as_ref().unwrap();
        let (finite, others): (Vec<f64>, Vec<f64>) =
            found.elements.iter().flatten().partition(|value| value.is_finite());
        let counts = [time.len(), found.elements.len(), others.len()].map(|count| count.to_string());
        assert_eq!(counts, ["samples", "width", "non_finite"].map(|key| row[key].clone()), "{row:?}");
        assert!(is_close(time[0], &row["first_time"], 1.0), "{row:?}");
        assert!(is_close(time[time.len() - 1], &row["last_time"], 1e3), "{row:?}");
        assert!(is_close(finite.iter().sum(), &row["sum"], finite.iter().map(|value| value.abs()).sum()), "{row:?}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_never_a_shorter_run() {
    let (Some(folder), scratch) = (shared("corpus/bench-logs"), Scratch::new()) else { return };
    let samples = |signals: Vec<LoadedSignal>| signals.iter().map(|loaded| loaded.elements[0].len()).sum::<usize>();
    let mut refusals = 0;
    for file in ["mdf", "ulog"].iter().flat_map(|kind| folder.join(kind).read_dir().unwrap()) {
        let file = file.unwrap().path();
        let bytes = std::fs::read(&file).unwrap();
        let whole = samples(load(&file, true).unwrap());
        for part in 1..12 {
            let name = format!("cut.{}", file.extension().unwrap().display());
            scratch.write(&name, &bytes[..bytes.len() * part / 12]);
            match load(&scratch.path(&name), false) {
                // Only what holds no samples was lost.
                Ok(signals) => assert_eq!(samples(signals), whole, "{} at {part}/12", file.display()),
                Err(error) => {
                    assert!(error.to_string().contains("unfinished"), "{} at {part}/12: {error}", file.display());
                    refusals += 1;
                }
            }
        }
    }
    assert!(refusals > 200, "{refusals}");
}

fn check(file: &str, rule: &str) -> Option<crate::support::Run> {
    let log = shared("corpus/bench-logs")?.join(file);
    let scratch = Scratch::new();
    Some(scratch.write("s.trio", format!("requirement r: {rule}")).apolom_with(&["check", "s.trio", log.to_str()?]))
}

#[test]
fn rules_are_judged_on_labels_vectors_and_several_clocks() {
    for (file, rule, code) in [
        ("mdf/vector_canape.mf4", "abs(channel1) < 200 AND PWMFiltered >= 0", 0),
        ("mdf/vector_value_to_text.mf4", "`Data channel.raw` == 1 -> `Data channel` == \"first gear\"", 0),
        // A label among numbers is no number, and must not pass for one.
        ("mdf/vector_status_or_number.mf4", "`Data channel` < 1e9", 1),
        ("ulog/sitl_flight.ulg", "abs(norm(vehicle_attitude.q) - 1) < 1e-3", 0),
        ("ulog/sitl_flight.ulg", "vehicle_land_detected.landed -> vehicle_local_position.z > -0.5", 0),
        ("ulog/sitl_flight.ulg", "vehicle_local_position.z > -0.5", 1),
        ("timetable/tables_v73.mat", "AtStart() -> Exists(timetable_multi_col.data2[2] == 6, 20s, 20s)", 0),
    ] {
        let Some(run) = check(file, rule) else { return };
        run.exits(code);
    }
}

#[test]
fn what_cannot_be_judged_is_refused_with_its_cause() {
    for (file, rule, words) in [
        ("mdf/canedge_finalised.mf4", "speed < 100", "DBC"),
        ("mdf/canedge_unfinalised.mf4", "CAN_DataFrame.DLC <= 8", "never closed"),
        ("ulog/cube_orange_flight.ulg", "sensor_accel.x < 9", "`sensor_accel_0.x`, `sensor_accel_1.x`"),
        ("ulog/cube_orange_flight.ulg", "mission.count == 0", "a stamp of 1194.367328 s"),
        ("timetable/tables_v7.mat", "timetable_from_starttime_calendarDuration.data1 > 0", "calendar"),
        ("timetable/tables_v7.mat", "Pressure == timetable_from_starttime_datetime.data1", "dates begin"),
        ("parquet/cycler_brotli.parquet", "T1 < 30", "through Python"),
    ] {
        let Some(run) = check(file, rule) else { return };
        let message = run.exits(2).err;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn tables_whose_dates_begin_apart_are_not_merged() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "time,ask\n2024-05-31 10:00:00,1\n2024-05-31 10:00:05,0\n");
    scratch.write("b.csv", "time,answer\n2024-05-31 11:00:00,1\n2024-05-31 11:00:05,0\n");
    scratch.write("s.trio", "requirement r: ask -> Exists(answer, 0, 1s)");
    assert!(scratch.refusal("check s.trio a.csv b.csv").contains("begin 3600 s apart"));
    scratch.replace("b.csv", " 11:", " 10:").apolom("check s.trio a.csv b.csv").exits(0);
}

#[test]
fn a_project_renames_and_scales_the_signals_of_a_log() {
    let scratch = Scratch::new();
    scratch.write(
        "bench.csv",
        "time,VehSpd,speed,T_in,Gear,v_1,v_2\n0,36,500,300,N,1,2\n1,,500,301,D,1,2\n2,72,500,302,D,1,2\n",
    );
    let spec = "requirement r: speed <= 20 AND T_in < 29 AND (Clock() > 0s -> gear == \"D\") AND w[2] == -2
        measure top: MaxOver(speed, -inf, 0)";
    let project = "specs = 's.trio'
        [signals]
        speed = { from = 'VehSpd', scale = 0.25, offset = 2 }
        T_in = { offset = -273.15 }
        gear = 'wrong'
        unused = 'absent'
        [[case]]
        name = 'bench'
        logs = 'bench.csv'
        signals = { gear = 'Gear', w = { from = 'v', scale = -1 } }";
    let report =
        scratch.write("s.trio", spec).write("apolom.toml", project).apolom("run --format json").exits(0).json();
    assert_eq!(report["cases"][0]["check"]["measures"][0]["value"], 20.0);
    scratch.replace("apolom.toml", "offset = 2", "offset = 2.5").apolom("run").exits(1);

    // The log's own `speed` must not stand in.
    let typo = scratch.replace("apolom.toml", "'VehSpd'", "'VehSpeed'").apolom("run").exits(2).err;
    assert!(typo.contains("did you mean `VehSpd`") && typo.contains("`signals.speed`"), "{typo}");
    let of_text = scratch.replace("apolom.toml", "'VehSpeed'", "'Gear'").apolom("run").exits(2).err;
    assert!(of_text.contains("cannot be scaled"), "{of_text}");
    assert!(scratch.replace("apolom.toml", "scale = -1", "factor = -1").refusal("run").contains("`scale`"));
}
