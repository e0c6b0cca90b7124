//! Expressions, by precedence climbing.

use apolom_diag::Diagnostic;

use super::{Parsed, Parser};
use crate::lexer::TokenKind;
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
const INFIXES: [(&str, Infix); 9] = [
    ("->", Infix::Implies),
    ("OR", Infix::Or),
    ("AND", Infix::And),
    ("+", Infix::Add),
    ("-", Infix::Subtract),
    ("*", Infix::Times),
    (".*", Infix::EachTimes),
    ("/", Infix::Divide),
    ("^", Infix::Power),
];

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

impl Precedence {
    fn of(infix: Infix) -> Self {
        match infix {
            Infix::Implies => Self::Implies,
            Infix::Or => Self::Or,
            Infix::And => Self::And,
            Infix::Add | Infix::Subtract => Self::Sum,
            Infix::Times | Infix::EachTimes | Infix::Divide => Self::Product,
            Infix::Power => Self::Power,
        }
    }

    /// The loosest precedence that the right operand of `infix` may have. `->` and `^` group from the right, and the
    /// others from the left.
    fn right_of(infix: Infix) -> Self {
        match infix {
            Infix::Implies => Self::Implies,
            Infix::Or => Self::And,
            Infix::And => Self::Not,
            Infix::Add | Infix::Subtract => Self::Product,
            Infix::Times | Infix::EachTimes | Infix::Divide | Infix::Power => Self::Sign,
        }
    }

    fn after(prefix: Prefix) -> Self {
        match prefix {
            Prefix::Not => Self::Not,
            Prefix::Minus | Prefix::Plus => Self::Sign,
        }
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.expression_at_least(Precedence::Implies)
    }

    /// Parses an expression that is not nested in another. It resets the depth, which an earlier error may have left
    /// above zero.
    pub(super) fn outermost_expression(&mut self) -> Parsed<Expr> {
        self.expression_depth = 0;
        self.expression()
    }

    /// An expression that must run up to the next item or clause. After an error, it is [`ExprKind::Invalid`].
    pub(super) fn whole_expression(&mut self) -> Expr {
        let start = self.offset();
        if let Ok(expr) = self.outermost_expression()
            && self.expect_end_of_expression().is_ok()
        {
            return expr;
        }
        self.skip_to_boundary();
        Expr { kind: ExprKind::Invalid, place: self.place_since(start), height: 0 }
    }

    fn expect_end_of_expression(&mut self) -> Parsed<()> {
        if self.eat(";") || self.is_at_boundary() || self.is_at_misspelt_heading() {
            return Ok(());
        }
        let help = if self.is_at("=") {
            "write `==` to compare"
        } else if self.is_at(",") {
            "decimals are written with a point"
        } else {
            "join conditions with AND, OR or `->`; put a name with blanks in `backticks`"
        };
        self.report(self.expected("an operator").help(help))
    }

    /// Whether a misspelt heading such as `requirment r` or `mian:` comes next. It gets a better error as a heading
    /// than as a missing operator.
    fn is_at_misspelt_heading(&self) -> bool {
        self.peek(0).starts_line
            && matches!(self.peek(0).kind, TokenKind::Name(_))
            && matches!(self.peek(1).kind, TokenKind::Name(_) | TokenKind::Symbol(":"))
    }

    /// What the next token means, if it is one of these symbols.
    fn symbol_among<T: Copy>(&self, symbols: &[(&'static str, T)]) -> Option<T> {
        symbols.iter().find(|(symbol, _)| self.is_at(symbol)).map(|&(_, meaning)| meaning)
    }

    fn report_too_deep<T>(&mut self) -> Parsed<T> {
        let problem = Diagnostic::error(format!("the expression is over the limit of {MAX_HEIGHT} levels"));
        self.report(problem.help("name parts of it with `let`"))
    }

    /// The expression from `start` to the last token taken.
    fn finish(&mut self, start: usize, kind: ExprKind) -> Parsed<Expr> {
        let height = 1 + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
        if height > MAX_HEIGHT {
            return self.report_too_deep();
        }
        Ok(Expr { kind, place: self.place_since(start), height })
    }

    /// Parses an expression, stopping before any operator that is looser than `loosest`.
    fn expression_at_least(&mut self, loosest: Precedence) -> Parsed<Expr> {
        self.expression_depth += 1;
        if self.expression_depth > MAX_HEIGHT {
            return self.report_too_deep();
        }
        let start = self.offset();
        let mut left = self.prefixed()?;
        loop {
            let kind = if Precedence::Comparison >= loosest && self.symbol_among(&RELATIONS).is_some() {
                ExprKind::Comparisons(Box::new(left), self.comparison_chain()?)
            } else if let Some(infix) = self.symbol_among(&INFIXES)
                && Precedence::of(infix) >= loosest
            {
                self.advance();
                let right = self.expression_at_least(Precedence::right_of(infix))?;
                ExprKind::Infix(infix, Box::new([left, right]))
            } else {
                break;
            };
            left = self.finish(start, kind)?;
        }
        self.expression_depth -= 1;
        Ok(left)
    }

    /// The `< b <= c` of `a < b <= c`.
    fn comparison_chain(&mut self) -> Parsed<Vec<(Relation, Expr)>> {
        let mut chain = Vec::new();
        while let Some(relation) = self.symbol_among(&RELATIONS) {
            self.advance();
            chain.push((relation, self.expression_at_least(Precedence::Sum)?));
        }
        Ok(chain)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        let kind = if let Some(prefix) = self.symbol_among(&PREFIXES) {
            self.advance();
            ExprKind::Prefix(prefix, Box::new(self.expression_at_least(Precedence::after(prefix))?))
        } else if self.is_at_keyword("if") {
            ExprKind::If(Box::new([self.part_of_if("if")?, self.part_of_if("then")?, self.part_of_if("else")?]))
        } else {
            return self.postfixed();
        };
        self.finish(start, kind)
    }

    fn part_of_if(&mut self, keyword: &str) -> Parsed<Expr> {
        if !self.eat_keyword(keyword) {
            let problem = self.expected(&format!("`{keyword}`"));
            return self.report(problem.help("write `if A then B else C`, or `A -> B` where there is no else"));
        }
        self.expression()
    }

    fn postfixed(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        let mut expr = self.primary()?;
        loop {
            let kind = if self.eat("[") {
                ExprKind::Index(Box::new(expr), self.list_until("]")?)
            } else if self.eat("'") {
                ExprKind::Call(Name { text: "transpose".into(), place: self.place_since(start) }, vec![expr])
            } else {
                return Ok(expr);
            };
            expr = self.finish(start, kind)?;
        }
    }

    /// Expressions up to `closer`, where a semicolon means no more than a comma.
    fn list_until(&mut self, closer: &'static str) -> Parsed<Vec<Expr>> {
        Ok(self.rows_until(closer)?.into_iter().flatten().collect())
    }

    /// Expressions up to `closer`, in the rows that semicolons make.
    fn rows_until(&mut self, closer: &'static str) -> Parsed<Vec<Vec<Expr>>> {
        let mut rows = Vec::new();
        let mut row = Vec::new();
        while !self.eat(closer) {
            if self.eat(";") {
                rows.push(std::mem::take(&mut row));
                continue;
            }
            row.push(self.expression()?);
            if !self.eat(",") && !self.is_at(";") && !self.is_at(closer) {
                let problem = self.expected(&format!("`,` or `{closer}`"));
                return self.report(if self.is_at("=") { problem.help("write `==` to compare") } else { problem });
            }
        }
        rows.push(row);
        Ok(rows)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        let begins_next_item = self.peek(0).starts_line && self.is_at_heading();
        let kind = match self.peek(0).kind.clone() {
            TokenKind::Name(_) | TokenKind::Quoted(_) if !begins_next_item => return self.name_call_or_freeze(),
            TokenKind::Symbol("(") => return self.parenthesised(),
            TokenKind::Symbol("[") => return self.bracketed(),
            TokenKind::Number(value) => ExprKind::Number(value),
            TokenKind::Seconds(value) => ExprKind::Seconds(value),
            TokenKind::Text(text) => ExprKind::Text(text),
            TokenKind::Name(_) | TokenKind::Quoted(_) | TokenKind::Symbol(_) | TokenKind::Invalid | TokenKind::End => {
                return self.report(self.expected("a signal, a number or a condition"));
            }
        };
        self.advance();
        self.finish(start, kind)
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(Expr { place: self.place_since(start), ..inner })
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        self.expect("[")?;
        let mut rows = self.rows_until("]")?;
        // Brackets around a single expression only group it, as parentheses do.
        if let [row] = rows.as_mut_slice()
            && row.len() == 1
        {
            return Ok(Expr { place: self.place_since(start), ..row.remove(0) });
        }
        self.finish(start, ExprKind::Matrix(rows))
    }

    fn name_call_or_freeze(&mut self) -> Parsed<Expr> {
        let start = self.offset();
        let name = self.dotted_name()?;
        let kind = if self.eat("(") {
            ExprKind::Call(name, self.list_until(")")?)
        } else if self.eat("=") {
            ExprKind::Freeze(name, Box::new(self.expression_at_least(Precedence::Sum)?))
        } else {
            ExprKind::Name(name.text)
        };
        self.finish(start, kind)
    }
}
