//! The values of constants, as the spec writes them or as they are set from outside.

use apolom_diag::Diagnostic;

use super::declarations::Declared;
use super::{Checked, Checker};
use crate::checked::{Op, Operand, TermId, Type, Unit};
use crate::syntax::{Expr, Item, ItemKind, Name, Place};

impl<'a> Checker<'a> {
    /// `name` may leave out the outer modules.
    pub(super) fn set_constant(&mut self, name: &str, value: &'a Expr, items: &[Declared]) {
        let constants = items.iter().filter(|declared| matches!(declared.item.kind, ItemKind::Const(_)));
        let paths: Vec<_> = constants.map(|declared| declared.path.as_str()).collect();
        let found: Vec<_> = if paths.contains(&name) {
            vec![name]
        } else {
            paths.iter().copied().filter(|path| path.ends_with(&format!(".{name}"))).collect()
        };
        match found[..] {
            [path] => {
                self.settings.insert(path.into(), value);
            }
            [] => self.problems.push(
                Diagnostic::error(format!("cannot set `{name}`: the spec has no such constant"))
                    .suggest(name, paths)
                    .help("a variable of the model goes under `variables` in apolom.toml"),
            ),
            [first, ..] => self.problems.push(
                Diagnostic::error(format!("several constants are called `{name}`")).help(format!("write `{first}`")),
            ),
        }
    }

    pub(super) fn value_of_constant(&mut self, path: &str, item: &'a Item, body: Option<&'a Expr>) -> Checked<TermId> {
        let place = &item.name.place;
        let written = match body {
            Some(body) => Some(self.expand_value(path, item, body, place)?),
            None => None,
        };
        let term = if let Some(&setting) = self.settings.get(path) {
            self.value_from_setting(path, item, setting, written)?
        } else if let Some(written) = written {
            written
        } else {
            self.missing_value(path, place)?
        };
        let is_unset = self.terms[term].ty.unit == Unit::Unknown;
        if let Some(elements) = self.constant(Operand { term, place })?
            && (is_unset || !elements.iter().any(|element| element.is_nan()))
        {
            return Ok(term);
        }
        let problem = Diagnostic::error(format!("`{path}` is not a constant number"));
        self.fail(place, problem.help("use `let` for a value that depends on signals"))
    }

    /// `written` is the value that the setting replaces.
    fn value_from_setting(
        &mut self,
        path: &str,
        item: &'a Item,
        setting: &'a Expr,
        written: Option<TermId>,
    ) -> Checked<TermId> {
        let term = self.expand_value(path, item, setting, &item.name.place)?;
        let is_time = |term: TermId| self.terms[term].ty.unit == Unit::TIME;
        if written.is_some_and(|written| is_time(written) != is_time(term)) {
            let message = format!("`{path}` must have a unit of time exactly if it has one in the spec");
            let problem = Diagnostic::error(message).help("`5s` is a time, and `5` counts instants");
            return self.fail(&setting.place, problem);
        }
        Ok(term)
    }

    fn missing_value(&mut self, path: &str, place: &'a Place) -> Checked<TermId> {
        if !self.options.allows_unset {
            let problem = Diagnostic::error(format!("`{path}` has no value"));
            return self.fail(place, problem.help(format!("write one, or pass --set {path}=VALUE")));
        }
        let message = format!("`{path}` has no value yet, and must get one before a check");
        self.problems.push(place.mark(Diagnostic::warning(message)));
        Ok(self.add(Op::Unset, [], place)?.term)
    }

    /// A constant's value, as a report shows it. `None` if the constant has an error, which is already reported.
    pub(super) fn describe_constant(&mut self, name: &'a Name) -> Option<String> {
        let operand = self.named(&name.text, &name.place).ok()?;
        let Ok(Some(elements)) = self.constant(operand) else { return None };
        let term = &self.terms[operand.term];
        if let Op::Text { text, .. } = &term.op {
            return Some(format!("\"{text}\""));
        }
        let texts: Vec<_> = elements.iter().map(|&element| describe_element(element, &term.ty)).collect();
        Some(if term.ty.shape.has_several() { format!("[{}]", texts.join(", ")) } else { texts.concat() })
    }
}

fn describe_element(element: f64, ty: &Type) -> String {
    if ty.is_condition() {
        (element != 0.0).to_string()
    } else if ty.unit == Unit::TIME {
        format!("{element}s")
    } else {
        element.to_string()
    }
}
