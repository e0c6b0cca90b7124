//! Text in, tokens or diagnostics out.

use insta::assert_snapshot;

use super::{Token, TokenKind, as_name, tokens};
use crate::testing::{joined, rendered, source, table};

fn show(token: &Token) -> String {
    match &token.kind {
        TokenKind::Name(name) => format!("name({name})"),
        TokenKind::Quoted(name) => format!("quoted({name})"),
        TokenKind::Text(text) => format!("text({text})"),
        TokenKind::Number(number) => format!("number({number})"),
        TokenKind::Seconds(seconds) => format!("seconds({seconds})"),
        TokenKind::Symbol(symbol) => symbol.to_string(),
        TokenKind::Invalid => "invalid".into(),
        TokenKind::End => "end".into(),
    }
}

/// The tokens before the end, and below them any errors.
fn lexed(text: &str) -> String {
    let mut problems = Vec::new();
    let mut tokens = tokens(&source(text), &mut problems);
    assert_eq!(tokens.pop().unwrap().kind, TokenKind::End);
    format!("{}\n{}", joined(&tokens, " ", show), rendered(&problems)).trim_end().into()
}

#[test]
fn numbers() {
    let inputs = ["12", "1.5 .5 2.", "1e3 1E-3 2.5e+1", "2.*x", "2./x", "2.^x", "2 x"];
    assert_snapshot!(table(&inputs, lexed), @"
    12               =>  number(12)
    1.5 .5 2.        =>  number(1.5) number(0.5) number(2)
    1e3 1E-3 2.5e+1  =>  number(1000) number(0.001) number(25)
    2.*x             =>  number(2) .* name(x)
    2./x             =>  number(2) / name(x)
    2.^x             =>  number(2) ^ name(x)
    2 x              =>  number(2) name(x)
    ");
}

#[test]
fn a_number_with_a_unit_is_a_time() {
    let inputs = ["2s 2 sec 2S", "300ms", "5us 5µs", "5ns", "1.5min", "2 h", "2 speed"];
    assert_snapshot!(table(&inputs, lexed), @"
    2s 2 sec 2S  =>  seconds(2) seconds(2) seconds(2)
    300ms        =>  seconds(0.3)
    5us 5µs      =>  seconds(0.000005) seconds(0.000005)
    5ns          =>  seconds(0.000000005)
    1.5min       =>  seconds(90)
    2 h          =>  seconds(7200)
    2 speed      =>  number(2) name(speed)
    ");
}

#[test]
fn each_spelling_of_an_operator_gives_one_symbol() {
    let inputs = [
        "-> => ==> ⟹ ⇒ →",
        "AND and && & ∧",
        "OR Or || | ∨",
        "NOT not ! ~ ¬",
        "!= ~= <> ≠",
        "<= ≤ >= ≥",
        "^ ** .^",
        "- −",
        "∃",
    ];
    assert_snapshot!(table(&inputs, lexed), @"
    -> => ==> ⟹ ⇒ →  =>  -> -> -> -> -> ->
    AND and && & ∧   =>  AND AND AND AND AND
    OR Or || | ∨     =>  OR OR OR OR OR
    NOT not ! ~ ¬    =>  NOT NOT NOT NOT NOT
    != ~= <> ≠       =>  != != != !=
    <= ≤ >= ≥        =>  <= <= >= >=
    ^ ** .^          =>  ^ ^ ^
    - −              =>  - -
    ∃                =>  name(Exists)
    ");
}

#[test]
fn names_and_text() {
    let inputs = ["bus.leaf_2", "höhe android", "`with blanks` `and`", r#""a // b""#, "x // y"];
    assert_snapshot!(table(&inputs, lexed), @r#"
    bus.leaf_2           =>  name(bus) . name(leaf_2)
    höhe android         =>  name(höhe) name(android)
    `with blanks` `and`  =>  quoted(with blanks) quoted(and)
    "a // b"             =>  text(a // b)
    x // y               =>  name(x)
    "#);
}

#[test]
fn only_three_slashes_at_the_start_of_a_line_describe_the_next_token() {
    let text = "\u{feff}/// One,\r\n/// two.\n//// Not this.\n// Nor this.\na b /// Nor this.\nc";
    let tokens = tokens(&source(text), &mut Vec::new());
    let descriptions: Vec<_> = tokens.iter().map(|token| token.description.as_str()).collect();
    assert_eq!(descriptions, ["One, two.", "", "", ""]);
    let line_starts: Vec<_> = tokens.iter().map(|token| token.starts_line).collect();
    assert_eq!(line_starts, [true, false, true, true]);
}

#[test]
fn a_mistake_is_one_token_and_lexing_goes_on() {
    assert_snapshot!(lexed("5kg + 1"), @"
    invalid + number(1)
    error: `kg` is no unit of time
     --> s.trio:1:1
      |
    1 | 5kg + 1
      | ^^^
      |
      = help: use s, ms, us, ns, min or h; other quantities have no unit, and a product needs `*`
    ");
    assert_snapshot!(lexed("a $ b"), @"
    name(a) invalid name(b)
    error: unexpected `$`
     --> s.trio:1:3
      |
    1 | a $ b
      |   ^
      |
      = help: put a name that holds such characters in `backticks`, and use plain quotes and hyphens
    ");
    let text = r#"
        a "open
        b"#;
    assert_snapshot!(lexed(text), @r#"
    name(a) invalid name(b)
    error: this " is never closed
     --> s.trio:1:3
      |
    1 | a "open
      |   ^^^^^
      |
      = help: close it on the same line
    "#);
    let text = "
        a % a $ comment
        b";
    assert_snapshot!(lexed(text), @"
    name(a) invalid name(b)
    error: unexpected `%`
     --> s.trio:1:3
      |
    1 | a % a $ comment
      |   ^^^^^^^^^^^^^
      |
      = help: comments start with `//`, and a remainder is mod(a, b)
    ");
}

#[test]
fn a_name_gets_backticks_where_it_needs_them() {
    let inputs = ["speed_2", "two words", "2nd", "Else", "a`b", ""];
    assert_snapshot!(table(&inputs, as_name), @"
    speed_2    =>  speed_2
    two words  =>  `two words`
    2nd        =>  `2nd`
    Else       =>  `Else`
    a`b        =>  `a b`
               =>  ``
    ");
}
