//! Names, operators, frozen values and calls.

use apolom_diag::{Diagnostic, plural};

use super::value::{Argument, Flavour, Value};
use super::{Definition, Frame, Local, Lowered, Lowerer, Reported, maths, temporal};
use crate::rewrite::Memo;
use crate::syntax::{Expr, ExprKind, Item, ItemKind, Name, Place};
use crate::{Binary, Comparison, Id, Input, Node, Unary};

const MAX_STEPS: usize = 2_000_000;
const MAX_NODES: usize = 1_000_000;
const MAX_HEIGHT: usize = 1500;
const MAX_EXPANSIONS: usize = 100;
pub(super) const MAX_ELEMENTS: usize = 100_000;

impl<'a> Lowerer<'a> {
    /// An expression whose frozen values end with it.
    pub(super) fn scoped(&mut self, expr: &'a Expr) -> Lowered<Argument<'a>> {
        self.scopes += 1;
        let (scope, outer, locals) = (self.scopes, self.frame.scope, self.frame.locals.len());
        self.frame.scope = scope;
        let lowered = self.argument(expr);
        self.frame.scope = outer;
        let frozen = self.frame.locals.split_off(locals);
        let Argument { mut value, place } = lowered?;
        if let Some(idle) = frozen.iter().find(|local| !local.is_used) {
            return self.meant_to_compare(idle.name, "is never used");
        }
        let mut memo = Memo::new();
        let pairs = value.bounds.iter_mut().chain(&mut value.implication).flat_map(|(a, b)| [a, b]);
        for node in value.nodes.iter_mut().chain(pairs).chain(value.parts.iter_mut().map(|part| &mut part.1)) {
            *node = self.graph.close(scope, *node, &mut memo);
        }
        Ok(Argument { value, place })
    }

    /// `gear = 2` would always be true, so every doubtful use of `=` is refused.
    fn meant_to_compare<T>(&mut self, name: &Name, why: &str) -> Lowered<T> {
        let problem = Diagnostic::error(format!("`=` freezes a value under the new name `{}`, which {why}", name.text));
        self.fail(&name.place, problem.help("write `==` to compare"))
    }

    fn argument(&mut self, expr: &'a Expr) -> Lowered<Argument<'a>> {
        self.steps += 1;
        let value =
            if self.steps <= MAX_STEPS && self.graph.size() <= MAX_NODES { Some(self.value(expr)?) } else { None };
        match value.filter(|value| value.nodes.iter().all(|&node| self.graph.height(node) <= MAX_HEIGHT)) {
            Some(value) => Ok(Argument { value, place: &expr.place }),
            None if self.problems.last().is_some_and(|last| last.message.starts_with("expanded,")) => Err(Reported),
            None => {
                let message =
                    format!("expanded, the spec is over the limit of {MAX_NODES} operations, nested {MAX_HEIGHT} deep");
                self.fail(
                    &expr.place,
                    Diagnostic::error(message).help("look for behaviors that call each other many times over"),
                )
            }
        }
    }

    /// Lowers all of them even if one fails, so that each error is reported.
    fn each(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        lower: fn(&mut Self, &'a Expr) -> Lowered<Argument<'a>>,
    ) -> Lowered<Vec<Argument<'a>>> {
        exprs.into_iter().map(|expr| lower(self, expr)).collect::<Vec<_>>().into_iter().collect()
    }

    fn value(&mut self, expr: &'a Expr) -> Lowered<Value> {
        let place = &expr.place;
        match &expr.kind {
            ExprKind::Invalid => Err(Reported),
            ExprKind::Number(number) => Ok(self.graph.number(*number).into()),
            ExprKind::Seconds(number) => Ok(Value::from(self.graph.number(*number)).in_seconds(true)),
            ExprKind::Text(text) => Ok(self.label(text)),
            ExprKind::Name(name) => self.named(name, place),
            ExprKind::Freeze(name, value) => self.freeze(name, value),
            ExprKind::Index(whole, indices) => {
                let parts = self.each([&**whole].into_iter().chain(indices), Self::argument)?;
                self.index(&parts[0], &parts[1..], place)
            }
            ExprKind::Matrix(rows) => {
                let rows = rows.iter().map(|row| self.each(row, Self::argument)).collect::<Lowered<Vec<_>>>()?;
                self.matrix(&rows, place)
            }
            ExprKind::Call(name, arguments) => {
                let arguments = self.each(arguments, Self::scoped);
                self.call(name, arguments, place)
            }
            ExprKind::Prefix(symbol, operand) => {
                let operand = self.argument(operand)?;
                match *symbol {
                    "NOT" => self.condition(&operand).map(|condition| self.graph.not(condition).into()),
                    "-" => {
                        Ok(self.numbers(&operand.value).map(|node| self.graph.add(Node::Unary(Unary::Negate, node))))
                    }
                    _ => Ok(operand.value),
                }
            }
            ExprKind::Infix(symbol, operands) => {
                let operands = self.each(&**operands, Self::argument)?;
                self.infix(symbol, &operands[0], &operands[1], place)
            }
            ExprKind::Comparisons(first, rest) => self.comparisons(first, rest, place),
            ExprKind::If(parts) => {
                let parts = self.each(&**parts, Self::argument)?;
                self.select(&parts[0], &parts[1].value, &parts[2].value, place)
            }
        }
    }

    pub(super) fn named(&mut self, name: &str, place: &Place) -> Lowered<Value> {
        if let Some(local) = self.frame.locals.iter_mut().rev().find(|local| local.name.text == name) {
            local.is_used = true;
            return Ok(local.value.clone());
        }
        let definition = self.definition(name);
        if definition.is_some() && self.signals.has(name) {
            let hidden =
                Diagnostic::warning(format!("`{name}` is defined in the spec, which hides the signal of that name"));
            self.problems.push(place.mark(hidden.help("rename it, if the signal is meant")));
        }
        match definition {
            Some((_, Definition::Variant(value))) => Ok(self.graph.number(value).into()),
            Some((_, Definition::Ambiguous)) => self.fail(
                place,
                Diagnostic::error(format!("several enumerations have `{name}`"))
                    .help(format!("write `Enumeration.{name}`")),
            ),
            Some((path, Definition::Item(item))) => self.defined(path, item, place),
            None => match name.to_lowercase().as_str() {
                truth @ ("true" | "false") => Ok(self.graph.add(Node::Truth(truth == "true")).into()),
                "pi" if name == "pi" && !self.signals.has(name) => Ok(self.graph.number(std::f64::consts::PI).into()),
                "inf" if !self.signals.has(name) => Ok(self.graph.number(f64::INFINITY).into()),
                _ => self.signal(name, place),
            },
        }
    }

    fn signal(&mut self, name: &str, place: &Place) -> Lowered<Value> {
        let info = match self.signals.signal(name) {
            Ok(info) => info,
            Err(problem) if matches!(name, "t" | "time" | "Time") => {
                return self.fail(place, problem.help("for the time, write `Clock()`"));
            }
            Err(problem) => {
                let own = self
                    .definitions
                    .keys()
                    .filter(|key| !key.contains([' ', '(']))
                    .map(|path| path.rsplit('.').next().unwrap_or(path));
                let problem =
                    problem.suggest(name, own.chain(self.frame.locals.iter().map(|local| local.name.text.as_str())));
                return self.fail(place, problem);
            }
        };
        self.has_any_size |= info.is_none();
        let (shape, is_text) = info.map_or((Vec::new(), false), |info| (info.shape, info.is_text));
        let width = shape.iter().product::<usize>();
        if width > MAX_ELEMENTS {
            return self.fail(
                place,
                Diagnostic::error(format!("`{name}` is over the limit of {MAX_ELEMENTS} elements"))
                    .help("log the part that the rule needs"),
            );
        }
        let mut input = |element: usize| {
            let label = match shape[..] {
                [] => name.to_owned(),
                [rows, _] => format!("{name}[{}, {}]", element % rows + 1, element / rows + 1),
                _ => format!("{name}[{}]", element + 1),
            };
            *self.inputs.entry(Input { signal: name.into(), element, label }).or_insert_with_key(|input| {
                let node = self.graph.add(Node::Input(self.program.inputs.len()));
                self.program.inputs.push((input.clone(), node));
                node
            })
        };
        let value = Value::shaped((0..width).map(&mut input).collect(), shape.clone());
        self.mentioned.push(value.nodes[0]);
        Ok(Value { flavour: if is_text { Flavour::TextSignal(name.into()) } else { Flavour::Plain }, ..value })
    }

    /// Lowers the body of a definition among the names of its own module.
    fn expand(&mut self, path: &str, locals: Vec<Local<'a>>, body: &'a Expr, place: &Place) -> Lowered<Value> {
        if self.expanding.iter().any(|outer| outer == path) {
            return self.fail(
                place,
                Diagnostic::error(format!("`{path}` is defined in terms of itself"))
                    .help("for an earlier value, use Previous or ValueWhen"),
            );
        }
        if self.expanding.len() == MAX_EXPANSIONS {
            return self
                .fail(place, Diagnostic::error(format!("definitions nest deeper than the limit of {MAX_EXPANSIONS}")));
        }
        let module = path.rsplit_once('.').map_or("", |(module, _)| module).to_owned();
        let outer = std::mem::replace(&mut self.frame, Frame { module, locals, scope: 0 });
        self.expanding.push(path.into());
        let value = self.scoped(body);
        self.expanding.pop();
        self.frame = outer;
        value.map(|argument| argument.value)
    }

    fn defined(&mut self, path: String, item: &'a Item, place: &Place) -> Lowered<Value> {
        if !self.known.contains_key(&path) {
            let outer = std::mem::take(&mut self.mentioned);
            let value = match &item.kind {
                ItemKind::Let(body) => self.expand(&path, Vec::new(), body, place),
                ItemKind::Const(body) => self.constant(&path, body.as_ref(), &item.name.place),
                ItemKind::Enum(_) => self.fail(
                    place,
                    Diagnostic::error(format!("`{path}` is an enumeration")).help("name one of its values"),
                ),
                _ => Err(Reported),
            };
            let own = std::mem::replace(&mut self.mentioned, outer);
            self.known.insert(path.clone(), value.ok().map(|value| (value, own)));
        }
        let (value, mentioned) = self.known[&path].clone().ok_or(Reported)?;
        self.mentioned.extend(mentioned);
        self.mentioned.sort_unstable();
        self.mentioned.dedup();
        Ok(value)
    }

    fn constant(&mut self, path: &str, body: Option<&'a Expr>, place: &Place) -> Lowered<Value> {
        let written = body.map(|body| self.expand(path, Vec::new(), body, place)).transpose()?;
        let value =
            match (self.settings.get(path).copied(), written) {
                (Some(setting), written) => {
                    let value = self.expand(path, Vec::new(), setting, place)?;
                    if written.is_some_and(|written| written.is_seconds() != value.is_seconds()) {
                        let problem = Diagnostic::error(format!(
                            "`{path}` must have a unit of time exactly if it has one in the spec"
                        ));
                        return self.fail(&setting.place, problem.help("`5s` is a time, and `5` counts instants"));
                    }
                    value
                }
                (None, Some(written)) => written,
                (None, None) if self.options.allows_unset => {
                    self.problems.push(place.mark(Diagnostic::warning(format!(
                        "`{path}` has no value yet, and must get one before a check"
                    ))));
                    // Any number will do to check the rest.
                    self.has_any_size = true;
                    self.graph.number(1.0).into()
                }
                (None, None) => {
                    return self.fail(
                        place,
                        Diagnostic::error(format!("`{path}` has no value"))
                            .help(format!("write one, or pass --set {path}=VALUE")),
                    );
                }
            };
        if value.nodes.iter().all(|&node| {
            matches!(
                self.graph.node(node),
                Node::Number(crate::Real(f64::NEG_INFINITY..=f64::INFINITY)) | Node::Truth(_)
            )
        }) {
            return Ok(value);
        }
        self.fail(
            place,
            Diagnostic::error(format!("`{path}` is not a constant number"))
                .help("use `let` for a value that depends on signals"),
        )
    }

    fn freeze(&mut self, name: &'a Name, expr: &'a Expr) -> Lowered<Value> {
        let value = self.argument(expr)?.value;
        let value = self.numbers(&value);
        if self.signals.has(&name.text)
            || self.definition(&name.text).is_some()
            || self.frame.locals.iter().any(|local| local.name.text == name.text)
        {
            return self.meant_to_compare(name, "is in use already");
        }
        if value.nodes.iter().all(|&node| self.graph.constant(node).is_some()) {
            return self.meant_to_compare(name, "would be a constant");
        }
        let scope = self.frame.scope;
        let frozen = value.map(|node| self.graph.add(Node::Frozen(scope, node)));
        self.frame.locals.push(Local { name, value: frozen, is_used: false });
        Ok(Value { flavour: Flavour::Binding, ..value })
    }

    fn infix(&mut self, symbol: &str, a: &Argument, b: &Argument, place: &Place) -> Lowered<Value> {
        let function = match symbol {
            "+" => Binary::Add,
            "-" => Binary::Subtract,
            "*" if a.value.nodes.len() > 1 && b.value.nodes.len() > 1 => {
                return self.product(&a.value, &b.value, place);
            }
            "*" | ".*" => Binary::Multiply,
            "/" => Binary::Divide,
            "^" => Binary::Power,
            _ => {
                let (left, right) = (self.condition(a), self.condition(b));
                let (left, right) = (left?, right?);
                let parts = |side: &Argument, node: Id| match side.value.implication {
                    None if !side.value.parts.is_empty() => side.value.parts.clone(),
                    _ => vec![(side.place.text(), node)],
                };
                return Ok(match symbol {
                    "AND" => Value {
                        parts: [parts(a, left), parts(b, right)].concat(),
                        ..self.graph.and(left, right).into()
                    },
                    "OR" => self.graph.or(left, right).into(),
                    _ => {
                        let idle = self.graph.not(left);
                        Value {
                            implication: Some((left, right)),
                            parts: parts(b, right),
                            ..self.graph.or(idle, right).into()
                        }
                    }
                });
            }
        };
        self.arithmetic(function, &a.value, &b.value, place)
    }

    fn comparisons(&mut self, first: &'a Expr, rest: &'a [(&'static str, Expr)], place: &Place) -> Lowered<Value> {
        let operands = self.each([first].into_iter().chain(rest.iter().map(|(_, expr)| expr)), Self::argument)?;
        // A frozen value that is compared on the spot has been put to use.
        for expr in [first].into_iter().chain(rest.iter().map(|(_, expr)| expr)) {
            if let ExprKind::Freeze(name, _) = &expr.kind {
                self.named(&name.text, place)?;
            }
        }
        let mut all = self.compare(rest[0].0, &operands[0].value, &operands[1].value, place)?;
        for (pair, (symbol, _)) in operands.windows(2).zip(rest).skip(1) {
            if [symbol, &rest[0].0].iter().any(|symbol| matches!(**symbol, "==" | "!=")) {
                return self
                    .fail(place, Diagnostic::error("`==` and `!=` cannot be chained").help("add parentheses, or AND"));
            }
            let next = self.compare(symbol, &pair[0].value, &pair[1].value, place)?;
            all = self.zip(place, &all, &next, crate::Graph::and)?;
        }
        Ok(all)
    }

    pub(super) fn compare(&mut self, symbol: &str, a: &Value, b: &Value, place: &Place) -> Lowered<Value> {
        for (one, other) in [(a, b), (b, a)].into_iter().filter(|(one, _)| one.flavour == Flavour::Label) {
            match &other.flavour {
                Flavour::TextSignal(name) if matches!(symbol, "==" | "!=") => self.program.free_text.push(name.clone()),
                _ if self.has_any_size || self.graph.constant(one.nodes[0]) < Some(1e15) => {}
                _ => {
                    let problem =
                        Diagnostic::error("text can only be compared, by `==` or `!=`, with a column of text");
                    return self.fail(place, problem.help("a signal whose name has blanks goes in `backticks`"));
                }
            }
        }
        let (a, b) = (self.numbers(a), self.numbers(b));
        let (comparison, a, b) = match symbol {
            "<" => (Comparison::Less, &a, &b),
            "<=" => (Comparison::LessOrEqual, &a, &b),
            ">" => (Comparison::Less, &b, &a),
            ">=" => (Comparison::LessOrEqual, &b, &a),
            _ => (Comparison::Equal, &a, &b),
        };
        let result = match (a.bounds, b.bounds) {
            (Some(bounds), _) if b.nodes.len() == 1 => self.compare_count(comparison, bounds, b.nodes[0], false).into(),
            (_, Some(bounds)) if a.nodes.len() == 1 => self.compare_count(comparison, bounds, a.nodes[0], true).into(),
            _ => self.zip(place, a, b, |graph, a, b| graph.add(Node::Compare(comparison, a, b)))?,
        };
        Ok(if symbol == "!=" {
            Value { flavour: Flavour::Difference, ..result.map(|node| self.graph.not(node)) }
        } else {
            result
        })
    }

    fn select(&mut self, test: &Argument, yes: &Value, no: &Value, place: &Place) -> Lowered<Value> {
        let test = self.condition(test)?;
        if !self.graph.is_condition(yes.nodes[0]) || !self.graph.is_condition(no.nodes[0]) {
            let (yes, no) = (self.numbers(yes), self.numbers(no));
            let chosen = self.zip(place, &yes, &no, |graph, yes, no| graph.add(Node::Select(test, yes, no)))?;
            return Ok(chosen.in_seconds(yes.is_seconds() || no.is_seconds()));
        }
        let [yes, no] = [yes, no].map(|value| self.condition(&Argument { value: value.clone(), place }));
        let otherwise = self.graph.not(test);
        let (when_true, when_false) = (self.graph.or(otherwise, yes?), self.graph.or(test, no?));
        Ok(self.graph.and(when_true, when_false).into())
    }

    fn call(&mut self, name: &Name, arguments: Lowered<Vec<Argument<'a>>>, place: &Place) -> Lowered<Value> {
        let lowercase = name.text.to_lowercase();
        let behavior = match self.definition(&format!("{}()", name.text)).filter(|_| !self.is_inside_built_in()) {
            Some((path, Definition::Item(item))) => Some((path, item)),
            _ => self
                .built_in
                .iter()
                .find(|item| item.name.text.eq_ignore_ascii_case(&lowercase))
                .map(|item| (format!("{} ", item.name.text), item)),
        };
        if let Some((path, item)) = behavior {
            return self.behavior(&path, item, arguments?, place);
        }
        let operators = temporal::OPERATORS.iter().chain(maths::FUNCTIONS).map(|(usage, _)| usage);
        let Some((own, usage)) = operators
            .clone()
            .filter_map(|usage| usage.split_once('('))
            .find(|(own, _)| own.eq_ignore_ascii_case(&lowercase))
        else {
            if matches!(self.definition(&name.text), Some((_, Definition::Item(Item { kind: ItemKind::Invalid, .. }))))
            {
                return Err(Reported);
            }
            let behaviors = self
                .definitions
                .keys()
                .filter_map(|path| path.strip_suffix("()"))
                .chain(self.built_in.iter().map(|item| item.name.text.as_str()));
            let known = operators.filter_map(|usage| usage.split('(').next()).chain(behaviors);
            let problem = Diagnostic::error(format!("there is no operator or behavior `{}`", name.text));
            let problem = match temporal::FROM_STL.iter().find(|(foreign, _)| *foreign == lowercase) {
                Some((_, ours)) => problem.help(format!("write {ours}")),
                None if self.signals.has(&name.text) => {
                    problem.help(format!("for an element of the signal, write `{}[...]`", name.text))
                }
                None => problem.suggest(&name.text, known),
            };
            return self.fail(&name.place, problem);
        };
        let arguments = arguments?;
        let result = if maths::FUNCTIONS.iter().any(|(usage, _)| usage.starts_with(&format!("{own}("))) {
            self.function(own, &arguments, place)?
        } else {
            self.operator(own, &arguments, place)?
        };
        match result {
            Some(value) => Ok(value),
            None => self.fail(
                place,
                Diagnostic::error(format!("{own} does not take {}", plural(arguments.len(), "argument")))
                    .help(format!("write {own}({usage}")),
            ),
        }
    }

    /// Built-in behaviors are expanded under their name and a blank, which no name of the user's ends in.
    fn is_inside_built_in(&self) -> bool {
        self.expanding.last().is_some_and(|path| path.ends_with(' '))
    }

    fn behavior(&mut self, path: &str, item: &'a Item, arguments: Vec<Argument>, place: &Place) -> Lowered<Value> {
        let ItemKind::Behavior(parameters, body) = &item.kind else { return Err(Reported) };
        if arguments.len() > parameters.len()
            || parameters[arguments.len()..].iter().any(|(_, default)| default.is_none())
        {
            let names: Vec<_> = parameters.iter().map(|(name, _)| name.text.as_str()).collect();
            let problem = Diagnostic::error(format!(
                "`{}` takes {}, not {}",
                item.name.text,
                plural(names.len(), "argument"),
                arguments.len()
            ));
            return self.fail(place, problem.help(format!("write {}({})", item.name.text, names.join(", "))));
        }
        let (mut locals, mut given) = (Vec::new(), arguments.into_iter());
        for (name, default) in parameters {
            let value = match (given.next(), default) {
                (Some(argument), _) => argument.value,
                (None, default) => self.expand(path, Vec::new(), default.as_ref().ok_or(Reported)?, place)?,
            };
            locals.push(Local { name, value, is_used: true });
        }
        let is_built_in = path.ends_with(' ');
        if let Some(surprise) = item.description.strip_prefix("Warning: ").filter(|_| is_built_in) {
            self.problems.push(place.mark(Diagnostic::warning(format!("`{}` {surprise}", item.name.text))));
        }
        let earlier = self.problems.len();
        let value = self.expand(path, locals, body, place);
        if is_built_in {
            // The user cannot see inside, so problems and failing parts are the call's.
            self.problems[earlier..].iter_mut().for_each(|problem| *problem = place.mark(problem.clone()));
        }
        value.map(|value| Value { parts: Vec::new(), ..value })
    }
}
