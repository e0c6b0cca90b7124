//! What a column's name says of it.

use super::cell::seconds_per;

/// Likeliest first. The last ones may also be a temperature, a count or a speed.
const TIME_NAMES: [&str; 14] = [
    "simtime",
    "simulationtime",
    "time",
    "tout",
    "rttout",
    "zeit",
    "tiempo",
    "tijd",
    "timestamp",
    "t",
    "temps",
    "seconds",
    "times",
    "tempo",
];
const DATE_NAMES: [&str; 4] = ["date", "day", "datum", "fecha"];

/// `speed [m/s]` is `speed` in `m/s`, but `v(1)` is an element.
pub fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = heading
        .strip_suffix([']', ')'])
        .and_then(|rest| rest.rfind(['[', '(']).map(|open| (&rest[..open], &rest[open + 1..])));
    match bracketed {
        Some((name, unit)) if !name.is_empty() && !unit.bytes().all(|byte| b"0123456789, ".contains(&byte)) => {
            let is_call = !name.ends_with([' ', '_']) && heading.ends_with(')') && !is_time_name(name);
            if is_call { (heading, None) } else { (name.trim_end_matches([' ', '_']), Some(unit)) }
        }
        _ => match heading.rsplit_once(['_', ' ', '/']) {
            Some((name, unit)) if is_time_name(name) && seconds_per(unit).is_some() => (name.trim_end(), Some(unit)),
            _ => (heading, None),
        },
    }
}

pub fn is_date_name(name: &str) -> bool {
    DATE_NAMES.contains(&name.to_lowercase().as_str())
}

/// The lower, the likelier it names the time.
pub fn rank_as_time(name: &str) -> Option<usize> {
    let plain = name.to_lowercase().replace([' ', '_'], "");
    TIME_NAMES.iter().position(|own| *own == plain)
}

pub fn is_time_name(name: &str) -> bool {
    rank_as_time(name).is_some()
}
