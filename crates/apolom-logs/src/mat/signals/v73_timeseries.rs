//! The signals of a Dataset in v7.3, which keeps their samples apart, in numbered streams.

use apolom_diag::Result;

use super::finder::SignalFinder;
use super::location::Location;
use crate::mat::array::{Array, count_of};
use crate::mat::contents::SampleStream;
use crate::mat::element::{Element, Scalar, TimeAxis};
use crate::mat::numbers::Numbers;
use crate::mat::objects::Record;
use crate::mat::table::TimeSource;
use crate::mat::value::MatValue;

enum Samples {
    Found(Array, TimeAxis),
    /// The signal was never sampled.
    Empty,
    /// Holds the reason, worded to follow "a timeseries" in a note.
    Unreadable(String),
}

fn scalar_of(class: &str) -> Option<Scalar> {
    use Scalar::*;
    let classes = [
        ("double", F64),
        ("single", F32),
        ("logical", U8),
        ("boolean", U8),
        ("int8", I8),
        ("uint8", U8),
        ("int16", I16),
        ("uint16", U16),
        ("int32", I32),
        ("uint32", U32),
        ("int64", I64),
        ("uint64", U64),
    ];
    classes.into_iter().find(|(name, _)| *name == class).map(|(_, scalar)| scalar)
}

impl<'a> SignalFinder<'a> {
    /// Adds the signal of a struct that stands for a timeseries or a timetable.
    pub fn add_v73_timeseries(&mut self, location: &Location, record: Record<'a>) -> Result<()> {
        match self.samples_of(record)? {
            Samples::Found(array, time_axis) => {
                let fits = |rows: u64| {
                    array.dims.last() == Some(&rows) || (time_axis == TimeAxis::First && array.dims[0] == rows)
                };
                if let Some(table) = self.add_table_for_record(&location.variable, record)?
                    && fits(self.tables[table].rows())
                {
                    self.try_add_signal(location, table, &array, time_axis);
                } else {
                    self.skip(location, "a timeseries whose samples do not fit its time");
                }
            }
            Samples::Empty => {
                let table = self.add_empty_table(&location.variable);
                self.log.signals.push(location.signal(table, Vec::new()));
            }
            Samples::Unreadable(what) => self.skip(location, format!("a timeseries {what}")),
        }
        Ok(())
    }

    fn samples_of(&self, record: Record<'a>) -> Result<Samples> {
        if self.has(record, "VarDimsR2") {
            return Ok(Samples::Unreadable("whose size varies".into()));
        }
        if let Some(stream) = self.stream(record, "DataR2") {
            return self.samples_in_stream(stream, record);
        }
        if let Some(data) = self.get(record, "Data") {
            let Some(array) = self.plain_array(data) else { return Ok(Samples::Unreadable("of objects".into())) };
            let time_axis = if array.dims.len() == 2 { TimeAxis::First } else { TimeAxis::Last };
            return Ok(Samples::Found(array.clone(), time_axis));
        }
        if self.has(record, "DataR2") {
            return Ok(Samples::Unreadable("whose samples are missing".into()));
        }
        Ok(Samples::Empty)
    }

    fn stream(&self, record: Record<'a>, path: &str) -> Option<&'a SampleStream> {
        self.contents.streams.get(&(self.number(record, path)? as u64))
    }

    fn samples_in_stream(&self, stream: &SampleStream, record: Record<'a>) -> Result<Samples> {
        let attribute = |name: &str| self.get(record, &format!("SignalAttributes.{name}"));
        let class = attribute("ClassName").and_then(MatValue::text).unwrap_or("double".into());
        // An enumeration or an alias is stored as the class that it resolves to. So is fixed point, but with a scale.
        let is_scaled = class == "fixed-point" || attribute("FixedPointParameters").is_some();
        let mut scalar = scalar_of(&class);
        if scalar.is_none() && !is_scaled {
            scalar = attribute("ResolvedClassName").and_then(MatValue::text).and_then(|resolved| scalar_of(&resolved));
        }
        let Some(scalar) = scalar else { return Ok(Samples::Unreadable(format!("of {class}"))) };
        let is_complex = attribute("Complexity")
            .is_some_and(|value| value.number() == Some(1.0) || value.text().as_deref() == Some("complex"));
        let element = Element { scalar, big_endian: false };
        let stride = if is_complex { 2 * element.size() } else { element.size() };
        let mut dims = match attribute("Dimension").map(MatValue::numbers).filter(|dims| !dims.is_empty()) {
            Some(dims) => dims.iter().map(|&length| length as u64).collect(),
            None => vec![stream.sample_size / stride as u64],
        };
        if count_of(&dims).saturating_mul(stride as u64) != stream.sample_size {
            return Ok(Samples::Unreadable("whose samples do not fit its size".into()));
        }
        dims.push(stream.length);
        let part = |offset: usize| Numbers { stride, offset, ..Numbers::flat(element, stream.bytes.clone()) };
        let imaginary = if is_complex { Some(part(element.size())) } else { None };
        Ok(Samples::Found(Array::new(dims, part(0), imaginary)?, TimeAxis::Last))
    }

    /// Returns the index of the new table, or `None` if the record has no time that can be read.
    fn add_table_for_record(&mut self, name: &str, record: Record<'a>) -> Result<Option<usize>> {
        let compressed = self.get(record, "CompressedTime");
        let listed = compressed.or_else(|| self.get(record, "Time"));
        let table = if let Some(compressed) = compressed
            && compressed.array().is_some_and(|array| array.count() == 3)
            && let [start, step, count] = compressed.numbers()[..]
        {
            self.add_table(name, count as u64, TimeSource::Uniform { start, step })
        } else if let Some(stream) = self.stream(record, "TimeR2") {
            let class = self.text(record, "TimeAttributes.ClassName");
            let Some(scalar) = scalar_of(class.as_deref().unwrap_or("double")) else { return Ok(None) };
            let stamps = Numbers::flat(Element { scalar, big_endian: false }, stream.bytes.clone());
            self.add_table_over(name, &Array::new(vec![stream.length], stamps, None)?)
        } else if let Some(stamps) = listed.and_then(|listed| self.plain_array(listed)) {
            self.add_table_over(name, stamps)
        } else {
            return Ok(None);
        };
        self.tables[table].seconds_per_unit = self.seconds_per_unit(record, "TimeUnits");
        Ok(Some(table))
    }
}
