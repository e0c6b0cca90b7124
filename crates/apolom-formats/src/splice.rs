//! Replacing ranges of bytes, and leaving all others alone.

use std::ops::Range;

use apolom_diag::{Diagnostic, Result};

/// A range of bytes, and what replaces it.
pub struct Splice {
    pub range: Range<usize>,
    pub with: Vec<u8>,
}

/// `original` with the splices applied. Insertions at one offset keep their order, and overlapping ranges are an error.
pub fn apply(original: &[u8], mut splices: Vec<Splice>) -> Result<Vec<u8>> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let inserted: usize = splices.iter().map(|splice| splice.with.len()).sum();
    let mut result = Vec::with_capacity(original.len() + inserted);
    let mut copied = 0;
    for Splice { range, with } in splices {
        if range.start < copied {
            return Diagnostic::error(format!("two edits overlap at byte {}", range.start)).into();
        }
        result.extend_from_slice(&original[copied..range.start]);
        result.extend_from_slice(&with);
        copied = range.end;
    }
    result.extend_from_slice(&original[copied..]);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splice(range: Range<usize>, with: &str) -> Splice {
        Splice { range, with: with.into() }
    }

    #[test]
    fn applies_in_order_of_place_and_refuses_overlaps() {
        let splices = vec![splice(3..4, "D"), splice(1..1, "x"), splice(1..1, "y"), splice(3..3, "z")];
        assert_eq!(apply(b"abcde", splices).unwrap(), b"axybczDe");
        let error = apply(b"abcde", vec![splice(0..3, ""), splice(2..4, "")]).unwrap_err();
        assert!(error.to_string().contains("overlap at byte 2"));
    }
}
