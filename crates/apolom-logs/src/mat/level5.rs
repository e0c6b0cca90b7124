//! MAT Level 5 (v5, v6 and v7): nested elements, each a type, a length and a payload.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use apolom_diag::Result;

use super::array::{Array, Element, Numbers, Scalar, count_of};
use super::bytes::Bytes;
use super::value::{Fields, Value, field};
use super::{Budget, Contents, damaged};

const FILE_HEADER_BYTES: u64 = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const COMPLEX_FLAG: u32 = 0x800;
/// Deflate cannot pack better.
const MAX_PACKING_RATIO: u64 = 1032;
/// The start of a packed variable is kept at hand, so that listing a plain array does not unpack it.
const PEEKED_BYTES: u64 = 1024;
const MAX_TEXT_BYTES: u64 = 1 << 20;

mod class {
    pub const CELL: u32 = 1;
    pub const STRUCT: u32 = 2;
    pub const OLD_OBJECT: u32 = 3;
    pub const CHAR: u32 = 4;
    pub const SPARSE: u32 = 5;
    pub const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;
    pub const OPAQUE: u32 = 17;
}

/// The elements in a range, with a copy of the first bytes of whatever holds them.
#[derive(Clone)]
struct Elements<'a> {
    bytes: &'a Bytes,
    peeked: &'a [u8],
    at: u64,
    end: u64,
    big_endian: bool,
}

impl<'a> Elements<'a> {
    fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        match self.peeked.get(offset as usize..(offset + length) as usize) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.bytes.slice(offset, length)?.to_vec(),
        }
    }

    fn word(&self, bytes: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    fn has_more(&self) -> bool {
        self.at + 8 <= self.end
    }

    /// The next element's type and payload.
    fn next(&mut self) -> Result<(u32, Self)> {
        if !self.has_more() {
            return damaged(format!("a variable ends early, at byte {}", self.at)).into();
        }
        let tag = self.read(self.at, 8)?;
        let [kind, length] = [0, 1].map(|index| self.word(tag.as_chunks().0[index]));
        // A payload of up to four bytes may sit in the tag itself.
        let (kind, start, length) = match kind >> 16 {
            0 => (kind, self.at + 8, u64::from(length)),
            small => (kind & 0xffff, self.at + 4, u64::from(small.min(4))),
        };
        if length > self.end - start {
            return damaged(format!(
                "at byte {} it declares {length} bytes, but only {} follow",
                self.at,
                self.end - start
            ))
            .into();
        }
        let payload = Self { at: start, end: start + length, ..self.clone() };
        self.at = if kind == COMPRESSED { payload.end } else { self.at + (payload.end - self.at).next_multiple_of(8) };
        Ok((kind, payload))
    }

    fn rest(&self) -> Result<Bytes> {
        self.bytes.slice(self.at, self.end - self.at)
    }

    fn next_bytes(&mut self) -> Result<Vec<u8>> {
        let (_, payload) = self.next()?;
        payload.read(payload.at, (payload.end - payload.at).min(MAX_TEXT_BYTES))
    }

    fn next_words(&mut self) -> Result<Vec<u32>> {
        Ok(self.next_bytes()?.as_chunks().0.iter().map(|&bytes| self.word(bytes)).collect())
    }

    fn next_name(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.next_bytes()?).trim_end_matches('\0').to_owned())
    }

    /// Numbers are often stored in a narrower type than their class.
    fn next_numbers(&mut self) -> Result<(u32, Numbers)> {
        use Scalar::*;
        let (kind, payload) = self.next()?;
        let scalar = match kind {
            1 => I8,
            2 | UTF8 => U8,
            3 => I16,
            4 | 17 => U16,
            5 => I32,
            6 | 18 => U32,
            7 => F32,
            9 => F64,
            12 => I64,
            13 => U64,
            _ => return damaged(format!("numbers have the unknown type {kind}")).into(),
        };
        Ok((kind, Numbers::flat(Element { scalar, big_endian: self.big_endian }, payload.rest()?)))
    }

    fn next_value(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, Value)> {
        budget.spend(depth)?;
        match self.next()? {
            (_, payload) if payload.at == payload.end => Ok((String::new(), Value::Empty)),
            (MATRIX, mut payload) => payload.matrix(budget, depth + 1),
            (kind, _) => damaged(format!("an element of type {kind} stands where a variable should")).into(),
        }
    }

    fn matrix(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, Value)> {
        let flags = self.next_words()?.first().copied().unwrap_or(0);
        if flags & 0xff == class::OPAQUE {
            let (name, system, class) = (self.next_name()?, self.next_name()?, self.next_name()?);
            let inner = if system == "MCOS" { self.next_value(budget, depth)?.1 } else { Value::Empty };
            let is_object = matches!(inner, Value::Numeric(_) | Value::Cells(_));
            return Ok((name, if is_object { inner } else { Value::Other(format!("a {class}")) }));
        }
        let dims: Vec<_> = self.next_words()?.into_iter().map(u64::from).collect();
        let (name, count) = (self.next_name()?, count_of(&dims));
        let value = match flags & 0xff {
            class::CELL => {
                Value::Cells((0..count).map(|_| Ok(self.next_value(budget, depth)?.1)).collect::<Result<_>>()?)
            }
            class::STRUCT => Value::Struct(self.elements(count, budget, depth)?),
            class::OLD_OBJECT => Value::Other(format!("a {}", self.next_name()?)),
            class::SPARSE => Value::Other("a sparse matrix".into()),
            class::CHAR => self.text(dims.first().copied().unwrap_or(0), count)?,
            class if class::NUMERIC.contains(&class) => {
                let real = self.next_numbers()?.1;
                let imaginary = (flags & COMPLEX_FLAG != 0).then(|| self.next_numbers()).transpose()?;
                Value::Numeric(Array::new(dims, real, imaginary.map(|(_, numbers)| numbers))?)
            }
            _ => Value::Other("a function handle".into()),
        };
        Ok((name, value))
    }

    fn text(&mut self, rows: u64, count: u64) -> Result<Value> {
        if count == 0 || count > MAX_TEXT_BYTES {
            return Ok(Value::Empty);
        }
        let mut again = self.clone();
        Ok(match self.next_numbers()? {
            (UTF8, _) => Value::Text {
                rows: rows as usize,
                chars: String::from_utf8_lossy(&again.next_bytes()?).chars().collect(),
            },
            (_, numbers) => Array::new(vec![count], numbers, None)
                .and_then(|codes| codes.to_vec())
                .map_or(Value::Empty, |codes| Value::text_of(rows, &codes)),
        })
    }

    fn elements(&mut self, count: u64, budget: &mut Budget, depth: usize) -> Result<Vec<Fields>> {
        let width = self.next_words()?.first().copied().unwrap_or(0).max(1) as usize;
        let name = |padded: &[u8]| {
            String::from_utf8_lossy(padded.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
        };
        let names: Vec<_> = self.next_bytes()?.chunks(width).map(name).collect();
        let element = |_| names.iter().map(|name| Ok((name.clone(), self.next_value(budget, depth)?.1))).collect();
        (0..if names.is_empty() { 0 } else { count }).map(element).collect()
    }
}

pub fn read(file: &Bytes, big_endian: bool) -> Result<Contents> {
    let (mut contents, mut budget, memory_used) = (Contents::default(), Budget::default(), Arc::new(AtomicU64::new(0)));
    let mut elements = Elements { bytes: file, peeked: &[], at: FILE_HEADER_BYTES, end: file.len(), big_endian };
    while elements.has_more() {
        let mut again = elements.clone();
        let (name, value) = match elements.next()? {
            (COMPRESSED, payload) => {
                let stream = payload.rest()?;
                let peeked = stream.inflate(PEEKED_BYTES)?;
                let length = peeked.as_chunks().0.get(1).map_or(0, |&word| 8 + u64::from(payload.word(word)));
                if length / MAX_PACKING_RATIO > stream.len() {
                    return damaged(format!("{} packed bytes declare that they hold {length}", stream.len())).into();
                }
                let bytes = stream.packed(length, &memory_used);
                Elements { bytes: &bytes, peeked: &peeked, at: 0, end: length, big_endian }
                    .next_value(&mut budget, 0)?
            }
            _ => again.next_value(&mut budget, 0)?,
        };
        match value {
            Value::Numeric(array) if name.is_empty() => {
                contents.subsystem = subsystem(&array, big_endian, &mut budget)?
            }
            value => contents.variables.push((name, value)),
        }
    }
    if elements.at < file.len() {
        return damaged(format!("it ends inside the tag at byte {}", elements.at)).into();
    }
    Ok(contents)
}

/// Objects live in a nameless byte array that is a Level 5 file of its own, behind an eight-byte header.
fn subsystem(array: &Array, big_endian: bool, budget: &mut Budget) -> Result<Vec<Value>> {
    let super::array::Place::Flat(bytes) = &array.real.place else { return Ok(Vec::new()) };
    let (_, value) = Elements { bytes, peeked: &[], at: 8, end: bytes.len(), big_endian }.next_value(budget, 0)?;
    Ok(match &value {
        Value::Struct(elements) => match elements.first().and_then(|fields| field(fields, "MCOS")) {
            Some(Value::Cells(cells)) => cells.clone(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    })
}
