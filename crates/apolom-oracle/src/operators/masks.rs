//! Comparing 64 numbers at a time into a word of bits.

use apolom_spec::Comparison;

pub type Lane = [f64; 64];

/// A bit for each of up to 64 pairs.
#[inline(always)]
pub fn mask(a: &[f64], b: &[f64], test: impl Fn(f64, f64) -> bool) -> u64 {
    a.iter().zip(b).enumerate().fold(0, |mask, (bit, (&a, &b))| mask | u64::from(test(a, b)) << bit)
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
    out.iter_mut().zip(pairs).fold(false, |has_nan, (word, (a, b))| {
        *word = mask(a, b, |a, b| comparison.holds(a, b));
        has_nan | a.iter().chain(b).fold(false, |found, value| found | value.is_nan())
    })
}

/// The compiler does not find the instruction that gathers four comparisons into bits.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<'a, const TEST: i32>(pairs: impl Iterator<Item = (&'a Lane, &'a Lane)>, out: &mut [u64]) -> bool {
    use std::arch::x86_64::*;
    let mut unordered = _mm256_setzero_pd();
    for (word, (a, b)) in out.iter_mut().zip(pairs) {
        *word = 0;
        for at in (0..64).step_by(4) {
            let a = _mm256_setr_pd(a[at], a[at + 1], a[at + 2], a[at + 3]);
            let b = _mm256_setr_pd(b[at], b[at + 1], b[at + 2], b[at + 3]);
            unordered = _mm256_or_pd(unordered, _mm256_cmp_pd::<_CMP_UNORD_Q>(a, b));
            *word |= (_mm256_movemask_pd(_mm256_cmp_pd::<TEST>(a, b)) as u64) << at;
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
        for (comparison, kinds) in
            [Comparison::Less, Comparison::LessOrEqual, Comparison::Equal].into_iter().zip([7, 8, 8])
        {
            let [a, b]: [Lane; 2] = [1, 8].map(|stride| std::array::from_fn(|at| values[at / stride % kinds]));
            let (mut fast, mut plain) = ([0], [0]);
            let has_nan = [
                compare_lanes(comparison, [(&a, &b)].into_iter(), &mut fast),
                portable(comparison, [(&a, &b)].into_iter(), &mut plain),
            ];
            assert_eq!((fast, has_nan), (plain, [kinds == 8; 2]));
        }
    }
}
