//! Numeric arrays, which stay in the file until their samples are asked for.

use std::sync::Arc;

use apolom_diag::Result;

use super::bytes::{Bytes, Sequential};
use super::chunks::{ChunkReader, Chunks};
use super::damaged;

/// Rows are read this many bytes at a time, so that they are still in the cache when they are taken apart.
const BATCH_BYTES: usize = 128 << 10;
/// No header, name or setting is larger.
const MAX_SMALL_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// How one number is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    pub big_endian: bool,
}

impl Element {
    pub fn size(self) -> usize {
        use Scalar::*;
        match self.scalar {
            I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    /// Fills `out` from numbers that lie `stride` bytes apart.
    pub fn decode(self, bytes: &[u8], stride: usize, out: &mut [f64]) {
        fn each<const N: usize>(bytes: &[u8], stride: usize, out: &mut [f64], convert: impl Fn([u8; N]) -> f64) {
            let Some((last, out)) = out.split_last_mut().filter(|_| stride >= N) else { return };
            let first = |bytes: &[u8]| convert(std::array::from_fn(|index| bytes[..N][index]));
            *last = first(&bytes[out.len() * stride..]);
            out.iter_mut().zip(bytes.chunks_exact(stride)).for_each(|(value, bytes)| *value = first(bytes));
        }
        macro_rules! by_scalar {
            ($($scalar:ident: $type:ty),*) => {
                match (self.scalar, self.big_endian) {
                    $((Scalar::$scalar, false) => each(bytes, stride, out, |raw| <$type>::from_le_bytes(raw) as f64),
                    (Scalar::$scalar, true) => each(bytes, stride, out, |raw| <$type>::from_be_bytes(raw) as f64),)*
                }
            };
        }
        by_scalar!(I8: i8, U8: u8, I16: i16, U16: u16, I32: i32, U32: u32, I64: i64, U64: u64, F32: f32, F64: f64);
    }
}

#[derive(Clone)]
pub enum Place {
    /// Column by column, as MATLAB keeps arrays.
    Flat(Bytes),
    Chunked(Arc<Chunks>),
}

/// The real or the imaginary numbers of an array.
#[derive(Clone)]
pub struct Numbers {
    pub element: Element,
    pub place: Place,
    /// Bytes from one number to the next, and before the first. HDF5 interleaves the parts of complex numbers.
    pub stride: usize,
    pub offset: usize,
}

impl Numbers {
    pub fn flat(element: Element, bytes: Bytes) -> Self {
        Self { element, place: Place::Flat(bytes), stride: element.size(), offset: 0 }
    }
}

#[derive(Clone)]
pub struct Array {
    /// In MATLAB's order, and at least two.
    pub dims: Vec<u64>,
    pub real: Numbers,
    pub imaginary: Option<Numbers>,
}

/// Which dimension of an array runs along time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Along {
    First,
    Last,
}

pub fn count_of(dims: &[u64]) -> u64 {
    dims.iter().fold(1, |count, &length| count.saturating_mul(length))
}

impl Array {
    /// Checks that the bytes are as many as the dimensions need.
    pub fn new(mut dims: Vec<u64>, real: Numbers, imaginary: Option<Numbers>) -> Result<Self> {
        dims.resize(dims.len().max(2), 1);
        for numbers in [&real].into_iter().chain(&imaginary) {
            let needed = count_of(&dims).saturating_mul(numbers.stride as u64);
            if let Place::Flat(bytes) = &numbers.place
                && bytes.len() < needed
            {
                return damaged(format!("an array of size {dims:?} needs {needed} bytes, but has {}", bytes.len()))
                    .into();
            }
        }
        Ok(Self { dims, real, imaginary })
    }

    pub fn count(&self) -> u64 {
        count_of(&self.dims)
    }

    pub fn is_vector(&self) -> bool {
        self.dims.iter().filter(|&&length| length != 1).count() <= 1
    }

    /// The numbers of an array that is a setting or a header, not a signal.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        if self.count() > MAX_SMALL_BYTES / 8 {
            return damaged(format!("a header has {} elements", self.count())).into();
        }
        let rows = self.dims[0] as usize;
        let mut values = vec![0.0; self.count() as usize];
        if let Place::Flat(bytes) = &self.real.place {
            let bytes = bytes.slice(0, self.count() * self.real.stride as u64)?.to_vec()?;
            self.real.element.decode(bytes.get(self.real.offset..).unwrap_or_default(), self.real.stride, &mut values);
        } else if !values.is_empty() {
            let along = if rows == 1 { Along::Last } else { Along::First };
            let line = if self.is_vector() { values.len() } else { rows };
            let mut reader = Reader::new(&self.real, self.count() / line as u64, line as u64, along, 0);
            let mut lines: Vec<_> = values.chunks_mut(line).enumerate().collect();
            reader.read(0, &mut lines)?;
        }
        Ok(values)
    }
}

enum Source {
    Flat(Sequential),
    Chunked(ChunkReader),
}

/// Reads an array as `width` elements over `rows` samples.
pub struct Reader {
    source: Source,
    element: Element,
    stride: usize,
    offset: usize,
    width: u64,
    rows: u64,
    along: Along,
    buffer: Vec<u8>,
}

impl Reader {
    /// `wanted` is how many elements will be read side by side.
    pub fn new(numbers: &Numbers, width: u64, rows: u64, along: Along, wanted: usize) -> Self {
        let source = match &numbers.place {
            Place::Flat(bytes) => Source::Flat(Sequential::new(bytes, along == Along::Last || wanted == 1)),
            Place::Chunked(chunks) => Source::Chunked(ChunkReader::new(chunks.clone(), rows, along)),
        };
        let Numbers { element, stride, offset, .. } = *numbers;
        Self { source, element, stride, offset, width, rows, along, buffer: Vec::new() }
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
        let (stride, offset) = (self.stride, self.offset);
        let source = match &mut self.source {
            Source::Chunked(chunks) => return chunks.read(first, wanted, self.element, offset),
            Source::Flat(source) => source,
        };
        if self.along == Along::First || self.width == 1 {
            let is_native =
                self.element == Element { scalar: Scalar::F64, big_endian: cfg!(target_endian = "big") } && stride == 8;
            for (element, out) in wanted {
                let start = (*element as u64 * self.rows + first) * stride as u64;
                if is_native {
                    source.read_at(start, bytemuck::cast_slice_mut(out))?;
                } else {
                    self.buffer.resize(out.len() * stride, 0);
                    source.read_at(start, &mut self.buffer)?;
                    self.element.decode(&self.buffer[offset..], stride, out);
                }
            }
            return Ok(());
        }
        let (record, rows) = (self.width as usize * stride, wanted.first().map_or(0, |(_, out)| out.len()));
        let batch = (BATCH_BYTES / record).max(1);
        for done in (0..rows).step_by(batch) {
            let count = batch.min(rows - done);
            self.buffer.resize(count * record, 0);
            source.read_at((first + done as u64) * record as u64, &mut self.buffer)?;
            for (element, out) in wanted.iter_mut() {
                self.element.decode(&self.buffer[*element * stride + offset..], record, &mut out[done..done + count]);
            }
        }
        Ok(())
    }
}
