//! What a MAT file holds, whichever container it is in.

use super::array::{Array, Element, Numbers, Scalar};
use super::bytes::Bytes;

#[derive(Clone)]
pub enum Value {
    Numeric(Array),
    /// A character matrix, with its characters column by column.
    Text {
        rows: usize,
        chars: Vec<char>,
    },
    Cells(Vec<Value>),
    /// The fields of each element.
    Struct(Vec<Fields>),
    Empty,
    /// Something that holds no signal that we can read, and what it is.
    Other(String),
}

pub type Fields = Vec<(String, Value)>;

pub fn field<'a>(fields: &'a Fields, name: &str) -> Option<&'a Value> {
    fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
}

impl Value {
    pub fn text_of(rows: u64, codes: &[f64]) -> Self {
        Self::Text {
            rows: rows as usize,
            chars: codes.iter().map(|&code| char::from_u32(code as u32).unwrap_or('\u{fffd}')).collect(),
        }
    }

    pub fn array(&self) -> Option<&Array> {
        match self {
            Self::Numeric(array) => Some(array),
            _ => None,
        }
    }

    /// The numbers of a small array. Anything else has none.
    pub fn numbers(&self) -> Vec<f64> {
        const MOST: u64 = 1 << 20;
        self.array().filter(|array| array.count() <= MOST).and_then(|array| array.to_vec().ok()).unwrap_or_default()
    }

    pub fn number(&self) -> Option<f64> {
        self.array().filter(|array| array.count() == 1).and_then(|_| self.numbers().first().copied())
    }

    /// The text of a string, or of the last in a cell array.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Text { chars, .. } => Some(chars.iter().collect()),
            Self::Cells(cells) => cells.last()?.text(),
            _ => None,
        }
    }

    /// The rows of a character matrix, or its columns, without their padding.
    pub fn lines(&self, transposed: bool) -> Vec<String> {
        let Self::Text { rows: rows @ 1.., chars } = self else { return Vec::new() };
        let trimmed = |line: String| line.trim_end_matches(['\0', ' ']).to_owned();
        if transposed {
            chars.chunks(*rows).map(|line| trimmed(line.iter().collect())).collect()
        } else {
            (0..chars.len().min(*rows)).map(|row| trimmed(chars[row..].iter().step_by(*rows).collect())).collect()
        }
    }

    pub fn scalar(number: f64) -> Self {
        let element = Element { scalar: Scalar::F64, big_endian: false };
        let real = Numbers::flat(element, Bytes::in_memory(number.to_le_bytes().into()));
        Self::Numeric(Array { dims: vec![1, 1], real, imaginary: None })
    }
}
