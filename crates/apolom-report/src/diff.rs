//! What changed between two models.

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, plain};
use crate::{Report, SchemaVersion};

/// Lines of a changed text that are shown. The JSON has both texts whole.
const LINES_SHOWN: usize = 60;
const WIDEST_INLINE: usize = 120;

/// The output of `apolom diff`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct DiffReport {
    pub schema: SchemaVersion,
    pub old: String,
    pub new: String,
    pub changes: Vec<ModelChange>,
    /// Changes to what Apolom added. They are no difference in the design.
    pub dumpers: Vec<ModelChange>,
    /// Changes of layout and save stamps that were not asked for.
    pub ignored: usize,
    pub warnings: Vec<String>,
    /// The subsystems that changed, each as it was and as it is.
    #[serde(skip)]
    pub drawings: Vec<(String, [Option<crate::html::Markup>; 2])>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    /// To another subsystem.
    Moved,
    Retyped,
    #[default]
    Parameter,
    /// Of a Stateflow chart, a MATLAB Function block or an Xcos context.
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
    /// The block, in the new model unless it is gone. For a connection, the block that it enters. Empty for the model
    /// itself, `solver` for its solver, and a part's name for an opaque one.
    pub path: String,
    /// The parameter or port.
    pub name: Option<String>,
    /// Null where there was none, or the file leaves it to its release's default.
    pub before: Option<String>,
    pub after: Option<String>,
    /// With `--map`: the mapped signals that it can reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<Vec<String>>,
    /// With `--spec`: the requirements that read those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirements: Option<Vec<String>>,
}

impl ChangeKind {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().replace('_', " ")
    }
}

impl ModelChange {
    fn is_long(&self) -> bool {
        [&self.before, &self.after].into_iter().flatten().any(|text| text.contains('\n') || text.len() > WIDEST_INLINE)
    }

    pub fn place(&self) -> &str {
        if self.path.is_empty() { "(model)" } else { &self.path }
    }

    /// What happened at its place, on one line.
    pub fn summary(&self) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        let [before, after] = [&self.before, &self.after]
            .map(|value| value.as_deref().map_or("(none)", |own| if own.is_empty() { "\"\"" } else { own }));
        let text = match self.kind {
            ChangeKind::Added => after.into(),
            ChangeKind::Removed => before.into(),
            ChangeKind::Renamed | ChangeKind::Moved => format!("was {before}"),
            ChangeKind::Connected => format!("{name} from {after}"),
            ChangeKind::Disconnected => format!("{name} from {before}"),
            ChangeKind::Opaque => name.into(),
            _ if self.is_long() => name.into(),
            _ if name.is_empty() => format!("{before} -> {after}"),
            _ => format!("{name}: {before} -> {after}"),
        };
        plain(&text)
    }

    /// For a long value: the lines that changed, each behind `-`, `+` or a blank.
    pub fn changed_lines(&self) -> Vec<String> {
        if !self.is_long()
            || matches!(
                self.kind,
                ChangeKind::Renamed | ChangeKind::Moved | ChangeKind::Connected | ChangeKind::Disconnected
            )
        {
            return Vec::new();
        }
        let [before, after] =
            [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default().lines().collect::<Vec<_>>());
        let difference =
            similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_slices(&before, &after);
        let operations = difference.grouped_ops(1).concat();
        let mut lines: Vec<_> = operations
            .iter()
            .flat_map(|operation| difference.iter_changes(operation))
            .map(|line| plain(&format!("{}{}", line.tag(), line.value())))
            .collect();
        if lines.len() > LINES_SHOWN {
            let more = lines.len() - LINES_SHOWN;
            lines.splice(LINES_SHOWN.., [format!(" and {}", plural(more, "more line"))]);
        }
        lines
    }

    pub fn reach(&self) -> Option<String> {
        let signals = self.signals.as_ref()?;
        Some(plain(&match self.requirements.as_deref() {
            _ if signals.is_empty() => "reaches no mapped signal, so no requirement can see it".into(),
            None => format!("reaches {}", signals.join(", ")),
            Some([]) => format!("reaches {}, but no requirement can see it", signals.join(", ")),
            Some(ids) => format!("reaches {}; seen by {}", signals.join(", "), ids.join(", ")),
        }))
    }

    pub(crate) fn to_text(&self) -> String {
        let style = match self.kind {
            ChangeKind::Added | ChangeKind::Connected => GOOD,
            ChangeKind::Removed | ChangeKind::Disconnected => BAD,
            _ => DOUBTFUL,
        };
        let kind = paint(style, format!("{:13}", self.kind.name()));
        let mut out = format!("{kind}{}  {}\n", paint(STRONG, plain(self.place())), self.summary());
        for line in self.changed_lines() {
            out += &format!(
                "    {}\n",
                paint(
                    if line.starts_with('+') {
                        GOOD
                    } else if line.starts_with('-') {
                        BAD
                    } else {
                        FAINT
                    },
                    &line
                )
            );
        }
        out.extend(self.reach().map(|reach| format!("    {}\n", paint(FAINT, reach))));
        out
    }

    fn to_markdown(&self) -> String {
        let mut out =
            format!("- **{}** {} {}\n", self.kind.name(), code_span(self.place()), code_span(&self.summary()));
        let lines = self.changed_lines();
        if !lines.is_empty() {
            let fence = "`".repeat(longest_backtick_run(&lines.concat()).max(2) + 1);
            out += &format!(
                "  {fence}diff\n{}  {fence}\n",
                lines.iter().map(|line| format!("  {line}\n")).collect::<String>()
            );
        }
        out.extend(self.reach().map(|reach| format!("  - {}\n", code_span(&reach))));
        out
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Nothing inside a code span is markup, and only a longer run of backticks ends one.
fn code_span(text: &str) -> String {
    let (ticks, pad) =
        ("`".repeat(longest_backtick_run(text) + 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", plain(text))
}

impl DiffReport {
    pub fn summary(&self) -> String {
        let is_unseen =
            |change: &&ModelChange| change.requirements.as_ref().or(change.signals.as_ref()).is_some_and(Vec::is_empty);
        let unseen = self.changes.iter().filter(is_unseen).count();
        let mut text = if self.changes.is_empty() {
            "no change to the design".into()
        } else {
            plural(self.changes.len(), "change")
        };
        text.extend((unseen > 0).then(|| format!(", {unseen} of which no requirement can see")));
        text.extend((self.ignored > 0).then(|| format!("; {} of layout or save stamps ignored", self.ignored)));
        text
    }

    pub fn to_markdown(&self) -> String {
        let list = |changes: &[ModelChange]| changes.iter().map(ModelChange::to_markdown).collect::<String>();
        let dumpers =
            if self.dumpers.is_empty() { String::new() } else { format!("\n#### Dumpers\n\n{}", list(&self.dumpers)) };
        format!("### {}: {}\n\n{}{dumpers}", code_span(&self.new), self.summary(), list(&self.changes))
    }
}

impl Report for DiffReport {
    fn to_text(&self) -> String {
        let mut out: String = self.changes.iter().map(ModelChange::to_text).collect();
        if !self.dumpers.is_empty() {
            out += "dumpers:\n";
            out.extend(self.dumpers.iter().map(|change| format!("  {}", change.to_text())));
        }
        out + &self.summary() + "\n"
    }
}
