//! The results and the rules that Nardi's thesis prints.

use crate::support::Scratch;
use crate::support::judged::{judge, ranges, waveform};

#[test]
fn close_intervals() {
    for (tail, delay, assumption, violations, spurious) in [
        ("0 1 0", 5, "successive", "", "24"),
        ("0 1 0", 5, "overlapping", "", "17, 22, 24"),
        ("0 1 1", 3, "successive", "0", "4-8, 17, 22, 24-25"),
        ("0 1 1", 4, "successive", "", "24-25"),
        ("0 1 1", 4, "overlapping", "", "17, 22, 24-25"),
    ] {
        let rule = format!("Starts(a == 1) AND h = NowOn(a == 1) > 0 -> Exists(Lasts(b == 1, h - 1), 0, {delay})");
        let spec = format!("requirement control {{ main: {rule} assume: {assumption} spurious: report }}");
        let result = judge(&spec, &format!("a: 1*7 0*2 1*8 0 1*4 0*4; b: 0*4 1*19 {tail}"), "");
        assert_eq!([ranges(&result["violations"]), ranges(&result["spurious"])], [violations, spurious]);
    }
}

#[test]
fn successive_triggers_cannot_share_a_response() {
    let verdict = |clauses: &str, b: &str| {
        judge(
            &format!("requirement r {{ main: a -> Exists(b, 0, 2s) {clauses} }}"),
            &format!("a: 1 1 0 0 0; b: {b}"),
            "",
        )
    };
    assert_eq!(verdict("", "0 1 0 0 0")["verdict"], "pass");
    assert_eq!(ranges(&verdict("assume: successive", "0 1 0 0 0")["violations"]), "1");
    assert_eq!(verdict("spurious: fail", "0 1 0 0 1")["violations"][0]["kind"], "spurious");
}

#[test]
fn the_four_kinds_of_failure() {
    let result = judge(
        "requirement r { main: m constraint: c safeguard: s }",
        "m: 1 0 0 1 1 1; c: 1 0 1 0 0 1; s: 1 1 0 1 0 0",
        "",
    );
    let kinds: Vec<_> =
        result["violations"].as_array().unwrap().iter().map(|violation| violation["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["non_critical", "critical", "constraint", "constraint_critical"]);
    assert_eq!(ranges(&result["violations"]), "1, 2, 3, 4");
}

#[test]
fn each_printed_rule_passes_and_fails_where_it_should() {
    let place = |lon: &str, lat: &str| {
        format!("geocoord(longitude, latitude, altitude; {lon}, {lat}, 100, 0.0001, 0.0001, 10)")
    };
    let (w1, w2, w3) = (place("-122.37", "37.63"), place("-122.3690", "37.64"), place("-122.3680", "37.6300"));
    let example = "Starts(greaterthan(temp; 5)) AND interval = NowOn(greaterthan(temp; 5)) > 1 -> Lasts(on(red), interval - 1) \
        AND Exists(Lasts(on(safety), interval - 1), 0, 2) AND UntilW(on(yellow), instant() + interval, off(alarm))";
    // Each trace passes with the first value in place of `#`, and fails with the second.
    let rules = [
        ("in(a) -> Dist(out(b), 300)", "a: 1 0*300; b: 0*300 #", "1", "0"),
        (example, "temp: 9 9 0*4; red: 1 1 0*4; safety: 0 1 1 0*3; yellow: 0 0 1 # 1 0; alarm: 1*5 0", "1", "0"),
        (
            "Starts(Greater(a; 10)) AND howlong = NowOn(Greater(a; 10)) > 0 -> Exists(Lasts(Descendant(b), howlong - 1), 0, 5)",
            "a: 11 11 0*7; b: 5 4 #*7",
            "3",
            "4",
        ),
        ("Dist(lessequalsthan(roll; 40), 0) AND Dist(greaterequalsthan(roll; -40), 0)", "roll: 40 #", "-40", "-41"),
        ("Dist(lessequalsthan(attack; 20), 0)", "attack: #", "20", "21"),
        ("Dist(greaterthan(airspeed; 17.50), 0)", "airspeed: #", "18", "17.5"),
        (
            "Dist(greaterequalsthan(verticalacc; -10), 0) AND Dist(lessequalsthan(verticalacc; 10), 0)",
            "verticalacc: #",
            "10",
            "11",
        ),
        (
            &format!("Starts({w1}) -> Exists(Dist({w2}, 0), 0, 2500)"),
            "longitude: -122.37 -122.369*2500; latitude: 37.63 0*2499 #; altitude: 100*2501",
            "37.64",
            "0",
        ),
        (
            &format!("Clock(longitude) == 0 -> ExistsQ(Starts({w3}), 0, 30000) == 2"),
            "longitude: -122.368*3; latitude: 37.63 # 37.63; altitude: 100*3",
            "0",
            "37.63",
        ),
        ("Dist(compares(roll, roll_controller), 0)", "roll: 1; roll_controller: #", "1", "1.01"),
        ("[Current(a) >= Current(b) - 1 AND Current(a) <= Current(b) + 1]", "a: 1; b: #", "2", "3"),
        ("Dist(greaterequalthan(d;-1),0) AND Dist(lessequalthan(d;1),0)", "d: #", "1", "1.05"),
        ("NowOn(lessthan(d; -1)) < 250 AND NowOn(greaterthan(d; 1)) < 250", "d: 2*249 #", "0", "2"),
        (
            "Dist(greaterthan(Y;-100),0) -> Lasting(greaterthan(Y;-100),1000,1500) AND Lasting(greaterthan(Y;-100),-1500,-1000)",
            "Y: 0*3100 #",
            "0",
            "-200",
        ),
        (
            "Starts(equals(speedcheck,1)) AND h=nowOn(equals(speedcheck,1))-> NOT Exists(Lasts(diffG(speed,dSpeed;1),14),0,h-16)",
            "speedcheck: 1*20; speed: 0 5*14 # 0*4; dSpeed: 0*20",
            "0",
            "5",
        ),
    ];
    let behaviors = "behavior Greater(sequence; value) = sequence > value\n\
        behavior Descendant(sequence) = NOT AtEnd(sequence) AND Current(sequence) > Next(sequence, 1)\n";
    for (rule, trace, good, bad) in rules {
        let verdicts = [good, bad].map(|value| {
            judge(&format!("{behaviors}requirement r: {rule}"), &trace.replace('#', value), "")["verdict"].clone()
        });
        assert_eq!(verdicts, ["pass", "fail"], "{rule}");
    }
}

#[test]
fn model_verification_behaviors_follow_their_blocks() {
    for (rule, expected) in [
        ("betweenC(u; 1, 3)", "01110"),
        ("betweenS(u, 3, 1)", "00100"),
        ("gapC(u; 1, 3)", "11011"),
        ("gapS(u, 1, 3)", "10001"),
        ("lessthanC(u; 2)", "00111"),
        ("greaterthanS(u, 2)", "11000"),
        ("gradient(u * u, 4)", "?1100"),
        ("resolution(u; 2)", "10101"),
        ("ascendant(u)", "11110"),
    ] {
        assert_eq!(waveform(rule, "u: 0 1 2 3 4", ""), expected, "{rule}");
    }
}

#[test]
fn the_synthetic_flight_breaks_two_requirements() {
    let report = Scratch::with_example("uav").apolom("check spec.trio flight.mat --format json").exits(1).json();
    let requirements = report["requirements"].as_array().unwrap();
    let others: Vec<_> =
        requirements.iter().filter(|result| result["verdict"] != "pass").map(|result| &result["id"]).collect();
    assert_eq!((requirements.len(), others), (21, vec![&"consistency.R3_2".into(), &"consistency.R3_6".into()]));
}
