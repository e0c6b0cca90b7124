//! Noting which moves an automaton has made.

use crate::instant::Instant;
use crate::outcome::Outcome;

/// The lowest byte of a whole number. Adding 2^52 puts it into the low bits, which is faster than converting.
#[inline(always)]
fn low_byte(code: f64) -> u8 {
    (code + (1u64 << 52) as f64).to_bits() as u8
}

/// `codes` are the moves from the instant `from` on.
pub fn note_moves(outcome: &mut Outcome, from: Instant, codes: &[f64]) {
    // Caches recent codes by their low byte. A few moves come again and again, and this saves looking them up.
    let mut recent = [f64::NAN; 256];
    for (at, &code) in (from as u64..).zip(codes) {
        let slot = &mut recent[usize::from(low_byte(code))];
        if *slot != code && !code.is_nan() {
            *slot = code;
            outcome.moves.entry(code as u64).or_insert(at);
        }
    }
    outcome.last_move = codes.last().filter(|code| !code.is_nan()).map(|&code| code as u64);
}
