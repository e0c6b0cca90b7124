//! The statements of MoonLight's scripts.

use super::cursor::{Cursor, Read};
use super::draft::{Draft, Heading, Role};
use super::term::Kind;

const KEYWORDS: [&str; 7] = ["type", "const", "signal", "space", "domain", "default", "formula"];

pub fn read(cursor: &mut Cursor, draft: &mut Draft) {
    if cursor.is_at("monitor") {
        let problem = cursor.error_at(cursor.peek(0), "`monitor` is from MoonLight's first syntax, which is not read");
        let cure = "put `signal { ... }` at the top, and write each monitor as `formula NAME(real a) = ...;`";
        return draft.errors.push(problem.help(cure));
    }
    while !cursor.is_at_end() {
        let start = *cursor;
        if let Err(problem) = statement(cursor, draft) {
            draft.errors.push(problem);
            cursor.recover(&start, |cursor| KEYWORDS.contains(&cursor.peek(0).text));
        }
    }
}

fn statement(cursor: &mut Cursor, draft: &mut Draft) -> Read<()> {
    let first = cursor.peek(0);
    if cursor.eat("signal") {
        for (name, kind) in declarations(cursor, ["{", ";", "}"])? {
            draft.signal_kinds.insert(name.into(), kind);
        }
        return Ok(());
    }
    if cursor.eat("space") {
        // Only a formula that uses the space is refused.
        cursor.expect("{")?;
        cursor.expect("edges")?;
        declarations(cursor, ["{", ";", "}"])?;
        return cursor.expect("}");
    }
    if cursor.eat("domain") {
        cursor.word()?;
    } else if cursor.is_at("type") {
        let problem = cursor.error_at(first, "the values of a `type` have no numbers that a log could have");
        return Err(problem.help("declare the signal as `int`, and the values with `const`"));
    } else if cursor.eat("const") {
        let name = cursor.word()?.text;
        cursor.expect("=")?;
        draft.define(&Heading::new(first, name, Role::Constant), cursor)?;
    } else {
        cursor.eat("default");
        cursor.expect("formula")?;
        let mut heading = Heading::new(first, cursor.word()?.text, Role::Formula);
        if cursor.is_at("(") {
            heading.parameters = declarations(cursor, ["(", ",", ")"])?;
        }
        cursor.expect("=")?;
        draft.define(&heading, cursor)?;
    }
    cursor.expect(";")
}

/// A list of names with their types.
fn declarations<'a>(cursor: &mut Cursor<'a>, [opener, separator, closer]: [&str; 3]) -> Read<Vec<(&'a str, Kind)>> {
    cursor.expect(opener)?;
    let mut declared = Vec::new();
    while !cursor.eat(closer) {
        let kind = if cursor.word()?.text == "bool" { Kind::Condition } else { Kind::Number };
        declared.push((cursor.word()?.text, kind));
        if !cursor.is_at(closer) {
            cursor.expect(separator)?;
        }
    }
    Ok(declared)
}
