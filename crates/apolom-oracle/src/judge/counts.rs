//! Counting the verdicts of a main rule over whole words.

use multiversion::multiversion;

#[derive(Default)]
pub struct Counts {
    pub triggered: u64,
    pub undecided: u64,
    pub confirmed: u64,
    pub failed: u64,
    /// How many runs of failures began.
    pub intervals: u64,
    /// The last instant failed.
    pub is_open: bool,
}

#[inline(always)]
pub fn ones(bits: u64) -> u64 {
    u64::from(bits.count_ones())
}

/// The first bit of each run of set bits. `is_open` says that the bit before the word is set.
#[inline(always)]
pub fn run_starts(bits: u64, is_open: bool) -> u64 {
    bits & !((bits << 1) | u64::from(is_open))
}

/// `is_open` says that the instant before these failed.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn count_words(sure: &[u64], possible: &[u64], trigger: Option<&[u64]>, is_open: bool) -> Counts {
    let mut counts = Counts { is_open, ..Counts::default() };
    for (index, (&holds, &possible)) in sure.iter().zip(possible).enumerate() {
        let fails = !possible;
        let triggered = trigger.map_or(holds | fails, |trigger| trigger[index]);
        counts.triggered += ones(triggered);
        counts.undecided += ones(possible & !holds);
        counts.confirmed += ones(triggered & holds);
        counts.failed += ones(fails);
        counts.intervals += ones(run_starts(fails, counts.is_open));
        counts.is_open = fails >> 63 == 1;
    }
    counts
}
