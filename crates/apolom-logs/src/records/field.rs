//! Where a number is in a record, and how it is coded.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
    /// The number of the record, which takes no room in it.
    Index,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub kind: Kind,
    pub offset: usize,
    /// How many low bits of its bytes are not part of it.
    pub shift: u32,
    pub bits: u32,
    pub is_big_endian: bool,
}

impl Field {
    pub fn of_bytes(kind: Kind, offset: usize, bytes: usize) -> Self {
        Self { kind, offset, shift: 0, bits: 8 * bytes as u32, is_big_endian: false }
    }

    pub fn bytes(&self) -> usize {
        (self.shift as usize + self.bits as usize).div_ceil(8)
    }

    pub fn is_number(&self) -> bool {
        match self.kind {
            Kind::Unsigned | Kind::Signed => (1..=64).contains(&self.bits) && self.shift < 8,
            Kind::Float => matches!(self.bits, 16 | 32 | 64) && self.shift < 8,
            Kind::Index => true,
        }
    }

    /// Fills `values` from as many records, the first of which has the number `first_row`. The field must be a number,
    /// and lie within a record.
    pub fn read(&self, records: &[u8], record_bytes: usize, first_row: u64, values: &mut [f64]) {
        let pairs = values.iter_mut().zip(records.chunks_exact(record_bytes));
        let is_plain = self.shift == 0 && !self.is_big_endian;
        match (self.kind, self.bits) {
            (Kind::Index, _) => {
                for ((value, _), row) in pairs.zip(first_row..) {
                    *value = row as f64;
                }
            }
            (Kind::Float, 64) if is_plain => self.read_plain(pairs, f64::from_le_bytes),
            (Kind::Float, 32) if is_plain => self.read_plain(pairs, |bytes| f32::from_le_bytes(bytes).into()),
            (Kind::Unsigned, 64) if is_plain => self.read_plain(pairs, |bytes| u64::from_le_bytes(bytes) as f64),
            (Kind::Unsigned, 16) if is_plain => self.read_plain(pairs, |bytes| u16::from_le_bytes(bytes).into()),
            (Kind::Signed, 16) if is_plain => self.read_plain(pairs, |bytes| i16::from_le_bytes(bytes).into()),
            (Kind::Unsigned, 8) if is_plain => self.read_plain(pairs, |[byte]| byte.into()),
            _ => {
                for (value, record) in pairs {
                    *value = self.number_in(record);
                }
            }
        }
    }

    fn read_plain<'a, const BYTES: usize>(
        &self,
        pairs: impl Iterator<Item = (&'a mut f64, &'a [u8])>,
        decode: impl Fn([u8; BYTES]) -> f64,
    ) {
        for (value, record) in pairs {
            *value = decode(*record[self.offset..].first_chunk().expect("a field lies within its record"));
        }
    }

    fn number_in(&self, record: &[u8]) -> f64 {
        let bytes = record[self.offset..][..self.bytes()].iter();
        let append = |word: u128, &byte: &u8| word << 8 | u128::from(byte);
        let word = if self.is_big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) };
        let unused = 64 - self.bits;
        let at_top = ((word >> self.shift) as u64) << unused;
        let unsigned = at_top >> unused;
        match (self.kind, self.bits) {
            (Kind::Signed, _) => (at_top as i64 >> unused) as f64,
            (Kind::Float, 64) => f64::from_bits(unsigned),
            (Kind::Float, 32) => f32::from_bits(unsigned as u32).into(),
            (Kind::Float, _) => half_precision(unsigned as u16),
            (Kind::Unsigned | Kind::Index, _) => unsigned as f64,
        }
    }
}

fn half_precision(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_cut_out_in_either_byte_order() {
        let field = |kind, shift, bits, is_big_endian| Field { kind, offset: 1, shift, bits, is_big_endian };
        let record = [0xff, 0b1011_0100, 0b0000_0011];
        assert_eq!(field(Kind::Unsigned, 2, 3, false).number_in(&record), 5.0);
        assert_eq!(field(Kind::Signed, 2, 3, false).number_in(&record), -3.0);
        assert_eq!(field(Kind::Unsigned, 6, 4, false).number_in(&record), 14.0);
        assert_eq!(field(Kind::Unsigned, 1, 10, true).number_in(&record), 513.0);
        assert_eq!(field(Kind::Float, 0, 16, false).number_in(&[0, 0x00, 0xc1]), -2.5);
    }
}
