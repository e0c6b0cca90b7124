//! Finding what a call means, and writing out behaviors.

use apolom_diag::{Diagnostic, plural};

use super::declarations::{Definition, Namespace, module_of};
use super::{Checked, Checker, Frame, Local, Reported};
use crate::built_in::{self, Entry, FROM_STL, FUNCTIONS, OPERATORS};
use crate::checked::{Op, Operand};
use crate::syntax::{Item, ItemKind, Name, Place};

impl<'a> Checker<'a> {
    /// An unknown name is reported even if the arguments have errors too.
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: Checked<Vec<Operand<'a>>>,
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        let defined = self.definition(Namespace::Behavior, &name.text).filter(|_| self.frame.built_in_call.is_none());
        if let Some((path, Definition::Item(item))) = defined {
            return self.behavior(item, module_of(&path), None, arguments?, place);
        }
        if let Some(item) = self.built_in.iter().find(|item| item.name.text.eq_ignore_ascii_case(&name.text)) {
            if let Some(surprise) = item.description.strip_prefix("Warning: ") {
                self.problems.push(place.mark(Diagnostic::warning(format!("`{}` {surprise}", item.name.text))));
            }
            return self.behavior(item, "", Some(place), arguments?, place);
        }
        if let Some(entry) = built_in::find(OPERATORS, &name.text) {
            let arguments = arguments?;
            let result = self.operator(entry, &arguments, place)?;
            return result.map_or_else(|| self.wrong_count(entry, arguments.len(), place), Ok);
        }
        if let Some(entry) = built_in::find(FUNCTIONS, &name.text) {
            let arguments = arguments?;
            let result = self.function(entry.0, &arguments, place)?;
            return result.map_or_else(|| self.wrong_count(entry, arguments.len(), place), Ok);
        }
        self.unknown_call(name)
    }

    fn wrong_count<T>(&mut self, entry: &Entry<T>, count: usize, place: &Place) -> Checked<Operand<'a>> {
        let problem = Diagnostic::error(format!("{} does not take {}", entry.name(), plural(count, "argument")));
        self.fail(place, problem.help(format!("write {}", entry.usage())))
    }

    fn unknown_call<T>(&mut self, Name { text: name, place }: &Name) -> Checked<T> {
        if let Some((_, Definition::Item(Item { kind: ItemKind::Invalid, .. }))) =
            self.definition(Namespace::Value, name)
        {
            return Err(Reported);
        }
        let known: Vec<_> = (OPERATORS.iter().map(|entry| entry.name()))
            .chain(FUNCTIONS.iter().map(|entry| entry.name()))
            .chain(self.declarations.paths(Namespace::Behavior))
            .chain(self.built_in.iter().map(|item| item.name.text.as_str()))
            .collect();
        let problem = Diagnostic::error(format!("there is no operator or behavior `{name}`"));
        let problem = match FROM_STL.iter().find(|(foreign, _)| foreign.eq_ignore_ascii_case(name)) {
            Some((_, ours)) => problem.help(format!("write {ours}")),
            None if self.signals.has(name) => {
                problem.help(format!("for an element of the signal, write `{name}[...]`"))
            }
            None => problem.suggest(name, known),
        };
        self.fail(place, problem)
    }

    fn behavior(
        &mut self,
        item: &'a Item,
        module: &str,
        built_in_call: Option<&'a Place>,
        arguments: Vec<Operand<'a>>,
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        let ItemKind::Behavior(parameters, body) = &item.kind else { return Err(Reported) };
        let left_out = parameters.get(arguments.len()..);
        if left_out.is_none_or(|left_out| left_out.iter().any(|(_, default)| default.is_none())) {
            let name = &item.name.text;
            let names: Vec<_> = parameters.iter().map(|(parameter, _)| parameter.text.as_str()).collect();
            let message = format!("`{name}` takes {}, not {}", plural(names.len(), "argument"), arguments.len());
            return self.fail(place, Diagnostic::error(message).help(format!("write {name}({})", names.join(", "))));
        }
        let frame = |locals| Frame { module: module.into(), locals, scope: 0, built_in_call };
        let mut given = arguments.into_iter();
        let mut locals = Vec::new();
        for (name, default) in parameters {
            let term = match given.next() {
                Some(argument) => argument.term,
                None => self.expand(item, frame(Vec::new()), default.as_ref().ok_or(Reported)?, place)?,
            };
            locals.push(Local { name, term, is_used: true });
        }
        let result = Operand { term: self.expand(item, frame(locals), body, place)?, place };
        if self.type_of(result).is_condition() { self.add(Op::Whole, [result], place) } else { Ok(result) }
    }
}
