//! Summaries as Markdown, for a pull request or a job summary.

use crate::summary::{Summary, Tone};
use crate::text::clipped;
use crate::trace::Trace;

/// These keep a comment within what GitHub takes.
const MOST_ROWS: usize = 50;
const LONGEST_CELL: usize = 240;

/// Text that can be no markup, link, mention or end of a cell.
fn escaped(text: &str) -> String {
    let mut out = String::new();
    for character in clipped(text, LONGEST_CELL).chars() {
        match character {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // A word joiner keeps it from naming a user or an issue.
            '@' | '#' => out.extend([character, '\u{2060}']),
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '!' => out.extend(['\\', character]),
            // Between letters it is no emphasis.
            '_' if !out.ends_with(char::is_alphanumeric) => out += "\\_",
            _ => out.push(character),
        }
    }
    out.replace("://", ":\u{2060}//")
}

/// Nothing if there are no rows.
pub fn table<const COLUMNS: usize>(heading: [&str; COLUMNS], rows: Vec<[String; COLUMNS]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut out = format!("\n| {} |\n|{}\n", heading.join(" | "), "---|".repeat(COLUMNS));
    for row in rows.iter().take(MOST_ROWS) {
        out += &format!("| {} |\n", row.each_ref().map(|cell| escaped(cell)).join(" | "));
    }
    if rows.len() > MOST_ROWS {
        out += &format!("\nAnd {} more, which the JSON and the page have.\n", rows.len() - MOST_ROWS);
    }
    out
}

pub fn matrix(matrix: &[Trace]) -> String {
    let mut traces: Vec<_> = matrix.iter().collect();
    traces.sort_by_key(|trace| trace.standing().tone);
    let row = |trace: &Trace| {
        let rules: Vec<_> = trace.rules.iter().map(|rule| rule.id.as_str()).collect();
        [trace.id.clone(), trace.text.clone(), trace.standing().word.into(), rules.join(", ")]
    };
    table(["Listed requirement", "Text", "Verdict", "Rules"], traces.into_iter().map(row).collect())
}

pub fn of_summary(summary: &Summary) -> String {
    let mut out = format!("### {}: {}\n\n{}\n", summary.title, summary.standing.word, escaped(&summary.headline));
    if !summary.left_out.is_empty() {
        out += "\n**Left out**\n\n";
        out.extend(summary.left_out.iter().map(|omission| format!("- {}\n", escaped(&omission.in_brief()))));
    }
    let concerns = summary.concerns_by_urgency().into_iter().filter(|concern| concern.standing.tone < Tone::Good);
    let rows = concerns.map(|concern| [concern.subject.clone(), concern.standing.word.into(), concern.reason.clone()]);
    out += &table(["Needs attention", "Verdict", "Why"], rows.collect());
    let facts = summary
        .judged
        .iter()
        .map(|fact| [fact.label.into(), fact.text.clone(), fact.sha256.clone().unwrap_or_default()]);
    format!(
        "{out}\n<details><summary>What was judged</summary>\n{}\n</details>\n",
        table(["What", "Which", "SHA-256"], facts.collect())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text() {
        assert_eq!(escaped("a|b\n<i>_x_ max_roll [l](u) `c`"), "a\\|b &lt;i&gt;\\_x_ max_roll \\[l\\](u) \\`c\\`");
    }
}
