//! Cells that hold a date and a time of day.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

/// `01/02/2024` is not among these: its order differs by country, so the user must give its format.
const DAY_FORMATS: [&str; 4] = ["%Y-%m-%d", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%Y"];
const TIME_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%I:%M:%S%.f %p", "%H:%M", "%I:%M %p"];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Moment {
    /// Whole days since 1970. They are kept apart so that the seconds lose no precision.
    pub day: i64,
    pub seconds: f64,
}

impl Moment {
    fn new(day: NaiveDate, time: NaiveTime, zone_seconds: i32) -> Self {
        let whole_seconds = f64::from(time.num_seconds_from_midnight()) - f64::from(zone_seconds);
        Self { day: day.to_epoch_days().into(), seconds: whole_seconds + f64::from(time.nanosecond()) / 1e9 }
    }

    pub fn seconds_since(self, start: Self) -> f64 {
        (self.day - start.day) as f64 * 86_400.0 + (self.seconds - start.seconds)
    }
}

/// Reads a date with a time of day. If a zone such as `+01:00` follows, the result is in UTC.
pub fn parse(text: &str) -> Option<Moment> {
    let (day, rest) = text.trim_end_matches('Z').split_once([' ', 'T'])?;
    // In `01-02-03` any part could be the year, so a year must have four digits.
    let has_whole_year = |day: &NaiveDate| day.year() >= 1000;
    let day =
        DAY_FORMATS.iter().find_map(|format| NaiveDate::parse_from_str(day, format).ok().filter(has_whole_year))?;
    let (time, zone) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let time = time.trim().replace(',', ".");
    let time = TIME_FORMATS.iter().find_map(|format| NaiveTime::parse_from_str(&time, format).ok())?;
    let zone_seconds = if zone.is_empty() { 0 } else { zone.parse::<FixedOffset>().ok()?.local_minus_utc() };
    Some(Moment::new(day, time, zone_seconds))
}

/// Reads the text by the user's `format`, which is in the notation of strftime.
pub fn parse_as(text: &str, format: &str) -> Option<Moment> {
    let in_utc = DateTime::parse_from_str(text, format)
        .map(|zoned| zoned.naive_utc())
        .or_else(|_| NaiveDateTime::parse_from_str(text, format))
        .or_else(|_| NaiveDate::parse_from_str(text, format).map(NaiveDateTime::from))
        .or_else(|_| NaiveTime::parse_from_str(text, format).map(|time| NaiveDate::default().and_time(time)))
        .ok()?;
    Some(Moment::new(in_utc.date(), in_utc.time(), 0))
}
