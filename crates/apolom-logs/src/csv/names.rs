//! What a column's name says of it.

use super::cell::seconds_per;

/// Likeliest first. The last ones may also be a temperature, a count or a speed.
const TIME_NAMES: [&str; 15] = [
    "simtime",
    "simulationtime",
    "time",
    "tout",
    "rttout",
    "zeit",
    "tiempo",
    "tijd",
    "timestamp",
    "timestamps",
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
        _ => match unit_at_end(heading) {
            Some((name, unit)) if is_time_name(name) => (name, Some(unit)),
            _ => (heading, None),
        },
    }
}

/// A unit of time that ends a name, as in `time_ms`, `Time / ms` or `TimeUS`, and what comes before it.
pub fn unit_at_end(heading: &str) -> Option<(&str, &str)> {
    const JOINTS: [char; 3] = ['_', ' ', '/'];
    let joined = || {
        let (name, unit) = heading.split_at_checked(heading.len().checked_sub(2)?)?;
        let starts_word = name.ends_with(char::is_lowercase) && unit.starts_with(['M', 'U', 'N']);
        (starts_word || name.len() > 1 && is_time_name(name) && !is_time_name(heading)).then_some((name, unit))
    };
    let has_unit = |(_, unit): &(&str, &str)| seconds_per(unit).is_some();
    let (name, unit) = heading.rsplit_once(JOINTS).filter(has_unit).or_else(|| joined().filter(has_unit))?;
    Some((name.trim_end_matches(JOINTS), unit))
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
