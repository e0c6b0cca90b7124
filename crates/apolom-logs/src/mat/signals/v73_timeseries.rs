//! The signals of a Dataset in v7.3, which keeps their samples apart, in numbered streams.

use apolom_diag::Result;

use super::array::{Along, Array, Element, Numbers, Scalar, count_of};
use super::bytes::Bytes;
use super::datasets::seconds_per;
use super::layouts::{Finder, Spot, signal_at};
use super::objects::Record;
use super::table::Time;
use super::value::Value;

/// Raw little-endian samples, which a Dataset in v7.3 refers to by number.
pub struct SampleStream {
    pub bytes: Bytes,
    pub length: u64,
    pub sample_size: u64,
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

impl<'a> Finder<'a> {
    /// A struct that stands for a timeseries or a timetable.
    pub fn streamed(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        let data = match (self.stream(record, "DataR2"), self.get(record, "Data")) {
            _ if self.get(record, "VarDimsR2").is_some() => Err("whose size varies".into()),
            (Some(stream), _) => self.samples_in(stream, record)?.map(|array| (array, Along::Last)),
            (None, Some(data)) => match data.array().filter(|_| self.objects.records(data).is_empty()) {
                Some(array) => Ok((array.clone(), if array.dims.len() == 2 { Along::First } else { Along::Last })),
                None => Err("of objects".into()),
            },
            (None, None) if self.get(record, "DataR2").is_some() => Err("whose samples are missing".into()),
            (None, None) => {
                let table = self.table(&spot.variable, 0, Time::Uniform { start: 0.0, step: 0.0 });
                self.log.signals.push(signal_at(spot, table, Vec::new()));
                return Ok(());
            }
        };
        let (array, along) = match data {
            Ok(data) => data,
            Err(what) => {
                self.skip(spot, format!("a timeseries {what}"));
                return Ok(());
            }
        };
        let fits = |rows: u64| array.dims.last() == Some(&rows) || along == Along::First && array.dims[0] == rows;
        match self.time_of(spot, record)?.filter(|&table| fits(self.tables[table].rows())) {
            Some(table) => _ = self.signal(spot, table, &array, along),
            None => self.skip(spot, "a timeseries whose samples do not fit its time"),
        }
        Ok(())
    }

    fn stream(&self, record: Record<'a>, path: &str) -> Option<&'a SampleStream> {
        self.contents.streams.get(&(self.number(record, path)? as u64))
    }

    /// With time last, or else what kind of timeseries this is that cannot be read.
    fn samples_in(&self, data: &SampleStream, record: Record<'a>) -> Result<std::result::Result<Array, String>> {
        let attribute = |name: &str| self.get(record, &format!("SignalAttributes.{name}"));
        let class = attribute("ClassName").and_then(Value::text).unwrap_or("double".into());
        // An enumeration or an alias is stored as the class that it resolves to. So is fixed point, but with a scale.
        let is_scaled = class == "fixed-point" || attribute("FixedPointParameters").is_some();
        let resolved = || scalar_of(&attribute("ResolvedClassName").filter(|_| !is_scaled)?.text()?);
        let Some(scalar) = scalar_of(&class).or_else(resolved) else { return Ok(Err(format!("of {class}"))) };
        let is_complex = attribute("Complexity")
            .is_some_and(|value| value.number() == Some(1.0) || value.text().as_deref() == Some("complex"));
        let element = Element { scalar, big_endian: false };
        let stride = element.size() * (1 + usize::from(is_complex));
        let mut dims = match attribute("Dimension").map(Value::numbers).filter(|dims| !dims.is_empty()) {
            Some(dims) => dims.iter().map(|&length| length as u64).collect(),
            None => vec![data.sample_size / stride as u64],
        };
        if count_of(&dims).saturating_mul(stride as u64) != data.sample_size {
            return Ok(Err("whose samples do not fit its size".into()));
        }
        dims.push(data.length);
        let part = |offset: usize| Numbers { stride, offset, ..Numbers::flat(element, data.bytes.clone()) };
        Array::new(dims, part(0), is_complex.then(|| part(element.size()))).map(Ok)
    }

    /// A new table over the record's time.
    fn time_of(&mut self, spot: &Spot, record: Record<'a>) -> Result<Option<usize>> {
        let [compressed, plain] = ["CompressedTime", "Time"].map(|name| self.get(record, name));
        let uniform = compressed.filter(|own| own.array().is_some_and(|array| array.count() == 3)).map(Value::numbers);
        let listed = compressed.or(plain).filter(|own| self.objects.records(own).is_empty()).and_then(Value::array);
        let table = match (uniform.as_deref(), self.stream(record, "TimeR2"), listed) {
            (Some(&[start, step, count]), ..) => {
                self.table(&spot.variable, count as u64, Time::Uniform { start, step })
            }
            (_, Some(time), _) => {
                let class = self.text(record, "TimeAttributes.ClassName");
                let Some(scalar) = scalar_of(class.as_deref().unwrap_or("double")) else { return Ok(None) };
                let stamps = Numbers::flat(Element { scalar, big_endian: false }, time.bytes.clone());
                self.table_over(&spot.variable, &Array::new(vec![time.length], stamps, None)?)
            }
            (.., Some(stamps)) => self.table_over(&spot.variable, stamps),
            _ => return Ok(None),
        };
        self.tables[table].seconds_per_unit =
            self.text(record, "TimeUnits").and_then(|unit| seconds_per(&unit)).unwrap_or(1.0);
        Ok(Some(table))
    }
}
