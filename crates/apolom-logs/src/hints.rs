//! What a user says of a log, where the file does not say it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Renamings;

/// Given as the name of the time, this word asks for numbered rows.
const NO_TIME: &str = "none";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hints {
    /// The column or variable that holds time, or `none`.
    pub time: Option<String>,
    pub time_unit: Option<TimeUnit>,
    /// How a table writes dates, in the notation of strftime.
    pub time_format: Option<String>,
    /// The line of a table that has the names, from 1.
    pub header_line: Option<std::num::NonZeroUsize>,
    pub separator: Option<Separator>,
    pub decimal_mark: Option<DecimalMark>,
    pub signals: Renamings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum TimeUnit {
    #[serde(rename = "s", alias = "sec")]
    Seconds,
    #[serde(rename = "ms", alias = "msec")]
    Milliseconds,
    #[serde(rename = "us", alias = "µs")]
    Microseconds,
    #[serde(rename = "ns", alias = "nsec")]
    Nanoseconds,
    #[serde(rename = "min", alias = "minute")]
    Minutes,
    #[serde(rename = "h", alias = "hour")]
    Hours,
    #[serde(rename = "d", alias = "day")]
    Days,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Separator {
    #[serde(alias = ",")]
    Comma,
    #[serde(alias = ";")]
    Semicolon,
    #[serde(alias = "\t")]
    Tab,
    #[serde(alias = "|")]
    Bar,
    #[serde(alias = " ")]
    Blank,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    #[serde(alias = ".")]
    Point,
    #[serde(alias = ",")]
    Comma,
}

impl Hints {
    pub(crate) fn numbers_rows(&self) -> bool {
        self.time.as_deref() == Some(NO_TIME)
    }

    pub(crate) fn time_name(&self) -> Option<&str> {
        self.time.as_deref().filter(|&name| name != NO_TIME)
    }
}

impl TimeUnit {
    pub fn seconds(self) -> f64 {
        match self {
            Self::Seconds => 1.0,
            Self::Milliseconds => 1e-3,
            Self::Microseconds => 1e-6,
            Self::Nanoseconds => 1e-9,
            Self::Minutes => 60.0,
            Self::Hours => 3600.0,
            Self::Days => 86_400.0,
        }
    }
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
            Self::Blank => b' ',
        }
    }
}
