//! Cutting a diagram into the lines that mean something, and a line into its parts. Every part is a slice of the text.

use super::arrows::{find_unquoted, has_hidden_arrow, starts_with_arrow};

/// Lines that start with these only style a diagram.
const STYLING: [&str; 8] = ["@startuml", "@enduml", "caption", "hide", "show", "scale", "!theme", "!pragma"];
/// Keywords whose text follows on the same line, or on the next lines up to a closer such as `end title`.
const CAPTIONS: [&str; 3] = ["title", "header", "footer"];
const NOTES: [&str; 4] = ["note", "hnote", "rnote", "legend"];

/// The first word, in lower case and without a colour as in `alt#Gold`, and the rest of the line.
pub fn first_word(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, &line[line.len()..]));
    (word.split('#').next().unwrap_or(word).to_lowercase(), rest.trim())
}

/// The first word after any alignment, as in `left header`, and the rest of the line.
fn keyword_of(line: &str) -> (String, &str) {
    let (word, rest) = first_word(line);
    if matches!(word.as_str(), "left" | "right" | "center") {
        let (second_word, after_second) = first_word(rest);
        if CAPTIONS.contains(&second_word.as_str()) {
            return (second_word, after_second);
        }
    }
    (word, rest)
}

/// Splits a line at its first colon outside quotes, into the head and the label. `None` if there is no such colon.
pub fn split_label(line: &str) -> Option<(&str, &str)> {
    let colon = find_unquoted(line, &[':'])?;
    Some((line[..colon].trim(), line[colon + 1..].trim()))
}

/// Strips `/' ... '/` comments from the start and the end of a line. PlantUML does not strip them elsewhere.
fn without_comments(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix("/'").and_then(|rest| rest.split_once("'/")) {
        line = rest.trim();
    }
    while let Some((rest, _)) = line.strip_suffix("'/").and_then(|rest| rest.rsplit_once("/'")) {
        line = rest.trim();
    }
    line
}

/// Lines that are passed over, up to one that closes them.
#[derive(Clone, Copy)]
enum SkippedBlock {
    Comment,
    NoteOrCaption,
    Style,
    SkinParameters,
}

impl SkippedBlock {
    fn is_closed_by(self, written: &str) -> bool {
        let line = without_comments(written).to_lowercase();
        match self {
            Self::Comment => written.ends_with("'/"),
            Self::NoteOrCaption => {
                let Some(closed) = line.strip_prefix("end").map(str::trim) else { return false };
                NOTES.contains(&closed) || CAPTIONS.contains(&closed)
            }
            Self::Style => line.ends_with("</style>"),
            Self::SkinParameters => line == "}",
        }
    }
}

enum LineRole {
    Statement,
    Skipped,
    Opens(SkippedBlock),
}

/// Classifies a line that is outside any [`SkippedBlock`] and has had its comments stripped.
fn role_of(line: &str, next_line: Option<&str>) -> LineRole {
    if line.starts_with("/'") {
        return LineRole::Opens(SkippedBlock::Comment);
    }
    let is_direction = matches!(line, "left to right direction" | "top to bottom direction");
    if line.is_empty() || line.starts_with('\'') || is_direction {
        return LineRole::Skipped;
    }
    if line.starts_with("<style>") {
        let is_closed = SkippedBlock::Style.is_closed_by(line);
        return if is_closed { LineRole::Skipped } else { LineRole::Opens(SkippedBlock::Style) };
    }
    let (word, rest) = keyword_of(line);
    // Before an arrow, the word is the name of a state or a participant.
    let is_keyword_among = |keywords: &[&str]| keywords.contains(&word.as_str()) && !starts_with_arrow(rest);
    if is_keyword_among(&["skinparam"]) {
        let has_braces = line.ends_with('{') || next_line == Some("{");
        if has_braces { LineRole::Opens(SkippedBlock::SkinParameters) } else { LineRole::Skipped }
    } else if is_keyword_among(&NOTES) {
        let has_text = split_label(line).is_some() || rest.starts_with('"');
        if has_text { LineRole::Skipped } else { LineRole::Opens(SkippedBlock::NoteOrCaption) }
    } else if is_keyword_among(&CAPTIONS) {
        if rest.is_empty() { LineRole::Opens(SkippedBlock::NoteOrCaption) } else { LineRole::Skipped }
    } else if is_keyword_among(&STYLING) || has_hidden_arrow(line) {
        LineRole::Skipped
    } else {
        LineRole::Statement
    }
}

/// Returns the lines that are neither comments, notes nor styling. Also returns the line that opens a comment, a note or
/// styling which is never closed, if there is one, since that swallows the rest of the design.
pub fn statements(text: &str) -> (Vec<&str>, Option<&str>) {
    let mut statements = Vec::new();
    let mut open_block: Option<(SkippedBlock, &str)> = None;
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).peekable();
    while let Some(written) = lines.next() {
        if let Some((block, _)) = open_block {
            if block.is_closed_by(written) {
                open_block = None;
            }
            continue;
        }
        let line = without_comments(written);
        match role_of(line, lines.peek().copied()) {
            LineRole::Statement => statements.push(line),
            LineRole::Skipped => {}
            LineRole::Opens(block) => open_block = Some((block, written)),
        }
    }
    (statements, open_block.map(|(_, opening_line)| opening_line))
}
