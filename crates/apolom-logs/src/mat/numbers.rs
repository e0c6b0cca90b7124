//! Where the numbers of an array are in a file, and reading them as samples.

use std::sync::Arc;

use apolom_diag::Result;

use super::bytes::{Bytes, SequentialReader};
use super::chunks::{ChunkReader, Chunks};
use super::element::{Element, Scalar, TimeAxis};

/// Rows are read this many bytes at a time, so that they are still in the cache when they are taken apart.
const BATCH_BYTES: usize = 128 << 10;

#[derive(Clone)]
pub enum Storage {
    /// Column by column, as MATLAB keeps arrays.
    Flat(Bytes),
    Chunked(Arc<Chunks>),
}

/// The real or the imaginary numbers of an array.
#[derive(Clone)]
pub struct Numbers {
    pub element: Element,
    pub storage: Storage,
    /// Bytes from one number to the next. HDF5 interleaves real and imaginary parts, so this can exceed a number's
    /// size.
    pub stride: usize,
    /// Bytes before the first number.
    pub offset: usize,
}

impl Numbers {
    pub fn flat(element: Element, bytes: Bytes) -> Self {
        Self { element, storage: Storage::Flat(bytes), stride: element.size(), offset: 0 }
    }
}

enum Source {
    Flat(SequentialReader),
    Chunked(ChunkReader),
}

/// Reads an array as `width` elements over `rows` samples.
pub struct ArrayReader {
    source: Source,
    element: Element,
    stride: usize,
    offset: usize,
    width: u64,
    rows: u64,
    time_axis: TimeAxis,
    buffer: Vec<u8>,
}

impl ArrayReader {
    /// `wanted` is how many elements will be read side by side.
    pub fn new(numbers: &Numbers, width: u64, rows: u64, time_axis: TimeAxis, wanted: usize) -> Self {
        let source = match &numbers.storage {
            Storage::Flat(bytes) if time_axis == TimeAxis::Last || wanted == 1 => {
                Source::Flat(SequentialReader::in_order(bytes))
            }
            Storage::Flat(bytes) => Source::Flat(SequentialReader::in_any_order(bytes)),
            Storage::Chunked(chunks) => Source::Chunked(ChunkReader::new(chunks.clone(), rows, time_axis)),
        };
        let Numbers { element, stride, offset, .. } = *numbers;
        Self { source, element, stride, offset, width, rows, time_axis, buffer: Vec::new() }
    }

    /// Whether reading so many rows from anywhere wastes little.
    pub fn can_seek(&self, rows: usize) -> bool {
        match &self.source {
            Source::Flat(bytes) => !bytes.is_packed(),
            Source::Chunked(chunks) => chunks.rows_per_chunk() <= rows as u64,
        }
    }

    /// For each element, fills its slice with the samples from `first` on. The slices are of one length.
    pub fn read(&mut self, first: u64, wanted: &mut [(usize, &mut [f64])]) -> Result<()> {
        let Self { element, stride, offset, .. } = *self;
        let source = match &mut self.source {
            Source::Chunked(chunks) => return chunks.read(first, wanted, element, offset),
            Source::Flat(source) => source,
        };
        if self.time_axis == TimeAxis::First || self.width == 1 {
            // The samples of each element lie together.
            let native_double = Element { scalar: Scalar::F64, big_endian: cfg!(target_endian = "big") };
            let needs_no_decoding = element == native_double && stride == 8;
            for (index, out) in wanted {
                let start = (*index as u64 * self.rows + first) * stride as u64;
                if needs_no_decoding {
                    source.read_at(start, bytemuck::cast_slice_mut(out))?;
                } else {
                    self.buffer.resize(out.len() * stride, 0);
                    source.read_at(start, &mut self.buffer)?;
                    element.decode(&self.buffer[offset..], stride, out);
                }
            }
            return Ok(());
        }
        // The elements of each sample lie together.
        let sample_bytes = self.width as usize * stride;
        let rows = wanted.first().map_or(0, |(_, out)| out.len());
        let rows_per_batch = (BATCH_BYTES / sample_bytes).max(1);
        for done in (0..rows).step_by(rows_per_batch) {
            let count = rows_per_batch.min(rows - done);
            self.buffer.resize(count * sample_bytes, 0);
            source.read_at((first + done as u64) * sample_bytes as u64, &mut self.buffer)?;
            for (index, out) in wanted.iter_mut() {
                element.decode(&self.buffer[*index * stride + offset..], sample_bytes, &mut out[done..done + count]);
            }
        }
        Ok(())
    }
}
