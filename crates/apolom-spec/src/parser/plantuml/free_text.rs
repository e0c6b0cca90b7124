//! Whether free text in a diagram may demand something, and so must not be passed over.

use super::LINE_BREAK;

const ACTION_TRIGGERS: &[&str] = &["entry", "exit", "do", "during", "en", "du", "ex", "on", "bind"];
const AMOUNT_WORDS: &[&str] = &[
    "once", "twice", "thrice", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "times",
    "within", "least", "most",
];
/// Prefixes that a count may have, as in `x3` or `max5`.
const NUMBER_PREFIXES: &[&str] = &["x", "max", "min", "upto"];
const MARKUP_TAGS: &[&str] = &["b", "i", "u", "s", "w", "color", "size", "font", "back", "sub", "sup"];
const LONG_UNITS: &[&str] = &["hour", "second", "minute", "cycle", "sample"];
const LONGEST_SHORT_UNIT: usize = 3;

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// `tag` is what stands between `<` and `>`.
fn is_markup(tag: &str) -> bool {
    words(tag).next().is_some_and(|name| is_among(MARKUP_TAGS, name)) && !tag.contains(" =")
}

/// Removes markup tags such as `<color:red>`.
fn without_markup(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, after_tag)) if is_markup(tag) => text.push_str(after_tag),
            _ => {
                text.push('<');
                text.push_str(piece);
            }
        }
    }
    text
}

fn is_web_address(word: &str) -> bool {
    let word = word.trim_start_matches('[');
    word.starts_with("http://") || word.starts_with("https://")
}

fn without_web_addresses(line: &str) -> String {
    let kept: Vec<_> = line.split(' ').filter(|word| !is_web_address(word)).collect();
    kept.join(" ")
}

/// Whether the slash between `before` and `after` is part of a unit, as in `km/h`.
fn is_slash_of_unit(before: &str, after: &str) -> bool {
    let unit = after.split([' ', ',', '.', ')']).next().unwrap_or_default();
    let is_unit = (1..=LONGEST_SHORT_UNIT).contains(&unit.len()) || is_among(LONG_UNITS, unit);
    is_unit && !before.ends_with(' ') && !after.contains('(')
}

/// Whether the line has the trigger of a state's action, as in `entry /` or `on tick:`.
fn has_action_trigger(line: &str) -> bool {
    let is_trigger = |word: &str| is_among(ACTION_TRIGGERS, word);
    let mut heads = line.split_inclusive(['/', ':']).filter(|head| head.ends_with(['/', ':']));
    heads.any(|head| words(head).next().is_some_and(is_trigger) || words(head).next_back().is_some_and(is_trigger))
}

fn line_may_be_action(written: &str) -> bool {
    let line = without_web_addresses(&without_markup(written));
    let has_action_slash = line.split_once('/').is_some_and(|(before, after)| !is_slash_of_unit(before, after));
    line.contains(['=', '[']) || has_action_trigger(&line) || has_action_slash
}

/// Whether a state's description may be an action, in the notation of UML or of Stateflow.
pub fn may_be_action(description: &str) -> bool {
    description.split(LINE_BREAK).any(line_may_be_action)
}

fn is_amount(word: &str) -> bool {
    let number = NUMBER_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    number.starts_with(|character: char| character.is_ascii_digit()) || is_among(AMOUNT_WORDS, word)
}

/// Whether free text may state a count or a time.
pub fn may_state_amount(text: &str) -> bool {
    words(&text.to_lowercase().replace(LINE_BREAK, " ")).any(is_amount)
}
