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
    /// Where it is in the file, as MATLAB would write it.
    pub variable: String,
    pub samples: u64,
    /// Elements in a sample.
    pub width: usize,
    /// Empty for a scalar.
    pub shape: Vec<usize>,
    /// `real`, `complex` or `text`.
    pub kind: String,
    pub unit: Option<String>,
    /// In seconds. Null where there are no samples or no time stamps.
    pub first_time: Option<f64>,
    pub last_time: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub mean: Option<f64>,
    pub non_finite: u64,
}

impl Report for LogListing {
    fn to_text(&self) -> String {
        let mut rows = vec![row!["signal", "samples", "size", "from", "to", "min", "max", "mean", ""]];
        for signal in &self.signals {
            let shown = |time: f64| if time.abs() < 1e4 { number(time) } else { stamp(time) };
            let [from, to] = [signal.first_time, signal.last_time].map(|time| time.map_or("-".into(), shown));
            let [min, max, mean] = [signal.min, signal.max, signal.mean].map(|value| value.map_or("-".into(), number));
            let size = signal
                .shape
                .iter()
                .map(usize::to_string)
                .reduce(|a, b| format!("{a}x{b}"))
                .unwrap_or(signal.width.to_string());
            let mut remarks = Vec::from_iter(signal.unit.clone());
            remarks.extend((signal.kind != "real").then(|| signal.kind.clone()));
            remarks.extend((signal.non_finite > 0).then(|| format!("{} not finite", signal.non_finite)));
            rows.push(row![signal.name, signal.samples, size, from, to, min, max, mean, remarks.join(", ")]);
        }
        let more = (self.notes.len() > NOTES_SHOWN)
            .then(|| format!("{} more notes are in --format json", self.notes.len() - NOTES_SHOWN));
        let notes: String =
            self.notes.iter().take(NOTES_SHOWN).chain(&more).map(|note| paint(FAINT, plain(note)) + "\n").collect();
        let exported = self.exported.as_ref().map(|path| format!("{} {path}\n", paint(GOOD, "wrote")));
        table(0, &rows) + &notes + &exported.unwrap_or_default()
    }
}
