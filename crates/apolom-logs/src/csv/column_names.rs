//! What a column's name says of it.

use super::cell::seconds_per;

/// Names of a time column, likeliest first. The last ones may also mean a temperature, a count or a speed.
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

/// Splits a heading into name and unit: `speed [m/s]` is `speed` in `m/s`. `v(1)` is an element, and has no unit.
pub fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let is_index = |text: &str| text.bytes().all(|byte| b"0123456789, ".contains(&byte));
    if let Some((name, unit)) = split_last_brackets(heading)
        && !name.is_empty()
        && !is_index(unit)
    {
        // `der(x)` is one name, while `speed (m/s)` and `time(s)` have a unit.
        let is_set_apart = name.ends_with([' ', '_']);
        if heading.ends_with(')') && !is_set_apart && !is_time_name(name) {
            return (heading, None);
        }
        return (name.trim_end_matches([' ', '_']), Some(unit));
    }
    match unit_at_end(heading) {
        Some((name, unit)) if is_time_name(name) => (name, Some(unit)),
        _ => (heading, None),
    }
}

/// What comes before the brackets that end a heading, and what is in them.
fn split_last_brackets(heading: &str) -> Option<(&str, &str)> {
    heading.strip_suffix([']', ')'])?.rsplit_once(['[', '('])
}

/// Splits a heading such as `time_ms`, `Time / ms` or `TimeUS` into its name and its unit of time.
pub fn unit_at_end(heading: &str) -> Option<(&str, &str)> {
    const JOINTS: [char; 3] = ['_', ' ', '/'];
    let has_unit = |(_, unit): &(&str, &str)| seconds_per(unit).is_some();
    let after_joint = heading.rsplit_once(JOINTS).filter(has_unit);
    let (name, unit) = after_joint.or_else(|| split_last_two_letters(heading).filter(has_unit))?;
    Some((name.trim_end_matches(JOINTS), unit))
}

/// Splits off the last two letters if they may be a word of their own, as in `TimeUS` or `timems`.
fn split_last_two_letters(heading: &str) -> Option<(&str, &str)> {
    let (name, letters) = heading.split_at_checked(heading.len().checked_sub(2)?)?;
    let starts_word = name.ends_with(char::is_lowercase) && letters.starts_with(['M', 'U', 'N']);
    let follows_time_name = name.len() > 1 && is_time_name(name) && !is_time_name(heading);
    (starts_word || follows_time_name).then_some((name, letters))
}

pub fn is_date_name(name: &str) -> bool {
    DATE_NAMES.contains(&name.to_lowercase().as_str())
}

/// The name's place in `TIME_NAMES`: the lower, the likelier it means time. `None` if it is not there.
pub fn rank_as_time(name: &str) -> Option<usize> {
    let plain = name.to_lowercase().replace([' ', '_'], "");
    TIME_NAMES.iter().position(|time_name| *time_name == plain)
}

pub fn is_time_name(name: &str) -> bool {
    rank_as_time(name).is_some()
}
