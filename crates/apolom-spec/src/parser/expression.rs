//! Expressions, by precedence climbing.

use apolom_diag::Diagnostic;

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::syntax::{Expr, ExprKind, Infix, Name, Prefix, Relation};

const MAX_HEIGHT: usize = 500;
const PREFIXES: [(&str, Prefix); 3] = [("NOT", Prefix::Not), ("-", Prefix::Minus), ("+", Prefix::Plus)];
const RELATIONS: [(&str, Relation); 6] = [
    ("==", Relation::Equal),
    ("!=", Relation::Differs),
    ("<", Relation::Below),
    ("<=", Relation::AtMost),
    (">", Relation::Above),
    (">=", Relation::AtLeast),
];
/// With how tightly each binds, and how tightly its right operand must.
const INFIXES: [(&str, (Infix, u8, u8)); 9] = [
    ("->", (Infix::Implies, 1, 1)),
    ("OR", (Infix::Or, 2, 3)),
    ("AND", (Infix::And, 3, power::NOT)),
    ("+", (Infix::Add, power::SUM, 7)),
    ("-", (Infix::Subtract, power::SUM, 7)),
    ("*", (Infix::Times, 7, power::SIGN)),
    (".*", (Infix::EachTimes, 7, power::SIGN)),
    ("/", (Infix::Divide, 7, power::SIGN)),
    ("^", (Infix::Power, 9, power::SIGN)),
];

mod power {
    pub const NOT: u8 = 4;
    pub const COMPARISON: u8 = 5;
    pub const SUM: u8 = 6;
    pub const SIGN: u8 = 8;
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binding_at_least(0)
    }

    /// What the next token means, if it is one of these symbols.
    fn symbol_among<T: Copy>(&self, symbols: &[(&'static str, T)]) -> Option<T> {
        symbols.iter().find(|(symbol, _)| self.is(symbol)).map(|&(_, meaning)| meaning)
    }

    fn too_deep<T>(&mut self) -> Parsed<T> {
        self.report(
            Diagnostic::error(format!("the expression is over the limit of {MAX_HEIGHT} levels"))
                .help("name parts of it with `let`"),
        )
    }

    fn finish(&mut self, start: usize, kind: ExprKind) -> Parsed<Expr> {
        let highest = |exprs: &[Expr]| exprs.iter().map(|expr| expr.height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Freeze(_, inner) | ExprKind::Prefix(_, inner) => inner.height,
            ExprKind::Index(inner, indices) => inner.height.max(highest(indices)),
            ExprKind::Call(_, arguments) => highest(arguments),
            ExprKind::Matrix(rows) => rows.iter().map(|row| highest(row)).max().unwrap_or(0),
            ExprKind::Infix(_, operands) => highest(&**operands),
            ExprKind::Comparisons(first, rest) => {
                rest.iter().map(|(_, expr)| expr.height).fold(first.height, usize::max)
            }
            ExprKind::If(parts) => highest(&**parts),
            _ => 0,
        };
        if height > MAX_HEIGHT { self.too_deep() } else { Ok(Expr { kind, place: self.since(start), height }) }
    }

    fn binding_at_least(&mut self, least: u8) -> Parsed<Expr> {
        self.depth += 1;
        if self.depth > MAX_HEIGHT {
            return self.too_deep();
        }
        let start = self.peek(0).span.start;
        let mut left = self.prefixed()?;
        loop {
            let kind = if least <= power::COMPARISON && self.symbol_among(&RELATIONS).is_some() {
                let mut chain = Vec::new();
                while let Some(relation) = self.symbol_among(&RELATIONS) {
                    self.at += 1;
                    chain.push((relation, self.binding_at_least(power::SUM)?));
                }
                ExprKind::Comparisons(Box::new(left), chain)
            } else if let Some((infix, _, right)) = self.symbol_among(&INFIXES).filter(|&(_, power, _)| power >= least)
            {
                self.at += 1;
                ExprKind::Infix(infix, Box::new([left, self.binding_at_least(right)?]))
            } else {
                break;
            };
            left = self.finish(start, kind)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.peek(0).span.start;
        let kind = if let Some(prefix) = self.symbol_among(&PREFIXES) {
            self.at += 1;
            let least = if prefix == Prefix::Not { power::NOT } else { power::SIGN };
            ExprKind::Prefix(prefix, Box::new(self.binding_at_least(least)?))
        } else if self.keyword(&["if"]).is_some() {
            ExprKind::If(Box::new([self.behind("if")?, self.behind("then")?, self.behind("else")?]))
        } else {
            return self.postfixed();
        };
        self.finish(start, kind)
    }

    fn behind(&mut self, keyword: &str) -> Parsed<Expr> {
        if self.keyword(&[keyword]).is_none() {
            return self.report(
                self.expected(&format!("`{keyword}`"))
                    .help("write `if A then B else C`, or `A -> B` where there is no else"),
            );
        }
        self.at += 1;
        self.expression()
    }

    fn postfixed(&mut self) -> Parsed<Expr> {
        let start = self.peek(0).span.start;
        let mut expr = self.primary()?;
        loop {
            let kind = if self.eat("[") {
                ExprKind::Index(Box::new(expr), self.list("]")?.into_iter().flatten().collect())
            } else if self.eat("'") {
                ExprKind::Call(Name { text: "transpose".into(), place: self.since(start) }, vec![expr])
            } else {
                return Ok(expr);
            };
            expr = self.finish(start, kind)?;
        }
    }

    /// Expressions up to `closer`, in the groups that semicolons make.
    fn list(&mut self, closer: &'static str) -> Parsed<Vec<Vec<Expr>>> {
        let mut groups = vec![Vec::new()];
        while !self.eat(closer) {
            if self.eat(";") {
                groups.push(Vec::new());
                continue;
            }
            let expr = self.expression()?;
            groups.last_mut().into_iter().zip([expr]).for_each(|(group, expr)| group.push(expr));
            if !self.eat(",") && !self.is(";") && !self.is(closer) {
                let problem = self.expected(&format!("`,` or `{closer}`"));
                return self.report(if self.is("=") { problem.help("write `==` to compare") } else { problem });
            }
        }
        Ok(groups)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek(0).clone();
        let kind = match token.kind {
            Kind::Name(_) | Kind::Quoted(_) if !(token.starts_line && self.is_at_heading()) => return self.named(),
            Kind::Number(value) => ExprKind::Number(value),
            Kind::Seconds(value) => ExprKind::Seconds(value),
            Kind::Text(text) => ExprKind::Text(text),
            Kind::Symbol("(") => {
                self.at += 1;
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(Expr { place: self.since(token.span.start), ..inner });
            }
            Kind::Symbol("[") => {
                self.at += 1;
                let mut rows = self.list("]")?;
                // Brackets round one thing only group it.
                return match rows.as_mut_slice() {
                    [only] if only.len() == 1 => Ok(Expr { place: self.since(token.span.start), ..only.remove(0) }),
                    _ => self.finish(token.span.start, ExprKind::Matrix(rows)),
                };
            }
            _ => return self.report(self.expected("a signal, a number or a condition")),
        };
        self.at += 1;
        self.finish(token.span.start, kind)
    }

    fn named(&mut self) -> Parsed<Expr> {
        let (start, mut name) = (self.peek(0).span.start, self.name()?);
        while self.eat(".") {
            name = Name { text: format!("{}.{}", name.text, self.name()?.text), place: self.since(start) };
        }
        let kind = if self.eat("(") {
            ExprKind::Call(name, self.list(")")?.into_iter().flatten().collect())
        } else if self.eat("=") {
            ExprKind::Freeze(name, Box::new(self.binding_at_least(power::SUM)?))
        } else {
            ExprKind::Name(name.text)
        };
        self.finish(start, kind)
    }
}
