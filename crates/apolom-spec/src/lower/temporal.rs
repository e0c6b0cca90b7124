//! The operators that look at other instants, in terms of the core ones.

use apolom_diag::Diagnostic;

use super::value::{Argument, Value};
use super::{Lowered, Lowerer};
use crate::syntax::Place;
use crate::{Binary, Bound, Comparison, Edge, Id, Node, Nth, Reach, Real, Side, UNKNOWN, Unary, Way, Window};

pub const OPERATORS: &[(&str, &str)] = &[
    ("Current(x)", "x at this instant"),
    ("Next(x) or Next(x, k)", "x, one or k instants later"),
    (
        "Previous(x), Previous(x, k) or Previous(x, k, first)",
        "x, one or k instants earlier; first stands in before the run",
    ),
    ("Dist(A, d)", "A at the offset d, which may be negative"),
    ("Futr(A, d)", "A holds d later"),
    ("Past(A, d)", "A held d earlier"),
    ("Lasting(A, a, b)", "A holds at every offset from a to b"),
    ("Exists(A, a, b)", "A holds at some offset from a to b"),
    ("Lasts(A, d)", "A holds from now until d later"),
    ("Lasted(A, d)", "A has held from d earlier until now"),
    ("Always(A)", "A holds throughout the run"),
    ("AlwF(A)", "A holds from now to the end"),
    ("SomF(A)", "A holds now, or at some time before the end"),
    ("AlwP(A)", "A has held since the start"),
    ("SomP(A)", "A has held at some time since the start"),
    ("Until(A, B) or Until(A, B, a, b)", "B comes, between a and b from now, and A holds until then"),
    ("Since(A, B) or Since(A, B, a, b)", "B came, between a and b ago, and A has held ever after"),
    ("Unless(A, B)", "A holds until B comes, or else to the end"),
    ("UntilW(A, d, B)", "B comes, and A holds between d from now and then"),
    ("Starts(A)", "A has just become true"),
    ("Ends(A)", "A has just become false"),
    ("NowOn(A)", "How many instants in a row A holds from now"),
    ("NowOnTimes(A, k)", "The instant at which A holds for the kth time from now"),
    ("ExistsQ(A, a, b)", "At how many instants from a to b A holds"),
    ("Instant()", "The number of this instant, from 0"),
    ("Instants()", "How many instants the run has"),
    ("Clock()", "The time of this instant"),
    ("AtStart()", "This is the first instant"),
    ("AtEnd()", "This is the last instant"),
    ("ValueWhen(A, x)", "x as it was when A last held"),
    ("MinOver(x, a, b)", "The least x from a to b"),
    ("MaxOver(x, a, b)", "The greatest x from a to b"),
    ("MeanOver(x, a, b)", "The mean of x from a to b"),
    ("Integral(x, a, b)", "The integral of x from a to b"),
];

pub const FROM_STL: [(&str, &str); 5] = [
    ("eventually", "Exists(A, a, b) or SomF(A)"),
    ("globally", "Lasting(A, a, b) or AlwF(A)"),
    ("once", "Exists(A, -b, -a) or SomP(A)"),
    ("historically", "Lasting(A, -b, -a) or AlwP(A)"),
    ("prev", "Previous(x)"),
];

/// Which way a distance counts.
#[derive(Clone, Copy, PartialEq)]
enum Toward {
    /// As written, of either sign.
    Sign,
    /// Against its sign.
    Mirror,
    /// It must not be negative.
    Future,
    Past,
}

impl Lowerer<'_> {
    fn bound(&mut self, argument: &Argument, toward: Toward) -> Lowered<Bound> {
        let (mut value, in_seconds) = (self.scalar(argument)?, argument.value.is_seconds());
        let is_one_way = matches!(toward, Toward::Future | Toward::Past);
        match self.graph.constant(value) {
            Some(distance) if distance.is_nan() || !in_seconds && (distance - distance.round()).abs() > 1e-9 => {
                let problem =
                    Diagnostic::error(format!("a bare distance counts instants, and {distance} is no whole number"));
                return self.fail(argument.place, problem.help(format!("for a time, write `{distance}s`")));
            }
            Some(..0.0) if is_one_way => {
                return self.fail(
                    argument.place,
                    Diagnostic::error("this distance must not be negative")
                        .help("only Dist, Lasting and Exists look both ways"),
                );
            }
            Some(1.0..) if !in_seconds && argument.place.text().ends_with(".0") => {
                let problem = Diagnostic::warning("a bare distance counts instants, also with a decimal point");
                self.problems.push(argument.place.mark(problem.help("for a time, add `s`")));
            }
            None if is_one_way => {
                let (zero, unknown) = (self.graph.number(0.0), self.graph.number(UNKNOWN));
                let is_valid = self.graph.add(Node::Compare(Comparison::LessOrEqual, zero, value));
                value = self.graph.add(Node::Select(is_valid, value, unknown));
            }
            _ => {}
        }
        if matches!(toward, Toward::Mirror | Toward::Past) {
            value = self.graph.add(Node::Unary(Unary::Negate, value));
        }
        Ok(self
            .graph
            .constant(value)
            .map_or(Bound::Computed { value, in_seconds }, |distance| Bound::fixed(distance, in_seconds)))
    }

    fn window(&mut self, from: &Argument, to: &Argument, toward: Toward) -> Lowered<Window> {
        let (first, second) = (
            self.bound(from, toward),
            self.bound(to, if toward == Toward::Past { Toward::Mirror } else { Toward::Sign }),
        );
        let window = if toward == Toward::Past {
            Window { from: second?, to: first? }
        } else {
            Window { from: first?, to: second? }
        };
        if window.from == Bound::RunEnd || window.to == Bound::RunStart {
            return self.fail(from.place, Diagnostic::error("a window cannot start at infinity"));
        }
        if matches!(window, Window { from: Bound::Seconds(Real(0.0..)), to: Bound::Steps(1..) }) {
            let problem = Diagnostic::error("a window that opens after a time cannot close after a count of instants");
            return self.fail(to.place, problem.help("give both ends a unit"));
        }
        if window.is_always_empty() {
            let problem = Diagnostic::warning("the window ends before it starts, so it is empty");
            self.problems.push(from.place.mark(problem.help("write the smaller offset first")));
        }
        Ok(window)
    }

    fn shifted(&mut self, x: &Value, by: Bound, place: &Place) -> Lowered<Value> {
        match by {
            Bound::NOW => Ok(x.clone()),
            Bound::RunStart | Bound::RunEnd => {
                self.fail(place, Diagnostic::error("the distance is infinite").help("use Initial(x), or AtEnd()"))
            }
            _ => Ok(x.map(|node| self.graph.add(Node::Shift(node, by, Side::Last)))),
        }
    }

    /// `None` if the number of arguments is wrong.
    pub(super) fn operator(&mut self, name: &str, arguments: &[Argument], place: &Place) -> Lowered<Option<Value>> {
        let toward = match name {
            "Next" | "Futr" => Toward::Future,
            "Previous" | "Past" => Toward::Past,
            _ => Toward::Sign,
        };
        Ok(Some(match (name, arguments) {
            ("Instant", [] | [_]) => self.graph.add(Node::Instant).into(),
            ("Instants", [] | [_]) => self.graph.add(Node::Instants).into(),
            ("AtStart", [] | [_]) => self.graph.add(Node::AtStart).into(),
            ("AtEnd", [] | [_]) => self.graph.add(Node::AtEnd).into(),
            ("Clock", [] | [_]) => Value::from(self.graph.add(Node::Clock)).in_seconds(true),
            ("Current", [x]) => x.value.clone(),
            ("Next", [x]) => self.shifted(&x.value, Bound::Steps(1), place)?,
            ("Previous", [x]) => self.shifted(&x.value, Bound::Steps(-1), place)?,
            ("Next" | "Previous" | "Dist" | "Futr" | "Past", [x, distance]) => {
                let by = self.bound(distance, toward)?;
                self.shifted(&x.value, by, place)?
            }
            ("Previous", [x, distance, first]) => {
                let (by, x, first) =
                    (self.bound(distance, toward)?, self.numbers(&x.value), self.numbers(&first.value));
                let instant = self.graph.add(Node::Instant);
                let (earlier, then) =
                    (self.shifted(&x, by, place)?, self.graph.add(Node::Shift(instant, by, Side::Last)));
                let is_recorded = self.graph.add(Node::Compare(Comparison::Equal, then, then));
                let is_recorded = self.graph.add(Node::Level(is_recorded, [0.0, 0.0, 1.0].map(Real)));
                let is_recorded = self.graph.is_not_zero(is_recorded);
                self.zip(place, &earlier, &first, |graph, earlier, first| {
                    graph.add(Node::Select(is_recorded, earlier, first))
                })?
                .in_seconds(x.is_seconds())
            }
            ("ValueWhen", [when, x]) => {
                let when = self.condition(when)?;
                self.numbers(&x.value).map(|node| self.graph.add(Node::Latch(when, node)))
            }
            ("MinOver" | "MaxOver" | "MeanOver" | "Integral", [x, from, to]) => {
                let (window, x) = (self.window(from, to, toward)?, self.numbers(&x.value));
                let in_seconds = from.value.is_seconds() || to.value.is_seconds();
                x.map(|node| self.over_window(name, node, window, in_seconds))
            }
            (_, [first, rest @ ..]) => {
                let first = self.condition(first)?;
                return self.of_condition(name, first, rest);
            }
            _ => return Ok(None),
        }))
    }

    fn of_condition(&mut self, name: &str, a: Id, rest: &[Argument]) -> Lowered<Option<Value>> {
        let reach = |goal, way, window| Node::Reach(Reach { goal, way, window, is_clipped: false });
        let node = match (name, rest) {
            ("Exists", [from, to]) => reach(a, Way::Any, self.window(from, to, Toward::Sign)?),
            ("SomF", []) => reach(a, Way::Any, Window::FUTURE),
            ("SomP", []) => reach(a, Way::Any, Window::PAST),
            ("Until", [goal]) => reach(self.condition(goal)?, Way::Until(a), Window::FUTURE),
            ("Since", [goal]) => reach(self.condition(goal)?, Way::Since(a), Window::PAST),
            ("Until", [goal, from, to]) => {
                reach(self.condition(goal)?, Way::Until(a), self.window(from, to, Toward::Future)?)
            }
            ("Since", [goal, from, to]) => {
                reach(self.condition(goal)?, Way::Since(a), self.window(from, to, Toward::Past)?)
            }
            ("Unless", [goal]) => {
                let until = reach(self.condition(goal)?, Way::Until(a), Window::FUTURE);
                Node::Or(self.graph.add(until), self.graph.lasting(a, Window::FUTURE))
            }
            ("UntilW", [distance, goal]) => self.until_after(a, distance, goal)?,
            ("Starts" | "Ends", []) => {
                let (at_start, before) =
                    (self.graph.add(Node::AtStart), self.graph.add(Node::Shift(a, Bound::Steps(-1), Side::Last)));
                let is_later = self.graph.not(at_start);
                let held = self.graph.and(is_later, before);
                if name == "Starts" { Node::And(a, self.graph.not(held)) } else { Node::And(held, self.graph.not(a)) }
            }
            ("NowOn" | "NowOnTimes" | "ExistsQ", _) => return self.count(name, a, rest),
            _ => {
                let window = match (name, rest) {
                    ("Lasting", [from, to]) => self.window(from, to, Toward::Sign)?,
                    ("Lasts", [distance]) => Window { from: Bound::NOW, to: self.bound(distance, Toward::Sign)? },
                    ("Lasted", [distance]) => Window { from: self.bound(distance, Toward::Mirror)?, to: Bound::NOW },
                    ("AlwF", []) => Window::FUTURE,
                    ("AlwP", []) => Window::PAST,
                    ("Always", []) => Window { from: Bound::RunStart, to: Bound::RunEnd },
                    _ => return Ok(None),
                };
                if let ([distance], true) = (rest, window.is_always_empty()) {
                    let problem = Diagnostic::warning(format!("with a negative distance, {name} is always true"));
                    self.problems.push(
                        distance.place.mark(problem.help("Lasts looks ahead and Lasted back, by a positive one")),
                    );
                }
                return Ok(Some(self.graph.lasting(a, window).into()));
            }
        };
        Ok(Some(self.graph.add(node).into()))
    }

    /// The goal comes by the offset, when nothing is asked of `hold`, or `hold` lasts from just after it to the goal.
    fn until_after(&mut self, hold: Id, distance: &Argument, goal: &Argument) -> Lowered<Node> {
        let (offset, goal) = (self.bound(distance, Toward::Sign)?, self.condition(goal)?);
        let until = self.graph.add(Node::Reach(Reach {
            goal,
            way: Way::Until(hold),
            window: Window::FUTURE,
            is_clipped: false,
        }));
        if let Bound::Steps(steps @ ..0) = offset {
            return Ok(Node::And(
                self.graph.lasting(hold, Window { from: Bound::Steps(steps + 1), to: Bound::Steps(-1) }),
                until,
            ));
        }
        let offset = self.bound(distance, Toward::Future)?;
        let early = self.graph.exists(goal, Window { from: Bound::NOW, to: offset }, true);
        let from_next = self.graph.exists(until, Window { from: Bound::Steps(1), to: Bound::Steps(1) }, true);
        Ok(Node::Or(early, self.graph.exists(from_next, Window { from: offset, to: offset }, true)))
    }

    /// Unknown instants make a count a range, which a comparison may still decide.
    fn count(&mut self, name: &str, a: Id, rest: &[Argument]) -> Lowered<Option<Value>> {
        let nth = |operand, count, counts_unknown, edge| {
            Node::Nth(Nth { operand, count, counts_unknown, edge, cap: i64::MAX / 2 })
        };
        let [least, most] = match (name, rest) {
            ("NowOn", []) => {
                let (off, one, now) = (self.graph.not(a), self.graph.number(1.0), self.graph.add(Node::Instant));
                [(true, Edge::Recorded), (false, Edge::UpperBound)].map(|(counts_unknown, edge)| {
                    let end = self.graph.add(nth(off, one, counts_unknown, edge));
                    self.graph.binary(Binary::Subtract, end, now)
                })
            }
            ("NowOnTimes", [count]) => {
                let node = self.scalar(count)?;
                if self.graph.constant(node).is_some() {
                    self.whole_number(count, 1 << 30)?;
                }
                [true, false].map(|counts_unknown| self.graph.add(nth(a, node, counts_unknown, Edge::Unknown)))
            }
            ("ExistsQ", [from, to]) => {
                let window = self.window(from, to, Toward::Sign)?;
                [(0.0, Edge::Recorded), (1.0, Edge::UpperBound)].map(|(unknown, edge)| {
                    let ones = self.graph.add(Node::Level(a, [0.0, unknown, 1.0].map(Real)));
                    self.graph.add(Node::Aggregate(Binary::Add, ones, window, edge))
                })
            }
            _ => return Ok(None),
        };
        Ok(Some(Value { bounds: Some((least, most)), ..self.graph.binary(Binary::Same, least, most).into() }))
    }

    pub(super) fn compare_count(
        &mut self,
        comparison: Comparison,
        (least, most): (Id, Id),
        other: Id,
        is_on_the_right: bool,
    ) -> Id {
        if comparison == Comparison::Equal {
            let [at_most, at_least] =
                [false, true].map(|side| self.compare_count(Comparison::LessOrEqual, (least, most), other, side));
            return self.graph.and(at_most, at_least);
        }
        let [low, high] = [least, most].map(|count| {
            // Against a constant, a run need not be followed further than that. A margin needs its whole length.
            let count = match (
                self.graph.node(count),
                self.graph.constant(other).filter(|limit| *limit < 1e15 && !self.options.with_margins),
            ) {
                (Node::Binary(Binary::Subtract, end, now), Some(limit))
                    if let Node::Nth(nth) = self.graph.node(end) =>
                {
                    let end = self.graph.add(Node::Nth(Nth { cap: limit.max(0.0) as i64 + 2, ..nth }));
                    self.graph.binary(Binary::Subtract, end, now)
                }
                _ => count,
            };
            self.graph.add(if is_on_the_right {
                Node::Compare(comparison, other, count)
            } else {
                Node::Compare(comparison, count, other)
            })
        });
        self.graph.add(Node::Agree(low, high))
    }

    fn over_window(&mut self, name: &str, x: Id, window: Window, in_seconds: bool) -> Id {
        let (total, extent) = match name {
            "MinOver" => return self.graph.add(Node::Aggregate(Binary::Min, x, window, Edge::Unknown)),
            "MaxOver" => return self.graph.add(Node::Aggregate(Binary::Max, x, window, Edge::Unknown)),
            "Integral" => return self.integral(x, window),
            _ => {
                let one = self.graph.number(1.0);
                [x, one]
                    .map(|x| {
                        if in_seconds {
                            self.integral(x, window)
                        } else {
                            self.graph.add(Node::Aggregate(Binary::Add, x, window, Edge::Unknown))
                        }
                    })
                    .into()
            }
        };
        self.graph.binary(Binary::Divide, total, extent)
    }

    /// Each value holds until the next sample. The steps that end inside the window are summed, and its two ends
    /// then corrected for the part of a step that they cut off.
    fn integral(&mut self, x: Id, window: Window) -> Id {
        let graph = &mut self.graph;
        let (clock, zero, at_start) = (graph.add(Node::Clock), graph.number(0.0), graph.add(Node::AtStart));
        let [earlier, then] = [x, clock].map(|node| graph.add(Node::Shift(node, Bound::Steps(-1), Side::Last)));
        let step = graph.binary(Binary::Subtract, clock, then);
        let area = graph.binary(Binary::Multiply, earlier, step);
        let area = graph.add(Node::Select(at_start, zero, area));
        let mut total = graph.add(Node::Aggregate(Binary::Add, area, window, Edge::Unknown));
        if window.from != Bound::RunStart {
            let before = graph.add(Node::Shift(area, window.from, Side::First));
            total = graph.binary(Binary::Subtract, total, before);
        }
        for (bound, side, sign) in [(window.from, Side::First, Binary::Subtract), (window.to, Side::Last, Binary::Add)]
        {
            let offset = match bound {
                Bound::Seconds(seconds) => graph.number(seconds.0),
                Bound::Computed { value, in_seconds: true } => value,
                _ => continue,
            };
            let [value, stamp] = [x, clock].map(|node| graph.add(Node::Shift(node, bound, side)));
            let ahead = graph.binary(Binary::Subtract, stamp, clock);
            let cut = graph.binary(Binary::Subtract, offset, ahead);
            let piece = graph.binary(Binary::Multiply, value, cut);
            total = graph.binary(sign, total, piece);
        }
        total
    }
}
