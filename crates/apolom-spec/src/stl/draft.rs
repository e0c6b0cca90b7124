//! The definitions of a file so far.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use apolom_diag::{Diagnostic, Source, Span};

use super::cursor::{Cursor, Read};
use super::formula::{self, Feature, Formula, Traits};
use super::operators::require;
use super::term::{Kind, Term};
use super::tokens::Token;
use super::{Dialect, Judged};
use crate::as_name;

const MOST_DEFINITIONS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Constant,
    Formula,
}

pub struct Definition {
    /// Its name in the spec, which no other has.
    pub name: String,
    pub role: Role,
    pub parameters: Vec<String>,
    pub term: Term,
    /// The formula in the file.
    pub span: Span,
    pub comments: Vec<String>,
    pub is_used: bool,
    pub looks_ahead: bool,
    /// The constants that it depends on, by their place in the draft.
    constants: BTreeSet<usize>,
    /// The file has given its name to another since.
    is_replaced: bool,
}

pub struct Draft<'a> {
    pub source: &'a Source,
    pub dialect: Dialect,
    pub judged: Judged,
    pub definitions: Vec<Definition>,
    /// The signals that the file declares.
    pub signal_kinds: HashMap<String, Kind>,
    /// A name that is not declared is a signal, also in a dialect that wants declarations.
    pub takes_any_signal: bool,
    /// The parameters that have no value, each with the first formula that uses it.
    pub undeclared: BTreeMap<String, Span>,
    pub features: BTreeSet<Feature>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    by_name: HashMap<String, usize>,
    names_taken: HashSet<String>,
    signals_read: HashSet<String>,
}

/// What a statement says before its formula.
pub struct Heading<'a> {
    pub name: &'a str,
    /// The statement's first token.
    pub first: &'a Token<'a>,
    pub role: Role,
    pub parameters: Vec<(&'a str, Kind)>,
}

impl<'a> Heading<'a> {
    pub fn new(first: &'a Token, name: &'a str, role: Role) -> Self {
        Self { name, first, role, parameters: Vec::new() }
    }
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Source, dialect: Dialect, judged: Judged) -> Self {
        Self {
            source,
            dialect,
            judged,
            definitions: Vec::new(),
            signal_kinds: HashMap::new(),
            takes_any_signal: false,
            undeclared: BTreeMap::new(),
            features: BTreeSet::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            by_name: HashMap::new(),
            names_taken: HashSet::new(),
            signals_read: HashSet::new(),
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The error has no place yet.
    pub fn use_of(&self, index: usize, arguments: &[&Term]) -> Read<Term> {
        let Definition { name, parameters, term, constants, role, .. } = &self.definitions[index];
        if arguments.len() != parameters.len() {
            return Err(Diagnostic::error(format!(
                "`{name}` takes {}",
                apolom_diag::plural(parameters.len(), "argument")
            )));
        }
        let mut constants = constants.iter().map(|&constant| &self.definitions[constant]);
        if let Some(changed) = constants.find(|constant| constant.is_replaced && *role == Role::Formula) {
            let message = format!("`{name}` uses `{}`, which has got another value since", changed.name);
            return Err(
                Diagnostic::error(message).help("Breach may then use either value; give the second a name of its own")
            );
        }
        let name = as_name(name);
        Ok(if arguments.is_empty() { Term::atom(name, term.kind) } else { Term::call(&name, arguments, term.kind) })
    }

    /// Reads a formula or a value, and defines the heading's name as that.
    pub fn define(&mut self, heading: &Heading, cursor: &mut Cursor) -> Read<()> {
        if self.definitions.len() == MOST_DEFINITIONS {
            return Err(
                cursor.error_at(heading.first, format!("the file is over the limit of {MOST_DEFINITIONS} definitions"))
            );
        }
        let start = *cursor;
        let reading = formula::read(cursor, self, &heading.parameters);
        let span = cursor.span_since(&start);
        let reading = reading.inspect_err(|_| {
            // Later formulas that use this one must not get errors of their own for that.
            let kind = if heading.role == Role::Constant { Kind::Number } else { Kind::Condition };
            self.add(heading, Formula { term: Term::atom("", kind), traits: Traits::default() }, span.clone());
        })?;
        let Formula { term, traits } = &reading.formula;
        let wanted = match (heading.role, self.dialect) {
            (Role::Formula, Dialect::Breach | Dialect::MoonLight) => Kind::Condition,
            (Role::Constant, Dialect::Breach) => Kind::Number,
            _ => term.kind,
        };
        let fits = require(wanted, &[term]).map_err(|problem| problem.at(self.source, span.clone()));
        if reading.is_surprising {
            let message = format!("{} groups this as `{}`, and so does the spec", self.dialect.name(), term.text);
            self.warn(Diagnostic::warning(message).help("if that is not what you mean, add brackets"), span.clone());
        }
        let same_value = self.find(heading.name).filter(|&earlier| self.definitions[earlier].term.text == term.text);
        if heading.role == Role::Formula || same_value.is_none() || !traits.undeclared.is_empty() {
            self.add(heading, reading.formula, span);
        }
        fits
    }

    pub fn warn(&mut self, warning: Diagnostic, span: Span) {
        self.warnings.push(warning.at(self.source, span));
    }

    fn add(&mut self, heading: &Heading, Formula { term, traits }: Formula, span: Span) {
        let index = self.definitions.len();
        let mut constants = BTreeSet::from_iter((heading.role == Role::Constant).then_some(index));
        let mut looks_ahead = traits.looks_ahead;
        for &used in &traits.definitions {
            let used = &mut self.definitions[used];
            used.is_used = true;
            looks_ahead |= used.looks_ahead;
            if heading.role == Role::Formula && self.dialect == Dialect::Breach {
                constants.extend(&used.constants);
            }
        }
        for name in traits.undeclared {
            self.undeclared.entry(name).or_insert(span.clone());
        }
        self.signals_read.extend(traits.signals);
        self.features.extend(traits.features);
        let name = self.free_name(heading);
        if let Some(earlier) = self.by_name.insert(heading.name.into(), index) {
            self.definitions[earlier].is_replaced = true;
            let warning =
                Diagnostic::warning(format!("`{}` is defined again, and is `{name}` from here on", heading.name));
            self.warn(warning.help("the formulas above keep the earlier meaning"), span.clone());
        }
        let lines = heading.first.comments.iter().flat_map(|comment| comment.lines());
        self.definitions.push(Definition {
            name,
            role: heading.role,
            parameters: heading.parameters.iter().map(|&(name, _)| name.into()).collect(),
            term,
            span,
            comments: lines.map(|line| line.trim_matches(['#', '*', ' ', '\t']).into()).collect(),
            is_used: false,
            looks_ahead,
            constants,
            is_replaced: false,
        });
    }

    /// A behavior must not hide one of the operators that the translation uses.
    fn free_name(&mut self, heading: &Heading) -> String {
        let hides_operator = !heading.parameters.is_empty() && crate::built_in::is_name(heading.name);
        let mut name = heading.name.to_owned();
        if hides_operator || self.names_taken.contains(&name) || self.undeclared.contains_key(&name) {
            let first = if self.names_taken.contains(&format!("{name}_2")) { self.definitions.len() } else { 2 };
            let mut numbered = (first..).map(|number| format!("{}_{number}", heading.name));
            name = numbered.find(|name| !self.names_taken.contains(name)).unwrap_or_default();
        }
        self.names_taken.insert(name.clone());
        name
    }

    /// Finds the errors that only the whole file shows.
    pub fn check_whole(&mut self) {
        for definition in self.definitions.iter().filter(|definition| definition.is_requirement()) {
            for parameter in &definition.parameters {
                self.undeclared.entry(parameter.clone()).or_insert(definition.span.clone());
            }
        }
        let mut clashes = Vec::new();
        for definition in &self.definitions {
            if !definition.is_requirement() && self.signals_read.contains(&definition.name) {
                clashes.push((&definition.name, &definition.span));
            }
        }
        for (name, span) in &self.undeclared {
            if self.signals_read.contains(name) || self.names_taken.contains(name) {
                clashes.push((name, span));
            }
        }
        for (name, span) in clashes {
            let problem =
                Diagnostic::error(format!("`{name}` is the name of two things, which a spec cannot tell apart"));
            self.errors.push(problem.at(self.source, span.clone()).help("rename the formula or the parameter"));
        }
        if self.errors.is_empty() && !self.definitions.iter().any(Definition::is_requirement) {
            let problem = Diagnostic::error("the file has no formula").in_file(self.source.name());
            self.errors.push(problem.help("check that --from names the tool that it is for"));
        }
    }
}

impl Definition {
    pub fn is_requirement(&self) -> bool {
        self.role == Role::Formula && !self.is_used && self.term.kind == Kind::Condition
    }
}
