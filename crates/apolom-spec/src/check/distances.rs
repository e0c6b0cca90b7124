//! The distances and windows of the temporal operators.

use apolom_diag::Diagnostic;

use super::{Checked, Checker};
use crate::checked::{Direction, Distance, Operand, TermWindow, Unit};
use crate::syntax::Place;
use crate::{Bound, Real, Window};

impl<'a> Checker<'a> {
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

    /// Checks a distance. One that is not constant is pushed onto `operands`, and the result holds its index there.
    pub(super) fn distance(
        &mut self,
        written: Operand<'a>,
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
    ) -> Checked<Distance> {
        let (number, constant) = self.scalar(written)?;
        let in_seconds = self.is_in_seconds(number)?;
        // The value of a constant that is not set yet is only a stand-in.
        let is_unset = self.type_of(number).unit == Unit::Unknown;
        if let Some(length) = constant
            && !is_unset
        {
            return Ok(Distance::Fixed(self.fixed_distance(length, in_seconds, direction, written.place)?));
        }
        operands.push(number);
        Ok(Distance::Computed { operand: operands.len() - 1, in_seconds, direction })
    }

    fn fixed_distance(&mut self, length: f64, in_seconds: bool, direction: Direction, place: &Place) -> Checked<Bound> {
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
        Ok(bound)
    }

    pub(super) fn note_counted(&mut self, bound: Bound) {
        if let Bound::Steps(steps) = bound
            && steps != 0
        {
            self.uses.counted.insert(steps.unsigned_abs());
        }
    }

    /// As [`Self::distance`], for an operator that reads one instant. `place` is that of the operator.
    pub(super) fn finite_distance(
        &mut self,
        written: Operand<'a>,
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
        place: &Place,
    ) -> Checked<Distance> {
        let distance = self.distance(written, direction, operands)?;
        if let Distance::Fixed(Bound::RunStart | Bound::RunEnd) = distance {
            return self.fail(place, Diagnostic::error("the distance is infinite").help("use Initial(x), or AtEnd()"));
        }
        Ok(distance)
    }

    /// Checks a window from its two ends as they are written. An end that is not constant is pushed onto `operands`.
    pub(super) fn window(
        &mut self,
        [near, far]: [Operand<'a>; 2],
        direction: Direction,
        operands: &mut Vec<Operand<'a>>,
    ) -> Checked<TermWindow> {
        let looks_back = direction == Direction::Past;
        let far_direction = if looks_back { Direction::Mirrored } else { Direction::Signed };
        // Both are checked before either error ends the check.
        let near_end = self.distance(near, direction, operands);
        let far_end = self.distance(far, far_direction, operands);
        let window = if looks_back {
            TermWindow { from: far_end?, to: near_end? }
        } else {
            TermWindow { from: near_end?, to: far_end? }
        };
        if window.from == Distance::Fixed(Bound::RunEnd) || window.to == Distance::Fixed(Bound::RunStart) {
            return self.fail(near.place, Diagnostic::error("a window cannot start at infinity"));
        }
        let Some(fixed) = window.as_fixed() else { return Ok(window) };
        if let Window { from: Bound::Seconds(Real(0.0..)), to: Bound::Steps(1..) } = fixed {
            let problem = Diagnostic::error("a window that opens after a time cannot close after a count of instants");
            return self.fail(far.place, problem.help("give both ends a unit"));
        }
        if fixed.is_always_empty() {
            self.warn(near.place, "the window ends before it starts, so it is empty", "write the smaller offset first");
        }
        Ok(window)
    }
}
