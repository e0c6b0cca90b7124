//! Reading an HDF5 dataset that is stored in chunks, along any one of its dimensions.

use std::collections::HashMap;
use std::sync::Arc;

use apolom_diag::Result;

use super::array::{Along, Element};
use super::bytes::Bytes;
use super::damaged;

pub const DEFLATE: u16 = 1;
pub const SHUFFLE: u16 = 2;
pub const CHECKSUM: u16 = 3;
pub const MAX_CHUNK_BYTES: u64 = 256 << 20;
const CACHE_BYTES: usize = 32 << 20;

pub struct Chunks {
    /// Of the dataset and of one chunk, in MATLAB's order.
    pub dims: Vec<u64>,
    pub chunk_dims: Vec<u64>,
    pub element_size: usize,
    pub filters: Vec<u16>,
    /// By the chunk's place in the grid: its bytes, and the filters that it skipped.
    pub stored: HashMap<Vec<u64>, (Bytes, u32)>,
}

impl Chunks {
    fn load(&self, cell: &[u64], buffer: &mut Vec<u8>) -> Result<()> {
        let size = self.chunk_dims.iter().product::<u64>() as usize * self.element_size;
        let (bytes, skipped) = self.stored.get(cell).ok_or_else(|| damaged("part of an array was never written"))?;
        buffer.resize(bytes.len() as usize, 0);
        bytes.read_at(0, buffer)?;
        for (_, &filter) in self
            .filters
            .iter()
            .enumerate()
            .rev()
            .filter(|(index, _)| skipped.checked_shr(*index as u32).unwrap_or(0) & 1 == 0)
        {
            match filter {
                // The checksum may come before deflation, and then adds its four bytes.
                DEFLATE => *buffer = Bytes::in_memory(std::mem::take(buffer)).inflate(size as u64 + 5)?,
                SHUFFLE => {
                    let count = buffer.len() / self.element_size;
                    *buffer = (0..count * self.element_size)
                        .map(|at| buffer[at % self.element_size * count + at / self.element_size])
                        .collect();
                }
                _ => buffer.truncate(buffer.len().saturating_sub(4)),
            }
        }
        if buffer.len() < size { damaged("a chunk of an array is shorter than declared").into() } else { Ok(()) }
    }
}

pub struct ChunkReader {
    chunks: Arc<Chunks>,
    /// The dimension that time runs along.
    axis: usize,
    cache: HashMap<Vec<u64>, Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl ChunkReader {
    pub fn new(chunks: Arc<Chunks>, rows: u64, along: Along) -> Self {
        let mut axes = chunks.dims.iter().enumerate().filter(|&(_, &length)| length == rows).map(|(axis, _)| axis);
        let axis = if along == Along::First { axes.next() } else { axes.next_back() };
        // One sample has no dimension of its own.
        Self { axis: axis.unwrap_or(chunks.dims.len()), chunks, cache: HashMap::new(), spare: Vec::new() }
    }

    pub fn rows_per_chunk(&self) -> u64 {
        self.chunks.chunk_dims.get(self.axis).copied().unwrap_or(1)
    }

    pub fn read(
        &mut self,
        first: u64,
        wanted: &mut [(usize, &mut [f64])],
        element: Element,
        offset: usize,
    ) -> Result<()> {
        let (chunks, axis) = (self.chunks.clone(), self.axis);
        let rows = wanted.first().map_or(0, |(_, out)| out.len());
        let span = self.rows_per_chunk();
        let step = chunks.chunk_dims[..axis].iter().product::<u64>() as usize * chunks.element_size;
        let (mut done, mut cell) = (0, vec![0; chunks.dims.len()]);
        while done < rows {
            let row = first + done as u64;
            let count = (rows - done).min((span - row % span) as usize);
            let behind = self.cache.extract_if(|cell, _| cell.get(axis).is_some_and(|&band| band != row / span));
            self.spare.extend(behind.map(|(_, buffer)| buffer));
            for (index, out) in wanted.iter_mut() {
                let (mut rest, mut within, mut stride) = (*index as u64, 0, chunks.element_size as u64);
                for (dimension, (&length, &size)) in chunks.dims.iter().zip(&chunks.chunk_dims).enumerate() {
                    let at;
                    (at, rest) = if dimension == axis { (row, rest) } else { (rest % length, rest / length) };
                    (cell[dimension], within, stride) = (at / size, within + at % size * stride, stride * size);
                }
                element.decode(&self.chunk(&cell)?[within as usize + offset..], step, &mut out[done..done + count]);
            }
            done += count;
        }
        Ok(())
    }

    fn chunk(&mut self, cell: &[u64]) -> Result<&[u8]> {
        if !self.cache.contains_key(cell) {
            let mut buffer = self.spare.pop().unwrap_or_default();
            self.chunks.load(cell, &mut buffer)?;
            if self.cache.len() * buffer.len() > CACHE_BYTES {
                self.cache.clear();
            }
            self.cache.insert(cell.to_vec(), buffer);
        }
        Ok(&self.cache[cell])
    }
}
