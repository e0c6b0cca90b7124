//! The statements of Breach's `.stl` files. Each begins a line, and a formula may go on over further lines.

use super::cursor::{Cursor, Read};
use super::draft::{Draft, Heading, Role};
use super::term::Kind;
use super::tokens::{Token, TokenKind};

pub fn read(cursor: &mut Cursor, draft: &mut Draft) {
    while !cursor.is_at_end() {
        let start = *cursor;
        let read = statement(cursor, draft).and_then(|()| {
            if cursor.is_at_end() || is_at_statement(cursor) { Ok(()) } else { Err(cursor.expected("an operator")) }
        });
        if let Err(problem) = read {
            draft.errors.push(problem);
            cursor.recover(&start, is_at_statement);
        }
    }
}

fn is_at_statement(cursor: &Cursor) -> bool {
    let [first, second] = [cursor.peek(0), cursor.peek(1)];
    let is_declaration = ["param", "signal", "input", "output"].contains(&first.text) && second.kind == TokenKind::Word;
    first.starts_line && (is_declaration || second.text == ":=")
}

fn statement(cursor: &mut Cursor, draft: &mut Draft) -> Read<()> {
    let first = cursor.peek(0);
    if cursor.peek(1).text == ":=" {
        let name = cursor.word()?.text;
        cursor.take();
        return draft.define(&Heading::new(first, name, Role::Formula), cursor);
    }
    if cursor.eat("param") {
        return parameters(cursor, draft, first);
    }
    _ = cursor.eat("input") || cursor.eat("output");
    if !cursor.eat("signal") {
        return Err(cursor.expected("`NAME := FORMULA`, `param` or `signal`"));
    }
    loop {
        draft.signal_kinds.insert(cursor.word()?.text.into(), Kind::Number);
        if !cursor.eat(",") {
            return Ok(());
        }
    }
}

fn parameters<'a>(cursor: &mut Cursor<'a>, draft: &mut Draft, mut first: &'a Token<'a>) -> Read<()> {
    loop {
        let name = cursor.word()?.text;
        cursor.expect("=")?;
        draft.define(&Heading::new(first, name, Role::Constant), cursor)?;
        cursor.eat(";");
        if !cursor.eat(",") {
            return Ok(());
        }
        first = cursor.peek(0);
    }
}
