//! What one cell means.

use super::dates::{self, Moment};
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
    Date(Moment),
    Text,
}

impl Cell {
    /// Whether the cell is a number, a duration or a date.
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Empty | Self::Text)
    }
}

/// The length of a unit of time in seconds. `None` for any other word.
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
    let value = fast_float2::parse(plain).ok()?;
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    Some(if text.contains(',') { Cell::CommaNumber(value) } else { Cell::Number(value) })
}

fn number_with_any_mark(text: &str) -> Option<f64> {
    match number(text.trim())? {
        Cell::Number(value) | Cell::CommaNumber(value) => Some(value),
        _ => None,
    }
}

/// The seconds in `hh:mm:ss`, `dd:hh:mm:ss` or `mm:ss.0`, which `AM` or `PM` may follow. `12:30` could be hours and
/// minutes or minutes and seconds, so it is refused.
fn clock_seconds(text: &str) -> Option<f64> {
    const HALF_DAY: f64 = 43_200.0;
    if let Some((time, half @ ("AM" | "PM"))) = text.split_once(' ') {
        return Some(clock_seconds(time)? % HALF_DAY + if half == "PM" { HALF_DAY } else { 0.0 });
    }
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let digits = text.strip_prefix('-').unwrap_or(text);
    let seconds_first: Vec<_> = digits.rsplit(':').map(number_with_any_mark).collect::<Option<_>>()?;
    // The leftmost part has no limit, as in `100:00:00`. In the others, seconds must be below 61 (for a leap second),
    // minutes below 60 and hours below 24.
    let mut limited_parts = seconds_first[..seconds_first.len() - 1].iter().zip([61.0, 60.0, 24.0]);
    if limited_parts.any(|(part, limit)| !(0.0..limit).contains(part)) {
        return None;
    }
    let fewest_parts = if digits.contains(['.', ',']) { 2 } else { 3 };
    if !(fewest_parts..=4).contains(&seconds_first.len()) {
        return None;
    }
    let seconds: f64 = seconds_first.iter().zip([1.0, 60.0, 3600.0, 86_400.0]).map(|(part, unit)| part * unit).sum();
    Some(sign * seconds)
}

/// The seconds in a duration as pandas writes it: `1 days 00:00:00.1`.
fn days_and_clock_seconds(text: &str) -> Option<f64> {
    let (days, time) = text.split_once(" days ")?;
    Some(number_with_any_mark(days)? * 86_400.0 + clock_seconds(time)?)
}

/// The seconds in a duration such as `300ms`.
fn seconds_with_unit(text: &str) -> Option<f64> {
    let (value, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    // `2D` is more likely a label than two days, so these capitals are not taken for units.
    if matches!(unit, "D" | "H" | "S") {
        return None;
    }
    let seconds_per_unit = seconds_per(unit)?;
    Some(in_seconds(number_with_any_mark(value)?, seconds_per_unit))
}

/// `NaN`, `Inf`, or a truth value as spreadsheets in the commonest languages write it.
fn number_as_word(text: &str) -> Option<f64> {
    const TRUE: [&str; 5] = ["true", "wahr", "vrai", "verdadero", "vero"];
    const FALSE: [&str; 4] = ["false", "falsch", "faux", "falso"];
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if let Ok(value) = fast_float2::parse(text) {
        Some(value)
    } else if is_among(&TRUE) {
        Some(1.0)
    } else if is_among(&FALSE) {
        Some(0.0)
    } else {
        None
    }
}

pub fn parse(text: &str) -> Cell {
    let text = text.trim();
    if text.is_empty() {
        return Cell::Empty;
    }
    if text.starts_with(char::is_alphabetic) {
        return number_as_word(text).map_or(Cell::Text, Cell::Number);
    }
    if let Some(number) = number(text) {
        return number;
    }
    let duration = seconds_with_unit(text).or_else(|| clock_seconds(text)).or_else(|| days_and_clock_seconds(text));
    if let Some(seconds) = duration {
        return Cell::Seconds(seconds);
    }
    dates::parse(text).map_or(Cell::Text, Cell::Date)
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

/// Whether a cell suggests a column of numbers, and not of labels. Dates and `1:12.5` do not: they count as numbers
/// only in a time column.
pub fn looks_numeric(text: &str) -> bool {
    !may_be_ratio(text)
        && (!matches!(parse(text), Cell::Empty | Cell::Text | Cell::Date(..)) || is_formatted_number(text))
}

/// Whether the text is a number as a spreadsheet displays it, such as `1,234.5`, `50%` or `12 V`. It is false for
/// labels such as `2D` and `1.2.3`.
fn is_formatted_number(text: &str) -> bool {
    let unitless = match text.rsplit_once(' ') {
        Some((number, unit)) if unit.chars().count() <= 4 => number,
        _ => text,
    };
    let groups: Vec<_> =
        unitless.trim_matches(['-', '+', '%']).split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
    let inner_groups = groups.get(1..groups.len() - 1).unwrap_or_default();
    groups.iter().all(|group| !group.is_empty() && is_digits(group))
        && inner_groups.iter().all(|group| group.len() == 3)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the mark in a number such as `1,234` or `1.234` could as well group thousands.
pub fn may_group_thousands(text: &str, mark: char) -> bool {
    let unsigned = text.trim().trim_start_matches(['-', '+']);
    let Some((before, after)) = unsigned.split_once(mark) else { return false };
    (1..=3).contains(&before.len())
        && !before.starts_with('0')
        && after.len() == 3
        && is_digits(before)
        && is_digits(after)
}

#[cfg(test)]
mod tests {
    use super::{Cell::*, Moment, parse};

    #[test]
    fn cells_as_people_and_tools_write_them() {
        let date = |day, seconds| Date(Moment { day, seconds });
        let cases = [
            (" 1.5e3", Number(1500.0)),
            ("1D+01", Number(10.0)),
            ("−2,5", CommaNumber(-2.5)),
            ("TRUE", Number(1.0)),
            ("-Inf", Number(f64::NEG_INFINITY)),
            ("0.1 sec", Seconds(0.1)),
            ("300ms", Seconds(0.3)),
            ("01:00:01.5", Seconds(3601.5)),
            ("1970-01-02T00:00:01Z", date(1, 1.0)),
            ("01-Mar-2024 00:01:00", date(19_783, 60.0)),
            ("1970-01-02 01:00:00+01:00", date(1, 0.0)),
            ("1970-01-02T00:00:00-0130", date(1, 5400.0)),
            ("02.01.1970 12:00:01 AM", date(1, 1.0)),
            ("12:00:01 PM", Seconds(43_201.0)),
            ("1 days 00:00:00.5", Seconds(86_400.5)),
            ("01:00.5", Seconds(60.5)),
            ("01/02/2024 00:00:00", Text),
            ("1,234.5", Text),
            ("12:30", Text),
            ("00:61:00", Text),
            ("100:00:00", Seconds(360_000.0)),
            ("1970/01/02 00:00:01", date(1, 1.0)),
            ("1970-01-02 00:01", date(1, 60.0)),
            ("2023-02-29 00:00:00", Text),
            ("2024-13-01 00:00:00", Text),
            ("2024-01-01 24:00:01", Text),
            ("01-02-03 00:00:00", Text),
            (&format!("1{}", " AM".repeat(100_000)), Text),
            ("#DIV/0!", Text),
        ];
        for (text, cell) in cases {
            assert_eq!(parse(text), cell, "{text}");
        }
    }
}
