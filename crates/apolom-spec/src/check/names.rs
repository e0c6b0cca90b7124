//! What a name stands for: a parameter, a frozen value, a definition or a signal.

use apolom_diag::Diagnostic;

use super::declarations::{Definition, Namespace, module_of};
use super::{Checked, Checker, Frame, Local, Reported};
use crate::checked::{Kind, MAX_ELEMENTS, Op, Operand, Shape, Signal, TermId, Type, Unit};
use crate::syntax::{Expr, Item, ItemKind, Name, Place};

const MAX_EXPANSIONS: usize = 100;

impl<'a> Checker<'a> {
    pub(super) fn definition(&self, namespace: Namespace, name: &str) -> Option<(String, Definition<'a>)> {
        self.declarations.find(namespace, &self.frame.module, name)
    }

    pub(super) fn named(&mut self, name: &str, place: &'a Place) -> Checked<Operand<'a>> {
        if let Some(local) = self.frame.locals.iter_mut().rev().find(|local| local.name.text == name) {
            local.is_used = true;
            return Ok(Operand { term: local.term, place });
        }
        let is_built_in = self.frame.built_in_call.is_some();
        let is_signal = !is_built_in && self.signals.has(name);
        let definition = self.definition(Namespace::Value, name).filter(|_| !is_built_in);
        if definition.is_some() && is_signal {
            let message = format!("`{name}` is defined in the spec, which hides the signal of that name");
            self.warn(place, message, "rename it, if the signal is meant");
        }
        let op = match definition {
            Some((_, Definition::Variant { table, value })) => Op::Variant { table, value },
            Some((_, Definition::Ambiguous)) => {
                let problem = Diagnostic::error(format!("several enumerations have `{name}`"));
                return self.fail(place, problem.help(format!("write `Enumeration.{name}`")));
            }
            Some((path, Definition::Item(item))) => {
                return self.defined(path, item, place).map(|term| Operand { term, place });
            }
            None if name.eq_ignore_ascii_case("true") => Op::Truth(true),
            None if name.eq_ignore_ascii_case("false") => Op::Truth(false),
            None if name == "pi" && !is_signal => Op::Number(std::f64::consts::PI),
            None if name.eq_ignore_ascii_case("inf") && !is_signal => Op::Number(f64::INFINITY),
            None => return self.signal(name, place).map(|term| Operand { term, place }),
        };
        self.add(op, [], place)
    }

    fn signal(&mut self, name: &str, place: &'a Place) -> Checked<TermId> {
        if !self.signal_terms.contains_key(name) {
            let signal = self.look_up_signal(name, place)?;
            let index = self.terms.signals.len();
            self.terms.signals.push(signal);
            let term = self.add(Op::Signal(index), [], place)?.term;
            self.signal_terms.insert(name.into(), (index, term));
        }
        let (index, term) = self.signal_terms[name];
        self.uses.signals.insert(index);
        Ok(term)
    }

    fn look_up_signal(&mut self, name: &str, place: &Place) -> Checked<Signal> {
        let (kind, shape, lengths) = match self.signals.signal(name) {
            Ok(Some(info)) => {
                (if info.is_text { Kind::Text } else { Kind::Number }, Shape::of(&info.shape), info.shape)
            }
            Ok(None) => (Kind::Unknown, Shape::Unknown, Vec::new()),
            Err(problem) if matches!(name, "t" | "time" | "Time") => {
                return self.fail(place, problem.help("for the time, write `Clock()`"));
            }
            Err(problem) => {
                let defined = self.declarations.paths(Namespace::Value).filter_map(|path| path.rsplit('.').next());
                let locals = self.frame.locals.iter().map(|local| local.name.text.as_str());
                let problem = problem.suggest(name, defined.chain(locals));
                return self.fail(place, problem);
            }
        };
        if shape.elements() > MAX_ELEMENTS {
            let problem = Diagnostic::error(format!("`{name}` is over the limit of {MAX_ELEMENTS} elements"));
            return self.fail(place, problem.help("log the part that the rule needs"));
        }
        Ok(Signal { name: name.into(), lengths, ty: Type { kind, unit: Unit::Plain, shape } })
    }

    /// Checks part of a definition among the names that `frame` gives it. `place` is where the definition is used.
    pub(super) fn expand(
        &mut self,
        item: &'a Item,
        frame: Frame<'a>,
        body: &'a Expr,
        place: &Place,
    ) -> Checked<TermId> {
        if self.expanding.iter().any(|&outer| std::ptr::eq(outer, item)) {
            let problem = Diagnostic::error(format!("`{}` is defined in terms of itself", item.name.text));
            return self.fail(place, problem.help("for an earlier value, use Previous or ValueWhen"));
        }
        if self.expanding.len() == MAX_EXPANSIONS {
            let message = format!("definitions nest deeper than the limit of {MAX_EXPANSIONS}");
            return self.fail(place, Diagnostic::error(message));
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        self.expanding.push(item);
        let value = self.scoped(body);
        self.expanding.pop();
        self.frame = outer;
        value.map(|value| value.term)
    }

    fn expand_value(&mut self, path: &str, item: &'a Item, body: &'a Expr, place: &Place) -> Checked<TermId> {
        self.expand(item, Frame { module: module_of(path).into(), ..Frame::default() }, body, place)
    }

    /// A `const` or a `let` is checked once, however often it is used.
    fn defined(&mut self, path: String, item: &'a Item, place: &Place) -> Checked<TermId> {
        if !self.definitions.contains_key(&path) {
            let outer = std::mem::take(&mut self.uses);
            let term = match &item.kind {
                ItemKind::Let(body) => self.expand_value(&path, item, body, place),
                ItemKind::Const(body) => self.value_of_constant(&path, item, body.as_ref()),
                ItemKind::Enum(_) => {
                    let problem = Diagnostic::error(format!("`{path}` is an enumeration"));
                    self.fail(place, problem.help("name one of its values"))
                }
                _ => Err(Reported),
            };
            let uses = std::mem::replace(&mut self.uses, outer);
            self.definitions.insert(path.clone(), term.map(|term| (term, uses)));
        }
        let (term, uses) = self.definitions[&path].as_ref().map_err(|_| Reported)?;
        self.uses.signals.extend(&uses.signals);
        self.uses.counted.extend(&uses.counted);
        Ok(*term)
    }

    fn value_of_constant(&mut self, path: &str, item: &'a Item, body: Option<&'a Expr>) -> Checked<TermId> {
        let place = &item.name.place;
        let written = body.map(|body| self.expand_value(path, item, body, place)).transpose()?;
        let term = match (self.settings.get(path).copied(), written) {
            (Some(setting), _) => {
                let term = self.expand_value(path, item, setting, place)?;
                let is_time = |term: TermId| self.terms[term].ty.unit == Unit::TIME;
                if written.is_some_and(|written| is_time(written) != is_time(term)) {
                    let message = format!("`{path}` must have a unit of time exactly if it has one in the spec");
                    let problem = Diagnostic::error(message).help("`5s` is a time, and `5` counts instants");
                    return self.fail(&setting.place, problem);
                }
                term
            }
            (None, Some(written)) => written,
            (None, None) if self.options.allows_unset => {
                let message = format!("`{path}` has no value yet, and must get one before a check");
                self.problems.push(place.mark(Diagnostic::warning(message)));
                self.add(Op::Unset, [], place)?.term
            }
            (None, None) => {
                let problem = Diagnostic::error(format!("`{path}` has no value"));
                return self.fail(place, problem.help(format!("write one, or pass --set {path}=VALUE")));
            }
        };
        let elements = self.constant(Operand { term, place })?;
        let is_unset = self.terms[term].ty.unit == Unit::Unknown;
        if elements.is_some_and(|elements| is_unset || !elements.iter().any(|element| element.is_nan())) {
            return Ok(term);
        }
        let problem = Diagnostic::error(format!("`{path}` is not a constant number"));
        self.fail(place, problem.help("use `let` for a value that depends on signals"))
    }

    /// Its value, as a report shows it.
    pub(super) fn describe_constant(&mut self, name: &'a Name) -> Option<String> {
        let operand = self.named(&name.text, &name.place).ok()?;
        let elements = self.constant(operand).ok()??;
        let term = &self.terms[operand.term];
        if let Op::Text { text, .. } = &term.op {
            return Some(format!("\"{text}\""));
        }
        let describe = |&element: &f64| match term.ty.kind {
            Kind::Condition(_) => (element != 0.0).to_string(),
            _ if term.ty.unit == Unit::TIME => format!("{element}s"),
            _ => element.to_string(),
        };
        let texts: Vec<_> = elements.iter().map(describe).collect();
        Some(if term.ty.shape.has_several() { format!("[{}]", texts.join(", ")) } else { texts.concat() })
    }

    /// An expression whose frozen values end with it.
    pub(super) fn scoped(&mut self, expr: &'a Expr) -> Checked<Operand<'a>> {
        self.scopes += 1;
        let scope = self.scopes;
        let outer_scope = std::mem::replace(&mut self.frame.scope, scope);
        let outer_locals = self.frame.locals.len();
        let body = self.expression(expr);
        self.frame.scope = outer_scope;
        let frozen = self.frame.locals.split_off(outer_locals);
        let body = body?;
        match frozen.iter().find(|local| !local.is_used) {
            Some(idle) => self.meant_to_compare(idle.name, "is never used"),
            None if frozen.is_empty() => Ok(body),
            None => self.add(Op::Scope(scope), [body], body.place),
        }
    }

    pub(super) fn freeze(&mut self, name: &'a Name, expr: &'a Expr, place: &'a Place) -> Checked<Operand<'a>> {
        let value = self.expression(expr)?;
        let value = self.sample(value)?;
        let is_local = self.frame.locals.iter().any(|local| local.name.text == name.text);
        if is_local || self.signals.has(&name.text) || self.definition(Namespace::Value, &name.text).is_some() {
            return self.meant_to_compare(name, "is in use already");
        }
        if self.constant(value)?.is_some() {
            return self.meant_to_compare(name, "would be a constant");
        }
        let frozen = self.add(Op::Frozen(self.frame.scope), [value], place)?;
        self.frame.locals.push(Local { name, term: frozen.term, is_used: false });
        self.add(Op::Bind, [value], place)
    }

    /// `gear = 2` would always be true, so every doubtful use of `=` is refused.
    fn meant_to_compare<T>(&mut self, name: &Name, why: &str) -> Checked<T> {
        let problem = Diagnostic::error(format!("`=` freezes a value under the new name `{}`, which {why}", name.text));
        self.fail(&name.place, problem.help("write `==` to compare"))
    }
}
