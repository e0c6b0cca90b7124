//! How far apart two time stamps may be through rounding alone.

/// Rounding is never taken to move a stamp by more than this share of a step, so that it cannot reach another.
pub const SHARE_OF_STEP: f64 = 0.49;
/// A few units in the last place of a double that was printed with 15 digits.
const PRINTED_ROUNDING: f64 = 8e-15;
/// Caps the allowance for printed rounding, which for stamps that count from 1970 would exceed the step of a fast
/// logger. Such loggers print every digit.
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

/// What some stamps show of their precision.
struct Evidence {
    /// Some stamp cannot be held by a single.
    of_double: bool,
    /// Some stamp is a fraction that uses the last bits of a single, as a rounded number does.
    of_single: bool,
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn evidence(stamps: &[f64]) -> Evidence {
    const LOW_BITS: u64 = 0xf << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let mut of_double = false;
    let mut of_single = false;
    // Without branches, so that it is compiled to vector instructions.
    for &stamp in stamps {
        of_double |= f64::from(stamp as f32) != stamp;
        of_single |= (stamp.to_bits() & LOW_BITS != 0) & (stamp.trunc() != stamp);
    }
    Evidence { of_double, of_single }
}

impl Precision {
    /// Whether observing these stamps would leave the precision as it is.
    pub fn explains(self, stamps: &[f64]) -> bool {
        match self {
            Self::Double => true,
            Self::Single => !evidence(stamps).of_double,
            Self::Exact => {
                let evidence = evidence(stamps);
                !evidence.of_double && !evidence.of_single
            }
        }
    }

    pub fn observe(&mut self, stamp: f64) {
        let evidence = evidence(&[stamp]);
        if evidence.of_double {
            *self = Self::Double;
        } else if evidence.of_single && *self == Self::Exact {
            *self = Self::Single;
        }
    }
}

/// Tells stamps that were rounded to singles from those on a binary grid, such as 128 a second,
/// which singles also hold.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoundingSigns {
    /// The last stamp, and the step that led to it.
    last: Option<(f64, f64)>,
    has_shown: bool,
}

impl RoundingSigns {
    /// Takes stamps that may be singles. Returns how many come before rounding first shows.
    pub fn count_unrounded(&mut self, stamps: &[f64]) -> usize {
        /// A step on a binary grid spans fewer than this many spacings between singles.
        const MOST_SPACINGS_ON_GRID: f64 = 4096.0;
        /// Steps of fewer spacings may vary by one spacing on a binary grid too.
        const LEAST_SPACINGS_FOR_WOBBLE: f64 = 4.0;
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
            let is_off_grid = has_step && step > MOST_SPACINGS_ON_GRID * spacing;
            let wobbles_by_rounding =
                step >= LEAST_SPACINGS_FOR_WOBBLE * spacing && wobble > 0.0 && wobble < 2.0 * spacing;
            self.has_shown = is_off_grid || wobbles_by_rounding;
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
    rounding_of_double(time.abs()).max((time.abs() * share).min(MOST_SECONDS))
}

#[inline]
fn rounding_of_double(size: f64) -> f64 {
    (size * PRINTED_ROUNDING).min(MOST_PRINTED_SECONDS) + size * f64::EPSILON
}

/// How far apart two stamps of about this `size` may be through rounding, after `steps` additions. `most_drift` caps
/// the part that the additions explain. The caller must still keep the result below [`SHARE_OF_STEP`] of a step.
#[inline]
pub fn tolerance(size: f64, is_single: bool, steps: f64, most_drift: f64) -> f64 {
    let rounding = if is_single { size * SINGLE_ROUNDING } else { rounding_of_double(size) };
    rounding + (steps * f64::EPSILON * size).min(most_drift)
}

/// How far rounding to single precision can move two stamps of this `size` that are meant to lie `apart`.
/// That is less than the distance between two singles, so stamps that are exact anyway are not taken for each other.
#[inline]
pub fn rounding_between_singles(size: f64, apart: f64) -> f64 {
    0.99 * spacing_of_singles(size) + apart * SINGLE_ROUNDING
}
