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

impl Precision {
    pub fn observe(&mut self, stamp: f64) {
        const LOW_BITS: u32 = 0xf;
        let single = stamp as f32;
        if f64::from(single) != stamp {
            *self = Self::Double;
        } else if *self == Self::Exact && single.to_bits() & LOW_BITS != 0 && stamp.fract() != 0.0 {
            *self = Self::Single;
        }
    }
}

/// For stamps of about this `size` that lie `steps` additions apart. `most_drift` caps what those additions may explain.
#[inline]
pub fn tolerance(size: f64, is_single: bool, steps: f64, most_drift: f64) -> f64 {
    size * if is_single { SINGLE_ROUNDING } else { DOUBLE_ROUNDING } + (steps * f64::EPSILON * size).min(most_drift)
}
