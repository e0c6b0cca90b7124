//! The statements of RTAMT's specifications. They need nothing between them.

use super::cursor::{Cursor, Read};
use super::draft::{Draft, Heading, Role};
use super::term::Kind;

const TYPES: [&str; 5] = ["float", "real", "int", "long", "bool"];

pub fn read(cursor: &mut Cursor, draft: &mut Draft) {
    // A formula without a name gets that of the specification.
    let mut usual_name = "out";
    while !cursor.is_at_end() {
        let start = *cursor;
        if let Err(problem) = statement(cursor, draft, &mut usual_name) {
            draft.errors.push(problem);
            cursor.recover(&start, |cursor| cursor.peek(0).starts_line);
        }
    }
}

fn statement<'a>(cursor: &mut Cursor<'a>, draft: &mut Draft, usual_name: &mut &'a str) -> Read<()> {
    let first = cursor.peek(0);
    if cursor.eat("specification") {
        *usual_name = cursor.word()?.text;
    } else if cursor.eat("from") {
        cursor.word()?;
        cursor.expect("import")?;
        cursor.word()?;
    } else if cursor.eat("@") {
        while !cursor.is_at_end() && cursor.take().text != ")" {}
    } else if cursor.eat("const") {
        cursor.word()?;
        let name = cursor.word()?.text;
        cursor.expect("=")?;
        draft.define(&Heading::new(first, name, Role::Constant), cursor)?;
    } else if cursor.eat("input") || cursor.eat("output") || TYPES.contains(&first.text) {
        cursor.word()?;
        draft.signal_kinds.insert(cursor.word()?.text.into(), Kind::Number);
    } else {
        let mut name = *usual_name;
        if cursor.peek(1).text == "=" {
            name = cursor.word()?.text;
            cursor.take();
        }
        draft.define(&Heading::new(first, name, Role::Formula), cursor)?;
        let is_ended =
            cursor.is_at(";") || cursor.is_at_end() || cursor.peek(0).starts_line || cursor.peek(1).text == "=";
        if !is_ended {
            return Err(cursor.expected("an operator"));
        }
    }
    cursor.eat(";");
    Ok(())
}
