//! How single numbers are stored, and in which order.

/// Which dimension of an array runs along time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeAxis {
    First,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// How one number is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    pub big_endian: bool,
}

impl Element {
    pub fn size(self) -> usize {
        use Scalar::*;
        match self.scalar {
            I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    /// Fills `out` from numbers that lie `stride` bytes apart.
    pub fn decode(self, bytes: &[u8], stride: usize, out: &mut [f64]) {
        macro_rules! by_scalar {
            ($($scalar:ident: $type:ty),*) => {
                match (self.scalar, self.big_endian) {
                    $((Scalar::$scalar, false) => {
                        decode_with(bytes, stride, out, |raw| <$type>::from_le_bytes(raw) as f64)
                    }
                    (Scalar::$scalar, true) => {
                        decode_with(bytes, stride, out, |raw| <$type>::from_be_bytes(raw) as f64)
                    })*
                }
            };
        }
        by_scalar!(I8: i8, U8: u8, I16: i16, U16: u16, I32: i32, U32: u32, I64: i64, U64: u64, F32: f32, F64: f64);
    }
}

fn decode_with<const SIZE: usize>(bytes: &[u8], stride: usize, out: &mut [f64], convert: impl Fn([u8; SIZE]) -> f64) {
    // Numbers never overlap. Checking that here lets the compiler drop the bounds checks from the loop.
    if stride < SIZE {
        return;
    }
    let Some((last, others)) = out.split_last_mut() else { return };
    let number_at_start = |bytes: &[u8]| convert(std::array::from_fn(|index| bytes[..SIZE][index]));
    // The last number may have less than a whole stride behind it.
    *last = number_at_start(&bytes[others.len() * stride..]);
    for (value, bytes) in others.iter_mut().zip(bytes.chunks_exact(stride)) {
        *value = number_at_start(bytes);
    }
}

pub fn decode_word(bytes: [u8; 4], big_endian: bool) -> u32 {
    if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
}
