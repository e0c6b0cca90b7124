//! What `inspect` and `signals` print.

use std::collections::BTreeMap;

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{DOUBTFUL, FAINT, STRONG, paint, plain};
use crate::{Report, SchemaVersion};

/// The output of `apolom inspect`.
#[derive(Serialize, JsonSchema)]
pub struct Inspection {
    pub schema: SchemaVersion,
    pub model: String,
    /// The container: `mdl`, `mdl-text-package`, `slx-single`, `slx-split`, `xcos` or `zcos`.
    pub format: String,
    /// `model`, `export-function model`, `library` or `subsystem`.
    pub kind: String,
    pub release: Option<String>,
    /// Blocks at every depth, including generated and commented ones, but not those in other files.
    pub blocks: usize,
    pub subsystems: usize,
    pub dumpers: usize,
    pub solver: BTreeMap<String, String>,
    /// Parents before their children. With `--all` every block, and otherwise those that hold others.
    pub hierarchy: Vec<Level>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Level {
    pub path: String,
    pub name: String,
    pub depth: usize,
    #[serde(rename = "type")]
    pub kind: String,
    pub id: Option<String>,
    /// How many blocks it holds directly.
    pub blocks: usize,
    /// Where its contents are, if in another file.
    pub refers_to: Option<String>,
}

/// The solver settings that most people look for.
const HEADLINE_SETTINGS: [&str; 7] =
    ["SourceName", "SolverName", "StartTime", "StopTime", "FixedStep", "solver", "finalIntegrationTime"];

impl Report for Inspection {
    fn to_text(&self) -> String {
        let release = self.release.as_deref().unwrap_or("release not stated");
        let mut out = format!("{}: {}, {}, {}\n", paint(STRONG, &self.model), self.kind, self.format, plain(release));
        out += &format!("{}, {}", plural(self.blocks, "block"), plural(self.subsystems, "subsystem"));
        if self.dumpers > 0 {
            out += &format!(", {}", plural(self.dumpers, "dumper"));
        }
        let setting =
            |key: &str| self.solver.get(key).or_else(|| self.solver.get("Solver").filter(|_| key == "SolverName"));
        let settings: Vec<_> =
            HEADLINE_SETTINGS.iter().filter_map(|key| Some(format!("{key} {}", plain(setting(key)?)))).collect();
        out += &format!("\n{}\n", settings.join(", "));
        for level in &self.hierarchy {
            let mut facts = vec![level.kind.clone()];
            facts.extend(level.id.as_ref().map(|id| format!("id {id}")));
            facts.extend((level.blocks > 0).then(|| plural(level.blocks, "block")));
            facts.extend(level.refers_to.as_ref().map(|target| format!("in {target}")));
            out += &format!(
                "{}{}  {}\n",
                "  ".repeat(level.depth),
                plain(&level.name),
                paint(FAINT, plain(&facts.join(", ")))
            );
        }
        out
    }
}

/// The output of `apolom signals`.
#[derive(Serialize, JsonSchema)]
pub struct SignalList {
    pub schema: SchemaVersion,
    pub model: String,
    pub signals: Vec<Signal>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Signal {
    /// A name for it in a mapping.
    pub name: String,
    pub block: String,
    pub port: u32,
    /// The name on its line.
    pub label: Option<String>,
    /// The TOML that selects it.
    pub selector: String,
    pub safe: bool,
    /// Why it cannot be tapped.
    pub reason: Option<String>,
    /// The selector of the nearest signal that can.
    pub alternative: Option<String>,
    pub notes: Vec<String>,
}

impl Report for SignalList {
    /// Valid TOML, to paste from.
    fn to_text(&self) -> String {
        let mut out = String::from("[signals]\n");
        for signal in &self.signals {
            let line = match (&signal.reason, &signal.alternative) {
                (Some(reason), alternative) => {
                    let offer = alternative.as_ref().map(|selector| format!("; try {selector}")).unwrap_or_default();
                    paint(DOUBTFUL, plain(&format!("# cannot tap {}: {reason}{offer}", signal.selector)))
                }
                (None, _) if signal.notes.is_empty() => format!("{} = {}", signal.name, plain(&signal.selector)),
                (None, _) => {
                    let notes = paint(FAINT, plain(&format!("# {}", signal.notes.join("; "))));
                    format!("{} = {}  {notes}", signal.name, plain(&signal.selector))
                }
            };
            out += &(line + "\n");
        }
        out
    }
}
