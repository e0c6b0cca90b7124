//! Items, and the clauses of a requirement.

use apolom_diag::Diagnostic;

use super::keywords::{CLAUSE_KEYWORDS, ClauseKeyword, ITEM_KEYWORDS, ItemKeyword};
use super::{Parsed, Parser, Reported};
use crate::Spurious;
use crate::lexer::TokenKind;
use crate::syntax::{Clauses, Expr, Item, ItemKind, Name, Parameter, Rule, Scenario, Variant};

const MAX_MODULE_DEPTH: usize = 50;
/// The values of `assume:`, each with whether it makes the pairing successive.
const ASSUME_VALUES: [(&str, bool); 2] = [("overlapping", false), ("successive", true)];
const SPURIOUS_VALUES: [(&str, Spurious); 3] =
    [("ignore", Spurious::Ignore), ("report", Spurious::Report), ("fail", Spurious::Fail)];

impl Parser<'_> {
    /// Parses items up to the end of the current module or of the text. `depth` is the nesting depth of modules.
    pub(super) fn items(&mut self, depth: usize) -> Vec<Item> {
        let mut items = Vec::new();
        loop {
            let closes_module = depth > 0 && self.is_at("}");
            if closes_module || self.is_at_end() {
                return items;
            }
            if self.eat(";") {
                continue;
            }
            let start = self.position;
            if self.item(depth, &mut items).is_err() {
                self.recover_from(start);
            }
        }
    }

    /// An item that has a name is added to `items` even if the rest of it has an error.
    fn item(&mut self, depth: usize, items: &mut Vec<Item>) -> Parsed<()> {
        let description = self.peek(0).description.clone();
        let traces = self.peek(0).traces.clone();
        let Some(keyword) = self.keyword_among(&ITEM_KEYWORDS) else {
            let keywords = "`requirement`, `module`, `const`, `let`, `enum`, `behavior`, \
                `cover`, `measure`, `machine`, `scenario` or `import`";
            let spellings = ITEM_KEYWORDS.map(|(spelling, _)| spelling);
            return self.report(self.expected(keywords).suggest(self.peek_text(), spellings));
        };
        self.advance();
        let name = if keyword == ItemKeyword::Import { self.file_name()? } else { self.name()? };
        let Ok(kind) = self.item_body(keyword, depth) else {
            items.push(Item { name, description, traces, kind: ItemKind::Invalid });
            return Err(Reported);
        };
        items.push(Item { name, description, traces, kind });
        Ok(())
    }

    fn file_name(&mut self) -> Parsed<Name> {
        match self.eat_file_name() {
            Some(name) => Ok(name),
            None => self.report(self.expected("a file name in quotes")),
        }
    }

    fn item_body(&mut self, keyword: ItemKeyword, depth: usize) -> Parsed<ItemKind> {
        Ok(match keyword {
            ItemKeyword::Import => ItemKind::Import,
            ItemKeyword::Const if self.is_at_boundary() => ItemKind::Const(None),
            ItemKeyword::Const => ItemKind::Const(Some(self.expression_after("=")?)),
            ItemKeyword::Let => ItemKind::Let(self.expression_after("=")?),
            ItemKeyword::Machine => ItemKind::Machine(Box::new(self.machine()?)),
            ItemKeyword::Scenario => ItemKind::Scenario(Box::new(self.scenario()?)),
            ItemKeyword::Fragment => ItemKind::Scenario(Box::new(Scenario { is_fragment: true, ..self.scenario()? })),
            ItemKeyword::Cover => ItemKind::Cover(self.expression_after(":")?),
            ItemKeyword::Measure => ItemKind::Measure(self.expression_after(":")?),
            ItemKeyword::Enum => ItemKind::Enum(self.variants()?),
            ItemKeyword::Requirement => ItemKind::Requirement(Box::new(self.requirement()?)),
            ItemKeyword::Module => ItemKind::Module(self.module(depth)?),
            ItemKeyword::Behavior => ItemKind::Behavior(self.parameters()?, self.expression_after("=")?),
        })
    }

    fn expression_after(&mut self, symbol: &'static str) -> Parsed<Expr> {
        self.expect(symbol)?;
        Ok(self.whole_expression())
    }

    fn module(&mut self, depth: usize) -> Parsed<Vec<Item>> {
        if depth == MAX_MODULE_DEPTH {
            return self.report(Diagnostic::error(format!("modules nest deeper than the limit of {MAX_MODULE_DEPTH}")));
        }
        self.expect("{")?;
        let items = self.items(depth + 1);
        // A missing brace is reported, and the items are kept.
        _ = self.expect("}");
        Ok(items)
    }

    fn variants(&mut self) -> Parsed<Vec<Variant>> {
        self.expect("{")?;
        let mut variants = Vec::new();
        let mut next_value = 0.0;
        while !self.eat("}") {
            let name = self.name()?;
            let value = if self.eat("=") { self.signed_number()? } else { next_value };
            variants.push(Variant { name, value });
            next_value = value + 1.0;
            self.eat(",");
        }
        Ok(variants)
    }

    fn signed_number(&mut self) -> Parsed<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let TokenKind::Number(number) = self.peek(0).kind else { return self.report(self.expected("a number")) };
        self.advance();
        Ok(sign * number)
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        self.eat(";");
        while !self.eat(")") {
            let name = self.name()?;
            let default = if self.eat("=") { Some(self.expression()?) } else { None };
            parameters.push(Parameter { name, default });
            let has_separator = self.eat(",") || self.eat(";");
            if !has_separator && !self.is_at(")") {
                return self.report(self.expected("`,`, `;` or `)`"));
            }
        }
        Ok(parameters)
    }

    /// Clauses in braces, or only a main rule after a colon.
    fn requirement(&mut self) -> Parsed<Clauses> {
        if self.eat("{") {
            return self.clauses();
        }
        let main = Rule { name: None, description: String::new(), expr: self.expression_after(":")? };
        Ok(Clauses { main: Some(main), ..Clauses::default() })
    }

    fn clauses(&mut self) -> Parsed<Clauses> {
        let mut clauses = Clauses::default();
        let earlier_problems = self.problems.len();
        while !self.is_at("}") && !self.is_at_end() && self.keyword_among(&ITEM_KEYWORDS).is_none() {
            let start = self.position;
            if self.clause(&mut clauses).is_err() {
                self.recover_from(start);
            }
        }
        // A clause with an error may have been meant as the main rule.
        if clauses.main.is_none() && self.problems.len() == earlier_problems {
            _ = self.report::<()>(Diagnostic::error("the requirement has no main rule").help("add `main: ...`"));
        }
        self.expect("}")?;
        Ok(clauses)
    }

    fn clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        let start = self.offset();
        let description = self.peek(0).description.clone();
        let Some(keyword) = self.keyword_among(&CLAUSE_KEYWORDS) else {
            let problem = self.expected("`main`, `constraint`, `safeguard`, `assume` or `spurious`");
            return self.report(problem.suggest(self.peek_text(), CLAUSE_KEYWORDS.map(|(spelling, _)| spelling)));
        };
        if keyword == ClauseKeyword::Main && clauses.main.is_some() {
            let problem = Diagnostic::error("a requirement has one main rule");
            return self.report(problem.help("join the two with AND, or make this a constraint"));
        }
        self.advance();
        let name = if self.is_at(":") { None } else { Some(self.name()?) };
        self.expect(":")?;
        match keyword {
            ClauseKeyword::Main => clauses.main = Some(self.rule(name, description)),
            ClauseKeyword::Constraint => clauses.constraints.push(self.rule(name, description)),
            ClauseKeyword::Safeguard => clauses.safeguards.push(self.rule(name, description)),
            ClauseKeyword::Assume => {
                clauses.is_successive = self.setting_value(&ASSUME_VALUES)?;
                clauses.pairing_place = Some(self.place_since(start));
            }
            ClauseKeyword::Spurious => {
                clauses.spurious = self.setting_value(&SPURIOUS_VALUES)?;
                clauses.pairing_place = Some(self.place_since(start));
            }
        }
        Ok(())
    }

    fn rule(&mut self, name: Option<Name>, description: String) -> Rule {
        Rule { name, description, expr: self.whole_expression() }
    }
}
