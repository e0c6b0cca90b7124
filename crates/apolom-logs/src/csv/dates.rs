//! Cells that hold a date and a time of day.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use super::cell::Cell;

/// With slashes and the year last, the order differs by country, so that needs a format from the user.
const DAYS: [&str; 4] = ["%Y-%m-%d", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%Y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%I:%M:%S%.f %p", "%H:%M", "%I:%M %p"];

fn cell(day: NaiveDate, time: NaiveTime, zone_seconds: i32) -> Cell {
    let whole = f64::from(time.num_seconds_from_midnight()) - f64::from(zone_seconds);
    Cell::Date(day.to_epoch_days().into(), whole + f64::from(time.nanosecond()) / 1e9)
}

/// In UTC, if a zone such as `+01:00` follows.
pub fn parse(text: &str) -> Option<Cell> {
    let (day, rest) = text.trim_end_matches('Z').split_once([' ', 'T'])?;
    // With two digits for the year, any part could be it.
    let has_whole_year = |day: &NaiveDate| day.year() >= 1000;
    let day = DAYS.iter().find_map(|format| NaiveDate::parse_from_str(day, format).ok().filter(has_whole_year))?;
    let (time, zone) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let time = time.trim().replace(',', ".");
    let time = TIMES.iter().find_map(|format| NaiveTime::parse_from_str(&time, format).ok())?;
    let zone_seconds = if zone.is_empty() { 0 } else { zone.parse::<FixedOffset>().ok()?.local_minus_utc() };
    Some(cell(day, time, zone_seconds))
}

/// `format` is in the notation of strftime.
pub fn parse_as(text: &str, format: &str) -> Option<Cell> {
    let zoned = DateTime::parse_from_str(text, format).map(|zoned| zoned.naive_utc());
    let moment = zoned
        .or_else(|_| NaiveDateTime::parse_from_str(text, format))
        .or_else(|_| NaiveDate::parse_from_str(text, format).map(NaiveDateTime::from))
        .or_else(|_| NaiveTime::parse_from_str(text, format).map(|time| NaiveDate::default().and_time(time)));
    moment.ok().map(|moment| cell(moment.date(), moment.time(), 0))
}
