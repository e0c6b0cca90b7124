//! Whether free text in a diagram may demand something, and so must not be passed over.

const TRIGGERS: &str = "entry exit do during en du ex on bind";
const AMOUNTS: &str = "once twice thrice one two three four five six seven eight nine ten times within least most";
const BOUNDS: [&str; 4] = ["x", "max", "min", "upto"];
const MARKUP: &str = "b i u s w color size font back sub sup";
const LONG_UNITS: &str = "hour second minute cycle sample";
const LONGEST_SHORT_UNIT: usize = 3;

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

/// Without tags such as `<color:red>`, and without web addresses.
fn plain(line: &str) -> String {
    let mut pieces = line.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    let untagged = pieces.fold(start, |text, piece| match piece.split_once('>') {
        Some((tag, rest)) if words(tag).next().is_some_and(|name| is_among(MARKUP, name)) && !tag.contains(" =") => {
            text + rest
        }
        _ => text + "<" + piece,
    });
    let is_address =
        |word: &&str| ["http://", "https://"].iter().any(|start| word.trim_start_matches('[').starts_with(start));
    untagged.split(' ').filter(|word| !is_address(word)).collect::<Vec<_>>().join(" ")
}

/// Whether a slash stands inside a unit, as in `km/h`.
fn is_unit(before: &str, after: &str) -> bool {
    let unit = after.split([' ', ',', '.', ')']).next().unwrap_or_default();
    !before.ends_with(' ')
        && ((1..=LONGEST_SHORT_UNIT).contains(&unit.len()) || is_among(LONG_UNITS, unit))
        && !after.contains('(')
}

/// Whether a state's description may be an action, in the notation of UML or of Stateflow.
pub fn is_action(label: &str) -> bool {
    label.split("\\n").map(plain).any(|line| {
        let is_trigger = |word: Option<&str>| word.is_some_and(|word| is_among(TRIGGERS, word));
        let mut heads = line.split_inclusive(['/', ':']).filter(|head| head.ends_with(['/', ':']));
        line.contains(['=', '['])
            || heads.any(|head| is_trigger(words(head).next()) || is_trigger(words(head).next_back()))
            || line.split_once('/').is_some_and(|(before, after)| !is_unit(before, after))
    })
}

/// Whether free text may state a count or a time.
pub fn has_amount(text: &str) -> bool {
    words(&text.to_lowercase().replace("\\n", " ")).any(|word| {
        let number = BOUNDS.iter().find_map(|bound| word.strip_prefix(bound)).unwrap_or(word);
        number.starts_with(|c: char| c.is_ascii_digit()) || is_among(AMOUNTS, word)
    })
}
