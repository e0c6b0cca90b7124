//! Comparing 64 numbers at a time into a word of bits.

use apolom_spec::Comparison;

pub type Lane = [f64; 64];

/// A bit for each of up to 64 pairs.
#[inline(always)]
pub fn mask(left: &[f64], right: &[f64], test: impl Fn(f64, f64) -> bool) -> u64 {
    let pairs = left.iter().zip(right);
    pairs.enumerate().fold(0, |mask, (bit, (&left, &right))| mask | (u64::from(test(left, right)) << bit))
}

/// Fills `out` with a word for each pair of lanes, and says whether any number was NaN.
pub fn compare_lanes<'a>(
    comparison: Comparison,
    pairs: impl Iterator<Item = (&'a Lane, &'a Lane)>,
    out: &mut [u64],
) -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        use std::arch::x86_64::{_CMP_EQ_OQ, _CMP_LE_OQ, _CMP_LT_OQ};
        // SAFETY: these functions need nothing but AVX2, which the processor has just said that it has.
        #[expect(unsafe_code)]
        return unsafe {
            match comparison {
                Comparison::Less => with_avx2::<_CMP_LT_OQ>(pairs, out),
                Comparison::LessOrEqual => with_avx2::<_CMP_LE_OQ>(pairs, out),
                Comparison::Equal => with_avx2::<_CMP_EQ_OQ>(pairs, out),
            }
        };
    }
    portable(comparison, pairs, out)
}

fn portable<'a>(comparison: Comparison, pairs: impl Iterator<Item = (&'a Lane, &'a Lane)>, out: &mut [u64]) -> bool {
    let mut has_nan = false;
    for (word, (left, right)) in out.iter_mut().zip(pairs) {
        *word = mask(left, right, |left, right| comparison.holds(left, right));
        has_nan |= left.iter().chain(right).fold(false, |found, value| found | value.is_nan());
    }
    has_nan
}

/// Written with intrinsics, because the compiler does not find the instruction that gathers four comparisons into bits.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<'a, const TEST: i32>(pairs: impl Iterator<Item = (&'a Lane, &'a Lane)>, out: &mut [u64]) -> bool {
    use std::arch::x86_64::*;
    let mut unordered = _mm256_setzero_pd();
    for (word, (left, right)) in out.iter_mut().zip(pairs) {
        *word = 0;
        for at in (0..64).step_by(4) {
            let left = _mm256_setr_pd(left[at], left[at + 1], left[at + 2], left[at + 3]);
            let right = _mm256_setr_pd(right[at], right[at + 1], right[at + 2], right[at + 3]);
            unordered = _mm256_or_pd(unordered, _mm256_cmp_pd::<_CMP_UNORD_Q>(left, right));
            *word |= (_mm256_movemask_pd(_mm256_cmp_pd::<TEST>(left, right)) as u64) << at;
        }
    }
    _mm256_movemask_pd(unordered) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_gets_the_same_bits() {
        let values = [0.0, -0.0, 1.0, f64::INFINITY, -2.0, 1e-320, 1.0, f64::NAN];
        let without_nan = &values[..7];
        let cases = [(Comparison::Less, without_nan), (Comparison::LessOrEqual, &values), (Comparison::Equal, &values)];
        for (comparison, values) in cases {
            let left: Lane = std::array::from_fn(|at| values[at % values.len()]);
            let right: Lane = std::array::from_fn(|at| values[at / 8 % values.len()]);
            let has_nan = values.iter().any(|value| value.is_nan());
            let mut fast = [0];
            let mut plain = [0];
            assert_eq!(compare_lanes(comparison, [(&left, &right)].into_iter(), &mut fast), has_nan);
            assert_eq!(portable(comparison, [(&left, &right)].into_iter(), &mut plain), has_nan);
            assert_eq!(fast, plain);
        }
    }
}
