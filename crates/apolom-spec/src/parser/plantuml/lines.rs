//! Cutting a diagram into the lines that mean something, and a line into its parts. Every part is a slice of the text.

/// The initial state where a transition leaves it, and the final state where one leads to it.
pub const PSEUDO_STATE: &str = "[*]";
/// Lines that start with these only style a diagram.
const STYLING: [&str; 8] = ["@startuml", "@enduml", "caption", "hide", "show", "scale", "!theme", "!pragma"];
/// The text of these stands on the same line, or on those up to `end` and the same word.
const CAPTIONS: [&str; 3] = ["title", "header", "footer"];
const NOTES: [&str; 4] = ["note", "hnote", "rnote", "legend"];

/// In lower case, and without a colour as in `alt#Gold`.
pub fn first_word(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, &line[line.len()..]));
    (word.split('#').next().unwrap_or(word).to_lowercase(), rest.trim())
}

fn find_unquoted(text: &str, wanted: &[char]) -> Option<usize> {
    let mut is_quoted = false;
    text.find(|c| {
        is_quoted ^= c == '"';
        !is_quoted && wanted.contains(&c)
    })
}

pub fn split_label(line: &str) -> Option<(&str, &str)> {
    find_unquoted(line, &[':']).map(|at| (line[..at].trim(), line[at + 1..].trim()))
}

/// PlantUML takes a block comment out of a line only at its start or its end.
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
enum Aside {
    Comment,
    Text,
    Style,
    Skin,
}

impl Aside {
    fn is_closed_by(self, whole: &str) -> bool {
        let line = without_comments(whole).to_lowercase();
        match self {
            Self::Comment => whole.ends_with("'/"),
            Self::Text => line
                .strip_prefix("end")
                .map(str::trim)
                .is_some_and(|what| NOTES.contains(&what) || CAPTIONS.contains(&what)),
            Self::Style => line.ends_with("</style>"),
            Self::Skin => line == "}",
        }
    }
}

pub fn statements(text: &str) -> Vec<&str> {
    let (mut found, mut aside) = (Vec::new(), None::<Aside>);
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).peekable();
    while let Some(whole) = lines.next() {
        let line = without_comments(whole);
        let (word, rest) = match first_word(line) {
            (place, rest)
                if matches!(&*place, "left" | "right" | "center") && CAPTIONS.contains(&&*first_word(rest).0) =>
            {
                first_word(rest)
            }
            parts => parts,
        };
        let is_keyword = |words: &[&str]| words.contains(&&*word) && !starts_with_arrow(rest);
        let is_hidden = |[_, arrow, _]: [&str; 3]| arrow.contains("hidden");
        match aside {
            Some(open) => aside = aside.filter(|_| !open.is_closed_by(whole)),
            _ if line.starts_with("/'") => aside = Some(Aside::Comment),
            _ if line.is_empty() || line.starts_with('\'') => {}
            _ if matches!(line, "left to right direction" | "top to bottom direction") => {}
            _ if line.starts_with("<style>") => aside = Some(Aside::Style).filter(|open| !open.is_closed_by(line)),
            _ if is_keyword(&["skinparam"]) => {
                aside = (line.ends_with('{') || lines.peek() == Some(&"{")).then_some(Aside::Skin)
            }
            _ if is_keyword(&NOTES) => {
                aside = (split_label(line).is_none() && !rest.starts_with('"')).then_some(Aside::Text)
            }
            _ if is_keyword(&CAPTIONS) => aside = rest.is_empty().then_some(Aside::Text),
            _ if is_keyword(&STYLING) || arrow_in(line).is_some_and(is_hidden) => {}
            _ => found.push(line),
        }
    }
    // A note that is never closed would swallow the rest of the design.
    found.extend(aside.and(text.trim_end().lines().last()));
    found
}

/// Also with one that is not read, such as the half arrow `-/`.
fn starts_with_arrow(text: &str) -> bool {
    let shaft = &text[..text.find(|c| !"-/\\".contains(c)).unwrap_or(text.len())];
    shaft.contains('-') && shaft.contains(['/', '\\']) || arrow_in(text).is_some_and(|[left, ..]| left.is_empty())
}

/// An arrow such as `-->`, `<-up-` or `-[#red]>`, between what stands left and right of it.
fn arrow_in(text: &str) -> Option<[&str; 3]> {
    let start = find_unquoted(text, &['-', '<', ':'])?;
    let mut rest = text[start..].trim_start_matches('<');
    loop {
        let directed = rest.trim_start_matches(char::is_alphabetic);
        rest = match rest.strip_prefix('-') {
            Some(later) => later,
            None if rest.starts_with('[') && !rest.starts_with(PSEUDO_STATE) => rest.split_once(']')?.1,
            None if directed.len() < rest.len() && directed.starts_with(['-', '[']) => directed,
            None => break,
        };
    }
    let end = text.len() - rest.trim_start_matches('>').len();
    let arrow = &text[start..end];
    (arrow.contains('-') && (arrow.starts_with('<') || arrow.ends_with('>')))
        .then(|| [&text[..start], arrow, &text[end..]])
}

/// What an arrow joins, in the order of its direction.
pub fn ends(text: &str) -> Option<[&str; 2]> {
    let [left, arrow, right] = arrow_in(text)?;
    // After a receiver may come its activation and a colour.
    let right = &right[..find_unquoted(right, &['#']).unwrap_or(right.len())];
    let [left, right] = [left, right].map(|own| own.trim().trim_end_matches(['+', '-', ' ']));
    let is_name = |own: &str| {
        own == PSEUDO_STATE
            || own.starts_with('"') && own.ends_with('"')
            || own.chars().all(|c| c.is_alphanumeric() || "_ .[]".contains(c)) && !own.contains("[H")
    };
    let ends = if arrow.starts_with('<') { [right, left] } else { [left, right] };
    ends.into_iter().all(is_name).then(|| ends.map(|own| own.trim_matches('"')))
}
