//! Finding what a call means, and writing out behaviors.

use apolom_diag::{Diagnostic, plural};

use super::declarations::{Definition, Namespace, module_of};
use super::{Checked, Checker, Frame, Local, Reported};
use crate::built_in::{self, BuiltIn, FROM_STL, FUNCTIONS, OPERATORS};
use crate::checked::{Op, Operand};
use crate::syntax::{Item, ItemKind, Name, Parameter, Place};

impl<'a> Checker<'a> {
    /// An unknown name is reported even if the arguments have errors too.
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: Checked<Vec<Operand<'a>>>,
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        // Inside a built-in behavior, the spec's behaviors do not count.
        if self.frame.built_in_call.is_none()
            && let Some((path, Definition::Item(item))) = self.definition(Namespace::Behavior, &name.text)
        {
            return self.behavior(item, module_of(&path), None, arguments?, place);
        }
        if let Some(item) = self.built_in.iter().find(|item| item.name.text.eq_ignore_ascii_case(&name.text)) {
            if let Some(warning) = built_in::warning_for_behavior(&item.name.text) {
                self.problems.push(place.mark(Diagnostic::warning(format!("`{}` {warning}", item.name.text))));
            }
            // Built-in behaviors are in no module, so the module's path is empty.
            return self.behavior(item, "", Some(place), arguments?, place);
        }
        if let Some(operator) = built_in::find(OPERATORS, &name.text) {
            return self.operator(operator, &arguments?, place);
        }
        if let Some(function) = built_in::find(FUNCTIONS, &name.text) {
            return self.function(function, &arguments?, place);
        }
        self.unknown_call(name)
    }

    pub(super) fn wrong_argument_count<T>(
        &mut self,
        built_in: &BuiltIn<T>,
        count: usize,
        place: &Place,
    ) -> Checked<Operand<'a>> {
        let problem = Diagnostic::error(format!("{} does not take {}", built_in.name, plural(count, "argument")));
        self.fail(place, problem.help(format!("write {}", built_in.usage)))
    }

    fn unknown_call<T>(&mut self, Name { text: name, place }: &Name) -> Checked<T> {
        if let Some((_, Definition::Item(Item { kind: ItemKind::Invalid, .. }))) =
            self.definition(Namespace::Value, name)
        {
            return Err(Reported);
        }
        let operators = OPERATORS.iter().map(|operator| operator.name);
        let functions = FUNCTIONS.iter().map(|function| function.name);
        let behaviors = self.declarations.paths(Namespace::Behavior);
        let built_in_behaviors = self.built_in.iter().map(|item| item.name.text.as_str());
        let known: Vec<_> = operators.chain(functions).chain(behaviors).chain(built_in_behaviors).collect();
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

    /// Writes out a behavior that is defined in `module`. `built_in_call` is as in [`Frame`].
    fn behavior(
        &mut self,
        item: &'a Item,
        module: &str,
        built_in_call: Option<&'a Place>,
        arguments: Vec<Operand<'a>>,
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        let ItemKind::Behavior(parameters, body) = &item.kind else { return Err(Reported) };
        let lacks_argument = parameters.iter().skip(arguments.len()).any(|parameter| parameter.default.is_none());
        if lacks_argument || arguments.len() > parameters.len() {
            let name = &item.name.text;
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
            let message = format!("`{name}` takes {}, not {}", plural(names.len(), "argument"), arguments.len());
            return self.fail(place, Diagnostic::error(message).help(format!("write {name}({})", names.join(", "))));
        }
        let frame = |locals| Frame { module: module.into(), locals, scope: 0, built_in_call };
        let mut given = arguments.into_iter();
        let mut locals = Vec::new();
        for Parameter { name, default } in parameters {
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
