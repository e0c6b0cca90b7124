//! Cuts Scilab code into words, strings, comments, blanks and signs.

pub const QUOTES: [char; 2] = ['"', '\''];
pub const BLANKS: [char; 2] = [' ', '\t'];

pub struct Lexeme<'a> {
    pub text: &'a str,
    /// All the code that follows it.
    pub after: &'a str,
}

pub fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || "_%#$!?".contains(character)
}

/// A word that is neither a number nor the `$` of an index.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| is_word_char(first) && !first.is_ascii_digit() && first != '$')
}

pub fn is_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// Cuts the code into lexemes. Nothing is dropped, so their texts join to the code again.
pub fn lexemes(code: &str) -> impl Iterator<Item = Lexeme<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (before, rest) = code.split_at(offset);
        let (text, after) = rest.split_at(lexeme_length(before, rest)?);
        offset += text.len();
        Some(Lexeme { text, after })
    })
}

/// The length of the lexeme that `rest` starts with, or `None` at the end of the code.
fn lexeme_length(before: &str, rest: &str) -> Option<usize> {
    let first = rest.chars().next()?;
    let is_transpose = first == '\'' && before.ends_with(|last| is_word_char(last) || ")]}.'".contains(last));
    let length = match first {
        '/' if rest.starts_with("//") => find_after_first(rest, |next| next == '\n'),
        '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|inside| inside + "/**/".len()),
        '"' | '\'' if !is_transpose => find_after_first(rest, |next| "\"'\n".contains(next)).map(|end| end + 1),
        '.' => find_after_first(rest, |next| next != '.'),
        ' ' | '\t' => find_after_first(rest, |next| !BLANKS.contains(&next)),
        _ if is_word_char(first) => find_after_first(rest, |next| !is_word_char(next)),
        _ => Some(first.len_utf8()),
    };
    Some(length.unwrap_or(rest.len()))
}

/// Like `str::find`, but passes over the first character.
fn find_after_first(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let (offset, _) = text.char_indices().skip(1).find(|&(_, character)| is_wanted(character))?;
    Some(offset)
}
