//! What changed between two models.

use std::time::Duration;

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::html::Drawing;
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, plain};
use crate::{Report, SchemaVersion};

/// Lines of a changed text that are shown. The JSON has both texts whole.
const LINES_SHOWN: usize = 60;
const INSTANCES_SHOWN: usize = 40;
const WIDEST_INLINE: usize = 120;
/// Unchanged lines that are shown on either side of a change.
const CONTEXT_LINES: usize = 1;
/// After this long, the comparison of two texts settles for a coarser result.
const TEXT_DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// The output of `apolom diff`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct DiffReport {
    pub schema: SchemaVersion,
    pub old: String,
    pub new: String,
    pub changes: Vec<ModelChange>,
    /// Changes to what Apolom added. They do not count as changes to the design.
    pub dumpers: Vec<ModelChange>,
    /// How many changes of layout and save stamps were left out of `changes`.
    pub ignored: usize,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub drawings: Vec<ChangedSystem>,
    /// The SHA-256 of the old file and of the new one, where they are files and a page is wanted.
    #[serde(skip)]
    pub hashes: [Option<String>; 2],
}

#[derive(Clone, Debug)]
pub struct ChangedSystem {
    pub path: String,
    /// The old drawing and the new one, where that side has the subsystem. `None` if there is no room for them.
    pub drawings: Option<[Option<Drawing>; 2]>,
}

impl ChangedSystem {
    pub(crate) fn name(&self) -> &str {
        if self.path.is_empty() { "Top level" } else { &self.path }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    /// The block moved to another subsystem.
    Moved,
    Retyped,
    #[default]
    Parameter,
    /// A change to the code of a Stateflow chart, a MATLAB Function block or an Xcos context script.
    Code,
    SignalName,
    Connected,
    Disconnected,
    Solver,
    /// A part of the file that Apolom does not interpret.
    Opaque,
    Layout,
    Stamp,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ModelChange {
    pub kind: ChangeKind,
    /// The file, where several are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The block, in the new model unless it is gone. For a connection, the block that it enters. Empty for the model
    /// itself, `solver` for its solver, and a part's name for an opaque one. In a dictionary, it is the entry.
    pub path: String,
    /// The parameter or port.
    pub name: Option<String>,
    /// The old value. Null where there was none, or the file leaves it to its release's default.
    pub before: Option<String>,
    /// The new value. Null where there is none, or the file leaves it to its release's default.
    pub after: Option<String>,
    /// The blocks that use what changed, in each model that is at the top of its references.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<Instance>,
    /// The mapped signals that the change can reach. Present only with `--map`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<Vec<String>>,
    /// The requirements that read those signals. Present only with `--spec`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirements: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Instance {
    pub model: String,
    /// The block's path from that model's root. Empty for the model itself.
    pub path: String,
}

impl ChangeKind {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().replace('_', " ")
    }
}

/// One line in the comparison of two long values.
pub(crate) struct DiffLine {
    pub tag: ChangeTag,
    /// The line, starting with `-`, `+` or a blank.
    pub text: String,
}

impl DiffLine {
    fn new(tag: ChangeTag, line: &str) -> Self {
        Self { tag, text: plain(&format!("{tag}{line}")) }
    }
}

fn shown_value(value: Option<&str>) -> &str {
    match value {
        None => "(none)",
        Some("") => "\"\"",
        Some(value) => value,
    }
}

impl ModelChange {
    fn is_long(&self) -> bool {
        let is_long = |text: &str| text.contains('\n') || text.len() > WIDEST_INLINE;
        self.before.as_deref().is_some_and(is_long) || self.after.as_deref().is_some_and(is_long)
    }

    pub fn place(&self) -> String {
        match (&self.file, &*self.path) {
            (Some(file), "") => file.clone(),
            (Some(file), path) => format!("{file}: {path}"),
            (None, "") => "(model)".into(),
            (None, path) => path.into(),
        }
    }

    /// A line for each of the first instances, and then one for what the change reaches.
    pub fn consequences(&self) -> Vec<String> {
        let shown = self.instances.iter().take(INSTANCES_SHOWN);
        let mut lines: Vec<_> =
            shown.map(|Instance { model, path }| plain(&format!("used by {model}: {path}"))).collect();
        if self.instances.len() > INSTANCES_SHOWN {
            lines.push(format!("and {} more; see --format json", self.instances.len() - INSTANCES_SHOWN));
        }
        lines.extend(self.reach());
        lines
    }

    /// What changed, on one line and without the place.
    pub fn summary(&self) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        let before = shown_value(self.before.as_deref());
        let after = shown_value(self.after.as_deref());
        let text = match self.kind {
            ChangeKind::Added => after.into(),
            ChangeKind::Removed => before.into(),
            ChangeKind::Renamed | ChangeKind::Moved => format!("was {before}"),
            ChangeKind::Connected => format!("{name} from {after}"),
            ChangeKind::Disconnected => format!("{name} from {before}"),
            ChangeKind::Opaque => name.into(),
            ChangeKind::Retyped
            | ChangeKind::Parameter
            | ChangeKind::Code
            | ChangeKind::SignalName
            | ChangeKind::Solver
            | ChangeKind::Layout
            | ChangeKind::Stamp => {
                if self.is_long() {
                    name.into()
                } else if name.is_empty() {
                    format!("{before} -> {after}")
                } else {
                    format!("{name}: {before} -> {after}")
                }
            }
        };
        plain(&text)
    }

    /// The lines of a long value that changed, and those around them. Empty if [`Self::summary`] shows the values.
    pub(crate) fn changed_lines(&self) -> Vec<DiffLine> {
        let values_are_paths = matches!(
            self.kind,
            ChangeKind::Renamed | ChangeKind::Moved | ChangeKind::Connected | ChangeKind::Disconnected
        );
        if values_are_paths || !self.is_long() {
            return Vec::new();
        }
        let before: Vec<_> = self.before.as_deref().unwrap_or_default().lines().collect();
        let after: Vec<_> = self.after.as_deref().unwrap_or_default().lines().collect();
        let difference = TextDiff::configure().timeout(TEXT_DIFF_TIMEOUT).diff_slices(&before, &after);
        let mut lines = Vec::new();
        for operation in difference.grouped_ops(CONTEXT_LINES).concat() {
            lines.extend(difference.iter_changes(&operation).map(|line| DiffLine::new(line.tag(), line.value())));
        }
        if lines.len() > LINES_SHOWN {
            let more = plural(lines.len() - LINES_SHOWN, "more line");
            lines.truncate(LINES_SHOWN);
            lines.push(DiffLine::new(ChangeTag::Equal, &format!("and {more}")));
        }
        lines
    }

    /// Which signals and requirements the change can affect. `None` if no mapping was given.
    fn reach(&self) -> Option<String> {
        let signals = self.signals.as_ref()?;
        if signals.is_empty() {
            return Some("reaches no mapped signal, so no requirement can see it".into());
        }
        let signals = signals.join(", ");
        let text = match self.requirements.as_deref() {
            None => format!("reaches {signals}"),
            Some([]) => format!("reaches {signals}, but no requirement can see it"),
            Some(ids) => format!("reaches {signals}; seen by {}", ids.join(", ")),
        };
        Some(plain(&text))
    }

    /// Whether the change is known to affect no requirement.
    pub(crate) fn is_unseen(&self) -> bool {
        self.requirements.as_ref().or(self.signals.as_ref()).is_some_and(Vec::is_empty)
    }

    pub(crate) fn to_text(&self) -> String {
        let style = match self.kind {
            ChangeKind::Added | ChangeKind::Connected => GOOD,
            ChangeKind::Removed | ChangeKind::Disconnected => BAD,
            ChangeKind::Renamed
            | ChangeKind::Moved
            | ChangeKind::Retyped
            | ChangeKind::Parameter
            | ChangeKind::Code
            | ChangeKind::SignalName
            | ChangeKind::Solver
            | ChangeKind::Opaque
            | ChangeKind::Layout
            | ChangeKind::Stamp => DOUBTFUL,
        };
        let kind = paint(style, format!("{:13}", self.kind.name()));
        let mut out = format!("{kind}{}  {}\n", paint(STRONG, plain(&self.place())), self.summary());
        for line in self.changed_lines() {
            let line_style = match line.tag {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => FAINT,
            };
            out += &format!("    {}\n", paint(line_style, line.text));
        }
        for line in self.consequences() {
            out += &format!("    {}\n", paint(FAINT, line));
        }
        out
    }

    fn to_markdown(&self) -> String {
        let mut out =
            format!("- **{}** {} {}\n", self.kind.name(), code_span(&self.place()), code_span(&self.summary()));
        let lines: String = self.changed_lines().iter().map(|line| format!("  {}\n", line.text)).collect();
        if !lines.is_empty() {
            let fence = "`".repeat(longest_backtick_run(&lines).max(2) + 1);
            out += &format!("  {fence}diff\n{lines}  {fence}\n");
        }
        for line in self.consequences() {
            out += &format!("  - {}\n", code_span(&line));
        }
        out
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// `text` as a Markdown code span, so that none of it is markup. The delimiters are longer than any backticks in it.
fn code_span(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", plain(text))
}

impl DiffReport {
    pub fn tally(&self) -> String {
        let mut text = if self.changes.is_empty() {
            "no change to the design".into()
        } else {
            plural(self.changes.len(), "change")
        };
        let unseen = self.changes.iter().filter(|change| change.is_unseen()).count();
        if unseen > 0 {
            text += &format!(", {unseen} of which no requirement can see");
        }
        if self.ignored > 0 {
            text += &format!("; {} of layout or save stamps ignored", self.ignored);
        }
        text
    }

    pub fn to_markdown(&self) -> String {
        let mut out = format!("### {}: {}\n\n", code_span(&self.new), self.tally());
        out.extend(self.changes.iter().map(ModelChange::to_markdown));
        if !self.dumpers.is_empty() {
            out += "\n#### Dumpers\n\n";
            out.extend(self.dumpers.iter().map(ModelChange::to_markdown));
        }
        out
    }
}

impl Report for DiffReport {
    fn to_text(&self) -> String {
        let mut out: String = self.changes.iter().map(ModelChange::to_text).collect();
        if !self.dumpers.is_empty() {
            out += "dumpers:\n";
            out.extend(self.dumpers.iter().map(|change| format!("  {}", change.to_text())));
        }
        out + &self.tally() + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameter(before: Option<&str>, after: &str) -> ModelChange {
        ModelChange {
            path: "Gain".into(),
            name: Some("K".into()),
            before: before.map(String::from),
            after: Some(after.into()),
            ..ModelChange::default()
        }
    }

    #[test]
    fn a_missing_value_reads_differently_from_an_empty_one() {
        assert_eq!(parameter(None, "").summary(), "K: (none) -> \"\"");
    }

    #[test]
    fn a_long_value_shows_its_changed_lines_in_a_fence_that_they_cannot_close() {
        let markdown = parameter(Some("a\nb\nc"), "a\nb\n```").to_markdown();
        assert_eq!(markdown, "- **parameter** `Gain` `K`\n  ````diff\n   b\n  -c\n  +```\n  ````\n");
    }
}
