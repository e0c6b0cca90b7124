//! How far apart two time stamps may be through rounding alone.

/// A few units in the last place of a double that was printed with 15 digits.
const DOUBLE_ROUNDING: f64 = 8e-15;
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

/// How far a stamp that is a sum of steps may be from the `time` that was meant, if they drift by `share` of it.
/// The cap keeps that far below a step also where stamps count from 1970.
pub fn drift(time: f64, share: f64) -> f64 {
    const MOST_SECONDS: f64 = 1e-6;
    tolerance(time.abs(), false, 0.0, 0.0).max((time.abs() * share).min(MOST_SECONDS))
}

/// For stamps of about this `size` that lie `steps` additions apart. `most_drift` caps what those additions may explain.
#[inline]
pub fn tolerance(size: f64, is_single: bool, steps: f64, most_drift: f64) -> f64 {
    size * if is_single { SINGLE_ROUNDING } else { DOUBLE_ROUNDING } + (steps * f64::EPSILON * size).min(most_drift)
}
