//! What `logs` prints.

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{FAINT, GOOD, number, paint, plain, row, stamp, table};
use crate::{Report, SchemaVersion};

const NOTES_SHOWN: usize = 10;

/// The output of `apolom logs`.
#[derive(Serialize, JsonSchema)]
pub struct LogListing {
    pub schema: SchemaVersion,
    pub signals: Vec<LoggedSignal>,
    /// Whether some log's writer never finished it. Its signals are then what could be recovered.
    pub unfinished: bool,
    pub warnings: Vec<String>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
    pub exported: Option<String>,
}

/// A signal as it is stored. Statistics cover all finite elements, and the real part of complex ones.
#[derive(Serialize, JsonSchema)]
pub struct LoggedSignal {
    pub name: String,
    pub file: String,
    /// Where the signal is in the file, as MATLAB would write it.
    pub variable: String,
    pub samples: u64,
    /// Elements in a sample.
    pub width: usize,
    /// The dimensions of a sample. Empty for a scalar.
    pub shape: Vec<usize>,
    /// `real`, `complex` or `text`.
    pub kind: String,
    pub unit: Option<String>,
    /// The time of the first sample, in seconds. Null where there are no samples or no time stamps.
    pub first_time: Option<f64>,
    /// The time of the last sample, in seconds. Null where there are no samples or no time stamps.
    pub last_time: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub mean: Option<f64>,
    pub non_finite: u64,
}

impl LoggedSignal {
    /// The size of a sample, such as `2x3`.
    fn size(&self) -> String {
        if self.shape.is_empty() {
            return self.width.to_string();
        }
        self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
    }

    fn remarks(&self) -> String {
        let mut remarks = Vec::new();
        if let Some(unit) = &self.unit {
            remarks.push(unit.clone());
        }
        if self.kind != "real" {
            remarks.push(self.kind.clone());
        }
        if self.non_finite > 0 {
            remarks.push(format!("{} not finite", self.non_finite));
        }
        remarks.join(", ")
    }

    fn to_row(&self) -> Vec<String> {
        row![
            self.name,
            self.samples,
            self.size(),
            time_cell(self.first_time),
            time_cell(self.last_time),
            number_cell(self.min),
            number_cell(self.max),
            number_cell(self.mean),
            self.remarks(),
        ]
    }
}

fn time_cell(time: Option<f64>) -> String {
    match time {
        Some(time) if time.abs() < 1e4 => number(time),
        Some(time) => stamp(time),
        None => "-".into(),
    }
}

fn number_cell(value: Option<f64>) -> String {
    value.map_or("-".into(), number)
}

impl Report for LogListing {
    fn to_text(&self) -> String {
        let mut rows = vec![row!["signal", "samples", "size", "from", "to", "min", "max", "mean", ""]];
        rows.extend(self.signals.iter().map(LoggedSignal::to_row));
        let mut out = table(0, &rows);
        for note in self.notes.iter().take(NOTES_SHOWN) {
            out += &format!("{}\n", paint(FAINT, plain(note)));
        }
        if self.notes.len() > NOTES_SHOWN {
            let more = format!("{} more notes are in --format json", self.notes.len() - NOTES_SHOWN);
            out += &format!("{}\n", paint(FAINT, more));
        }
        if let Some(path) = &self.exported {
            out += &format!("{} {path}\n", paint(GOOD, "wrote"));
        }
        out
    }
}
