//! Tokens into items. An error ends one item or rule, and parsing goes on with the next.

mod designs;
mod expression;
pub mod plantuml;

use apolom_diag::{Diagnostic, Source, Span};

use crate::Spurious;
use crate::lexer::{Kind, Token, tokens};
use crate::syntax::{Clauses, Expr, ExprKind, Item, ItemKind, Name, Place, Rule};

const ITEMS: [&str; 12] = [
    "requirement",
    "machine",
    "scenario",
    "fragment",
    "module",
    "const",
    "let",
    "enum",
    "behavior",
    "behaviour",
    "cover",
    "import",
];
const CLAUSES: [&str; 5] = ["main", "constraint", "safeguard", "assume", "spurious"];
const MAX_MODULE_DEPTH: usize = 50;

/// The error is in `problems` already.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    problems: &'a mut Vec<Diagnostic>,
}

pub fn parse(source: &Source, problems: &mut Vec<Diagnostic>) -> Vec<Item> {
    Parser { source, tokens: tokens(source, problems), at: 0, depth: 0, problems }.items(0)
}

/// A lone expression, such as the value of `--set`.
pub fn parse_expression(source: &Source, problems: &mut Vec<Diagnostic>) -> Expr {
    Parser { source, tokens: tokens(source, problems), at: 0, depth: 0, problems }.whole_expression()
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn place(&self, span: Span) -> Place {
        Place { source: self.source.clone(), span }
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: usize) -> Place {
        self.place(start..self.tokens[self.at.saturating_sub(1)].span.end.max(start))
    }

    fn is(&self, symbol: &'static str) -> bool {
        self.peek(0).kind == Kind::Symbol(symbol)
    }

    fn eat(&mut self, symbol: &'static str) -> bool {
        let found = self.is(symbol);
        self.at += usize::from(found);
        found
    }

    fn keyword<'k>(&self, among: &[&'k str]) -> Option<&'k str> {
        let Kind::Name(name) = &self.peek(0).kind else { return None };
        among.iter().copied().find(|keyword| keyword.eq_ignore_ascii_case(name))
    }

    fn report<T>(&mut self, problem: Diagnostic) -> Parsed<T> {
        if self.peek(0).kind != Kind::Invalid {
            self.problems.push(problem.at(self.source, self.peek(0).span.clone()));
        }
        Err(Reported)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match &self.source.text()[self.peek(0).span.clone()] {
            "" => Diagnostic::error(format!("expected {what}, but the text ends")),
            found => Diagnostic::error(format!("expected {what}, found `{found}`")),
        }
    }

    fn expect(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.report(self.expected(&format!("`{symbol}`"))) }
    }

    fn name(&mut self) -> Parsed<Name> {
        let Token { kind: Kind::Name(text) | Kind::Quoted(text), span, .. } = self.peek(0).clone() else {
            return self
                .report(self.expected("a name").help("a name has letters, digits and `_`, or stands in `backticks`"));
        };
        self.at += 1;
        Ok(Name { text, place: self.place(span) })
    }

    /// Whether an item or a clause begins here. Their keywords are also free for signals to use.
    fn is_at_heading(&self) -> bool {
        let is_named =
            matches!(self.peek(1).kind, Kind::Name(_) | Kind::Quoted(_) | Kind::Text(_)) && !self.peek(1).starts_line;
        self.keyword(&ITEMS).is_some() && is_named
            || self.keyword(&CLAUSES).is_some() && (is_named || self.peek(1).kind == Kind::Symbol(":"))
    }

    fn is_at_boundary(&self) -> bool {
        self.is_at_heading() || self.is("}") || self.peek(0).kind == Kind::End
    }

    fn skip_to_boundary(&mut self) {
        let mut depth = 0usize;
        while self.peek(0).kind != Kind::End && (depth > 0 || !self.is_at_boundary()) {
            depth = (depth + usize::from(self.is("{"))).saturating_sub(usize::from(self.is("}")));
            self.at += 1;
        }
    }

    fn items(&mut self, depth: usize) -> Vec<Item> {
        let mut items = Vec::new();
        while self.peek(0).kind != Kind::End && !(depth > 0 && self.is("}")) {
            let start = self.at;
            if !self.eat(";") && self.item(depth, &mut items).is_err() {
                self.at = self.at.max(start + 1);
                self.skip_to_boundary();
            }
        }
        items
    }

    fn item(&mut self, depth: usize, items: &mut Vec<Item>) -> Parsed<()> {
        let description = self.peek(0).description.clone();
        let Some(keyword) = self.keyword(&ITEMS) else {
            let problem =
                self.expected("`requirement`, `module`, `const`, `let`, `enum`, `behavior`, `cover`, `machine`, `scenario` or `import`");
            return self.report(problem.suggest(&self.source.text()[self.peek(0).span.clone()], ITEMS));
        };
        self.at += 1;
        let name = match self.peek(0).clone() {
            Token { kind: Kind::Text(text), span, .. } if keyword == "import" => {
                self.at += 1;
                Name { text, place: self.place(span) }
            }
            _ if keyword == "import" => return self.report(self.expected("a file name in quotes")),
            _ => self.name()?,
        };
        let kind = self.item_body(keyword, depth);
        let outcome = kind.as_ref().map(drop).map_err(|_| Reported);
        items.push(Item { name, description, kind: kind.unwrap_or(ItemKind::Invalid) });
        outcome
    }

    fn item_body(&mut self, keyword: &str, depth: usize) -> Parsed<ItemKind> {
        Ok(match keyword {
            "import" => ItemKind::Import,
            "const" if self.is_at_boundary() => ItemKind::Const(None),
            "const" => ItemKind::Const(Some(self.after("=")?)),
            "let" => ItemKind::Let(self.after("=")?),
            "machine" => ItemKind::Machine(Box::new(self.machine()?)),
            "scenario" | "fragment" => ItemKind::Scenario(Box::new(self.scenario(keyword == "fragment")?)),
            "cover" => ItemKind::Cover(self.after(":")?),
            "enum" => ItemKind::Enum(self.variants()?),
            "requirement" if self.eat("{") => ItemKind::Requirement(Box::new(self.clauses()?)),
            "requirement" => {
                let main = Some(Rule { name: None, description: String::new(), expr: self.after(":")? });
                ItemKind::Requirement(Box::new(Clauses { main, ..Clauses::default() }))
            }
            "module" if depth == MAX_MODULE_DEPTH => {
                return self
                    .report(Diagnostic::error(format!("modules nest deeper than the limit of {MAX_MODULE_DEPTH}")));
            }
            "module" => {
                self.expect("{")?;
                let items = self.items(depth + 1);
                _ = self.expect("}");
                ItemKind::Module(items)
            }
            _ => ItemKind::Behavior(self.parameters()?, self.after("=")?),
        })
    }

    fn after(&mut self, symbol: &'static str) -> Parsed<Expr> {
        self.expect(symbol).map(|()| self.whole_expression())
    }

    /// An expression that must run up to the next item or clause.
    fn whole_expression(&mut self) -> Expr {
        let start = self.peek(0).span.start;
        self.depth = 0;
        let parsed = self.expression();
        let parsed = parsed.and_then(|expr| {
            let is_misspelt_heading = self.peek(0).starts_line
                && matches!(
                    (&self.peek(0).kind, &self.peek(1).kind),
                    (Kind::Name(_), Kind::Name(_) | Kind::Symbol(":"))
                );
            match self.peek(0).kind.clone() {
                _ if self.eat(";") || self.is_at_boundary() || is_misspelt_heading => Ok(expr),
                Kind::Symbol("=") => self.report(self.expected("an operator").help("write `==` to compare")),
                Kind::Symbol(",") => {
                    self.report(self.expected("an operator").help("decimals are written with a point"))
                }
                _ => self.report(
                    self.expected("an operator")
                        .help("join conditions with AND, OR or `->`; put a name with blanks in `backticks`"),
                ),
            }
        });
        parsed.unwrap_or_else(|Reported| {
            self.skip_to_boundary();
            Expr { kind: ExprKind::Invalid, place: self.since(start), height: 0 }
        })
    }

    fn variants(&mut self) -> Parsed<Vec<(Name, f64)>> {
        self.expect("{")?;
        let mut variants: Vec<(Name, f64)> = Vec::new();
        while !self.eat("}") {
            let (name, mut value) = (self.name()?, variants.last().map_or(0.0, |last| last.1 + 1.0));
            if self.eat("=") {
                let sign = if self.eat("-") { -1.0 } else { 1.0 };
                let Kind::Number(number) = self.peek(0).kind else { return self.report(self.expected("a number")) };
                (value, self.at) = (sign * number, self.at + 1);
            }
            variants.push((name, value));
            self.eat(",");
        }
        Ok(variants)
    }

    fn parameters(&mut self) -> Parsed<Vec<(Name, Option<Expr>)>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        self.eat(";");
        while !self.eat(")") {
            parameters.push((self.name()?, if self.eat("=") { Some(self.expression()?) } else { None }));
            if !self.eat(",") && !self.eat(";") && !self.is(")") {
                return self.report(self.expected("`,`, `;` or `)`"));
            }
        }
        Ok(parameters)
    }

    fn clauses(&mut self) -> Parsed<Clauses> {
        let (mut clauses, problems) = (Clauses::default(), self.problems.len());
        while !self.is("}") && self.peek(0).kind != Kind::End && self.keyword(&ITEMS).is_none() {
            let start = self.at;
            if self.clause(&mut clauses).is_err() {
                self.at = self.at.max(start + 1);
                self.skip_to_boundary();
            }
        }
        if clauses.main.is_none() && self.problems.len() == problems {
            _ = self.report::<()>(Diagnostic::error("the requirement has no main rule").help("add `main: ...`"));
        }
        self.expect("}").map(|()| clauses)
    }

    fn clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        let Token { description, span, .. } = self.peek(0).clone();
        let Some(keyword) = self.keyword(&CLAUSES) else {
            let problem = self.expected("`main`, `constraint`, `safeguard`, `assume` or `spurious`");
            return self.report(problem.suggest(&self.source.text()[span], CLAUSES));
        };
        if keyword == "main" && clauses.main.is_some() {
            return self.report(
                Diagnostic::error("a requirement has one main rule")
                    .help("join the two with AND, or make this a constraint"),
            );
        }
        self.at += 1;
        let name = if self.is(":") { None } else { Some(self.name()?) };
        self.expect(":")?;
        match keyword {
            "assume" => clauses.is_successive = self.choice(&["overlapping", "successive"])? == 1,
            "spurious" => {
                clauses.spurious =
                    [Spurious::Ignore, Spurious::Report, Spurious::Fail][self.choice(&["ignore", "report", "fail"])?]
            }
            "main" => clauses.main = Some(Rule { name, description, expr: self.whole_expression() }),
            "constraint" => clauses.constraints.push(Rule { name, description, expr: self.whole_expression() }),
            _ => clauses.safeguards.push(Rule { name, description, expr: self.whole_expression() }),
        }
        if matches!(keyword, "assume" | "spurious") {
            clauses.matching = Some(self.since(span.start));
        }
        Ok(())
    }

    fn choice(&mut self, choices: &[&str]) -> Parsed<usize> {
        let Some(index) = choices.iter().position(|&choice| self.keyword(choices) == Some(choice)) else {
            return self.report(self.expected(&format!("`{}`", choices.join("` or `"))));
        };
        self.at += 1;
        self.eat(";");
        Ok(index)
    }
}
