//! What `instrument` prints, and the manifest that it leaves beside the copy.

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{DOUBTFUL, FAINT, GOOD, paint, plain, row, table};
use crate::{HashedFile, Report, SchemaVersion};

/// The text lists this many signals, notes and skipped outputs. The JSON has all.
const SHOWN: usize = 40;

/// Says which log holds which signal, and what the copy was made from. Paths are relative to the manifest.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub schema: SchemaVersion,
    pub model: HashedFile,
    pub mapping: HashedFile,
    pub copy: HashedFile,
    pub signals: Vec<TappedSignal>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TappedSignal {
    /// What specs call it.
    pub name: String,
    /// The block that it comes from.
    pub block: String,
    /// The block's output, from 1.
    pub port: u32,
    /// The block's id in the file.
    pub id: Option<String>,
    /// The file that the dumper writes, in the simulator's working folder.
    pub log: String,
    /// The variable in that file.
    pub variable: String,
    /// `array` or `timeseries`.
    pub format: String,
    /// Whether it is logged only while some subsystem or variant runs.
    pub conditional: bool,
    /// Xcos: it changes between the events at which it is logged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continuous: bool,
    /// Xcos: rows and columns, where the model shows a matrix. The log has the elements column by column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<[usize; 2]>,
    /// Xcos: the log has all the real parts, and then all the imaginary parts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub complex: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SkippedSignal {
    pub block: String,
    pub port: u32,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CopyStatus {
    Written,
    /// `--dry-run`: nothing was written.
    Planned,
    UpToDate,
    OutOfDate,
}

/// The output of `instrument`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Instrumentation {
    pub schema: SchemaVersion,
    pub status: CopyStatus,
    /// The instrumented copy.
    pub model: String,
    pub manifest: String,
    pub signals: Vec<TappedSignal>,
    pub skipped: Vec<SkippedSignal>,
    pub warnings: Vec<String>,
    /// What holds for all the dumpers.
    pub notes: Vec<String>,
}

fn listed(lines: Vec<String>) -> String {
    let more =
        (lines.len() > SHOWN).then(|| paint(FAINT, format!("and {} more; see --format json", lines.len() - SHOWN)));
    lines.into_iter().take(SHOWN).chain(more).map(|line| format!("  {line}\n")).collect()
}

impl Report for Instrumentation {
    fn to_text(&self) -> String {
        let (model, dumpers) = (&self.model, plural(self.signals.len(), "dumper"));
        let mut out = match self.status {
            CopyStatus::UpToDate => return format!("{} {model}\n", paint(GOOD, "up to date:")),
            CopyStatus::OutOfDate => {
                return format!("{} {model}; run again without --check\n", paint(DOUBTFUL, "out of date:"));
            }
            CopyStatus::Written => format!("{} {model} with {dumpers}, and {}\n", paint(GOOD, "wrote"), self.manifest),
            CopyStatus::Planned => {
                format!("{} {model} with {dumpers}, and {}\n", paint(DOUBTFUL, "would write"), self.manifest)
            }
        };
        let mut rows = vec![row!["signal", "block", "port", "log", "format"]];
        rows.extend(self.signals.iter().take(SHOWN).map(|s| row![s.name, s.block, s.port, s.log, s.format]));
        out += &table(2, &rows);
        if self.signals.len() > SHOWN {
            out += &paint(FAINT, format!("  and {} more; see the manifest\n", self.signals.len() - SHOWN));
        }
        let own = self.signals.iter().flat_map(|s| s.notes.iter().map(|note| plain(&format!("{}: {note}", s.name))));
        let notes: Vec<_> = self.notes.iter().cloned().chain(own).collect();
        if !notes.is_empty() {
            out += &format!("notes:\n{}", listed(notes));
        }
        if !self.skipped.is_empty() {
            let skipped = self.skipped.iter().map(|s| plain(&format!("{}, port {}: {}", s.block, s.port, s.reason)));
            out += &format!("skipped {}:\n{}", plural(self.skipped.len(), "signal"), listed(skipped.collect()));
        }
        out
    }
}
