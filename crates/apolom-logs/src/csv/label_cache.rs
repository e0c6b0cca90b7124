//! The labels that a parser has met, to be recognised without taking the row apart.

use foldhash::HashMap;

/// Up to this many labels are compared one by one, which is quicker than hashing. Most text columns hold no more.
const MOST_SHORT_LABELS: usize = 12;
const MOST_LABELS: usize = 1 << 14;
const PREFIX_BYTES: usize = 32;

/// The first bytes of a text, as numbers that compare in two steps.
type Prefix = [u128; 2];

fn as_prefix(bytes: &[u8; PREFIX_BYTES]) -> Prefix {
    bytemuck::cast(*bytes)
}

/// A label that fits in a prefix together with the byte that ends its cell.
struct ShortLabel {
    bytes: Prefix,
    /// Covers the label and the byte that ends its cell, and clears the rest of a prefix.
    mask: Prefix,
    length: usize,
    code: f64,
}

impl ShortLabel {
    fn new(prefix: Prefix, length: usize, code: f64) -> Self {
        let mask = as_prefix(&std::array::from_fn(|index| if index <= length { 0xff } else { 0 }));
        Self { bytes: [prefix[0] & mask[0], prefix[1] & mask[1]], mask, length, code }
    }

    #[inline]
    fn starts(&self, prefix: Prefix) -> bool {
        prefix[0] & self.mask[0] == self.bytes[0] && prefix[1] & self.mask[1] == self.bytes[1]
    }
}

#[derive(Default)]
pub struct LabelCache {
    short_labels: Vec<ShortLabel>,
    codes: HashMap<Vec<u8>, f64>,
}

impl LabelCache {
    pub fn insert(&mut self, label: &str, code: f64) {
        if self.codes.len() == MOST_LABELS {
            self.codes.clear();
        }
        self.codes.insert(label.into(), code);
    }

    /// The code and length of the cell that `text` starts with. `None` if it is not a known label, or is in quotes.
    #[inline]
    pub fn find(&mut self, text: &[u8], separator: u8) -> Option<(f64, usize)> {
        if let Some(prefix) = text.first_chunk().map(as_prefix)
            && let Some(label) = self.short_labels.iter().find(|label| label.starts(prefix))
        {
            return Some((label.code, label.length));
        }
        self.find_by_hash(text, separator)
    }

    fn find_by_hash(&mut self, text: &[u8], separator: u8) -> Option<(f64, usize)> {
        let length = memchr::memchr3(separator, b'\n', b'\r', text)?;
        if text.starts_with(b"\"") {
            return None;
        }
        let code = *self.codes.get(&text[..length])?;
        if length < PREFIX_BYTES
            && self.short_labels.len() < MOST_SHORT_LABELS
            && let Some(prefix) = text.first_chunk().map(as_prefix)
        {
            self.short_labels.push(ShortLabel::new(prefix, length, code));
        }
        Some((code, length))
    }
}
