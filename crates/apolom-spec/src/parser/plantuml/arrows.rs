//! Finding the arrow in a line, and what it joins. Every part is a slice of the text.

/// Stands for the initial state as a transition's source, and for the final state as its target.
pub const PSEUDO_STATE: &str = "[*]";

/// An arrow such as `-->`, `<-up-` or `-[#red]>`, and what stands left and right of it.
struct ArrowInLine<'a> {
    left: &'a str,
    arrow: &'a str,
    right: &'a str,
}

/// An end is empty where the arrow has nothing on that side.
#[derive(Clone, Copy)]
pub struct ArrowEnds<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

/// The byte offset of the first of the `wanted` characters that is outside double quotes.
pub fn find_unquoted(text: &str, wanted: &[char]) -> Option<usize> {
    let mut is_quoted = false;
    for (offset, character) in text.char_indices() {
        if character == '"' {
            is_quoted = !is_quoted;
        }
        if !is_quoted && wanted.contains(&character) {
            return Some(offset);
        }
    }
    None
}

/// What follows the hyphens, directions and styles between an arrow's heads. `None` if a style is never closed.
fn after_shaft(mut text: &str) -> Option<&str> {
    loop {
        let after_word = text.trim_start_matches(char::is_alphabetic);
        let starts_with_direction = after_word.len() < text.len() && after_word.starts_with(['-', '[']);
        if let Some(after_hyphen) = text.strip_prefix('-') {
            text = after_hyphen;
        } else if text.starts_with('[') && !text.starts_with(PSEUDO_STATE) {
            let (_style, after_style) = text.split_once(']')?;
            text = after_style;
        } else if starts_with_direction {
            text = after_word;
        } else {
            return Some(text);
        }
    }
}

fn find_arrow(text: &str) -> Option<ArrowInLine<'_>> {
    // A colon starts the label, in which no arrow counts.
    let start = find_unquoted(text, &['-', '<', ':'])?;
    let right = after_shaft(text[start..].trim_start_matches('<'))?.trim_start_matches('>');
    let arrow = &text[start..text.len() - right.len()];
    let has_head = arrow.starts_with('<') || arrow.ends_with('>');
    if has_head && arrow.contains('-') { Some(ArrowInLine { left: &text[..start], arrow, right }) } else { None }
}

pub fn has_hidden_arrow(line: &str) -> bool {
    find_arrow(line).is_some_and(|found| found.arrow.contains("hidden"))
}

/// Whether the text starts with an arrow, even a kind that Apolom does not read, such as the half arrow `-/`.
pub fn starts_with_arrow(text: &str) -> bool {
    let after_strokes = text.trim_start_matches(['-', '/', '\\']);
    let strokes = &text[..text.len() - after_strokes.len()];
    let is_half_arrow = strokes.contains('-') && strokes.contains(['/', '\\']);
    is_half_arrow || find_arrow(text).is_some_and(|found| found.left.is_empty())
}

/// The name at one end of an arrow, without its quotes and activation marks. `None` for other text.
fn name_at_end(text: &str) -> Option<&str> {
    let name = text.trim().trim_end_matches(['+', '-', ' ']);
    let is_quoted = name.starts_with('"') && name.ends_with('"');
    let is_plain = name.chars().all(|character| character.is_alphanumeric() || "_ .[]".contains(character));
    let is_history = name.contains("[H");
    if name == PSEUDO_STATE || is_quoted || is_plain && !is_history { Some(name.trim_matches('"')) } else { None }
}

/// The names that the arrow in `text` joins. `None` if there is no arrow, or an end is not a name.
pub fn arrow_ends(text: &str) -> Option<ArrowEnds<'_>> {
    let ArrowInLine { left, arrow, right } = find_arrow(text)?;
    let colour_start = find_unquoted(right, &['#']).unwrap_or(right.len());
    let left = name_at_end(left)?;
    let right = name_at_end(&right[..colour_start])?;
    Some(if arrow.starts_with('<') { ArrowEnds { from: right, to: left } } else { ArrowEnds { from: left, to: right } })
}
