//! From a raw number to a physical value, or to a label.

use super::formula::Formula;
use crate::stamps::in_seconds;

pub enum Conversion {
    Identity,
    Linear {
        factor: f64,
        offset: f64,
    },
    /// The coefficients of the numerator and then of the denominator, each from the square down.
    Rational([f64; 6]),
    Formula(Formula),
    /// Pairs of a raw and a physical value, in rising order. There is at least one.
    Interpolated(Vec<[f64; 2]>),
    Nearest(Vec<[f64; 2]>),
    /// The first entry whose interval has the raw value counts, or else the default.
    Table {
        entries: Vec<(Interval, Entry)>,
        default: Entry,
    },
    /// Stamps in a unit of so many seconds.
    InSeconds(Box<Conversion>, f64),
}

pub struct Interval {
    pub low: f64,
    pub high: f64,
    pub has_high: bool,
}

pub enum Entry {
    Text(String),
    Number(f64),
    Converted(Box<Conversion>),
    /// The file gives no meaning to the value.
    Undefined,
}

#[derive(Debug, PartialEq)]
pub enum Converted<'a> {
    Number(f64),
    Text(&'a str),
    Undefined,
}

impl Conversion {
    pub fn of(&self, raw: f64) -> Converted<'_> {
        Converted::Number(match self {
            Self::Identity => raw,
            Self::Linear { factor, offset } => raw * factor + offset,
            Self::Rational([a, b, c, d, e, f]) => (a * raw * raw + b * raw + c) / (d * raw * raw + e * raw + f),
            Self::Formula(formula) => formula.at(raw),
            Self::Interpolated(points) => {
                between_neighbours(points, raw, |share, low, high| low + share * (high - low))
            }
            Self::Nearest(points) => {
                between_neighbours(points, raw, |share, low, high| if share <= 0.5 { low } else { high })
            }
            Self::InSeconds(stamps, unit) => in_seconds(stamps.number_of(raw), *unit),
            Self::Table { entries, default } => {
                let found = entries.iter().find(|(interval, _)| interval.has(raw));
                return found.map_or(default, |(_, entry)| entry).of(raw);
            }
        })
    }

    /// NaN stands for a label, and for a value without meaning.
    pub fn number_of(&self, raw: f64) -> f64 {
        match self.of(raw) {
            Converted::Number(number) => number,
            Converted::Text(_) | Converted::Undefined => f64::NAN,
        }
    }

    pub fn apply(&self, values: &mut [f64]) {
        match *self {
            Self::Identity => {}
            Self::Linear { factor, offset } => {
                for value in values {
                    *value = *value * factor + offset;
                }
            }
            Self::InSeconds(ref stamps, unit) => {
                stamps.apply(values);
                for value in values {
                    *value = in_seconds(*value, unit);
                }
            }
            _ => {
                for value in values {
                    *value = self.number_of(*value);
                }
            }
        }
    }

    pub fn gives_text(&self) -> bool {
        self.entries().any(|entry| match entry {
            Entry::Text(_) => true,
            Entry::Converted(inner) => inner.gives_text(),
            Entry::Number(_) | Entry::Undefined => false,
        })
    }

    pub fn gives_numbers(&self) -> bool {
        let gives_number = |entry: &Entry| match entry {
            Entry::Number(_) => true,
            Entry::Converted(inner) => inner.gives_numbers(),
            Entry::Text(_) | Entry::Undefined => false,
        };
        !matches!(self, Self::Table { .. }) || self.entries().any(gives_number)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        let table = if let Self::Table { entries, default } = self { Some((entries, default)) } else { None };
        table.into_iter().flat_map(|(entries, default)| entries.iter().map(|(_, entry)| entry).chain([default]))
    }
}

impl Interval {
    fn has(&self, raw: f64) -> bool {
        self.low <= raw && (raw < self.high || (self.has_high && raw == self.high))
    }
}

impl Entry {
    fn of(&self, raw: f64) -> Converted<'_> {
        match self {
            Self::Text(text) => Converted::Text(text),
            Self::Number(number) => Converted::Number(*number),
            Self::Converted(conversion) => conversion.of(raw),
            Self::Undefined => Converted::Undefined,
        }
    }
}

/// `choose` gets how far `raw` is from one point to the next, and their physical values. The ends hold beyond the table.
fn between_neighbours(points: &[[f64; 2]], raw: f64, choose: fn(f64, f64, f64) -> f64) -> f64 {
    if raw.is_nan() {
        return raw;
    }
    let next = points.partition_point(|&[key, _]| key <= raw);
    let [low_key, low] = points[next.saturating_sub(1)];
    match points.get(next) {
        Some(&[high_key, high]) if next > 0 => choose((raw - low_key) / (high_key - low_key), low, high),
        _ => low,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_hold_their_ends_and_keep_a_nan() {
        let points = vec![[0.0, 10.0], [2.0, 20.0]];
        let mut raws = [[-1.0, 0.0, 1.0, 1.5, 2.0, 9.0, f64::NAN]; 2];
        Conversion::Interpolated(points.clone()).apply(&mut raws[0]);
        Conversion::Nearest(points).apply(&mut raws[1]);
        assert_eq!(raws[0][..6], [10.0, 10.0, 15.0, 17.5, 20.0, 20.0]);
        assert_eq!(raws[1][..6], [10.0, 10.0, 10.0, 20.0, 20.0, 20.0]);
        assert!(raws[0][6].is_nan() && raws[1][6].is_nan());
    }
}
