//! The labels that a parser has met, to be told again without taking the row apart.

use foldhash::HashMap;

/// Most text columns hold a handful of labels. So many are compared in turn, which is quicker than hashing.
const FEW: usize = 12;
const MOST: usize = 1 << 14;

/// A label with the byte that ends its cell, as the low bytes of a number.
struct Short {
    bytes: [u128; 2],
    mask: [u128; 2],
    length: usize,
    code: f64,
}

#[derive(Default)]
pub struct KnownLabels {
    few: Vec<Short>,
    all: HashMap<Vec<u8>, f64>,
}

fn as_numbers(bytes: &[u8; 32]) -> [u128; 2] {
    bytemuck::cast(*bytes)
}

impl KnownLabels {
    pub fn insert(&mut self, text: &str, code: f64) {
        if self.all.len() == MOST {
            self.all.clear();
        }
        self.all.insert(text.into(), code);
    }

    /// The code and length of the cell that `rest` starts with.
    #[inline]
    pub fn find(&mut self, rest: &[u8], separator: u8) -> Option<(f64, usize)> {
        if let Some(head) = rest.first_chunk().map(as_numbers)
            && let Some(short) = self
                .few
                .iter()
                .find(|own| head[0] & own.mask[0] == own.bytes[0] && head[1] & own.mask[1] == own.bytes[1])
        {
            return Some((short.code, short.length));
        }
        self.look_up(rest, separator)
    }

    fn look_up(&mut self, rest: &[u8], separator: u8) -> Option<(f64, usize)> {
        let length = memchr::memchr3(separator, b'\n', b'\r', rest)?;
        let code = *self.all.get(&rest[..length]).filter(|_| rest[0] != b'"')?;
        if let Some(head) = rest.first_chunk().map(as_numbers).filter(|_| length < 32 && self.few.len() < FEW) {
            let mask = as_numbers(&std::array::from_fn(|at| if at <= length { 0xff } else { 0 }));
            self.few.push(Short { bytes: [head[0] & mask[0], head[1] & mask[1]], mask, length, code });
        }
        Some((code, length))
    }
}
