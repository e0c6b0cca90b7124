//! Just enough reading of Scilab code to tell which variables it sets and reads, and which files it writes.

/// Functions that can give a value to any variable.
const LOADERS: [&str; 4] = ["exec", "execstr", "load", "loadmatfile"];
/// Functions whose only file is one that they write.
const WRITERS: [&str; 8] = ["mputl", "csvWrite", "write_csv", "fprintfMat", "write", "save", "savematfile", "diary"];
/// Each is closed by an `end`.
const BLOCKS: [&str; 6] = ["if", "for", "while", "select", "switch", "try"];

pub struct Token<'a> {
    pub text: &'a str,
    /// A name that a statement such as `K = 4` gives a value to.
    pub is_assigned: bool,
    /// A name in the brackets of `[K, b] = f()`.
    is_result: bool,
    /// It is part of a statement that may set variables in some other way.
    pub may_assign: bool,
    pub ends_statement: bool,
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_%#$!?".contains(c)
}

fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// Each with the code that follows it. Joined, they are the code again.
fn pieces(code: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &code[at..];
        let first = rest.chars().next()?;
        let until = |ends: &dyn Fn(char) -> bool| rest.char_indices().skip(1).find(|&(_, c)| ends(c)).map(|(at, _)| at);
        let transposes = first == '\'' && code[..at].ends_with(|c| is_word(c) || ")]}.'".contains(c));
        let length = match first {
            '/' if rest.starts_with("//") => until(&|c| c == '\n'),
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            '"' | '\'' if !transposes => until(&|c| "\"'\n".contains(c)).map(|end| end + 1),
            '.' => until(&|c| c != '.'),
            ' ' | '\t' => until(&|c| !" \t".contains(c)),
            _ if is_word(first) => until(&|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (text, after) = rest.split_at(length.unwrap_or(rest.len()));
        at += text.len();
        Some((text, after))
    })
}

/// What functions assign is their own.
pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let (mut found, mut depth, mut open_in_function) = (Vec::new(), 0, 0);
    let (mut starts_statement, mut is_continued, mut is_command, mut in_results) = (true, false, false, false);
    for (text, after) in pieces(code) {
        let (next, in_function) = (after.trim_start_matches([' ', '\t']), open_in_function > 0);
        let (is_name, is_first) = (text.starts_with(is_word), starts_statement && !in_function);
        let is_assigned = is_first && is_name && next.starts_with('=') && !next.starts_with("==");
        let loads = LOADERS.contains(&text) && !is_assigned && (starts_statement || next.starts_with('('));
        let breaks = matches!(text, ";" | "," | "\n") && !is_continued;
        in_results = is_first && text == "[" || in_results && depth > 0;
        found.push(Token {
            text,
            is_assigned,
            is_result: in_results && is_name && depth == 1,
            may_assign: in_results || loads && !in_function,
            ends_statement: depth == 0 && !in_function && breaks,
        });
        depth += i32::from(text.starts_with(['(', '[', '{'])) - i32::from(text.starts_with([')', ']', '}']));
        match text {
            "function" if depth == 0 => open_in_function += 1,
            "end" | "endfunction" if depth == 0 && in_function => open_in_function -= 1,
            _ if depth == 0 && in_function && BLOCKS.contains(&text) => open_in_function += 1,
            _ => {}
        }
        if text == "\n" || !text.trim().is_empty() && !is_comment(text) {
            if starts_statement {
                // In a command such as `cd ..`, dots continue no line.
                is_command = is_name && !BLOCKS.contains(&text) && next.starts_with(|c| c == '.' || is_word(c));
            }
            starts_statement = depth == 0 && (breaks || matches!(text, "then" | "else" | "do" | "try" | "catch"));
            is_continued = text.starts_with("..") && !is_command;
        }
    }
    found
}

pub fn significant_tokens(code: &str) -> Vec<Token<'_>> {
    let mut found = tokens(code);
    found.retain(|token| !token.text.starts_with([' ', '\t']) && !is_comment(token.text));
    found
}

/// Whether the code gives a value to this variable even if it has one.
pub fn assigns(code: &str, name: &str) -> bool {
    let (tokens, mut is_default) = (significant_tokens(code), false);
    let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
    tokens.iter().enumerate().any(|(at, token)| {
        is_default = match texts[at..] {
            ["if", "~", "exists" | "isdef", "(", asked, ")", "then" | "," | "\n", ..] => {
                asked.trim_matches(['"', '\'']) == name
            }
            ["end" | "else" | "elseif", ..] => false,
            _ => is_default,
        };
        (token.is_assigned || token.is_result) && token.text == name && !is_default
    })
}

/// The parts of the code that can read a variable. Strings are among them, since they may be evaluated.
pub fn read_parts(code: &str) -> impl Iterator<Item = &str> {
    let mut previous = "";
    significant_tokens(code).into_iter().filter_map(move |token| {
        let is_field = std::mem::replace(&mut previous, token.text) == ".";
        (!token.is_assigned && !token.is_result && !is_field).then_some(token.text)
    })
}

/// The code without its comments, and without the names of files that it only writes.
pub fn without_outputs(code: &str) -> String {
    let (mut kept, mut callers, mut previous) = (String::new(), Vec::new(), "");
    for (text, after) in pieces(code).filter(|(text, _)| !is_comment(text)) {
        match text {
            "(" => callers.push(previous),
            ")" => _ = callers.pop(),
            _ => {}
        }
        let opens_to_write = || {
            let mode = after.trim_start().strip_prefix(',').and_then(|rest| pieces(rest.trim_start()).next());
            mode.is_some_and(|(mode, _)| {
                mode.trim_matches(['"', '\'']).starts_with(['w', 'a'])
                    && mode.ends_with(['"', '\''])
                    && !mode.contains('+')
            })
        };
        let is_output = text.starts_with(['"', '\''])
            && callers.last().is_some_and(|&caller| WRITERS.contains(&caller) || caller == "mopen" && opens_to_write());
        kept += if is_output { "''" } else { text };
        previous = text;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_statements_assign() {
        let code = "a=1, b = f(x, no=2); // no=3\ns='x; no=4'; c=b'; d=1; no==5\nif a then e=1; end\n\
                    function r=g(), no=1; endfunction\nno(2)=1; é=[1;\n2]; f = g + .. // more\nno=6\n\
                    cd ..\nh=1\nfunction r=g(), if a then no=1, end; no=2; end\ni=1";
        let names: Vec<_> = tokens(code).into_iter().filter(|own| own.is_assigned).map(|own| own.text).collect();
        assert_eq!(names, ["a", "b", "s", "c", "d", "e", "é", "f", "h", "i"]);
    }

    #[test]
    fn a_default_replaces_no_value() {
        assert!(!assigns("if ~exists('k') then k = 1; end", "k"));
        for code in [
            "if exists('k') then k = 1; end",
            "if ~exists('j') then k = 1; end",
            "if ~isdef('k'), end; k = 1",
            "[j, k] = f()",
        ] {
            assert!(assigns(code, "k"), "{code}");
        }
    }

    #[test]
    fn a_variable_named_like_a_loader_loads_nothing() {
        assert!(tokens("load = 1; select load\ncase 1 then end").iter().all(|token| !token.may_assign));
    }

    #[test]
    fn files_that_are_only_written_are_left_out() {
        let code = "mputl(mgetl('in'), 'out'); mopen('log', 'at'); mopen('data', 'r') // 'old'";
        assert_eq!(without_outputs(code), "mputl(mgetl('in'), ''); mopen('', 'at'); mopen('data', 'r') ");
    }
}
