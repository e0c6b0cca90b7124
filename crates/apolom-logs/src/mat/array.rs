//! Numeric arrays, which stay in the file until their samples are asked for.

use apolom_diag::Result;

use super::damage::damaged;
use super::element::TimeAxis;
use super::numbers::{ArrayReader, Numbers, Storage};

/// No header, name or setting is larger.
const MAX_SMALL_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Array {
    /// The dimensions in MATLAB's order. There are at least two.
    pub dims: Vec<u64>,
    pub real: Numbers,
    pub imaginary: Option<Numbers>,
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
            if let Storage::Flat(bytes) = &numbers.storage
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

    /// The count of a matrix's samples, and of the values in each sample.
    pub fn samples_and_width(&self, time_axis: TimeAxis) -> (u64, u64) {
        match time_axis {
            TimeAxis::First => (self.dims[0], self.dims[1]),
            TimeAxis::Last => (self.dims[1], self.dims[0]),
        }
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
        if let Storage::Flat(bytes) = &self.real.storage {
            let bytes = bytes.slice(0, self.count() * self.real.stride as u64)?.to_vec()?;
            self.real.element.decode(bytes.get(self.real.offset..).unwrap_or_default(), self.real.stride, &mut values);
        } else if !values.is_empty() {
            // Each column is read as if it were a signal, and a vector as one signal.
            let time_axis = if rows == 1 { TimeAxis::Last } else { TimeAxis::First };
            let line_length = if self.is_vector() { values.len() } else { rows };
            let mut reader =
                ArrayReader::new(&self.real, self.count() / line_length as u64, line_length as u64, time_axis, 0);
            let mut lines: Vec<_> = values.chunks_mut(line_length).enumerate().collect();
            reader.read(0, &mut lines)?;
        }
        Ok(values)
    }
}
