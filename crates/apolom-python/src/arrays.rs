//! NumPy's arrays as columns, read where they lie.
#![expect(unsafe_code, reason = "NumPy hands over an address")]

use std::sync::Arc;

use apolom::run_logs::{Column, MemoryLog, MemoryTime, Samples};
use apolom_trace::MISSING;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

type Fill = fn(&Array, usize, &mut [f64]);

/// An array of one dimension.
pub struct Array {
    /// Keeps the memory alive. NumPy does not resize an array that another object refers to.
    _owner: Py<PyAny>,
    address: usize,
    stride: isize,
    count: usize,
    fill: Fill,
}

/// The type's code in NumPy's array interface, without the byte order, with its size.
fn reader_for(code: &str) -> Option<(Fill, isize)> {
    macro_rules! reader {
        ($number:ty) => {
            (
                |array, first, values| array.convert(first, values, |number: $number| number as f64),
                size_of::<$number>() as isize,
            )
        };
    }
    let is_native = code.starts_with(['|', if cfg!(target_endian = "little") { '<' } else { '>' }]);
    Some(match code.get(1..).filter(|_| is_native)? {
        "f8" => (|array, first, values| array.convert(first, values, |number: f64| number), 8),
        "f4" => reader!(f32),
        "i8" => reader!(i64),
        "i4" => reader!(i32),
        "i2" => reader!(i16),
        "i1" => reader!(i8),
        "u8" => reader!(u64),
        "u4" => reader!(u32),
        "u2" => reader!(u16),
        "u1" | "b1" => reader!(u8),
        _ => return None,
    })
}

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if !object.get_type().is(object.py().import("numpy")?.getattr("ndarray")?) {
            return Err(PyTypeError::new_err("expected a plain NumPy array"));
        }
        let interface = object.getattr("__array_interface__")?;
        let code: String = interface.get_item("typestr")?.extract()?;
        let (fill, size) = reader_for(&code).ok_or_else(|| PyTypeError::new_err(format!("cannot read `{code}`")))?;
        let (count,) = interface.get_item("shape")?.extract()?;
        let (address, _is_read_only): (usize, bool) = interface.get_item("data")?.extract()?;
        let (stride,) = interface.get_item("strides")?.extract::<Option<_>>()?.unwrap_or((size,));
        Ok(Self { _owner: object.to_owned().unbind(), address, stride, count, fill })
    }
}

impl Array {
    fn convert<T>(&self, first_row: usize, values: &mut [f64], as_double: impl Fn(T) -> f64) {
        assert!(first_row <= self.count && values.len() <= self.count - first_row);
        let first =
            std::ptr::with_exposed_provenance::<T>(self.address).wrapping_byte_offset(first_row as isize * self.stride);
        let mut read_every = |stride: isize| {
            for (value, row) in values.iter_mut().zip(0..) {
                // SAFETY: the row is within the array, which is alive and holds plain numbers of type `T`.
                *value = as_double(unsafe { first.byte_offset(row * stride).read_unaligned() });
            }
        };
        // With a constant stride, the loop is compiled to vector instructions.
        if self.stride == size_of::<T>() as isize {
            read_every(size_of::<T>() as isize)
        } else {
            read_every(self.stride)
        }
    }
}

/// Values, and for each whether it is null.
struct Nullable {
    values: Array,
    nulls: Option<Array>,
}

impl Samples for Nullable {
    fn count(&self) -> usize {
        self.values.count
    }

    fn fill(&self, first_row: usize, values: &mut [f64]) -> bool {
        (self.values.fill)(&self.values, first_row, values);
        let Some(nulls) = &self.nulls else { return false };
        let mut marks = vec![0.0; values.len()];
        (nulls.fill)(nulls, first_row, &mut marks);
        for (value, _) in values.iter_mut().zip(&marks).filter(|&(_, &mark)| mark != 0.0) {
            *value = MISSING;
        }
        marks.iter().any(|&mark| mark != 0.0)
    }
}

#[derive(FromPyObject)]
pub struct GivenColumn {
    name: String,
    values: Array,
    nulls: Option<Array>,
    /// If there are any, the values are indices into them.
    texts: Option<Vec<String>>,
}

#[derive(FromPyObject)]
pub struct GivenTable {
    name: String,
    /// In seconds. Without it, the time is looked for among the columns.
    time: Option<Array>,
    columns: Vec<GivenColumn>,
}

impl From<GivenTable> for MemoryLog {
    fn from(table: GivenTable) -> Self {
        let column = |GivenColumn { name, values, nulls, texts }| {
            let numbers = Arc::new(Nullable { values, nulls });
            match texts {
                Some(texts) => (name, Column::Text { indices: numbers, texts: texts.into() }),
                None => (name, Column::Numbers(numbers)),
            }
        };
        let in_seconds = |values| MemoryTime::Seconds(Arc::new(Nullable { values, nulls: None }));
        let time = table.time.map_or(MemoryTime::AmongColumns, in_seconds);
        Self { name: table.name, time, columns: table.columns.into_iter().map(column).collect() }
    }
}
