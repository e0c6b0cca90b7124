//! Values for a model's variables. They are data, and never become code.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Simulator;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, true, false, text, or a list of numbers or of rows")]
#[schemars(rename = "VariableValue")]
pub enum Value {
    Number(f64),
    Boolean(bool),
    Text(String),
    Row(Vec<f64>),
    Matrix(Vec<Vec<f64>>),
}

/// `4`, `true`, `[1 2; 3 4]` or `"text"`.
impl std::str::FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let row =
            |row: &str| row.split([',', ' ']).filter(|cell| !cell.is_empty()).map(|cell| cell.parse().ok()).collect();
        let matrix = || within('[', ']')?.split(';').map(row).collect::<Option<_>>().map(Self::Matrix);
        let quoted = || within('"', '"').or(within('\'', '\'')).map(|text| Self::Text(text.into()));
        (text.parse().ok().map(Self::Number).or(text.parse().ok().map(Self::Boolean)).or_else(matrix).or_else(quoted))
            .ok_or_else(|| format!("`{text}` is not a number, true, false, a matrix such as [1 2; 3 4], or \"text\""))
    }
}

impl Value {
    /// Why no simulator could be given this value.
    pub fn problem(&self) -> Option<&'static str> {
        let rows = match self {
            Self::Number(number) => &[vec![*number]][..],
            Self::Row(row) => std::slice::from_ref(row),
            Self::Matrix(rows) => rows,
            Self::Boolean(_) | Self::Text(_) => &[],
        };
        match () {
            () if rows.iter().flatten().any(|number| !number.is_finite()) => Some("it is not finite"),
            () if rows.iter().any(|row| row.len() != rows[0].len()) => Some("its rows differ in length"),
            () => None,
        }
    }

    pub(crate) fn literal(&self, language: Simulator) -> String {
        let row = |row: &Vec<f64>| row.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(", ");
        match self {
            Self::Number(number) => format!("{number:?}"),
            Self::Boolean(truth) if language == Simulator::Scilab => if *truth { "%t" } else { "%f" }.into(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Text(text) => quoted(text, language),
            Self::Row(own) => format!("[{}]", row(own)),
            Self::Matrix(rows) => format!("[{}]", rows.iter().map(row).collect::<Vec<_>>().join("; ")),
        }
    }
}

/// Text that is not plain ASCII is spelt in bytes, so that the script reads the same in every locale.
pub(crate) fn quoted(text: &str, language: Simulator) -> String {
    let bytes = || text.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(",");
    match (language, text.bytes().all(|byte| (b' '..=b'~').contains(&byte))) {
        (Simulator::Scilab, true) => format!("\"{}\"", text.replace('"', "\"\"").replace('\'', "''")),
        (Simulator::Scilab, false) => format!("ascii([{}])", bytes()),
        (Simulator::Matlab, true) => format!("'{}'", text.replace('\'', "''")),
        (Simulator::Matlab, false) => format!("native2unicode(uint8([{}]),'UTF-8')", bytes()),
    }
}
