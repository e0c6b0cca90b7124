//! The operators that look at other instants, and their distances.

use apolom_diag::Diagnostic;

use super::{Checked, Checker};
use crate::built_in::{Entry, Operator};
use crate::checked::{Direction, Distance, Op, Operand, Span, Summary, Unit};
use crate::syntax::Place;
use crate::{Bound, Real, Window};

const FUTURE: Span = Span::fixed(Bound::NOW, Bound::RunEnd);
const PAST: Span = Span::fixed(Bound::RunStart, Bound::NOW);
const WHOLE_RUN: Span = Span::fixed(Bound::RunStart, Bound::RunEnd);
const NOW: Distance = Distance::Fixed(Bound::NOW);
const MAX_OCCURRENCE: usize = 1 << 30;

impl<'a> Checker<'a> {
    /// `None` if the number of arguments is wrong.
    pub(super) fn operator(
        &mut self,
        entry: &Entry<Operator>,
        arguments: &[Operand<'a>],
        place: &'a Place,
    ) -> Checked<Option<Operand<'a>>> {
        use Operator::*;
        let operands = &mut Vec::new();
        let op = match (entry.0, arguments) {
            // An argument names the signal whose instants are meant.
            (Instant, [] | [_]) => Op::Instant,
            (Instants, [] | [_]) => Op::Instants,
            (Clock, [] | [_]) => Op::Clock,
            (AtStart, [] | [_]) => Op::AtStart,
            (AtEnd, [] | [_]) => Op::AtEnd,
            (Current, &[x]) => return Ok(Some(Operand { place, ..x })),
            (Next | Previous, &[x]) => {
                operands.push(x);
                Op::Shift(Distance::Fixed(Bound::Steps(if entry.0 == Next { 1 } else { -1 })))
            }
            (Next | Futr, &[x, by]) => Op::Shift(self.offset(&[x], by, Direction::Future, operands, place)?),
            (Previous | Past, &[x, by]) => Op::Shift(self.offset(&[x], by, Direction::Past, operands, place)?),
            (Dist, &[x, by]) => Op::Shift(self.offset(&[x], by, Direction::Signed, operands, place)?),
            (Previous, &[x, by, first]) => {
                let values = self.alike([x, first])?;
                Op::ShiftOr(self.offset(&values, by, Direction::Past, operands, place)?)
            }
            (ValueWhen, &[when, x]) => {
                operands.extend([self.condition(when)?, self.sample(x)?]);
                Op::ValueWhen
            }
            (MinOver | MaxOver | MeanOver | Integral, &[x, from, to]) => {
                operands.push(self.number(x)?);
                let in_seconds = [from, to].iter().any(|&end| self.type_of(end).unit == Unit::TIME);
                let summary = match entry.0 {
                    MinOver => Summary::Min,
                    MaxOver => Summary::Max,
                    MeanOver if in_seconds => Summary::MeanInTime,
                    MeanOver => Summary::MeanOfSamples,
                    _ => Summary::Integral,
                };
                Op::Over(summary, self.window(from, to, Direction::Signed, operands)?)
            }
            (_, [first, rest @ ..]) => {
                operands.push(self.condition(*first)?);
                let Some(op) = self.on_condition(entry, rest, operands)? else { return Ok(None) };
                op
            }
            (_, []) => return Ok(None),
        };
        self.add(op, &operands[..], place).map(Some)
    }

    /// `operands` has the condition, and gets what `rest` adds.
    fn on_condition(
        &mut self,
        entry: &Entry<Operator>,
        rest: &[Operand<'a>],
        operands: &mut Vec<Operand<'a>>,
    ) -> Checked<Option<Op>> {
        use Operator::*;
        if let (Until | Since | Unless, &[goal] | &[goal, _, _]) | (UntilW, &[_, goal]) = (entry.0, rest) {
            operands.push(self.condition(goal)?);
        }
        Ok(Some(match (entry.0, rest) {
            (Exists, &[from, to]) => Op::Exists(self.window(from, to, Direction::Signed, operands)?),
            (SomF, []) => Op::Exists(FUTURE),
            (SomP, []) => Op::Exists(PAST),
            (Lasting, &[from, to]) => Op::Lasting(self.window(from, to, Direction::Signed, operands)?),
            (Lasts, &[length]) => {
                let to = self.distance(length, Direction::Signed, operands)?;
                self.lasting(entry, Span { from: NOW, to }, length)
            }
            (Lasted, &[length]) => {
                let from = self.distance(length, Direction::Mirrored, operands)?;
                self.lasting(entry, Span { from, to: NOW }, length)
            }
            (AlwF, []) => Op::Lasting(FUTURE),
            (AlwP, []) => Op::Lasting(PAST),
            (Always, []) => Op::Lasting(WHOLE_RUN),
            (Until, [_]) => Op::Until(FUTURE),
            (Since, [_]) => Op::Since(PAST),
            (Until, &[_, from, to]) => Op::Until(self.window(from, to, Direction::Future, operands)?),
            (Since, &[_, from, to]) => Op::Since(self.window(from, to, Direction::Past, operands)?),
            (Unless, [_]) => Op::Unless,
            (UntilW, &[offset, _]) => {
                let counts_instants = self.type_of(offset).unit == Unit::Plain;
                let is_back =
                    counts_instants && self.scalar(offset)?.1.is_some_and(|steps| steps.is_finite() && steps < 0.0);
                let direction = if is_back { Direction::Signed } else { Direction::Future };
                Op::UntilAfter(self.distance(offset, direction, operands)?)
            }
            (Starts, []) => Op::Starts,
            (Ends, []) => Op::Ends,
            (NowOn, []) => Op::NowOn,
            (NowOnTimes, &[count]) => {
                let (number, constant) = self.scalar(count)?;
                if constant.is_some() {
                    self.whole_number(count, MAX_OCCURRENCE)?;
                }
                operands.push(number);
                Op::NowOnTimes
            }
            (ExistsQ, &[from, to]) => Op::Count(self.window(from, to, Direction::Signed, operands)?),
            _ => return Ok(None),
        }))
    }

    fn lasting(&mut self, entry: &Entry<Operator>, span: Span, length: Operand) -> Op {
        if fixed(span).is_some_and(Window::is_always_empty) {
            let message = format!("with a negative distance, {} is always true", entry.name());
            self.warn(length.place, message, "Lasts looks ahead and Lasted back, by a positive one");
        }
        Op::Lasting(span)
    }

    /// How far `values` are shifted.
    fn offset(
        &mut self,
        values: &[Operand<'a>],
        by: Operand<'a>,
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
        place: &Place,
    ) -> Checked<Distance> {
        operands.extend(values);
        match self.distance(by, direction, operands)? {
            Distance::Fixed(Bound::RunStart | Bound::RunEnd) => {
                self.fail(place, Diagnostic::error("the distance is infinite").help("use Initial(x), or AtEnd()"))
            }
            distance => Ok(distance),
        }
    }

    /// Whether a distance is a time, and not a count of instants.
    pub(super) fn is_in_seconds(&mut self, distance: Operand) -> Checked<bool> {
        let cause = match self.type_of(distance).unit {
            Unit::TIME => return Ok(true),
            Unit::Plain | Unit::Unknown => return Ok(false),
            Unit::Seconds(power) => format!("this is in seconds to the power {power}"),
            Unit::Mixed => "this mixes times with plain numbers, so it could be either".into(),
        };
        let problem = Diagnostic::error(format!("a distance is a time or a count of instants, and {cause}"))
            .help("a plain number times `1s` is a time, and a time divided by another is a count")
            .help("in a vector of times, give every element a unit");
        self.fail(distance.place, problem)
    }

    /// A computed one is added to `operands`.
    fn distance(
        &mut self,
        written: Operand<'a>,
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
    ) -> Checked<Distance> {
        let place = written.place;
        let (number, constant) = self.scalar(written)?;
        let in_seconds = self.is_in_seconds(number)?;
        let Some(length) = constant.filter(|_| self.type_of(number).unit != Unit::Unknown) else {
            operands.push(number);
            return Ok(Distance::Computed { operand: operands.len() - 1, in_seconds, direction });
        };
        if length.is_nan() {
            return self.fail(place, Diagnostic::error("this distance is NaN").help("look for 0 / 0 in it"));
        }
        if !in_seconds && (length - length.round()).abs() > 1e-9 {
            let problem =
                Diagnostic::error(format!("a bare distance counts instants, and {length} is no whole number"));
            return self.fail(place, problem.help(format!("for a time, write `{length}s`")));
        }
        if length < 0.0 && matches!(direction, Direction::Future | Direction::Past) {
            let problem = Diagnostic::error("this distance must not be negative");
            return self.fail(place, problem.help("only Dist, Lasting and Exists look both ways"));
        }
        if length >= 1.0 && !in_seconds && place.text().ends_with(".0") {
            self.warn(place, "a bare distance counts instants, also with a decimal point", "for a time, add `s`");
        }
        let offset = if matches!(direction, Direction::Mirrored | Direction::Past) { -length } else { length };
        let bound = Bound::fixed(offset, in_seconds);
        self.note_counted(bound);
        Ok(Distance::Fixed(bound))
    }

    pub(super) fn note_counted(&mut self, bound: Bound) {
        if let Bound::Steps(steps) = bound
            && steps != 0
        {
            self.uses.counted.insert(steps.unsigned_abs());
        }
    }

    fn window(
        &mut self,
        near: Operand<'a>,
        far: Operand<'a>,
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
    ) -> Checked<Span> {
        let looks_back = direction == Direction::Past;
        let first = self.distance(near, direction, operands);
        let second = self.distance(far, if looks_back { Direction::Mirrored } else { Direction::Signed }, operands);
        let span = if looks_back { Span { from: second?, to: first? } } else { Span { from: first?, to: second? } };
        if span.from == Distance::Fixed(Bound::RunEnd) || span.to == Distance::Fixed(Bound::RunStart) {
            return self.fail(near.place, Diagnostic::error("a window cannot start at infinity"));
        }
        match fixed(span) {
            Some(Window { from: Bound::Seconds(Real(0.0..)), to: Bound::Steps(1..) }) => {
                let problem =
                    Diagnostic::error("a window that opens after a time cannot close after a count of instants");
                return self.fail(far.place, problem.help("give both ends a unit"));
            }
            Some(window) if window.is_always_empty() => {
                self.warn(
                    near.place,
                    "the window ends before it starts, so it is empty",
                    "write the smaller offset first",
                );
            }
            _ => {}
        }
        Ok(span)
    }
}

fn fixed(span: Span) -> Option<Window> {
    match span {
        Span { from: Distance::Fixed(from), to: Distance::Fixed(to) } => Some(Window { from, to }),
        _ => None,
    }
}
