//! Values for a model's variables. They are data, and never become code.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Variables = BTreeMap<String, VariableValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, true, false, text, or a list of numbers or of rows")]
pub enum VariableValue {
    Number(f64),
    Boolean(bool),
    Text(String),
    Row(Vec<f64>),
    Matrix(Vec<Vec<f64>>),
}

/// `4`, `true`, `[1 2; 3 4]` or `"text"`.
impl std::str::FromStr for VariableValue {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        if let Ok(number) = text.parse() {
            Ok(Self::Number(number))
        } else if let Ok(truth) = text.parse() {
            Ok(Self::Boolean(truth))
        } else if let Some(rows) = between('[', ']').and_then(parse_rows) {
            Ok(Self::Matrix(rows))
        } else if let Some(quoted) = between('"', '"').or(between('\'', '\'')) {
            Ok(Self::Text(quoted.into()))
        } else {
            Err(format!("`{text}` is not a number, true, false, a matrix such as [1 2; 3 4], or \"text\""))
        }
    }
}

fn parse_rows(text: &str) -> Option<Vec<Vec<f64>>> {
    let parse_row = |row: &str| {
        let cells = row.split([',', ' ']).filter(|cell| !cell.is_empty());
        cells.map(|cell| cell.parse().ok()).collect()
    };
    text.split(';').map(parse_row).collect()
}

impl VariableValue {
    /// Why no simulator could be given this value.
    pub fn problem(&self) -> Option<&'static str> {
        let rows = match self {
            Self::Number(number) => &[vec![*number]][..],
            Self::Row(row) => std::slice::from_ref(row),
            Self::Matrix(rows) => rows,
            Self::Boolean(_) | Self::Text(_) => &[],
        };
        if rows.iter().flatten().any(|number| !number.is_finite()) {
            Some("it is not finite")
        } else if rows.iter().any(|row| row.len() != rows[0].len()) {
            Some("its rows differ in length")
        } else {
            None
        }
    }

    /// The value as code, by the given spellings of numbers, truth values and text. Scilab, MATLAB and specs write
    /// matrices alike.
    pub fn spelt(&self, number: fn(f64) -> String, truth: fn(bool) -> String, text: fn(&str) -> String) -> String {
        let cells = |row: &Vec<f64>| row.iter().copied().map(number).collect::<Vec<_>>().join(", ");
        match self {
            Self::Number(value) => number(*value),
            Self::Boolean(value) => truth(*value),
            Self::Text(value) => text(value),
            Self::Row(row) => format!("[{}]", cells(row)),
            Self::Matrix(rows) => format!("[{}]", rows.iter().map(cells).collect::<Vec<_>>().join("; ")),
        }
    }
}

/// The shortest text that reads back as the same number, with an exponent where that is shorter.
pub(crate) fn number_literal(number: f64) -> String {
    format!("{number:?}")
}

/// The bytes of a text, as `1,2,3`, unless it is plain ASCII. Spelt so, a script reads the same in every locale.
pub(crate) fn bytes_unless_plain(text: &str) -> Option<String> {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    (!is_plain).then(|| text.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(","))
}
