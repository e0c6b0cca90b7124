//! How far apart two time stamps may be through rounding alone.

/// Rounding is never taken to move a stamp by more than this share of a step, so that it cannot reach another.
pub const SHARE_OF_STEP: f64 = 0.49;
/// A few units in the last place of a double that was printed with 15 digits.
const PRINTED_ROUNDING: f64 = 8e-15;
/// Where stamps count from 1970, that would be more than the steps of fast loggers. They print every digit.
const MOST_PRINTED_SECONDS: f64 = 1e-9;
const SINGLE_ROUNDING: f64 = f32::EPSILON as f64;

/// Whether a run of stamps went through single precision. Stamps that a single holds exactly, such as whole seconds or
/// quarters, are no evidence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    Exact,
    Single,
    Double,
}

/// Whether some stamp is no single, and whether some stamp shows that it was rounded to one.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn evidence(stamps: &[f64]) -> (bool, bool) {
    const LOW_BITS: u64 = 0xf << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    stamps.iter().fold((false, false), |(double, single), &stamp| {
        (
            double | (f64::from(stamp as f32) != stamp),
            single | (stamp.to_bits() & LOW_BITS != 0) & (stamp.trunc() != stamp),
        )
    })
}

impl Precision {
    /// Whether these stamps would leave it as it is.
    pub fn explains(self, stamps: &[f64]) -> bool {
        self == Self::Double || matches!((self, evidence(stamps)), (Self::Single, (false, _)) | (_, (false, false)))
    }

    pub fn observe(&mut self, stamp: f64) {
        match evidence(&[stamp]) {
            (true, _) => *self = Self::Double,
            (_, true) if *self == Self::Exact => *self = Self::Single,
            _ => {}
        }
    }
}

/// Tells stamps that were rounded to singles from those on a binary grid, such as 128 a second, which singles also hold.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoundingSigns {
    /// The last stamp, and the step that led to it.
    last: Option<(f64, f64)>,
    has_shown: bool,
}

impl RoundingSigns {
    /// Takes stamps that may be singles. Returns how many come before rounding first shows.
    pub fn count_unrounded(&mut self, stamps: &[f64]) -> usize {
        /// No binary grid has steps of so many of its least distances.
        const FINE: f64 = 4096.0;
        /// Shorter steps may vary by one such distance on a binary grid too.
        const COARSE: f64 = 4.0;
        for (count, &stamp) in stamps.iter().enumerate() {
            if self.has_shown {
                return count;
            }
            let (last, last_step) = self.last.unwrap_or((0.0, f64::NAN));
            let step = (stamp - last).abs();
            let spacing = spacing_of_singles(stamp.abs());
            let wobble = (step - last_step).abs();
            // The first stamp that looks like a single has no step, unless the run has only just begun.
            let has_step = self.last.is_some() || stamp.abs() < 1.0;
            self.has_shown =
                has_step && step > FINE * spacing || step >= COARSE * spacing && wobble > 0.0 && wobble < 2.0 * spacing;
            if self.has_shown {
                return count;
            }
            if step > 0.0 {
                self.last = Some((stamp, step));
            }
        }
        stamps.len()
    }
}

#[inline]
fn spacing_of_singles(size: f64) -> f64 {
    let single = size as f32;
    f64::from(single.next_up() - single)
}

/// How far a stamp that is a sum of steps may be from the `time` that was meant, if they drift by `share` of it.
/// The cap keeps that below a step also where stamps count from 1970.
pub fn drift(time: f64, share: f64) -> f64 {
    const MOST_SECONDS: f64 = 4e-7;
    rounding(time.abs(), false).max((time.abs() * share).min(MOST_SECONDS))
}

#[inline]
fn rounding(size: f64, is_single: bool) -> f64 {
    if is_single {
        size * SINGLE_ROUNDING
    } else {
        (size * PRINTED_ROUNDING).min(MOST_PRINTED_SECONDS) + size * f64::EPSILON
    }
}

/// For stamps of about this `size` that lie `steps` additions apart. `most_drift` caps what those additions may explain.
/// The caller must still keep it below [`SHARE_OF_STEP`].
#[inline]
pub fn tolerance(size: f64, is_single: bool, steps: f64, most_drift: f64) -> f64 {
    rounding(size, is_single) + (steps * f64::EPSILON * size).min(most_drift)
}

/// How far rounding to single precision can move two stamps of this `size` that are meant to lie `apart`.
/// That is less than the distance between two singles, so stamps that are exact anyway are not taken for each other.
#[inline]
pub fn rounding_between_singles(size: f64, apart: f64) -> f64 {
    0.99 * spacing_of_singles(size) + apart * SINGLE_ROUNDING
}
