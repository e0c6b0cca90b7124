//! How to read a log that does not describe itself.

use std::num::NonZeroUsize;

use apolom_logs::{DecimalMark, Hints, Separator, TimeUnit};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use serde::de::value::{self, StringDeserializer};

const HINTS: &str = "Where a log does not say";
/// Each word, and another spelling of it.
const UNITS: [(&str, &str); 7] =
    [("s", "sec"), ("ms", "msec"), ("us", "µs"), ("ns", "nsec"), ("min", "minute"), ("h", "hour"), ("d", "day")];
const SEPARATORS: [(&str, &str); 5] = [("comma", ","), ("semicolon", ";"), ("tab", "\t"), ("bar", "|"), ("blank", " ")];
const MARKS: [(&str, &str); 2] = [("point", "."), ("comma", ",")];

/// A parser for one of `words`. It goes through serde, so that a flag takes the same words as a project file.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &[(&'static str, &'static str)],
) -> impl TypedValueParser<Value = T> {
    let values = words.iter().map(|&(word, alias)| PossibleValue::new(word).alias(alias));
    PossibleValuesParser::new(values).try_map(|word| T::deserialize(StringDeserializer::<value::Error>::new(word)))
}

#[derive(Args)]
pub struct HintArguments {
    /// The column or variable that holds time, or `none` to number the rows
    #[arg(long, value_name = "NAME", help_heading = HINTS)]
    time: Option<String>,
    /// What the stamps count, where a log does not say
    #[arg(long, value_name = "UNIT", help_heading = HINTS, value_parser = one_of::<TimeUnit>(&UNITS))]
    time_unit: Option<TimeUnit>,
    /// How a table writes dates, as in '%d/%m/%Y %H:%M:%S'
    #[arg(long, value_name = "FORMAT", help_heading = HINTS)]
    time_format: Option<String>,
    /// The line of a table that has the names
    #[arg(long, value_name = "N", help_heading = HINTS)]
    header_line: Option<NonZeroUsize>,
    /// What stands between the cells of a table
    #[arg(long, value_name = "SIGN", help_heading = HINTS, value_parser = one_of::<Separator>(&SEPARATORS))]
    separator: Option<Separator>,
    /// A table's decimal mark
    #[arg(long, value_name = "SIGN", help_heading = HINTS, value_parser = one_of::<DecimalMark>(&MARKS))]
    decimal_mark: Option<DecimalMark>,
}

impl From<HintArguments> for Hints {
    fn from(arguments: HintArguments) -> Self {
        let HintArguments { time, time_unit, time_format, header_line, separator, decimal_mark } = arguments;
        Self { time, time_unit, time_format, header_line, separator, decimal_mark, ..Self::default() }
    }
}
