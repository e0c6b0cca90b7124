//! A stimulus as a case declares it.

use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};

use apolom_logs::{DecimalMark, Hints, Separator, TimeUnit};
use apolom_model::{Corner, Waveform};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A constant, or a table with `value`, `step`, `points` or `table`.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum DeclaredStimulus {
    Constant(f64),
    Truth(bool),
    Keys(Box<StimulusKeys>),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StimulusKeys {
    /// A constant.
    value: Option<f64>,
    /// The level after a step.
    step: Option<f64>,
    /// The level before the step. By default, 0.
    from: Option<f64>,
    /// The time of the step, in seconds.
    at: Option<f64>,
    /// Pairs of a time and a value.
    #[schemars(with = "Option<Vec<[f64; 2]>>")]
    points: Option<Vec<Vec<f64>>>,
    /// A log in any format, from which to play one signal.
    table: Option<String>,
    /// The table's signal. By default, the one named like the stimulus, or else the only one.
    column: Option<String>,
    /// What happens between points or rows. By default, each value is held.
    interpolation: Option<Between>,
    /// The block whose input alone gets the stimulus. By default, every reader of the signal gets it.
    input: Option<String>,
    /// Which input of that block, if several have the signal.
    port: Option<NonZeroU32>,
    /// The table's column or variable that holds time.
    time: Option<String>,
    /// What the table's stamps count, where it does not say.
    time_unit: Option<TimeUnit>,
    /// How the table writes dates, as in "%d/%m/%Y %H:%M:%S".
    time_format: Option<String>,
    /// The line of the table that has the names, from 1.
    header_line: Option<NonZeroUsize>,
    /// What stands between the table's cells.
    separator: Option<Separator>,
    /// The table's decimal mark.
    decimal_mark: Option<DecimalMark>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Between {
    #[default]
    Hold,
    Linear,
}

impl Between {
    pub fn join(self, samples: &[Corner]) -> Waveform {
        match self {
            Self::Hold => Waveform::held(samples),
            Self::Linear => Waveform::linear(samples),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Hold => "held",
            Self::Linear => "linear",
        }
    }
}

/// One input of one block, as a stimulus or a fault names it.
#[derive(Clone, Copy)]
pub struct OneInput<'a> {
    pub block: &'a str,
    pub port: Option<u32>,
}

impl<'a> OneInput<'a> {
    pub(super) fn from_keys(input: Option<&'a str>, port: Option<NonZeroU32>) -> Option<Self> {
        Some(Self { block: input?, port: port.map(u32::from) })
    }
}

impl fmt::Display for OneInput<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.port {
            Some(port) => write!(out, "for input {port} of `{}`", self.block),
            None => write!(out, "for `{}`", self.block),
        }
    }
}

/// Where a stimulus gets its values.
pub enum Course<'a> {
    Constant(f64),
    Step { from: f64, to: f64, at: f64 },
    Points(Vec<Corner>, Between),
    Table { file: &'a str, column: Option<&'a str>, between: Between, hints: Hints },
}

impl fmt::Display for Course<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(out, "{value}"),
            Self::Step { from, to, at } => write!(out, "a step from {from} to {to} at {at} s"),
            Self::Points(points, between) => {
                write!(out, "{}, {}", apolom_diag::plural(points.len(), "point"), between.name())
            }
            Self::Table { file, column: Some(column), between, .. } => {
                write!(out, "`{column}` of {file}, {}", between.name())
            }
            Self::Table { file, column: None, between, .. } => write!(out, "{file}, {}", between.name()),
        }
    }
}

impl DeclaredStimulus {
    /// Points that are pairs of a time and a value.
    pub fn through(points: &[[f64; 2]], between: Between, input: Option<String>, port: Option<NonZeroU32>) -> Self {
        let points = Some(points.iter().map(|point| point.to_vec()).collect());
        Self::Keys(Box::new(StimulusKeys {
            points,
            interpolation: Some(between),
            input,
            port,
            ..StimulusKeys::default()
        }))
    }

    pub fn course(&self) -> Result<Course<'_>, &'static str> {
        let course = match self {
            Self::Constant(value) => Course::Constant(*value),
            Self::Truth(truth) => Course::Constant(f64::from(*truth)),
            Self::Keys(keys) => keys.course()?,
        };
        let numbers = match &course {
            Course::Constant(value) => vec![*value],
            Course::Step { from, to, at } => vec![*from, *to, *at],
            Course::Points(points, _) => points.iter().flat_map(|point| [point.time, point.value]).collect(),
            Course::Table { .. } => Vec::new(),
        };
        if numbers.iter().all(|number| number.is_finite()) { Ok(course) } else { Err("its numbers must be finite") }
    }

    pub fn one_input(&self) -> Option<OneInput<'_>> {
        let Self::Keys(keys) = self else { return None };
        OneInput::from_keys(keys.input.as_deref(), keys.port)
    }

    pub fn table(&self) -> Option<&str> {
        let Self::Keys(keys) = self else { return None };
        keys.table.as_deref()
    }

    pub fn describe(&self, signal: &str) -> String {
        let course = self.course().map(|course| course.to_string()).unwrap_or_default();
        let input = self.one_input().map(|input| format!(" {input}")).unwrap_or_default();
        format!("`{signal}`{input} is {course}")
    }
}

impl StimulusKeys {
    fn course(&self) -> Result<Course<'_>, &'static str> {
        let hints = Hints {
            time: self.time.clone(),
            time_unit: self.time_unit,
            time_format: self.time_format.clone(),
            header_line: self.header_line,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
            ..Hints::default()
        };
        if self.step.is_none() && (self.from.is_some() || self.at.is_some()) {
            return Err("`from` and `at` are for a `step`");
        }
        if self.table.is_none() && (self.column.is_some() || hints != Hints::default()) {
            return Err("it says how to read a table, and names none");
        }
        if self.interpolation.is_some() && self.points.is_none() && self.table.is_none() {
            return Err("`interpolation` is for `points` and a `table`");
        }
        if self.port.is_some() && self.input.is_none() {
            return Err("`port` is for the block that `input` names");
        }
        let between = self.interpolation.unwrap_or_default();
        match (self.value, self.step, &self.points, &self.table) {
            (Some(value), None, None, None) => Ok(Course::Constant(value)),
            (None, Some(to), None, None) => match self.at {
                Some(at) if at >= 0.0 => Ok(Course::Step { from: self.from.unwrap_or(0.0), to, at }),
                _ => Err("a step needs its time under `at`, from 0 on"),
            },
            (None, None, Some(points), None) => Ok(Course::Points(corners_of(points)?, between)),
            (None, None, None, Some(file)) => {
                Ok(Course::Table { file, column: self.column.as_deref(), between, hints })
            }
            _ => Err("it needs exactly one of `value`, `step`, `points` and `table`"),
        }
    }
}

fn corners_of(points: &[Vec<f64>]) -> Result<Vec<Corner>, &'static str> {
    let mut corners: Vec<Corner> = Vec::new();
    for point in points {
        let [time, value] = point[..] else { return Err("each point is a time and a value, as in [5, 80]") };
        if time < corners.last().map_or(0.0, |last| last.time) {
            return Err("the times of its points must start from 0 on, and must not fall");
        }
        corners.push(Corner { time, value });
    }
    if corners.is_empty() { Err("it has no point") } else { Ok(corners) }
}

// Not derived, since serde's untagged enums would hide which key was misspelt.
impl<'de> Deserialize<'de> for DeclaredStimulus {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StimulusVisitor)
    }
}

struct StimulusVisitor;

impl<'de> Visitor<'de> for StimulusVisitor {
    type Value = DeclaredStimulus;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, or { step = 1, at = 2 }, { points = [[0, 1], [2, 3]] } or { table = \"file.csv\" }")
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Self::Value, E> {
        Ok(DeclaredStimulus::Truth(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(DeclaredStimulus::Constant(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(DeclaredStimulus::Constant(number))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(map)).map(DeclaredStimulus::Keys)
    }
}
