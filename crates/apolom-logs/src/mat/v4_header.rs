//! The five integers and the name that stand before each matrix in MAT v4.

use super::bytes::Bytes;
use super::element::{Element, Scalar, decode_word};

pub const HEADER_BYTES: usize = 20;
const LONGEST_NAME: u32 = 4096;
/// The type of the numbers, by the tens digit of the type code.
const SCALARS: [Scalar; 6] = [Scalar::F64, Scalar::F32, Scalar::I32, Scalar::I16, Scalar::U16, Scalar::U8];
/// The kind of matrix, by the ones digit of the type code.
const KINDS: [MatrixKind; 3] = [MatrixKind::Numeric, MatrixKind::Text, MatrixKind::Sparse];
/// A big-endian file adds this to the type code.
const BIG_ENDIAN: u32 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum MatrixKind {
    Numeric,
    Text,
    Sparse,
}

pub struct V4Header {
    pub element: Element,
    pub kind: MatrixKind,
    pub rows: u64,
    pub columns: u64,
    pub is_complex: bool,
    pub name_length: u64,
}

impl V4Header {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let words: &[[u8; 4]; 5] = bytes.as_chunks().0.first_chunk()?;
        let big_endian = u32::from_le_bytes(words[0]) >= BIG_ENDIAN;
        let [type_code, rows, columns, complex_flag, name_length] = words.map(|word| decode_word(word, big_endian));
        let type_code = if big_endian { type_code.checked_sub(BIG_ENDIAN)? } else { type_code };
        if complex_flag > 1 || !(2..=LONGEST_NAME).contains(&name_length) {
            return None;
        }
        Some(Self {
            element: Element { scalar: *SCALARS.get(type_code as usize / 10)?, big_endian },
            kind: *KINDS.get(type_code as usize % 10)?,
            rows: rows.into(),
            columns: columns.into(),
            is_complex: complex_flag == 1,
            name_length: name_length.into(),
        })
    }

    pub fn read(file: &Bytes, offset: u64) -> Option<Self> {
        let mut bytes = [0; HEADER_BYTES];
        file.read_at(offset, &mut bytes).ok()?;
        Self::parse(&bytes)
    }

    /// Like `read`, but `None` unless a printable name follows. Samples can look like a header by chance, but hardly
    /// like one with a name.
    pub fn read_with_name(file: &Bytes, offset: u64) -> Option<(Self, String)> {
        let header = Self::read(file, offset)?;
        let padded = file.slice(offset + HEADER_BYTES as u64, header.name_length).ok()?.to_vec().ok()?;
        let name = padded.split(|&byte| byte == 0).next()?;
        if name.is_empty() || name.iter().any(|&byte| byte < b' ') {
            return None;
        }
        Some((header, String::from_utf8_lossy(name).into_owned()))
    }
}
