//! Reading one formula by a grammar.

use std::collections::BTreeSet;

use apolom_diag::Diagnostic;

use super::Dialect;
use super::cursor::{Cursor, Read};
use super::draft::Draft;
use super::grammar::Grammar;
use super::operators::{Infix, Prefix, Window, function, refusal, require};
use super::term::{Kind, Level, Term};
use super::tokens::{Token, TokenKind};
use crate::as_name;

const MOST_DEPTH: usize = 400;
/// Some operators repeat an operand, so nesting them can double the text at each level.
const MOST_BYTES: usize = 1 << 20;
const UNITS: [&str; 4] = ["s", "ms", "us", "ns"];

pub struct Formula {
    pub term: Term,
    pub traits: Traits,
}

/// What a formula uses.
#[derive(Default)]
pub struct Traits {
    /// By their place in the draft.
    pub definitions: BTreeSet<usize>,
    pub signals: BTreeSet<String>,
    /// Parameters that the file gives no value.
    pub undeclared: BTreeSet<String>,
    pub looks_ahead: bool,
    pub features: BTreeSet<Feature>,
}

/// What a tool and a spec may treat differently.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Window,
    BoundWithoutUnit,
    Shift,
    Equality,
    LateUntil,
}

/// A formula as the tool groups it.
pub struct Reading {
    pub formula: Formula,
    /// A reader would group it otherwise.
    pub is_surprising: bool,
}

/// `parameters` are those of the formula itself. If only the usual order of operators makes sense of it, that is taken.
pub fn read(cursor: &mut Cursor, draft: &Draft, parameters: &[(&str, Kind)]) -> Read<Reading> {
    let [by_tool, as_usual] = [Grammar::of(draft.dialect), Grammar::usual(draft.dialect)].map(|grammar| {
        let mut reader = Reader { cursor: *cursor, draft, grammar, parameters, traits: Traits::default(), depth: 0 };
        let term = reader.at_least(0);
        (reader.cursor.position, term.map(|term| Formula { term, traits: reader.traits }))
    });
    let (end, chosen, is_surprising) = match (by_tool, as_usual) {
        ((end, Ok(formula)), (_, usual)) => {
            let is_surprising = usual.is_ok_and(|usual| usual.term.text != formula.term.text);
            (end, Ok(formula), is_surprising)
        }
        (_, (end, usual)) => (end, usual, false),
    };
    cursor.position = end;
    Ok(Reading { formula: chosen?, is_surprising })
}

struct Reader<'a, 'd> {
    cursor: Cursor<'a>,
    draft: &'d Draft<'d>,
    grammar: Grammar,
    parameters: &'d [(&'d str, Kind)],
    traits: Traits,
    depth: usize,
}

impl Reader<'_, '_> {
    fn placed<T>(&self, result: Read<T>, token: &Token) -> Read<T> {
        result.map_err(|problem| problem.at(self.draft.source, token.span.clone()))
    }

    /// Reads up to the first operator that is looser than the rank `loosest`.
    fn at_least(&mut self, loosest: usize) -> Read<Term> {
        let depth_before = self.depth;
        self.go_deeper(0)?;
        let mut left = self.prefixed()?;
        while let Some((infix, rank, right_rank)) = self.grammar.infix(self.cursor.peek(0).text)
            && rank >= loosest
        {
            let token = self.cursor.take();
            if let Infix::Refused(cause, cure) = infix {
                return self.placed(Err(refusal(token.text, cause, cure)), token);
            }
            let window = if infix.takes_window() { self.window()? } else { None };
            self.note_infix(infix, window.as_ref());
            let right = self.at_least(right_rank)?;
            left = self.placed(infix.apply(&left, &right, window.as_ref()), token)?;
            self.go_deeper(left.text.len())?;
        }
        self.depth = depth_before;
        Ok(left)
    }

    fn go_deeper(&mut self, bytes: usize) -> Read<()> {
        self.depth += 1;
        if self.depth <= MOST_DEPTH && bytes <= MOST_BYTES {
            return Ok(());
        }
        let message = format!("the formula is over the limit of {MOST_DEPTH} levels, or of 1 MB as a spec");
        Err(self.cursor.error_at(self.cursor.peek(0), message).help("give parts of it names of their own"))
    }

    fn note_infix(&mut self, infix: Infix, window: Option<&Window>) {
        self.traits.looks_ahead |= matches!(infix, Infix::Until | Infix::ClosedUntil | Infix::Unless);
        if matches!(infix, Infix::Plain("==" | "!=", _)) {
            self.traits.features.insert(Feature::Equality);
        }
        if window.is_some_and(|window| !window.starts_now()) {
            self.traits.features.insert(Feature::LateUntil);
        }
    }

    fn prefixed(&mut self) -> Read<Term> {
        let Some((prefix, rank)) = self.grammar.prefix(self.cursor.peek(0).text) else { return self.primary() };
        let token = self.cursor.take();
        match prefix {
            Prefix::Refused(cause, cure) => return self.placed(Err(refusal(token.text, cause, cure)), token),
            Prefix::Shift(_) => _ = self.traits.features.insert(Feature::Shift),
            _ => {}
        }
        self.traits.looks_ahead |= matches!(prefix, Prefix::Always | Prefix::Eventually);
        let window = if prefix.takes_window() { self.window()? } else { None };
        let operand = self.at_least(rank)?;
        self.placed(prefix.apply(&operand, window.as_ref()), token)
    }

    fn window(&mut self) -> Read<Option<Window>> {
        let opener = self.cursor.peek(0);
        if !self.cursor.eat("[") {
            return Ok(None);
        }
        let (near, near_unit) = self.bound()?;
        // Breach also takes MATLAB's `[0 5]`.
        if !self.cursor.eat(",") && !self.cursor.eat(":") && self.draft.dialect != Dialect::Breach {
            return Err(self.cursor.expected("`,`"));
        }
        let (far, far_unit) = self.bound()?;
        self.cursor.expect("]")?;
        if near_unit.is_some() && far_unit.is_none() {
            return Err(self.cursor.error_at(opener, "only the first bound has a unit").help("give both one"));
        }
        let unit = far_unit.unwrap_or("s");
        if let (Some(near), Some(far), true) = (near.literal, far.literal, near_unit.unwrap_or(unit) == unit)
            && (near > far || near < 0.0)
        {
            return Err(self
                .cursor
                .error_at(opener, "the interval is empty or negative")
                .help("write [a, b] with 0 <= a <= b"));
        }
        self.traits.features.insert(Feature::Window);
        self.traits.features.extend(far_unit.is_none().then_some(Feature::BoundWithoutUnit));
        Ok(Window { bounds: [(near, near_unit.unwrap_or(unit)), (far, unit)] }.if_bounded())
    }

    fn bound(&mut self) -> Read<(Term, Option<&'static str>)> {
        let count = self.number()?;
        let has_units = self.draft.dialect == Dialect::Rtamt;
        Ok((count, UNITS.into_iter().find(|unit| has_units && self.cursor.eat(unit))))
    }

    fn number(&mut self) -> Read<Term> {
        let first = self.cursor.peek(0);
        let term = self.at_least(0)?;
        self.placed(require(Kind::Number, &[&term]), first).map(|()| term)
    }

    fn primary(&mut self) -> Read<Term> {
        let token = self.cursor.peek(0);
        let closer = match (token.kind, token.text) {
            (TokenKind::Number(value), _) => {
                self.cursor.take();
                return Ok(Term::number(value));
            }
            (TokenKind::Word, word) if self.grammar.infix(word).is_none() => return self.named(),
            (_, "(") => ")",
            (_, "{") if self.draft.dialect == Dialect::MoonLight => "}",
            _ => return Err(self.cursor.expected("a signal, a number or a formula")),
        };
        self.cursor.take();
        let inner = self.at_least(0)?;
        self.cursor.expect(closer).map(|()| inner)
    }

    fn named(&mut self) -> Read<Term> {
        let token = self.cursor.take();
        let name = token.text;
        let is_breach = self.draft.dialect == Dialect::Breach;
        if is_breach && self.cursor.eat("[") {
            return self.sample_of(name);
        }
        if let Some(&(_, kind)) = self.parameters.iter().find(|(parameter, _)| *parameter == name) {
            return Ok(Term::atom(as_name(name), kind));
        }
        let defined = self.draft.find(name);
        let is_call = self.cursor.is_at("(") && !self.cursor.peek(0).starts_line;
        let arguments = if is_call { self.arguments()? } else { Vec::new() };
        let arguments: Vec<_> = arguments.iter().collect();
        if let Some(index) = defined {
            self.traits.definitions.insert(index);
            return self.placed(self.draft.use_of(index, &arguments), token);
        }
        if is_call {
            return self.placed(function(name, &arguments), token);
        }
        Ok(match name {
            "true" | "false" => Term::atom(name, Kind::Condition),
            "inf" | "Inf" => Term::number(f64::INFINITY),
            "pi" if is_breach => Term::atom(name, Kind::Number),
            "t" if is_breach => Term::new("Clock() / 1s".into(), Level::Product, Kind::Number),
            _ => return self.undefined(token),
        })
    }

    fn undefined(&mut self, token: &Token) -> Read<Term> {
        let name = token.text;
        match (self.draft.dialect, self.draft.signal_kinds.get(name)) {
            (Dialect::Breach, None) => {
                self.traits.undeclared.insert(name.into());
                Ok(Term::atom(as_name(name), Kind::Number))
            }
            (Dialect::Breach, Some(_)) => Err(self
                .cursor
                .error_at(token, format!("the signal `{name}` has no time"))
                .help(format!("write `{name}[t]`"))),
            (Dialect::MoonLight, None) if !self.draft.takes_any_signal => {
                let problem = self.cursor.error_at(token, format!("`{name}` is not declared"));
                Err(problem.suggest(name, self.draft.signal_kinds.keys().map(String::as_str)))
            }
            (_, kind) => Ok(self.signal(name, kind.copied().unwrap_or(Kind::Number))),
        }
    }

    fn signal(&mut self, name: &str, kind: Kind) -> Term {
        self.traits.signals.insert(name.into());
        Term::atom(name.split('.').map(as_name).collect::<Vec<_>>().join("."), kind)
    }

    /// The rest of Breach's `x[t]` or `x[t+dt]`.
    fn sample_of(&mut self, name: &str) -> Read<Term> {
        let signal = self.signal(name, Kind::Number);
        let index = self.cursor.peek(0);
        if !self.cursor.eat("t") || !["]", "+", "-"].contains(&self.cursor.peek(0).text) {
            let problem = Diagnostic::error("a spec reads a signal at `t`, or at a distance from it");
            return self.placed(Err(problem.help(format!("write `{name}[t]` or `{name}[t+dt]`"))), index);
        }
        if self.cursor.eat("]") {
            return Ok(signal);
        }
        let distance = self.number()?.times_unit("s");
        self.cursor.expect("]")?;
        self.traits.features.insert(Feature::Shift);
        Ok(Term::call("Dist", &[&signal, &distance], Kind::Number))
    }

    fn arguments(&mut self) -> Read<Vec<Term>> {
        self.cursor.expect("(")?;
        let mut arguments = Vec::new();
        while !self.cursor.eat(")") {
            if !arguments.is_empty() {
                self.cursor.expect(",")?;
            }
            arguments.push(self.at_least(0)?);
        }
        Ok(arguments)
    }
}
