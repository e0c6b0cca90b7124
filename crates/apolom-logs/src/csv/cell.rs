//! What one cell means.

use super::dates;
use crate::stamps::in_seconds;

/// How R writes that there is no value.
pub const NOT_AVAILABLE: &str = "NA";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Empty,
    Number(f64),
    /// A number written with a decimal comma.
    CommaNumber(f64),
    /// A duration with its unit, in seconds.
    Seconds(f64),
    /// A date and time, as whole days since 1970 and seconds into the day.
    Date(i64, f64),
    Text,
}

impl Cell {
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Empty | Self::Text)
    }
}

pub fn seconds_per(unit: &str) -> Option<f64> {
    Some(match unit.trim().to_lowercase().as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" | "sek" => 1.0,
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 1e-3,
        "us" | "µs" | "μs" | "usec" | "micros" | "microsecond" | "microseconds" => 1e-6,
        "ns" | "nanos" | "nanosecond" | "nanoseconds" => 1e-9,
        "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => 86_400.0,
        _ => return None,
    })
}

fn number(text: &str) -> Option<Cell> {
    if let Ok(value) = fast_float2::parse(text) {
        return Some(Cell::Number(value));
    }
    // Word processors write a long minus, and Fortran writes `1D+00`.
    let plain = text.replace('\u{2212}', "-").replace(['D', 'd'], "e").replacen(',', ".", 1);
    let value = fast_float2::parse(plain).ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()))?;
    Some(if text.contains(',') { Cell::CommaNumber(value) } else { Cell::Number(value) })
}

fn plain_number(text: &str) -> Option<f64> {
    match number(text.trim())? {
        Cell::Number(value) | Cell::CommaNumber(value) => Some(value),
        _ => None,
    }
}

/// `hh:mm:ss`, `dd:hh:mm:ss`, `mm:ss.0`, or with `AM` or `PM`. Two whole parts could be hours or minutes, so they are no time.
fn clock(text: &str) -> Option<f64> {
    const HALF_DAY: f64 = 43_200.0;
    if let Some((time, half @ ("AM" | "PM"))) = text.split_once(' ') {
        return Some(clock(time)? % HALF_DAY + if half == "PM" { HALF_DAY } else { 0.0 });
    }
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let parts: Vec<_> = digits.rsplit(':').map(plain_number).collect::<Option<_>>()?;
    // Only the first part may overflow into the next larger unit. A minute may have a leap second.
    let mut inner = parts[..parts.len() - 1].iter().zip([61.0, 60.0, 24.0]);
    if inner.any(|(part, most)| !(0.0..most).contains(part)) {
        return None;
    }
    (if digits.contains(['.', ',']) { 2..=4 } else { 3..=4 })
        .contains(&parts.len())
        .then(|| sign * parts.iter().zip([1.0, 60.0, 3600.0, 86_400.0]).map(|(part, unit)| part * unit).sum::<f64>())
}

/// As pandas writes a duration: `1 days 00:00:00.1`.
fn days_and_clock(text: &str) -> Option<f64> {
    let (days, time) = text.split_once(" days ")?;
    Some(plain_number(days)? * 86_400.0 + clock(time)?)
}

pub fn parse(text: &str) -> Cell {
    let text = text.trim();
    let with_unit = || {
        let (value, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        // `2D` is a label, and no two days.
        let seconds = seconds_per(unit).filter(|_| !matches!(unit, "D" | "H" | "S"))?;
        Some(Cell::Seconds(in_seconds(plain_number(value)?, seconds)))
    };
    let truth = || {
        // As spreadsheets in the commonest languages write them.
        let is_among = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let values = [
            (["true", "wahr", "vrai", "verdadero", "vero"], 1.0),
            (["false", "falsch", "faux", "falso", "falso"], 0.0),
        ];
        values.into_iter().find(|(words, _)| is_among(*words)).map(|(_, value)| Cell::Number(value))
    };
    match text {
        "" => Cell::Empty,
        _ if text.starts_with(char::is_alphabetic) => {
            fast_float2::parse(text).ok().map(Cell::Number).or_else(truth).unwrap_or(Cell::Text)
        }
        _ => number(text)
            .or_else(with_unit)
            .or_else(|| clock(text).or_else(|| days_and_clock(text)).map(Cell::Seconds))
            .or_else(|| dates::parse(text))
            .unwrap_or(Cell::Text),
    }
}

/// The elements of a cell such as `1 2 3`, which is how FMI 3 writes an array.
pub fn elements(text: &str) -> Option<Vec<f64>> {
    text.split_whitespace().map(|element| fast_float2::parse(element).ok()).collect()
}

/// Whether the blanks in a cell such as `1 234 567` could as well group thousands.
pub fn may_group_by_blanks(text: &str) -> bool {
    let whole = text.split('.').next().unwrap_or(text).trim_start_matches('-');
    let mut groups = whole.split(' ');
    whole.contains(' ') && groups.next().is_some_and(|first| first.len() <= 3) && groups.all(|group| group.len() == 3)
}

/// `1:12.5` is a time in a column of times, and may be a ratio in any other.
pub fn may_be_ratio(text: &str) -> bool {
    text.matches(':').count() == 1
}

/// A date is a number only as the time.
pub fn looks_numeric(text: &str) -> bool {
    !may_be_ratio(text)
        && (!matches!(parse(text), Cell::Empty | Cell::Text | Cell::Date(..)) || is_formatted_number(text))
}

/// A number as a sheet shows it, such as `1,234.5`, `50%` or `12 V`. Labels such as `2D` and `1.2.3` are none.
fn is_formatted_number(text: &str) -> bool {
    let unitless = text.rsplit_once(' ').filter(|(_, unit)| unit.chars().count() <= 4).map_or(text, |own| own.0);
    let groups: Vec<_> =
        unitless.trim_matches(['-', '+', '%']).split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
    groups.iter().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()))
        && groups.iter().skip(1).rev().skip(1).all(|inner| inner.len() == 3)
}

/// Whether the mark in a number such as `1,234` or `1.234` could as well group thousands.
pub fn may_group_thousands(text: &str, mark: char) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim().trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && is_digits(before)
            && is_digits(after)
    })
}

#[cfg(test)]
mod tests {
    use super::{Cell::*, parse};

    #[test]
    fn cells_as_people_and_tools_write_them() {
        let cases = [
            (" 1.5e3", Number(1500.0)),
            ("1D+01", Number(10.0)),
            ("−2,5", CommaNumber(-2.5)),
            ("TRUE", Number(1.0)),
            ("-Inf", Number(f64::NEG_INFINITY)),
            ("0.1 sec", Seconds(0.1)),
            ("300ms", Seconds(0.3)),
            ("01:00:01.5", Seconds(3601.5)),
            ("1970-01-02T00:00:01Z", Date(1, 1.0)),
            ("01-Mar-2024 00:01:00", Date(19_783, 60.0)),
            ("1970-01-02 01:00:00+01:00", Date(1, 0.0)),
            ("1970-01-02T00:00:00-0130", Date(1, 5400.0)),
            ("02.01.1970 12:00:01 AM", Date(1, 1.0)),
            ("12:00:01 PM", Seconds(43_201.0)),
            ("1 days 00:00:00.5", Seconds(86_400.5)),
            ("01:00.5", Seconds(60.5)),
            ("01/02/2024 00:00:00", Text),
            ("1,234.5", Text),
            ("12:30", Text),
            ("00:61:00", Text),
            ("100:00:00", Seconds(360_000.0)),
            ("1970/01/02 00:00:01", Date(1, 1.0)),
            ("1970-01-02 00:01", Date(1, 60.0)),
            ("2023-02-29 00:00:00", Text),
            ("2024-13-01 00:00:00", Text),
            ("2024-01-01 24:00:01", Text),
            ("01-02-03 00:00:00", Text),
            (&format!("1{}", " AM".repeat(100_000)), Text),
            ("#DIV/0!", Text),
        ];
        cases.into_iter().for_each(|(text, cell)| assert_eq!(parse(text), cell, "{text}"));
    }
}
