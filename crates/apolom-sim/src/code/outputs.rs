//! Tells the files that Scilab code only writes from those that it may read.

use super::lexer::{Lexeme, QUOTES, is_comment, lexemes};

/// Functions whose only file is one that they write.
const WRITERS: [&str; 8] = ["mputl", "csvWrite", "write_csv", "fprintfMat", "write", "save", "savematfile", "diary"];

/// The code without its comments, and without the names of files that it only writes.
pub fn without_outputs(code: &str) -> String {
    let mut kept = String::new();
    // What stands before each bracket that is open.
    let mut open_calls = Vec::new();
    let mut previous = "";
    for Lexeme { text, after } in lexemes(code) {
        if is_comment(text) {
            continue;
        }
        match text {
            "(" => open_calls.push(previous),
            ")" => _ = open_calls.pop(),
            _ => {}
        }
        let is_string = text.starts_with(QUOTES);
        let is_output = is_string && open_calls.last().is_some_and(|function| only_writes(function, after));
        kept += if is_output { "''" } else { text };
        previous = text;
    }
    kept
}

fn only_writes(function: &str, after_file_name: &str) -> bool {
    WRITERS.contains(&function) || (function == "mopen" && next_argument(after_file_name).is_some_and(is_write_mode))
}

/// The first lexeme after the comma that `code` starts with.
fn next_argument(code: &str) -> Option<&str> {
    let after_comma = code.trim_start().strip_prefix(',')?;
    Some(lexemes(after_comma.trim_start()).next()?.text)
}

/// Whether an `mopen` mode only writes. A mode with `+` reads too.
fn is_write_mode(mode: &str) -> bool {
    mode.trim_matches(QUOTES).starts_with(['w', 'a']) && mode.ends_with(QUOTES) && !mode.contains('+')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_are_only_written_are_left_out() {
        let code = "mputl(mgetl('in'), 'out'); mopen('log', 'at'); mopen('data', 'r') // 'old'";
        assert_eq!(without_outputs(code), "mputl(mgetl('in'), ''); mopen('', 'at'); mopen('data', 'r') ");
    }
}
