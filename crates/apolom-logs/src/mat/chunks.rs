//! Reading an HDF5 dataset that is stored in chunks, along any one of its dimensions.

use std::collections::HashMap;
use std::sync::Arc;

use apolom_diag::Result;

use super::bytes::Bytes;
use super::damage::damaged;
use super::element::{Element, TimeAxis};

pub const DEFLATE: u16 = 1;
pub const SHUFFLE: u16 = 2;
pub const CHECKSUM: u16 = 3;
pub const MAX_CHUNK_BYTES: u64 = 256 << 20;
const CACHE_BYTES: usize = 32 << 20;

pub struct Chunks {
    /// The dimensions of the dataset, in MATLAB's order.
    pub dims: Vec<u64>,
    /// The dimensions of one chunk, in the same order.
    pub chunk_dims: Vec<u64>,
    pub element_size: usize,
    pub filters: Vec<u16>,
    /// Each chunk, by its position in the grid of chunks.
    pub stored: HashMap<Vec<u64>, StoredChunk>,
}

pub struct StoredChunk {
    pub bytes: Bytes,
    /// Has a bit set for each filter that was not applied.
    pub filter_mask: u32,
}

impl Chunks {
    fn load(&self, position: &[u64], buffer: &mut Vec<u8>) -> Result<()> {
        let size = self.chunk_dims.iter().product::<u64>() as usize * self.element_size;
        let chunk = self.stored.get(position).ok_or_else(|| damaged("part of an array was never written"))?;
        buffer.resize(chunk.bytes.len() as usize, 0);
        chunk.bytes.read_at(0, buffer)?;
        for (index, &filter) in self.filters.iter().enumerate().rev() {
            let is_skipped = chunk.filter_mask.checked_shr(index as u32).unwrap_or(0) & 1 == 1;
            if is_skipped {
                continue;
            }
            match filter {
                // The checksum may come before deflation, and then adds its four bytes.
                DEFLATE => *buffer = Bytes::in_memory(std::mem::take(buffer)).inflate(size as u64 + 5)?,
                SHUFFLE => *buffer = unshuffle(buffer, self.element_size),
                _checksum => buffer.truncate(buffer.len().saturating_sub(4)),
            }
        }
        if buffer.len() < size {
            return damaged("a chunk of an array is shorter than declared").into();
        }
        Ok(())
    }

    /// Finds one element of the sample at `row`, where time runs along the dimension `time_dimension`.
    /// Sets `position` to that of its chunk, and returns its offset in bytes there.
    fn locate(&self, row: u64, element: usize, time_dimension: usize, position: &mut [u64]) -> usize {
        let mut element = element as u64;
        let mut offset = 0;
        let mut stride = self.element_size as u64;
        for (dimension, (&length, &chunk_length)) in self.dims.iter().zip(&self.chunk_dims).enumerate() {
            let mut index = row;
            if dimension != time_dimension {
                index = element % length;
                element /= length;
            }
            position[dimension] = index / chunk_length;
            offset += index % chunk_length * stride;
            stride *= chunk_length;
        }
        offset as usize
    }
}

/// Shuffling stores the first bytes of all elements, then their second bytes, and so on.
fn unshuffle(shuffled: &[u8], element_size: usize) -> Vec<u8> {
    let count = shuffled.len() / element_size;
    (0..count * element_size).map(|offset| shuffled[offset % element_size * count + offset / element_size]).collect()
}

pub struct ChunkReader {
    chunks: Arc<Chunks>,
    time_dimension: usize,
    cache: HashMap<Vec<u64>, Vec<u8>>,
    /// Buffers of chunks that have left the cache.
    spare: Vec<Vec<u8>>,
}

impl ChunkReader {
    pub fn new(chunks: Arc<Chunks>, rows: u64, time_axis: TimeAxis) -> Self {
        let is_as_long = |&length: &u64| length == rows;
        let found = match time_axis {
            TimeAxis::First => chunks.dims.iter().position(is_as_long),
            TimeAxis::Last => chunks.dims.iter().rposition(is_as_long),
        };
        // An array that holds a single sample has no dimension for time, so this is then one past the last.
        let time_dimension = found.unwrap_or(chunks.dims.len());
        Self { chunks, time_dimension, cache: HashMap::new(), spare: Vec::new() }
    }

    pub fn rows_per_chunk(&self) -> u64 {
        self.chunks.chunk_dims.get(self.time_dimension).copied().unwrap_or(1)
    }

    pub fn read(
        &mut self,
        first: u64,
        wanted: &mut [(usize, &mut [f64])],
        element: Element,
        offset: usize,
    ) -> Result<()> {
        let rows = wanted.first().map_or(0, |(_, out)| out.len());
        let rows_per_chunk = self.rows_per_chunk();
        let elements_per_row: u64 = self.chunks.chunk_dims[..self.time_dimension].iter().product();
        let row_stride = elements_per_row as usize * self.chunks.element_size;
        let mut position = vec![0; self.chunks.dims.len()];
        let mut done = 0;
        while done < rows {
            let row = first + done as u64;
            let count = (rows - done).min((rows_per_chunk - row % rows_per_chunk) as usize);
            self.evict_all_but(row / rows_per_chunk);
            for (index, out) in wanted.iter_mut() {
                let start = self.chunks.locate(row, *index, self.time_dimension, &mut position) + offset;
                element.decode(&self.chunk(&position)?[start..], row_stride, &mut out[done..done + count]);
            }
            done += count;
        }
        Ok(())
    }

    /// Keeps only the chunks that have this position along time.
    fn evict_all_but(&mut self, time_position: u64) {
        let is_elsewhere =
            |position: &[u64]| position.get(self.time_dimension).is_some_and(|&other| other != time_position);
        for (_, buffer) in self.cache.extract_if(|position, _| is_elsewhere(position)) {
            self.spare.push(buffer);
        }
    }

    fn chunk(&mut self, position: &[u64]) -> Result<&[u8]> {
        if !self.cache.contains_key(position) {
            let mut buffer = self.spare.pop().unwrap_or_default();
            self.chunks.load(position, &mut buffer)?;
            if self.cache.len() * buffer.len() > CACHE_BYTES {
                self.cache.clear();
            }
            self.cache.insert(position.to_vec(), buffer);
        }
        Ok(&self.cache[position])
    }
}
