//! Reading the blocks that say how raw values become physical ones.

use apolom_diag::Result;

use super::blocks::{Block, BlockFile, damaged};
use crate::records::{Conversion, Entry, Formula, Interval};

const UNIT_LINK: usize = 1;
const FIRST_REFERENCE: usize = 4;
const FIRST_VALUE_BYTE: usize = 24;
const MOST_DEPTH: usize = 8;

/// The error says why Apolom cannot apply the conversion.
pub type Applicable<T> = std::result::Result<T, String>;

pub struct ConversionReader<'a> {
    pub file: &'a BlockFile,
    /// A range includes its upper end for whole numbers only.
    pub is_of_floats: bool,
}

impl ConversionReader<'_> {
    pub fn unit(&self, offset: u64) -> Result<String> {
        if offset == 0 { Ok(String::new()) } else { self.file.text(self.file.block(offset, &[b"CC"])?.link(UNIT_LINK)) }
    }

    pub fn read(&self, offset: u64, depth: usize) -> Result<Applicable<Conversion>> {
        if offset == 0 {
            return Ok(Ok(Conversion::Identity));
        }
        if depth > MOST_DEPTH {
            return damaged(format!("the conversion at byte {offset} nests too deep")).into();
        }
        let block = self.file.block(offset, &[b"CC"])?;
        let stored = block.data.get(FIRST_VALUE_BYTE..).unwrap_or_default().as_chunks().0.iter();
        let values: Vec<_> = stored.take(block.number(6, 2) as usize).copied().map(f64::from_le_bytes).collect();
        let (pairs, _) = values.as_chunks::<2>();
        let is_sorted_table = !pairs.is_empty() && pairs.is_sorted_by_key(|[key, _]| *key);
        let range = |low, high| Interval { low, high, has_high: !self.is_of_floats || low == high };
        Ok(Ok(match (block.number(0, 1), &values[..]) {
            (0, _) => Conversion::Identity,
            (1, &[offset, factor]) => Conversion::Linear { factor, offset },
            (2, &[a, b, c, d, e, f]) => Conversion::Rational([a, b, c, d, e, f]),
            (3, _) => {
                let text = self.file.text(block.link(FIRST_REFERENCE))?;
                let formula = Formula::parse(&text).ok_or(format!("its formula `{text}` is more than Apolom reads"));
                return Ok(formula.map(Conversion::Formula));
            }
            (4, _) if is_sorted_table => Conversion::Interpolated(pairs.to_vec()),
            (5, _) if is_sorted_table => Conversion::Nearest(pairs.to_vec()),
            (6, [rows @ .., default]) => {
                let entry = |&[low, high, value]: &[f64; 3]| (range(low, high), Entry::Number(value));
                let entries = rows.as_chunks().0.iter().map(entry).collect();
                Conversion::Table { entries, default: Entry::Number(*default) }
            }
            (7, keys) => return self.table(&block, keys.iter().map(|&key| range(key, key)).collect(), depth),
            (8, _) => return self.table(&block, pairs.iter().map(|&[low, high]| range(low, high)).collect(), depth),
            (9..=11, _) => return Ok(Err("its conversion is from text, or of single bits to text".into())),
            (kind, _) => return Ok(Err(format!("its conversion of type {kind} is not valid"))),
        }))
    }

    /// Each interval refers to a text or to another conversion, and so does the default after them.
    fn table(&self, block: &Block, intervals: Vec<Interval>, depth: usize) -> Result<Applicable<Conversion>> {
        let mut entries = Vec::new();
        for index in 0..=intervals.len() {
            let offset = block.link(FIRST_REFERENCE + index);
            entries.push(if offset != 0 && &self.file.header(offset)?.kind == b"CC" {
                match self.read(offset, depth + 1)? {
                    Ok(conversion) => Entry::Converted(Box::new(conversion)),
                    Err(cause) => return Ok(Err(cause)),
                }
            } else {
                let text = self.file.text(offset)?;
                if text.is_empty() { Entry::Undefined } else { Entry::Text(text) }
            });
        }
        let default = entries.pop().unwrap_or(Entry::Undefined);
        Ok(Ok(Conversion::Table { entries: intervals.into_iter().zip(entries).collect(), default }))
    }
}
