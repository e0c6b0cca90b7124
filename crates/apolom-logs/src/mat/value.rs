//! What a MAT file holds, whichever container it is in.

use super::array::Array;
use super::bytes::Bytes;
use super::element::{Element, Scalar};
use super::numbers::Numbers;

#[derive(Clone)]
pub enum MatValue {
    Numeric(Array),
    /// A character matrix, with its characters column by column.
    Text {
        rows: usize,
        chars: Vec<char>,
    },
    Cells(Vec<MatValue>),
    /// The fields of each element.
    Struct(Vec<Fields>),
    Empty,
    /// A value that cannot be read as a signal, with a description for the note, such as "a sparse matrix".
    Other(String),
}

pub type Fields = Vec<(String, MatValue)>;

pub fn field<'a>(fields: &'a Fields, name: &str) -> Option<&'a MatValue> {
    fields.iter().find(|(field_name, _)| field_name == name).map(|(_, value)| value)
}

impl MatValue {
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

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty) || self.array().is_some_and(|array| array.count() == 0)
    }

    /// The numbers of a small array. Empty for any other value, and for an array that cannot be read.
    pub fn numbers(&self) -> Vec<f64> {
        const MOST: u64 = 1 << 20;
        match self.array() {
            Some(array) if array.count() <= MOST => array.to_vec().unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        if self.array()?.count() == 1 { self.numbers().first().copied() } else { None }
    }

    /// The text of a string, or of the last in a cell array.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Text { chars, .. } => Some(chars.iter().collect()),
            Self::Cells(cells) => cells.last()?.text(),
            Self::Numeric(_) | Self::Struct(_) | Self::Empty | Self::Other(_) => None,
        }
    }

    /// The rows of a character matrix, without their padding.
    pub fn text_rows(&self) -> Vec<String> {
        let Self::Text { rows: rows @ 1.., chars } = self else { return Vec::new() };
        (0..chars.len().min(*rows)).map(|row| without_padding(chars[row..].iter().step_by(*rows))).collect()
    }

    /// The columns of a character matrix, without their padding.
    pub fn text_columns(&self) -> Vec<String> {
        let Self::Text { rows: rows @ 1.., chars } = self else { return Vec::new() };
        chars.chunks(*rows).map(|column| without_padding(column.iter())).collect()
    }

    pub fn scalar(number: f64) -> Self {
        let element = Element { scalar: Scalar::F64, big_endian: false };
        let real = Numbers::flat(element, Bytes::in_memory(number.to_le_bytes().into()));
        Self::Numeric(Array { dims: vec![1, 1], real, imaginary: None })
    }
}

fn without_padding<'a>(chars: impl Iterator<Item = &'a char>) -> String {
    chars.collect::<String>().trim_end_matches(['\0', ' ']).to_owned()
}
