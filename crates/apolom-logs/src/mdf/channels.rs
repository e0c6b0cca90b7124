//! The channels of a group, as columns of its records.

use std::sync::Arc;

use apolom_diag::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::blocks::{Block, BlockFile, damaged};
use super::conversions::{Applicable, ConversionReader};
use crate::records::{
    Column, Conversion, Field, Kind, MOST_ELEMENTS, Meaning, Validity, element_offsets, too_many_elements,
};

mod link {
    pub const COMPOSITION: usize = 1;
    pub const NAME: usize = 2;
    pub const CONVERSION: usize = 4;
    pub const UNIT: usize = 6;
}

const MOST_DEPTH: usize = 32;
const SYNC_BY_TIME: u64 = 1;

/// How a record divides into values, and the bits that say which of them are invalid.
#[derive(Clone, Copy)]
pub struct Layout {
    pub data_bytes: usize,
    pub invalidation_bytes: usize,
}

pub struct Channel {
    pub name: String,
    pub unit: String,
    /// It holds the time of the group's records.
    pub is_time: bool,
    pub contents: Applicable<Contents>,
}

pub struct Contents {
    pub shape: Vec<usize>,
    pub elements: Vec<(Field, Validity)>,
    pub coding: Coding,
}

pub enum Coding {
    Numbers(Conversion),
    Text(&'static Encoding),
}

impl Contents {
    pub fn columns(elements: &[(Field, Validity)], meaning: &Meaning) -> Vec<Column> {
        elements.iter().map(|&(field, validity)| Column { field, meaning: meaning.clone(), validity }).collect()
    }

    /// The first element as a number, as a group's time is.
    pub fn into_stamps(self, seconds_per_unit: Option<f64>) -> Option<Column> {
        let (Coding::Numbers(conversion), &[(field, validity)]) = (self.coding, &self.elements[..]) else {
            return None;
        };
        let conversion = match seconds_per_unit {
            Some(unit) if unit != 1.0 => Conversion::InSeconds(Box::new(conversion), unit),
            _ => conversion,
        };
        Some(Column { field, meaning: Meaning::Number(Arc::new(conversion)), validity })
    }
}

/// One dimension of an array, with the distance between neighbours in bytes and in invalidation bits.
struct Dimension {
    length: usize,
    byte_stride: usize,
    bit_stride: usize,
}

pub struct ChannelReader<'a> {
    pub file: &'a BlockFile,
    pub layout: Layout,
    /// How many more elements the file may have.
    pub elements_left: &'a mut usize,
    pub channels: Vec<Channel>,
}

impl ChannelReader<'_> {
    /// Adds a list of channels. A structure gives its members instead of itself.
    pub fn add_list(&mut self, first: u64, parent: &str, depth: usize) -> Result<()> {
        if depth > MOST_DEPTH {
            return damaged(format!("the structure `{parent}` nests deeper than {MOST_DEPTH} levels")).into();
        }
        for block in self.file.chain(first, b"CN")? {
            self.spend(1)?;
            let own_name = self.file.text(block.link(link::NAME))?;
            let name = if own_name.starts_with(parent) { own_name } else { format!("{parent}.{own_name}") };
            let composition = block.link(link::COMPOSITION);
            if composition != 0 && &self.file.header(composition)?.kind == b"CN" {
                self.add_list(composition, &name, depth + 1)?;
                continue;
            }
            let conversions = ConversionReader { file: self.file, is_of_floats: matches!(block.number(2, 1), 4 | 5) };
            let mut unit = self.file.text(block.link(link::UNIT))?;
            if unit.is_empty() {
                unit = conversions.unit(block.link(link::CONVERSION))?;
            }
            let conversion = conversions.read(block.link(link::CONVERSION), 0)?;
            let dimensions = self.dimensions(composition)?;
            let contents = dimensions.and_then(|dimensions| self.contents(&block, &dimensions, conversion?));
            let is_time = matches!(block.number(0, 1), 2 | 3) && block.number(1, 1) == SYNC_BY_TIME;
            self.channels.push(Channel { name, unit, is_time, contents });
        }
        Ok(())
    }

    fn spend(&mut self, elements: usize) -> Result<()> {
        *self.elements_left = self.elements_left.checked_sub(elements).ok_or_else(too_many_elements)?;
        Ok(())
    }

    /// The dimensions of an array, which may be one of arrays.
    fn dimensions(&mut self, mut offset: u64) -> Result<Applicable<Vec<Dimension>>> {
        const VARYING_SIZE: u64 = 1;
        const FIRST_INDEX_FASTEST: u64 = 1 << 6;
        let mut dimensions = Vec::new();
        let mut count: usize = 1;
        while offset != 0 {
            if &self.file.header(offset)?.kind != b"CA" {
                return Ok(Err("it is an array of structures".into()));
            }
            let array = self.file.block(offset, &[b"CA"])?;
            let flags = array.number(4, 4);
            let rank = array.number(2, 2) as usize;
            let is_in_one_record = array.number(1, 1) == 0;
            if !is_in_one_record || flags & VARYING_SIZE != 0 || rank == 0 || dimensions.len() + rank > MOST_DEPTH {
                return Ok(Err("it is an array that varies in size, or is spread over several groups".into()));
            }
            let lengths: Vec<_> = (0..rank).map(|axis| array.number(16 + 8 * axis, 8) as usize).collect();
            count = lengths.iter().fold(count, |count, &length| count.saturating_mul(length));
            if !(1..=MOST_ELEMENTS).contains(&count) {
                return Ok(Err(format!("a sample has {count} elements, and the limit is {MOST_ELEMENTS}")));
            }
            for (axis, &length) in lengths.iter().enumerate() {
                let faster = if flags & FIRST_INDEX_FASTEST != 0 { &lengths[..axis] } else { &lengths[axis + 1..] };
                let stride = |base: u64| faster.iter().product::<usize>().saturating_mul(base as usize);
                dimensions.push(Dimension {
                    length,
                    byte_stride: stride(array.number(8, 4)),
                    bit_stride: stride(array.number(12, 4)),
                });
            }
            offset = array.link(0);
        }
        self.spend(count - 1)?;
        Ok(Ok(dimensions))
    }

    fn contents(&self, block: &Block, dimensions: &[Dimension], conversion: Conversion) -> Applicable<Contents> {
        const ALL_INVALID: u64 = 1;
        const HAS_INVALIDATION_BIT: u64 = 2;
        let (field, coding) = field_of(block, conversion)?;
        let Layout { data_bytes, invalidation_bytes } = self.layout;
        let offsets_by = |stride_of: fn(&Dimension) -> usize| {
            element_offsets(&Vec::from_iter(dimensions.iter().map(|axis| (axis.length, stride_of(axis)))))
        };
        let flags = block.number(12, 4);
        let mut elements = Vec::new();
        for (bytes, bits) in offsets_by(|axis| axis.byte_stride).into_iter().zip(offsets_by(|axis| axis.bit_stride)) {
            let field = Field { offset: field.offset.saturating_add(bytes), ..field };
            if field.offset.saturating_add(field.bytes()) > data_bytes {
                return Err("it lies outside its record".into());
            }
            let bit = bits.saturating_add(block.number(16, 4) as usize);
            let validity = if flags & ALL_INVALID != 0 {
                Validity::Never
            } else if flags & HAS_INVALIDATION_BIT == 0 || invalidation_bytes == 0 {
                Validity::Always
            } else if bit / 8 < invalidation_bytes {
                Validity::UnlessBit(8 * data_bytes + bit)
            } else {
                return Err("the bit that marks it invalid lies outside its record".into());
            };
            elements.push((field, validity));
        }
        let shape = dimensions.iter().map(|axis| axis.length).filter(|&length| length != 1).collect();
        Ok(Contents { shape, elements, coding })
    }
}

/// Where the channel's first element is.
fn field_of(block: &Block, conversion: Conversion) -> Applicable<(Field, Coding)> {
    match block.number(0, 1) {
        0 | 2 => {}
        3 | 6 => return Ok((Field::of_bytes(Kind::Index, 0, 0), Coding::Numbers(conversion))),
        _ => return Err("its samples vary in length, or are places in a video".into()),
    }
    let data_type = block.number(2, 1);
    let (kind, coding) = match data_type {
        0 | 1 => (Kind::Unsigned, Coding::Numbers(conversion)),
        2 | 3 => (Kind::Signed, Coding::Numbers(conversion)),
        4 | 5 => (Kind::Float, Coding::Numbers(conversion)),
        6..=9 => (Kind::Unsigned, Coding::Text([WINDOWS_1252, UTF_8, UTF_16LE, UTF_16BE][data_type as usize - 6])),
        _ => return Err("it holds bytes, dates or complex numbers".into()),
    };
    let field = Field {
        kind,
        offset: block.number(4, 4) as usize,
        shift: block.number(3, 1) as u32,
        bits: block.number(8, 4) as u32,
        is_big_endian: data_type % 2 == 1,
    };
    if matches!(coding, Coding::Numbers(_)) && !field.is_number() {
        return Err(format!("it is a number of {} bits", field.bits));
    }
    Ok((field, coding))
}
