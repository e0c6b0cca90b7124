//! MAT Level 5 (v5, v6 and v7): nested elements, each a type, a length and a payload.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use apolom_diag::Result;

use super::array::{Array, count_of};
use super::budget::Budget;
use super::bytes::Bytes;
use super::contents::Contents;
use super::damage::damaged;
use super::element::{Element, Scalar, decode_word};
use super::numbers::{Numbers, Storage};
use super::value::{Fields, MatValue, field};

const FILE_HEADER_BYTES: u64 = 128;
const TAG_BYTES: u64 = 8;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const CLASS_MASK: u32 = 0xff;
const COMPLEX_FLAG: u32 = 0x800;
/// Deflate cannot pack better than this, so a variable that declares more is damaged.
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

/// Reads the elements between `position` and `end` of `bytes`. `peeked` is a copy of the start of `bytes`, which can be
/// read without unpacking them.
#[derive(Clone)]
struct ElementReader<'a> {
    bytes: &'a Bytes,
    peeked: &'a [u8],
    position: u64,
    end: u64,
    big_endian: bool,
}

impl<'a> ElementReader<'a> {
    fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        match self.peeked.get(offset as usize..(offset + length) as usize) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.bytes.slice(offset, length)?.to_vec(),
        }
    }

    fn word(&self, bytes: [u8; 4]) -> u32 {
        decode_word(bytes, self.big_endian)
    }

    fn has_more(&self) -> bool {
        self.position + TAG_BYTES <= self.end
    }

    /// The next element's type and payload.
    fn next(&mut self) -> Result<(u32, Self)> {
        if !self.has_more() {
            return damaged(format!("a variable ends early, at byte {}", self.position)).into();
        }
        let tag = self.read(self.position, TAG_BYTES)?;
        let (tag_words, _) = tag.as_chunks();
        let mut kind = self.word(tag_words[0]);
        let mut length = u64::from(self.word(tag_words[1]));
        let mut start = self.position + TAG_BYTES;
        // A payload of up to four bytes may sit in the tag itself. The first word then holds its length too.
        let small_length = kind >> 16;
        if small_length > 0 {
            kind &= 0xffff;
            length = u64::from(small_length.min(4));
            start = self.position + 4;
        }
        let left = self.end - start;
        if length > left {
            return damaged(format!("at byte {} it declares {length} bytes, but only {left} follow", self.position))
                .into();
        }
        let payload = Self { position: start, end: start + length, ..self.clone() };
        self.position = if kind == COMPRESSED {
            payload.end
        } else {
            self.position + (payload.end - self.position).next_multiple_of(8)
        };
        Ok((kind, payload))
    }

    fn rest(&self) -> Result<Bytes> {
        self.bytes.slice(self.position, self.end - self.position)
    }

    fn next_bytes(&mut self) -> Result<Vec<u8>> {
        let (_, payload) = self.next()?;
        payload.read(payload.position, (payload.end - payload.position).min(MAX_TEXT_BYTES))
    }

    fn next_words(&mut self) -> Result<Vec<u32>> {
        Ok(self.next_bytes()?.as_chunks().0.iter().map(|&bytes| self.word(bytes)).collect())
    }

    fn next_name(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.next_bytes()?).trim_end_matches('\0').to_owned())
    }

    /// The next element's type and numbers. The type is often narrower than the array's class.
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

    fn next_value(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, MatValue)> {
        budget.spend(depth)?;
        match self.next()? {
            (_, payload) if payload.position == payload.end => Ok((String::new(), MatValue::Empty)),
            (MATRIX, mut payload) => payload.matrix(budget, depth + 1),
            (kind, _) => damaged(format!("an element of type {kind} stands where a variable should")).into(),
        }
    }

    fn next_unnamed_value(&mut self, budget: &mut Budget, depth: usize) -> Result<MatValue> {
        let (_name, value) = self.next_value(budget, depth)?;
        Ok(value)
    }

    fn matrix(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, MatValue)> {
        let flags = self.next_words()?.first().copied().unwrap_or(0);
        if flags & CLASS_MASK == class::OPAQUE {
            return self.opaque(budget, depth);
        }
        let dims: Vec<_> = self.next_words()?.into_iter().map(u64::from).collect();
        let name = self.next_name()?;
        let count = count_of(&dims);
        let value = match flags & CLASS_MASK {
            class::CELL => MatValue::Cells(self.cells(count, budget, depth)?),
            class::STRUCT => MatValue::Struct(self.struct_elements(count, budget, depth)?),
            class::OLD_OBJECT => MatValue::Other(format!("a {}", self.next_name()?)),
            class::SPARSE => MatValue::Other("a sparse matrix".into()),
            class::CHAR => self.text(dims.first().copied().unwrap_or(0), count)?,
            class if class::NUMERIC.contains(&class) => {
                let (_, real) = self.next_numbers()?;
                let imaginary = if flags & COMPLEX_FLAG != 0 { Some(self.next_numbers()?.1) } else { None };
                MatValue::Numeric(Array::new(dims, real, imaginary)?)
            }
            _ => MatValue::Other("a function handle".into()),
        };
        Ok((name, value))
    }

    /// A reference to an object, or the cells of the subsystem.
    fn opaque(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, MatValue)> {
        let name = self.next_name()?;
        let object_system = self.next_name()?;
        let class = self.next_name()?;
        if object_system == "MCOS" {
            let content = self.next_unnamed_value(budget, depth)?;
            if matches!(content, MatValue::Numeric(_) | MatValue::Cells(_)) {
                return Ok((name, content));
            }
        }
        Ok((name, MatValue::Other(format!("a {class}"))))
    }

    fn text(&mut self, rows: u64, count: u64) -> Result<MatValue> {
        if count == 0 || count > MAX_TEXT_BYTES {
            return Ok(MatValue::Empty);
        }
        let mut from_start = self.clone();
        let (kind, numbers) = self.next_numbers()?;
        if kind == UTF8 {
            let chars = String::from_utf8_lossy(&from_start.next_bytes()?).chars().collect();
            return Ok(MatValue::Text { rows: rows as usize, chars });
        }
        let codes = Array::new(vec![count], numbers, None).and_then(|codes| codes.to_vec());
        Ok(codes.map_or(MatValue::Empty, |codes| MatValue::text_of(rows, &codes)))
    }

    fn cells(&mut self, count: u64, budget: &mut Budget, depth: usize) -> Result<Vec<MatValue>> {
        let mut cells = Vec::new();
        for _ in 0..count {
            cells.push(self.next_unnamed_value(budget, depth)?);
        }
        Ok(cells)
    }

    fn struct_elements(&mut self, count: u64, budget: &mut Budget, depth: usize) -> Result<Vec<Fields>> {
        let name_width = self.next_words()?.first().copied().unwrap_or(0).max(1) as usize;
        let names: Vec<_> = self.next_bytes()?.chunks(name_width).map(text_before_zero).collect();
        let mut elements = Vec::new();
        if names.is_empty() {
            return Ok(elements);
        }
        for _ in 0..count {
            let mut fields = Fields::new();
            for name in &names {
                fields.push((name.clone(), self.next_unnamed_value(budget, depth)?));
            }
            elements.push(fields);
        }
        Ok(elements)
    }

    /// The variable in the payload of a compressed element.
    fn compressed_value(&self, budget: &mut Budget, memory_used: &Arc<AtomicU64>) -> Result<(String, MatValue)> {
        let stream = self.rest()?;
        let peeked = stream.inflate(PEEKED_BYTES)?;
        let (words, _) = peeked.as_chunks();
        let length = words.get(1).map_or(0, |&payload_length| TAG_BYTES + u64::from(self.word(payload_length)));
        if length / MAX_PACKING_RATIO > stream.len() {
            return damaged(format!("{} packed bytes declare that they hold {length}", stream.len())).into();
        }
        let bytes = stream.packed(length, memory_used);
        let mut unpacked =
            ElementReader { bytes: &bytes, peeked: &peeked, position: 0, end: length, big_endian: self.big_endian };
        unpacked.next_value(budget, 0)
    }
}

fn text_before_zero(padded: &[u8]) -> String {
    String::from_utf8_lossy(padded.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

pub fn read(file: &Bytes, big_endian: bool) -> Result<Contents> {
    let mut contents = Contents::default();
    let mut budget = Budget::default();
    let memory_used = Arc::new(AtomicU64::new(0));
    let mut elements =
        ElementReader { bytes: file, peeked: &[], position: FILE_HEADER_BYTES, end: file.len(), big_endian };
    while elements.has_more() {
        let mut from_start = elements.clone();
        let (name, value) = match elements.next()? {
            (COMPRESSED, payload) => payload.compressed_value(&mut budget, &memory_used)?,
            _ => from_start.next_value(&mut budget, 0)?,
        };
        if name.is_empty()
            && let Some(array) = value.array()
        {
            contents.subsystem = subsystem(array, big_endian, &mut budget)?;
        } else {
            contents.variables.push((name, value));
        }
    }
    if elements.position < file.len() {
        return damaged(format!("it ends inside the tag at byte {}", elements.position)).into();
    }
    Ok(contents)
}

/// Objects live in a nameless byte array that is a Level 5 file of its own, behind an eight-byte header.
fn subsystem(array: &Array, big_endian: bool, budget: &mut Budget) -> Result<Vec<MatValue>> {
    let Storage::Flat(bytes) = &array.real.storage else { return Ok(Vec::new()) };
    let mut inner_file = ElementReader { bytes, peeked: &[], position: 8, end: bytes.len(), big_endian };
    if let MatValue::Struct(elements) = inner_file.next_unnamed_value(budget, 0)?
        && let Some(fields) = elements.first()
        && let Some(MatValue::Cells(cells)) = field(fields, "MCOS")
    {
        return Ok(cells.clone());
    }
    Ok(Vec::new())
}
